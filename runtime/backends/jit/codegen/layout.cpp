#include "backends/jit/codegen/layout.h"

namespace graph::backends::jit {

Shape strides_of(const Shape& shape) {
  Shape strides = shape;
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

Layout::Layout(const Shape& shape, const Shape& strides) {
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    if (!axes_.empty() && strides[axis] == axes_.back().stride * axes_.back().size) {
      axes_.back().size *= shape[axis];
    } else {
      axes_.push_back({shape[axis], strides[axis]});
    }
  }
}

Layout Layout::broadcasting(const Shape& result, const Shape& operand) {
  Shape padded = operand;
  while (padded.size() < result.size()) padded.insert(0, 1);
  Shape strides = strides_of(padded);
  for (std::size_t axis = 0; axis < padded.size(); ++axis) {
    if (padded[axis] == 1) strides[axis] = 0;
  }
  return {result, strides};
}

Layout Layout::of_operand(const ir::Node& node, std::size_t operand) {
  const Shape& result = node.result()->type.shape;
  const Shape& source = node.operands[operand]->type.shape;
  if (ir::is_elementwise(node.op) || node.op == ir::Op::broadcast) return broadcasting(result, source);
  const Shape source_strides = strides_of(source);
  Shape strides = source_strides;
  if (node.op == ir::Op::flip) strides[node.attributes.axis] *= -1;
  if (node.op == ir::Op::transpose) {
    for (std::size_t axis = 0; axis < result.size(); ++axis) strides[axis] = source_strides[node.attributes.axes[axis]];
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

std::vector<std::int64_t> Layout::breaks() const {
  std::vector<std::int64_t> breaks;
  std::int64_t span = 1;
  for (std::size_t axis = 0; axis + 1 < axes_.size(); ++axis) breaks.push_back(span *= axes_[axis].size);
  return breaks;
}

}  // namespace graph::backends::jit
