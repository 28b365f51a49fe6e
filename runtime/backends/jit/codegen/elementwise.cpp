#include "backends/jit/codegen/elementwise.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "backends/jit/abi.h"
#include "backends/jit/codegen/complex_functions.h"
#include "backends/jit/codegen/vector_math.h"
#include "ir/text.h"
#include "kernels/series.h"
#include "plan/plan.h"

namespace graph::backends::jit {
namespace {

using ir::Op;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

Value* like(Value* value, std::int64_t constant) { return llvm::ConstantInt::getSigned(value->getType(), constant); }

/// Calls a pure function of numbers of one type, once for each lane. LLVM may not replace it with its own idea of it.
Value* call_per_lane(Code& code, llvm::StringRef name, llvm::ArrayRef<Value*> operands) {
  llvm::Type* element = operands[0]->getType()->getScalarType();
  const llvm::SmallVector<llvm::Type*, 2> parameters(operands.size(), element);
  const llvm::FunctionCallee callee =
      code.module().getOrInsertFunction(name, llvm::FunctionType::get(element, parameters, false));
  const int lanes = lanes_of(operands[0]);
  Value* result = llvm::PoisonValue::get(operands[0]->getType());
  for (int lane = 0; lane < lanes; ++lane) {
    llvm::SmallVector<Value*, 2> arguments;
    for (Value* operand : operands) arguments.push_back(code.shuffle(operand, {lane}));
    llvm::CallInst* call = code.CreateCall(callee, arguments);
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(llvm::Attribute::WillReturn);
    call->addFnAttr(llvm::Attribute::NoBuiltin);
    result = lanes == 1 ? call : code.CreateInsertElement(result, call, lane);
  }
  return result;
}

Value* call_libm(Code& code, std::string_view name, llvm::ArrayRef<Value*> operands) {
  const bool is_float = operands[0]->getType()->getScalarType()->isFloatTy();
  return call_per_lane(code, std::string(name) + (is_float ? "f" : ""), operands);
}

/// As `kernels::Power` has it. For a constant exponent, LLVM keeps only one of the choices.
Value* float_power(Code& code, Value* base, Value* exponent, bool is_tiny) {
  const auto real = [&](double value) { return llvm::ConstantFP::get(base->getType(), value); };
  const auto exactly = [&] { return call_libm(code, "pow", {base, exponent}); };
  const bool is_simpler = llvm::is_contained<Value*>({real(2), real(3), real(-1), real(0.5)}, exponent);
  Value* power = is_tiny || is_simpler ? exactly() : emit_power(code, base, exponent, exactly);
  const auto where_exponent_is = [&](double value, Value* simpler) {
    power = code.CreateSelect(code.CreateFCmpOEQ(exponent, real(value)), simpler, power);
  };
  Value* square = code.CreateFMul(base, base);
  Value* root = code.CreateSelect(code.CreateFCmpOEQ(base, real(-std::numeric_limits<double>::infinity())),
                                  code.CreateFNeg(base), code.CreateUnaryIntrinsic(Intrinsic::sqrt, base));
  where_exponent_is(2, square);
  where_exponent_is(3, code.CreateFMul(square, base));
  where_exponent_is(-1, code.CreateFDiv(real(1), base));
  where_exponent_is(0.5, code.CreateFAdd(root, real(0)));
  return power;
}

Value* transcendental(Code& code, const ir::Node& node, llvm::ArrayRef<Value*> operands) {
  if (node.op == Op::power) return float_power(code, operands[0], operands[1], plan::is_tiny(node.result()));
  if (node.op == Op::libm) {
    const std::optional<kernels::ComplexPart> part = kernels::find_complex_part(node.attributes.function);
    return part ? emit_complex_part(code, *part, operands) : call_libm(code, node.attributes.function, operands);
  }
  if (node.op == Op::remainder) return call_libm(code, "fmod", operands);
  static_assert(plan::kRegisterElements == kernels::kMostExactElements);
  const auto exactly = [&] { return call_libm(code, ir::op_name(node.op), operands); };
  return plan::is_tiny(node.result()) ? exactly() : emit_series(code, node.op, operands[0], exactly);
}

Value* float_op(Code& code, const ir::Node& node, llvm::ArrayRef<Value*> operands) {
  Value* a = operands.front();
  Value* b = operands.back();
  const auto own = [&](Value* made) {
    if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(made))
      instruction->setMetadata(kOwnArithmetic, llvm::MDNode::get(code.getContext(), {}));
    return made;
  };
  switch (node.op) {
    case Op::negate:
      return own(code.CreateFNeg(a));
    case Op::add:
      return own(code.CreateFAdd(a, b));
    case Op::multiply:
      return own(code.CreateFMul(a, b));
    case Op::abs:
      return own(code.CreateUnaryIntrinsic(Intrinsic::fabs, a));
    case Op::floor:
      return code.CreateUnaryIntrinsic(Intrinsic::floor, a);
    case Op::ceil:
      return code.CreateUnaryIntrinsic(Intrinsic::ceil, a);
    case Op::round:
      return code.CreateUnaryIntrinsic(Intrinsic::round, a);
    case Op::sqrt:
      return code.CreateUnaryIntrinsic(Intrinsic::sqrt, a);
    case Op::subtract:
      return own(code.CreateFSub(a, b));
    case Op::divide:
      return own(code.CreateFDiv(a, b));
    case Op::equal:
      return code.CreateFCmpOEQ(a, b);
    case Op::not_equal:
      return code.CreateFCmpUNE(a, b);
    case Op::less_equal:
      return code.CreateFCmpOLE(a, b);
    case Op::exp:
    case Op::log:
    case Op::log1p:
    case Op::sin:
    case Op::cos:
    case Op::tanh:
    case Op::erf:
    case Op::libm:
    case Op::remainder:
    case Op::power:
      return transcendental(code, node, operands);
    default:
      ir::fail_for_lack_of_entry("the JIT, on floats,", node.op);
  }
}

/// The CPU traps on a divisor of 0, and of -1 under the lowest number. Both divide by 1 instead, and are then mended.
Value* integer_division(Code& code, Op op, bool is_signed, Value* a, Value* b) {
  Value* by_zero = code.CreateIsNull(b);
  Value* negates = is_signed ? code.CreateICmpEQ(b, like(b, -1)) : like(by_zero, 0);
  Value* divisor = code.CreateSelect(code.CreateOr(by_zero, negates), like(b, 1), b);
  if (op == Op::remainder) return emit_division(code, op, is_signed, a, divisor);
  Value* quotient = emit_division(code, op, is_signed, a, divisor);
  return code.CreateSelect(by_zero, like(a, 0), code.CreateSelect(negates, code.CreateNeg(a), quotient));
}

Value* integer_power(Code& code, bool is_signed, Value* base, Value* exponent) {
  llvm::Type* wide = base->getType()->getWithNewBitWidth(64);
  Value* power = call_per_lane(code, kWrappingPower, {code.CreateZExt(base, wide), code.CreateZExt(exponent, wide)});
  power = code.CreateTrunc(power, base->getType());
  if (!is_signed) return power;
  // For the bases 1 and -1, only the exponent's parity counts, and reading it as unsigned keeps that.
  Value* is_unit = code.CreateOr(code.CreateICmpEQ(base, like(base, 1)), code.CreateICmpEQ(base, like(base, -1)));
  return code.CreateSelect(code.CreateOr(is_unit, code.CreateIsNotNeg(exponent)), power, like(base, 0));
}

Value* shift(Code& code, Op op, bool is_signed, Value* value, Value* count) {
  Value* last_bit = like(count, value->getType()->getScalarSizeInBits() - 1);
  Value* fits = code.CreateICmpULE(count, last_bit);
  if (op == Op::shift_right && is_signed) return code.CreateAShr(value, code.CreateSelect(fits, count, last_bit));
  Value* shifted = op == Op::shift_left ? code.CreateShl(value, count) : code.CreateLShr(value, count);
  return code.CreateSelect(fits, shifted, like(value, 0));
}

Value* integer_op(Code& code, Op op, bool is_signed, Value* a, Value* b) {
  switch (op) {
    case Op::negate:
      return code.CreateNeg(a);
    case Op::abs:
      return is_signed ? code.CreateBinaryIntrinsic(Intrinsic::abs, a, code.getFalse()) : a;
    case Op::bit_not:
      return code.CreateNot(a);
    case Op::add:
      return code.CreateAdd(a, b);
    case Op::multiply:
      return code.CreateMul(a, b);
    case Op::subtract:
      return code.CreateSub(a, b);
    case Op::divide:
    case Op::remainder:
      return integer_division(code, op, is_signed, a, b);
    case Op::power:
      return integer_power(code, is_signed, a, b);
    case Op::bit_and:
      return code.CreateAnd(a, b);
    case Op::bit_or:
      return code.CreateOr(a, b);
    case Op::bit_xor:
      return code.CreateXor(a, b);
    case Op::shift_left:
    case Op::shift_right:
      return shift(code, op, is_signed, a, b);
    case Op::equal:
      return code.CreateICmpEQ(a, b);
    case Op::not_equal:
      return code.CreateICmpNE(a, b);
    case Op::less_equal:
      return is_signed ? code.CreateICmpSLE(a, b) : code.CreateICmpULE(a, b);
    default:
      ir::fail_for_lack_of_entry("the JIT, on integers,", op);
  }
}

/// LLVM's own saturating conversion is not vectorised on x86.
Value* saturate(Code& code, Value* value, llvm::Type* type, bool is_signed) {
  const unsigned bits = type->getScalarSizeInBits();
  const double limit = std::ldexp(1.0, static_cast<int>(bits) - (is_signed ? 1 : 0));
  const auto real = [&](double constant) { return llvm::ConstantFP::get(value->getType(), constant); };
  Value* highest =
      llvm::ConstantInt::get(type, is_signed ? llvm::APInt::getSignedMaxValue(bits) : llvm::APInt::getMaxValue(bits));
  Value* result = is_signed ? code.CreateFPToSI(value, type) : code.CreateFPToUI(value, type);
  result = code.CreateSelect(code.CreateFCmpOGE(value, real(limit)), highest, result);
  result = code.CreateSelect(code.CreateFCmpOLE(value, real(is_signed ? -limit : 0)), code.CreateNot(highest), result);
  return code.CreateSelect(code.CreateFCmpORD(value, value), result, like(result, 0));
}

Value* from_bfloat(Code& code, Value* bits) {
  Value* wide = code.CreateZExt(bits, bits->getType()->getWithNewBitWidth(32));
  return code.CreateBitCast(code.CreateShl(wide, 16), wide->getType()->getWithNewType(code.getFloatTy()));
}

/// As `BFloat16` rounds. LLVM's own conversion would flush subnormal numbers on some CPUs.
Value* to_bfloat(Code& code, Value* value) {
  Value* whole = code.CreateBitCast(value, value->getType()->getWithNewType(code.getInt32Ty()));
  Value* half = code.CreateAdd(code.CreateAnd(code.CreateLShr(whole, 16), 1), like(whole, 0x7fff));
  Value* rounded =
      code.CreateSelect(code.CreateFCmpUNO(value, value), code.CreateOr(whole, 0x400000), code.CreateAdd(whole, half));
  return code.CreateTrunc(code.CreateLShr(rounded, 16), whole->getType()->getWithNewBitWidth(16));
}

/// As `Float16` converts. LLVM's own conversions would call the compiler's library on older CPUs.
Value* from_half(Code& code, Value* bits) {
  Value* wide = code.CreateZExt(bits, bits->getType()->getWithNewBitWidth(32));
  llvm::Type* floats = wide->getType()->getWithNewType(code.getFloatTy());
  Value* rest = code.CreateAnd(wide, 0x7fff);
  Value* subnormal = code.CreateFMul(code.CreateSIToFP(rest, floats), llvm::ConstantFP::get(floats, 0x1p-24));
  Value* bias =
      code.CreateSelect(code.CreateICmpSLT(rest, like(rest, 0x7c00)), like(rest, 112 << 23), like(rest, 224 << 23));
  Value* size =
      code.CreateSelect(code.CreateICmpSLT(rest, like(rest, 0x400)), code.CreateBitCast(subnormal, rest->getType()),
                        code.CreateAdd(code.CreateShl(rest, 13), bias));
  return code.CreateBitCast(code.CreateOr(code.CreateShl(code.CreateAnd(wide, 0x8000), 16), size), floats);
}

/// From an `f32` or an `f64`.
Value* to_half(Code& code, Value* value) {
  llvm::Type* floats = value->getType();
  const unsigned width = floats->getScalarSizeInBits(), fraction = floats->getFPMantissaWidth() - 1,
                 dropped = fraction - 10;
  llvm::Type* words = floats->getWithNewType(code.getIntNTy(width));
  Value* whole = code.CreateBitCast(value, words);
  Value* size = code.CreateUnaryIntrinsic(Intrinsic::fabs, value);
  Value* least = code.CreateLShr(code.CreateBitCast(llvm::ConstantFP::get(floats, 0x1p-14), words), fraction);
  Value* exponent =
      code.CreateBinaryIntrinsic(Intrinsic::smax, code.CreateLShr(code.CreateBitCast(size, words), fraction), least);
  Value* power = code.CreateShl(code.CreateAdd(exponent, like(whole, dropped)), fraction);
  Value* places =
      code.CreateSub(code.CreateBitCast(code.CreateFAdd(size, code.CreateBitCast(power, floats)), words), power);
  Value* finite = code.CreateAdd(code.CreateShl(code.CreateSub(exponent, least), 10), places);
  Value* not_finite = code.CreateSelect(code.CreateFCmpUNO(value, value),
                                        code.CreateOr(code.CreateAnd(code.CreateLShr(whole, dropped), 0x3ff), 0x7e00),
                                        like(whole, 0x7c00));
  Value* rest = code.CreateSelect(code.CreateFCmpOLT(size, llvm::ConstantFP::get(floats, 65520)), finite, not_finite);
  return code.CreateTrunc(code.CreateOr(code.CreateAnd(code.CreateLShr(whole, width - 16), 0x8000), rest),
                          words->getWithNewBitWidth(16));
}

/// The real parts are the even floats of the elements' bits.
Value* part_of(Code& code, DType dtype, Value* bits, int first) {
  const int lanes = lanes_of(bits);
  Value* parts = code.CreateBitCast(bits, with_lanes(code.value_type(dtype), 2 * lanes));
  return code.shuffle(parts, llvm::createStrideMask(first, 2, lanes));
}

Value* from_parts(Code& code, DType dtype, Value* real, Value* imag) {
  const int lanes = lanes_of(real);
  Value* parts = lanes == 1 ? code.CreateInsertElement(code.spread(real, 2), imag, 1)
                            : code.CreateShuffleVector(real, imag, llvm::createInterleaveMask(lanes, 2));
  return code.CreateBitCast(parts, with_lanes(code.value_type(dtype), lanes));
}

}  // namespace

Value* emit_division(Code& code, Op op, bool is_signed, Value* a, Value* b) {
  llvm::Type* type = a->getType();
  if (lanes_of(a) == 1 || llvm::isa<llvm::Constant>(b) || type->getScalarSizeInBits() > kWidestDividedInLanes) {
    if (op == Op::remainder) return is_signed ? code.CreateSRem(a, b) : code.CreateURem(a, b);
    return is_signed ? code.CreateSDiv(a, b) : code.CreateUDiv(a, b);
  }
  // A ratio of such integers that is not whole is too far from being so for an `f64` to round it there.
  llvm::Type* reals = type->getWithNewType(code.getDoubleTy());
  const auto real = [&](Value* each) {
    return is_signed ? code.CreateSIToFP(each, reals) : code.CreateUIToFP(each, reals);
  };
  Value* dividend = real(a);
  Value* ratio = code.CreateFDiv(dividend, real(b));
  Value* quotient = is_signed ? code.CreateFPToSI(ratio, type) : code.CreateFPToUI(ratio, type);
  return op == Op::remainder ? code.CreateSub(a, code.CreateMul(quotient, b)) : quotient;
}

Value* emit_less(Code& code, DType dtype, Value* a, Value* b) {
  if (is_floating(dtype)) return code.CreateFCmpOLT(a, b);
  return is_signed_integer(dtype) ? code.CreateICmpSLT(a, b) : code.CreateICmpULT(a, b);
}

Value* emit_combination(Code& code, Op op, DType dtype, Value* a, Value* b) {
  if (op == Op::add) return is_floating(dtype) ? code.CreateFAdd(a, b) : code.CreateAdd(a, b);
  if (op == Op::multiply) return is_floating(dtype) ? code.CreateFMul(a, b) : code.CreateMul(a, b);
  if (llvm::PatternMatch::match(b, llvm::PatternMatch::m_NonNaN())) {
    // Beside such a constant, these keep a NaN without a test. The strict comparison is one instruction with its
    // choice, but of two zeros it would give the first.
    const auto strictly = op == Op::minimum ? llvm::CmpInst::FCMP_OLT : llvm::CmpInst::FCMP_OGT;
    const bool is_zero = !llvm::PatternMatch::match(b, llvm::PatternMatch::m_NonZeroFP());
    return code.CreateSelect(code.CreateFCmp(is_zero ? llvm::CmpInst::getNonStrictPredicate(strictly) : strictly, b, a),
                             b, a);
  }
  Value* a_wins = op == Op::minimum ? emit_less(code, dtype, a, b) : emit_less(code, dtype, b, a);
  Value* winner = code.CreateSelect(a_wins, a, b);
  if (!is_floating(dtype)) return winner;
  // The first choice is one instruction. Without the freeze LLVM merges both, and a scalar one then branches on the
  // data.
  return code.unless_rarely(code.CreateFCmpUNO(a, a), a, code.CreateFreeze(winner));
}

Value* emit_cast(Code& code, DType from, DType to, Value* value) {
  if (from == to) return value;
  if (from == bf16) return emit_cast(code, f32, to, from_bfloat(code, value));
  if (from == f16) return emit_cast(code, f32, to, from_half(code, value));
  if (to == f16) return to_half(code, from == f64 ? value : emit_cast(code, from, f32, value));
  if (to == bf16) return to_bfloat(code, emit_cast(code, from, f32, value));
  llvm::Type* type = with_lanes(code.value_type(to), lanes_of(value));
  if (is_floating(from)) {
    if (to == boolean) return code.CreateFCmpUNE(value, llvm::Constant::getNullValue(value->getType()));
    return is_floating(to) ? code.CreateFPCast(value, type) : saturate(code, value, type, is_signed_integer(to));
  }
  if (to == boolean) return code.CreateIsNotNull(value);
  if (!is_floating(to)) return code.CreateIntCast(value, type, is_signed_integer(from));
  if (from == boolean) return code.CreateSelect(value, llvm::ConstantFP::get(type, 1), llvm::ConstantFP::get(type, 0));
  return is_signed_integer(from) ? code.CreateSIToFP(value, type) : code.CreateUIToFP(value, type);
}

Value* emit_elementwise(Code& code, const ir::Node& node, llvm::ArrayRef<Value*> operands) {
  int lanes = 1;
  for (const Value* operand : operands) lanes = std::max(lanes, lanes_of(operand));
  llvm::SmallVector<Value*, 3> spread;
  for (Value* operand : operands) spread.push_back(code.spread(operand, lanes));
  const DType dtype = node.operands.back()->type.dtype;
  switch (node.op) {
    case Op::select:
      return code.CreateSelect(spread[0], spread[1], spread[2]);
    case Op::cast:
      return emit_cast(code, dtype, node.result()->type.dtype, spread[0]);
    case Op::bitcast:
      return code.CreateBitCast(spread[0], with_lanes(code.value_type(node.result()->type.dtype), lanes));
    case Op::real:
    case Op::imag:
      return part_of(code, node.result()->type.dtype, spread[0], node.op == Op::real ? 0 : 1);
    case Op::complex:
      return from_parts(code, node.result()->type.dtype, spread[0], spread[1]);
    case Op::less:
      return emit_less(code, dtype, spread[0], spread[1]);
    case Op::minimum:
    case Op::maximum:
      return emit_combination(code, node.op, dtype, spread[0], spread[1]);
    default:
      if (is_floating(dtype)) return float_op(code, node, spread);
      return integer_op(code, node.op, is_signed_integer(dtype), spread.front(), spread.back());
  }
}

}  // namespace graph::backends::jit
