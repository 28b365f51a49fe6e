// Calls, lines, and the ways to leave: `return`, `break`, `continue` and `throw`.
#include <functional>
#include <memory>
#include <stdexcept>
#include <utility>

#include "core/raise.h"
#include "graph/error.hpp"
#include "graph/staging/algorithms/ranges.hpp"
#include "graph/staging/classes.hpp"
#include "graph/staging/frame.hpp"
#include "graph/staging/library.hpp"
#include "trace/control/cleanups.h"
#include "trace/control/scope.h"
#include "trace/hash.h"
#include "trace/thread_stack.h"

namespace graph::staging {

using trace::Scope;
using trace::Trace;

namespace {

/// For one more twin with its control flow, and then for the passes and the back end.
constexpr std::size_t kLeastStack = std::size_t{1} << 20U;

std::function<void()> owned(const Ending& ending) {
  return
      [context = std::shared_ptr<const void>(ending.context, ending.destroy), run = ending.run] { run(context.get()); };
}

}  // namespace

void line(int number) { Trace::current().location().line = number; }

int algorithms::current_line() { return Trace::current().location().line; }

Line::Line(int number) : outer_(std::exchange(Trace::current().location().line, number)) {}

Entered::Entered(const Definition& definition) {
  std::vector<trace::Activation>& calls = Trace::current().calls.activations;
  if (calls.size() > trace::kMaxCallDepth) {
    detail::raise("calls nest more than ", trace::kMaxCallDepth,
                  " deep; recursion must be ended by a host value, and a loop can be ended by a tensor");
  }
  if (trace::stack_left() < kLeastStack) {
    detail::raise("calls nest ", calls.size(), " deep, which is too much for the thread's stack while they are traced");
  }
  const auto is_same = [&](const trace::Activation& each) { return each.function == definition.name; };
  if (std::any_of(calls.begin() + 1, calls.end(), is_same)) Trace::current().fallbacks.note_recursion();
  const std::uint64_t path = trace::mix(trace::mix(calls.back().path, calls.back().location.line), definition.line);
  calls.push_back({definition.name, {definition.file, definition.line}, path});
}

Entered::~Entered() { static_cast<Trace*>(detail::recorder)->calls.activations.pop_back(); }

void run_frame(bool returns_value, Code body) {
  Trace& trace = Trace::current();
  const bool all_fail = Scope(trace, Scope::Kind::function).run([&] {
    if (body()) return true;
    // The checks accept this only where no valid value gets here, as after a `switch` over all of an enum.
    if (!returns_value) return false;
    fail_with_error(detail::concatenate(trace.calls.innermost().function, " reached its end without returning"));
  });
  if (all_fail) end_path();
}

bool return_() { return leave(innermost(Scope::Kind::function)); }
bool return_(Callback<void> last) { return leave(innermost(Scope::Kind::function), last); }
bool break_() { return leave(innermost(Scope::Kind::breakable)); }
bool continue_() { return leave(innermost(Scope::Kind::trip)); }

void end_path() { throw trace::PathEnded{}; }

void fail(Ending ending) {
  std::function<void()> raise = owned(ending);
  run_cleanups(Trace::current(), 0);
  Trace::current().fail(std::move(raise));
  end_path();
}

void halt(Ending ending) {
  Trace::current().fail(owned(ending));
  end_path();
}

void fail_with_error(const std::string& message) { throw_(Error(Trace::current().located(message))); }

void fail_unseen_target() {
  fail_with_error(
      "this calls a function whose body this source file cannot see; define it in a header that is included");
}

void fail_null_pointer() { fail_with_error("a null pointer is dereferenced"); }

void fail_out_of_range(std::int64_t index, std::size_t size) {
  fail_with_error(detail::concatenate("index ", index, " is out of range for a container of size ", size));
}

}  // namespace graph::staging
