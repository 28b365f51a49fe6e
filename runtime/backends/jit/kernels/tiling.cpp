#include "backends/jit/kernels/tiling.h"

#include <algorithm>

namespace graph::backends::jit {
namespace {

constexpr std::int64_t kMaxTileRows = 8;
/// A narrower tile loads too much for each multiplication.
constexpr std::int64_t kLeastVectorsForAllRows = 3;

std::int64_t from_end(const ir::Value* value, std::size_t distance) {
  return value->type.shape[value->type.shape.size() - distance];
}

/// Beside the sums, each column vector needs a register, and so does the left operand's element.
std::int64_t most_vectors(std::int64_t registers, std::int64_t rows) {
  // Half of the registers hide the latency of a single row's sums, and give panels that divide the usual widths.
  if (rows == 1) return registers / 2;
  const std::int64_t for_all_rows = (registers - 1) / (rows + 1);
  return rows <= kMaxTileRows && for_all_rows >= kLeastVectorsForAllRows ? for_all_rows : registers / 8;
}

}  // namespace

Tiling::Tiling(const Target& target, const ir::Node& matmul)
    : rows(from_end(matmul.result(), 2)),
      depth(from_end(matmul.operands[1], 2)),
      columns(from_end(matmul.operands[1], 1)),
      lanes(target.lanes(matmul.result()->type.dtype)) {
  const std::int64_t registers = target.vector_registers;
  const std::int64_t all_vectors = llvm::divideCeil(columns, lanes);
  const std::int64_t vectors =
      llvm::divideCeil(all_vectors, llvm::divideCeil(all_vectors, most_vectors(registers, rows)));
  tile_columns = vectors * lanes;
  tile_rows = std::min({rows, std::max<std::int64_t>((registers - 1 - vectors) / vectors, 1), kMaxTileRows});
}

}  // namespace graph::backends::jit
