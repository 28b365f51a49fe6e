#include "ir/verifier.h"

#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "core/raise.h"
#include "graph/error.hpp"
#include "ir/collective.h"
#include "ir/text.h"

namespace graph::ir {
namespace {

std::vector<Type> types_of(std::span<Value* const> values) {
  std::vector<Type> types;
  types.reserve(values.size());
  for (const Value* value : values) types.push_back(value->type);
  return types;
}

std::size_t expected_regions(Op op) {
  if (op == Op::branch) return 2;
  return has_regions(op) ? 1 : 0;
}

class Verifier {
 public:
  explicit Verifier(const Graph& graph) : graph_(graph), values_(graph.value_count()) {}

  void run() { verify_region(graph_.body, nullptr); }

 private:
  struct Definition {
    const Value* value = nullptr;
    bool visible = false;
  };

  template <class... Parts>
  [[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) const {
    std::string place;
    if (node_ != nullptr) {
      place = detail::concatenate(op_name(node_->op), " at ", node_->location.file, ':', node_->location.line, ": ");
    }
    throw InternalError(detail::concatenate("invalid graph '", graph_.name, "': ", place, parts...));
  }

  void define(std::span<Value* const> values, const Node* owner) {
    for (const Value* value : values) {
      if (value == nullptr || value->id >= values_.size()) fail("defines a value that is not the graph's");
      if (value->node != owner) fail("defines a value that names another node as its own");
      if (values_[value->id].value != nullptr) fail("defines a value twice");
      values_[value->id] = {value, true};
    }
  }

  void hide(std::span<Value* const> values) {
    for (const Value* value : values) values_[value->id].visible = false;
  }

  void verify_region(const Region& region, const Node* owner) {
    node_ = owner;
    if (region.nodes.empty() || !is_terminator(region.nodes.back()->op)) fail("a region does not end in a terminator");
    define(region.arguments, nullptr);
    if (owner != nullptr) verify_arguments(*owner, region);
    for (const Node* const& node : region.nodes) {
      node_ = node;
      if (is_terminator(node->op) && &node != &region.nodes.back()) fail("a terminator is not last in its region");
      verify_node(*node);
      if (has_regions(node->op)) {
        enclosing_.insert(node);
        for (const Region& nested : node->regions) verify_region(nested, node);
        enclosing_.erase(node);
        node_ = node;
      }
      define(node->results, node);
    }
    hide(region.arguments);
    for (const Node* node : region.nodes) hide(node->results);
  }

  void verify_arguments(const Node& owner, const Region& region) const {
    if (owner.op == Op::loop) {
      expect_types(owner, types_of(region.arguments), "arguments");
    } else if (!region.arguments.empty()) {
      fail("only a loop's region has arguments");
    }
  }

  [[gnu::noinline]] void verify_node(const Node& node) {
    for (const Value* operand : node.operands) {
      const bool known = operand != nullptr && operand->id < values_.size() && values_[operand->id].value == operand;
      if (!known || !values_[operand->id].visible) fail("uses a value that is not defined here");
    }
    if (node.regions.size() != expected_regions(node.op)) fail("has ", node.regions.size(), " regions");
    if (enclosing_.contains(&node)) fail("contains itself");
    constexpr OpSet kEffectsWithResults{Op::host_call, Op::read_memory, Op::map};
    if (is_collective(node.op)) return verify_collective(node);
    const bool gives_nothing = is_terminator(node.op) || (is_effect(node.op) && !kEffectsWithResults.contains(node.op));
    if (gives_nothing && !node.results.empty()) fail("has results");
    const bool calls = node.op == Op::call || node.op == Op::map;
    if (calls != (node.callee != nullptr)) fail(calls ? "has no callee" : "has a callee");
    if (node.target != nullptr && node.op != Op::leave && node.op != Op::repeat) fail("has a target");
    if (is_primitive(node.op)) return verify_primitive(node);

    switch (node.op) {
      case Op::constant:
        expect_operand_count(node, 0);
        if (!node.constant) fail("has no elements");
        return expect_results(node, {type_of(node.constant)});
      case Op::check:
        expect_condition(node);
        return verify_effect(node.effect, node.operands.size() - 1);
      case Op::print:
      case Op::host_call:
      case Op::store:
        return verify_effect(node.effect, node.operands.size());
      case Op::read_memory:
      case Op::write_memory:
        return verify_memory_access(node);
      case Op::push:
      case Op::pop:
        return verify_stack_use(node);
      case Op::branch:
        expect_condition(node);
        return expect_operand_count(node, 1);
      case Op::block:
      case Op::unreachable:
        return expect_operand_count(node, 0);
      case Op::loop:
        return;
      case Op::leave:
      case Op::repeat:
        return verify_jump(node);
      case Op::finish:
        return expect_types(node, graph_.result_types, "graph results");
      case Op::map: {
        std::vector<Type> inputs = types_of(node.callee->body->body.arguments);
        inputs.insert(inputs.begin() + 2, {boolean, {}});
        return expect_types(node, inputs, "map's inputs");
      }
      case Op::call: {
        const Graph& body = *node.callee->body;
        std::vector<Type> inputs = types_of(body.body.arguments);
        if (node.operands.size() == inputs.size() + body.result_types.size())
          inputs.insert(inputs.end(), body.result_types.begin(), body.result_types.end());
        expect_types(node, inputs, "callee's inputs");
        return expect_results(node, body.result_types);
      }
      default:
        fail_for_lack_of_entry("the verifier", node.op);
    }
  }

  void verify_primitive(const Node& node) const {
    const OpDef& primitive = definition(node.op);
    std::vector<Type> inferred;
    try {
      while (inferred.size() < primitive.results) {
        inferred.push_back(primitive.infer(types_of(node.operands), node.attributes, inferred.size()));
      }
    } catch (const Error& error) {
      fail("breaks its type rule: ", error.what());
    }
    expect_results(node, inferred);
  }

  void verify_collective(const Node& node) const {
    const Collective collective = Collective::of(node.attributes);
    if (node.operands.size() < collective.peers()) fail("lacks a peer");
    std::vector<Type> results = types_of(node.operands);
    for (std::size_t peer = 0; peer < collective.peers(); ++peer, results.pop_back()) {
      if (results.back() != Type{i64, {}}) fail("has a peer that is no 0-d i64");
    }
    for (Type& result : results) result.shape = collective.result_shape(result.shape);
    if (reports_failure(node)) results.push_back({boolean, {}});
    expect_results(node, results);
  }

  void verify_effect(const Effect& effect, std::size_t value_count) const {
    if (effect.destinations.size() > value_count) fail("has more destinations than values");
    for (const auto& piece : effect.message) {
      const Shown* shown = std::get_if<Shown>(&piece);
      if (shown != nullptr && shown->value >= value_count - effect.destinations.size()) {
        fail("its message shows a value that it lacks");
      }
    }
  }

  void verify_memory_access(const Node& node) const {
    const bool reads = node.op == Op::read_memory;
    if (reads && node.results.size() != 1) fail("has ", node.results.size(), " results");
    const Type integer{i64, {}};
    std::vector expected{integer, integer};
    if (!reads) {
      expect_operand_count(node, 3);
      expected.push_back(node.operands.back()->type);
    } else if (!node.result()->type.shape.empty()) {
      expected.push_back(integer);
    }
    expect_types(node, expected, "parts of an access");
  }

  void verify_stack_use(const Node& node) {
    const bool pushes = node.op == Op::push;
    expect_operand_count(node, pushes ? 1 : 0);
    if (node.results.size() != (pushes ? 0 : 1)) fail("has ", node.results.size(), " results");
    if (node.stack >= graph_.stack_count) fail("uses a stack that is not the graph's");
    const Type& type = (pushes ? node.operands.front() : node.result())->type;
    const Type& held = stack_types_.try_emplace(node.stack, type).first->second;
    if (type != held) fail("has ", type, " for a stack of ", held);
  }

  void verify_jump(const Node& node) const {
    if (!enclosing_.contains(node.target)) fail("its target does not enclose it");
    if (node.op == Op::leave) return expect_types(node, types_of(node.target->results), "target results");
    if (node.target->op != Op::loop) fail("its target is not a loop");
    expect_types(node, types_of(node.target->regions.front().arguments), "loop arguments");
  }

  void expect_operand_count(const Node& node, std::size_t count) const {
    if (node.operands.size() != count) fail("has ", node.operands.size(), " operands, not ", count);
  }

  void expect_condition(const Node& node) const {
    if (node.operands.empty() || node.operands.front()->type != Type{boolean, {}}) {
      fail("its condition is not a 0-d boolean");
    }
  }

  void expect_results(const Node& node, const std::vector<Type>& types) const {
    if (node.results.size() != types.size()) fail("has ", node.results.size(), " results, not ", types.size());
    for (std::size_t i = 0; i < types.size(); ++i) {
      if (node.results[i]->type != types[i]) fail("its result is ", node.results[i]->type, ", not ", types[i]);
    }
  }

  void expect_types(const Node& node, const std::vector<Type>& types, const char* what) const {
    if (node.operands.size() != types.size())
      fail("has ", node.operands.size(), " operands for ", types.size(), ' ', what);
    for (std::size_t i = 0; i < types.size(); ++i) {
      const Type& given = node.operands[i]->type;
      if (given != types[i]) fail("operand ", i, " is ", given, " where the ", what, " have ", types[i]);
    }
  }

  const Graph& graph_;
  std::vector<Definition> values_;
  std::unordered_set<const Node*> enclosing_;
  std::unordered_map<std::size_t, Type> stack_types_;
  const Node* node_ = nullptr;
};

}  // namespace

void verify(const Graph& graph) { Verifier(graph).run(); }

}  // namespace graph::ir
