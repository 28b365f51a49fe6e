// Fourier transforms along `axis`, with no division by the length. Each has its result's `shape`.
#include "kernels/fourier.h"

#include "kernels/domain.h"
#include "operands/complex.h"
#include "operands/fourier.h"
#include "primitives/batching.h"
#include "primitives/jvp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

/// Each is linear, so its derivative is its adjoint.
template <Fourier kKind>
void fourier_vjp(VjpContext& s, Operand g) {
  const int axis = s.attributes.axis;
  s.add(0, [&] {
    const Dim length = (kKind == Fourier::to_real ? shape(g) : s.type(0).shape)[axis];
    if (kKind == Fourier::from_real) {
      return real_part(
          fourier(Fourier::inverse, resize(g, detail::with_dimension(shape(g), axis, length)), axis, length));
    }
    if (kKind != Fourier::to_real)
      return fourier(kKind == Fourier::forward ? Fourier::inverse : Fourier::forward, g, axis, length);
    // A frequency also stands for its mirror image, unless it is its own.
    const Operand spectrum = fourier(Fourier::from_real, g, axis, length);
    Operand twice = product(iota(shape(spectrum)[axis], i64), constant(2, i64));
    for (std::size_t later = axis + 1; later < rank(g); ++later) twice = insert_axis(twice, rank(twice));
    return product(spectrum, select(is_zero(map(Op::remainder, twice, value_of(length))), like(g, 1), like(g, 2)));
  });
}

template <Fourier kKind>
std::vector<Operand> batch_fourier(const batching::BatchContext& c) {
  const int axis = c.attributes.axis;
  return {fourier(kKind, c.operands[0], axis + 1, (kKind == Fourier::to_real ? c.shape : c.item_shape(0))[axis])};
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::kernels {
namespace {

template <Fourier kKind>
Type infer_fourier(const Use& use) {
  use.require_operands(1);
  const std::size_t axis = use.require_axis();
  const Shape &from = use.operands[0].shape, &to = use.attributes.shape;
  const DType given = use.require_dtype(kFloats);
  use.require(is_complex(given) == (kKind != Fourier::from_real), "another dtype");
  use.require(to.size() == from.size() && detail::with_dimension(to, axis, from[axis]) == from,
              "a shape that agrees on the other axes");
  const std::int64_t length = (kKind == Fourier::to_real ? to : from)[axis],
                     other = (kKind == Fourier::to_real ? from : to)[axis];
  const bool is_halved = kKind == Fourier::from_real || kKind == Fourier::to_real;
  use.require(is_open(length) || is_open(other) || (length > 0 && other == (is_halved ? length / 2 + 1 : length)),
              "lengths that fit");
  return {kKind == Fourier::to_real ? detail::real_dtype(given) : detail::complex_dtype(given), to};
}

template <Fourier kKind>
Array evaluate(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  Array output(result.dtype, result.shape);
  if (output.size() > 0) transform_lines(kKind, operands[0], attributes.axis, output);
  return output;
}

template <Fourier kKind>
constexpr OpDef transform() {
  return {.name = ops::name_of(kKind),
          .attributes = {.axis = true, .shape = true},
          .takes_complex = true,
          .type_rule = infer_fourier<kKind>,
          .size_rule = ir::sizes_of_attribute,
          .evaluate = evaluate<kKind>,
          .vjp = {Reads::nothing, autodiff::fourier_vjp<kKind>},
          .jvp = autodiff::linear_jvp,
          .batch = autodiff::batch_fourier<kKind>};
}

const OpFamily kFourierOps{transform<Fourier::forward>(), transform<Fourier::inverse>(),
                           transform<Fourier::from_real>(), transform<Fourier::to_real>()};

}  // namespace
}  // namespace graph::kernels
