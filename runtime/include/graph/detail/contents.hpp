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

/// Which device a value counts as being on.
enum class Home : std::uint8_t {
  own,      ///< Its array's. For a staged value, the CPU.
  cuda,     ///< CUDA, though the value is staged, or the tracer keeps it on the host.
  follows,  ///< That of the tensors that it meets: an op made it from scalars alone, on the way to its result.
};

/// What a `Tensor` holds: concrete elements or, while tracing, a value of the graph. An empty tensor has neither.
struct Contents {
  Array array;
  ir::Value* staged = nullptr;
  bool weak = false;
  TapeMark mark{};
  Home home = Home::own;
};

}  // namespace graph::detail
