// Which dimensions of a call's tensors a trace leaves open, so that it serves every size of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "graph/shape.hpp"

namespace graph::trace {

class Signature;
struct Footprint;

struct OpenSize {
  std::uint64_t path;  ///< Of the tensor, as in `Footprint::TensorRead`.
  std::size_t axis;
  /// The trace takes the sizes of one group to be equal, and serves only calls where they are.
  std::uint64_t group = 0;
  bool is_asked_for = false;  ///< By `open_size`.

  bool is_at(std::uint64_t other_path, std::size_t other_axis) const {
    return path == other_path && axis == other_axis;
  }
};

/// Null when the dimension is not among them.
const OpenSize* find_size(std::span<const OpenSize> sizes, std::uint64_t path, std::size_t axis);

/// The shapes that a function's tensors had in its earlier traces.
class SizeHistory {
 public:
  void add(const Footprint& footprint);
  /// Set if `now` brings a third size in that dimension, or if an earlier trace left it open.
  std::optional<OpenSize> keeps_changing(std::uint64_t path, const Shape& now, std::size_t axis) const;

 private:
  struct Seen {
    Shape shape, needed;
  };
  std::unordered_map<std::uint64_t, std::vector<Seen>> shapes_;
};

/// The values that a function's number arguments have given to the bounds of its windows. They are fixed in its traces
/// until one changes, since code for fixed sizes is faster.
class BoundHistory {
 public:
  void start_trace() { ++traces_; }
  void add(std::uint64_t site, std::int64_t value);
  /// Whether a trace has brought a new value to a site that an earlier one had reached.
  bool has_changed() const { return has_changed_; }
  bool fixes_any() const { return !has_changed_ && !seen_.empty(); }
  /// From now on, as if one had changed.
  void stage_all() { has_changed_ = true; }

 private:
  std::size_t traces_ = 0;
  std::unordered_map<std::uint64_t, std::size_t> first_traces_;  ///< By site.
  std::unordered_set<std::uint64_t> seen_;                       ///< Hashes of a site and a value.
  bool has_changed_ = false;
};

/// Finds the sizes that keep coming among those that open traces serve, in constant space (Misra and Gries).
class Repeats {
 public:
  /// True when this call's sizes have made up a good share of the calls for long enough to deserve code of their own.
  bool count(const Footprint& footprint, const Signature& signature);

 private:
  static constexpr std::size_t kCandidates = 8, kEnough = 32;
  struct Candidate {
    std::uint64_t hash = 0;
    std::size_t lead = 0;
  };

  std::array<Candidate, kCandidates> candidates_;
};

}  // namespace graph::trace
