#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "graph/detail/array.hpp"

namespace graph::backends::jit {

/// The home of a tensor with an open type during a run. Generated code reads all but `array`.
struct Slot {
  void hold(detail::Array held) {
    array = std::move(held);
    data = const_cast<void*>(array.data());
    is_writable = 0;
    std::ranges::copy(array.shape(), sizes.begin());
  }
  detail::Array share() {
    is_writable = 0;
    return array;
  }
  detail::Array take() { return std::move(array); }
  void unshare() {
    data = array.mutable_data();
    is_writable = 1;
  }

  void* data = nullptr;
  std::uint64_t is_writable = 0;  ///< Nothing else has the elements. It may be 0 even so.
  std::array<std::int64_t, Shape::kMaxRank> sizes{};
  detail::Array array;
};

}  // namespace graph::backends::jit
