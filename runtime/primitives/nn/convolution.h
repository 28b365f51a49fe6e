// A convolution without padding ties together an input [images, channels, ...], weights [outputs, channels / groups,
// ...] and an output [images, outputs, ...], with one to three further axes. Three primitives each compute one of these
// from the other two, in that order, and so are one another's derivatives. The `shape` attribute is the result's, and
// `axes` has the strides and then the dilations.
#pragma once

#include <array>
#include <optional>

#include "operands/operand.h"

namespace graph::ops {

enum ConvPart : std::uint8_t { kConvInput, kConvWeights, kConvOutput };

/// Which part an operand is.
inline ConvPart conv_part_at(std::size_t position, ConvPart result) {
  return static_cast<ConvPart>(position < result ? position : position + 1);
}

/// The shapes of the input, the weights and the output.
inline std::array<Shape, 3> conv_parts_in_order(ConvPart wanted, const Shape& first, const Shape& second,
                                                const Shape& result) {
  std::array<Shape, 3> parts;
  parts[conv_part_at(0, wanted)] = first;
  parts[conv_part_at(1, wanted)] = second;
  parts[wanted] = result;
  return parts;
}

/// The part that the op computes, if it is one of the three.
std::optional<ConvPart> conv_part_of(Op op);

/// Computes one part from the other two, and ignores what `parts` has in its place.
Operand conv_part(ConvPart wanted, const std::array<Operand, 3>& parts, const Dims& shape, const Shape& steps);

}  // namespace graph::ops
