// The elementwise functions of `series.h`.
#include <cmath>
#include <numbers>

#include "core/parallel_for.h"
#include "kernels/elementwise.h"
#include "kernels/scalar.h"
#include "kernels/series.h"
#include "kernels/series_arithmetic.h"
#include "primitives/vjp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

void exp_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return times(g, s.result()); });
}

void log_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return over(g, s.operand(0)); });
}

void log1p_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return over(g, map(Op::add, like(g, 1), s.operand(0))); });
}

void sin_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return times(g, map(Op::cos, s.operand(0))); });
}

void cos_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return times(g, negated(map(Op::sin, s.operand(0)))); });
}

/// `1 - tanh^2` cancels far from 0. With `e = exp(-2|x|)` it is `4e / (1 + e)^2`, whose own derivative cancels near 0.
void tanh_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] {
    const Operand x = s.operand(0), size = map(Op::abs, x), y = map(Op::tanh, x), one = like(g, 1);
    const Operand e = map(Op::exp, product(like(g, -2), size)), sum = map(Op::add, one, e);
    const Operand far = map(Op::divide, product(like(g, 4), e), product(sum, sum));
    return times(g, select(map(Op::less, size, one), map(Op::subtract, one, product(y, y)), far));
  });
}

void erf_vjp(VjpContext& s, Operand g) {
  const Operand x = s.operand(0), bell = map(Op::exp, negated(product(x, x)));
  s.add(0, [&] { return times(g, product(like(g, 2 * std::numbers::inv_sqrtpi), bell)); });
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::kernels {
namespace {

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
constexpr OpDef series(std::string_view name, int cost, ir::Vjp vjp) {
  return {.op = kOp,
          .name = name,
          .kind = Kind::elementwise,
          .cost = cost,
          .type_rule = infer_elementwise<1, kFloats>,
          .evaluate = evaluate<kOp, Exact>,
          .vjp = vjp};
}

const OpFamily kTranscendentalOps{
    series<Op::exp, Exp>("exp", 16, {Reads::result, autodiff::exp_vjp}),
    series<Op::log, Log>("log", 16, {Reads::operands, autodiff::log_vjp}),
    series<Op::log1p, Log1p>("log1p", 28, {Reads::operands, autodiff::log1p_vjp}),
    series<Op::sin, Sin>("sin", 28, {Reads::operands, autodiff::sin_vjp}),
    series<Op::cos, Cos>("cos", 28, {Reads::operands, autodiff::cos_vjp}),
    series<Op::tanh, Tanh>("tanh", 16, {Reads::operands, autodiff::tanh_vjp}),
    series<Op::erf, Erf>("erf", 48, {Reads::operands, autodiff::erf_vjp}),
};

}  // namespace
}  // namespace graph::kernels
