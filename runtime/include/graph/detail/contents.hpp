#pragma once

#include <cstdint>

#include "graph/detail/array.hpp"

namespace graph::ir {
struct Value;
}

namespace graph::detail {

/// Where an eager value stands on the tape of the gradient that it was computed for. No tape is number 0.
struct TapeMark {
  std::uint64_t tape = 0, entry = 0;
};

/// Which device a value counts as being on, wherever its elements are. Where two meet, the later one wins.
enum class DevicePlacement : std::uint8_t {
  own,       ///< Its array's device. A scalar is `nowhere`.
  nowhere,   ///< Made from numbers alone, or a scalar of the default device.
  near_cpu,  ///< Made from scalars, which follow the tensors that they meet.
  near_cuda,
  cpu,  ///< These two may not meet.
  cuda,
};

/// What a `Tensor` holds: concrete elements or, while tracing, a value of the graph. An empty tensor has neither.
struct Contents {
  Array array;
  ir::Value* staged = nullptr;
  bool weak = false;
  TapeMark mark{};
  DevicePlacement placement = DevicePlacement::own;
};

}  // namespace graph::detail
