// The pinned memory through which the host and a graph's kernels talk, so that a call needs no copies of its own.
#pragma once

#include <cstddef>

#include "plan/plan.h"

namespace graph::backends::gpu {

/// A run's position is the number of a label, or one of these.
enum Ending : int {  // NOLINT(performance-enum-size): it shares an `int` with labels and stacks.
  kFinished = -1,
  kCheckFailed = -2,
  kUnreachable = -3,
  kLogFull = -4,
  kFirstStackFull = -5,  ///< Less the stack's number.
};

/// Log entries and stack entries are made of whole words.
inline constexpr std::size_t kWordBytes = 8;
constexpr std::size_t in_whole_words(std::size_t bytes) { return (bytes + kWordBytes - 1) / kWordBytes * kWordBytes; }

/// Where things are in it, in words.
class Mailbox {
 public:
  static constexpr std::size_t kPosition = 0, kLogSize = 1, kLogAddress = 2, kLogCapacity = 3;

  explicit Mailbox(const ir::Graph& graph)
      : stacks_(graph.stack_count), inputs_(graph.body.arguments.size()), results_(graph.result_types.size()) {}

  /// The address of its start, and then that of its end.
  static std::size_t stack(std::size_t which) { return kLogCapacity + 1 + 2 * which; }
  /// The address of a tensor's elements.
  std::size_t input(std::size_t which) const { return stack(stacks_) + which; }
  std::size_t result(std::size_t which) const { return input(inputs_) + which; }
  /// Room for the elements of a tiny tensor of the host's, by the word that has their address.
  std::size_t room(std::size_t address) const {
    return result(results_) + (address - input(0)) * plan::kRegisterElements;
  }
  std::size_t words() const { return room(result(results_)); }

 private:
  std::size_t stacks_, inputs_, results_;
};

/// What the host is given for an effect. An entry of the log is the effect's number, and then these.
inline std::span<ir::Value* const> logged_values(const ir::Node& effect) {
  return std::span(effect.operands).subspan(effect.op == ir::Op::check ? 1 : 0);
}

inline std::size_t log_entry_bytes(const ir::Node& effect) {
  std::size_t bytes = kWordBytes;
  for (const ir::Value* value : logged_values(effect)) bytes += in_whole_words(plan::bytes(value));
  return bytes;
}

}  // namespace graph::backends::gpu
