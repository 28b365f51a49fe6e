#include "formats/onnx/regions.h"

#include <algorithm>
#include <array>
#include <utility>

#include "formats/json.h"
#include "formats/onnx/windows.h"
#include "ir/text.h"
#include "primitives/linalg/einsum.h"
#include "primitives/nn/by_gathers.h"

namespace graph::onnx {
namespace {

using ir::Op;

/// Protocol Buffers reads messages a hundred deep, and each graph takes three.
constexpr int kMostDepth = 28;

}  // namespace

Translator::Translator(const ir::Graph& graph)
    : graph_(graph), names_(graph.value_count()), stack_types_(graph.stack_count), is_needed_(graph.value_count()) {
  number_of(nullptr, false);
  survey(graph.body);
}

Translator::Jump Translator::number_of(const ir::Node* target, bool repeats) {
  const auto [entry, is_new] = jumps_.try_emplace({target, repeats}, jumps_.size());
  if (!is_new) return entry->second;
  std::vector<ir::Type>& types =
      jump_types_.emplace_back(target == nullptr ? graph_.result_types : std::vector<ir::Type>());
  if (target == nullptr) return entry->second;
  for (const ir::Value* value : repeats ? target->regions[0].arguments : target->results) types.push_back(value->type);
  return entry->second;
}

Translator::Jumps Translator::survey(const ir::Region& region) {
  Jumps leaving;
  for (const ir::Node* node : region.nodes) {
    for (const ir::Value* operand : operands_to_export(*node)) is_needed_[operand->id] = true;
    if (node->op == Op::push) stack_types_[node->stack] = node->operands[0]->type;
    if (ir::is_terminator(node->op) && node->op != Op::unreachable)
      leaving.insert(number_of(node->target, node->op == Op::repeat));
    if (!ir::has_regions(node->op)) continue;
    Jumps own;
    for (const ir::Region& nested : node->regions) own.merge(survey(nested));
    if (node->op == Op::loop) own.erase(number_of(node, true));
    exits_[node] = own;
    own.erase(number_of(node, false));
    leaving.merge(own);
  }
  return leaving;
}

Names Translator::names_of(const std::vector<ir::Value*>& values) const {
  Names names;
  for (const ir::Value* value : values) names.push_back(names_[value->id]);
  return names;
}

void Translator::bind(const std::vector<ir::Value*>& values, std::span<const Name> names) {
  for (std::size_t i = 0; i < values.size(); ++i) names_[values[i]->id] = names[i];
}

Translator::Ending Translator::completed(Builder& b, Ending ending, const Jumps& wanted) const {
  std::erase_if(ending.values, [&](const auto& entry) { return !wanted.contains(entry.first); });
  for (const Jump jump : wanted) {
    const auto [entry, is_missing] = ending.values.try_emplace(jump);
    for (std::size_t i = 0; is_missing && i < jump_types_[jump].size(); ++i) {
      const ir::Type& type = jump_types_[jump][i];
      entry->second.push_back(b.zeros(type.dtype, b.integers(detail::with_open_as(type.shape, 0))));
    }
  }
  return ending;
}

std::optional<Translator::Ending> Translator::mere_jump(Builder& b, std::span<ir::Node* const> nodes,
                                                        const Ending& other) {
  const ir::Node& first = *nodes.front();
  if (!ir::is_terminator(first.op) || first.op == Op::unreachable) return std::nullopt;
  const Jump jump = number_of(first.target, first.op == Op::repeat);
  if (other.values.contains(jump)) return std::nullopt;
  return Ending{b.scalar(jump, i64), {{jump, names_of(first.operands)}}, other.threads};
}

Translator::Ending Translator::either(Builder& b, const Name& condition, Ending first, const Ending& second) {
  first.jump = b("Where", {condition, first.jump, second.jump});
  first.values.insert(second.values.begin(), second.values.end());
  return first;
}

Names Translator::flattened(const Ending& ending) {
  Names names{ending.jump};
  for (const auto& [jump, values] : ending.values) names.insert(names.end(), values.begin(), values.end());
  names.insert(names.end(), ending.threads.begin(), ending.threads.end());
  return names;
}

Translator::Ending Translator::unflattened(std::span<const Name> names, const Jumps& jumps) const {
  Ending ending{names.front(), {}, {}};
  auto next = names.begin() + 1;
  for (const Jump jump : jumps) {
    const auto first = std::exchange(next, next + std::ssize(jump_types_[jump]));
    ending.values[jump] = {first, next};
  }
  ending.threads = {next, names.end()};
  return ending;
}

std::vector<Translator::Slot> Translator::slots_of(const Jumps& jumps) const {
  std::vector<Slot> slots{{{i64, {}}}};
  for (const Jump jump : jumps) {
    for (const ir::Type& type : jump_types_[jump]) slots.push_back({type});
  }
  slots.push_back({{i64, {}}});
  for (const ir::Type& type : stack_types_) slots.push_back({type, true});
  return slots;
}

// An output must be made in its own graph, and only once.
void Translator::declare(Builder& b, GraphField field, const Names& names, std::span<const Slot> slots) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    b.graph.message(field, value_info(field == kOutput ? b("Identity", {names[i]}) : names[i], slots[i].type,
                                      slots[i].is_sequence));
  }
}

template <class Then, class Else>
Translator::Ending Translator::add_if(Builder& b, const ir::Node& node, const Name& condition, const Jumps& wanted,
                                      Then then, Else otherwise) {
  if (++depth_ > kMostDepth) refuse(node, "so many branches and early exits inside one another");
  const std::vector<Slot> slots = slots_of(wanted);
  const auto arm = [&](const char* name, auto fill) {
    Builder inner = b.nested();
    declare(inner, kOutput, flattened(fill(inner)), slots);
    return graph_attribute(name, inner.graph.text(kGraphName, inner.fresh_name()));
  };
  const Attributes arms{arm("then_branch", then), arm("else_branch", otherwise)};
  --depth_;
  return unflattened(b.add_many("If", {condition}, slots.size(), arms), wanted);
}

Translator::Ending Translator::add_loop(Builder& b, const ir::Node& loop, const Jumps& inner, const Threads& threads) {
  if (++depth_ > kMostDepth) refuse(loop, "so many loops and branches inside one another");
  const Jump again = number_of(&loop, true);
  Jumps carried = inner;
  carried.insert(again);
  std::vector<Slot> slots = slots_of(carried);

  Builder body = b.nested();
  Names inputs(slots.size());
  std::ranges::generate(inputs, [&] { return body.fresh_name(); });
  const std::array<Slot, 2> controls{{{{i64, {}}}, {{boolean, {}}}}};
  declare(body, kInput, {body.fresh_name(), body.fresh_name()}, controls);
  declare(body, kInput, inputs, slots);
  const Ending before = unflattened(inputs, carried);
  bind(loop.regions[0].arguments, before.values.at(again));
  const Ending after = add_nodes(body, loop.regions[0].nodes, carried, before.threads);
  declare(body, kOutput, {body("Equal", {after.jump, body.scalar(again, i64)})}, std::span(controls).last(1));
  declare(body, kOutput, flattened(after), slots);
  --depth_;

  Names operands =
      flattened(completed(b, {b.scalar(again, i64), {{again, names_of(loop.operands)}}, threads}, carried));
  operands.insert(operands.begin(), {"", b.scalar(true, boolean)});
  const Message attribute = graph_attribute("body", body.graph.text(kGraphName, body.fresh_name()));
  return unflattened(b.add_many("Loop", operands, slots.size(), {attribute}), carried);
}

Translator::Ending Translator::add_control(Builder& b, const ir::Node& node, const Jumps& inner,
                                           const Threads& threads) {
  if (node.op == Op::block) return add_nodes(b, node.regions[0].nodes, inner, threads);
  if (node.op == Op::loop) return add_loop(b, node, inner, threads);
  const Name condition = names_[node.operands[0]->id];
  if (node.regions[0].nodes.size() == 1 && node.regions[1].nodes.size() == 1) {
    const std::optional<Ending> first = mere_jump(b, node.regions[0].nodes, {"", {}, threads});
    const std::optional<Ending> second = first ? mere_jump(b, node.regions[1].nodes, *first) : std::nullopt;
    if (second) return either(b, condition, *first, *second);
  }
  return add_if(
      b, node, condition, inner, [&](Builder& arm) { return add_nodes(arm, node.regions[0].nodes, inner, threads); },
      [&](Builder& arm) { return add_nodes(arm, node.regions[1].nodes, inner, threads); });
}

// ONNX has no assertion, but an index out of range is an error. The node's name is the message.
Name Translator::add_check(Builder& b, const ir::Node& node, const Name& token) {
  std::string message;
  for (const auto& piece : node.effect.message)
    message += std::holds_alternative<std::string>(piece) ? std::get<std::string>(piece) : "?";
  const Name index = b("Add", {token, b.cast(b("Not", {names_[node.operands[0]->id]}), i64)}), next = b.fresh_name();
  b.add_named("Gather", {b.integers({0}), index}, {next}, {}, io::as_utf8(message) + " (" + next + ')');
  return next;
}

/// The op's name, with those of the other functions that it is a step of.
static std::string described(Op op) {
  static const std::map<std::string_view, std::string_view> kSteps{
      {"lu", "lu_factor or slogdet"},
      {"pivoted_rows", "lu_solve"},
      {"solve_lower", "solve_triangular, cholesky_solve or lu_solve"},
      {"solve_upper", "solve_triangular, cholesky_solve or lu_solve"},
      {"svdvals", "matrix_rank or matrix_norm"},
      {"pinv", "lstsq"},
  };
  const auto found = kSteps.find(ir::op_name(op));
  return found != kSteps.end() ? detail::concatenate(found->first, ", as in ", found->second)
                               : std::string(ir::op_name(op));
}

/// Throws for a primitive that has no entry.
static auto* exporter_of(const ir::Node& node) {
  using enum ir::Op;
  static constexpr ir::OpSet kElementwise{negate,  abs,       bit_not,  floor,      ceil,    round,      sqrt,
                                          exp,     log,       log1p,    sin,        cos,     tanh,       erf,
                                          libm,    add,       subtract, multiply,   divide,  remainder,  power,
                                          minimum, maximum,   bit_and,  bit_or,     bit_xor, shift_left, shift_right,
                                          equal,   not_equal, less,     less_equal, select,  cast};
  static constexpr ir::OpSet kArrangements{size,  iota,   broadcast,    reshape, transpose, flip,        pad,   concat,
                                           slice, gather, gather_along, update,  scatter,   scatter_add, resize};
  static constexpr ir::OpSet kAlgorithms{reduce_sum, reduce_prod, reduce_max, reduce_min, argmax,
                                         argmin,     cumsum,      argsort,    matmul};
  if (kElementwise.contains(node.op)) return add_elementwise;
  if (kArrangements.contains(node.op)) return add_arrangement;
  if (kAlgorithms.contains(node.op) || node.op == ops::einsum_op()) return add_algorithm;
  if (ops::moves_windows(node.op)) return add_windows;
  refuse(node, described(node.op));
}

void Translator::add_plain(Builder& b, const ir::Node& node, Threads& threads) {
  const Use use{node, names_of(operands_to_export(node))};
  if (node.op == Op::pad && !is_needed_[node.result()->id]) return;
  if (node.op == Op::check) {
    threads[0] = add_check(b, node, threads[0]);
  } else if (ir::is_effect(node.op)) {
    refuse(node, node.op == Op::store ? "a write to state that depends on the path" : ir::op_name(node.op));
  } else if (node.op == Op::push) {
    threads[node.stack + 1] = b("SequenceInsert", {threads[node.stack + 1], use.operands[0]});
  } else if (node.op == Op::pop) {
    names_[node.result()->id] = b("SequenceAt", {threads[node.stack + 1], b.scalar(-1, i64)});
    threads[node.stack + 1] = b("SequenceErase", {threads[node.stack + 1]});
  } else if (node.op == Op::constant) {
    names_[node.result()->id] = b.constant(node.constant);
  } else {
    names_[node.result()->id] = exporter_of(node)(b, use);
  }
}

Translator::Ending Translator::add_nodes(Builder& b, std::span<ir::Node* const> nodes, const Jumps& wanted,
                                         Threads threads) {
  for (; !ir::is_terminator(nodes.front()->op); nodes = nodes.subspan(1)) {
    const ir::Node& node = *nodes.front();
    if (!ir::has_regions(node.op)) {
      add_plain(b, node, threads);
      continue;
    }
    const Jumps& inner = exits_.at(&node);
    const Jump onwards = number_of(&node, false);
    const Ending ending = add_control(b, node, inner, threads);
    if (!inner.contains(onwards)) return completed(b, ending, wanted);
    bind(node.results, ending.values.at(onwards));
    threads = ending.threads;
    if (inner.size() == 1) continue;
    const Name goes_on = b("Equal", {ending.jump, b.scalar(onwards, i64)});
    if (const std::optional<Ending> rest = mere_jump(b, nodes.subspan(1), ending))
      return completed(b, either(b, goes_on, *rest, ending), wanted);
    return add_if(
        b, node, goes_on, wanted, [&](Builder& rest) { return add_nodes(rest, nodes.subspan(1), wanted, threads); },
        [&](Builder& none) { return completed(none, ending, wanted); });
  }
  const ir::Node& end = *nodes.front();
  // Only a failed check leads to unreachable code.
  if (end.op == Op::unreachable) return completed(b, {b.scalar(-1, i64), {}, threads}, wanted);
  const Jump jump = number_of(end.target, end.op == Op::repeat);
  return completed(b, {b.scalar(jump, i64), {{jump, names_of(end.operands)}}, threads}, wanted);
}

Names Translator::translate(Builder& b, const Names& arguments) {
  bind(graph_.body.arguments, arguments);
  Threads threads{b.scalar(0, i64)};
  for (const ir::Type& type : stack_types_)
    threads.push_back(b("SequenceEmpty", {}, {attribute("dtype", code_of(type.dtype))}));
  const Jump finish = number_of(nullptr, false);
  const Ending ending = add_nodes(b, graph_.body.nodes, {finish}, threads);
  Names results = ending.values.at(finish);
  // A runtime drops what no output needs, so the first depends on the checks.
  if (!results.empty() && ending.threads[0] != threads[0]) {
    results[0] = b("Gather", {b("Unsqueeze", {results[0], b.integers({0})}), ending.threads[0]});
  }
  return results;
}

}  // namespace graph::onnx
