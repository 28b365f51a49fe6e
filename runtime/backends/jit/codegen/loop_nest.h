#pragma once

#include <cstdint>
#include <vector>

#include "backends/jit/codegen/pieces.h"
#include "plan/expression.h"

namespace graph::backends::jit {

/// Some positions of a space, evenly spaced: one of its axes, or several neighbouring ones.
struct Range {
  std::int64_t count = 1;
  std::int64_t stride = 1;
  const Share* share = nullptr;  ///< Unless null, a sweep covers only this part of them.
};

/// Emits the loops over a row-major space. They break only where some layout in the expression jumps, so a plain
/// elementwise kernel is one loop whatever its rank, and a vector may span several short rows.
class LoopNest {
 public:
  /// Takes the first position in the range, and how many it handles at once.
  using Body = llvm::function_ref<void(const Index&, int)>;

  /// The loops will break at `breaks` in any case. A `tiny` nest has no loops and no vectors. A space of nominal size
  /// has `rows` in this run.
  LoopNest(Code& code, const plan::Expression& expression, std::int64_t size, bool tiny,
           const std::vector<std::int64_t>& breaks, llvm::Value* rows);

  /// The lanes that fill one vector register with the expression's widest dtype.
  int native_width() const { return native_width_; }
  /// Several registers' worth for light work, to hide latency and the cost of the loop.
  int width() const { return width_; }
  /// How many positions `sweep` hands to the body, except at the end of a row, where it may be fewer.
  int block(Range range, int width) const;
  /// How many shares of a sweep can all have work.
  std::int64_t most_pieces(Range range, int width) const;

  bool has_borders() const { return has_borders_; }
  /// Whether no layout jumps within it.
  bool is_unbroken(Range range) const { return row_lengths(range).size() == 1; }

  void sweep(Range range, int width, Body body) const;
  void each(Range range, llvm::function_ref<void(const Index&)> body) const;

 private:
  /// The loops of one sweep.
  struct Loops {
    int block = 1;
    int unit = 1;  ///< The whole rows within a block.
    /// Innermost first: the positions that each loop covers.
    std::vector<std::int64_t> lengths;
    std::size_t shared = 0;  ///< The one whose trips a share takes a part of.
    const Share* share = nullptr;

    std::int64_t trips(std::size_t level) const { return lengths[level] / (level > 0 ? lengths[level - 1] : block); }
    const Share* share_at(std::size_t level) const { return level == shared ? share : nullptr; }
  };

  Loops loops_of(Range range, int width) const;
  void add_break(std::int64_t offset);
  void add_breaks_of(const ir::Node& node);
  std::vector<std::int64_t> row_lengths(Range range) const;
  void repeat(std::int64_t begin, std::int64_t end, const Share* share,
              llvm::function_ref<void(const Index&)> body) const;
  void sweep_rows(const Loops& loops, std::size_t level, const Index& start, Body body) const;
  void sweep_open(const Loops& loops, Body body) const;
  /// A nominal count's real value.
  llvm::Value* in_this_run(std::int64_t count) const;
  bool is_open(std::int64_t count) const;

  Code& code_;
  bool tiny_;
  llvm::Value* rows_;
  bool has_borders_ = false;
  int native_width_ = 1;
  int width_ = 1;
  /// Ascending. Each divides the next, and the last is the size of the space.
  std::vector<std::int64_t> breaks_;
};

}  // namespace graph::backends::jit
