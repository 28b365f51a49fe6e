#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "core/raise.h"
#include "graph/error.hpp"
#include "trace/fallbacks.h"
#include "trace/open_sizes.h"
#include "trace/unrolling_watch.h"

namespace graph::trace {

/// How much of a loop the host runs.
enum class Unrolling : std::uint8_t { none, first_trip, whole };

/// Thrown to abandon a trace and begin it again, with what it has learnt.
struct Restart {};

struct Failure {
  std::string message;
  std::string subject;  ///< That of its `Poison`, if it has one.
};

/// What earlier attempts at one trace have learnt. Every loop starts out staged, and is unrolled only on need.
class Specialisations {
 public:
  Unrolling unrolling(std::uint64_t loop) const {
    const auto found = loops_.find(loop);
    return found != loops_.end() ? found->second : Unrolling::none;
  }

  /// Restarts the trace with the loop unrolled that far, unless it already is. `reason` is said of the current line.
  void unroll(std::uint64_t loop, Unrolling extent, const char* reason = kNeedsHost) {
    if (unrolling(loop) < extent) restart_with(loop, extent, detail::error_locator->located(reason));
  }

  /// The same for an error that may come only from staging the loop. Peeling one trip is cheap, and often enough.
  void unroll_further(std::uint64_t loop, Unrolling limit, const std::string& error, const std::string& subject = "") {
    if (unrolling(loop) >= limit) return;
    // Nothing is unrolled for a site that falls back, so the error is no reason for what follows.
    if (can_fall_back(loop_origin(loop))) return restart_with(loop, Unrolling::whole, error);
    if (!first_error) first_error = {error, subject};
    restart_with(loop, unrolling(loop) == Unrolling::none ? Unrolling::first_trip : limit, error);
  }

  std::size_t fallen_sites() const {
    return std::ranges::count_if(loops_, [](const auto& each) { return can_fall_back(loop_origin(each.first)); });
  }

  /// Whether the scope is traced once for each case of a split tensor. See `forks.cpp`.
  bool forks(std::uint64_t scope) const { return !forks_.empty() && forks_.contains(scope); }
  [[noreturn]] void fork(std::uint64_t scope) {
    if (!forks_.insert(scope).second) throw InternalError("a tensor is read between the paths of a scope");
    throw Restart{};
  }

  /// Whether no earlier attempt or pass came to `site` this many times.
  bool is_first_visit(std::uint64_t site, std::uint64_t count) {
    std::uint64_t& most = visits_[site];
    return count > std::exchange(most, std::max(most, count));
  }

  /// Null unless this dimension of a tensor is to be left open.
  const OpenSize* open_size(std::uint64_t path, const Shape& shape, std::size_t axis) {
    if (const OpenSize* known = find_size(open_sizes, path, axis)) return known;
    const std::optional<OpenSize> changing = history.keeps_changing(path, shape, axis);
    return changing && find_size(fixed_sizes, path, axis) == nullptr ? &open_sizes.emplace_back(*changing) : nullptr;
  }

  /// Fixes the open sizes that `is_needed` picks, unless they were asked for. Returns whether there were any.
  template <class Test>
  bool fix_sizes(const Test& is_needed) {
    const auto is_fixed = [&](const OpenSize& size) { return !size.is_asked_for && is_needed(size); };
    std::ranges::copy_if(open_sizes, std::back_inserter(fixed_sizes), is_fixed);
    if (std::erase_if(open_sizes, is_fixed) == 0) return false;
    inner_sizes_ = InnerSizes::unasked;
    inner_sizes_error.reset();
    forget_unrolling();
    return true;
  }

  /// Whether to leave open a size inside the function that unrolling or a guard could fix: that of a window, or of a
  /// tensor that grows. It is asked only where there is one.
  bool opens_inner_size() {
    if (inner_sizes_ == InnerSizes::unasked) inner_sizes_ = InnerSizes::open;
    return has_open_inner_sizes();
  }
  bool has_open_inner_sizes() const { return inner_sizes_ == InnerSizes::open; }

  /// Sizes that nobody asked to leave open must not turn into an error. Returns whether there were any left to fix.
  bool fix_sizes_after(const Error& error) {
    if (!has_open_inner_sizes()) return fix_sizes([](const OpenSize&) { return true; });
    inner_sizes_ = InnerSizes::fixed;
    inner_sizes_error = error.what();
    forget_unrolling();
    return true;
  }

  bool is_for_saved_graph = false;
  LearntFallbacks fallbacks;
  SizeHistory history;
  BoundHistory bounds;
  UnrollingWatch watch;
  std::vector<OpenSize> open_sizes;
  std::vector<OpenSize> fixed_sizes;  ///< Those that an attempt or an earlier trace could not leave open.

  /// The error that unrolling was first tried on. It is the one to report when unrolling runs into its limit.
  std::optional<Failure> first_error;
  /// The error that inner sizes were fixed for. If that does not help, later errors may come only from unrolling.
  std::optional<std::string> inner_sizes_error;

 private:
  enum class InnerSizes : std::uint8_t { unasked, open, fixed };

  static constexpr const char* kNeedsHost =
      "this needs the host on each trip: it changes a container, or uses a number that the loop changes as a "
      "container's index, a shape or a library function's argument";

  [[noreturn]] void restart_with(std::uint64_t loop, Unrolling extent, std::string reason) {
    loops_[loop] = extent;
    watch.note_reason(loop, std::move(reason));
    throw Restart{};
  }

  /// Loops may have been unrolled only for the sake of sizes that are now fixed.
  void forget_unrolling() {
    loops_.clear();
    forks_.clear();
    first_error.reset();
  }

  InnerSizes inner_sizes_ = InnerSizes::unasked;
  std::unordered_map<std::uint64_t, Unrolling> loops_;
  std::unordered_set<std::uint64_t> forks_;
  std::unordered_map<std::uint64_t, std::uint64_t> visits_;
};

}  // namespace graph::trace
