// Calls, lines, and the ways to leave: `return`, `break`, `continue` and `throw`.
#include <stdexcept>
#include <utility>

#include "graph/error.hpp"
#include "graph/staging/frame.hpp"
#include "graph/staging/library.hpp"
#include "tensor/raise.h"
#include "trace/hash.h"
#include "trace/scope.h"

namespace graph::staging {

using trace::Scope;
using trace::Trace;

namespace {

class Activated {
 public:
  Activated(Trace& owner, const Definition& definition) : trace_(owner) {
    if (trace_.calls.size() > trace::kMaxCallDepth) {
      detail::raise("calls nest more than ", trace::kMaxCallDepth,
                    " deep; recursion must be ended by a host value, and a loop can be ended by a tensor");
    }
    const trace::Activation& caller = trace_.calls.back();
    const std::uint64_t path = trace::mix(trace::mix(caller.path, caller.location.line), definition.line);
    trace_.calls.push_back({definition.name, {definition.file, definition.line}, path});
  }
  Activated(const Activated&) = delete;
  Activated& operator=(const Activated&) = delete;
  ~Activated() { trace_.calls.pop_back(); }

 private:
  Trace& trace_;
};

[[noreturn]] void fail_with_error(const std::string& message) { throw_(Error(Trace::current().located(message))); }

}  // namespace

void line(int number) { Trace::current().location().line = number; }

Line::Line(int number) : outer_(std::exchange(Trace::current().location().line, number)) {}

void run_frame(const Definition& definition, bool returns_value, Code body) {
  Trace& trace = Trace::current();
  const Activated activated(trace, definition);
  const bool all_fail = Scope(trace, Scope::Kind::function).run([&] {
    if (body()) return true;
    // The checks accept this only where no valid value gets here, as after a `switch` over all of an enum.
    if (returns_value) fail_with_error(detail::concatenate(definition.name, " reached its end without returning"));
    return false;
  });
  if (all_fail) end_path();
}

bool return_() { return leave_innermost(Scope::Kind::function); }
bool break_() { return leave_innermost(Scope::Kind::breakable); }
bool continue_() { return leave_innermost(Scope::Kind::trip); }

void end_path() { throw trace::PathEnded{}; }

void fail(std::function<void()> raise) {
  Trace::current().fail(std::move(raise));
  end_path();
}

void fail_null_pointer() { fail_with_error("a null pointer is dereferenced"); }

void fail_out_of_range(std::int64_t index, std::size_t size) {
  fail_with_error(detail::concatenate("index ", index, " is out of range for a container of size ", size));
}

}  // namespace graph::staging
