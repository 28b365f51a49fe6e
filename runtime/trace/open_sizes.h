// Which dimensions of a call's tensors a trace leaves open, so that it serves every size of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace graph::trace {

class Signature;
struct TracedCall;

struct OpenSize {
  std::size_t leaf, axis;
  /// The trace takes the sizes of one group to be equal, and serves only calls where they are.
  std::size_t group = 0;
  bool is_asked_for = false;  ///< By `open_size`.

  bool is_at(std::size_t other_leaf, std::size_t other_axis) const { return leaf == other_leaf && axis == other_axis; }
};

/// Null when the dimension is not among them.
const OpenSize* find_size(std::span<const OpenSize> sizes, std::size_t leaf, std::size_t axis);

/// The dimensions of a call that no trace serves in which it brings a third size, or that an earlier trace left open.
/// `signature` holds its arguments, and the latest trace comes first.
std::vector<OpenSize> sizes_to_open(std::span<const TracedCall* const> traces, Signature& signature,
                                    std::span<const OpenSize> needed_by_host);

/// Finds the keys that keep coming among those that open traces serve, in constant space (Misra and Gries).
class Repeats {
 public:
  /// True when this key has made up a good share of the calls for long enough to deserve code of its own.
  bool count(std::span<const std::uint64_t> key);

 private:
  static constexpr std::size_t kCandidates = 8, kEnough = 32;
  struct Candidate {
    std::uint64_t hash = 0;
    std::size_t lead = 0;
  };

  std::array<Candidate, kCandidates> candidates_;
};

}  // namespace graph::trace
