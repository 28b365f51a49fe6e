#include "backends/jit/kernels/unrolling.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <algorithm>
#include <vector>

#include "ir/sizes.h"
#include "passes/optimise.h"
#include "passes/patterns.h"
#include "plan/expression.h"

namespace graph::backends::jit {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

constexpr int kMostTrips = 9;
constexpr int kMostDepth = 3;
/// Of a loop once it is unrolled: its nodes, and its instructions for each element.
constexpr std::size_t kMostNodes = 1000;
constexpr int kMostWork = 128;
/// A smaller tensor stays in the first-level cache from one trip to the next.
constexpr std::int64_t kLeastElements = 2048;

bool is_large(const Value* value) { return !plan::is_open(value) && plan::elements(value) >= kLeastElements; }

/// Whether the body is straight code with exits, which reads its large carries only element by element.
bool accumulates(const Node& loop) {
  const ir::Region& body = loop.regions.front();
  llvm::DenseSet<const Value*> carried;
  for (const Value* carry : body.arguments) {
    if (is_large(carry)) carried.insert(carry);
  }
  const auto is_plain = [&](const Node* node) {
    if (node->op == Op::branch) {
      return std::ranges::all_of(node->regions, [](const ir::Region& arm) { return arm.nodes.size() == 1; }) &&
             node->results.empty();
    }
    if (!ir::is_primitive(node->op)) return node->op == Op::constant || node->op == Op::check || node->op == Op::repeat;
    if (ir::has_open_type(*node) || !plan::is_fusible(node->op)) return false;
    if (std::ranges::none_of(node->operands, [&](const Value* each) { return carried.contains(each); })) return true;
    carried.insert(node->result());
    return ir::is_elementwise(node->op);
  };
  return !carried.empty() && std::ranges::all_of(body.nodes, is_plain) && body.nodes.back()->target == &loop;
}

class Unroller {
 public:
  Unroller(ir::Graph& graph, Node& loop) : graph_(graph), loop_(loop) {}

  /// Turns the loop into a block, unless that fails.
  bool run() {
    std::vector<Value*> carries = loop_.operands;
    for (int trip = 0; trip < kMostTrips; ++trip) {
      for (const auto [argument, value] : llvm::zip(loop_.regions.front().arguments, carries))
        copies_[argument] = value;
      Node* jump = copy_trip();
      if (jump == nullptr || nodes_.size() > kMostNodes || work_ > kMostWork) return false;
      if (jump->op == Op::repeat && jump->target == &loop_) {
        carries = jump->operands;
        continue;
      }
      nodes_.push_back(jump);
      loop_.op = Op::block;
      loop_.operands.clear();
      loop_.regions.front() = {{}, std::move(nodes_)};
      return true;
    }
    return false;
  }

 private:
  /// Returns a copy of the jump that ends the trip, or null if only a run can tell which does.
  Node* copy_trip() {
    for (const Node* node : loop_.regions.front().nodes) {
      if (node->op == Op::branch) {
        const std::optional<bool> holds = passes::constant_scalar<bool>(copy_of(node->operands[0]));
        if (!holds) return nullptr;
        const Node* jump = node->regions[*holds ? 0 : 1].nodes.front();
        if (jump->target != node) return copy(*jump);
      } else if (ir::is_terminator(node->op)) {
        return copy(*node);
      } else {
        nodes_.push_back(copy(*node));
        if (!node->results.empty()) copies_[node->result()] = nodes_.back()->result();
      }
    }
    return nullptr;
  }

  Value* copy_of(Value* value) const {
    Value* found = copies_.lookup(value);
    return found != nullptr ? found : value;
  }

  /// Numbers are computed at once where they can be, so that the exits are known.
  Node* copy(const Node& node) {
    if (node.op == Op::constant) return graph_.make_constant(node.constant, node.location);
    std::vector<Value*> operands;
    std::vector<ir::Array> known;
    for (Value* operand : node.operands) {
      const Node* constant = passes::defined_by(operands.emplace_back(copy_of(operand)), Op::constant);
      if (constant != nullptr) known.push_back(constant->constant);
    }
    if (!ir::is_primitive(node.op)) {
      Node* made = graph_.make_node(node.op, std::move(operands), node.location);
      made->effect = node.effect;
      made->target = node.target;
      return made;
    }
    if (known.size() == operands.size() && node.result()->type.shape.empty()) {
      return graph_.make_constant(definition(node.op).evaluate(known, node.attributes, node.result()->type),
                                  node.location);
    }
    if (is_large(node.result())) work_ += definition(node.op).cost;
    return graph_.make_primitive(node.op, std::move(operands), node.attributes, node.location);
  }

  ir::Graph& graph_;
  Node& loop_;
  llvm::DenseMap<const Value*, Value*> copies_;
  std::vector<Node*> nodes_;
  int work_ = 0;
};

}  // namespace

void unroll_accumulations(ir::Graph& graph) {
  for (int depth = 0; depth < kMostDepth; ++depth) {
    std::vector<Node*> loops;
    ir::for_each_node(graph.body, [&](Node& node) {
      if (node.op == Op::loop && accumulates(node)) loops.push_back(&node);
    });
    bool changed = false;
    for (Node* loop : loops) changed |= Unroller(graph, *loop).run();
    if (!changed) return;
    passes::optimise(graph);
  }
}

}  // namespace graph::backends::jit
