#include "plan/naming.h"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ir/sizes.h"
#include "passes/patterns.h"
#include "passes/replacements.h"
#include "plan/expression.h"
#include "plan/size_checks.h"

namespace graph::plan {
namespace {

using ir::Dim;
using ir::Node;
using ir::Op;
using ir::Value;

/// Past these, a product of sizes is a symbol of its own.
constexpr int kDeepestProduct = 8;
constexpr std::int64_t kLargestFactor = std::int64_t{1} << 20;
constexpr std::size_t kMostSymbols = 4;
/// Past this, a choice between sizes has no bound.
constexpr int kDeepestChoice = 6;

std::optional<std::int64_t> times(std::optional<std::int64_t> a, std::optional<std::int64_t> b) {
  std::int64_t product = 0;
  return a && b && !__builtin_mul_overflow(*a, *b, &product) ? std::optional(product) : std::nullopt;
}

class Namer {
 public:
  explicit Namer(Plan& plan) : plan_(plan), graph_(*plan.graph) {}

  void visit(ir::Region& region, ir::Location location) {
    const std::size_t outer = hidden_.size();
    const std::vector<Node*> nodes = std::exchange(region.nodes, {});
    for (Value* argument : region.arguments) measure(region.nodes, *argument, location);
    for (Node* node : nodes) {
      replacements_.apply(*node);
      if (ir::is_primitive(node->op) && ir::has_open_type(*node)) {
        node->op == Op::size ? replace_size(region.nodes, *node) : name_primitive(region.nodes, *node);
        continue;
      }
      region.nodes.push_back(node);
      for (ir::Region& nested : node->regions) visit(nested, node->location);
      for (Value* result : node->results) measure(region.nodes, *result, node->location);
    }
    for (; hidden_.size() > outer; hidden_.pop_back()) known_[hidden_.back().first] = std::move(hidden_.back().second);
  }

 private:
  /// Of a value that is the dimension of some tensor, and so is not negative.
  struct Known {
    Size size;
    Dim bounded;
  };

  ValuePlan& plan_of(const Value* value) {
    plan_.values.resize(graph_.value_count());
    return plan_[value];
  }

  /// Holds for the rest of the region.
  void learn(const Value* name, Known known) {
    hidden_.emplace_back(name, std::exchange(known_[name], std::move(known)));
  }

  std::optional<Size> as_product(const Value* value, int depth) {
    if (const std::optional<Known>& known = known_[value]) return known->size;
    if (const Node* constant = passes::defined_by(value, Op::constant)) return *constant->constant.as<std::int64_t>();
    const Node* product = depth < kDeepestProduct ? passes::defined_by(value, Op::multiply) : nullptr;
    if (product == nullptr) return std::nullopt;
    const auto left = as_product(product->operands[0], depth + 1), right = as_product(product->operands[1], depth + 1);
    return is_modest(left) && is_modest(right) ? std::optional(*left * *right) : std::nullopt;
  }

  static bool is_modest(const std::optional<Size>& size) {
    return size && size->factor() > 0 && size->factor() <= kLargestFactor &&
           (size->is_fixed() || size->products().front().symbols.size() <= kMostSymbols);
  }

  Size size_of(Dim dimension) {
    if (!dimension.is_open()) return dimension.fixed();
    const std::optional<Size> product = as_product(dimension.name(), 0);
    return is_modest(product) && !product->is_fixed() ? *product : Size::symbol(dimension.name());
  }

  Sizes sizes_of(const ir::Dims& dims) {
    Sizes sizes;
    for (const Dim dimension : dims) sizes.push_back(size_of(dimension));
    return sizes;
  }

  /// The size that two windows broadcast to is a choice between their lengths.
  std::optional<std::int64_t> bound_of(const Value* size, int depth) {
    if (const std::optional<Known>& known = known_[size]; known && known->bounded.bound())
      return known->bounded.bound();
    if (const Node* constant = passes::defined_by(size, Op::constant))
      return std::max<std::int64_t>(*constant->constant.as<std::int64_t>(), 0);
    const Node* choice = depth < kDeepestChoice ? passes::defined_by(size, Op::select) : nullptr;
    if (choice == nullptr) return std::nullopt;
    const auto first = bound_of(choice->operands[1], depth + 1), second = bound_of(choice->operands[2], depth + 1);
    return first && second ? std::max(first, second) : std::nullopt;
  }

  void record(const Value& value) {
    if (!ir::is_open(value.type)) return;
    std::optional<std::int64_t> most = 1;
    for (Dim dimension : *value.dims) {
      if (dimension.is_open()) {
        dimension = dimension.at_most(bound_of(dimension.name(), 0));
        learn(dimension.name(), {size_of(dimension), dimension});
      }
      most = times(most, dimension.bound());
    }
    ValuePlan& own = plan_of(&value);
    own.shape = sizes_of(*value.dims);
    own.most_elements = most;
    own.in_slot = true;
  }

  void measure(std::vector<Node*>& nodes, Value& value, ir::Location location) {
    ir::name_dimensions(graph_, nodes, value, value.type.shape, location);
    record(value);
  }

  void replace_size(std::vector<Node*>& nodes, const Node& node) {
    const Dim size = ir::dims_of(*node.operands[0])[static_cast<std::size_t>(node.attributes.axis)];
    replacements_.add(node.result(), value_of(graph_, nodes, size, node.location));
  }

  /// The passes cannot tell, since their types do not say which open dimensions are equal.
  bool changes_nothing(const Node& node) {
    if (!is_open(node.result()) || node.operands[0]->type != node.result()->type) return false;
    const bool keeps_order = gathers_in_order(node) || node.op == Op::reshape || node.op == Op::resize ||
                             node.op == Op::broadcast || node.op == Op::slice;
    return keeps_order && sizes_of(*node.result()->dims) == plan_of(node.operands[0]).shape;
  }

  void name_primitive(std::vector<Node*>& nodes, Node& node) {
    std::vector<ir::SizeAssumption> assumptions = ir::append_and_name(graph_, nodes, node);
    const auto place = std::find(nodes.rbegin(), nodes.rend(), &node).base() - 1;
    if (changes_nothing(node)) {
      nodes.erase(place);
      return replacements_.add(node.result(), node.operands[0]);
    }
    std::erase_if(assumptions, [&](const ir::SizeAssumption& each) {
      const Size left = product_of(sizes_of(each.left)) + each.margin, right = product_of(sizes_of(each.right));
      if (left != right && each.relation == ir::SizeAssumption::Relation::equal) {
        plan_of(node.result()).equal_sizes.emplace_back(left, right);
      }
      return left == right;
    });
    for (const Value* result : node.results) record(*result);
    plan_of(node.result()).needs_checks = true;
    if (graph_.checks_its_sizes) return;
    const std::vector<Node*> checks = size_checks(plan_, node, assumptions);
    nodes.insert(place, checks.begin(), checks.end());
  }

  Plan& plan_;
  ir::Graph& graph_;
  passes::Replacements replacements_;
  std::unordered_map<const Value*, std::optional<Known>> known_;
  std::vector<std::pair<const Value*, std::optional<Known>>> hidden_;  ///< What was known before each `learn`.
};

}  // namespace

void name_sizes(Plan& plan) {
  Namer(plan).visit(plan.graph->body, {});
  plan.values.resize(plan.graph->value_count());
  for (const Value* result : plan.exit.arguments) plan[result].in_slot = ir::is_open(result->type);
}

}  // namespace graph::plan
