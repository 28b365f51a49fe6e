#include "trace/unrolling_watch.h"

#include <algorithm>
#include <iostream>
#include <mutex>
#include <set>
#include <utility>

#include "core/raise.h"

namespace graph::trace {
namespace {

constexpr std::chrono::seconds kPatience{1};
/// A loop over a network's layers is shorter, and is meant to be unrolled.
constexpr std::size_t kManyTrips = 64;

bool is_first_warning(const std::string& place) {
  static std::mutex mutex;
  // Never destroyed, since the destructor of any static may trace.
  static auto* const kWarned = new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return kWarned->insert(place).second;
}

}  // namespace

void UnrollingWatch::note_trip(std::uint64_t loop, const ir::Location& location, std::size_t values,
                               Clock::time_point began) {
  Unrolled& own = loops_.try_emplace(loop, location).first->second;
  ++own.trips;
  own.values += values;
  if (is_reported_ || Clock::now() - began < kPatience) return;
  is_reported_ = true;
  warn(loop);
}

void UnrollingWatch::note_compiled(std::size_t values) const {
  if (is_reported_ || Clock::now() - began_ < kPatience) return;
  // Of nested loops, the innermost has the most trips.
  std::pair<std::size_t, std::uint64_t> longest;
  for (const auto& [loop, each] : loops_) {
    if (2 * each.values > values) longest = std::max(longest, {each.trips, loop});
  }
  if (longest.first >= kManyTrips) warn(longest.second);
}

void UnrollingWatch::warn(std::uint64_t loop) const {
  const Unrolled& own = loops_.at(loop);
  const std::string place = detail::concatenate(own.location.file, ':', own.location.line, ": ");
  if (!is_first_warning(place)) return;
  const auto reason = reasons_.find(loop);
  std::cerr << detail::concatenate(
      place, "warning: unrolling this loop has taken over a second, for ", own.trips, " trips\n  ",
      reason != reasons_.end() ? reason->second
                               : place + "it goes over a container whose elements only the host can reach",
      "\n  to keep it a loop, hold its data in a tensor, a graph::TensorList or an array of numbers\n");
}

}  // namespace graph::trace
