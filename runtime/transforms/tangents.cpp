#include "transforms/tangents.h"

#include <unordered_map>
#include <utility>

#include "ir/collective.h"
#include "ir/copy.h"
#include "primitives/emitter.h"
#include "primitives/jvp.h"
#include "transforms/activity.h"
#include "transforms/reverse.h"
#include "transforms/transposition.h"

namespace graph::autodiff {
namespace {

using ir::Node;
using ir::Value;

/// Forward mode has nothing to gain from a checkpoint. Returns whether there was one.
bool inline_plain_calls(ir::Graph& graph, const Nodes& nodes, const Activity& activity) {
  std::vector<Node*> calls;
  ir::for_each_node({{}, nodes}, [&](Node& node) {
    if (node.op == Op::call && !node.callee->vjp && activity.has(node)) calls.push_back(&node);
  });
  for (Node* call : calls) {
    call->operands.resize(call->callee->body->body.arguments.size());
    ir::inline_call(graph, *call);
  }
  return !calls.empty();
}

class Linearisation {
 public:
  Linearisation(Emitter& emitter, const Activity& activity) : emitter_(emitter), activity_(activity) {}

  void set_tangent(const Value* value, const Operand& tangent) {
    if (!is_absent(tangent)) tangents_[value] = emitter_.value_of(tangent);
  }

  Value* tangent_or_zeros(Value* value) {
    const Operand tangent = tangent_of(value);
    return emitter_.value_of(is_absent(tangent) ? zeros(ops::named_type(staged(value))) : tangent);
  }

  void emit(const Nodes& nodes) {
    for (auto next = nodes.begin(); next != nodes.end();) {
      Node* node = *next++;
      emitter_.location = node->location;
      if (node->target != nullptr) pass_along(*node, ir::receivers(*node));
      if (ir::has_regions(node->op)) extend(*node);
      emitter_.out->push_back(node);
      if (ir::has_regions(node->op) || !activity_.has(*node)) continue;
      // A rule may use the names of the results' open dimensions.
      while (next != nodes.end() && (*next)->op == Op::size) emitter_.out->push_back(*next++);
      if (ir::uses_stack(node->op)) {
        mirror(*node);
      } else if (node->op == Op::call) {
        transpose(*node);
      } else if (ir::is_primitive(node->op) || ir::is_collective(node->op)) {
        apply_rule(*node);
      }
    }
  }

 private:
  Operand tangent_of(const Value* value) const {
    const auto found = tangents_.find(value);
    return found != tangents_.end() ? staged(found->second) : Operand{};
  }

  /// Gives a jump or a loop an operand for each tangent that the receivers have gained.
  void pass_along(Node& node, const std::vector<Value*>& receivers) {
    for (std::size_t i = 0, count = node.operands.size(); i < count; ++i) {
      if (activity_.has(receivers[i])) node.operands.push_back(tangent_or_zeros(node.operands[i]));
    }
  }

  /// A tangent has its value's names.
  void pair(const Value* value, Value* tangent) {
    tangent->dims = value->dims;
    tangents_[value] = tangent;
  }

  void extend(Node& node) {
    for (const Value* result : std::vector(node.results)) {
      if (activity_.has(result)) pair(result, emitter_.graph.add_result(node, result->type));
    }
    if (node.op == Op::loop) pass_along(node, node.regions.front().arguments);
    for (ir::Region& region : node.regions) {
      for (const Value* argument : std::vector(region.arguments)) {
        if (activity_.has(argument)) pair(argument, emitter_.graph.add_argument(region, argument->type));
      }
      const Nodes inside = std::exchange(region.nodes, {});
      emitter_.into(region.nodes, [&] { emit(inside); });
    }
  }

  /// What an inner gradient saves has its tangents on a stack beside it.
  void mirror(const Node& node) {
    const auto [stack, is_new] = mirrors_.try_emplace(node.stack);
    if (is_new) stack->second = emitter_.new_stack();
    if (node.op == Op::push) return emitter_.push(stack->second, tangent_or_zeros(node.operands.front()));
    Node& pop = emitter_.add(Op::pop);
    pop.stack = stack->second;
    pair(node.result(), emitter_.graph.add_result(pop, node.result()->type));
  }

  void apply_rule(const Node& node) {
    if (node.stops_gradient) return;
    JvpContext context{node.op, node.attributes};
    for (Value* operand : node.operands) {
      context.operands.push_back(staged(operand));
      context.tangents.push_back(tangent_of(operand));
    }
    for (Value* result : node.results) context.results.push_back(staged(result));
    const Operands found = tangents_of_results(context);
    for (std::size_t i = 0; i < found.size(); ++i) set_tangent(node.results[i], found[i]);
  }

  void transpose(const Node& call) {
    Operands results, tangents;
    for (Value* result : call.results) results.push_back(staged(result));
    for (const Value* operand : call.operands) {
      if (can_have_cotangent(operand->type)) tangents.push_back(tangent_of(operand));
    }
    const auto backward = [&](const Operands& cotangents) {
      std::vector<Value*> inputs = call.operands;
      inputs.insert(inputs.end(), call.results.begin(), call.results.end());
      for (const Operand& each : cotangents) {
        if (can_have_cotangent(ops::type(each))) inputs.push_back(emitter_.value_of(each));
      }
      Operands parts;
      for (Value* part : ir::append_copy(emitter_.graph, *emitter_.out, *call.callee->vjp->body, inputs))
        parts.push_back(staged(part));
      return parts;
    };
    const Transposed transposed =
        transpose_rule(results, tangents, backward, std::bind_front(&Linearisation::gradients, this));
    emitter_.add(Op::check, {emitter_.value_of(transposed.is_linear)}).effect.message = {
        detail::concatenate(call.location.file, ':', call.location.line, ": ", kNotLinear)};
    for (std::size_t i = 0; i < results.size(); ++i) set_tangent(call.results[i], transposed.tangents[i]);
  }

  Operands gradients(const Operands& at, const std::function<Operand(const Operands&)>& loss) {
    std::vector<Value*> inputs;
    Operands given, found;
    for (const Operand& x : at) given.push_back(staged(inputs.emplace_back(emitter_.value_of(x))));
    Value *output = nullptr, *one = emitter_.value_of(ops::constant(1, f64));
    ir::Region region;
    emitter_.into(region.nodes, [&] { output = emitter_.value_of(loss(given)); });
    for (Value* gradient :
         append_backward_pass(emitter_.graph, region, 0, inputs, {&output, 1}, {&one, 1}, emitter_.location))
      found.push_back(staged(gradient));
    emitter_.out->insert(emitter_.out->end(), region.nodes.begin(), region.nodes.end());
    return found;
  }

  Emitter& emitter_;
  const Activity& activity_;
  std::unordered_map<const Value*, Value*> tangents_;
  std::unordered_map<std::size_t, std::size_t> mirrors_;
};

}  // namespace

std::vector<Value*> add_tangents(ir::Graph& graph, ir::Region& region, std::size_t first,
                                 std::span<Value* const> inputs, std::span<Value* const> tangents,
                                 std::span<Value* const> outputs, ir::Location location) {
  const Nodes nodes(region.nodes.begin() + static_cast<std::ptrdiff_t>(first), region.nodes.end());
  Activity activity(nodes, inputs, outputs);
  while (inline_plain_calls(graph, nodes, activity)) activity = Activity(nodes, inputs, outputs);
  region.nodes.resize(first);
  Emitter emitter(graph, region.nodes, location);
  Linearisation linearisation(emitter, activity);
  for (std::size_t i = 0; i < inputs.size(); ++i) linearisation.set_tangent(inputs[i], staged(tangents[i]));
  linearisation.emit(nodes);
  std::vector<Value*> found;
  for (Value* output : outputs) found.push_back(linearisation.tangent_or_zeros(output));
  return found;
}

}  // namespace graph::autodiff
