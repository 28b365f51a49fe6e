#include "trace/trace.h"

#include <algorithm>
#include <utility>

#include "api/list_storage.h"
#include "core/raise.h"
#include "graph/error.hpp"
#include "ir/sizes.h"
#include "operands/operand.h"
#include "trace/control/branches.h"
#include "trace/control/cleanups.h"

namespace graph::trace {

using detail::concatenate;

Trace::Trace(const staging::Definition& function, Signature& objects, Specialisations& learnt)
    : signature(objects),
      specialisations(learnt),
      calls{{{function.name, {function.file, function.line}, 0}}, number_of(__builtin_frame_address(0))} {
  graph->name = function.name;
  detail::error_locator = detail::recorder = this;
}

Trace::~Trace() { detail::error_locator = detail::recorder = nullptr; }

Trace& Trace::current() {
  if (detail::recorder == nullptr) throw InternalError("staged code ran outside a trace");
  return static_cast<Trace&>(*detail::recorder);
}

std::string Trace::located(const std::string& message) const {
  return calls.located(calls.activations.back().location, message);
}

ir::Node* Trace::append(ir::Region& into, ir::Node* node) {
  const bool ended = !into.nodes.empty() && ir::is_terminator(into.nodes.back()->op);
  into.nodes.insert(into.nodes.end() - (ended ? 1 : 0), node);
  return node;
}

ir::Value* Trace::value_in(ir::Region& into, const Contents& contents) {
  if (contents.staged != nullptr) return contents.staged;
  return append(into, graph->make_constant(contents.array, location()))->result();
}

void Trace::create(const Tensor* tensor, Contents contents) {
  const bool empty = contents.staged == nullptr && !contents.array;
  if (!empty && !ops::is_blank(contents)) boundary.note_placement(contents);
  memory.create(tensor, std::nullopt, empty ? State{State::Kind::empty} : State::of(std::move(contents)),
                memory.tick());
}

void Trace::create_copy(const Tensor* tensor, const Tensor* source) {
  memory.create(tensor, std::nullopt, {State::Kind::empty}, memory.tick());
  assign(tensor, source);
}

void Trace::assign(const Tensor* tensor, const Tensor* source) {
  try {
    states.set({tensor, std::nullopt}, states.at({source, std::nullopt}));
    moves.copy_tensor_mark(tensor, source);
  } catch (...) {
    if (!deferred_) deferred_ = std::current_exception();
  }
}

void Trace::destroy(const Tensor* tensor) noexcept { memory.destroy(tensor); }

Contents Trace::read(const Tensor* tensor) {
  throw_deferred();
  moves.require_tensor(tensor);
  const State state = states.at({tensor, std::nullopt});
  return state.split ? splits_.fork(state) : states.usable(state, memory.find(tensor)->name).contents;
}

void Trace::poison(const Tensor* tensor, const std::string& reason) {
  states.set({tensor, std::nullopt},
             {.kind = State::Kind::poisoned, .poison = std::make_shared<Poison>(Poison{located(reason), {}, {}})});
}

bool Trace::is_poisoned(const Tensor* tensor) {
  return states.at({tensor, std::nullopt}).kind == State::Kind::poisoned;
}

Contents Trace::apply(ir::Op op, std::span<const Contents> operands, const ir::Attributes& attributes) {
  const bool is_known = std::ranges::none_of(operands, &Contents::staged);
  if (is_known) {
    std::vector<ir::Type> types;
    for (const Contents& operand : operands) types.push_back(type_of(operand));
    const ir::OpDef& definition = ir::definition(op);
    // Scalars fold here, so that the host knows them. Larger constants are left to the pass, which can weigh their
    // size.
    if (const ir::Type result = definition.infer(types, attributes);
        definition.results == 1 && (result.shape.empty() || folds_all)) {
      std::vector<Array> arrays;
      for (const Contents& operand : operands) arrays.push_back(operand.array);
      return {definition.evaluate(arrays, attributes, result)};
    }
  }
  if (graph->value_count() > kMaxValues) {
    if (specialisations.first_error) throw Error(specialisations.first_error->message);
    detail::raise("the graph has more than ", kMaxValues,
                  " values; keep its loops staged by indexing tensors, not host containers, with their counters");
  }
  std::vector<ir::Value*> values;
  for (const Contents& operand : operands) values.push_back(value_in(*region, operand));
  return {{}, ir::add_primitive(*graph, region->nodes, op, std::move(values), attributes, location())};
}

std::vector<Contents> Trace::apply_several(ir::Op op, std::span<Contents> operands, const ir::Attributes& attributes) {
  if (folds_all && std::ranges::none_of(operands, &Contents::staged))
    return ops::compute_several(op, operands, attributes);
  return ops::results_beside(apply(op, operands, attributes));
}

Contents Trace::staged(const Contents& x) {
  return folds_all ? x : with_traits({{}, value_in(*region, x)}, traits_of(x));
}

void Trace::print(ir::Message message, std::span<const Contents> values) {
  ir::Node* node = graph->make_node(ir::Op::print, {}, location());
  for (const Contents& value : values) node->operands.push_back(value_in(*region, value));
  node->effect.message = std::move(message);
  append(*region, node);
}

void Trace::add_check(ir::Value* holds, ir::Effect effect, std::span<const Contents> values) {
  ir::Node* node = graph->make_node(ir::Op::check, {holds}, location());
  for (const Contents& value : values) node->operands.push_back(value_in(*region, value));
  node->effect = std::move(effect);
  node->effect.terminates = calls.is_noexcept;
  // Writes to the caller's state are stored only on the way out, so a loop that writes it still works in place.
  boundary.add_pending_writes(node->operands, node->effect.destinations);
  append(*region, node);
}

void Trace::check(const Contents& holds, ir::Message message, std::span<const Contents> values) {
  if (holds.staged == nullptr && *holds.array.as<bool>()) return;
  message.insert(message.begin(), concatenate(location().file, ':', location().line, ": "));
  if (std::string chain = calls.callers(); !chain.empty()) message.emplace_back(std::move(chain));
  if (holds.staged == nullptr) {
    // No run gets past this, and what follows may rely on it.
    run_cleanups(*this, 0);
    add_check(value_in(*region, holds), {std::move(message), {}}, values);
    staging::end_path();
  }
  if (control.cleanups.empty()) return add_check(value_in(*region, holds), {std::move(message), {}}, values);

  // Destructors run between the failure and the exception.
  const auto unwind = [&] {
    run_cleanups(*this, 0);
    add_check(value_in(*region, {Array::scalar(false)}), {message, {}}, values);
    return true;
  };
  branch(
      *this, {staging::number_type<bool>(), 0, value_in(*region, holds), kTensorOrigin}, [] { return false; }, unwind);
}

void Trace::add_host_call(HostCall call, std::span<const Contents> values) {
  ir::Node* node = graph->make_node(ir::Op::host_call, {}, location());
  for (const Contents& value : values) node->operands.push_back(value_in(*region, value));
  node->effect.host_call = boundary.host_calls.size();
  node->effect.makes_exception = call.makes_exception;
  node->effect.terminates = calls.is_noexcept;
  boundary.host_calls.push_back(std::move(call));
  // The function may read the caller's objects, and may throw.
  boundary.add_pending_writes(node->operands, node->effect.destinations);
  append(*region, node);
}

void Trace::throw_deferred() {
  if (deferred_) std::rethrow_exception(std::exchange(deferred_, nullptr));
}

void Trace::fail(std::function<void()> raise) {
  add_check(value_in(*region, {Array::scalar(false)}), {{"throw"}, {}, std::move(raise)}, {});
}

void Trace::fail_with_text(std::string text) {
  add_check(value_in(*region, {Array::scalar(false)}), {{std::move(text)}, {}}, {});
}

std::string describe(const std::string& name) {
  if (name.empty()) return "a value";
  return name.starts_with("the ") ? name : concatenate('\'', name, '\'');
}

}  // namespace graph::trace
