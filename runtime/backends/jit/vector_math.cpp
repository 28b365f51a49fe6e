#include "backends/jit/vector_math.h"

#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

namespace graph::backends::jit {
namespace {

using llvm::Value;

struct Format {
  int mantissa_bits;
  int bias;
  /// ln 2 in two parts. The first has few enough bits that any exponent times it is exact.
  double ln2_high;
  double ln2_low;
  /// Outside these, `exp` is 0 or infinite.
  double exp_low;
  double exp_high;
  /// From here on, `tanh` rounds to 1.
  double tanh_high;
  /// Where the series' first omitted terms fall below the rounding error.
  int exp_degree;
  int log_terms;
};

constexpr Format kFloat{23, 127, 0x1.62e4p-1, 0x1.7f7d1cf79abcap-20, -104, 89, 10, 7, 4};
constexpr Format kDouble{52, 1023, 0x1.62e42feep-1, 0x1.a39ef35793c76p-33, -746, 710, 20, 13, 10};
constexpr double kInfinity = std::numeric_limits<double>::infinity();

class Math {
 public:
  Math(Code& code, llvm::Type* type)
      : code_(code),
        type_(type),
        bits_type_(type->getWithNewType(code.getIntNTy(type->getScalarSizeInBits()))),
        format_(type->getScalarType()->isFloatTy() ? kFloat : kDouble) {}

  Value* exp(Value* x) {
    // 2^n is applied in two halves, each a normal number, so that denormals and overflow come from one last rounding.
    const Reduced reduced = reduce(at_most(at_least(x, format_.exp_low), format_.exp_high), 2 * format_.bias);
    Value* half = code_.CreateLShr(reduced.exponent, 1);
    Value* other_half = code_.CreateSub(reduced.exponent, half);
    Value* scaled = code_.CreateFMul(exp_series(reduced.rest, 0), power_of_two(half));
    return code_.CreateFMul(scaled, power_of_two(other_half));
  }

  Value* tanh(Value* x) {
    // With e = exp(2|x|) - 1, found without cancellation, tanh |x| = e / (e + 2).
    Value* size = at_most(code_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x), format_.tanh_high);
    const auto [exponent, rest] = reduce(code_.CreateFAdd(size, size), format_.bias);
    Value* series = exp_series(rest, 2);
    Value* small = code_.multiply_add(code_.CreateFMul(rest, rest), series, rest);
    Value* scale = power_of_two(exponent);
    Value* e = code_.multiply_add(small, scale, code_.CreateFSub(scale, real(1)));
    return code_.CreateCopySign(code_.CreateFDiv(e, code_.CreateFAdd(e, real(2))), x);
  }

  Value* log(Value* x) {
    // With x = 2^n (1 + f) and s = f / (2 + f), log(1 + f) = 2 atanh s = f - s (f - 2 s^2 / 3 - 2 s^4 / 5 - ...).
    const auto [n, mantissa] = split(x);
    Value* f = code_.CreateFSub(mantissa, real(1));
    Value* s = code_.CreateFDiv(f, code_.CreateFAdd(f, real(2)));
    Value* square = code_.CreateFMul(s, s);
    std::vector<double> coefficients;
    for (int term = 1; term <= format_.log_terms; ++term) coefficients.push_back(2.0 / (2 * term + 1));
    Value* correction = code_.multiply_add(polynomial(square, coefficients), square, code_.CreateFNeg(f));
    Value* small = code_.multiply_add(s, correction, code_.CreateFMul(n, real(format_.ln2_low)));
    Value* result = code_.multiply_add(n, real(format_.ln2_high), code_.CreateFAdd(f, small));
    result = code_.CreateSelect(code_.CreateFCmpOLT(x, real(kInfinity)), result, x);
    result = code_.CreateSelect(code_.CreateFCmpOLT(x, real(0)), llvm::ConstantFP::getNaN(type_), result);
    return code_.CreateSelect(code_.CreateFCmpOEQ(x, real(0)), real(-kInfinity), result);
  }

 private:
  /// x = n ln 2 + `rest`. The low bits of `exponent` hold n plus an offset.
  struct Reduced {
    Value* exponent;
    Value* rest;
  };

  Value* real(double value) const { return llvm::ConstantFP::get(type_, value); }
  Value* bits_of(Value* value) const { return code_.CreateBitCast(value, bits_type_); }
  /// These two let NaN through.
  Value* at_least(Value* x, double low) { return code_.CreateSelect(code_.CreateFCmpOLT(x, real(low)), real(low), x); }
  Value* at_most(Value* x, double high) {
    return code_.CreateSelect(code_.CreateFCmpOGT(x, real(high)), real(high), x);
  }

  Value* power_of_two(Value* biased_exponent) {
    return code_.CreateBitCast(code_.CreateShl(biased_exponent, format_.mantissa_bits), type_);
  }

  Value* polynomial(Value* x, const std::vector<double>& coefficients) {
    Value* sum = real(coefficients.back());
    for (std::size_t power = coefficients.size() - 1; power-- > 0;) {
      sum = code_.multiply_add(sum, x, real(coefficients[power]));
    }
    return sum;
  }

  /// The terms of exp's series from the power `first` on, divided by x^first.
  Value* exp_series(Value* x, int first) {
    std::vector<double> coefficients;
    double factorial = 1;
    for (int power = 0; power <= format_.exp_degree; factorial *= ++power) {
      if (power >= first) coefficients.push_back(1 / factorial);
    }
    return polynomial(x, coefficients);
  }

  Reduced reduce(Value* x, int offset) {
    // Adding a number whose last bit is worth 1 rounds to an integer, and leaves it in the low bits.
    Value* shifter = real(std::ldexp(1.5, format_.mantissa_bits) + offset);
    Value* shifted = code_.multiply_add(x, real(std::numbers::log2e), shifter);
    Value* n = code_.CreateFSub(shifted, shifter);
    Value* rest = code_.multiply_add(n, real(-format_.ln2_low), code_.multiply_add(n, real(-format_.ln2_high), x));
    return {bits_of(shifted), rest};
  }

  /// For a positive x, the n and the m from sqrt(1/2) to sqrt(2) with x = 2^n m.
  std::pair<Value*, Value*> split(Value* x) {
    const int boost = format_.mantissa_bits + 1;
    Value* is_denormal = code_.CreateFCmpOLT(x, real(std::ldexp(1.0, 1 - format_.bias)));
    Value* bits = bits_of(code_.CreateSelect(is_denormal, code_.CreateFMul(x, real(std::ldexp(1.0, boost))), x));
    Value* above_lowest = code_.CreateSub(bits, bits_of(real(std::numbers::sqrt2 / 2)));
    Value* exponent = code_.CreateAShr(above_lowest, format_.mantissa_bits);
    Value* mantissa = code_.CreateSub(bits, code_.CreateShl(exponent, format_.mantissa_bits));
    Value* n = code_.CreateSIToFP(code_.CreateTrunc(exponent, bits_type_->getWithNewBitWidth(32)), type_);
    return {code_.CreateFSub(n, code_.CreateSelect(is_denormal, real(boost), real(0))),
            code_.CreateBitCast(mantissa, type_)};
  }

  Code& code_;
  llvm::Type* type_;
  llvm::Type* bits_type_;
  Format format_;
};

}  // namespace

Value* vector_exp(Code& code, Value* x) { return Math(code, x->getType()).exp(x); }
Value* vector_log(Code& code, Value* x) { return Math(code, x->getType()).log(x); }
Value* vector_tanh(Code& code, Value* x) { return Math(code, x->getType()).tanh(x); }

}  // namespace graph::backends::jit
