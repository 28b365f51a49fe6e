#include "transforms/reverse.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "batching/divergence.h"
#include "graph/error.hpp"
#include "ir/copy.h"
#include "primitives/collectives.h"
#include "transforms/flow.h"
#include "transforms/junctions.h"
#include "transforms/saved_values.h"

namespace graph::autodiff {
namespace {

using ir::Node;
using ir::Value;

/// On a loop's stack of how each trip ended, this lies under the first.
constexpr int kEntered = -1;

Operand take_from(Cotangents& cotangents, CotangentKey key) {
  const auto entry = cotangents.extract(key);
  return entry ? staged(entry.mapped()) : Operand{};
}

void put_in_transit(Cotangents& cotangents, const std::vector<Value*>& receivers) {
  for (const Value* receiver : receivers) {
    for (const bool is_flag : {false, true}) {
      if (const auto entry = cotangents.extract({receiver->id, false, is_flag}))
        cotangents[{receiver->id, true, is_flag}] = entry.mapped();
    }
  }
}

bool is_constant(const Operand& flag) {
  return ops::is_known(flag) || (flag.staged->node != nullptr && flag.staged->node->op == Op::constant);
}

/// An absent flag is false, and one that is a constant is true.
Operand either(const Operand& a, const Operand& b) {
  if (is_absent(a) || (!is_absent(b) && is_constant(b))) return b;
  return is_absent(b) || is_constant(a) ? a : ops::map(Op::bit_or, a, b);
}

Operand is_number(Value* choice, std::int64_t number) {
  return ops::map(Op::equal, staged(choice), ops::constant(number, i32));
}

class Reversal {
 public:
  Reversal(Emitter& emitter, std::span<Node* const> forward, const Activity& activity)
      : emitter_(emitter),
        activity_(activity),
        saved_(emitter, forward),
        has_flags_(std::ranges::any_of(forward, [](const Node* node) { return batching::has_custom_rule(*node); })) {}

  void add_cotangent(Cotangents& cotangents, const Value* value, Operand part) {
    if (!activity_.has(value) || is_absent(part)) return;
    Operand before = take_from(cotangents, {value->id});
    if (!is_absent(before) && ir::is_open(value->type)) {
      Dims larger = ops::shape(part);
      for (std::size_t axis = 0; axis < larger.size(); ++axis) {
        larger[axis] = ops::combined(Op::maximum, larger[axis], ops::shape(before)[axis]);
      }
      before = ops::resize(before, larger);
      part = ops::resize(part, larger);
    }
    Value* sum = emitter_.value_of(sum_of(std::move(before), std::move(part)));
    cotangents[{value->id}] = sum;
    if (!has_flags_) return;
    Value* flag = emitter_.value_of(either(take_from(cotangents, {value->id, false, true}), is_reached_));
    cotangents[{value->id, false, true}] = flag;
  }

  Value* cotangent_or_zeros(Cotangents& cotangents, CotangentKey key, const ir::Type& type) {
    const Operand cotangent = take_from(cotangents, key);
    return is_absent(cotangent) ? emitter_.zero_cotangent(type) : emitter_.value_of(cotangent);
  }
  Value* cotangent_or_zeros(Cotangents& cotangents, const Value* value) {
    return cotangent_or_zeros(cotangents, {value->id}, value->type);
  }

  /// Returns the cotangents at the flow's start. Some path must already go to one of its pieces.
  Cotangents reverse_flow(const Flow& flow, Junctions& junctions) {
    for (std::size_t index = flow.pieces.size(); index-- > 0;) {
      std::optional<Cotangents> cotangents = junctions.start(index);
      if (!cotangents) continue;
      const Piece& piece = flow.pieces[index];
      piece.loop != nullptr ? reverse_loop(*piece.loop, *piece.body, *cotangents)
                            : reverse_nodes(piece.nodes, *cotangents);
      if (index == 0) return std::move(*cotangents);
      if (piece.previous) {
        junctions.go_to(*piece.previous, std::move(*cotangents));
      } else {
        reverse_join(piece.entries, flow, junctions, std::move(*cotangents));
      }
    }
    throw InternalError("a gradient is taken of code that no run gets through");
  }

 private:
  class GraphContext final : public VjpContext {
   public:
    GraphContext(Reversal& owner, const Node& node, Cotangents& cotangents)
        : VjpContext(node.op, node.attributes), owner_(owner), node_(node), cotangents_(cotangents) {}

    std::size_t count() const override { return node_.operands.size() - ir::size_operands(node_.attributes); }
    ir::NamedType type(std::size_t position) override { return owner_.type_of(*node_.operands[position], node_); }
    Operand operand(std::size_t position) override {
      return staged(owner_.saved_.get(node_.operands[position], node_));
    }
    Operand result_at(std::size_t position) override {
      return staged(owner_.saved_.get(node_.results[position], node_));
    }
    bool wants(std::size_t position) const override { return owner_.activity_.has(node_.operands[position]); }
    Operand choose(const Operand& condition, Operand usual, const std::function<Operand()>& other) override {
      return owner_.emitter_.choose(condition, usual, other);
    }
    Operand take(std::size_t position) override {
      return owner_.take_whole(cotangents_, *node_.operands[position], node_);
    }
    void put(std::size_t position, Operand cotangent) override {
      owner_.whole_.insert(cotangent.staged);
      owner_.add_cotangent(cotangents_, node_.operands[position], std::move(cotangent));
    }

   private:
    Reversal& owner_;
    const Node& node_;
    Cotangents& cotangents_;
  };

  /// The type of an operand or the result of `user`, with names that the backward pass can see.
  ir::NamedType type_of(const Value& value, const Node& user) {
    ir::NamedType type{value.type.dtype, ir::dims_of(value)};
    for (Dim& size : type.shape) {
      if (size.is_open()) size = Dim::named(saved_.get(size.name(), user));
    }
    return type;
  }

  /// Takes such a value's cotangent, with all its zeros.
  Operand take_whole(Cotangents& cotangents, const Value& value, const Node& user) {
    Operand cotangent = take_from(cotangents, {value.id});
    if (is_absent(cotangent) || !ir::is_open(value.type) || whole_.contains(cotangent.staged)) return cotangent;
    return ops::resize(cotangent, type_of(value, user).shape);
  }

  void reverse_nodes(const Nodes& nodes, Cotangents& cotangents) {
    saved_.start_piece();
    for (std::size_t index = nodes.size(); index-- > 0;) {
      const Node& node = *nodes[index];
      emitter_.location = node.location;
      ir::uses_stack(node.op) ? reverse_stack_use(node, cotangents) : reverse_primitive(node, cotangents);
    }
  }

  void reverse_primitive(const Node& node, Cotangents& cotangents) {
    std::vector<Operand> given;
    for (const Value* result : node.results) given.push_back(take_whole(cotangents, *result, node));
    is_reached_ = ir::is_collective(node.op) ? ops::constant(true, boolean) : Operand{};
    for (const Value* result : node.results)
      is_reached_ = either(is_reached_, take_from(cotangents, {result->id, false, true}));
    GraphContext context(*this, node, cotangents);
    if (ir::is_collective(node.op)) return collective_vjp(context, std::move(given));
    if (std::ranges::all_of(given, is_absent)) return;
    std::vector<bool> unused;
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (unused.emplace_back(is_absent(given[i]))) given[i] = zeros(type_of(*node.results[i], node));
    }
    node.op == Op::call ? reverse_call(node, context, given, unused) : context.pass_on(std::move(given));
  }

  /// No pass sees through a stack, so what is computed again from this is not merged with the first computation.
  Value* disguised(Value* value) {
    if (value->type == ir::Type{i64, {}}) return value;
    const std::size_t stack = emitter_.new_stack();
    emitter_.push(stack, value);
    return emitter_.pop(stack, value->type);
  }

  /// A custom gradient need not turn zeros into zeros, and eager code does not call one that no cotangent reaches.
  Node& only_if_reached(Node& call) {
    Node& branch = emitter_.add(Op::branch, {emitter_.value_of(is_reached_)});
    branch.regions[0].nodes = {&call};
    emitter_.into(branch.regions[0].nodes, [&] { emitter_.jump(Op::leave, branch, call.results); });
    emitter_.into(branch.regions[1].nodes, [&] {
      std::vector<Value*> zeros;
      for (const Value* result : call.results) zeros.push_back(emitter_.zero_cotangent(result->type));
      emitter_.jump(Op::leave, branch, zeros);
    });
    for (const Value* result : call.results) emitter_.graph.add_result(branch, result->type);
    return branch;
  }

  /// The derivative of a call is another call.
  void reverse_call(const Node& call, GraphContext& context, const std::vector<Operand>& given,
                    const std::vector<bool>& unused) {
    std::shared_ptr<const ir::Callee> vjp = call.callee->vjp;
    std::vector<Value*> operands;
    std::vector<bool> gets_cotangent;
    const std::size_t inputs = call.callee->body->body.arguments.size();
    for (std::size_t i = 0; i < inputs; ++i) {
      operands.push_back(vjp ? context.operand(i).staged : disguised(context.operand(i).staged));
      gets_cotangent.push_back(vjp ? can_have_cotangent(call.operands[i]->type) : context.wants(i));
    }
    for (std::size_t i = 0; vjp && i < given.size(); ++i) operands.push_back(context.result_at(i).staged);
    for (const Operand& cotangent : given) {
      if (can_have_cotangent(ops::type(cotangent))) operands.push_back(emitter_.value_of(cotangent));
    }
    if (!vjp)
      vjp = std::make_shared<ir::Callee>(ir::Callee{backward_graph(*call.callee->body, gets_cotangent, unused)});
    Node* reversed = emitter_.graph.make_call(vjp, std::move(operands), call.location);
    const bool is_certain = !batching::has_custom_rule(call) || is_constant(is_reached_);
    auto part = (is_certain ? *emitter_.out->emplace_back(reversed) : only_if_reached(*reversed)).results.begin();
    for (std::size_t i = 0; i < inputs; ++i) {
      if (!gets_cotangent[i]) continue;
      Operand cotangent = staged(emitter_.named(*part++));
      if (!is_certain && ir::is_open(cotangent.staged->type)) cotangent = ops::resize(cotangent, context.type(i).shape);
      context.add(i, [&] { return cotangent; });
    }
  }

  /// What an inner gradient saved has its cotangents on a stack too, which is filled and emptied the other way round.
  void reverse_stack_use(const Node& node, Cotangents& cotangents) {
    const auto [mirror, is_new] = mirrors_.try_emplace(node.stack);
    if (is_new) mirror->second = emitter_.new_stack();
    if (node.op == Op::pop) return emitter_.push(mirror->second, cotangent_or_zeros(cotangents, node.result()));
    is_reached_ = ops::constant(true, boolean);
    add_cotangent(cotangents, node.operands.front(), staged(emitter_.pop(mirror->second, node.operands.front()->type)));
  }

  void push_number(std::size_t stack, std::int64_t number, const Node& before) {
    emitter_.into(emitter_.before(before),
                  [&] { emitter_.push(stack, emitter_.value_of(ops::constant(number, i32))); });
  }

  /// Has each edge push its position, and returns the stack.
  std::size_t record_choice(const std::vector<Edge>& edges) {
    const std::size_t stack = emitter_.new_stack();
    for (std::int64_t i = 0; i < std::ssize(edges); ++i) push_number(stack, i, *edges[i].jump);
    return stack;
  }

  template <class Follow>
  void dispatch(const std::vector<Edge>& edges, Value* choice, const Follow& follow) {
    for (std::int64_t i = 0; i + 1 < std::ssize(edges); ++i)
      emitter_.when(is_number(choice, i), [&] { follow(edges[i]); });
    follow(edges.back());
  }

  /// Cotangents stay in transit through loops, until the piece that ends in the jump.
  void follow_back(const Edge& edge, const Flow& flow, Junctions& junctions, Cotangents cotangents) {
    if (flow.pieces[edge.from].loop == nullptr) deliver(cotangents, ir::receivers(*edge.jump), edge.jump->operands);
    junctions.go_to(edge.from, std::move(cotangents));
  }

  void deliver(Cotangents& cotangents, const std::vector<Value*>& receivers, const std::vector<Value*>& operands) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      is_reached_ = take_from(cotangents, {receivers[i]->id, true, true});
      add_cotangent(cotangents, operands[i], take_from(cotangents, {receivers[i]->id, true}));
    }
  }

  void reverse_join(const std::vector<Edge>& entries, const Flow& flow, Junctions& junctions, Cotangents cotangents) {
    if (entries.empty()) {
      emitter_.add(Op::unreachable);
      return;
    }
    put_in_transit(cotangents, ir::receivers(*entries.front().jump));
    Value* choice = entries.size() > 1 ? emitter_.pop(record_choice(entries), {i32, {}}) : nullptr;
    dispatch(entries, choice, [&](const Edge& edge) { follow_back(edge, flow, junctions, cotangents); });
  }

  /// The cotangents that a trip changes: those of the loop's arguments, and of what it uses from outside.
  std::vector<std::pair<CotangentKey, ir::Type>> changed_by(const Node& loop) const {
    const ir::Region& body = loop.regions.front();
    std::vector<std::pair<CotangentKey, ir::Type>> changed;
    std::unordered_set<const Value*> known;
    const auto note = [&](const Value* value) {
      if (!activity_.has(value) || !known.insert(value).second) return;
      changed.push_back({{value->id}, value->type});
      if (has_flags_) changed.push_back({{value->id, false, true}, {boolean, {}}});
    };
    for (const Value* argument : body.arguments) note(argument);
    ir::for_each_node(body, [&](const Node& node) {
      for (const Value* operand : node.operands) note(operand);
      known.insert(node.results.begin(), node.results.end());
      for (const ir::Region& region : node.regions) known.insert(region.arguments.begin(), region.arguments.end());
    });
    return changed;
  }

  void reverse_loop(const Node& loop, const Flow& body, Cotangents& cotangents) {
    emitter_.location = loop.location;
    const std::size_t endings = record_choice(body.ends);
    push_number(endings, kEntered, loop);
    const auto changed = changed_by(loop);

    // It is placed last, since its body adds pops before it.
    Node& reversed = *emitter_.graph.make_node(Op::loop, {emitter_.pop(endings, {i32, {}})}, loop.location);
    ir::Region& region = reversed.regions.front();
    Value* ending = emitter_.graph.add_argument(region, {i32, {}});
    Cotangents carried;
    for (const auto& [key, type] : changed) {
      reversed.operands.push_back(cotangent_or_zeros(cotangents, key, type));
      carried[key] = emitter_.graph.add_argument(region, type);
    }
    saved_.enter(loop);
    emitter_.into(region.nodes, [&] {
      for (Value* argument : region.arguments) emitter_.named(argument);
      Junctions junctions(emitter_);
      dispatch(body.ends, ending, [&](const Edge& end) {
        follow_back(end, body, junctions, at_end_of_trip(loop, *end.jump, carried, cotangents));
      });
      Cotangents at_start = reverse_flow(body, junctions);
      std::vector<Value*> next{emitter_.pop(endings, {i32, {}})};
      for (const auto& [key, type] : changed) next.push_back(cotangent_or_zeros(at_start, key, type));
      emitter_.when(is_number(next.front(), kEntered),
                    [&] { emitter_.jump(Op::leave, reversed, {next.begin() + 1, next.end()}); });
      emitter_.jump(Op::repeat, reversed, next);
    });
    saved_.leave();
    emitter_.out->push_back(&reversed);

    std::erase_if(cotangents, [](const auto& entry) { return entry.first.in_transit; });
    for (const auto& [key, type] : changed) cotangents[key] = emitter_.named(emitter_.graph.add_result(reversed, type));
    put_in_transit(cotangents, loop.regions.front().arguments);
    deliver(cotangents, loop.regions.front().arguments, loop.operands);
  }

  /// The cotangents that a trip's last jump receives come from the next trip, or from after the loop. Those of the
  /// second kind are not carried, so that a tensor's cotangent is not copied on every trip.
  static Cotangents at_end_of_trip(const Node& loop, const Node& jump, Cotangents carried,
                                   const Cotangents& after_loop) {
    const std::vector<Value*>& arguments = loop.regions.front().arguments;
    if (jump.op == Op::repeat && jump.target == &loop) put_in_transit(carried, arguments);
    for (const bool is_flag : {false, true}) {
      for (const Value* argument : arguments) carried.erase({argument->id, false, is_flag});
      for (const Value* receiver : ir::receivers(jump)) {
        if (const auto found = after_loop.find({receiver->id, true, is_flag}); found != after_loop.end())
          carried.insert(*found);
      }
    }
    return carried;
  }

  Emitter& emitter_;
  const Activity& activity_;
  SavedValues saved_;
  const bool has_flags_;
  Operand is_reached_ = ops::constant(true, boolean);  ///< The flag of the cotangents that are being passed on.
  std::unordered_map<std::size_t, std::size_t> mirrors_;
  std::unordered_set<const Value*> whole_;  ///< Cotangents that rules made, which lack no zeros.
};

}  // namespace

std::vector<Value*> append_backward_pass(ir::Graph& graph, ir::Region& region, std::size_t first,
                                         std::span<Value* const> inputs, std::span<Value* const> outputs,
                                         std::span<Value* const> cotangents, ir::Location location) {
  const std::span<Node* const> forward = std::span(region.nodes).subspan(first);
  const Activity activity(forward, inputs, outputs);
  const Flow flow = flow_of(forward, activity);
  Nodes backward;
  Emitter emitter(graph, backward, location);
  Reversal reversal(emitter, forward, activity);

  Cotangents at_end;
  for (std::size_t i = 0; i < outputs.size(); ++i)
    reversal.add_cotangent(at_end, outputs[i], staged(emitter.named(cotangents[i])));
  Junctions junctions(emitter);
  junctions.go_to(flow.pieces.size() - 1, std::move(at_end));
  Cotangents at_start = reversal.reverse_flow(flow, junctions);
  std::vector<Value*> found;
  for (const Value* input : inputs) {
    found.push_back(ops::resize(staged(reversal.cotangent_or_zeros(at_start, input)), ir::dims_of(*input)).staged);
  }

  region.nodes.insert(region.nodes.end(), backward.begin(), backward.end());
  emitter.insert_all(region.nodes, first);
  return found;
}

std::unique_ptr<ir::Graph> backward_graph(const ir::Graph& forward, const std::vector<bool>& wanted,
                                          const std::vector<bool>& unused) {
  std::unique_ptr<ir::Graph> graph = ir::copy_without_effects(forward);
  ir::Region& body = graph->body;
  Node* finish = body.nodes.back();
  body.nodes.pop_back();
  std::vector<Value*> inputs, outputs, cotangents;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i]) inputs.push_back(body.arguments[i]);
  }
  for (std::size_t i = 0; i < finish->operands.size(); ++i) {
    Value* result = finish->operands[i];
    if (!can_have_cotangent(result->type)) continue;
    Value* cotangent = graph->add_argument(body, result->type);
    if (i < unused.size() && unused[i]) continue;
    outputs.push_back(result);
    cotangents.push_back(cotangent);
  }
  finish->operands = append_backward_pass(*graph, body, 0, inputs, outputs, cotangents, finish->location);
  body.nodes.push_back(finish);
  graph->result_types.clear();
  for (const Value* input : inputs) graph->result_types.push_back(input->type);
  return graph;
}

}  // namespace graph::autodiff
