#include "backends/jit/kernels/accumulator.h"

#include <llvm/Analysis/VectorUtils.h>

#include <limits>
#include <utility>

#include "backends/jit/codegen/elementwise.h"

namespace graph::backends::jit {
namespace {

using ir::Op;
using llvm::Value;

constexpr std::int64_t kFlushInterval = 64;

Op combination_of(Op reduction) {
  if (reduction == Op::reduce_sum) return Op::add;
  if (reduction == Op::reduce_prod) return Op::multiply;
  return reduction == Op::reduce_max || reduction == Op::argmax ? Op::maximum : Op::minimum;
}

llvm::Constant* identity_of(Op combination, DType dtype, llvm::Type* type) {
  if (combination == Op::add) return llvm::Constant::getNullValue(type);
  if (is_floating(dtype)) {
    if (combination == Op::multiply) return llvm::ConstantFP::get(type, 1);
    return llvm::ConstantFP::getInfinity(type, combination == Op::maximum);
  }
  if (combination == Op::multiply) return llvm::ConstantInt::get(type, 1);
  const unsigned bits = type->getScalarSizeInBits();
  const llvm::APInt highest =
      is_signed_integer(dtype) ? llvm::APInt::getSignedMaxValue(bits) : llvm::APInt::getMaxValue(bits);
  return llvm::ConstantInt::get(type, combination == Op::minimum ? highest : ~highest);
}

Value* bits_of(Code& code, Value* values) {
  llvm::Type* type = values->getType();
  return code.CreateBitCast(values, type->getWithNewType(code.getIntNTy(type->getScalarSizeInBits())));
}

/// One comparison tests two registers.
Value* are_numbers(Code& code, Value* values) {
  const int lanes = lanes_of(values);
  const int in_register = code.target().lanes(values->getType());
  const auto part = [&](int first, int count) {
    return code.shuffle(values, llvm::createSequentialMask(first, count, 0));
  };
  const int half = lanes % (2 * in_register) == 0 ? lanes / 2 : lanes;
  return code.CreateFCmpORD(part(0, half), part(lanes - half, half));
}

Value* lacks_any(Code& code, Value* mask) {
  Value* lacks = code.CreateIsNotNeg(mask);
  return lanes_of(mask) == 1 ? lacks : code.CreateOrReduce(lacks);
}

/// Halves each of `results` runs of lanes until one lane is left of it.
Value* fold(Code& code, Value* values, int results, Value* identity,
            llvm::function_ref<Value*(Value*, Value*)> combine) {
  for (int run = lanes_of(values) / results; run > 1; run = (run + 1) / 2) {
    const int half = (run + 1) / 2;
    const int filler = lanes_of(values);
    llvm::SmallVector<int, 64> lower;
    llvm::SmallVector<int, 64> upper;
    for (int lane = 0; lane < results * half; ++lane) {
      lower.push_back(lane / half * run + lane % half);
      upper.push_back(lane % half + half < run ? lower.back() + half : filler);
    }
    Value* second = run % 2 == 0 ? code.shuffle(values, upper)
                                 : code.CreateShuffleVector(values, code.spread(identity, filler), upper);
    values = combine(code.shuffle(values, lower), second);
  }
  return values;
}

}  // namespace

bool can_serve(const ir::Node& search, const ir::Node& reduction) {
  return is_search(search.op) && search.operands == reduction.operands &&
         combination_of(search.op) == combination_of(reduction.op);
}

Value* sign_of_extreme(Code& code, bool of_larger, Value* a, Value* b) {
  const auto both = of_larger ? llvm::Instruction::And : llvm::Instruction::Or;
  return code.CreateBitCast(code.CreateBinOp(both, bits_of(code, a), bits_of(code, b)), a->getType());
}

Accumulator::Accumulator(Code& code, const ir::Node& reduction, int lanes, std::int64_t steps)
    : code_(code),
      dtype_(reduction.operands[0]->type.dtype == boolean ? u8 : reduction.operands[0]->type.dtype),
      combination_(combination_of(reduction.op)),
      lanes_(lanes),
      identity_(identity_of(combination_, dtype_, code.value_type(dtype_))) {
  const auto zeros = [&](DType dtype) {
    return llvm::Constant::getNullValue(with_lanes(code.value_type(dtype), lanes));
  };
  value_ = code.variable(code.spread(identity_, lanes));
  if (is_floating(dtype_) && (combination_ == Op::maximum || combination_ == Op::minimum)) {
    sign_ = code.variable(code.spread(identity_, lanes));
  }
  if (is_search(reduction.op)) {
    const std::int64_t length = reduction.operands[0]->type.shape[reduction.attributes.axis];
    const bool is_narrow =
        dtype_size(dtype_) <= 4 && !ir::is_open(length) && length < std::numeric_limits<std::int32_t>::max();
    position_ = code.variable(zeros(is_narrow ? i32 : i64));
  } else if (reduction.op == Op::reduce_sum && dtype_ == f32 && steps > 2 * kFlushInterval) {
    total_ = code.variable(zeros(f64));
    steps_left_ = code.variable(code.integer(kFlushInterval));
    flushed_.emplace_back(value_, total_);
  }
}

void Accumulator::leave_counting_to(Accumulator& later) {
  llvm::append_range(later.flushed_, std::exchange(flushed_, {}));
}

bool Accumulator::overlook_nans() {
  if (!finds_position() || !is_floating(dtype_)) return false;
  // Whole words, since a chain of steps through a mask register is slow.
  const unsigned bits = identity_->getType()->getScalarSizeInBits();
  llvm::Type* mask = are_numbers(code_, code_.spread(identity_, lanes_))->getType()->getWithNewBitWidth(bits);
  all_numbers_ = code_.variable(llvm::Constant::getAllOnesValue(mask));
  return true;
}

Value* Accumulator::has_overlooked_nan() {
  return all_numbers_ != nullptr ? lacks_any(code_, code_.load(all_numbers_)) : code_.getFalse();
}

void Accumulator::start_again() {
  all_numbers_ = nullptr;
  code_.CreateStore(code_.spread(identity_, lanes_), value_);
  for (llvm::AllocaInst* each : {position_, total_}) {
    if (each != nullptr) code_.CreateStore(llvm::Constant::getNullValue(each->getAllocatedType()), each);
  }
  if (steps_left_ != nullptr) code_.CreateStore(code_.integer(kFlushInterval), steps_left_);
}

Value* Accumulator::prepare(Value* elements, int lanes) {
  elements = code_.spread(elements, lanes);
  if (!is_floating(dtype_)) elements = code_.CreateZExt(elements, with_lanes(identity_->getType(), lanes));
  return code_.widen(elements, lanes_, identity_);
}

Value* Accumulator::combine(Value* so_far, Value* next) {
  if (!is_floating(dtype_) || combination_ == Op::add || combination_ == Op::multiply) {
    return emit_combination(code_, combination_, dtype_, so_far, next);
  }
  // This comparison keeps a NaN that is there already, and setting every bit makes one. Both are single instructions.
  Value* wins = combination_ == Op::maximum ? code_.CreateFCmpOGT(next, so_far) : code_.CreateFCmpOLT(next, so_far);
  Value* best = bits_of(code_, code_.CreateSelect(wins, next, so_far));
  Value* nan = code_.CreateSExt(code_.CreateFCmpUNO(next, next), best->getType());
  return code_.CreateBitCast(code_.CreateOr(best, nan), next->getType());
}

void Accumulator::note_signs(Value* next) {
  if (sign_ == nullptr) return;
  code_.CreateStore(sign_of_extreme(code_, combination_ == Op::maximum, code_.load(sign_), next), sign_);
}

void Accumulator::start_with(Value* elements, const Index& positions) {
  Value* first = prepare(elements, lanes_);
  note_signs(first);
  // An eager sum starts from +0, and so never gives -0.
  if (is_floating(dtype_) && combination_ == Op::add) first = combine(code_.spread(identity_, lanes_), first);
  code_.CreateStore(first, value_);
  if (finds_position()) code_.CreateStore(positions.emit_as(code_, position_->getAllocatedType()), position_);
}

void Accumulator::take(Value* elements, int lanes, const Index& positions) {
  Value* next = prepare(elements, lanes);
  note_signs(next);
  if (finds_position()) return search(next, positions.emit_as(code_, position_->getAllocatedType()));
  Value* combined = combine(code_.load(value_), next);
  // It fuses only with a product that allows it too.
  if (is_floating(dtype_) && combination_ == Op::add)
    llvm::cast<llvm::Instruction>(combined)->setHasAllowContract(true);
  code_.CreateStore(combined, value_);
  if (!flushed_.empty()) flush_now_and_then();
}

/// No comparison with a NaN holds, so one that is there stays. Letting it in is left to code off the hot path.
void Accumulator::search(Value* next, Value* here) {
  const auto replace_where = [&](Value* wins) {
    code_.CreateStore(code_.CreateSelect(wins, here, code_.load(position_)), position_);
  };
  if (all_numbers_ != nullptr) {
    Value* numbers = code_.CreateSExt(are_numbers(code_, next), all_numbers_->getAllocatedType());
    code_.CreateStore(code_.CreateAnd(numbers, code_.load(all_numbers_)), all_numbers_);
  } else if (is_floating(dtype_)) {
    code_.rarely(lacks_any(code_, are_numbers(code_, next)), [&] {
      Value* so_far = code_.load(value_);
      Value* is_first = code_.CreateAnd(code_.CreateFCmpUNO(next, next), code_.CreateFCmpORD(so_far, so_far));
      code_.CreateStore(code_.CreateSelect(is_first, next, so_far), value_);
      replace_where(is_first);
    });
  }
  Value* so_far = code_.load(value_);
  const auto [low, high] = combination_ == Op::maximum ? std::pair(so_far, next) : std::pair(next, so_far);
  Value* wins = emit_less(code_, dtype_, low, high);
  code_.CreateStore(code_.CreateSelect(wins, next, so_far), value_);
  replace_where(wins);
}

/// A tie goes to what came first, and nothing beats a NaN.
Value* Accumulator::beats(Value* next, Value* so_far) {
  const auto [low, high] = combination_ == Op::maximum ? std::pair(so_far, next) : std::pair(next, so_far);
  if (!is_floating(dtype_)) return emit_less(code_, dtype_, low, high);
  return code_.CreateAnd(code_.CreateFCmpULT(low, high), code_.CreateFCmpORD(so_far, so_far));
}

void Accumulator::flush_now_and_then() {
  Value* left = code_.CreateSub(code_.load(steps_left_), code_.integer(1));
  code_.CreateStore(left, steps_left_);
  code_.rarely(code_.CreateIsNull(left), [&] {
    for (const auto& [value, total] : flushed_) {
      code_.CreateStore(code_.CreateFAdd(code_.load(total), emit_cast(code_, f32, f64, code_.load(value))), total);
      code_.CreateStore(code_.spread(identity_, lanes_), value);
    }
    code_.CreateStore(code_.integer(kFlushInterval), steps_left_);
  });
}

/// The lowest position among the lanes that hold their run's best value, or a NaN.
Value* Accumulator::find_first(Value* values, Value* best, int results) {
  Value* positions = code_.load(position_);
  if (results == lanes_) return positions;
  llvm::SmallVector<int, 64> runs;
  for (int lane = 0; lane < lanes_; ++lane) runs.push_back(lane / (lanes_ / results));
  best = code_.shuffle(best, runs);
  Value* holds_best = is_floating(dtype_)
                          ? code_.CreateOr(code_.CreateFCmpOEQ(values, best), code_.CreateFCmpUNO(values, values))
                          : code_.CreateICmpEQ(values, best);
  Value* none = llvm::Constant::getAllOnesValue(positions->getType()->getScalarType());
  positions = code_.CreateSelect(holds_best, positions, code_.spread(none, lanes_));
  // Without the freeze, instruction selection walks the whole tree of minima again from each of them.
  return fold(code_, positions, results, none, [&](Value* a, Value* b) {
    return code_.CreateFreeze(code_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, a, b));
  });
}

Value* Accumulator::fold_values(int results) {
  Value* values = code_.load(value_);
  if (total_ == nullptr) {
    values = fold(code_, values, results, identity_, [&](Value* a, Value* b) { return combine(a, b); });
    if (sign_ == nullptr) return values;
    const auto combine_signs = [&](Value* a, Value* b) {
      return sign_of_extreme(code_, combination_ == Op::maximum, a, b);
    };
    return code_.CreateCopySign(values, fold(code_, code_.load(sign_), results, identity_, combine_signs));
  }
  Value* totals = code_.CreateFAdd(code_.load(total_), emit_cast(code_, f32, f64, values));
  totals = fold(code_, totals, results, llvm::ConstantFP::get(code_.getDoubleTy(), 0),
                [&](Value* a, Value* b) { return code_.CreateFAdd(a, b); });
  return emit_cast(code_, f64, f32, totals);
}

Accumulator::Partial Accumulator::partial(int results) {
  Value* best = fold_values(results);
  if (!finds_position()) return {best, nullptr};
  return {best,
          code_.CreateZExt(find_first(code_.load(value_), best, results), with_lanes(code_.getInt64Ty(), results))};
}

void Accumulator::merge(const Partial& partial) {
  if (!finds_position()) return take(partial.values, lanes_, 0);
  note_signs(partial.values);
  Value* so_far = code_.load(value_);
  Value* there = code_.load(position_);
  Value* here = code_.CreateTrunc(partial.positions, there->getType());
  Value* wins = code_.CreateSelect(code_.CreateICmpULT(here, there), code_.CreateNot(beats(so_far, partial.values)),
                                   beats(partial.values, so_far));
  code_.CreateStore(code_.CreateSelect(wins, partial.values, so_far), value_);
  code_.CreateStore(code_.CreateSelect(wins, here, there), position_);
}

Value* Accumulator::finish(const ir::Node& reduction, int results) {
  if (is_search(reduction.op)) return partial(results).positions;
  Value* result = fold_values(results);
  if (sign_ != nullptr) {
    // The NaN with every bit set would print with a minus sign.
    return code_.CreateSelect(code_.CreateFCmpORD(result, result), result, llvm::ConstantFP::getNaN(result->getType()));
  }
  return emit_cast(code_, dtype_, reduction.result()->type.dtype, result);
}

}  // namespace graph::backends::jit
