// `if`, `&&`, `||` and `switch`.
#include "trace/control/branches.h"

#include <span>
#include <vector>

#include "graph/staging/frame.hpp"
#include "trace/control/scope.h"

namespace graph::trace {

bool branch(Trace& trace, const Scalar& condition, staging::Code then_code, staging::Code else_code) {
  if (condition.staged == nullptr) return condition.bits != 0 ? then_code() : else_code();
  Scope scope(trace, Scope::Kind::branch);
  scope.stage(ir::Op::branch, {condition.staged}, condition.origin);
  scope.trace_region(scope.node->regions[0], then_code);
  scope.trace_region(scope.node->regions[1], else_code);
  return scope.join_edges();
}

}  // namespace graph::trace

namespace graph::staging {
namespace {

using trace::Scope;
using trace::Trace;

/// Case `i` starts where label `i` ends, and the labels nest with the first innermost, so each case falls into the
/// next.
bool run_cases(std::span<const Case> cases, std::size_t count, std::vector<Scope*>& labels) {
  if (count == 0) {
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (if_(cases[i].matches(), [&] { return leave(*labels[i]); })) return true;
    }
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (cases[i].is_default) return leave(*labels[i]);
    }
    return break_();
  }
  {
    Scope label(Trace::current(), Scope::Kind::label);
    labels[count - 1] = &label;
    if (label.run([&] { return run_cases(cases, count - 1, labels); })) return true;
  }
  return cases[count - 1].code();
}

bool run_chain(std::span<const Case> arms) {
  return !arms.empty() && if_(arms.front().matches(), arms.front().code, [&] { return run_chain(arms.subspan(1)); });
}

/// A loop's bound must not cost a trace per value, so in its condition arguments count as part of the loop.
Number<bool> as_part_of_test(const Number<bool>& operand) {
  Scalar scalar = operand.scalar();
  const std::optional<std::uint64_t> loop = Trace::current().control.testing_loop;
  if (loop && scalar.origin.kind == Origin::Kind::argument) scalar.origin = trace::loop_origin(*loop);
  return Number<bool>(scalar);
}

}  // namespace

bool if_chain(std::initializer_list<Case> arms) { return run_chain(arms); }

bool if_(const Number<bool>& condition, Code then_code, Code else_code) {
  Trace& trace = Trace::current();
  Scalar decider = condition.scalar();
  if (decider.origin.kind == Origin::Kind::argument)
    decider = trace.fallbacks.decide_branch(decider, then_code.identity());
  return trace::branch(trace, decider, then_code, else_code);
}

bool if_(const Number<bool>& condition, Code then_code) {
  return if_(condition, then_code, [] { return false; });
}

Number<bool> and_(const Number<bool>& left, Condition right) {
  return choose<bool>(as_part_of_test(left), right, [] { return false; });
}

Number<bool> or_(const Number<bool>& left, Condition right) {
  return choose<bool>(as_part_of_test(left), [] { return true; }, right);
}

bool switch_(std::initializer_list<Case> cases) {
  std::vector<Scope*> labels(cases.size());
  return Scope(Trace::current(), Scope::Kind::breakable).run([&] { return run_cases(cases, cases.size(), labels); });
}

}  // namespace graph::staging
