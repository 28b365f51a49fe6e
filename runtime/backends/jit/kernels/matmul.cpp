// A *band* is some tiles down a panel, whose rows of the left operand stay in the second-level cache. A piece is one
// band of one panel, unless the result is so small that the pieces divide the depth.
#include "backends/jit/kernels/matmul.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "backends/jit/codegen/access.h"
#include "backends/jit/codegen/elementwise.h"
#include "backends/jit/codegen/layout.h"
#include "backends/jit/codegen/loop_nest.h"
#include "backends/jit/kernels/packing.h"
#include "kernels/rounding.h"

namespace graph::backends::jit {
namespace {

using kernels::divide_up;

/// About a first-level cache, and a part of a second-level one.
constexpr std::int64_t kPanelBytes = 32 * 1024;
constexpr std::int64_t kBandBytes = 256 * 1024;
constexpr std::int64_t kCacheLineBytes = 64;
constexpr std::int64_t kMaxDepth = 256;
/// A deeper `f32` product adds up its blocks in `f64`, so that its error does not grow with its length.
constexpr std::int64_t kLongestInFloat = 64 * kMaxDepth;
/// Copying a panel pays when this many tiles use it, and costs little beside the second number.
constexpr std::int64_t kTilesWorthPacking = 3;
constexpr std::int64_t kTilesHidingPacking = 16;
/// Bands are not shortened to get more pieces than this.
constexpr std::int64_t kEnoughPieces = 64;
constexpr std::int64_t kMostStepsATrip = 4;
constexpr int kLongestSide = 8;
constexpr double kCyclesWorthUnrolling = 2e6;
constexpr double kMultiplyAddsPerCycle = 2;
constexpr double kBytesPerCycle = 24;

Sizes batch_of(Sizes shape) {
  shape.resize(shape.size() - 2);
  return shape;
}

/// Whether the elements of its rows lie far apart.
bool crosses_rows(const Elements& elements, const ir::Value* matrix) {
  plan::Expression expression;
  expression.add_value(elements.plan(), matrix, true);
  return std::ranges::any_of(expression.nodes, [](const ir::Node* node) {
    return node->op == ir::Op::transpose && node->attributes.axes.back() + 1 != std::ssize(node->attributes.axes);
  });
}

class Product : Tiling {
 public:
  Product(Elements& elements, const ir::Node& node, const ir::Node* epilogue)
      : Tiling(elements.code().target(), node.result()->type.dtype, elements.shape(node.operands[0]),
               elements.shape(node.operands[1])),
        elements_(elements),
        code_(elements.code()),
        node_(node),
        epilogue_(epilogue),
        left_(node.operands[0]),
        right_(node.operands[1]),
        result_(node.result()),
        dtype_(result_->type.dtype),
        element_bytes_(static_cast<std::int64_t>(dtype_size(dtype_))),
        matrices_(plan::product_of(batch_of(elements.shape(result_)))),
        rows_(elements.shape(left_).end()[-2]),
        depth_(elements.shape(right_).end()[-2]),
        columns_(elements.shape(right_).back()) {
    const bool is_compact = panels() == 1 && !elements.plan().is_fused(right_);
    packs_ = (rows >= kTilesWorthPacking * tile_rows || crosses_rows(elements, right_)) && !is_compact &&
             !is_packed(right_, *this);
    const std::int64_t most_depth = std::min(kMaxDepth, packs_ ? kPanelBytes / (tile_columns * element_bytes_) : depth);
    block_depth_ = epilogue != nullptr ? depth : divide_up(depth, divide_up(depth, most_depth));
    band_tiles_ = kBandBytes / (block_depth_ * element_bytes_ * tile_rows);
    if (is_long()) band_tiles_ = std::min(band_tiles_, kTilesHidingPacking);
    const std::int64_t wanted = std::min(cost().pieces(), kEnoughPieces);
    if (!rows_.is_fixed()) {
      band_tiles_ = std::min(band_tiles_, kTilesHidingPacking);
    } else if (wanted > 1) {
      const std::int64_t for_threads =
          divide_up(tiles(), divide_up(wanted, matrices_.factor() * (columns_.is_fixed() ? panels() : 1)));
      band_tiles_ = std::min(band_tiles_, std::max(for_threads, packs_ ? kTilesHidingPacking : 1));
    }
  }

  void emit() {
    const Cost whole = cost();
    if (whole.pieces() == 1) return multiply(nullptr, all(depth_blocks()));
    if (const Size size = elements_.count(result_); size.is_fixed()) {
      const std::int64_t blocks = depth_.is_fixed() ? divide_up(depth, block_depth_) : whole.pieces();
      const std::int64_t sums = std::min({whole.pieces(), blocks, kMaxScratchBytes / (size.fixed() * element_bytes_)});
      if (sums > most_bands() * matrices_.fixed() * panels()) return emit_in_partial_sums(whole, sums);
    }
    llvm::Value* pieces = code_.CreateNSWMul(code_.CreateNSWMul(bands(), code_.size(matrices_)), all_panels());
    // A run with little to do gets a single piece, which stands for all.
    if (!whole.work.is_fixed())
      pieces = code_.greater(code_.lesser(pieces, whole.pieces(code_, whole.pieces())), code_.integer(1));
    in_parallel(elements_, whole, pieces, nullptr, [&](Elements& elements, const Share& share, llvm::Value*) {
      Product part(elements, node_, epilogue_);
      part.multiply(&share, part.all(part.depth_blocks()));
    });
  }

 private:
  /// Some neighbouring columns of the right operand and the result.
  struct Strip {
    Index column;
    std::int64_t width;
    /// Unless null, it is one vector of what the panels leave of open columns, and has only this many of them.
    llvm::Value* present = nullptr;
  };
  /// A rectangle of the result.
  struct Tile : Strip {
    Index row;
    std::int64_t rows;
  };
  using Cover = llvm::function_ref<void(const Index& first, std::int64_t count)>;

  Cost cost() const {
    const double vectors = (matrices_ * rows_ * depth_).typical() * static_cast<double>(divide_up(columns, lanes));
    const double bytes =
        (elements_.count(left_) + elements_.count(right_)).typical() * static_cast<double>(element_bytes_);
    return {std::max(vectors / kMultiplyAddsPerCycle, bytes / kBytesPerCycle), matrices_ * rows_ * depth_ * columns_};
  }

  /// Whether it may be.
  bool is_long() const { return dtype_ == f32 && (!depth_.is_fixed() || depth > kLongestInFloat); }
  Stretch all(llvm::Value* count) const { return {code_.integer(0), count}; }
  llvm::Value* divided_up(llvm::Value* value, std::int64_t divisor) const {
    return code_.CreateUDiv(code_.CreateNSWAdd(value, code_.integer(divisor - 1)), code_.integer(divisor));
  }
  llvm::Value* all_rows() const { return code_.size(rows_); }
  llvm::Value* all_depth() const { return code_.size(depth_); }
  std::int64_t most_bands() const { return divide_up(tiles(), band_tiles_); }
  /// These three are never zero. Without depth, the one block writes the zeros.
  llvm::Value* all_panels() const {
    return code_.greater(divided_up(code_.size(columns_), tile_columns), code_.integer(1));
  }
  llvm::Value* bands() const {
    return code_.greater(divided_up(all_rows(), tile_rows * band_tiles_), code_.integer(1));
  }
  llvm::Value* depth_blocks() const { return code_.greater(divided_up(all_depth(), block_depth_), code_.integer(1)); }

  void emit_in_partial_sums(const Cost& cost, std::int64_t most) {
    const std::int64_t size = elements_.count(result_).fixed();
    llvm::Value* scratch = code_.aligned_local(code_.memory_type(dtype_), most * size);
    llvm::Value* pieces = code_.lesser(cost.pieces(code_, most), depth_blocks());
    in_parallel(elements_, cost, pieces, scratch, [&](Elements& elements, const Share& share, llvm::Value* sums) {
      Code& code = elements.code();
      Product part(elements, node_, epilogue_);
      share.each_piece(code, most, [&](const Share& piece, const Index& number) {
        part.destination_ = code.CreateGEP(code.memory_type(dtype_), sums, (number * size).emit(code));
        part.multiply(nullptr, piece.of(code, part.depth_blocks()));
      });
    });
    LoopNest(elements_, {}, size, false, {}).sweep({size}, lanes, [&](const Index& first, int count) {
      const DType wide = dtype_ == f32 ? f64 : dtype_;
      llvm::AllocaInst* total = zeroed(wide, count);
      each(all(pieces), most, [&](const Index& piece) {
        llvm::Value* next = load_elements(code_, dtype_, scratch, (piece * size + first).across(count));
        next = emit_cast(code_, dtype_, wide, next);
        code_.CreateStore(emit_combination(code_, ir::Op::add, wide, code_.load(total), next), total);
      });
      elements_.write(result_, first.across(count), emit_cast(code_, wide, dtype_, code_.load(total)));
    });
  }

  llvm::AllocaInst* zeroed(DType dtype, int count) {
    llvm::AllocaInst* sum = code_.local(with_lanes(code_.value_type(dtype), count));
    code_.CreateStore(llvm::Constant::getNullValue(sum->getAllocatedType()), sum);
    return sum;
  }

  /// Calls the body with each number of a stretch of [0, `limit`).
  void each(const Stretch& stretch, const Size& limit, llvm::function_ref<void(const Index&)> body) {
    if (limit == 0) return;
    if (limit == 1) return code_.when(code_.CreateICmpSLT(stretch.begin, stretch.end), [&] { body(0); });
    code_.loop_if_any(stretch.begin, stretch.end,
                      [&](llvm::Value* number) { body(Index::variable(number, 0, limit - 1)); });
  }

  /// Cuts [0, `total`) into parts of a size, and calls the body with a stretch of them. The last may be shorter.
  void cover(const Stretch& parts, std::int64_t total, std::int64_t size, Cover body) {
    const std::int64_t whole = total / size;
    each({parts.begin, code_.lesser(parts.end, code_.integer(whole))}, whole,
         [&](const Index& part) { body(part * size, size); });
    if (total % size == 0) return;
    code_.when(code_.CreateICmpSGT(parts.end, code_.integer(whole)), [&] { body(whole * size, total % size); });
  }

  /// The same for the whole parts of an open total. Returns where they end.
  llvm::Value* cover_open(const Stretch& parts, const Size& total, std::int64_t size, Cover body) {
    llvm::Value* end = code_.lesser(parts.end, code_.CreateUDiv(code_.size(total), code_.integer(size)));
    const auto first_of = [&](llvm::Value* part) { return code_.CreateNSWMul(part, code_.integer(size)); };
    code_.loop_if_any(parts.begin, end,
                      [&](llvm::Value* part) { body(Index::variable(first_of(part), 0, total - size), size); });
    return first_of(end);
  }

  void each_strip(const Stretch& some_panels, llvm::function_ref<void(const Strip&)> body) {
    const auto panel = [&](const Index& column, std::int64_t width) { body({column, width}); };
    if (columns_.is_fixed()) return cover(some_panels, columns, tile_columns, panel);
    llvm::Value* first = cover_open(some_panels, columns_, tile_columns, panel);
    llvm::Value* end =
        code_.lesser(code_.CreateNSWMul(some_panels.end, code_.integer(tile_columns)), code_.size(columns_));
    code_.loop_if_any(code_.CreateUDiv(first, code_.integer(lanes)), divided_up(end, lanes), [&](llvm::Value* vector) {
      llvm::Value* column = code_.CreateNSWMul(vector, code_.integer(lanes));
      body({Index::variable(column, 0, columns_ - 1), lanes,
            code_.lesser(code_.CreateNSWSub(end, column), code_.integer(lanes))});
    });
  }

  /// The pieces of a share, or all, over some blocks of the depth.
  void multiply(const Share* share, const Stretch& blocks) {
    if (destination_ == nullptr && elements_.plan().is_stored(result_)) destination_ = elements_.address(result_);
    if (packs_ || !columns_.is_fixed())
      panel_ = code_.aligned_local(code_.memory_type(dtype_), block_depth_ * (packs_ ? tile_columns : lanes));
    if (is_long()) totals_ = code_.aligned_local(code_.getDoubleTy(), band_tiles_ * tile_rows * tile_columns);
    first_block_ = blocks.begin;
    llvm::Value* width = all_panels();
    Stretch units = all(code_.CreateNSWMul(bands(), code_.size(matrices_)));
    Stretch pieces;
    if (share != nullptr) {
      llvm::Value* count = code_.CreateNSWMul(units.end, width);
      pieces = count == share->count ? share->pieces : share->of(code_, count);
      llvm::Value* rounded_up = code_.CreateNSWAdd(pieces.end, code_.CreateNSWSub(width, code_.integer(1)));
      units = {code_.CreateUDiv(pieces.begin, width), code_.CreateUDiv(rounded_up, width)};
    }
    each(units, matrices_ * (rows_.is_fixed() ? most_bands() : rows_), [&](const Index& unit) {
      const auto [matrix, band] = matrix_and_band(unit);
      start_matrix(matrix);
      Stretch some_panels = all(width);
      if (share != nullptr && width != code_.integer(1)) {
        llvm::Value* passed = code_.CreateNSWMul(unit.emit(code_), width);
        some_panels = {code_.greater(code_.CreateNSWSub(pieces.begin, passed), code_.integer(0)),
                       code_.lesser(code_.CreateNSWSub(pieces.end, passed), width)};
      }
      const Share of_tiles{{band.emit(code_), (band + 1).emit(code_)}, bands()};
      multiply_band(of_tiles.of(code_, divided_up(all_rows(), tile_rows)), some_panels, blocks);
    });
  }

  std::pair<Index, Index> matrix_and_band(const Index& unit) {
    if (matrices_ == 1) return {0, unit};
    if (rows_.is_fixed()) return unit.divide(code_, most_bands());
    llvm::Value* number = unit.emit(code_);
    return {Index::variable(code_.CreateUDiv(number, bands()), 0, matrices_ - 1),
            Index::variable(code_.CreateURem(number, bands()), 0, rows_)};
  }

  void start_matrix(const Index& matrix) {
    const auto start_in = [&](const ir::Value* operand) {
      return Layout::broadcasting(batch_of(elements_.shape(result_)), batch_of(elements_.shape(operand)))
          .apply(code_, matrix);
    };
    left_start_ = start_in(left_) * (rows_ * depth_);
    right_start_ = start_in(right_) * (depth_ * columns_);
    result_start_ = matrix * (rows_ * columns_);
  }

  void multiply_band(const Stretch& some_tiles, const Stretch& some_panels, const Stretch& blocks) {
    first_tile_ = some_tiles.begin;
    const auto each_block = [&](llvm::function_ref<void()> body) {
      each(blocks, depth_.is_fixed() ? divide_up(depth, block_depth_) : depth_ + 1, [&](const Index& block) {
        block_ = block;
        body();
      });
    };
    if (is_long()) {
      // There is room for the totals of only one panel.
      return each_strip(some_panels,
                        [&](const Strip& strip) { each_block([&] { multiply_panel(some_tiles, strip); }); });
    }
    each_block([&] { each_strip(some_panels, [&](const Strip& strip) { multiply_panel(some_tiles, strip); }); });
  }

  void multiply_panel(const Stretch& some_tiles, const Strip& strip) {
    if (!rows_.is_fixed()) return multiply_open_rows(some_tiles, strip);
    const bool packs = packs_ || strip.present != nullptr;
    if (packs) pack(strip);
    cover(some_tiles, rows, tile_rows, [&](const Index& row, std::int64_t height) {
      if (prefetches_panels() && height == tile_rows) prefetch_next_panel(some_tiles, row, strip.column);
      multiply_tile({strip, row, height}, packs);
    });
  }

  /// What the whole tiles leave is taken a row at a time. That alone is not worth a copy of plain columns.
  void multiply_open_rows(const Stretch& some_tiles, const Strip& strip) {
    const bool always_packs = strip.present != nullptr || (packs_ && elements_.plan().is_fused(right_));
    llvm::Value* height = code_.integer(tile_rows);
    if (always_packs || packs_) {
      llvm::Value* first = code_.CreateNSWMul(some_tiles.begin, height);
      llvm::Value* least = code_.CreateNSWAdd(first, always_packs ? code_.integer(1) : height);
      code_.when(code_.CreateICmpSLE(least, all_rows()), [&] { pack(strip); });
    }
    llvm::Value* rest = cover_open(some_tiles, rows_, tile_rows, [&](const Index& row, std::int64_t) {
      multiply_tile({strip, row, tile_rows}, always_packs || packs_);
    });
    each({rest, code_.lesser(code_.CreateNSWMul(some_tiles.end, height), all_rows())}, rows_,
         [&](const Index& row) { multiply_tile({strip, row, 1}, always_packs); });
  }

  /// Calls the body with each position of the block in the whole depth, and with the offset of its row in the panel.
  /// With several steps a trip, the blocks must be equal, and a multiple of that number.
  void each_step(const Strip& strip, std::int64_t steps_a_trip,
                 llvm::function_ref<void(const Index&, const Index&)> body) {
    llvm::Value* begin = (block_ * block_depth_).emit(code_);
    llvm::Value* count = code_.integer(block_depth_ / steps_a_trip);
    if (!has_equal_blocks()) count = code_.lesser(count, code_.CreateNSWSub(all_depth(), begin));
    const std::int64_t pitch = strip.present != nullptr ? lanes : tile_columns;
    const auto trip = [&](llvm::Value* number) {
      llvm::Value* step = code_.CreateNSWMul(number, code_.integer(steps_a_trip));
      const Index in_depth = Index::variable(code_.CreateNSWAdd(begin, step), 0, depth_ - steps_a_trip);
      const Index in_block = Index::variable(step, 0, block_depth_ - steps_a_trip);
      for (std::int64_t i = 0; i < steps_a_trip; ++i) body(in_depth + i, (in_block + i) * pitch);
    };
    depth_.is_fixed() ? code_.loop(code_.integer(0), count, trip) : code_.loop_if_any(code_.integer(0), count, trip);
  }

  bool has_equal_blocks() const { return depth_.is_fixed() && depth % block_depth_ == 0; }

  /// The offsets of the vectors that make up a row of a tile.
  std::vector<Index> vectors_of(std::int64_t width) const {
    std::vector<Index> vectors;
    for (std::int64_t column = 0; column < width; column += lanes) {
      vectors.push_back(Index(column).across(static_cast<int>(std::min<std::int64_t>(lanes, width - column))));
    }
    return vectors;
  }

  llvm::Value* read_right(const Index& step, const Index& some_columns) {
    return elements_.read(right_, right_start_ + step * columns_ + some_columns);
  }

  void pack(const Strip& strip) {
    if (strip.present == nullptr) return pack_vectors(strip);
    llvm::Value* first = strip.column.emit(code_);
    llvm::Value* is_whole = code_.CreateICmpEQ(strip.present, code_.integer(lanes));
    code_.when(is_whole, [&] { pack_vectors({Index::variable(first, 0, columns_ - lanes), lanes, strip.present}); });
    code_.when(code_.CreateNot(is_whole), [&] {
      code_.CreateMemSet(panel_, code_.getInt8(0), block_depth_ * lanes * element_bytes_,
                         llvm::Align(plan::kAlignment));
      each(all(strip.present), lanes, [&](const Index& lane) {
        const Index column = Index::variable(code_.CreateNSWAdd(first, lane.emit(code_)), 0, columns_ - 1);
        each_step(strip, 1, [&](const Index& step, const Index& packed) {
          store_elements(code_, dtype_, panel_, packed + lane, read_right(step, column));
        });
      });
    });
  }

  /// A transposed operand is read in squares, along its own rows.
  bool packs_squares(const Strip& strip) const {
    return strip.present == nullptr && strip.width % lanes == 0 && has_equal_blocks() && block_depth_ % side() == 0 &&
           crosses_rows(elements_, right_);
  }
  int side() const { return std::min<int>(static_cast<int>(lanes), kLongestSide); }

  void pack_squares(const Strip& strip) {
    const auto [down, across] = Index().across(side() * side()).divide(code_, side());
    each(all(code_.integer(strip.width / side())), strip.width / side(), [&](const Index& square) {
      bool is_corner = true;
      each_step(strip, side(), [&](const Index& step, const Index& packed) {
        if (!std::exchange(is_corner, false)) return;
        const Index columns = square * side() + across;
        store_elements(code_, dtype_, panel_, packed + down * tile_columns + columns,
                       read_right(step + down, strip.column + columns));
      });
    });
  }

  void pack_vectors(const Strip& strip) {
    if (packs_squares(strip)) return pack_squares(strip);
    each_step(strip, 1, [&](const Index& step, const Index& packed) {
      for (const Index& vector : vectors_of(strip.width)) {
        store_elements(code_, dtype_, panel_, packed + vector, read_right(step, strip.column + vector));
      }
    });
  }

  /// Packing reads a little of each row, which the CPU does not foresee.
  bool prefetches_panels() const {
    return packs_ && !elements_.plan().is_fused(right_) && (depth_ * columns_).is_fixed() &&
           depth * columns * element_bytes_ > kBandBytes;
  }

  /// Each tile of a band asks for some of the rows, so that they arrive while it computes.
  void prefetch_next_panel(const Stretch& some_tiles, const Index& row, const Index& column) {
    const std::int64_t steps = divide_up(block_depth_, divide_up(tiles(), most_bands()));
    llvm::Value* tile = code_.CreateNSWSub(row.divide(code_, tile_rows).first.emit(code_), some_tiles.begin);
    const Index first = block_ * block_depth_ + Index::variable(tile, 0, band_tiles_) * steps;
    each(all(code_.integer(steps)), steps, [&](const Index& step) {
      const Index to_next_panel = is_long() ? block_depth_ * columns : tile_columns;
      const Index start = right_start_ + (first + step) * columns + column + to_next_panel;
      for (std::int64_t offset = 0; offset < tile_columns; offset += kCacheLineBytes / element_bytes_) {
        prefetch_for_later_reading(code_, dtype_, elements_.address(right_), start + offset);
      }
    });
  }

  /// Unrolling takes compile time, so it is for the whole tiles of a long product. It spills the sums of a step that
  /// does more than load and multiply-add.
  std::int64_t steps_a_trip(const Tile& tile) const {
    const bool pays = tile.rows == tile_rows && tile.width == tile_columns && cost().cycles >= kCyclesWorthUnrolling;
    const bool is_bare =
        packs_ && !elements_.plan().is_fused(left_) && is_floating(dtype_) && code_.target().fuses_multiply_add;
    return pays && is_bare && has_equal_blocks() ? std::gcd(block_depth_, kMostStepsATrip) : 1;
  }

  void multiply_tile(const Tile& tile, bool reads_panel) {
    const std::vector<Index> vectors = vectors_of(tile.width);
    std::vector<llvm::AllocaInst*> sums;
    for (std::size_t i = 0; i < tile.rows * vectors.size(); ++i) {
      sums.push_back(zeroed(dtype_, static_cast<int>(vectors[i % vectors.size()].offsets().size())));
    }
    const auto each_sum = [&](llvm::function_ref<void(const Index&, llvm::AllocaInst*)> body) {
      for (std::size_t i = 0; i < sums.size(); ++i) {
        const Index row = tile.row + static_cast<std::int64_t>(i / vectors.size());
        body(result_start_ + row * columns_ + tile.column + vectors[i % vectors.size()], sums[i]);
      }
    };
    if (block_depth_ < depth && depth_.is_fixed() &&
        (rows_ * columns_).typical() * static_cast<double>(element_bytes_) > kBandBytes) {
      each_sum([&](const Index& at, llvm::AllocaInst*) { prefetch_for_writing(code_, dtype_, destination_, at); });
    }
    each_step(tile, steps_a_trip(tile), [&](const Index& step, const Index& packed) {
      std::vector<llvm::Value*> right(vectors.size());
      auto sum = sums.begin();
      for (std::int64_t row = 0; row < tile.rows; ++row) {
        llvm::Value* left = elements_.read(left_, left_start_ + (tile.row + row) * depth_ + step);
        for (std::size_t i = 0; i < vectors.size(); ++i, ++sum) {
          if (row == 0) {
            right[i] = reads_panel ? load_elements(code_, dtype_, panel_, packed + vectors[i])
                                   : read_right(step, tile.column + vectors[i]);
          }
          code_.CreateStore(code_.multiply_add(left, right[i], code_.load(*sum)), *sum);
        }
      }
    });
    if (epilogue_ != nullptr) {
      return each_sum([&](const Index& at, llvm::AllocaInst* sum) { finish_with_epilogue(at, code_.load(sum)); });
    }
    llvm::Value* follows =
        code_.CreateICmpNE(block_.emit(code_), block_depth_ < depth ? first_block_ : code_.integer(0));
    llvm::Value* has_totals =
        is_long() ? code_.CreateICmpSGT(all_depth(), code_.integer(kLongestInFloat)) : code_.getFalse();
    code_.when(has_totals, [&] { add_to_totals(tile, vectors, sums, follows); });
    code_.when(has_totals == code_.getFalse() ? follows : code_.CreateAnd(follows, code_.CreateNot(has_totals)), [&] {
      each_sum([&](const Index& at, llvm::AllocaInst* sum) {
        llvm::Value* earlier = tile.present != nullptr ? load_first(code_, dtype_, destination_, at, tile.present)
                                                       : load_elements(code_, dtype_, destination_, at);
        code_.CreateStore(emit_combination(code_, ir::Op::add, dtype_, earlier, code_.load(sum)), sum);
      });
    });
    each_sum([&](const Index& at, llvm::AllocaInst* sum) {
      tile.present != nullptr ? store_first(code_, dtype_, destination_, at, tile.present, code_.load(sum))
                              : store_elements(code_, dtype_, destination_, at, code_.load(sum));
    });
  }

  void finish_with_epilogue(const Index& at, llvm::Value* sum) {
    elements_.bind(result_, sum);
    llvm::Value* finished = elements_.compute(*epilogue_, at);
    if (destination_ != nullptr) store_elements(code_, dtype_, destination_, at, sum);
    if (elements_.plan().is_stored(epilogue_->result())) elements_.write(epilogue_->result(), at, finished);
  }

  /// Adds a block's sums to those of the blocks that it follows, and replaces them with the rounded totals.
  void add_to_totals(const Tile& tile, const std::vector<Index>& vectors, const std::vector<llvm::AllocaInst*>& sums,
                     llvm::Value* follows) {
    llvm::Value* rows_above = code_.CreateNSWMul(first_tile_, code_.integer(tile_rows));
    const Index row = Index::variable(code_.CreateNSWSub(tile.row.emit(code_), rows_above), 0, band_tiles_ * tile_rows);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const Index at =
          (row + static_cast<std::int64_t>(i / vectors.size())) * tile_columns + vectors[i % vectors.size()];
      llvm::Value* sum = emit_cast(code_, f32, f64, code_.load(sums[i]));
      sum = code_.CreateSelect(follows, code_.CreateFAdd(load_elements(code_, f64, totals_, at), sum), sum);
      store_elements(code_, f64, totals_, at, sum);
      code_.CreateStore(emit_cast(code_, f64, f32, sum), sums[i]);
    }
  }

  Elements& elements_;
  Code& code_;
  const ir::Node& node_;
  const ir::Node* epilogue_;  ///< Unless null, it is computed from each tile while that is in registers.
  const ir::Value* left_;
  const ir::Value* right_;
  const ir::Value* result_;
  DType dtype_;
  std::int64_t element_bytes_;
  /// These are exact, where those of the tiling may be typical values.
  Size matrices_, rows_, depth_, columns_;
  bool packs_ = false;
  std::int64_t block_depth_ = 1;
  std::int64_t band_tiles_ = 1;

  llvm::Value* destination_ = nullptr;  ///< The result's elements, or a piece's partial sums.
  llvm::Value* panel_ = nullptr;        ///< A contiguous copy of the part of a panel in use, if that pays.
  llvm::Value* totals_ = nullptr;       ///< Of a long product: the `f64` sums of one band of one panel.
  llvm::Value* first_block_ = nullptr;
  llvm::Value* first_tile_ = nullptr;
  Index block_;
  Index left_start_;
  Index right_start_;
  Index result_start_;
};

}  // namespace

void emit_matmul(Elements& elements, const plan::Step& step) {
  Product(elements, *step.node, step.members.size() > 1 ? step.members.back() : nullptr).emit();
}

}  // namespace graph::backends::jit
