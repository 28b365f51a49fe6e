#pragma once

#include <cstddef>
#include <map>
#include <optional>

#include "graph/staging/walk.hpp"
#include "trace/cell.h"

namespace graph::trace {

/// Where a flat element has its numbers.
struct Packing {
  /// Nothing if the element is not flat after all.
  static std::optional<Packing> of(const staging::ArrayElement& element);

  /// Of an array of these.
  bool has_number_at(std::size_t offset, NumberType type) const {
    const auto found = numbers.find(offset % size);
    return found != numbers.end() && found->second == type;
  }

  std::size_t size;
  std::map<std::size_t, NumberType> numbers{};  ///< By offset.
  /// Set if an array of these has the bytes of a tensor: numbers of one type, without gaps.
  std::optional<NumberType> uniform{};
};

}  // namespace graph::trace
