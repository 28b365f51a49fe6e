// The trace as the recorder of ops and effects. `trace_state.cpp` has its tensors and numbers.
#include "trace/trace.h"

#include <algorithm>
#include <utility>
#include "ir/sizes.h"

#include "core/raise.h"
#include "graph/error.hpp"
#include "operands/operand.h"
#include "trace/control/branches.h"
#include "trace/control/cleanups.h"

namespace graph::trace {

using detail::concatenate;

Trace::Trace(const staging::Definition& function, Signature& objects, Specialisations& learnt)
    : signature(objects), specialisations(learnt), first_frame(number_of(__builtin_frame_address(0))) {
  graph->name = function.name;
  calls.push_back({function.name, {function.file, function.line}, 0});
  detail::error_locator = detail::recorder = this;
}

Trace::~Trace() { detail::error_locator = detail::recorder = nullptr; }

Trace& Trace::current() {
  if (detail::recorder == nullptr) throw InternalError("staged code ran outside a trace");
  return static_cast<Trace&>(*detail::recorder);
}

std::string Trace::callers() const {
  constexpr std::size_t kShown = 10;
  std::string chain;
  // The first activation is the dispatch, and the last is where the message points.
  for (std::size_t i = calls.size() - 1; i-- > 1;) {
    if (calls.size() - i > kShown + 1 && i > 1) {
      chain += "\n  ...";
      i = 1;
    }
    chain +=
        concatenate("\n  called from ", calls[i].location.file, ':', calls[i].location.line, " in ", calls[i].function);
  }
  return chain;
}

std::string Trace::located(const ir::Location& at, const std::string& message) const {
  return concatenate(at.file, ':', at.line, ": ", message, callers());
}

std::string Trace::located(const std::string& message) const { return located(calls.back().location, message); }

ir::Node* Trace::append(ir::Region& into, ir::Node* node) {
  const bool ended = !into.nodes.empty() && ir::is_terminator(into.nodes.back()->op);
  into.nodes.insert(into.nodes.end() - (ended ? 1 : 0), node);
  return node;
}

ir::Value* Trace::value_in(ir::Region& into, const Contents& contents) {
  if (contents.staged != nullptr) return contents.staged;
  return append(into, graph->make_constant(contents.array, location()))->result();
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
    if (specialisations.first_error) throw Error(*specialisations.first_error);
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
  node->effect.terminates = is_noexcept;
  // Writes to the caller's state are stored only on the way out, so a loop that writes it still works in place.
  add_pending_writes(node->operands, node->effect.destinations);
  append(*region, node);
}

void Trace::check(const Contents& holds, ir::Message message, std::span<const Contents> values) {
  if (holds.staged == nullptr && *holds.array.as<bool>()) return;
  message.insert(message.begin(), concatenate(location().file, ':', location().line, ": "));
  if (std::string chain = callers(); !chain.empty()) message.emplace_back(std::move(chain));
  if (holds.staged == nullptr) {
    // No run gets past this, and what follows may rely on it.
    run_cleanups(*this, 0);
    add_check(value_in(*region, holds), {std::move(message), {}}, values);
    staging::end_path();
  }
  if (cleanups.empty()) return add_check(value_in(*region, holds), {std::move(message), {}}, values);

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
  node->effect.host_call = host_calls.size();
  node->effect.makes_exception = call.makes_exception;
  node->effect.terminates = is_noexcept;
  host_calls.push_back(std::move(call));
  // The function may read the caller's objects, and may throw.
  add_pending_writes(node->operands, node->effect.destinations);
  append(*region, node);
}

void Trace::throw_deferred() {
  if (deferred) std::rethrow_exception(std::exchange(deferred, nullptr));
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
