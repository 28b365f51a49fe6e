// Rules here may return a value that only broadcasts to the node's shape. For floats they leave x + 0 (-0 + 0 is 0),
// x * 0, x - x, x == x and !(x < y) alone.
#include <algorithm>
#include <limits>
#include <vector>

#include "passes/patterns.h"
#include "passes/simplify_rules.h"

namespace graph::passes {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

/// Computes on the operands as they were before any `broadcast`, since the op broadcasts by itself.
Value* without_broadcasts(const Node& node, Rewriter& rewriter) {
  const auto is_broadcast = [](const Value* operand) { return defined_by(operand, Op::broadcast) != nullptr; };
  if (std::ranges::none_of(node.operands, is_broadcast)) return nullptr;
  std::vector<Value*> operands = node.operands;
  for (Value*& operand : operands) {
    if (is_broadcast(operand)) operand = operand->node->operands.front();
  }
  return rewriter.primitive(node.op, operands, node.attributes);
}

/// Whether `to` holds every value of `from` exactly.
bool holds_all(DType to, DType from) {
  if (to == from || from == boolean) return true;
  if (is_floating(from) && !is_floating(to)) return false;
  // Its range is smaller than that of `bf16`.
  if (to == f16 && is_floating(from)) return false;
  const auto digits = [](DType dtype) { return detail::definition_of(dtype).digits; };
  const bool loses_sign = is_signed_integer(from) && !is_signed_integer(to) && !is_floating(to);
  return !loses_sign && digits(to) >= digits(from);
}

Value* simplify_cast(Value* x, DType to, Rewriter& rewriter) {
  if (x->type.dtype == to) return x;
  const Node* inner = defined_by(x, Op::cast);
  if (inner == nullptr) return nullptr;
  Value* source = inner->operands.front();
  const DType from = source->type.dtype, through = x->type.dtype;
  if (!holds_all(through, from)) return nullptr;
  // Out of range, a float saturates where an integer wraps.
  if (is_floating(through) && is_integer(from) && is_integer(to) && !holds_all(to, from)) return nullptr;
  return rewriter.primitive(Op::cast, {source}, {.dtype = to});
}

Value* simplify_not(const Value* x, Rewriter& rewriter) {
  const Node* inner = x->node;
  if (inner == nullptr) return nullptr;
  switch (inner->op) {
    case Op::bit_not:
      return inner->operands.front();
    case Op::equal:
      return rewriter.primitive(Op::not_equal, inner->operands);
    case Op::not_equal:
      return rewriter.primitive(Op::equal, inner->operands);
    case Op::less:
    case Op::less_equal:
      if (is_floating(inner->operands[0]->type.dtype)) return nullptr;
      return rewriter.primitive(inner->op == Op::less ? Op::less_equal : Op::less,
                                {inner->operands[1], inner->operands[0]});
    default:
      return nullptr;
  }
}

Value* simplify_unary(const Node& node, Rewriter& rewriter) {
  Value* x = node.operands.front();
  switch (node.op) {
    case Op::cast:
      return simplify_cast(x, node.attributes.dtype, rewriter);
    case Op::bit_not:
      return simplify_not(x, rewriter);
    case Op::real:
    case Op::imag:
      return defined_by(x, Op::complex) != nullptr ? x->node->operands[node.op == Op::real ? 0 : 1] : nullptr;
    case Op::negate:
      return defined_by(x, Op::negate) != nullptr ? x->node->operands.front() : nullptr;
    case Op::abs:
    case Op::floor:
    case Op::ceil:
    case Op::round:
      return defined_by(x, node.op) != nullptr ? x : nullptr;
    default:
      return nullptr;
  }
}

Value* simplify_with_itself(Op op, Value* x, Rewriter& rewriter) {
  if (op == Op::minimum || op == Op::maximum || op == Op::bit_and || op == Op::bit_or) return x;
  if (is_floating(x->type.dtype)) return nullptr;
  if (op == Op::subtract || op == Op::bit_xor) return rewriter.constant(number_of(x->type.dtype, 0));
  if (!definition(op).compares) return nullptr;
  return rewriter.constant(ir::Array::scalar(op == Op::equal || op == Op::less_equal));
}

Value* simplify_power(Value* x, const Value* exponent, Rewriter& rewriter) {
  if (is_number(exponent, 0)) return rewriter.constant(number_of(x->type.dtype, 1));
  if (is_number(exponent, 1)) return x;
  return is_number(exponent, 2) ? rewriter.primitive(Op::multiply, {x, x}) : nullptr;
}

Value* simplify_logic(Op op, Value* x, Value* y, Rewriter& rewriter) {
  if (is_number(y, 0)) return op == Op::bit_and ? y : x;
  if (x->type.dtype != boolean || !is_number(y, 1)) return nullptr;
  if (op == Op::bit_xor) return rewriter.primitive(Op::bit_not, {x});
  return op == Op::bit_and ? x : y;
}

/// C++ widens a `bool` to compare or test it.
Value* simplify_test_for_zero(Op op, Value* x, Rewriter& rewriter) {
  if (const Node* widened = defined_by(x, Op::cast); widened != nullptr) x = widened->operands.front();
  if (x->type.dtype != boolean) return nullptr;
  return op == Op::not_equal ? x : rewriter.primitive(Op::bit_not, {x});
}

/// Looks at `y` alone.
Value* simplify_by_second(const Node& node, Value* x, Value* y, Rewriter& rewriter) {
  if (defined_by(y, Op::constant) == nullptr) return nullptr;
  const bool floating = is_floating(x->type.dtype);
  switch (node.op) {
    case Op::add:
      return is_number(y, floating ? -0.0 : 0.0) ? x : nullptr;
    case Op::subtract:
    case Op::shift_left:
    case Op::shift_right:
      return is_number(y, 0) ? x : nullptr;
    case Op::multiply:
      if (!floating && is_number(y, 0)) return y;
      [[fallthrough]];
    case Op::divide:
      return is_number(y, 1) ? x : nullptr;
    case Op::libm:
      return node.attributes.function == "pow" ? simplify_power(x, y, rewriter) : nullptr;
    case Op::power:
      return simplify_power(x, y, rewriter);
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
      return simplify_logic(node.op, x, y, rewriter);
    case Op::equal:
    case Op::not_equal:
      return is_number(y, 0) ? simplify_test_for_zero(node.op, x, rewriter) : nullptr;
    default:
      return nullptr;
  }
}

Value* simplify_binary(const Node& node, Rewriter& rewriter) {
  Value* x = node.operands[0];
  Value* y = node.operands[1];
  Value* simpler = x == y ? simplify_with_itself(node.op, x, rewriter) : nullptr;
  if (simpler == nullptr) simpler = simplify_by_second(node, x, y, rewriter);
  if (simpler == nullptr && is_commutative(node.op)) simpler = simplify_by_second(node, y, x, rewriter);
  return simpler;
}

Value* simplify_select(Value* condition, Value* if_true, Value* if_false, Rewriter& rewriter) {
  if (if_true == if_false || is_number(condition, 1)) return if_true;
  if (is_number(condition, 0)) return if_false;
  if (const Node* negation = defined_by(condition, Op::bit_not); negation != nullptr) {
    return rewriter.primitive(Op::select, {negation->operands.front(), if_false, if_true});
  }
  if (if_true->type.dtype != boolean) return nullptr;
  if (is_number(if_false, 0)) return rewriter.primitive(Op::bit_and, {condition, if_true});
  if (is_number(if_true, 1)) return rewriter.primitive(Op::bit_or, {condition, if_false});
  return nullptr;
}

Value* simplify_by_arity(const Node& node, Rewriter& rewriter) {
  if (node.op == Op::select) return simplify_select(node.operands[0], node.operands[1], node.operands[2], rewriter);
  return node.operands.size() == 1 ? simplify_unary(node, rewriter) : simplify_binary(node, rewriter);
}

}  // namespace

Value* simplify_elementwise(const Node& node, Rewriter& rewriter) {
  if (ir::is_open(node.result()->type)) {
    // A broadcast to such a shape would need its sizes.
    Value* same = simplify_by_arity(node, rewriter);
    return same != nullptr && same->type == node.result()->type ? same : nullptr;
  }
  Value* simpler = without_broadcasts(node, rewriter);
  if (simpler == nullptr) simpler = simplify_by_arity(node, rewriter);
  return simpler != nullptr ? rewriter.broadcast(simpler, node.result()->type.shape) : nullptr;
}

}  // namespace graph::passes
