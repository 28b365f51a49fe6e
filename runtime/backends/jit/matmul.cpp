#include "backends/jit/matmul.h"

#include <algorithm>
#include <vector>

#include "backends/jit/access.h"
#include "backends/jit/elementwise.h"
#include "backends/jit/layout.h"
#include "plan/open_types.h"

namespace graph::backends::jit {
namespace {

/// Half of a typical first-level cache.
constexpr std::int64_t kPanelBytes = 16 * 1024;
/// The rows of the left operand that one pass covers fit this, which a second-level cache holds.
constexpr std::int64_t kBandBytes = 256 * 1024;
constexpr std::int64_t kMaxDepth = 256;
constexpr std::int64_t kMaxTileRows = 8;
/// Registers left for the operands.
constexpr int kSpareRegisters = 4;
/// Copying a panel pays when this many tiles use it.
constexpr std::int64_t kTilesWorthPacking = 3;
/// Where only the run knows the rows, bands are short, so that few are left over.
constexpr std::int64_t kTilesInOpenBand = 8;

Shape batch_of(const ir::Value* value) {
  Shape batch = value->type.shape;
  batch.erase(batch.size() - 1);
  batch.erase(batch.size() - 1);
  return batch;
}

/// A stretch of [0, `limit`) that is known only at run time.
struct Stretch {
  llvm::Value* begin;
  llvm::Value* end;
  std::int64_t limit;
};

class Product {
 public:
  Product(Elements& elements, const ir::Node& node)
      : elements_(elements),
        code_(elements.code()),
        left_(node.operands[0]),
        right_(node.operands[1]),
        result_(node.result()),
        dtype_(result_->type.dtype),
        sums_over_rows_(plan::sums_over_rows(node)),
        rows_(result_->type.shape[result_->type.shape.size() - 2]),
        depth_(right_->type.shape[right_->type.shape.size() - 2]),
        columns_(right_->type.shape.back()),
        lanes_(code_.target().lanes(dtype_)) {
    choose_tile();
  }

  void emit() {
    const Shape batch = batch_of(result_);
    split(batch.elements(), 1, [&](const Index& matrix, std::int64_t) {
      left_start_ = Layout::broadcasting(batch, batch_of(left_)).apply(code_, matrix) * (rows_ * depth_);
      right_start_ = Layout::broadcasting(batch, batch_of(right_)).apply(code_, matrix) * (depth_ * columns_);
      result_start_ = matrix * (rows_ * columns_);
      each_band([&](const Index& row, std::int64_t rows) {
        each_depth_block([&](const Stretch& depth) {
          split(columns_, tile_columns_, [&](const Index& column, std::int64_t columns) {
            multiply_panel({row, rows, column, columns}, depth);
          });
        });
      });
    });
  }

 private:
  /// A rectangle of the result.
  struct Tile {
    Index row;
    std::int64_t rows;
    Index column;
    std::int64_t columns;
  };

  void choose_tile() {
    const std::int64_t registers = code_.target().vector_registers;
    const std::int64_t sums = registers - kSpareRegisters;
    // Few rows leave room for more columns. Each column vector needs a register too, unless it is used only once.
    const std::int64_t most_vectors = rows_ == 1 ? sums : std::max(registers / 8, (registers - 1) / (rows_ + 1));
    const std::int64_t all_vectors = llvm::divideCeil(columns_, lanes_);
    const std::int64_t vectors = llvm::divideCeil(all_vectors, llvm::divideCeil(all_vectors, most_vectors));
    tile_columns_ = vectors * lanes_;
    tile_rows_ = std::min({rows_, sums / vectors, kMaxTileRows});
    const auto element_bytes = static_cast<std::int64_t>(dtype_size(dtype_));
    const bool is_compact = columns_ <= tile_columns_ && !elements_.plan().is_fused(right_);
    const bool packs = rows_ >= kTilesWorthPacking * tile_rows_ && !is_compact;
    block_depth_ = std::min({depth_, kMaxDepth, packs ? kPanelBytes / (tile_columns_ * element_bytes) : kMaxDepth});
    band_rows_ = kBandBytes / (block_depth_ * element_bytes) / tile_rows_ * tile_rows_;
    if (packs) {
      panel_ = code_.local(code_.memory_type(dtype_), block_depth_ * tile_columns_);
      panel_->setAlignment(llvm::Align(plan::kAlignment));
    }
  }

  /// Calls the body with the start and the size of each piece of [0, `count`).
  void split(std::int64_t count, std::int64_t size, llvm::function_ref<void(const Index&, std::int64_t)> body) {
    const std::int64_t pieces = count / size;
    if (pieces == 1) body(0, size);
    if (pieces > 1) {
      code_.loop(code_.integer(0), code_.integer(pieces),
                 [&](llvm::Value* piece) { body(Index::variable(piece, 0, pieces - 1) * size, size); });
    }
    if (count % size != 0) body(pieces * size, count % size);
  }

  void each_band(llvm::function_ref<void(const Index&, std::int64_t)> body) {
    if (!elements_.plan().is_open(result_)) return split(rows_, band_rows_, body);
    code_.in_pieces(
        elements_.rows(left_), {kTilesInOpenBand * tile_rows_, tile_rows_, 1},
        [&](llvm::Value* band, std::int64_t rows) { body(Index::variable(band, 0, rows_ / rows - 1) * rows, rows); });
  }

  /// Even without rows there is one block, which writes the zeros.
  void each_open_depth_block(llvm::function_ref<void(const Stretch&)> body) {
    llvm::Value* depth = elements_.rows(right_);
    llvm::Value* size = code_.integer(block_depth_);
    llvm::Value* last = code_.CreateSDiv(code_.CreateSub(depth, code_.integer(1)), size);
    code_.loop(code_.integer(0), code_.CreateAdd(last, code_.integer(1)), [&](llvm::Value* block) {
      llvm::Value* begin = code_.CreateNSWMul(block, size);
      body({begin, code_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, code_.CreateAdd(begin, size), depth), depth_});
    });
  }

  void each_depth_block(llvm::function_ref<void(const Stretch&)> body) {
    if (sums_over_rows_) return each_open_depth_block(body);
    split(static_cast<std::int64_t>(llvm::divideCeil(depth_, block_depth_)), 1, [&](const Index& block, std::int64_t) {
      llvm::Value* begin = (block * block_depth_).emit(code_);
      llvm::Value* end = code_.CreateAdd(begin, code_.integer(block_depth_));
      if (depth_ % block_depth_ != 0)
        end = code_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, end, code_.integer(depth_));
      body({begin, end, depth_});
    });
  }

  /// Calls the body with each position in the whole depth, and with the offset of its row in the panel.
  void each_step(const Stretch& depth, llvm::function_ref<void(const Index&, const Index&)> body) {
    const auto trip = [&](llvm::Value* step) {
      body(Index::variable(step, 0, depth.limit - 1),
           Index::variable(code_.CreateNSWSub(step, depth.begin), 0, block_depth_ - 1) * tile_columns_);
    };
    sums_over_rows_ ? code_.loop_if_any(depth.begin, depth.end, trip) : code_.loop(depth.begin, depth.end, trip);
  }

  /// The offsets of the vectors that make up a row of a tile.
  std::vector<Index> vectors_of(const Tile& tile) const {
    std::vector<Index> vectors;
    for (std::int64_t column = 0; column < tile.columns; column += lanes_) {
      vectors.push_back(Index(column).across(static_cast<int>(std::min<std::int64_t>(lanes_, tile.columns - column))));
    }
    return vectors;
  }

  llvm::Value* read_right(const Tile& tile, const Index& step, const Index& vector) {
    return elements_.read(right_, right_start_ + step * columns_ + tile.column + vector);
  }

  void multiply_panel(const Tile& band, const Stretch& depth) {
    const bool is_packed = panel_ != nullptr && band.rows >= kTilesWorthPacking * tile_rows_;
    if (is_packed) {
      each_step(depth, [&](const Index& step, const Index& packed) {
        for (const Index& vector : vectors_of(band)) {
          store_elements(code_, dtype_, panel_, packed + vector, read_right(band, step, vector));
        }
      });
    }
    split(band.rows, tile_rows_, [&](const Index& row, std::int64_t rows) {
      multiply_tile({band.row + row, rows, band.column, band.columns}, depth, is_packed);
    });
  }

  void multiply_tile(const Tile& tile, const Stretch& depth, bool is_packed) {
    const std::vector<Index> vectors = vectors_of(tile);
    std::vector<llvm::AllocaInst*> sums;
    for (std::size_t i = 0; i < tile.rows * vectors.size(); ++i) {
      const auto lanes = static_cast<int>(vectors[i % vectors.size()].offsets().size());
      llvm::Type* type = with_lanes(code_.value_type(dtype_), lanes);
      code_.CreateStore(llvm::Constant::getNullValue(type), sums.emplace_back(code_.local(type)));
    }
    each_step(depth, [&](const Index& step, const Index& packed) {
      std::vector<llvm::Value*> right(vectors.size());
      auto sum = sums.begin();
      for (std::int64_t row = 0; row < tile.rows; ++row) {
        const Index at = sums_over_rows_ ? step * rows_ + tile.row + row : (tile.row + row) * depth_ + step;
        llvm::Value* left = elements_.read(left_, left_start_ + at);
        for (std::size_t i = 0; i < vectors.size(); ++i, ++sum) {
          if (row == 0) {
            right[i] = is_packed ? load_elements(code_, dtype_, panel_, packed + vectors[i])
                                 : read_right(tile, step, vectors[i]);
          }
          code_.CreateStore(code_.multiply_add(left, right[i], code_.load(*sum)), *sum);
        }
      }
    });
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const Index row = tile.row + static_cast<std::int64_t>(i / vectors.size());
      add_to_result(result_start_ + row * columns_ + tile.column + vectors[i % vectors.size()], code_.load(sums[i]),
                    depth);
    }
  }

  /// Summing each block of the depth apart also keeps a long `f32` product accurate.
  void add_to_result(const Index& at, llvm::Value* sum, const Stretch& depth) {
    if (block_depth_ < depth_) {
      llvm::Value* total = emit_combination(code_, ir::Op::add, dtype_, elements_.read(result_, at), sum);
      sum = code_.CreateSelect(code_.CreateIsNull(depth.begin), sum, total);
    }
    elements_.write(result_, at, sum);
  }

  Elements& elements_;
  Code& code_;
  const ir::Value* left_;
  const ir::Value* right_;
  const ir::Value* result_;
  DType dtype_;
  bool sums_over_rows_;
  std::int64_t rows_;
  std::int64_t depth_;
  std::int64_t columns_;
  int lanes_;
  std::int64_t tile_rows_ = 1;
  std::int64_t tile_columns_ = 1;
  std::int64_t block_depth_ = 1;
  std::int64_t band_rows_ = 1;
  llvm::AllocaInst* panel_ = nullptr;  ///< A contiguous copy of the right operand's columns in use, if that pays.
  Index left_start_;
  Index right_start_;
  Index result_start_;
};

}  // namespace

void emit_matmul(Elements& elements, const plan::Step& step) { Product(elements, *step.node).emit(); }

}  // namespace graph::backends::jit
