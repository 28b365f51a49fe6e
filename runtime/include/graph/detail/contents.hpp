#pragma once

#include "graph/detail/array.hpp"

namespace graph::ir {
struct Value;
}

namespace graph::detail {

/// What a `Tensor` holds: concrete elements or, while tracing, a value of the graph. An empty tensor has neither.
struct Contents {
  Array array;
  ir::Value* staged = nullptr;
  bool weak = false;
};

}  // namespace graph::detail
