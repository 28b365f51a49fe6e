#include "call/detach.h"

#include <map>
#include <set>
#include <utility>

#include "call/ports.h"
#include "core/raise.h"
#include "operands/access.h"
#include "operands/operand.h"
#include "passes/optimise.h"

namespace graph::saved {
namespace {

using detail::concatenate;
using ir::Op;

class Detacher {
 public:
  Detacher(std::unique_ptr<ir::Graph> graph, const trace::TracedCall& call, const trace::Signature& signature,
           const staging::Definition& function)
      : graph_(*graph), call_(call), signature_(signature), place_{function.file, function.line} {
    for (const trace::Leaf& leaf : signature.leaves()) add_leaf(leaf);
    made_.model.graph = std::move(graph);
    for (std::size_t i = 0; i < call.input_leaves.size(); ++i) traced_[call.input_leaves[i]] = graph_.body.arguments[i];
  }

  Snapshot run(std::span<const staging::Root> arguments, std::span<const Tensor> given) && {
    const auto creates = [](const auto& step) { return std::holds_alternative<trace::Footprint::Creation>(step); };
    if (std::ranges::any_of(call_.footprint.steps, creates))
      fail(place_, "it makes its state on its first call; call it once before tracing it");
    const auto holds = [](const auto& step) { return std::holds_alternative<trace::Footprint::Hold>(step); };
    if (std::ranges::any_of(call_.footprint.steps, holds))
      fail(place_, "it engages or empties an optional of its caller's; keep the value and a bool instead");
    graph_.body.arguments.clear();
    for (const staging::Root& root : arguments) {
      const bool has_given = !root.is_implicit && !given.empty();
      add_inputs(root, has_given ? detail::raw_contents(given.front()) : detail::Contents{});
      if (has_given) given = given.subspan(1);
    }
    if (!given.empty()) fail(place_, kReachedIndirectly);
    for (const staging::Root& global : call_.globals) add_inputs(global, {}, /*is_state=*/true);
    add_unlisted_state();
    if (call_.result) result_ = result_leaves_of(call_.result->prototype().object());
    if (result_.has_list) fail(place_, "it returns a TensorList; return its stack");
    if (result_.refers_to_object) fail(place_, "its result refers to an object of its caller's; return a copy");
    add_variables();
    arrange_results();
    detach_effects(graph_.body);
    add_guards();
    require_equal_sizes();
    graph_.body.nodes.insert(graph_.body.nodes.begin(), prologue_.begin(), prologue_.end());
    passes::optimise(graph_, /*keeps_einsums=*/true);
    return std::move(made_);
  }

 private:
  template <class... Parts>
  [[noreturn]] void fail(const ir::Location& at, const Parts&... parts) const {
    detail::raise(at.file, ':', at.line, ": trace: ", graph_.name, " cannot become a graph of its own: ", parts...);
  }

  std::size_t add_leaf(const trace::Leaf& leaf) {
    const auto [position, is_new] = positions_.try_emplace(leaf.address, leaves_.size());
    if (is_new) leaves_.push_back(leaf);
    return position->second;
  }

  /// One past the last for an address that is no leaf's.
  std::size_t position_of(const void* leaf) const {
    return positions_.contains(leaf) ? positions_.at(leaf) : leaves_.size();
  }

  /// What the trace reached in a way that no root's walk does, as by a cast to a derived class.
  void add_unlisted_state() {
    for (std::size_t leaf = 0; leaf < signature_.leaves().size(); ++leaf) {
      const std::string name = concatenate(call_.footprint.leaf_subjects[leaf].root, ".state", leaf);
      if (names_.emplace(leaf, name).second) state_.push_back(leaf);
    }
  }

  static bool is_weak(const trace::Leaf& leaf) { return !leaf.number && detail::raw_contents(leaf.tensor()).weak; }

  void add_argument(std::size_t leaf, const ir::Array& value) {
    const auto traced = traced_.find(leaf);
    if (traced != traced_.end()) return graph_.body.arguments.push_back(traced->second);
    traced_[leaf] = graph_.add_argument(graph_.body, ir::type_of(value));
  }

  static bool holds(const trace::Leaf& leaf, const detail::Contents& given) {
    const ir::Array own = leaf.contents();
    return own && own.identical(leaf.number ? ops::cast(given, own.dtype()).array : given.array);
  }

  void add_inputs(const staging::Root& root, const detail::Contents& given, bool is_state = false) {
    const std::vector<NamedLeaf> leaves = leaves_of(root, is_state || root.is_implicit, reached_);
    // A parameter that the function never reads is not walked.
    if (leaves.empty() && given.array) {
      made_.model.inputs.push_back({root.name, given.weak});
      graph_.add_argument(graph_.body, ir::type_of(given.array));
    }
    if (leaves.size() == 1 && given.array && !holds(leaves[0].leaf, given)) fail(place_, kReachedIndirectly);
    std::set<std::size_t> seen;
    for (const NamedLeaf& each : leaves) {
      const std::size_t leaf = add_leaf(each.leaf);
      if (!seen.insert(leaf).second) continue;
      if (!names_.emplace(leaf, each.name).second) {
        // A trace takes them for one tensor, but a call of the graph gives each input apart.
        if (!each.is_of_list && (!each.is_state || inputs_.contains(leaf)))
          fail(place_, "'", names_.at(leaf), "' and '", each.name, "' are one object; pass a copy");
        continue;
      }
      if (each.is_of_list) {
        if (traced_.contains(leaf) || is_written(leaf))
          fail(place_, "it uses the list '", each.name, "' of its caller's; pass a tensor");
      } else if (each.is_state) {
        state_.push_back(leaf);
      } else if (each.leaf.contents()) {
        made_.model.inputs.push_back({each.name, is_weak(each.leaf)});
        inputs_.insert(leaf);
        add_argument(leaf, each.leaf.contents());
      }
    }
  }

  bool is_written(std::size_t leaf) const {
    return std::ranges::find(call_.written_leaves, leaf) != call_.written_leaves.end();
  }

  bool is_returned(std::size_t leaf) const {
    return std::ranges::count(result_.leaves, leaves_[leaf].address, &trace::Leaf::address) != 0;
  }

  void add_variables() {
    for (const std::size_t leaf : state_) {
      if (!traced_.contains(leaf) && !is_written(leaf) && !is_returned(leaf)) continue;
      const trace::Leaf& own = leaves_[leaf];
      if (!own.contents()) fail(place_, "'", names_.at(leaf), "' has no value yet");
      variables_[leaf] = made_.values.size();
      made_.model.variables.push_back({names_.at(leaf), is_weak(own)});
      add_argument(leaf, made_.values.emplace_back(own.contents()));
    }
  }

  void require_same_type(const ir::Location& at, std::size_t leaf, const ir::Type& type) const {
    const ir::Type& before = made_.model.variable_type(variables_.at(leaf));
    if (type != before) fail(at, "it changes '", names_.at(leaf), "' from ", before, " to ", type);
  }

  /// The result's values, then those of the inputs that it writes, and last those of the variables.
  void arrange_results() {
    ir::Node& end = *graph_.body.nodes.back();
    if (end.op != Op::finish) fail(end.location, "it never returns");
    const std::vector<ir::Value*> all = std::exchange(end.operands, {});
    const std::size_t returned = all.size() - call_.destinations.size();
    Model& model = made_.model;
    const auto add_output = [&](ir::Value* value, bool weak) {
      model.outputs.push_back({"out" + std::to_string(model.outputs.size()), weak});
      end.operands.push_back(value);
    };
    std::map<std::size_t, std::size_t> in_order;
    for (std::size_t i = 0; i < call_.destinations.size(); ++i) in_order[call_.destinations[i].leaf] = i;
    std::size_t own_leaves = 0, own_values = 0;
    for (const trace::Leaf& each : result_.leaves) {
      const std::size_t leaf = position_of(each.address);
      if (leaf == leaves_.size()) {
        if (const auto& form = call_.result->leaves()[own_leaves++]) add_output(all[own_values++], form->traits().weak);
      } else if (const auto written = in_order.find(leaf); written != in_order.end()) {
        add_output(all[returned + written->second], call_.destinations[written->second].traits.weak);
      } else if (is_written(leaf)) {
        fail(place_, "the type of '", names_.at(leaf), "' depends on its path");
      } else if (traced_.contains(leaf)) {
        add_output(traced_.at(leaf), is_weak(each));
      }
    }
    for (const auto [leaf, i] : in_order) {
      if (!variables_.contains(leaf)) add_output(all[returned + i], call_.destinations[i].traits.weak);
    }
    for (const auto [leaf, i] : in_order) {
      if (!variables_.contains(leaf)) continue;
      require_same_type(place_, leaf, all[returned + i]->type);
      model.written.push_back(variables_.at(leaf));
      end.operands.push_back(all[returned + i]);
    }
    graph_.result_types.clear();
    for (const ir::Value* result : end.operands) graph_.result_types.push_back(result->type);
  }

  void detach_effects(ir::Region& region) {
    std::erase_if(region.nodes, [](const ir::Node* node) { return node->effect.makes_exception; });
    for (ir::Node* node : region.nodes) {
      for (ir::Region& nested : node->regions) detach_effects(nested);
      if (node->op == Op::host_call) {
        fail(node->location,
             node->results.empty() ? "host_call runs code of this program" : "host_value runs code of this program");
      }
      if (std::exchange(node->effect.raise, nullptr)) {
        node->effect.message = {
            concatenate(node->location.file, ':', node->location.line, ": ", graph_.name, " threw an exception here")};
      }
      keep_only_variables(*node);
    }
  }

  /// A run that fails has no outputs, so what it wrote to its inputs is lost.
  void keep_only_variables(ir::Node& node) {
    const std::vector<ir::Destination> all = std::exchange(node.effect.destinations, {});
    const std::vector<ir::Value*> values(node.operands.end() - std::ssize(all), node.operands.end());
    node.operands.resize(node.operands.size() - all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (variables_.contains(all[i].leaf)) {
        require_same_type(node.location, all[i].leaf, values[i]->type);
        node.effect.destinations.push_back({variables_.at(all[i].leaf)});
        node.operands.push_back(values[i]);
      } else if (node.op == Op::store) {
        fail(node.location, "the type of '", names_.at(all[i].leaf), "' depends on its path");
      }
    }
  }

  ir::Value* add(Op op, std::vector<ir::Value*> operands, const ir::Attributes& attributes = {}) {
    return prologue_.emplace_back(graph_.make_primitive(op, std::move(operands), attributes, place_))->result();
  }
  ir::Value* constant(const ir::Array& value) {
    return prologue_.emplace_back(graph_.make_constant(value, place_))->result();
  }

  void require(ir::Value* holds, const std::string& message) {
    ir::Node* check = prologue_.emplace_back(graph_.make_node(Op::check, {holds}, place_));
    check->effect.message = {concatenate(place_.file, ':', place_.line, ": ", graph_.name, ": ", message)};
  }

  /// What would make the function trace again makes the graph throw.
  void add_guards() {
    std::vector<ir::Value*> values;
    for (const trace::Guards::Step& step : call_.guards.steps()) {
      std::vector<ir::Value*> operands;
      for (const std::size_t operand : step.operands) operands.push_back(values[operand]);
      if (step.op == Op::size) operands = {traced_.at(*step.leaf)};
      if (step.op == Op::constant) {
        values.push_back(step.leaf ? traced_.at(*step.leaf) : constant(step.traced));
      } else {
        values.push_back(add(step.op, std::move(operands), step.attributes));
      }
    }
    for (const std::size_t guarded : call_.guards.guarded_steps()) {
      const trace::Guards::Step& step = call_.guards.steps()[guarded];
      if (!step.leaf) continue;
      ir::Value *value = values[guarded], *traced = constant(step.traced);
      ir::Value* both_nan =
          add(Op::bit_and, {add(Op::not_equal, {value, value}), add(Op::not_equal, {traced, traced})});
      require(add(Op::bit_or, {add(Op::equal, {value, traced}), both_nan}),
              "'" + names_.at(*step.leaf) +
                  "' decided a shape or a branch on the host when it was traced, and this value decides otherwise");
    }
  }

  void require_equal_sizes() {
    const auto size_of = [&](std::size_t leaf, std::size_t axis) {
      return add(Op::size, {traced_.at(leaf)}, {.axis = static_cast<int>(axis)});
    };
    for (const trace::Footprint::Step& step : call_.footprint.steps) {
      const auto* sizes = std::get_if<trace::Footprint::EqualSizes>(&step);
      if (sizes == nullptr) continue;
      require(add(Op::equal, {size_of(sizes->other_leaf, sizes->other_axis), size_of(sizes->leaf, sizes->axis)}),
              concatenate("axis ", sizes->axis, " of '", names_.at(sizes->leaf), "' must be as long as axis ",
                          sizes->other_axis, " of '", names_.at(sizes->other_leaf), "'"));
    }
  }

  Snapshot made_;
  ir::Graph& graph_;
  const trace::TracedCall& call_;
  const trace::Signature& signature_;
  const std::set<const void*> reached_{signature_.extents.begin(), signature_.extents.end()};
  ir::Location place_;
  /// The trace's, and then those of the roots that it does not use.
  std::vector<trace::Leaf> leaves_;
  std::map<const void*, std::size_t> positions_;
  std::vector<std::size_t> state_;
  std::set<std::size_t> inputs_;
  ResultLeaves result_;
  std::vector<ir::Node*> prologue_;
  // By leaf.
  std::map<std::size_t, ir::Value*> traced_;
  std::map<std::size_t, std::string> names_;
  std::map<std::size_t, std::size_t> variables_;
};

}  // namespace

Snapshot detach(std::unique_ptr<ir::Graph> graph, const trace::TracedCall& call, const trace::Signature& signature,
                std::span<const staging::Root> arguments, std::span<const Tensor> given,
                const staging::Definition& function) {
  return Detacher(std::move(graph), call, signature, function).run(arguments, given);
}

}  // namespace graph::saved
