#include "backends/jit/kernels/tiling.h"

#include <algorithm>

namespace graph::backends::jit {
namespace {

constexpr std::int64_t kMaxTileRows = 8;
/// A narrower tile loads too much for each multiplication.
constexpr std::int64_t kLeastVectorsForAllRows = 3;

std::int64_t from_end(const Sizes& shape, std::size_t distance) {
  return static_cast<std::int64_t>(std::min<double>(shape[shape.size() - distance].typical(), detail::kMaxElements));
}

/// Beside the sums, each column vector needs a register, and so does the left operand's element.
std::int64_t most_vectors(std::int64_t registers, std::int64_t rows) {
  // Half of the registers hide the latency of a single row's sums, and give panels that divide the usual widths.
  if (rows == 1) return registers / 2;
  const std::int64_t for_all_rows = (registers - 1) / (rows + 1);
  return rows <= kMaxTileRows && for_all_rows >= kLeastVectorsForAllRows ? for_all_rows : registers / 8;
}

}  // namespace

Tiling::Tiling(const Target& target, DType dtype, const Sizes& left, const Sizes& right)
    : rows(from_end(left, 2)), depth(from_end(right, 2)), columns(from_end(right, 1)), lanes(target.lanes(dtype)) {
  const std::int64_t registers = target.vector_registers;
  const std::int64_t all_vectors = llvm::divideCeil(columns, lanes);
  const std::int64_t vectors =
      llvm::divideCeil(all_vectors, llvm::divideCeil(all_vectors, most_vectors(registers, rows)));
  tile_columns = vectors * lanes;
  tile_rows = std::min({rows, std::max<std::int64_t>((registers - 1 - vectors) / vectors, 1), kMaxTileRows});
}

}  // namespace graph::backends::jit
