#include "plan/size_checks.h"

#include <algorithm>
#include <utility>

#include "ir/sizes.h"

namespace graph::plan {
namespace {

using ir::Op;
using ir::Value;

class Checks {
 public:
  Checks(ir::Graph& graph, const ir::Node& primitive) : graph_(graph), primitive_(primitive) {}

  /// As `require_valid_shape`. Floats cannot wrap around.
  void require_valid(const Size& count) {
    Value* product = constant(static_cast<double>(count.factor()));
    for (const Value* symbol : count.products().front().symbols) {
      auto* size = const_cast<Value*>(symbol);
      require(add(Op::less_equal, constant<std::int64_t>(0), size));
      Value* counted = add(Op::maximum, size, constant<std::int64_t>(1));
      product = add(Op::multiply, product, ir::add_primitive(graph_, nodes, Op::cast, {counted}, {.dtype = f64}, {}));
    }
    require(add(Op::less_equal, product, constant(static_cast<double>(detail::kMaxElements))));
  }

  void require(const ir::SizeAssumption& assumption) {
    const bool is_equality = assumption.relation == ir::SizeAssumption::Relation::equal;
    Value* room = add(Op::subtract, product_of(assumption.right), product_of(assumption.left));
    require(add(is_equality ? Op::equal : Op::less_equal, constant(assumption.margin), room));
  }

  std::vector<ir::Node*> nodes;

 private:
  template <class T>
  Value* constant(T number) {
    return nodes.emplace_back(graph_.make_constant(ir::Array::scalar(number), primitive_.location))->result();
  }

  Value* add(Op op, Value* a, Value* b) {
    return ir::add_primitive(graph_, nodes, op, {a, b}, {}, primitive_.location);
  }

  Value* product_of(const ir::Dims& dims) {
    Value* product = constant<std::int64_t>(1);
    for (const ir::Dim each : dims)
      product = add(Op::multiply, product, value_of(graph_, nodes, each, primitive_.location));
    return product;
  }

  void require(Value* holds) {
    nodes.emplace_back(graph_.make_node(Op::check, {holds}, primitive_.location))->effect.message = {
        detail::concatenate("the graph is malformed: ", definition(primitive_.op).name, " has sizes that do not fit")};
  }

  ir::Graph& graph_;
  const ir::Node& primitive_;
};

}  // namespace

std::vector<ir::Node*> size_checks(Plan& plan, const ir::Node& primitive,
                                   std::span<const ir::SizeAssumption> assumptions) {
  Checks checks(*plan.graph, primitive);
  plan.values.resize(plan.graph->value_count());
  const Size count = plan.count(primitive.result());
  const auto has_as_many = [&](const Value* operand) {
    return plan.count(operand) != 0 && plan.count(operand).over(count).has_value();
  };
  // What the size rule does not tell is measured afterwards, when the kernel has refused any invalid shape.
  const auto is_measured = [&](ir::Dim size) {
    const ir::Node* source = size.is_open() ? size.name()->node : nullptr;
    return source != nullptr && source->op == Op::size && source->operands[0] == primitive.result();
  };
  const bool is_derived = !count.is_fixed() && std::ranges::none_of(ir::dims_of(*primitive.result()), is_measured);
  if (is_derived && std::ranges::none_of(primitive.operands, has_as_many)) checks.require_valid(count);
  for (const ir::SizeAssumption& assumption : assumptions) checks.require(assumption);
  return std::move(checks.nodes);
}

}  // namespace graph::plan
