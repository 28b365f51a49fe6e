#include "backends/jit/kernels/row_tiles.h"

#include <algorithm>
#include <vector>

#include "kernels/rounding.h"

namespace graph::backends::jit {
namespace {

using kernels::divide_up;

/// Heavier work is not held up by its loads.
constexpr int kMostWork = 5;
constexpr std::int64_t kLeastVectors = 4, kLeastResults = 64, kWidest = 5, kMostSums = 20;
/// What the operands need.
constexpr std::int64_t kSpareRegisters = 6;

/// Whether each element that it is computed from serves several pairs.
bool has_only_shared_operands(const Elements& elements, const ir::Value* terms, const plan::Size& size) {
  if (elements.count(terms) != size) return true;
  const auto is_so = [&](const ir::Value* operand) { return has_only_shared_operands(elements, operand, size); };
  return elements.plan().is_fused(terms) && ir::is_elementwise(terms->node->op) &&
         std::ranges::all_of(terms->node->operands, is_so);
}

}  // namespace

RowTiles::RowTiles(std::int64_t rows, std::int64_t columns, std::int64_t sums)
    : rows_(rows),
      columns_(columns),
      width_(divide_up(columns, divide_up(columns, kWidest))),
      height_(std::min(rows, sums / width_)) {}

std::optional<RowTiles> RowTiles::of(const Elements& elements, const plan::Step& step,
                                     const plan::Expression& expression, const LoopNest& nest) {
  const plan::Space& space = step.space;
  if (!space.size().is_fixed() || step.members.size() != 1 || step.node->op != ir::Op::reduce_sum ||
      expression.work > kMostWork || nest.has_borders() || space.outer.fixed() < kLeastResults ||
      space.axis.fixed() < kLeastVectors * nest.native_width()) {
    return std::nullopt;
  }
  const Sizes lengths = nest.row_lengths({space.outer, space.axis});
  if (lengths.size() < 2 || !has_only_shared_operands(elements, step.node->operands[0], space.size()))
    return std::nullopt;
  const std::int64_t columns = lengths.front().fixed(), registers = elements.code().target().vector_registers;
  return RowTiles(space.outer.fixed() / columns, columns, std::min(registers - kSpareRegisters, kMostSums));
}

void RowTiles::each_tile(Code& code, const Share* share, llvm::function_ref<void(llvm::ArrayRef<Index>)> body) const {
  llvm::Value* across = code.integer(divide_up(columns_, width_));
  llvm::Value* count = code.CreateMul(across, code.integer(divide_up(rows_, height_)));
  const Stretch tiles = share != nullptr ? share->of(code, count) : Stretch{code.integer(0), count};
  code.loop_if_any(tiles.begin, tiles.end, [&](llvm::Value* tile) {
    const auto start = [&](llvm::Value* number, std::int64_t size, std::int64_t total) {
      llvm::Value* wanted = code.CreateNSWMul(number, code.integer(size));
      return Index::variable(code.lesser(wanted, code.integer(total - size)), 0, total - size);
    };
    const Index corner = start(code.CreateUDiv(tile, across), height_, rows_) * columns_ +
                         start(code.CreateURem(tile, across), width_, columns_);
    // The operand of the shorter side stays in registers.
    std::vector<Index> rows;
    for (std::int64_t i = 0; i < height_ * width_; ++i) {
      rows.push_back(corner +
                     (height_ < width_ ? i % height_ * columns_ + i / height_ : i / width_ * columns_ + i % width_));
    }
    body(rows);
  });
}

}  // namespace graph::backends::jit
