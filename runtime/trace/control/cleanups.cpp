#include "trace/control/cleanups.h"

#include <utility>
#include <vector>

#include "core/raise.h"
#include "graph/error.hpp"
#include "graph/staging/classes.hpp"
#include "graph/staging/temporaries.hpp"
#include "trace/control/scope.h"
#include "trace/objects/layout.h"
#include "trace/objects/locals.h"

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

void require_live_targets(Object object) {
  trace::Trace& trace = trace::Trace::current();
  const trace::Layout layout(object);
  trace::Locals locals(trace);
  const auto is_alive = [&](const void* target) {
    return trace.memory.find(target) || trace.arrays.find_stand_in(target) ||
           !trace.caller.extents_at(target).empty() || locals.hold(target) || trace::is_read_only(target);
  };
  std::vector<const void*> targets;
  for (const Pointer& pointer : layout.pointers) {
    if (pointer.type != nullptr) targets.push_back(pointer.target);
  }
  for (const TextView& view : layout.views) {
    if (view.data != nullptr && view.size != 0) targets.push_back(view.data);
  }
  for (const void* target : targets) {
    // It may point past the end of an array.
    if (is_alive(target) || is_alive(static_cast<const char*>(target) - 1)) continue;
    detail::raise("an object with a destructor refers to a temporary here, which a graph cannot keep until that ",
                  "destructor has run; give the temporary a name");
  }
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
