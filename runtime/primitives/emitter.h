#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include "operands/interceptor.h"
#include "primitives/vjp.h"

namespace graph::autodiff {

using Nodes = std::vector<ir::Node*>;

/// Makes the nodes of a backward pass, and those that the forward pass gains. It is its thread's interceptor for as
/// long as it lives.
class Emitter final : public ops::Interceptor {
 public:
  Emitter(ir::Graph& owner, Nodes& nodes, ir::Location at) : graph(owner), out(&nodes), location(at) {}

  Operand apply(Op op, std::span<Operand> operands, const ir::Attributes& attributes) override;
  std::vector<Operand> apply_several(Op op, std::span<Operand> operands, const ir::Attributes& attributes) override;
  ir::Value* value_of(const Operand& x);
  /// Measures the open dimensions of a value that has just come from a jump or a stack.
  ir::Value* named(ir::Value* value);
  /// Its open dimensions are 0. A cotangent may lack the zeros at the end of those, until a rule uses it.
  ir::Value* zero_cotangent(const ir::Type& type);
  ir::Node& add(Op op, std::vector<ir::Value*> operands = {});
  void jump(Op op, ir::Node& target, std::vector<ir::Value*> operands = {});
  /// Adds a branch, and has `taken` fill its first side, which must end in a jump.
  template <class Code>
  void when(const Operand& condition, const Code& taken) {
    ir::Node& branch = add(Op::branch, {value_of(condition)});
    into(branch.regions[0].nodes, taken);
    into(branch.regions[1].nodes, [&] { jump(Op::leave, branch); });
  }

  /// A branch that gives one of two values of one shape.
  Operand choose(const Operand& condition, const Operand& if_true, const std::function<Operand()>& if_false);

  std::size_t new_stack() { return graph.stack_count++; }
  void push(std::size_t stack, ir::Value* value) { add(Op::push, {value}).stack = stack; }
  ir::Value* pop(std::size_t stack, const ir::Type& type);

  /// Runs `code` with its nodes going elsewhere.
  template <class Code>
  void into(Nodes& nodes, const Code& code) {
    Nodes* const outer = std::exchange(out, &nodes);
    code();
    out = outer;
  }
  /// What `insert_all` will put around a node.
  Nodes& before(const ir::Node& node) { return before_[&node]; }
  Nodes& after(const ir::Node& node) { return after_[&node]; }
  /// Does so for the nodes from `first` on, and within them.
  void insert_all(Nodes& nodes, std::size_t first = 0);

  ir::Graph& graph;
  Nodes* out;
  ir::Location location;

 private:
  std::unordered_map<const ir::Node*, Nodes> before_, after_;
  ops::Interception interception_{this};
};

inline Operand staged(ir::Value* value) { return {{}, value}; }

}  // namespace graph::autodiff
