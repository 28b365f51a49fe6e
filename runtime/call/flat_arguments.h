#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/traits.h"
#include "graph/staging/object.hpp"
#include "operands/access.h"
#include "trace/caller/footprint.h"

namespace graph::trace {

/// The footprint of a trace that only reads tensors and numbers inside its arguments, in the form that is quickest to
/// check.
class FlatArguments {
 public:
  using Roots = std::span<const staging::Root>;

  struct Position {
    std::size_t root, offset;
    std::optional<NumberType> number;

    const void* in(Roots roots) const { return static_cast<const char*>(roots[root].object.address) + offset; }
  };

  static std::optional<FlatArguments> of(const Footprint& footprint, std::size_t argument_count);

  [[gnu::always_inline]] bool match(Roots roots) const {
    for (const Expected& each : tensors_) {
      const Contents& contents = detail::raw_contents(*static_cast<const Tensor*>(each.place.in(roots)));
      const Array& array = contents.array;
      if (!array || array.dtype() != each.dtype || traits_of(contents) != each.traits || array.shape() != each.shape) {
        return false;
      }
    }
    return true;
  }

  /// One for each leaf.
  std::span<const Position> places() const { return places_; }

 private:
  struct Expected {
    Position place;
    DType dtype;
    detail::Traits traits;
    Shape shape;
  };

  std::vector<Position> places_;
  std::vector<Expected> tensors_;
};

}  // namespace graph::trace
