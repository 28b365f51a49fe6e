#include "backends/cuda/codegen/elements.h"

#include <cstring>

#include "backends/cuda/codegen/text.h"
#include "backends/cuda/driver/program.h"
#include "ir/text.h"
#include "plan/expression.h"

namespace graph::backends::gpu {
namespace {

using ir::Op;

std::string literal(const ir::Array& scalar) {
  if (scalar.dtype() == c128) {
    const double* parts = scalar.as<double>();
    return text("c128(", literal(ir::Array::scalar(parts[0])), ", ", literal(ir::Array::scalar(parts[1])), ')');
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, scalar.data(), scalar.bytes());
  const std::string_view type = type_name(scalar.dtype());
  return is_floating(scalar.dtype()) ? text("from_bits<", type, ">(", bits, "UL)") : text('(', type, ')', bits, "UL");
}

}  // namespace

std::string Elements::take() {
  bound_.clear();
  return statements.take();
}

std::string Elements::take_function(const std::string& found) {
  return text("[&](Index i) {\n", take(), "return ", found, ";\n}");
}

std::string Elements::read(const ir::Value* value, const std::string& offset) {
  return read(value, Point::at(offset, plan::elements(value)));
}

std::string Elements::read(const ir::Value* value, const Point& point) {
  const std::string_view type = type_name(value->type.dtype);
  if (plan::elements(value) == 0) return statements.let(type, "0");
  if (const auto bound = bound_.find(value); bound != bound_.end()) return bound->second;
  if (places_.plan().is_fused(value)) return compute(*value->node, point);
  const std::string offset = plan::elements(value) == 1 ? "0" : statements.offset_of(point);
  return statements.let(type, text(places_.reading(value, footprint), '[', offset, ']'));
}

void Elements::bind(const ir::Node& member, const Point& point) {
  std::string name = compute(member, point);
  bound_[member.result()] = std::move(name);
}

std::string Elements::read_broadcast(const ir::Value* value, const Point& point) {
  const Shape& shape = value->type.shape;
  if (shape.elements() == point.shape.elements()) return read(value, point);
  Point own{shape, {}};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    own.coordinates.push_back(shape[axis] == 1 ? "0" : point.coordinates[point.shape.size() - shape.size() + axis]);
  }
  return read(value, own);
}

std::string Elements::read_position(const ir::Value* positions, const Point& point, std::int64_t last) {
  return last == 0 ? "0" : statements.let("Index", text("clamped(", read(positions, point), ", ", last, ')'));
}

Point Elements::in_whole(const ir::Node& node, const Shape& whole, const Point& point) {
  const auto starts = std::span(node.operands).last(whole.size());
  Point moved{whole, {}};
  for (std::size_t axis = 0; axis < whole.size(); ++axis) {
    const std::string start = read_position(starts[axis], {}, whole[axis] - point.shape[axis]);
    moved.coordinates.push_back(statements.scaled_sum(start, 1, point.coordinates[axis]));
  }
  return moved;
}

std::string Elements::compute(const ir::Node& node, const Point& point) {
  const ir::Type& result = node.result()->type;
  const std::string_view type = type_name(result.dtype);
  if (node.op == Op::constant) return statements.let(type, literal(node.constant));
  if (node.op == Op::iota) return statements.let(type, text("convert<", type, ">(", statements.offset_of(point), ')'));
  const ir::Value* source = node.operands[0];
  const Shape& shape = source->type.shape;
  const auto axis = static_cast<std::size_t>(node.attributes.axis);
  if (node.op == Op::size) return statements.let(type, text(shape[axis]));
  if (node.op == Op::reshape || shape.elements() == 0) return read(source, point);
  if (ir::is_elementwise(node.op)) return compute_elementwise(node, point);

  const Point own = statements.reshaped(point, result.shape);
  Point from{shape, own.coordinates};
  switch (node.op) {
    case Op::broadcast:
      return read_broadcast(source, own);
    case Op::transpose:
      for (std::size_t i = 0; i < shape.size(); ++i) from.coordinates[node.attributes.axes[i]] = own.coordinates[i];
      return read(source, from);
    case Op::flip:
      from.coordinates[axis] = statements.let("Index", text(shape[axis] - 1, " - ", own.coordinates[axis]));
      return read(source, from);
    case Op::slice:
      return read(source, in_whole(node, shape, own));
    case Op::pad:
      return compute_pad(node, own);
    case Op::gather:
    case Op::gather_along:
      return compute_gather(node, own);
    default:
      ir::fail_for_lack_of_entry("the CUDA back end", node.op);
  }
}

std::string Elements::compute_elementwise(const ir::Node& node, const Point& point) {
  const ir::Type& result = node.result()->type;
  std::vector<std::string> operands;
  std::string list;
  for (const ir::Value* operand : node.operands) {
    if (plan::repeats_first_operand(node, operands.size())) {
      operands.push_back(operands[0]);
    } else if (plan::elements(operand) == result.shape.elements()) {
      operands.push_back(read(operand, point));
    } else {
      operands.push_back(plan::elements(operand) == 1
                             ? read(operand, "0")
                             : read_broadcast(operand, statements.reshaped(point, result.shape)));
    }
    list += text(list.empty() ? "" : ", ", operands.back());
  }
  const std::string_view type = type_name(result.dtype);
  if (node.op == Op::select) return statements.let(type, text(operands[0], " ? ", operands[1], " : ", operands[2]));
  std::string function = camel_name(node.op) + "{}";
  if (node.op == Op::cast) function = text("convert<", type, '>');
  if (node.op == Op::bitcast) function = text("same_bits<", type, '>');
  // An unqualified name finds the function of `device/math.cuh`, where there is one, before CUDA's.
  if (node.op == Op::libm) function = node.attributes.function;
  if ((node.op == Op::exp || node.op == Op::log) && plan::is_tiny(node.result())) function = ir::op_name(node.op);
  const auto is_wide_float = [](DType dtype) { return dtype == f32 || dtype == f64; };
  if (node.op == Op::cast && is_wide_float(result.dtype) && is_wide_float(node.operands[0]->type.dtype)) {
    return statements.let(type, text("fenced(", function, '(', list, "))"));
  }
  return statements.let(type, text(function, '(', list, ')'));
}

/// Reads the nearest real element and then discards it, which needs no branch.
std::string Elements::compute_pad(const ir::Node& node, const Point& point) {
  Point from{node.operands[0]->type.shape, point.coordinates};
  std::string inside = "true";
  for (std::size_t axis = 0; axis < from.shape.size(); ++axis) {
    if (from.shape[axis] == point.shape[axis]) continue;
    const std::string wanted =
        statements.let("Index", text(point.coordinates[axis], " - ", node.attributes.axes[axis]));
    from.coordinates[axis] = statements.let("Index", text("clamped(", wanted, ", ", from.shape[axis] - 1, ')'));
    inside += text(" && ", wanted, " == ", from.coordinates[axis]);
  }
  const std::string_view type = type_name(node.result()->type.dtype);
  return statements.let(type, text(inside, " ? ", read(node.operands[0], from), " : ", type, "(0)"));
}

std::string Elements::compute_gather(const ir::Node& node, const Point& point) {
  const ir::Value* positions = node.operands[1];
  const Shape& shape = node.operands[0]->type.shape;
  const auto first = point.coordinates.begin() + node.attributes.axis;
  const auto last = first + (node.op == Op::gather ? std::ssize(positions->type.shape) : 1);
  const Point pick = node.op == Op::gather ? Point{positions->type.shape, {first, last}} : point;
  Point from{shape, {point.coordinates.begin(), first}};
  from.coordinates.push_back(read_position(positions, pick, shape[node.attributes.axis] - 1));
  from.coordinates.insert(from.coordinates.end(), last, point.coordinates.end());
  return read(node.operands[0], from);
}

}  // namespace graph::backends::gpu
