#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ir/sizes.h"
#include "passes/patterns.h"
#include "passes/simplify_rules.h"

namespace graph::passes {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

/// Finding a window's part is a linear search, once for each slice.
constexpr std::size_t kMaxSearchedParts = 1024;
constexpr std::int64_t kMostForwardedElements = 1024;

const Shape& shape_of(const Value* value) { return value->type.shape; }

/// Whether every element of the result is an element of the first operand, given that it has one.
bool only_picks(Op op) {
  return op == Op::reshape || op == Op::transpose || op == Op::flip || op == Op::slice || op == Op::gather ||
         op == Op::gather_along;
}

/// However a broadcast scalar is rearranged, it stays one.
Value* rearranged_scalar(const Node& node, Rewriter& rewriter) {
  const Node* inner = defined_by(node.operands.front(), Op::broadcast);
  if (inner == nullptr || shape_of(inner->result()).elements() == 0) return nullptr;
  Value* scalar = inner->operands.front();
  return shape_of(scalar).empty() ? rewriter.broadcast(scalar, shape_of(node.result())) : nullptr;
}

Value* simplify_broadcast(Value* x, const Shape& shape, Rewriter& rewriter) {
  if (const Node* inner = defined_by(x, Op::broadcast)) return rewriter.broadcast(inner->operands.front(), shape);
  // A scalar stays a broadcast, which is the form that other rules know.
  const bool adds_only_unit_axes = shape_of(x).elements() == shape.elements() && !shape_of(x).empty();
  return adds_only_unit_axes ? rewriter.reshape(x, shape) : nullptr;
}

Value* simplify_transpose(const Node& node, Rewriter& rewriter) {
  Value* x = node.operands.front();
  const Shape& axes = node.attributes.axes;
  if (const Node* inner = defined_by(x, Op::transpose)) {
    Shape composed;
    for (const std::int64_t axis : axes) composed.push_back(inner->attributes.axes[static_cast<std::size_t>(axis)]);
    return rewriter.primitive(Op::transpose, inner->operands, {.axes = composed});
  }
  Shape long_axes;
  for (const std::int64_t axis : axes) {
    if (shape_of(x)[static_cast<std::size_t>(axis)] != 1) long_axes.push_back(axis);
  }
  return std::ranges::is_sorted(long_axes) ? rewriter.reshape(x, shape_of(node.result())) : nullptr;
}

Value* simplify_flip(Value* x, int axis) {
  if (shape_of(x)[static_cast<std::size_t>(axis)] <= 1) return x;
  const Node* inner = defined_by(x, Op::flip);
  return inner != nullptr && inner->attributes.axis == axis ? inner->operands.front() : nullptr;
}

Value* simplify_concat(const Node& node, Rewriter& rewriter) {
  const auto axis = static_cast<std::size_t>(node.attributes.axis);
  std::vector<Value*> parts = node.operands;
  std::erase_if(parts, [&](const Value* part) { return shape_of(part)[axis] == 0; });
  if (parts.size() == 1) return parts.front();
  if (parts.empty() || parts.size() == node.operands.size()) return nullptr;
  return rewriter.primitive(Op::concat, parts, node.attributes);
}

/// The window that a `slice` reads or an `update` writes.
struct Window {
  explicit Window(const Node& node)
      : whole(shape_of(node.operands.front())),
        shape(shape_of(node.op == Op::slice ? node.result() : node.operands[1])),
        starts(std::span(node.operands).last(whole.size())) {}

  /// Where it starts on an axis once clamped, when that is known.
  std::optional<std::int64_t> start(std::size_t axis) const {
    const std::int64_t room = whole[axis] - shape[axis];
    const std::optional<std::int64_t> given = room == 0 ? 0 : constant_scalar<std::int64_t>(starts[axis]);
    return given ? std::optional(std::clamp<std::int64_t>(*given, 0, room)) : std::nullopt;
  }

  /// Both are windows of tensors of one shape.
  bool coincides_with(const Window& other) const {
    if (shape != other.shape) return false;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (starts[axis] != other.starts[axis] && (!start(axis) || start(axis) != other.start(axis))) return false;
    }
    return true;
  }

  const Shape& whole;
  const Shape& shape;
  std::span<Value* const> starts;
};

Value* slice_of_concat(const Node& slice, const Node& concat, Rewriter& rewriter) {
  const auto axis = static_cast<std::size_t>(concat.attributes.axis);
  const Window window(slice);
  const std::optional<std::int64_t> known_start = window.start(axis);
  if (!known_start || concat.operands.size() > kMaxSearchedParts) return nullptr;
  std::int64_t start = *known_start;
  for (Value* part : concat.operands) {
    const std::int64_t length = shape_of(part)[axis];
    if (start + window.shape[axis] <= length) {
      std::vector<Value*> operands = slice.operands;
      operands.front() = part;
      operands[1 + axis] = rewriter.constant(ir::Array::scalar(start));
      return rewriter.primitive(Op::slice, operands, slice.attributes);
    }
    start -= length;
    if (start < 0) break;
  }
  return nullptr;
}

Value* simplify_slice(const Node& node, Rewriter& rewriter) {
  const Value* x = node.operands.front();
  if (const Node* concat = defined_by(x, Op::concat)) return slice_of_concat(node, *concat, rewriter);
  const Node* update = defined_by(x, Op::update);
  if (update == nullptr || !Window(node).coincides_with(Window(*update))) return nullptr;
  // With a second reader, what is written would need a buffer of its own, nearly as large as the whole.
  const std::int64_t size = shape_of(node.result()).elements();
  return size <= kMostForwardedElements || 2 * size < shape_of(x).elements() ? update->operands[1] : nullptr;
}

Value* simplify_update(const Node& node) {
  Value* x = node.operands[0];
  Value* written = node.operands[1];
  if (shape_of(written) == shape_of(x)) return written;
  if (shape_of(written).elements() == 0) return x;
  const Node* read = defined_by(written, Op::slice);
  return read != nullptr && read->operands.front() == x && Window(node).coincides_with(Window(*read)) ? x : nullptr;
}

}  // namespace

Value* simplify_layout(const Node& node, Rewriter& rewriter) {
  if (node.operands.empty()) return nullptr;
  Value* x = node.operands.front();
  const Shape& shape = shape_of(node.result());
  if (ir::has_open_type(node)) {
    if (node.op == Op::transpose && defined_by(x, Op::transpose) != nullptr) return simplify_transpose(node, rewriter);
    // With one open dimension, the number of elements decides it.
    const bool keeps_sizes = std::ranges::count(shape, ir::kOpen) == 1 && !detail::has_no_elements(shape);
    return node.op == Op::reshape && shape == shape_of(x) && keeps_sizes ? x : nullptr;
  }
  const bool decided_by_shape =
      node.op == Op::broadcast || node.op == Op::reshape || node.op == Op::pad || node.op == Op::slice;
  if (decided_by_shape && shape == shape_of(x)) return x;
  if (Value* scalar = only_picks(node.op) ? rearranged_scalar(node, rewriter) : nullptr) return scalar;

  switch (node.op) {
    case Op::broadcast:
      return simplify_broadcast(x, shape, rewriter);
    case Op::reshape:
      return defined_by(x, Op::reshape) != nullptr ? rewriter.reshape(x->node->operands.front(), shape) : nullptr;
    case Op::transpose:
      return simplify_transpose(node, rewriter);
    case Op::flip:
      return simplify_flip(x, node.attributes.axis);
    case Op::concat:
      return simplify_concat(node, rewriter);
    case Op::slice:
      return simplify_slice(node, rewriter);
    case Op::update:
      return simplify_update(node);
    case Op::reduce_max:
    case Op::reduce_min:
      return shape_of(x)[static_cast<std::size_t>(node.attributes.axis)] == 1 ? rewriter.reshape(x, shape) : nullptr;
    default:
      return nullptr;
  }
}

}  // namespace graph::passes
