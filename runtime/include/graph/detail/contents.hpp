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

/// What a `Tensor` holds: concrete elements or, while tracing, a value of the graph. An empty tensor has neither.
struct Contents {
  Array array;
  ir::Value* staged = nullptr;
  bool weak = false;
  TapeMark mark{};
};

}  // namespace graph::detail
