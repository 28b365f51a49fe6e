#include "ir/type_rule.h"

#include <optional>
#include <string>

#include "core/raise.h"

namespace graph::ir {

void Use::reject(std::string_view expectation) const {
  std::string given;
  for (const Type& operand : operands) given += detail::concatenate(given.empty() ? "" : ", ", operand);
  detail::raise(name, ": expected ", expectation, ", but got (", given, ")");
}

DType Use::require_dtype(Domain domain, std::size_t first) const {
  require(first < operands.size(), "more operands");
  const DType dtype = operands[first].dtype;
  for (const Type& operand : operands.subspan(first)) require(operand.dtype == dtype, "operands of one dtype");
  require(domain.contains(dtype), "another dtype");
  return dtype;
}

std::size_t Use::require_axis() const {
  const auto axis = static_cast<std::size_t>(attributes.axis);
  require(!operands.empty() && axis < operands[0].shape.size(), "an axis of the first operand");
  return axis;
}

void Use::require_valid(const Shape& shape) const {
  if (!shape.empty()) detail::require_valid_shape(name, detail::with_open_as(shape, 1));
}

Shape Use::require_broadcast() const {
  Shape shape = operands[0].shape;
  for (const Type& operand : operands.subspan(1)) {
    if (operand.shape.empty()) continue;
    const std::optional<Shape> common = detail::broadcast_shapes(shape, operand.shape);
    if (!common) reject("shapes that broadcast");
    shape = *common;
  }
  return shape;
}

}  // namespace graph::ir
