#include "trace/control/resumption.h"

#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "graph/error.hpp"
#include "ir/sizes.h"

namespace graph::trace {
namespace {

using ir::Node;
using ir::Op;
using ir::Region;
using ir::Value;

/// A node by its region. Each step of a path lies in the node of the step before.
struct Step {
  const Region* region;
  std::size_t index;

  Node* node() const { return region->nodes[index]; }
};

struct Call {
  std::vector<Step> path;
  int label;
  std::vector<Value*> saved{};
  std::size_t first_stack = 0;  ///< Each saved value has its own.
};

class Resumptions {
 public:
  Resumptions(ir::Graph& graph, const RecursiveLoop& loop) : graph_(graph), loop_(loop) {}

  void add() {
    Region& body = loop_.node->regions.front();
    std::vector<Step> path;
    survey(body, path);
    // A copy that is thrown away shows what each call has to save.
    for (Call& call : calls_) {
      Region unused;
      resume(call, unused);
      call.first_stack = std::exchange(graph_.stack_count, graph_.stack_count + call.saved.size());
    }
    knows_saved_ = true;
    Region tests;
    for (Call& call : calls_) {
      Value* is_due =
          ir::add_primitive(graph_, tests.nodes, Op::equal, {loop_.label, label_of(call, tests)}, {}, where());
      Node* test = add_node(tests, Op::branch, {is_due});
      resume(call, test->regions[0]);
      add_node(test->regions[1], Op::leave, {})->target = test;
    }
    for (const Call& call : calls_) {
      Region pushes;
      save(call, pushes, [](Value* value) { return value; });
      std::vector<Node*>& nodes = call.path.back().node()->regions[0].nodes;
      nodes.insert(nodes.begin(), pushes.nodes.begin(), pushes.nodes.end());
    }
    body.nodes.insert(body.nodes.begin() + static_cast<std::ptrdiff_t>(loop_.head), tests.nodes.begin(),
                      tests.nodes.end());
  }

 private:
  ir::Location where() const { return loop_.node->location; }

  Node* add_node(Region& region, Op op, std::vector<Value*> operands) {
    return region.nodes.emplace_back(graph_.make_node(op, std::move(operands), where()));
  }

  Value* label_of(const Call& call, Region& region) {
    return region.nodes.emplace_back(graph_.make_constant(ir::Array::scalar(call.label), where()))->result();
  }

  void survey(const Region& region, std::vector<Step>& path) {
    inner_values_.insert(region.arguments.begin(), region.arguments.end());
    for (std::size_t index = 0; index < region.nodes.size(); ++index) {
      const Node* node = region.nodes[index];
      inner_values_.insert(node->results.begin(), node->results.end());
      path.push_back({&region, index});
      if (loop_.calls.contains(node)) {
        positions_[node] = calls_.size();
        calls_.push_back({path, static_cast<int>(calls_.size()) + 1});
      }
      for (const Region& nested : node->regions) survey(nested, path);
      path.pop_back();
    }
  }

  template <class Use>
  void save(const Call& call, Region& region, const Use& use) {
    for (std::size_t i = 0; i < call.saved.size(); ++i)
      add_node(region, Op::push, {use(call.saved[i])})->stack = call.first_stack + i;
    add_node(region, Op::push, {label_of(call, region)})->stack = loop_.labels;
  }

  void resume(Call& call, Region& region) {
    resumed_ = &call;
    start_ = {};
    copies_.clear();
    restored_.clear();
    leaves_.clear();
    repeats_.clear();
    for (std::size_t i = 0; i < call.saved.size(); ++i) restore(call.saved[i], call.first_stack + i);
    copy_rest(call.path, region);
    region.nodes.insert(region.nodes.begin(), start_.nodes.begin(), start_.nodes.end());
  }

  Value* restore(const Value* value, std::size_t stack) {
    Node* pop = add_node(start_, Op::pop, {});
    pop->stack = stack;
    Value* popped = graph_.add_result(*pop, value->type);
    ir::name_dimensions(graph_, start_.nodes, *popped, ir::Dims(value->type.shape), where());
    return restored_[value] = popped;
  }

  /// The value in the copy. One that the trip made before the call has to be saved.
  Value* use(Value* value) {
    if (const auto copy = copies_.find(value); copy != copies_.end()) return copy->second;
    if (const auto popped = restored_.find(value); popped != restored_.end()) return popped->second;
    if (!inner_values_.contains(value)) return value;
    if (value->node != nullptr && value->node->op == Op::constant)
      return restored_[value] =
                 start_.nodes.emplace_back(graph_.make_constant(value->node->constant, where()))->result();
    if (knows_saved_) throw InternalError("a recursive call has not saved a value");
    resumed_->saved.push_back(value);
    return restore(value, 0);
  }

  /// Runs from the return of the call at the path's end to the end of the path's first region.
  void copy_rest(std::span<const Step> path, Region& to) {
    const Node& around = *path.front().node();
    Node* block = add_node(to, Op::block, {});
    Region& inside = block->regions.front();
    leaves_[&around] = block;
    if (path.size() == 1) {
      copy_nodes(around.regions[1], 0, inside);
    } else if (around.op != Op::loop) {
      copy_rest(path.subspan(1), inside);
    } else {
      // The rest of this trip, and then the loop from its next one on.
      Node* trip = repeats_[&around] = add_node(inside, Op::block, {});
      copy_rest(path.subspan(1), trip->regions.front());
      for (const Value* each : around.regions.front().arguments) graph_.add_result(*trip, each->type);
      Node* loop = repeats_[&around] = add_node(inside, Op::loop, trip->results);
      copy_region(around.regions.front(), loop->regions.front());
      add_node(inside, Op::unreachable, {});
    }
    for (Value* result : around.results) copies_[result] = graph_.add_result(*block, result->type);
    copy_nodes(*path.front().region, path.front().index + 1, to);
    copy_names(around.results);
  }

  void copy_region(const Region& from, Region& to) {
    for (Value* argument : from.arguments) copies_[argument] = graph_.add_argument(to, argument->type);
    copy_nodes(from, 0, to);
    copy_names(from.arguments);
  }

  void copy_nodes(const Region& from, std::size_t first, Region& to) {
    const auto nodes = std::span(from.nodes).subspan(first);
    for (const Node* node : nodes) to.nodes.push_back(copy(*node));
    for (const Node* node : nodes) copy_names(node->results);
  }

  /// After their region, since a value may come before the nodes that measure it.
  void copy_names(std::span<Value* const> values) {
    for (const Value* value : values) {
      if (value->dims == nullptr) continue;
      ir::Dims dims = *value->dims;
      for (ir::Dim& each : dims) {
        if (each.is_open() && each.name() != nullptr) each = ir::Dim::named(use(each.name())).at_most(each.bound());
      }
      graph_.set_dims(*copies_.at(value), dims);
    }
  }

  Node* copy(const Node& from) {
    Node* to = graph_.make_node(from.op, {}, from.location);
    *to = from;
    to->results.clear();
    for (Region& each : to->regions) each = {};
    if (!loop_.arrivals.contains(from.target)) {
      for (Value*& operand : to->operands) operand = use(operand);
    }
    const auto& labels = from.op == Op::repeat ? repeats_ : leaves_;
    if (const auto label = labels.find(from.target); label != labels.end()) to->target = label->second;
    if (from.op == Op::repeat && to->target->op == Op::block) to->op = Op::leave;
    if (ir::has_regions(from.op)) leaves_[&from] = repeats_[&from] = to;
    if (knows_saved_ && loop_.calls.contains(&from))
      save(calls_[positions_.at(&from)], to->regions[0], [&](Value* value) { return use(value); });
    for (std::size_t i = 0; i < from.regions.size(); ++i) copy_region(from.regions[i], to->regions[i]);
    for (Value* result : from.results) copies_[result] = graph_.add_result(*to, result->type);
    return to;
  }

  ir::Graph& graph_;
  const RecursiveLoop& loop_;
  std::vector<Call> calls_;
  std::unordered_map<const Node*, std::size_t> positions_;
  std::unordered_set<const Value*> inner_values_;
  bool knows_saved_ = false;

  // Of the copy that is being made.
  Call* resumed_ = nullptr;
  Region start_;
  std::unordered_map<const Value*, Value*> copies_, restored_;
  std::unordered_map<const Node*, Node*> leaves_, repeats_;
};

}  // namespace

void add_resumptions(ir::Graph& graph, const RecursiveLoop& loop) { Resumptions(graph, loop).add(); }

}  // namespace graph::trace
