#include "backends/jit/codegen/function.h"

#include <algorithm>
#include <map>
#include <utility>

#include "backends/jit/abi.h"
#include "backends/jit/codegen/access.h"
#include "backends/jit/codegen/aliasing.h"
#include "backends/jit/codegen/computation.h"
#include "backends/jit/codegen/slots.h"
#include "backends/jit/kernels/write.h"
#include "ir/sizes.h"
#include "plan/expression.h"
#include "plan/wrapped_index.h"

namespace graph::backends::jit {
namespace {

using ir::Op;
using plan::Step;
using plan::StepKind;
using plan::Storage;

enum Parameter : std::uint8_t { kTensors, kConstants, kArena, kSlots, kRun };

llvm::Function& declare_entry(llvm::Module& module) {
  llvm::Type* pointer = llvm::PointerType::getUnqual(module.getContext());
  auto* type = llvm::FunctionType::get(llvm::Type::getInt1Ty(module.getContext()),
                                       {pointer, pointer, pointer, pointer, pointer}, false);
  llvm::Function* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, kEntry, module);
  function->addRetAttr(llvm::Attribute::ZExt);
  return *function;
}

class FunctionEmitter {
 public:
  FunctionEmitter(llvm::Module& module, const Target& target, const plan::Plan& plan)
      : plan_(plan),
        packed_(find_packed_values(plan)),
        code_(declare_entry(module), target),
        elements_(code_, plan, addresses_, &packed_) {}

  std::vector<const ir::Node*> emit() && {
    for (const auto [number, buffer] : llvm::enumerate(plan_.buffers)) {
      llvm::Value* address = addresses_[number] = locate(buffer);
      if (auto* start = llvm::dyn_cast<llvm::GetElementPtrInst>(address)) {
        start->setMetadata(kBufferStart, llvm::MDNode::get(code_.getContext(), {}));
      }
      if (buffer.trades_places) code_.CreateStore(address, addresses_[number] = code_.local(code_.getPtrTy()));
    }
    reserve_callback_space();
    load_tiny_inputs();
    exit_ = new_label(plan_.exit.arguments);
    emit_steps(plan_.steps);
    code_.SetInsertPoint(exit_);
    store_tiny_results();
    put_results_back();
    code_.CreateRet(code_.getTrue());
    mark_disjoint_buffers(code_.function(), plan_, addresses_);
    return std::move(callbacks_);
  }

 private:
  struct Labels {
    llvm::BasicBlock* after = nullptr;
    llvm::BasicBlock* start = nullptr;
  };

  llvm::Value* parameter(Parameter which) const { return code_.function().getArg(which); }
  llvm::Value* entry_of(llvm::Value* table, std::size_t position) {
    return code_.CreateConstGEP1_64(code_.getPtrTy(), table, position);
  }
  llvm::Value* look_up(Parameter table, std::size_t position) {
    return code_.CreateLoad(code_.getPtrTy(), entry_of(parameter(table), position));
  }
  llvm::Value* result_address(std::size_t position) {
    return look_up(kTensors, plan_.graph->body.arguments.size() + position);
  }

  llvm::Value* locate(const plan::Buffer& buffer) {
    switch (buffer.storage) {
      case Storage::registers:
        return code_.local(code_.memory_type(buffer.dtype),
                           static_cast<std::int64_t>(buffer.bytes / dtype_size(buffer.dtype)));
      case Storage::input:
        return look_up(kTensors, buffer.position);
      case Storage::constant:
        return look_up(kConstants, buffer.position);
      case Storage::result:
        return result_address(buffer.position);
      case Storage::slot:
        return slot_at(code_, parameter(kSlots), buffer.position);
      case Storage::view:
        return code_.local(code_.getPtrTy());
      case Storage::arena:
        break;
    }
    return code_.CreateConstInBoundsGEP1_64(code_.getInt8Ty(), parameter(kArena), buffer.position);
  }

  void load_tiny_inputs() {
    for (const auto [position, input] : llvm::enumerate(plan_.graph->body.arguments)) {
      if (plan::is_tiny(input)) fill(input, look_up(kTensors, position));
    }
  }

  void fill(const ir::Value* value, llvm::Value* address) {
    for (std::int64_t i = 0; i < plan::elements(value); ++i) {
      elements_.write(value, i, load_elements(code_, value->type.dtype, address, i));
    }
  }

  void store_tiny_results() {
    for (const auto [position, result] : llvm::enumerate(plan_.exit.arguments)) {
      if (plan::is_tiny(result)) spill(result, result_address(position));
    }
  }

  void put_results_back() {
    std::map<std::size_t, std::vector<std::size_t>> by_size;
    for (const auto [number, buffer] : llvm::enumerate(plan_.buffers)) {
      if (buffer.trades_places && buffer.storage == Storage::result) by_size[buffer.bytes].push_back(number);
    }
    for (auto& [bytes, results] : by_size) {
      while (!results.empty()) {
        const std::size_t result = results.back();
        results.pop_back();
        put_back(result, results);
      }
    }
  }

  /// One of the `others` may lie in the result's home, and then takes the place that the result leaves.
  void put_back(std::size_t result, const std::vector<std::size_t>& others) {
    const plan::Buffer& buffer = plan_.buffers[result];
    llvm::Value* here = elements_.address(result);
    llvm::Value* home = locate(buffer);
    llvm::Value* is_taken = code_.getFalse();
    for (const std::size_t other : others) {
      llvm::Value* there = elements_.address(other);
      llvm::Value* is_tenant = code_.CreateICmpEQ(there, home);
      code_.CreateStore(code_.CreateSelect(is_tenant, here, there), addresses_[other]);
      is_taken = code_.CreateOr(is_tenant, is_taken);
    }
    code_.when(is_taken,
               [&] { code_.call(kSwapBytes, code_.getVoidTy(), {home, here, code_.getInt64(buffer.bytes)}); });
    code_.when(code_.CreateAnd(code_.CreateICmpNE(here, home), code_.CreateNot(is_taken)),
               [&] { code_.CreateMemCpy(home, {}, here, {}, buffer.bytes); });
  }

  void spill(const ir::Value* value, llvm::Value* address) {
    for (std::int64_t i = 0; i < plan::elements(value); ++i) {
      store_elements(code_, value->type.dtype, address, i, elements_.read(value, i));
    }
  }

  void emit_steps(const plan::Steps& steps) {
    for (const Step& step : steps) {
      if (!copies_frame(step)) emit_copies(step);
      switch (step.kind) {
        case StepKind::kernel:
        case StepKind::matmul:
        case StepKind::write:
          emit_write_or_kernel(step);
          break;
        case StepKind::call:
          emit_call(*step.node);
          break;
        case StepKind::effect:
          emit_effect(step);
          break;
        case StepKind::stack:
          step.node->op == Op::push ? emit_push(*step.node) : emit_pop(*step.node);
          break;
        case StepKind::block:
        case StepKind::branch:
        case StepKind::loop:
          emit_regions(step);
          break;
        case StepKind::jump:
          emit_jump(step);
      }
      for (const std::size_t buffer : step.releases) emit_release(code_, elements_.address(buffer));
    }
  }

  void emit_copies(const Step& step) {
    for (const auto [from, to, is_last_use, trades_places] : step.copies) {
      if (plan_.buffers[to].storage == Storage::slot) {
        emit_pass(code_, elements_.address(to), elements_.address(from), is_last_use);
      } else if (plan_.buffers[to].storage == Storage::view) {
        code_.CreateStore(elements_.address(from), addresses_[to]);
      } else if (trades_places) {
        llvm::Value* freed = elements_.address(to);
        code_.CreateStore(elements_.address(from), addresses_[to]);
        code_.CreateStore(freed, addresses_[from]);
      } else {
        code_.CreateMemCpy(elements_.address(to), {}, elements_.address(from), {}, plan_.buffers[to].bytes);
      }
    }
  }

  /// A tiny tensor is copied into the result before it is changed, as a larger one is by the step's copies.
  void emit_write_or_kernel(const Step& step) {
    for (const auto [from, to] : step.moves) {
      if (plan::is_tiny(to)) spill(from, elements_.address(to));
    }
    for (const ir::Value* result : step.writes) {
      if (plan_.in_slot(result))
        step.moves.empty() ? allocate(result) : emit_unshare(code_, parameter(kRun), elements_.home(result));
    }
    emit_computation(elements_, step);
  }

  void allocate(const ir::Value* value) {
    plan::Expression sizes;
    sizes.add_symbols(plan_, value);
    elements_.take_sizes(sizes);
    emit_allocate(code_, parameter(kRun), elements_.home(value), value->type.dtype, plan_.shape(value));
  }

  /// A block whose phis take the elements of the tiny ones among some values. Storing each of those only once, there,
  /// spares LLVM a search for every value that would be quadratic in all.
  llvm::BasicBlock* new_label(const std::vector<ir::Value*>& values) {
    const Code::InsertPointGuard guard(code_);
    llvm::BasicBlock* label = code_.new_block();
    for (const ir::Value* value : values) {
      const int lanes = elements_.tiny_lanes(value);
      for (std::int64_t i = 0; plan::is_tiny(value) && i < plan::elements(value); i += lanes) {
        code_.SetInsertPoint(label, label->getFirstNonPHIIt());
        llvm::Value* element = code_.CreatePHI(with_lanes(code_.value_type(value->type.dtype), lanes), 2);
        code_.SetInsertPoint(label);
        elements_.write(value, Index(i).across(lanes), element);
      }
    }
    return label;
  }

  void jump(const Step& step, llvm::BasicBlock* label) {
    auto phi = label->phis().begin();
    for (const auto [from, to] : step.moves) {
      const int lanes = elements_.tiny_lanes(to);
      for (std::int64_t i = 0; plan::is_tiny(to) && i < plan::elements(to); i += lanes, ++phi) {
        llvm::Value* elements = code_.spread(elements_.read(from, Index(i).across(lanes)), lanes);
        phi->addIncoming(elements, code_.GetInsertBlock());
      }
    }
    code_.CreateBr(label);
  }

  /// All callbacks share one table of addresses, and one area for tiny operands. Handing over a copy lets the value
  /// itself stay in registers.
  void reserve_callback_space() {
    std::int64_t most_values = 1;
    plan::for_each_step(plan_.steps, [&](const Step& step) {
      if (step.kind != StepKind::effect && step.kind != StepKind::call) return;
      most_values = std::max(most_values, std::ssize(step.node->operands) + std::ssize(step.node->results));
    });
    callback_values_ = code_.local(code_.getPtrTy(), most_values);
    // Room for the widest dtype.
    callback_copies_ = code_.local(code_.memory_type(c128), most_values * plan::kRegisterElements);
  }

  llvm::Value* call_back(const ir::Node& node) {
    std::size_t position = 0;
    for (const ir::Value* operand : llvm::drop_begin(node.operands, node.op == Op::check ? 1 : 0)) {
      llvm::Value* address = nullptr;
      if (plan::is_tiny(operand)) {
        address =
            code_.CreateConstGEP1_64(code_.memory_type(c128), callback_copies_, position * plan::kRegisterElements);
        spill(operand, address);
      } else {
        address = elements_.home(position == 0 && plan::takes_over_operand(plan_, node) ? node.result() : operand);
      }
      code_.CreateStore(address, entry_of(callback_values_, position++));
    }
    for (const ir::Value* result : node.results) {
      if (plan_.is_stored(result)) code_.CreateStore(elements_.home(result), entry_of(callback_values_, position));
      ++position;
    }
    callbacks_.push_back(&node);
    return code_.call(kCallBack, code_.getInt8Ty(),
                      {parameter(kRun), code_.getInt64(callbacks_.size() - 1), callback_values_});
  }

  void emit_callback(const ir::Node& node) { code_.end_unless(call_back(node)); }

  void emit_effect(const Step& step) {
    const ir::Node& node = *step.node;
    if (node.op == Op::check) return emit_check(step);
    if (node.op == Op::map) return emit_map(node);
    if (!ir::accesses_memory(node.op)) return emit_callback(node);
    const ir::Value* number = node.op == Op::read_memory ? node.result() : node.operands.back();
    number->type.shape.empty() ? emit_memory_access(node, number) : emit_callback(node);
  }

  void emit_map(const ir::Node& node) {
    elements_.write(node.result(), 0, code_.integer(0));
    code_.when(code_.CreateIsNotNull(elements_.read(node.operands[0], 0)), [&] { emit_callback(node); });
  }

  void emit_memory_access(const ir::Node& node, const ir::Value* number) {
    llvm::Value* base = code_.CreateIntToPtr(elements_.read(node.operands[0], 0), code_.getPtrTy());
    llvm::Value* address = code_.CreateInBoundsGEP(code_.getInt8Ty(), base, elements_.read(node.operands[1], 0));
    const DType dtype = number->type.dtype;
    llvm::Type* stored = is_floating(dtype) ? code_.memory_type(dtype) : code_.getIntNTy(8 * node.effect.width);
    // A packed struct may have it anywhere.
    const llvm::Align unaligned;
    if (node.op == Op::write_memory) {
      code_.CreateAlignedStore(code_.CreateIntCast(elements_.read(number, 0), stored, false), address, unaligned);
    } else {
      llvm::Value* loaded = code_.CreateAlignedLoad(stored, address, unaligned);
      elements_.write(number, 0, code_.CreateIntCast(loaded, code_.value_type(dtype), false));
    }
  }

  /// Most pushes find room, so a `resize` that changes nothing stays in the generated code.
  void emit_call(const ir::Node& node) {
    if (node.op != Op::resize || !plan::takes_over_operand(plan_, node)) return emit_callback(node);
    llvm::Value* differs = code_.getFalse();
    std::size_t next_size = 1;
    for (const auto [axis, size] : llvm::enumerate(node.attributes.shape)) {
      llvm::Value* wanted = ir::is_open(size) ? elements_.read(node.operands[next_size++], 0) : code_.integer(size);
      differs =
          code_.CreateOr(code_.CreateICmpNE(slot_size(code_, elements_.home(node.result()), axis), wanted), differs);
    }
    code_.rarely(differs, [&] { emit_callback(node); });
  }

  /// Comparing each of a few indices is quicker than finding their extremes, which LLVM moves off the hot path.
  void emit_check(const Step& step) {
    const auto [indices, size] = plan::tested_indices(step.node->operands[0]);
    if (indices == nullptr || !plan::is_tiny(indices) || !plan_.is_stored(indices)) return emit_full_check(step);
    llvm::Value* is_outside = code_.getFalse();
    for (std::int64_t i = 0; i < plan::elements(indices); ++i) {
      llvm::Value* index = code_.CreateSExt(elements_.read(indices, i), code_.getInt64Ty());
      is_outside = code_.CreateOr(code_.CreateICmpUGE(index, code_.integer(size)), is_outside);
    }
    code_.rarely(is_outside, [&] {
      code_.CreateIntrinsic(llvm::Intrinsic::sideeffect, {}, {});
      emit_full_check(step);
    });
  }

  void emit_full_check(const Step& step) {
    code_.rarely(code_.CreateNot(elements_.read(step.node->operands[0], 0)), [&] {
      emit_steps(step.regions[0]);
      call_back(*step.node);
      code_.CreateRet(code_.getFalse());
    });
  }

  llvm::Value* stack_entry(const char* helper, const ir::Node& node, const ir::Value* value) {
    return code_.call(helper, code_.getPtrTy(),
                      {parameter(kRun), code_.getInt64(node.stack), code_.getInt64(plan::bytes(value))});
  }

  void emit_push(const ir::Node& node) {
    const ir::Value* value = node.operands.front();
    if (plan::is_empty(value)) return;
    if (plan_.in_slot(value)) return emit_callback(node);
    llvm::Value* entry = stack_entry(kPush, node, value);
    code_.end_unless(entry);
    if (plan::is_tiny(value)) return spill(value, entry);
    code_.CreateMemCpy(entry, {}, elements_.address(value), {}, plan::bytes(value));
  }

  void emit_pop(const ir::Node& node) {
    const ir::Value* value = node.result();
    if (plan::is_empty(value)) return;
    if (plan_.in_slot(value)) return emit_callback(node);
    llvm::Value* entry = stack_entry(kPop, node, value);
    code_.end_unless(entry);
    if (plan::is_tiny(value)) return fill(value, entry);
    code_.CreateMemCpy(elements_.address(value), {}, entry, {}, plan::bytes(value));
  }

  void emit_regions(const Step& step) {
    llvm::SmallVector<llvm::BasicBlock*, 2> starts;
    for (const ir::Region& region : step.node->regions) starts.push_back(new_label(region.arguments));
    if (step.kind == StepKind::branch) {
      code_.CreateCondBr(elements_.read(step.node->operands[0], 0), starts[0], starts[1]);
    } else {
      jump(step, starts[0]);
    }
    llvm::BasicBlock* after = new_label(step.node->results);
    labels_[step.node] = {after, starts[0]};
    for (std::size_t region = 0; region < starts.size(); ++region) {
      code_.SetInsertPoint(starts[region]);
      emit_steps(step.regions[region]);
    }
    code_.SetInsertPoint(after);
  }

  void emit_jump(const Step& step) {
    const ir::Node& node = *step.node;
    if (node.op == Op::unreachable) {
      // A graph from a file may get here.
      code_.CreateRet(code_.getFalse());
    } else if (node.op == Op::finish) {
      jump(step, exit_);
    } else {
      const Labels labels = labels_.at(node.target);
      jump(step, node.op == Op::leave ? labels.after : labels.start);
    }
  }

  const plan::Plan& plan_;
  PackedValues packed_;
  Code code_;
  Addresses addresses_;
  Elements elements_;
  llvm::DenseMap<const ir::Node*, Labels> labels_;
  llvm::BasicBlock* exit_ = nullptr;
  llvm::Value* callback_values_ = nullptr;
  llvm::Value* callback_copies_ = nullptr;
  std::vector<const ir::Node*> callbacks_;
};

}  // namespace

std::vector<const ir::Node*> emit_function(llvm::Module& module, const Target& target, const plan::Plan& plan) {
  return FunctionEmitter(module, target, plan).emit();
}

}  // namespace graph::backends::jit
