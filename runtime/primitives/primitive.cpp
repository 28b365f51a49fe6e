#include "primitives/primitive.h"

#include <array>
#include <string>

#include "core/raise.h"
#include "graph/error.hpp"
#include "kernels/elementwise.h"

namespace graph::kernels {

void Use::reject(std::string_view expectation) const {
  std::string given;
  for (const Type& operand : operands) given += detail::concatenate(given.empty() ? "" : ", ", operand);
  detail::raise(ir::definition(op).name, ": expected ", expectation, ", but got (", given, ")");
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
  if (!shape.empty()) detail::require_valid_shape(ir::definition(op).name, detail::with_open_as(shape, 1));
}

Type apply_rule(Type (*rule)(const Use&), Use use) {
  for (const std::int64_t dimension : use.attributes.shape) {
    if (!is_open(dimension)) continue;
    const bool has_size = !use.operands.empty() && use.operands.back() == Type{i64, {}};
    use.require(dimension == ir::kOpen && has_size, "a size for each open dimension");
    use.operands = use.operands.first(use.operands.size() - 1);
  }
  const Type result = rule(use);
  use.require_valid(result.shape);
  return result;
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

namespace {

const Primitive& primitive_of(Op op) {
  static const auto kAll = [] {
    std::array<Primitive, static_cast<std::size_t>(Op::constant)> all{};
    for (const std::span<const Primitive> family :
         {unary_primitives(), transcendental_primitives(), libm_primitives(), arithmetic_primitives(),
          logic_primitives(), layout_primitives(), indexing_primitives(), reduction_primitives(), scan_primitives(),
          linear_algebra_primitives()}) {
      for (const Primitive& entry : family) all.at(static_cast<std::size_t>(entry.op)) = entry;
    }
    return all;
  }();
  if (!is_primitive(op)) throw InternalError("only primitives have a definition");
  return kAll[static_cast<std::size_t>(op)];
}

}  // namespace

RowKernel binary_kernel(Op op, DType dtype) { return primitive_of(op).binary_kernel(dtype); }

}  // namespace graph::kernels

namespace graph::ir {

const OpDef& definition(Op op) { return kernels::primitive_of(op).definition; }

}  // namespace graph::ir
