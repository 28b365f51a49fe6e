#include "trace/control/cleanups.h"

#include <utility>
#include <vector>

#include "core/raise.h"
#include "graph/error.hpp"
#include "graph/staging/classes.hpp"
#include "graph/staging/temporaries.hpp"
#include "trace/control/scope.h"

namespace graph::trace {
namespace {

/// The trace goes on with other paths, on which the locals are still alive.
class SavedCleanups {
 public:
  explicit SavedCleanups(Trace& owner) : trace_(owner), saved_(owner.control.cleanups) {}
  SavedCleanups(const SavedCleanups&) = delete;
  SavedCleanups& operator=(const SavedCleanups&) = delete;
  ~SavedCleanups() { trace_.control.cleanups = std::move(saved_); }

 private:
  Trace& trace_;
  std::vector<Cleanup> saved_;
};

}  // namespace

void run_cleanups(Trace& trace, std::size_t depth) {
  const SavedCleanups saved(trace);
  while (!trace.control.cleanups.empty() && trace.control.cleanups.back().depth > depth) {
    const staging::Callback<void> run = trace.control.cleanups.back().run;
    trace.control.cleanups.pop_back();
    run();
  }
}

}  // namespace graph::trace

namespace graph::staging {

void fail_to_return_twice() {
  detail::raise(
      "a function that returns an object with its own destructor is traced for each type that a tensor may "
      "have here; give that tensor one dtype and shape on all paths");
}

Temporaries::Temporaries() : first_cleanup_(trace::Trace::current().control.cleanups.size()) {}

Temporaries::~Temporaries() {
  forget();
  for (; !objects_.empty(); objects_.pop_back()) delete objects_.back();
}

void Temporaries::add(Any* object, Callback<void> destroy) {
  objects_.push_back(object);
  trace::Trace& trace = trace::Trace::current();
  trace.control.cleanups.push_back({destroy, trace.control.scopes.size()});
}

void Temporaries::forget() const {
  std::vector<trace::Cleanup>& cleanups = static_cast<trace::Trace&>(*detail::recorder).control.cleanups;
  while (cleanups.size() > first_cleanup_) cleanups.pop_back();
}

// NOLINTNEXTLINE(readability-make-member-function-const): it ends the objects' lives.
void Temporaries::finish() {
  std::vector<trace::Cleanup>& cleanups = trace::Trace::current().control.cleanups;
  while (cleanups.size() > first_cleanup_) {
    const Callback<void> destroy = cleanups.back().run;
    cleanups.pop_back();
    destroy();
  }
}

void Temporaries::unwind() {
  try {
    throw;
  } catch (const Error&) {
    return;
  } catch (const InternalError&) {
    return;
  } catch (const std::exception&) {
    finish();
  } catch (...) {
    return;
  }
}

}  // namespace graph::staging

bool graph::staging::guarded(Callback<void> cleanup, Code rest) {
  trace::Trace& trace = trace::Trace::current();
  {
    const trace::SavedCleanups saved(trace);
    trace.control.cleanups.push_back({cleanup, trace.control.scopes.size()});
    // The scope catches what library code throws, while the object is still there.
    if (trace::Scope(trace, trace::Scope::Kind::label).run(rest)) return true;
  }
  cleanup();
  return false;
}
