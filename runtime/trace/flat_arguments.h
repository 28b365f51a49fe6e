#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "graph/staging/object.hpp"
#include "tensor/access.h"
#include "tensor/traits.h"
#include "trace/signature.h"

namespace graph::trace {

/// Arguments that hold all their leaves in place and have no structure, such as tensors, numbers and plain structs.
/// Those of a later call can be compared where they lie, without a walk.
class FlatArguments {
 public:
  using Roots = std::span<const staging::Root>;

  struct Place {
    std::size_t root, offset;
    std::optional<NumberType> number;

    const void* in(Roots roots) const { return static_cast<const char*>(roots[root].object.address) + offset; }
  };

  /// Nothing unless all of the signature's roots are such.
  static std::optional<FlatArguments> of(const Signature& signature);

  /// Whether the roots would give that signature's key.
  [[gnu::always_inline]] bool match(Roots roots) const {
    for (const Expected& each : tensors_) {
      const Contents& contents = detail::raw_contents(*static_cast<const Tensor*>(each.place.in(roots)));
      const Array& array = contents.array;
      if (!array || array.dtype() != each.dtype || traits_of(contents) != each.traits || array.shape() != each.shape) {
        return false;
      }
    }
    return !any_overlap(roots);
  }

  /// One for each leaf.
  std::span<const Place> places() const { return places_; }

 private:
  struct Expected {
    Place place;
    DType dtype;
    detail::Traits traits;
    Shape shape;
  };

  [[gnu::always_inline]] static bool any_overlap(Roots roots) {
    const auto start = [](const staging::Root& root) { return reinterpret_cast<std::uintptr_t>(root.object.address); };
    for (std::size_t i = 1; i < roots.size(); ++i) {
      for (const staging::Root& other : roots.first(i)) {
        if (start(other) - start(roots[i]) < roots[i].object.size) return true;
        if (start(roots[i]) - start(other) < other.object.size) return true;
      }
    }
    return false;
  }

  std::vector<Place> places_;
  std::vector<Expected> tensors_;
};

}  // namespace graph::trace
