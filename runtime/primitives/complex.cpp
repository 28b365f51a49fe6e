// The primitives that split and join complex numbers, and their product along an axis.
#include "operands/complex.h"

#include <complex>

#include "kernels/elementwise.h"
#include "kernels/strided.h"
#include "primitives/jvp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

template <Op kOp>
void part_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return kOp == Op::real ? from_parts(g, like(g, 0)) : from_parts(like(g, 0), g); });
}

void complex_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return real_part(g); });
  s.add(1, [&] { return imag_part(g); });
}

/// For each element, the product of the others on its line. Zeros are kept apart, so that it can be divided out.
Operand product_of_others(const Operand& z, int axis) {
  const auto whole = [&](Op op, const Operand& x) { return insert_axis(along(op, x, axis), axis); };
  const auto sum_of_others = [&](const Operand& x) { return map(Op::subtract, whole(Op::reduce_sum, x), x); };
  const Operand vanishes = is_zero(z), zero = like(z, 0), one = like(z, 1), factors = select(vanishes, one, z);
  // A single other zero stays a value, since a second derivative is not zero by it.
  const Operand count = sum_of_others(cast(vanishes, i64));
  const Operand of_one = select(map(Op::equal, count, like(count, 1)), sum_of_others(select(vanishes, z, zero)), zero);
  return product(map(Op::divide, whole(Op::reduce_prod, factors), factors), select(is_zero(count), one, of_one));
}

void prod_vjp(VjpContext& s, Operand g) {
  const int axis = s.attributes.axis;
  s.add(0, [&] { return times(insert_axis(g, axis), conjugate(product_of_others(s.operand(0), axis))); });
}

std::vector<Operand> prod_jvp(const JvpContext& c) {
  const int axis = c.attributes.axis;
  return {along(Op::reduce_sum, times(c.tangents[0], product_of_others(c.operands[0], axis)), axis)};
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::kernels {
namespace {

Type infer_part(const Use& use) {
  use.require_operands(1);
  use.require(is_complex(use.operands[0].dtype), "complex numbers");
  return {detail::real_dtype(use.operands[0].dtype), use.operands[0].shape};
}

template <Op kOp>
struct Part {
  template <class T>
  T operator()(std::complex<T> z) const {
    return kOp == Op::real ? z.real() : z.imag();
  }
};

template <Op kOp>
constexpr OpDef part(std::string_view name) {
  const auto evaluate = [](std::span<Array> operands, const Attributes& /*attributes*/, const Type& result) {
    return map_rows(
        result.dtype == f32 ? unary_row<std::complex<float>, Part<kOp>> : unary_row<std::complex<double>, Part<kOp>>,
        operands, result);
  };
  return {.op = kOp,
          .name = name,
          .kind = Kind::elementwise,
          .cost = 0,
          .takes_complex = true,
          .type_rule = infer_part,
          .evaluate = evaluate,
          .vjp = {Reads::nothing, autodiff::part_vjp<kOp>},
          .jvp = autodiff::linear_jvp};
}

struct Join {
  template <class T>
  std::complex<T> operator()(T real, T imag) const {
    return {real, imag};
  }
};

Type infer_complex(const Use& use) {
  const Type parts = infer_elementwise<2, kFloats>(use);
  use.require(!is_complex(parts.dtype), "real numbers");
  return {detail::complex_dtype(parts.dtype), parts.shape};
}

constexpr OpDef complex() {
  OpDef record = binary<kFloats, Join>({.op = Op::complex,
                                        .name = "complex",
                                        .takes_complex = true,
                                        .vjp = {Reads::nothing, autodiff::complex_vjp},
                                        .jvp = autodiff::linear_jvp});
  record.type_rule = infer_complex;
  return record;
}

Type infer_prod(const Use& use) {
  const Shape shape = infer_part(use).shape;
  return {use.operands[0].dtype, detail::without_axis(shape, use.require_axis())};
}

Dims prod_sizes(SizeUse& use) { return detail::without_axis(use.operands[0], use.axis()); }

Array prod(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  Array output(result.dtype, result.shape);
  const AroundAxis around(operands[0].shape(), attributes.axis);
  with_dtype_in<kFloats>(detail::real_dtype(result.dtype), [&]<class T>(T) {
    const auto* z = operands[0].as<std::complex<T>>();
    for (std::int64_t line = 0; line < around.lines(); ++line) {
      const std::int64_t start = around.line_start(line);
      std::complex<T> total = around.size > 0 ? z[start] : 1;
      for (std::int64_t i = 1; i < around.size; ++i) total *= z[start + i * around.inner];
      output.as_mutable<std::complex<T>>()[line] = total;
    }
  });
  return output;
}

const OpFamily kComplexOps{
    part<Op::real>("real"),
    part<Op::imag>("imag"),
    complex(),
    {.name = "complex_reduce_prod",
     .kind = Kind::reduction,
     .attributes = {.axis = true},
     .takes_complex = true,
     .type_rule = infer_prod,
     .size_rule = prod_sizes,
     .evaluate = prod,
     .vjp = {Reads::operands, autodiff::prod_vjp},
     .jvp = autodiff::prod_jvp},
};

}  // namespace
}  // namespace graph::kernels
