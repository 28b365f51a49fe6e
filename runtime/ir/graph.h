// The graph: SSA with nested regions. A value may be used after its definition, in its region and those nested there.
//
//   constant     One result, `constant`.
//   print        Hands its operands to the host.
//   store        The same. It writes the caller's state.
//   host_call    The same. It runs the user's code, which gives it its results.
//   read_memory  (address, offset in bytes) -> the number there in the host's memory. With a count, a 1-d tensor.
//   write_memory (address, offset in bytes, a number or a 1-d tensor).
//   check        When its first operand (a 0-d boolean) is false, hands the others to the host and ends the run.
//   call         Runs `callee` on its operands. Any further operands are its results, which are known already. The
//                first pass inlines it, once its gradients have been taken.
//   map          (count, length, is optional, ...) -> how many of the first rows it has filled, and tables. For each
//                piece of `length` rows below `count`, on any thread, `callee` takes the piece's bounds and the other
//                operands, and gives its rows. A piece that fails a check fills none, and an optional map need not fill
//                any. Only `batching/run_ahead.h` makes one, for the JIT.
//   push         Puts its operand on `stack`. A run has its own stacks, each of one type, and empty at first.
//   pop          Takes its one result off `stack`, which is not empty.
//   block        Runs its one region.
//   branch       Runs the first of two regions when its operand (a 0-d boolean) is true, and else the second.
//   loop         Runs its one region, with its operands as the region's arguments.
//
// Every region ends in one terminator:
//
//   leave        Jumps to just after `target`, any enclosing block, branch or loop. Operands become its results.
//   repeat       Jumps to the start of `target`, any enclosing loop. Operands become its arguments, all at once.
//   finish       Ends the run, from any depth. Operands are the graph's results.
//   unreachable  Follows a node that nothing leaves, or a check that always fails.
//
// Effects, pushes and pops happen in the order of their nodes.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ir/effect.h"
#include "ir/registry.h"

namespace graph::ir {

class Graph;
struct Node;

/// A line of the user's source. `file` points to static text.
struct Location {
  const char* file = "";
  int line = 0;
};

struct Value {
  Type type;
  Node* node = nullptr;  ///< The node that this is a result of, or null for a region's argument.
  std::size_t id = 0;    ///< Dense within the graph, for tables.
  /// Of an open type: its shape with names. See `ir/sizes.h`.
  const Dims* dims = nullptr;
};

struct Region {
  std::vector<Value*> arguments;
  std::vector<Node*> nodes;
};

/// What a `call` runs, with its own rules.
struct Callee {
  /// No pass has run on it. Only its last node is a `finish`.
  std::shared_ptr<const Graph> body;
  /// Takes the operands, the results, and the cotangents of those results that can have one. Gives the cotangents of
  /// the operands that can. Without it, a backward pass runs the body again, and so saves none of the values inside.
  std::shared_ptr<const Callee> vjp{};
};

struct Node {
  Op op = Op::unreachable;
  std::vector<Value*> operands;
  std::vector<Value*> results;
  Attributes attributes;
  Array constant;
  Effect effect;
  std::shared_ptr<const Callee> callee;
  std::vector<Region> regions;
  Node* target = nullptr;
  std::size_t stack = 0;
  bool stops_gradient = false;  ///< Of a primitive. It means nothing once the passes have run.
  Location location;

  Value* result() const { return results.front(); }
};

/// Owns every node and value made through it, whether or not a region still lists them.
class Graph {
 public:
  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  /// A node without results, in no region yet, with as many empty regions as its op has.
  Node* make_node(Op op, std::vector<Value*> operands, Location location);
  /// A primitive with its results, typed by its definition.
  Node* make_primitive(Op op, std::vector<Value*> operands, const Attributes& attributes, Location location);
  /// With its results.
  Node* make_call(std::shared_ptr<const Callee> callee, std::vector<Value*> operands, Location location);
  Node* make_constant(Array constant, Location location);
  Value* add_result(Node& node, const Type& type);
  Value* add_argument(Region& region, const Type& type);
  void set_dims(Value& value, const Dims& dims) { value.dims = &dims_.emplace_back(dims); }

  /// One more than the largest `Value::id`.
  std::size_t value_count() const { return values_.size(); }

  std::string name;
  Region body;  ///< Its arguments are the inputs.
  std::vector<Type> result_types;
  std::size_t stack_count = 0;
  /// The positions of inputs of fixed sizes that callers hand over, so that a run may change them in place.
  std::vector<std::size_t> own_inputs;
  /// Whether checks in front of each primitive see to what it assumes of open dimensions. A file need not have them.
  bool checks_its_sizes = true;
  std::deque<std::string> texts;  ///< In a graph from a file, what is static text in others.

 private:
  Value* make_value(const Type& type, Node* node);

  std::deque<Node> nodes_;
  std::deque<Value> values_;
  std::deque<Dims> dims_;
};

/// Calls `visit(node)` for each node of a region, and for a node's own regions right after it.
template <class Visitor>
void for_each_node(const Region& region, Visitor&& visit) {
  for (Node* node : region.nodes) {
    visit(*node);
    for (const Region& nested : node->regions) for_each_node(nested, visit);
  }
}

inline bool accesses_memory(Op op) { return op == Op::read_memory || op == Op::write_memory; }

/// A cast from a narrow dtype. Reading its operand again is quicker than reading its result, which is larger.
inline bool widens(const Node& node) {
  return node.op == Op::cast && detail::is_narrow(node.operands[0]->type.dtype) &&
         dtype_size(node.operands[0]->type.dtype) < dtype_size(node.attributes.dtype);
}

/// What a `leave` or `repeat` gives its operands to.
inline const std::vector<Value*>& receivers(const Node& jump) {
  return jump.op == Op::leave ? jump.target->results : jump.target->regions.front().arguments;
}

std::size_t count_nodes(const Region& region);

}  // namespace graph::ir
