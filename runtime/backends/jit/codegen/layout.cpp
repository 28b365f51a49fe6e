#include "backends/jit/codegen/layout.h"

namespace graph::backends::jit {

Sizes strides_of(const Sizes& shape) {
  Sizes strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

Layout::Layout(const Sizes& shape, const Sizes& strides) {
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    if (!axes_.empty() && strides[axis] == axes_.back().stride * axes_.back().size) {
      axes_.back().size = axes_.back().size * shape[axis];
    } else {
      axes_.push_back({shape[axis], strides[axis]});
    }
  }
}

Layout Layout::broadcasting(const Sizes& result, const Sizes& operand) {
  Sizes padded = operand;
  padded.insert(padded.begin(), result.size() - operand.size(), 1);
  Sizes strides = strides_of(padded);
  for (std::size_t axis = 0; axis < padded.size(); ++axis) {
    if (padded[axis] == 1) strides[axis] = 0;
  }
  return {result, strides};
}

Layout Layout::of_operand(const ir::Node& node, const Sizes& result, const Sizes& operand) {
  if (ir::is_elementwise(node.op) || node.op == ir::Op::broadcast) return broadcasting(result, operand);
  const Sizes own = strides_of(operand);
  Sizes strides = own;
  if (node.op == ir::Op::flip) strides[node.attributes.axis] = own[node.attributes.axis] * -1;
  if (node.op == ir::Op::transpose) {
    for (std::size_t axis = 0; axis < result.size(); ++axis) strides[axis] = own[node.attributes.axes[axis]];
  }
  return {result, strides};
}

Index Layout::apply(Code& code, const Index& offset) const {
  if (axes_.empty()) return 0;
  Index mapped;
  Index rest = offset;
  for (std::size_t axis = 0; axis + 1 < axes_.size(); ++axis) {
    auto [quotient, coordinate] = rest.divide(code, axes_[axis].size);
    mapped = mapped + coordinate * axes_[axis].stride;
    rest = std::move(quotient);
  }
  return mapped + rest * axes_.back().stride;
}

Sizes Layout::breaks() const {
  Sizes breaks;
  Size span = 1;
  for (std::size_t axis = 0; axis + 1 < axes_.size(); ++axis) breaks.push_back(span = span * axes_[axis].size);
  return breaks;
}

}  // namespace graph::backends::jit
