#include "backends/jit/kernels/transposition.h"

#include <algorithm>

namespace graph::backends::jit {
namespace {

constexpr int kSide = 8;
/// The rows of a band use up whole cache lines.
constexpr int kBand = 2 * kSide;
/// Ragged edges repeat a tile's code, which more work would make slow to compile.
constexpr int kMaxWork = 40;

}  // namespace

std::optional<Transposition> Transposition::of(const plan::Expression& expression, const Size& space,
                                               const LoopNest& nest) {
  if (!space.is_fixed() || expression.work > kMaxWork || nest.has_borders()) return std::nullopt;
  const std::int64_t size = space.fixed();
  for (const ir::Node* node : expression.nodes) {
    if (node->op != ir::Op::transpose || plan::is_open(node->result()) || plan::elements(node->result()) != size)
      continue;
    const Shape& shape = node->result()->type.shape;
    const Shape& axes = node->attributes.axes;
    const auto along = static_cast<std::size_t>(std::ranges::max_element(axes) - axes.begin());
    if (along + 1 == shape.size() || shape[along] < kBand || shape.back() < kSide) continue;
    const std::int64_t stride = detail::dimensions(shape, along + 1, shape.size()).elements();
    Transposition found{.outer = {size / (shape[along] * stride), shape[along] * stride},
                        .rows = {shape[along], stride},
                        .between = {stride / shape.back(), shape.back()},
                        .columns = {shape.back(), 1}};
    if (nest.is_unbroken(found.rows) && nest.is_unbroken(found.columns)) return found;
  }
  return std::nullopt;
}

void Transposition::each_tile(Code& code, const LoopNest& nest, const Share* share,
                              llvm::function_ref<void(const Index&)> body) const {
  Transposition shared = *this;
  (outer.count.fixed() > rows.count.fixed() / kBand ? shared.outer : shared.rows).share = share;
  const auto each_in_band = [&](const Index& start, int height) {
    nest.sweep(columns, kSide, [&](const Index& column, int width) {
      nest.sweep({height, rows.stride}, kSide, [&](const Index& row, int count) {
        const auto [down, across] = Index().across(count * width).divide(code, width);
        body(start + (row + down) * rows.stride + column + across);
      });
    });
  };
  nest.each(shared.outer, [&](const Index& matrix) {
    nest.sweep(shared.rows, kBand, [&](const Index& row, int height) {
      nest.each(between, [&](const Index& plane) {
        each_in_band(matrix * outer.stride + row * rows.stride + plane * between.stride, height);
      });
    });
  });
}

}  // namespace graph::backends::jit
