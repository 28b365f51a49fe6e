// Calls of the C math library by name, for `<cmath>` and `<complex>` functions of staged numbers.
#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/complex_functions.h"
#include "kernels/elementwise.h"

namespace graph::kernels {
namespace {

struct CFunction {
  std::string_view name;
  std::size_t operands;
  RowKernel for_f32, for_f64;
};

template <auto kFunction>
struct Call {
  template <class... Arguments>
  auto operator()(Arguments... arguments) const {
    return kFunction(arguments...);
  }
};

template <float (*kSingle)(float), double (*kDouble)(double)>
constexpr CFunction of_one(std::string_view name) {
  return {name, 1, unary_row<float, Call<kSingle>>, unary_row<double, Call<kDouble>>};
}

template <float (*kSingle)(float, float), double (*kDouble)(double, double)>
constexpr CFunction of_two(std::string_view name) {
  return {name, 2, binary_row<float, Call<kSingle>>, binary_row<double, Call<kDouble>>};
}

template <class T>
void fused_multiply_add_row(void* output, const Lane* lanes, std::int64_t length, std::int64_t rows) {
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t i = 0; i < length; ++i) {
      const auto operand = [&](int which) { return lanes[which].row<T>(row)[lanes[which].repeats ? 0 : i]; };
      static_cast<T*>(output)[row * length + i] = std::fma(operand(0), operand(1), operand(2));
    }
  }
}

constexpr std::array kFunctions{
    of_one<::acosf, ::acos>("acos"),
    of_one<::acoshf, ::acosh>("acosh"),
    of_one<::asinf, ::asin>("asin"),
    of_one<::asinhf, ::asinh>("asinh"),
    of_one<::atanf, ::atan>("atan"),
    of_one<::atanhf, ::atanh>("atanh"),
    of_one<::cbrtf, ::cbrt>("cbrt"),
    of_one<::ceilf, ::ceil>("ceil"),
    of_one<::cosf, ::cos>("cos"),
    of_one<::coshf, ::cosh>("cosh"),
    of_one<::erff, ::erf>("erf"),
    of_one<::erfcf, ::erfc>("erfc"),
    of_one<::expf, ::exp>("exp"),
    of_one<::exp2f, ::exp2>("exp2"),
    of_one<::exp10f, ::exp10>("exp10"),
    of_one<::expm1f, ::expm1>("expm1"),
    of_one<::fabsf, ::fabs>("fabs"),
    of_one<::floorf, ::floor>("floor"),
    of_one<::lgammaf, ::lgamma>("lgamma"),
    of_one<::logf, ::log>("log"),
    of_one<::log10f, ::log10>("log10"),
    of_one<::log1pf, ::log1p>("log1p"),
    of_one<::log2f, ::log2>("log2"),
    of_one<::logbf, ::logb>("logb"),
    of_one<::nearbyintf, ::nearbyint>("nearbyint"),
    of_one<::rintf, ::rint>("rint"),
    of_one<::roundf, ::round>("round"),
    of_one<::sinf, ::sin>("sin"),
    of_one<::sinhf, ::sinh>("sinh"),
    of_one<::sqrtf, ::sqrt>("sqrt"),
    of_one<::tanf, ::tan>("tan"),
    of_one<::tanhf, ::tanh>("tanh"),
    of_one<::tgammaf, ::tgamma>("tgamma"),
    of_one<::truncf, ::trunc>("trunc"),
    of_two<::atan2f, ::atan2>("atan2"),
    of_two<::copysignf, ::copysign>("copysign"),
    of_two<::fdimf, ::fdim>("fdim"),
    of_two<::fmaxf, ::fmax>("fmax"),
    of_two<::fminf, ::fmin>("fmin"),
    of_two<::fmodf, ::fmod>("fmod"),
    of_two<::hypotf, ::hypot>("hypot"),
    of_two<::nextafterf, ::nextafter>("nextafter"),
    of_two<::powf, ::pow>("pow"),
    of_two<::remainderf, ::remainder>("remainder"),
    CFunction{"fma", 3, fused_multiply_add_row<float>, fused_multiply_add_row<double>},
};

const CFunction* find_function(const Attributes& attributes) {
  return std::ranges::find(kFunctions, attributes.function, &CFunction::name);
}

Type infer_complex_part(const Use& use, const ComplexPart& part) {
  use.require_operands(part.operands);
  const Type result{use.require_dtype(kFloats), use.require_broadcast()};
  for (const Type& operand : use.operands) {
    use.require(operand.shape.empty() || operand.shape == result.shape, "scalars, or operands of one shape");
  }
  return result;
}

Type infer_libm(const Use& use) {
  if (const auto part = find_complex_part(use.attributes.function)) return infer_complex_part(use, *part);
  const CFunction* function = find_function(use.attributes);
  use.require(function != kFunctions.end(), "the name of a function of the C math library");
  use.require_operands(function->operands);
  return {use.require_dtype(kFloats), use.require_broadcast()};
}

Array libm(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  if (const auto part = find_complex_part(attributes.function)) return compute(*part, operands, result.shape);
  const CFunction* function = find_function(attributes);
  return map_rows(result.dtype == f32 ? function->for_f32 : function->for_f64, operands, result);
}

const OpFamily kLibmOps{
    // Only staged numbers use it, and no gradient flows through those.
    {.op = Op::libm,
     .name = "libm",
     .kind = Kind::elementwise,
     .attributes = {.function = true},
     .cost = 48,
     .type_rule = infer_libm,
     .evaluate = libm,
     .vjp = kZeroGradient},
};

}  // namespace
}  // namespace graph::kernels
