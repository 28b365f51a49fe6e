#pragma once

#include <concepts>
#include <cstdint>

namespace graph::trace {

/// Adds a word to a running hash.
template <std::integral Word>
constexpr std::uint64_t mix(std::uint64_t hash, Word word) {
  hash = (hash + static_cast<std::uint64_t>(word) + 1) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29U;
}

}  // namespace graph::trace
