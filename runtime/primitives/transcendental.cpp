// The elementwise functions of `series.h`.
#include <array>
#include <bit>
#include <cmath>

#include "core/parallel_for.h"
#include "kernels/elementwise.h"
#include "kernels/scalar.h"
#include "kernels/series.h"

namespace graph::kernels {
namespace {

template <class T, bool kFuses>
struct Computation {
  using Real = T;
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

  static T real(double value) { return static_cast<T>(value); }
  static Bits bits(unsigned value) { return value; }
  static Bits bits_of(T x) { return std::bit_cast<Bits>(x); }
  static T real_of(Bits x) { return std::bit_cast<T>(x); }
  static T choose(bool first, T a, T b) { return first ? a : b; }
  static T multiply_add(T a, T b, T c) { return kFuses ? std::fma(a, b, c) : a * b + c; }
  static T magnitude(T x) { return std::fabs(x); }
  static T with_sign_of(T size, T sign) { return std::copysign(size, sign); }
};

template <Op kOp, class Exact, class T>
void map_series(const T* x, T* __restrict out, std::int64_t count) {
  with_wide_vectors([=](auto width) {
    const Series<T, Computation<T, (width() > 16)>> series({});
    for (std::int64_t i = 0; i < count; ++i) out[i] = series.of(kOp, x[i]);
  });
  for (std::int64_t i = 0; is_periodic(kOp) && i < count; ++i) {
    if (std::fabs(x[i]) > Format<T>::kMostAngle) out[i] = Exact{}(x[i]);
  }
}

template <Op kOp, class Exact>
Array evaluate(std::span<Array> operands, const Attributes&, const Type& result) {
  constexpr std::int64_t kGrain = 2048;
  Array output(result.dtype, result.shape);
  with_dtype_in<kFloats>(result.dtype, [&]<class T>(T) {
    const T* x = operands[0].as<T>();
    T* out = output.as_mutable<T>();
    if (output.size() <= kMostExactElements) return void(std::transform(x, x + output.size(), out, Exact{}));
    parallel::parallel_for(output.size(), kGrain, [&](std::int64_t begin, std::int64_t end) {
      map_series<kOp, Exact>(x + begin, out + begin, end - begin);
    });
  });
  return output;
}

template <Op kOp, class Exact>
constexpr Primitive function(std::string_view name, Exact) {
  return primitive<kOp, infer_elementwise<1, kFloats>>(name, evaluate<kOp, Exact>);
}

constexpr std::array kPrimitives{
    function<Op::exp>("exp", Exp{}), function<Op::log>("log", Log{}), function<Op::log1p>("log1p", Log1p{}),
    function<Op::sin>("sin", Sin{}), function<Op::cos>("cos", Cos{}), function<Op::tanh>("tanh", Tanh{}),
    function<Op::erf>("erf", Erf{}),
};

}  // namespace

std::span<const Primitive> transcendental_primitives() { return kPrimitives; }

}  // namespace graph::kernels
