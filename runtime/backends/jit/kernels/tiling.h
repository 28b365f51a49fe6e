#pragma once

#include <cstdint>

#include "backends/jit/codegen/code.h"

namespace graph::backends::jit {

/// How a product of `[rows, depth]` and `[depth, columns]` is blocked. A *tile* of the result stays in registers. A
/// *panel* is the right operand's columns for one tile. An open size counts as its typical value.
struct Tiling {
  Tiling(const Target& target, DType dtype, const Sizes& left, const Sizes& right);

  std::int64_t panels() const { return (columns + tile_columns - 1) / tile_columns; }
  /// Down one panel.
  std::int64_t tiles() const { return (rows + tile_rows - 1) / tile_rows; }

  std::int64_t rows;
  std::int64_t depth;
  std::int64_t columns;
  int lanes;
  std::int64_t tile_rows = 1;
  std::int64_t tile_columns = 1;
};

}  // namespace graph::backends::jit
