#include "backends/jit/tiling.h"

#include <algorithm>

namespace graph::backends::jit {
namespace {

constexpr std::int64_t kMaxTileRows = 8;
/// Registers left for the operands.
constexpr int kSpareRegisters = 4;

std::int64_t from_end(const ir::Value* value, std::size_t distance) {
  return value->type.shape[value->type.shape.size() - distance];
}

}  // namespace

Tiling::Tiling(const Target& target, const ir::Node& matmul)
    : rows(from_end(matmul.result(), 2)),
      depth(from_end(matmul.operands[1], 2)),
      columns(from_end(matmul.operands[1], 1)),
      lanes(target.lanes(matmul.result()->type.dtype)) {
  const std::int64_t registers = target.vector_registers;
  const std::int64_t sums = registers - kSpareRegisters;
  // Few rows leave room for more columns. Each column vector needs a register too, unless it is used only once.
  // Half of the registers hide the latency of a single row's sums, and give panels that divide the usual widths.
  const std::int64_t most_vectors = rows == 1 ? registers / 2 : std::max(registers / 8, (registers - 1) / (rows + 1));
  const std::int64_t all_vectors = llvm::divideCeil(columns, lanes);
  const std::int64_t vectors = llvm::divideCeil(all_vectors, llvm::divideCeil(all_vectors, most_vectors));
  tile_columns = vectors * lanes;
  tile_rows = std::min({rows, sums / vectors, kMaxTileRows});
}

}  // namespace graph::backends::jit
