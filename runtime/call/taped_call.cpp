#include "call/taped_call.h"

#include <algorithm>
#include <utility>

#include "api/watched_variables.h"

namespace graph::trace {

CallMarks put_on_tape(const TracedCall& traced, const Signature& signature, const staging::Definition& function) {
  autodiff::Tape* tape = autodiff::Tape::current();
  if (tape == nullptr) return {};
  std::vector<Contents> inputs;
  for (const std::size_t position : traced.input_leaves) {
    const Leaf& leaf = signature.leaves()[position];
    inputs.push_back(leaf.number ? Contents{leaf.contents()} : detail::WatchedVariable::contents_of(leaf.tensor()));
  }
  const bool communicates = traced.pullback && traced.pullback->communicates();
  if (!communicates && std::ranges::none_of(inputs, [&](const Contents& input) { return tape->holds(input); }))
    return {};

  CallMarks marks;
  marks.early_writes = tape->add_results(inputs, 1, [function](auto&&...) -> std::vector<Contents> {
    detail::raise(function.file, ':', function.line, ": grad: cannot follow a tensor that ", function.name,
                  " wrote before it threw, or whose shape depends on its path; return that tensor instead");
  });
  if (!traced.pullback) return marks;
  if (communicates || !traced.host_calls.empty()) marks.host_results = std::make_shared<autodiff::HostResults>();
  marks.first_result = autodiff::Pullback::record(traced.pullback, *tape, std::move(inputs), marks.host_results);
  return marks;
}

}  // namespace graph::trace
