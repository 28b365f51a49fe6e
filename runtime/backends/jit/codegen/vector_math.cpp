#include "backends/jit/codegen/vector_math.h"

#include <limits>

#include "kernels/series.h"

namespace graph::backends::jit {
namespace {

/// A value whose operators emit code.
struct Lanes {
  Lanes with(llvm::Value* other) const { return {code, other}; }
  bool is_real() const { return value->getType()->isFPOrFPVectorTy(); }

  Lanes operator-() const { return with(code->CreateFNeg(value)); }
  Lanes operator+(Lanes b) const {
    return with(is_real() ? code->CreateFAdd(value, b.value) : code->CreateAdd(value, b.value));
  }
  Lanes operator-(Lanes b) const {
    return with(is_real() ? code->CreateFSub(value, b.value) : code->CreateSub(value, b.value));
  }
  Lanes operator*(Lanes b) const { return with(code->CreateFMul(value, b.value)); }
  Lanes operator/(Lanes b) const { return with(code->CreateFDiv(value, b.value)); }
  Lanes operator&(Lanes b) const { return with(code->CreateAnd(value, b.value)); }
  Lanes operator^(Lanes b) const { return with(code->CreateXor(value, b.value)); }
  Lanes operator<<(int count) const { return with(code->CreateShl(value, count)); }
  Lanes operator>>(int count) const { return with(code->CreateLShr(value, count)); }
  Lanes operator<(Lanes b) const { return with(code->CreateFCmpOLT(value, b.value)); }
  Lanes operator==(Lanes b) const {
    return with(is_real() ? code->CreateFCmpOEQ(value, b.value) : code->CreateICmpEQ(value, b.value));
  }

  Code* code;
  llvm::Value* value;
};

struct Emission {
  using Real = Lanes;
  using Bits = Lanes;

  llvm::Type* bits_type() const { return type->getWithNewType(code->getIntNTy(type->getScalarSizeInBits())); }
  Real real(double value) const { return {code, llvm::ConstantFP::get(type, value)}; }
  Bits bits(unsigned value) const { return {code, llvm::ConstantInt::get(bits_type(), value)}; }
  Bits bits_of(Real x) const { return {code, code->CreateBitCast(x.value, bits_type())}; }
  Real real_of(Bits x) const { return {code, code->CreateBitCast(x.value, type)}; }
  Real choose(Lanes mask, Real a, Real b) const { return {code, code->CreateSelect(mask.value, a.value, b.value)}; }
  Real multiply_add(Real a, Real b, Real c) const { return {code, code->multiply_add(a.value, b.value, c.value)}; }
  Real magnitude(Real x) const { return {code, code->CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x.value)}; }
  Real floor(Real x) const { return {code, code->CreateUnaryIntrinsic(llvm::Intrinsic::floor, x.value)}; }
  Real with_sign_of(Real size, Real sign) const { return {code, code->CreateCopySign(size.value, sign.value)}; }

  Code* code;
  llvm::Type* type;
};

template <class T>
llvm::Value* emit_for(Code& code, ir::Op op, llvm::Value* x, llvm::function_ref<llvm::Value*()> exactly) {
  const Emission emission{&code, x->getType()};
  llvm::Value* usual = kernels::Series<T, Emission>(emission).of(op, {&code, x}).value;
  if (!kernels::is_periodic(op)) return usual;
  llvm::Value* is_far = (emission.real(kernels::Format<T>::kMostAngle) < emission.magnitude({&code, x})).value;
  llvm::AllocaInst* result = code.local(x->getType());
  code.CreateStore(usual, result);
  code.rarely(lanes_of(x) > 1 ? code.CreateOrReduce(is_far) : is_far,
              [&] { code.CreateStore(code.CreateSelect(is_far, exactly(), usual), result); });
  return code.load(result);
}

}  // namespace

llvm::Value* emit_power(Code& code, llvm::Value* base, llvm::Value* exponent,
                        llvm::function_ref<llvm::Value*()> exactly) {
  if (!code.target().fuses_multiply_add) return exactly();
  const Emission wide{&code, base->getType()->getWithNewType(code.getDoubleTy())};
  const Lanes x{&code, code.CreateFPExt(base, wide.type)}, y{&code, code.CreateFPExt(exponent, wide.type)};
  const DType dtype = wide.type == base->getType() ? f64 : f32;
  llvm::Value* usual =
      code.CreateFPTrunc(kernels::Series<double, Emission>(wide).power(x, y, dtype).value, base->getType());
  const Lanes infinity = wide.real(std::numeric_limits<double>::infinity());
  llvm::Value* are_finite = ((wide.magnitude(x) < infinity) & (wide.magnitude(y) < infinity)).value;
  llvm::AllocaInst* result = code.variable(usual);
  code.rarely(code.CreateNot(lanes_of(base) > 1 ? code.CreateAndReduce(are_finite) : are_finite),
              [&] { code.CreateStore(code.CreateSelect(are_finite, usual, exactly()), result); });
  return code.load(result);
}

llvm::Value* emit_series(Code& code, ir::Op op, llvm::Value* x, llvm::function_ref<llvm::Value*()> exactly) {
  return x->getType()->getScalarType()->isFloatTy() ? emit_for<float>(code, op, x, exactly)
                                                    : emit_for<double>(code, op, x, exactly);
}

}  // namespace graph::backends::jit
