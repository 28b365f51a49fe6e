#include "primitives/nn/by_gathers.h"

#include <vector>

#include "primitives/linalg/einsum.h"
#include "primitives/nn/convolution.h"
#include "primitives/nn/pooling.h"

namespace graph::ops {
namespace {

using detail::dimensions;

/// The axes after the images and the channels.
Shape plane_of(const Shape& shape) { return dimensions(shape, 2, shape.size()); }

Operand times(const Operand& x, std::int64_t factor) { return map(Op::multiply, x, constant(factor, i64)); }

struct Grid {
  /// Where each element of each window is in a plane of the input, as [elements, windows]. One in the padding is the
  /// nearest inside, which its window holds too.
  Operand positions() const {
    const std::size_t axes = input.size();
    const auto steps = [&](std::int64_t count, std::size_t axis) {
      return reshape(iota(count, i64), detail::with_dimension(Shape(std::vector(2 * axes, 1)), axis, count));
    };
    Operand all = constant(0, i64);
    for (std::size_t i = 0; i < axes; ++i) {
      const Operand padded =
          map(Op::add, times(steps(window[i], i), dilation[i]), times(steps(output[i], axes + i), stride[i]));
      const Operand own = map(Op::maximum, map(Op::subtract, padded, constant(padding[i], i64)), constant(0, i64));
      all = map(Op::add, times(all, input[i]), map(Op::minimum, own, constant(input[i] - 1, i64)));
    }
    return reshape(all, {window.elements(), output.elements()});
  }

  Shape input, output, window, stride, dilation, padding;
};

Operand convolution(ConvPart wanted, std::span<const Operand> operands, const ir::Attributes& attributes) {
  const Operand &first = operands[0], &second = operands[1];
  if (has_no_elements(shape(first)) || has_no_elements(shape(second)) || has_no_elements(attributes.shape))
    return filled(0, dtype(first), attributes.shape);
  const auto [x, w, y] = conv_parts_in_order(wanted, type(first).shape, type(second).shape, attributes.shape);
  const std::size_t axes = x.size() - 2;
  const Operand positions = Grid{plane_of(x),
                                 plane_of(y),
                                 plane_of(w),
                                 dimensions(attributes.axes, 0, axes),
                                 dimensions(attributes.axes, axes, 2 * axes),
                                 std::vector(axes, 0)}
                                .positions();
  const std::int64_t groups = x[1] / w[1], taps = plane_of(w).elements(), windows = plane_of(y).elements();
  const Dims planes{x[0], x[1], plane_of(x).elements()};
  // The labels are for images, groups, outputs, the elements of a window in all its channels, and windows.
  const auto columns = [&] {
    return reshape(apply(Op::gather, {.axis = 2}, reshape(first, planes), positions),
                   {x[0], groups, w[1] * taps, windows});
  };
  const Dims weights{groups, w[0] / groups, w[1] * taps}, outputs{y[0], groups, y[1] / groups, windows};
  if (wanted == kConvOutput)
    return reshape(einsum_by_matmul({"goe", "ngew", "ngow"}, reshape(second, weights), columns()), y);
  if (wanted == kConvWeights)
    return reshape(einsum_by_matmul({"ngow", "ngew", "goe"}, reshape(second, outputs), columns()), w);
  const Operand shares = einsum_by_matmul({"goe", "ngow", "ngew"}, reshape(first, weights), reshape(second, outputs));
  return reshape(apply(Op::scatter_add, {.axis = 2}, filled(0, dtype(first), planes), positions,
                       reshape(shares, {x[0], x[1], taps, windows})),
                 x);
}

Operand pool_positions(const Operand& x, const ir::Attributes& attributes) {
  const Shape given = type(x).shape, result = definition(max_pool_op()).infer(std::array{type(x)}, attributes).shape;
  const std::size_t axes = attributes.shape.size();
  const Operand positions = Grid{plane_of(given),      plane_of(result),
                                 attributes.shape,     dimensions(attributes.axes, 0, axes),
                                 std::vector(axes, 1), dimensions(attributes.axes, axes, 2 * axes)}
                                .positions();
  const std::int64_t planes = given[0] * given[1], each = plane_of(given).elements(),
                     windows = plane_of(result).elements();
  const Operand winners = along(Op::argmax, apply(Op::gather, {.axis = 1}, reshape(x, {planes, each}), positions), 1);
  const Operand in_plane =
      apply(Op::gather, {}, flatten(positions), map(Op::add, times(winners, windows), iota(windows, i64)));
  return reshape(map(Op::add, in_plane, times(insert_axis(iota(planes, i64), 1), each)), result);
}

}  // namespace

bool moves_windows(Op op) { return conv_part_of(op) || op == max_pool_op() || op == max_pool_positions_op(); }

Operand by_gathers(Op op, std::span<const Operand> operands, const ir::Attributes& attributes) {
  if (const std::optional<ConvPart> part = conv_part_of(op)) return convolution(*part, operands, attributes);
  const Operand positions = pool_positions(operands[0], attributes);
  return op == max_pool_op() ? apply(Op::gather, {}, flatten(operands[0]), positions) : positions;
}

}  // namespace graph::ops
