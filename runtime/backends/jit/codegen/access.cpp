#include "backends/jit/codegen/access.h"

#include <llvm/Analysis/VectorUtils.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>

namespace graph::backends::jit {
namespace {

/// A complex number is aligned as its parts are.
llvm::Align alignment_of(DType dtype) { return llvm::Align(dtype_size(detail::real_dtype(dtype))); }

/// Elements up to this far apart are loaded together, along with those between them.
constexpr std::int64_t kMaxGap = 4;

/// Addresses relative to the variable part of an index that is not scattered.
class Window {
 public:
  Window(Code& code, DType dtype, llvm::Value* buffer, const Index& index)
      : code_(code), element_(code.memory_type(dtype)), alignment_(alignment_of(dtype)), origin_(buffer) {
    // The variable part alone may point outside the buffer, so this is not `inbounds`.
    if (!index.is_constant()) origin_ = code.CreateGEP(element_, buffer, index.emit_variable_part(code));
  }

  llvm::Value* load(std::int64_t offset, int lanes) const {
    return code_.CreateAlignedLoad(with_lanes(element_, lanes), address(offset), alignment_);
  }
  void store(std::int64_t offset, llvm::Value* elements) const {
    code_.CreateAlignedStore(elements, address(offset), alignment_);
  }
  /// What will be written goes into every level of the cache, and what will be read stays out of the first.
  void prefetch(std::int64_t offset, bool for_writing) const {
    llvm::Value* locality = code_.getInt32(for_writing ? 3 : 2);
    llvm::Value* is_data = code_.getInt32(1);
    code_.CreateIntrinsic(llvm::Intrinsic::prefetch, {code_.getPtrTy()},
                          {address(offset), code_.getInt32(for_writing ? 1 : 0), locality, is_data});
  }
  llvm::Value* address(std::int64_t offset) const {
    return offset == 0 ? origin_ : code_.CreateGEP(element_, origin_, code_.integer(offset));
  }

 private:
  Code& code_;
  llvm::Type* element_;
  llvm::Align alignment_;
  llvm::Value* origin_;
};

/// Fills the lanes whose offsets lie from `first` to `last`, and keeps the others of `result`, if there is one yet.
llvm::Value* load_cluster(Code& code, const Window& window, llvm::ArrayRef<std::int64_t> offsets, std::int64_t first,
                          std::int64_t last, llvm::Value* result) {
  llvm::SmallVector<int, 32> picks;
  llvm::SmallVector<int, 32> blend;
  for (const std::int64_t offset : offsets) {
    const bool inside = offset >= first && offset <= last;
    blend.push_back(static_cast<int>(picks.size() + (inside ? offsets.size() : 0)));
    picks.push_back(inside ? static_cast<int>(offset - first) : -1);
  }
  llvm::Value* loaded = window.load(first, static_cast<int>(last - first + 1));
  if (result != nullptr && std::ranges::count(picks, 0) == 1 && first == last) {
    return code.CreateInsertElement(result, loaded, std::ranges::find(picks, 0) - picks.begin());
  }
  const bool is_in_order = llvm::ShuffleVectorInst::isIdentityMask(picks, lanes_of(loaded));
  llvm::Value* placed = is_in_order ? loaded : code.shuffle(loaded, picks);
  return result == nullptr ? placed : code.CreateShuffleVector(result, placed, blend);
}

/// Null unless the lanes are rows of a tile whose columns each lie together. Interleaving two halves at a time keeps
/// every shuffle to two registers.
llvm::Value* load_transposed(Code& code, const Window& window, llvm::ArrayRef<std::int64_t> offsets) {
  const auto width = static_cast<std::size_t>(std::ranges::find(offsets, offsets[0] + 1) - offsets.begin());
  const std::size_t height = offsets.size() / width;
  if (width < 4 || height < 4 || !std::has_single_bit(width) || offsets.size() % width != 0) return nullptr;
  if (std::abs(offsets[1] - offsets[0]) < static_cast<std::int64_t>(height) + kMaxGap) return nullptr;
  for (std::size_t lane = width; lane < offsets.size(); ++lane) {
    if (offsets[lane] != offsets[lane - width] + 1) return nullptr;
  }
  llvm::SmallVector<llvm::Value*, 8> columns;
  for (const std::int64_t first : offsets.take_front(width))
    columns.push_back(window.load(first, static_cast<int>(height)));
  llvm::Value* tile = llvm::concatenateVectors(code, columns);
  for (std::size_t done = 1; done < width; done *= 2) {
    tile = code.shuffle(tile, llvm::createInterleaveMask(offsets.size() / 2, 2));
  }
  return tile;
}

llvm::Value* load_at_offsets(Code& code, const Window& window, llvm::ArrayRef<std::int64_t> offsets) {
  if (llvm::Value* tile = load_transposed(code, window, offsets)) return tile;
  llvm::SmallVector<std::int64_t, 32> sorted(offsets);
  std::ranges::sort(sorted);
  llvm::Value* result = nullptr;
  std::size_t first = 0;
  for (std::size_t last = 0; last < sorted.size(); ++last) {
    if (last + 1 < sorted.size() && sorted[last + 1] - sorted[last] <= kMaxGap) continue;
    result = load_cluster(code, window, offsets, sorted[first], sorted[last], result);
    first = last + 1;
  }
  return result;
}

llvm::Value* addresses_of(Code& code, DType dtype, llvm::Value* buffer, const Index& index) {
  return code.CreateGEP(code.memory_type(dtype), buffer, index.emit(code));
}

llvm::Value* first_lanes(Code& code, const Index& index, llvm::Value* count) {
  const auto lanes = static_cast<int>(index.offsets().size());
  return code.CreateICmpULT(Index().across(lanes).emit(code), code.spread(count, lanes));
}

}  // namespace

llvm::Value* load_elements(Code& code, DType dtype, llvm::Value* buffer, const Index& index) {
  llvm::Value* elements = nullptr;
  if (index.is_scattered()) {
    llvm::Value* addresses = addresses_of(code, dtype, buffer, index);
    elements = code.CreateMaskedGather(with_lanes(code.memory_type(dtype), lanes_of(addresses)), addresses,
                                       alignment_of(dtype));
  } else {
    elements = load_at_offsets(code, Window(code, dtype, buffer, index), index.offsets());
  }
  return dtype == boolean ? code.CreateIsNotNull(elements) : elements;
}

void store_elements(Code& code, DType dtype, llvm::Value* buffer, const Index& index, llvm::Value* elements) {
  if (dtype == boolean) elements = code.CreateZExt(elements, elements->getType()->getWithNewBitWidth(8));
  if (index.is_scattered()) {
    llvm::Value* addresses = addresses_of(code, dtype, buffer, index);
    code.CreateMaskedScatter(code.spread(elements, lanes_of(addresses)), addresses, alignment_of(dtype));
    return;
  }
  const Window window(code, dtype, buffer, index);
  const llvm::ArrayRef<std::int64_t> offsets = index.offsets();
  std::size_t first = 0;
  for (std::size_t last = 0; last < offsets.size(); ++last) {
    if (last + 1 < offsets.size() && offsets[last + 1] == offsets[last] + 1) continue;
    const auto run = static_cast<int>(last - first + 1);
    const bool is_whole = run == lanes_of(elements);
    window.store(offsets[first],
                 is_whole ? elements : code.shuffle(elements, llvm::createSequentialMask(first, run, 0)));
    first = last + 1;
  }
}

llvm::Value* load_first(Code& code, DType dtype, llvm::Value* buffer, const Index& index, llvm::Value* count) {
  llvm::Type* type = with_lanes(code.memory_type(dtype), static_cast<int>(index.offsets().size()));
  return code.CreateMaskedLoad(type, Window(code, dtype, buffer, index).address(index.offsets().front()),
                               alignment_of(dtype), first_lanes(code, index, count),
                               llvm::Constant::getNullValue(type));
}

void store_first(Code& code, DType dtype, llvm::Value* buffer, const Index& index, llvm::Value* count,
                 llvm::Value* elements) {
  code.CreateMaskedStore(elements, Window(code, dtype, buffer, index).address(index.offsets().front()),
                         alignment_of(dtype), first_lanes(code, index, count));
}

void prefetch_for_writing(Code& code, DType dtype, llvm::Value* buffer, const Index& index) {
  Window(code, dtype, buffer, index).prefetch(index.offsets().front(), true);
}

void prefetch_for_later_reading(Code& code, DType dtype, llvm::Value* buffer, const Index& index) {
  Window(code, dtype, buffer, index).prefetch(index.offsets().front(), false);
}

}  // namespace graph::backends::jit
