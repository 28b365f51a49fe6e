#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "backends/jit/codegen/pieces.h"
#include "plan/expression.h"

namespace graph::backends::jit {

/// Some positions of a space, evenly spaced: one of its axes, or several neighbouring ones.
struct Range {
  Size count = 1;
  Size stride = 1;
  const Share* share = nullptr;  ///< Unless null, a sweep covers only this part of them.
};

/// Emits the loops over a row-major space. They break only where some layout in the expression jumps, so a plain
/// elementwise kernel is one loop whatever its rank, and a vector may span several short rows.
class LoopNest {
 public:
  /// Takes the first position in the range, and how many it handles at once.
  using Body = llvm::function_ref<void(const Index&, int)>;

  /// The loops will break at `breaks` in any case. A `tiny` nest has no loops, and vectors only for a packed value.
  LoopNest(const Elements& elements, const plan::Expression& expression, const Size& size, bool tiny,
           const Sizes& breaks);

  /// The lanes that fill one vector register with the expression's widest dtype.
  int native_width() const { return native_width_; }
  /// Several registers' worth for light work, to hide latency and the cost of the loop.
  int width() const { return width_; }
  /// How many positions `sweep` hands to the body, except at the end of a row, where it may be fewer.
  int block(const Range& range, int width) const;
  /// How many shares of a sweep can all have work.
  std::int64_t most_pieces(const Range& range, int width) const;

  bool has_borders() const { return has_borders_; }
  /// The lengths of a range's rows, of its rows of rows and so on, up to its count.
  Sizes row_lengths(const Range& range) const;
  /// Whether no layout jumps within it.
  bool is_unbroken(const Range& range) const { return row_lengths(range).size() == 1; }

  void sweep(const Range& range, int width, Body body) const;
  void each(const Range& range, llvm::function_ref<void(const Index&)> body) const;

 private:
  /// What a share takes of one loop's trips.
  struct Part {
    Stretch trips;
    llvm::Value* has_first;
    llvm::Value* has_last;
  };

  /// The loops of one sweep.
  struct Loops {
    int block = 1;
    int unit = 1;  ///< The whole rows within a block.
    /// Innermost first: the positions that each loop covers.
    Sizes lengths;
    std::size_t shared = 0;  ///< The one whose trips a share takes a part of.
    /// The one that takes its place in a run in which it has too few.
    std::optional<std::size_t> fallback{};
    std::vector<std::optional<Part>> parts{};  ///< By level.

    /// Nothing where only a run knows.
    std::optional<std::int64_t> trips(std::size_t level) const;
  };

  Loops loops_of(const Range& range, int width) const;
  llvm::Value* trips_in_run(const Loops& loops, std::size_t level) const;
  void divide_trips(Loops& loops, const Share& share) const;
  void add_break(const Size& offset);
  void add_breaks_of(const Elements& elements, const ir::Node& node);
  /// The blocks at each end of a fixed row that have code of their own.
  std::int64_t border_blocks(const Loops& loops) const { return has_borders_ && loops.block > 1 ? 1 : 0; }
  void repeat(std::int64_t begin, const Size& end, const std::optional<Part>& part,
              llvm::function_ref<void(const Index&)> body) const;
  void sweep_rows(const Loops& loops, std::size_t level, const Index& start, Body body) const;
  void sweep_fixed_row(const Loops& loops, const Index& start, Body body) const;
  void sweep_open_row(const Loops& loops, const Index& start, Body body) const;

  Code& code_;
  bool tiny_;
  bool has_borders_ = false;
  int native_width_ = 1;
  int width_ = 1;
  /// Each divides the next, and the last is the size of the space.
  Sizes breaks_;
};

}  // namespace graph::backends::jit
