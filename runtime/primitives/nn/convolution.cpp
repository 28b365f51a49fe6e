#include "primitives/nn/convolution.h"

#include <algorithm>
#include <vector>

#include "kernels/convolution.h"
#include "kernels/domain.h"
#include "kernels/strided.h"
#include "primitives/batching.h"
#include "primitives/jvp.h"

namespace graph::ops {
namespace {

constexpr std::array<std::string_view, 3> kNames{"conv_transpose", "conv_weights", "conv"};

Op op_for(ConvPart part) {
  static const std::array kOps{ir::op_named(kNames[0]), ir::op_named(kNames[1]), ir::op_named(kNames[2])};
  return kOps[part];
}

}  // namespace

std::optional<ConvPart> conv_part_of(Op op) {
  for (const ConvPart part : {kConvInput, kConvWeights, kConvOutput}) {
    if (op == op_for(part)) return part;
  }
  return std::nullopt;
}

Operand conv_part(ConvPart wanted, const std::array<Operand, 3>& parts, const Dims& shape, const Shape& steps) {
  std::array operands{parts[conv_part_at(0, wanted)], parts[conv_part_at(1, wanted)]};
  return apply_shaped(op_for(wanted), operands, shape, {.axes = steps});
}

}  // namespace graph::ops

namespace graph::kernels {
namespace {

using namespace ops;

/// For each image of a cotangent, or for all of the weights', whether it is nothing but zeros.
Operand is_unused(const Operand& g, ConvPart part) {
  if (part == kConvWeights) return reduce_all(Op::reduce_min, autodiff::is_zero(g));
  const Dims rows{shape(g)[0], count(detail::without_axis(shape(g), 0))};
  const Operand unused = along(Op::reduce_min, reshape(autodiff::is_zero(g), rows), 1);
  return reshape(unused, detail::joined(Dims{rows[0]}, Shape(std::vector(rank(g) - 1, 1))));
}

/// An image that nothing uses may have come from anything.
void conv_vjp(autodiff::VjpContext& s, Operand g) {
  const ConvPart own = *conv_part_of(s.op);
  for (std::size_t position = 0; position < 2; ++position) {
    s.add(position, [&] {
      const ConvPart wanted = conv_part_at(position, own);
      const Operand other = s.operand(1 - position);
      const Dims sizes = s.type(position).shape;
      const auto given = [&](const Operand& factor) {
        std::array<Operand, 3> parts;
        parts[own] = g;
        parts[conv_part_at(1 - position, own)] = factor;
        return conv_part(wanted, parts, sizes, s.attributes.axes);
      };
      const Operand plain = given(other);
      return s.choose(reduce_all(Op::reduce_min, is_finite(plain)), plain, [&] {
        const Operand unused = is_unused(g, own);
        return wanted == kConvWeights ? given(autodiff::harmless(other, unused)) : autodiff::harmless(plain, unused);
      });
    });
  }
}

/// Items that share their weights are more images. Otherwise they are more groups.
std::vector<Operand> batch_conv(const batching::BatchContext& c) {
  const ConvPart own = *conv_part_of(c.op);
  const bool share_weights = own != kConvWeights && !c.is_batched[own == kConvInput ? 0 : 1];
  const auto joins_channels = [&](ConvPart part) { return !share_weights && part != kConvWeights; };
  const auto with_items = [&](ConvPart part, const Dims& item) {
    const std::size_t axis = joins_channels(part) ? 1 : 0;
    return detail::with_dimension(item, axis, combined(Op::multiply, c.items, item[axis]));
  };
  std::array<Operand, 3> parts;
  for (std::size_t position = 0; position < 2; ++position) {
    const ConvPart part = conv_part_at(position, own);
    parts[part] = share_weights && part == kConvWeights
                      ? c.operands[position]
                      : reshape(batching::move_axis(c.batched(position), 0, joins_channels(part) ? 1 : 0),
                                with_items(part, c.item_shape(position)));
  }
  const Operand all = conv_part(own, parts, with_items(own, c.shape), c.attributes.axes);
  Dims apart = c.shape;
  apart.insert(joins_channels(own) ? 1 : 0, c.items);
  return {batching::move_axis(reshape(all, apart), joins_channels(own) ? 1 : 0, 0)};
}

/// Open dimensions are taken to fit. A run applies the rule again, to the sizes that they have.
template <ConvPart kWanted>
Type infer_conv(const Use& use) {
  use.require_operands(2);
  use.require_valid(use.attributes.shape);
  const auto [x, w, y] =
      conv_parts_in_order(kWanted, use.operands[0].shape, use.operands[1].shape, use.attributes.shape);
  const Shape& steps = use.attributes.axes;
  use.require(x.size() >= 3 && x.size() <= 5 && w.size() == x.size() && y.size() == x.size(), "one rank, from 3 to 5");
  const std::size_t axes = x.size() - 2;
  use.require(steps.size() == 2 * axes &&
                  std::ranges::all_of(steps, [](auto step) { return step > 0 && step <= kLongestStep; }),
              "a stride and a dilation for each axis");
  const auto agree = [](std::int64_t a, std::int64_t b) { return a == b || is_open(a) || is_open(b); };
  use.require(agree(x[0], y[0]) && agree(w[0], y[1]), "as many images and outputs");
  if (!is_open(Shape{x[1], w[0], w[1]})) {
    use.require(x[1] == 0 || w[1] == 0 ? x[1] == w[1] : x[1] % w[1] == 0 && w[0] % (x[1] / w[1]) == 0,
                "channels in equal groups");
  }
  for (std::size_t axis = 2; axis < x.size(); ++axis) {
    if (is_open(Shape{x[axis], w[axis], y[axis]})) continue;
    const std::int64_t room = x[axis] - steps[axes + axis - 2] * (w[axis] - 1) - 1;
    use.require(w[axis] > 0 && room >= 0 && y[axis] == room / steps[axis - 2] + 1, "an output for each window");
  }
  return {use.require_dtype(kFloats), use.attributes.shape};
}

template <ConvPart kWanted>
Array conv(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  if (operands[0].size() == 0 || operands[1].size() == 0 || result.shape.elements() == 0)
    return zeroed_array(result.dtype, result.shape);
  const auto [x, w, y] = conv_parts_in_order(kWanted, operands[0].shape(), operands[1].shape(), result.shape);
  const std::size_t axes = x.size() - 2;
  const std::int64_t groups = x[1] / w[1];
  const Convolution sizes{x[0],
                          groups,
                          w[1],
                          w[0] / groups,
                          {Windows::sizes(x.end(), axes), Windows::sizes(y.end(), axes), Windows::sizes(w.end(), axes),
                           Windows::sizes(attributes.axes.begin() + axes, axes)},
                          Windows::sizes(attributes.axes.end(), axes)};
  Array output = kWanted == kConvInput ? zeroed_array(result.dtype, result.shape) : Array(result.dtype, result.shape);
  with_dtype_in<kFloats>(result.dtype, [&]<class T>(T) {
    const T *first = operands[0].as<T>(), *second = operands[1].as<T>();
    if (kWanted == kConvInput) convolve_transposed(sizes, output.as_mutable<T>(), first, second);
    if (kWanted == kConvWeights) convolve_for_weights(sizes, first, output.as_mutable<T>(), second);
    if (kWanted == kConvOutput) convolve(sizes, first, second, output.as_mutable<T>());
  });
  return output;
}

template <ConvPart kWanted>
OpDef record() {
  return {.name = kNames[kWanted],
          .attributes = {.shape = true, .axes = "steps"},
          .type_rule = infer_conv<kWanted>,
          .size_rule = ir::sizes_of_attribute,
          .evaluate = conv<kWanted>,
          .vjp = {Reads::operands, conv_vjp},
          .jvp = autodiff::bilinear_jvp,
          .batch = batch_conv};
}

const OpFamily kConvolutionOps{record<kConvInput>(), record<kConvWeights>(), record<kConvOutput>()};

}  // namespace
}  // namespace graph::kernels
