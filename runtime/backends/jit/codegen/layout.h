#pragma once

#include <vector>

#include "backends/jit/codegen/index.h"
#include "ir/graph.h"

namespace graph::backends::jit {

/// How many elements apart the neighbours along each axis lie, in row-major order.
Sizes strides_of(const Sizes& shape);

/// Takes the row-major offsets of one shape to the offsets of other elements, with a stride per axis.
class Layout {
 public:
  Layout(const Sizes& shape, const Sizes& strides);

  /// From a broadcast's result to its operand.
  static Layout broadcasting(const Sizes& result, const Sizes& operand);
  /// From the result of an elementwise op, `broadcast`, `transpose`, `flip` or `slice` to an operand. For the last two,
  /// offsets count from the element that comes first in the result.
  static Layout of_operand(const ir::Node& node, const Sizes& result, const Sizes& operand);

  Index apply(Code& code, const Index& offset) const;
  /// The offsets at whose multiples the mapping jumps. Loops that break there need no division.
  Sizes breaks() const;

 private:
  struct Axis {
    Size size;
    Size stride;
  };

  /// Innermost first. Neighbours that act as one axis are merged.
  std::vector<Axis> axes_;
};

}  // namespace graph::backends::jit
