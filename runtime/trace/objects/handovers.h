// While a run lasts, a move or swap of the caller's objects only copies values. The buffers follow when the host could
// see them: during a host call, and when the run has ended in any way. So the caller finds its objects, and its
// pointers into them, as eager code leaves them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "graph/staging/moves.hpp"

namespace graph::trace {

struct Footprint;
class Signature;

/// An object that a run may move from, or a container that it may give another buffer. An exit of the graph gives its
/// *outcome*, unless that is `kUntouched`.
struct Handover {
  static constexpr std::int32_t kUntouched = -1;

  std::size_t anchor;  ///< For a container of the result, its position among the result's.
  staging::Walk walk;
  /// With this, an outcome of 1 means that it has been moved from.
  staging::Emptying empty = nullptr;
  /// With this, the outcome is the position of the handover whose buffer it should have.
  void (*swap)(void* container, void* other) = nullptr;
  void (*trade)(void* container, void* other) = nullptr;  ///< As in `staging::Buffer`.
  bool is_of_result = false;
  /// Of a deque or a list of the result that has the caller's elements in other places: gives it their memory.
  std::function<void(void* container, void* other)> trade_displaced{};
};

/// The handovers of one run.
class Handovers {
 public:
  /// The anchored addresses follow the values that they refer to.
  void start(std::span<const Handover> handovers, std::span<const void*> anchored);
  /// Before each exit gives its outcomes.
  void forget_outcomes() { has_outcomes_ = false; }
  void set_outcome(std::size_t handover, std::int32_t outcome);
  bool has_outcomes() const { return has_outcomes_; }

  /// Hands over while `host` runs, and takes that back for the rest of the run. Throws `changed` if the host has
  /// changed what it would take back.
  void during(staging::Callback<void> host, const Footprint& footprint, const Signature& signature, std::uint64_t time,
              const std::string& changed);

  // The steps at the end of a run, in order.
  void swap_buffers();
  void swap_buffers_with(const staging::Object& result);
  void empty_moved();

 private:
  staging::Object object(std::size_t handover) const;
  /// Gives each container the buffer that its outcome names, or else its own if no other takes that.
  void arrange(std::span<const std::int32_t> outcomes);
  void exchange(std::size_t one, std::size_t other);
  void trade(std::size_t one, std::size_t other);
  /// Empties those from `first` on, and refills them if `meanwhile` returns true.
  bool empty_from(std::size_t first, staging::Callback<bool> meanwhile);

  std::span<const Handover> handovers_;
  std::span<const void*> anchored_;
  std::vector<std::int32_t> outcomes_;
  std::vector<const void*> addresses_;  ///< Of each handover's object, now.
  std::vector<const void*> buffers_;    ///< That each container had at first.
  bool has_outcomes_ = false;
};

}  // namespace graph::trace
