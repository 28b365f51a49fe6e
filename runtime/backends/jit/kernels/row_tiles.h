#pragma once

#include <cstdint>
#include <optional>

#include "backends/jit/codegen/loop_nest.h"

namespace graph::backends::jit {

/// In a sum over pairs of long rows, as in `sum(square(expand_dims(a, 1) - b), 2)`, the results form a matrix. Summing
/// a tile of them side by side loads each element once for several pairs.
class RowTiles {
 public:
  /// Nothing unless the step is such a sum.
  static std::optional<RowTiles> of(const Elements& elements, const plan::Step& step,
                                    const plan::Expression& expression, const LoopNest& nest);

  /// Passes the rows of each tile of a share, or of all. The last tiles overlap those before them.
  void each_tile(Code& code, const Share* share, llvm::function_ref<void(llvm::ArrayRef<Index>)> body) const;

 private:
  RowTiles(std::int64_t rows, std::int64_t columns, std::int64_t sums);

  std::int64_t rows_, columns_, width_, height_;
};

}  // namespace graph::backends::jit
