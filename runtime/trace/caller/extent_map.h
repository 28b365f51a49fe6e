#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "trace/caller/footprint.h"

namespace graph::trace {

inline std::uintptr_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

/// An extent, as a trace knows it.
struct Extent : FoundExtent {
  Anchor origin{};  ///< Of its start.
  Subject subject{};
  std::uint64_t path = 0;    ///< A hash of the way to it.
  bool is_constant = false;  ///< A `const` global, or what one owns.
  bool is_stale = false;     ///< A pointer's target that has been freed, and now holds a local.
  bool is_checked = false;   ///< For being stale.
  bool is_followed = false;  ///< A pointer's target that every call which gets this far uses.

  Anchor anchor(const void* address) const {
    return {origin.extent, origin.offset + static_cast<std::ptrdiff_t>(number_of(address) - number_of(start))};
  }
  bool contains(const void* address, std::size_t bytes) const {
    return number_of(address) >= number_of(start) && number_of(address) + bytes <= number_of(start) + size;
  }
};

/// The caller's extents, by address. They may overlap.
class ExtentMap {
 public:
  void add(const Extent& extent);
  std::size_t size() const { return extents_.size(); }
  const Extent& operator[](std::size_t position) const { return extents_[position]; }
  /// In the order in which they were added. The pointers last until the next `add`.
  std::vector<Extent*> overlapping(const void* address, std::size_t size);

 private:
  /// Extents that overlap one another, directly or through others.
  struct Cluster {
    std::uintptr_t end;
    std::vector<std::size_t> members;
  };

  std::map<std::uintptr_t, Cluster>::iterator first_cluster_past(std::uintptr_t address);

  std::vector<Extent> extents_;
  std::map<std::uintptr_t, Cluster> clusters_;
};

/// What the walk of an extent says about some of its bytes. It reads only the structure on the way to them.
struct Location {
  Location(const Extent& extent, const void* address, std::size_t size);

  Subject subject;
  const TensorList* list = nullptr;  ///< The one that they are part of.
  bool is_listed = false;            ///< False in a field that no twin uses.
};

}  // namespace graph::trace
