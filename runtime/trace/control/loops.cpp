// `while`, `do`, `for` and range-`for`. A loop is rotated: one test before the loop node, and one at its body's end.
// So when the first test is known to hold, what the body assigns has a value after the loop.
#include <algorithm>
#include <optional>
#include <utility>

#include "core/raise.h"
#include "graph/error.hpp"
#include "graph/ops.hpp"
#include "graph/staging/control.hpp"
#include "graph/staging/sizes.hpp"
#include "operands/access.h"
#include "operands/splits.h"
#include "trace/control/branches.h"
#include "trace/control/loop_node.h"
#include "trace/control/scope.h"
#include "trace/hash.h"

namespace graph::staging {
namespace {

using trace::Scope;
using trace::Trace;
using trace::Unrolling;

/// Unrolling a loop that only a tensor ends would never stop. One that a counter also ends gets this many trips.
constexpr std::size_t kMaxTripsUnderTensorControl = 2000;

class Loop {
 public:
  Loop(Site site, Condition condition, Callback<void> step, Code body)
      : trace_(Trace::current()),
        line_(site.line),
        key_(trace::mix(trace::mix(trace_.calls.innermost().path, site.line), site.ordinal)),
        condition_(condition),
        step_(step),
        body_(body) {}

  bool run(bool tests_first) { return run(tests_first, trace_.specialisations.unrolling(key_)); }

  bool run(bool tests_first, Unrolling unrolling) {
    line(line_);
    Scope scope(trace_, Scope::Kind::breakable);
    scope.first_value_of_loop = trace_.graph->value_count();
    // The first trip may change a type, and a run may make no trip.
    if (unrolling == Unrolling::first_trip) scope.splits = std::max(scope.splits, Scope::Splitting::any);
    if (unrolling == Unrolling::none) scope.splits = std::max(scope.splits, Scope::Splitting::dtypes);
    return scope.run([&] {
      if (tests_first && exits(unrolling)) return true;
      if (unrolling == Unrolling::whole) return unroll();
      if (unrolling == Unrolling::first_trip && (trip() || exits(Unrolling::none))) return true;
      const Scope* outside = trace_.control.scopes.back();
      trace_loop_node(trace_, key_, ends_by_, [&] {
        const bool is_peeled = trace_.control.scopes.back() == outside;
        if (is_peeled) scope.splits = Scope::Splitting::any_within;
        return trip() || exits(Unrolling::none);
      });
      return true;
    });
  }

 private:
  bool unroll() {
    const auto began = trace::UnrollingWatch::Clock::now();
    for (std::size_t trips = 0;; ++trips) {
      try {
        const std::size_t values = trace_.graph->value_count();
        const bool is_last = trip() || exits(Unrolling::whole);
        const ir::Location location{trace_.location().file, line_};
        trace_.specialisations.watch.note_trip(key_, location, trace_.graph->value_count() - values, began);
        if (is_last) return true;
        check_limits(trips);
      } catch (const Error&) {
        // Unrolling was only an attempt to get past that error.
        const bool is_hopeless = tensor_may_end_it() || trace_.control.unrolled_trips > trace::kMaxUnrolledTrips;
        if (is_hopeless && trace_.specialisations.first_error) throw Error(trace_.specialisations.first_error->message);
        throw;
      }
    }
  }

  void check_limits(std::size_t trips) {
    line(line_);
    if (trips > kMaxTripsUnderTensorControl && tensor_may_end_it()) {
      detail::raise(
          "a tensor ends this loop, but its body needs the host: it changes a container, or uses a number "
          "that the loop changes as a shape or a container's index; use tensors instead");
    }
    if (++trace_.control.unrolled_trips > trace::kMaxUnrolledTrips) {
      detail::raise("this loop needs the host, and unrolling takes more than ", trace::kMaxUnrolledTrips,
                    " trips; index tensors, not host containers, with its counter");
    }
  }

  bool tensor_may_end_it() const {
    return std::ranges::any_of(trace_.control.scopes, [this](const Scope* scope) {
      return scope->staged && scope->start.clock > began_ && scope->control.kind == Origin::Kind::tensor;
    });
  }

  /// The body and the step. Returns true when no path goes on to the next test.
  bool trip() {
    line(line_);
    if (Scope(trace_, Scope::Kind::trip).run(body_)) return true;
    line(line_);
    step_();
    return false;
  }

  /// Tests the condition and leaves the loop where it fails. Returns true when it is known to fail.
  bool exits(Unrolling unrolling) {
    line(line_);
    const bool on_host = unrolling != Unrolling::none;
    Scalar holds = test(on_host ? std::nullopt : std::optional(key_));
    const Origin::Kind kind = holds.origin.kind;
    if (kind == Origin::Kind::argument ? on_host : kind == Origin::Kind::loop && unrolling == Unrolling::whole) {
      if (kind == Origin::Kind::argument && unrolling == Unrolling::whole) trace_.sizes.fix_those_behind(holds.staged);
      holds = Number<bool>(demand(holds) != 0).scalar();
    } else if (kind == Origin::Kind::argument) {
      holds.origin = trace::loop_origin(key_);
    }
    // A loop is staged whatever its body follows.
    if (trace::may_guard(holds.origin)) holds.origin.loop &= ~trace::kMayGuard;
    ends_by_ = trace::join(ends_by_, holds.origin);
    return trace::branch(trace_, holds, [] { return false; }, [] { return break_(); });
  }

  Scalar test(std::optional<std::uint64_t> staged_loop) {
    struct Restore {
      ~Restore() { slot = before; }
      std::optional<std::uint64_t>& slot;
      std::optional<std::uint64_t> before;
    } const restore{trace_.control.testing_loop, std::exchange(trace_.control.testing_loop, staged_loop)};
    return condition_().scalar();
  }

  Trace& trace_;
  int line_;
  std::uint64_t key_;
  Condition condition_;
  Callback<void> step_;
  Code body_;
  Origin ends_by_;
  std::uint64_t began_ = trace_.memory.tick();
};

Tensor value_of_range(const Tensor& start, const Tensor& step, const Tensor& trips) {
  if (ops::is_split(start))
    return ops::map_cases(start, [&](const Tensor& each) { return value_of_range(each, step, trips); });
  const DType dtype = start.dtype();
  return ops::result(detail::read(start + astype(trips, dtype) * astype(step, dtype)), detail::read(start).weak);
}

template <class Counter>
bool count_to(Site site, const Number<Counter>& count, Callback<bool, const Number<Counter>&> body) {
  Held<Counter> counter;
  return for_(
      site, [&] { return get(counter.object) < count; }, [&] { ++at(counter.object); },
      [&] { return body(get(counter.object)); });
}

}  // namespace

bool for_(Site site, Condition condition, Callback<void> step, Code body) {
  return Loop(site, condition, step, body).run(true);
}

bool while_(Site site, Condition condition, Code body) {
  return for_(site, condition, [] {}, body);
}

bool do_(Site site, Code body, Condition condition) {
  return Loop(site, condition, [] {}, body).run(false);
}

bool unrolled(Site site, Callback<bool> more, Callback<void> step, Code body) {
  return Loop(site, [&] { return Number<bool>(more()); }, step, body).run(true, Unrolling::whole);
}

bool loop_over(Site site, const Tensor& tensor, Callback<bool, Tensor> body) {
  const auto require_axis = [](const Tensor& each) {
    if (each.ndim() == 0) (void)each.end();  // Throws, as eager code does.
  };
  ops::is_split(tensor) ? ops::for_each_case(require_axis, tensor) : require_axis(tensor);
  return count_to<std::int64_t>(site, size_of(tensor, 0),
                                [&](const Number<std::int64_t>& i) { return body(tensor[staging::tensor(i)]); });
}

bool loop_over(Site site, const TensorList& list, Callback<bool, Tensor> body) {
  return count_to<std::int64_t>(site, size_of(list),
                                [&](const Number<std::int64_t>& i) { return body(list[staging::tensor(i)]); });
}

bool loop_over(Site site, const Range& range, Callback<bool, Tensor> body) {
  return count_to<std::uint64_t>(site, item<std::uint64_t>(range.count()), [&](const Number<std::uint64_t>& i) {
    return body(value_of_range(range.start(), range.step(), staging::tensor(i)));
  });
}

}  // namespace graph::staging
