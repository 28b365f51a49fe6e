#include "backends/jit/passes/run_ahead.h"

#include <llvm/Analysis/VectorUtils.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "backends/jit/passes/independent_loop.h"
#include "backends/jit/passes/lanes.h"

namespace graph::backends::jit {
namespace {

using llvm::AllocaInst;
using llvm::Value;

constexpr int kLeastVectorBytes = 32;
/// Several registers for each value hide the latency of its chain.
constexpr int kMaxRegistersPerValue = 4;
/// Each trip of the lanes earns a credit, and starting them costs some. Loops so short that the credit runs out are
/// left to the scalar code for a while.
constexpr std::int64_t kCostOfStart = 5, kMostCredit = 256, kRestingTrips = 2048;
/// Each takes about as long to compile as a kernel.
constexpr std::size_t kMaxLoops = 16;

class Emitter {
 public:
  Emitter(const IndependentLoop& loop, const Target& target)
      : loop_(loop), header_(*loop.blocks.front()), code_(*loop.preheader, target) {
    choose_width();
    code_.SetInsertPoint(code_.function().getEntryBlock().getTerminator());
    lane_ = code_.local(code_.getInt64Ty());
    rest_ = code_.variable(code_.integer(0));
    credit_ = code_.variable(code_.integer(kMostCredit));
    running_ = code_.local(code_.getIntNTy(width_));
    for (llvm::PHINode& phi : header_.phis()) {
      const bool is_shared = !loop.varying.contains(&phi);
      carries_.push_back(
          {&phi, code_.aligned_local(stored_type(phi), width_), is_shared ? code_.local(phi.getType()) : nullptr});
    }
  }

  void emit() {
    count_trips();
    loop_.preheader->getTerminator()->eraseFromParent();
    code_.SetInsertPoint(loop_.preheader);
    std::vector<AllocaInst*> starts;
    starts.reserve(carries_.size());
    for (const Carry& carry : carries_) starts.push_back(code_.variable(start_of(carry)));
    add_to(rest_, -1);
    code_.when(code_.CreateIsNeg(code_.load(rest_)), [&] {
      code_.when(code_.CreateICmpUGE(code_.load(lane_), code_.integer(width_)), [&] {
        pay_for_start();
        start_lanes();
      });
      code_.when(is_worth_running(code_.load(running_)), [&] { run_lanes(); });
      for (const auto [carry, start] : llvm::zip(carries_, starts)) code_.CreateStore(reached_by_lane(carry), start);
    });
    for (const auto [carry, start] : llvm::zip(carries_, starts)) {
      carry.phi->setIncomingValueForBlock(loop_.preheader, code_.load(start));
    }
    header_.replacePhiUsesWith(loop_.preheader, code_.GetInsertBlock());
    code_.CreateBr(&header_);
  }

 private:
  struct Carry {
    llvm::PHINode* phi;
    AllocaInst* lanes;
    AllocaInst* shared;  ///< If it is the same in all lanes that still run, such as a count of their trips.
  };

  void choose_width() {
    int values =
        static_cast<int>(llvm::count_if(loop_.inputs, [&](Value* each) { return loop_.varying.contains(each); }));
    for (const llvm::PHINode& phi : header_.phis()) {
      bits_ = std::max(bits_, phi.getType()->getScalarSizeInBits());
      ++values;
    }
    const unsigned affordable =
        std::clamp(code_.target().vector_registers / 2 / std::max(values, 1), 1, kMaxRegistersPerValue);
    registers_ = static_cast<int>(std::bit_floor(affordable));
    width_ = std::min(64, registers_ * code_.target().vector_bytes * 8 / static_cast<int>(bits_));
  }

  llvm::Type* stored_type(const llvm::PHINode& phi) {
    return phi.getType()->isIntegerTy(1) ? code_.getInt8Ty() : phi.getType();
  }
  Value* start_of(const Carry& carry) const { return carry.phi->getIncomingValueForBlock(loop_.preheader); }
  void store_lanes(const Carry& carry, Value* lanes) {
    lanes = code_.CreateZExt(code_.spread(lanes, width_), with_lanes(stored_type(*carry.phi), width_));
    code_.CreateAlignedStore(lanes, carry.lanes, carry.lanes->getAlign());
  }
  Value* load_lanes(const Carry& carry) {
    Value* lanes =
        code_.CreateAlignedLoad(with_lanes(stored_type(*carry.phi), width_), carry.lanes, carry.lanes->getAlign());
    return code_.CreateTrunc(lanes, with_lanes(carry.phi->getType(), width_));
  }
  void add_to(AllocaInst* count, int step) {
    code_.CreateStore(code_.CreateAdd(code_.load(count), code_.integer(step)), count);
  }
  Value* bits_of(Value* mask) { return code_.CreateBitCast(code_.spread(mask, width_), running_->getAllocatedType()); }

  /// The outer loop starts with no lanes, and each of its trips takes the next.
  void count_trips() {
    code_.SetInsertPoint(loop_.outer_preheader->getTerminator());
    code_.CreateStore(code_.integer(width_), lane_);
    code_.SetInsertPoint(loop_.outer_header, loop_.outer_header->getFirstInsertionPt());
    add_to(lane_, 1);
  }

  void pay_for_start() {
    Value* left =
        code_.CreateSub(code_.lesser(code_.load(credit_), code_.integer(kMostCredit)), code_.integer(kCostOfStart));
    Value* rests = code_.CreateIsNeg(left);
    code_.CreateStore(code_.CreateSelect(rests, code_.integer(kRestingTrips), code_.integer(0)), rest_);
    code_.CreateStore(code_.CreateSelect(rests, code_.integer(2 * kCostOfStart), left), credit_);
  }

  Value* reached_by_lane(const Carry& carry) {
    llvm::Type* type = stored_type(*carry.phi);
    Value* reached = code_.CreateLoad(type, code_.CreateGEP(type, carry.lanes, code_.load(lane_)));
    reached = code_.CreateTrunc(reached, carry.phi->getType());
    return loop_.sums.contains(carry.phi) ? code_.CreateAdd(start_of(carry), reached) : reached;
  }

  void start_lanes() {
    Lanes lanes(code_, width_);
    for (const auto& [phi, step, counts_down] : loop_.counters) {
      Value* distances = code_.CreateStepVector(with_lanes(code_.getInt64Ty(), width_));
      distances =
          code_.CreateMul(code_.CreateTrunc(distances, with_lanes(phi->getType(), width_)), code_.spread(step, width_));
      lanes.set(phi, code_.CreateAdd(code_.spread(phi, width_), counts_down ? code_.CreateNeg(distances) : distances));
    }
    for (llvm::Instruction* instruction : loop_.prelude) lanes.repeat(*instruction);
    for (llvm::Instruction* input : loop_.inputs) {
      inputs_.push_back(code_.local(lanes.of(input)->getType()));
      code_.CreateStore(lanes.of(input), inputs_.back());
    }
    for (const Carry& carry : carries_) {
      Value* start = loop_.sums.contains(carry.phi) ? llvm::Constant::getNullValue(carry.phi->getType())
                                                    : lanes.of(start_of(carry));
      store_lanes(carry, start);
      if (carry.shared != nullptr) code_.CreateStore(start, carry.shared);
    }
    const auto takes_all = [&](const std::vector<IndependentLoop::Edge>& edges) {
      Value* mask = code_.getTrue();
      for (const auto& [from, to] : edges) mask = lanes.both(mask, lanes.takes(*from, to));
      return bits_of(mask);
    };
    Value* goes_on = takes_all(loop_.continuations);
    Value* up_to_last = code_.CreateXor(goes_on, code_.CreateAdd(goes_on, code_.getIntN(width_, 1)));
    code_.CreateStore(code_.CreateAnd(up_to_last, takes_all(loop_.guards)), running_);
    code_.CreateStore(code_.integer(0), lane_);
  }

  /// With few lanes left, the scalar loop is sooner done with them.
  Value* is_worth_running(Value* running) {
    Value* ahead = code_.CreateLShr(code_.CreateZExt(running, code_.getInt64Ty()), code_.load(lane_));
    Value* count = code_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, ahead);
    return code_.CreateAnd(code_.CreateTrunc(ahead, code_.getInt1Ty()),
                           code_.CreateICmpUGT(count, code_.integer(std::int64_t{2} * registers_)));
  }

  void run_lanes() {
    Lanes lanes(code_, width_);
    for (const auto [input, kept] : llvm::zip(loop_.inputs, inputs_)) lanes.set(input, code_.load(kept));
    // A CPU without mask registers would narrow and widen a vector of booleans on every trip.
    llvm::Type* words = with_lanes(code_.getIntNTy(code_.target().has_masks() ? 1 : bits_), width_);
    Value* running = code_.CreateBitCast(code_.load(running_), with_lanes(code_.getInt1Ty(), width_));
    AllocaInst* mask = code_.variable(code_.CreateSExt(running, words));
    std::vector<AllocaInst*> states;
    states.reserve(carries_.size());
    for (const Carry& carry : carries_) states.push_back(code_.variable(load_lanes(carry)));

    llvm::BasicBlock* trip = code_.new_block();
    llvm::BasicBlock* after = code_.new_block();
    code_.CreateBr(trip);
    code_.SetInsertPoint(trip);
    for (const auto [carry, state] : llvm::zip(carries_, states)) {
      lanes.set(carry.phi, code_.load(carry.shared != nullptr ? carry.shared : state));
    }
    Value* stays = lanes.repeat_trip(loop_.blocks);
    stays = code_.CreateAnd(code_.CreateSExt(code_.spread(stays, width_), words), code_.load(mask));
    code_.CreateStore(stays, mask);
    stays = code_.CreateIsNeg(stays);
    add_to(credit_, 1);
    for (const auto [carry, state] : llvm::zip(carries_, states)) {
      Value* next = lanes.of(carry.phi->getIncomingValueForBlock(loop_.blocks.back()));
      code_.CreateStore(lanes.choose(stays, next, code_.load(state)), state);
      if (carry.shared != nullptr) code_.CreateStore(next, carry.shared);
    }
    code_.CreateStore(bits_of(stays), running_);
    code_.CreateCondBr(is_worth_running(code_.load(running_)), trip, after);

    code_.SetInsertPoint(after);
    for (const auto [carry, state] : llvm::zip(carries_, states)) store_lanes(carry, code_.load(state));
  }

  const IndependentLoop& loop_;
  llvm::BasicBlock& header_;
  Code code_;
  unsigned bits_ = 32;  ///< Of the widest carry.
  int registers_ = 1;
  int width_ = 1;
  AllocaInst* lane_ = nullptr;     ///< Of the outer loop's current trip.
  AllocaInst* running_ = nullptr;  ///< A bit for each lane.
  AllocaInst* credit_ = nullptr;
  AllocaInst* rest_ = nullptr;  ///< How many more times the scalar loop goes alone.
  std::vector<Carry> carries_;
  std::vector<AllocaInst*> inputs_;
};

}  // namespace

bool may_run_ahead(llvm::Function& function, const Target& target) {
  if (target.vector_bytes < kLeastVectorBytes) return false;
  const llvm::LoopInfo loops{llvm::DominatorTree(function)};
  return llvm::any_of(loops, [](const llvm::Loop* loop) { return !loop->isInnermost(); });
}

bool run_ahead(llvm::Function& function, const Target& target) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  std::vector<IndependentLoop> found;
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    std::optional<IndependentLoop> independent = IndependentLoop::of(*loop, loops, dominators);
    if (independent) found.push_back(std::move(*independent));
    if (found.size() == kMaxLoops) break;
  }
  for (const IndependentLoop& loop : found) Emitter(loop, target).emit();
  return !found.empty();
}

}  // namespace graph::backends::jit
