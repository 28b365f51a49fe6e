#include "backends/cuda/specialise.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <vector>

#include "graph/error.hpp"
#include "ir/sizes.h"

namespace graph::backends::gpu {
namespace {

using ir::Array;
using ir::Node;
using ir::Op;
using ir::Value;
using Nodes = std::vector<Node*>;
using Values = std::vector<Value*>;

/// Thrown where a size stays open.
struct Undecided {};

const Array* constant_in(const Value* value) {
  return value->node != nullptr && value->node->op == Op::constant ? &value->node->constant : nullptr;
}

/// What all the jumps to one label bring, or all the pushes to one stack.
struct Meeting {
  /// Returns false if something that was known no longer is.
  bool add(const Values& values) {
    if (!std::exchange(is_reached, true)) {
      for (const Value* value : values) {
        types.push_back(value->type);
        known.push_back(value->type == ir::Type{i64, {}} && constant_in(value) ? *constant_in(value) : Array());
      }
    }
    bool holds = true;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i]->type != types[i]) throw Undecided();
      if (!known[i] || (constant_in(values[i]) != nullptr && constant_in(values[i])->identical(known[i]))) continue;
      known[i] = {};
      holds = false;
    }
    return holds;
  }

  bool is_reached = false;
  std::vector<ir::Type> types;
  std::vector<Array> known;  ///< Of those that may be sizes.
};

class Specialiser {
 public:
  explicit Specialiser(const ir::Graph& from) : from_(from), values_(from.value_count()), stacks_(from.stack_count) {}

  std::unique_ptr<ir::Graph> run(std::span<const ir::Type> inputs) && {
    to_->name = from_.name;
    to_->stack_count = from_.stack_count;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      values_[from_.body.arguments[i]->id] = to_->add_argument(to_->body, inputs[i]);
    copy(from_.body, to_->body.nodes);
    to_->result_types = finishes_.types;
    for (const ir::Type& type : std::span(from_.result_types).subspan(finishes_.types.size()))
      to_->result_types.push_back({type.dtype, detail::with_open_as(type.shape, 0)});
    return std::move(to_);
  }

 private:
  struct Label {
    Node* node = nullptr;
    Meeting leaves{}, repeats{};
  };
  struct Stack {
    Meeting pushes;
    bool is_popped = false;
  };

  void copy(const ir::Region& region, Nodes& out) {
    for (const Node* node : region.nodes) {
      Values operands;
      for (const Value* operand : node->operands) operands.push_back(values_[operand->id]);
      if (copy(*node, std::move(operands), out)) continue;
      out.push_back(to_->make_node(Op::unreachable, {}, node->location));
      return;
    }
  }

  /// Returns false if no run gets past the node. What follows it may then have sizes that do not fit.
  bool copy(const Node& node, Values operands, Nodes& out) {
    if (ir::has_regions(node.op)) return copy_nest(node, std::move(operands), out);
    if (node.op == Op::constant) {
      give_constant(node, 0, node.constant, out);
    } else if (ir::is_primitive(node.op)) {
      copy_primitive(node, std::move(operands), out);
    } else {
      const Array* holds = node.op == Op::check ? constant_in(operands.front()) : nullptr;
      copy_other(node, std::move(operands), out);
      return holds == nullptr || *holds->as<bool>();
    }
    return true;
  }

  void give_constant(const Node& node, std::size_t result, const Array& constant, Nodes& out) {
    values_[node.results[result]->id] = out.emplace_back(to_->make_constant(constant, node.location))->result();
  }

  void copy_primitive(const Node& node, Values operands, Nodes& out) {
    if (node.op == Op::size)
      return give_constant(node, 0, Array::scalar(operands[0]->type.shape[node.attributes.axis]), out);
    ir::Attributes attributes = node.attributes;
    const std::size_t count = operands.size() - ir::size_operands(attributes);
    std::size_t next = count;
    for (std::int64_t& dimension : attributes.shape) {
      if (!ir::is_open(dimension)) continue;
      const Array* size = constant_in(operands[next++]);
      if (size == nullptr || *size->as<std::int64_t>() < 0) throw Undecided();
      dimension = *size->as<std::int64_t>();
    }
    operands.resize(count);
    Node* made = to_->make_primitive(node.op, operands, attributes, node.location);
    if (made->results.size() == 1 && made->result()->type.shape.empty() && std::ranges::all_of(operands, constant_in)) {
      std::vector<Array> arrays;
      for (const Value* operand : operands) arrays.push_back(*constant_in(operand));
      return give_constant(node, 0, ir::definition(node.op).evaluate(arrays, attributes, made->result()->type), out);
    }
    out.push_back(made);
    for (std::size_t i = 0; i < node.results.size(); ++i) values_[node.results[i]->id] = made->results[i];
  }

  void give_results(const Node& node, Node& made, const Meeting& meeting, Nodes& out) {
    for (std::size_t i = 0; i < node.results.size(); ++i) {
      values_[node.results[i]->id] = to_->add_result(made, meeting.types[i]);
      if (meeting.known[i]) give_constant(node, i, meeting.known[i], out);
    }
  }

  bool copy_nest(const Node& node, Values operands, Nodes& out) {
    const Array* condition = node.op == Op::branch ? constant_in(operands.front()) : nullptr;
    Label& label = labels_[&node];
    Node& made = *out.emplace_back(condition != nullptr ? to_->make_node(Op::block, {}, node.location)
                                                        : to_->make_node(node.op, operands, node.location));
    label.node = &made;
    if (node.op == Op::loop) {
      label.repeats.add(operands);
      for (std::size_t i = 0; i < operands.size(); ++i)
        values_[node.regions[0].arguments[i]->id] = to_->add_argument(made.regions[0], operands[i]->type);
    }
    for (std::size_t i = 0; i < made.regions.size(); ++i)
      copy(node.regions[condition != nullptr && !*condition->as<bool>() ? 1 : i], made.regions[i].nodes);
    if (label.leaves.is_reached) give_results(node, made, label.leaves, out);
    return label.leaves.is_reached;
  }

  void copy_other(const Node& node, Values operands, Nodes& out) {
    Node& made = *out.emplace_back(to_->make_node(node.op, operands, node.location));
    made.effect = node.effect;
    made.stack = node.stack;
    if (node.op == Op::finish) finishes_.add(operands);
    if (node.target != nullptr) {
      Label& label = labels_.at(node.target);
      made.target = label.node;
      (node.op == Op::leave ? label.leaves : label.repeats).add(operands);
    }
    if (node.op == Op::push && !stacks_[node.stack].pushes.add(operands) && stacks_[node.stack].is_popped)
      throw Undecided();
    if (node.results.empty()) return;
    if (node.op != Op::pop || !stacks_[node.stack].pushes.is_reached) throw Undecided();
    stacks_[node.stack].is_popped = true;
    give_results(node, made, stacks_[node.stack].pushes, out);
  }

  const ir::Graph& from_;
  std::unique_ptr<ir::Graph> to_ = std::make_unique<ir::Graph>();
  Values values_;
  std::unordered_map<const Node*, Label> labels_;
  std::vector<Stack> stacks_;
  Meeting finishes_;
};

}  // namespace

std::unique_ptr<ir::Graph> specialised(const ir::Graph& graph, std::span<const ir::Type> inputs) try {
  return Specialiser(graph).run(inputs);
} catch (const Undecided&) {
  return nullptr;
} catch (const InternalError&) {
  throw;
} catch (const Error&) {
  // Sizes that do not fit, behind a check that only a run decides.
  return nullptr;
}

}  // namespace graph::backends::gpu
