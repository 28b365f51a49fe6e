#include "kernels/sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>

#include "core/block_allocator.h"
#include "core/parallel_for.h"
#include "core/shapes.h"
#include "kernels/strided.h"
#include "kernels/vectors.h"

namespace graph::kernels {
namespace {

using detail::Array;

/// For each byte of the keys. Shorter lines are sooner sorted by comparing.
constexpr std::size_t kLeastForRadix = 24;
constexpr std::int64_t kElementsPerPiece = 2048;

template <class Key>
struct Entry {
  Key key;
  Key position;

  /// Positions break ties, which makes the sort stable.
  bool operator<(const Entry& other) const { return key != other.key ? key < other.key : position < other.position; }
};

/// An integer that orders as the element does, so that one sort serves every dtype.
template <class T>
auto key_of(T x) {
  using Key = std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>;
  constexpr Key kSign = Key{1} << (8 * sizeof(Key) - 1);
  if constexpr (std::is_floating_point_v<T>) {
    const auto bits = std::bit_cast<Key>(x == 0 ? T{0} : x);
    return std::isnan(x) ? ~Key{0} : bits ^ (x < 0 ? ~Key{0} : kSign);
  } else {
    return static_cast<Key>(static_cast<Key>(x) ^ (std::is_signed_v<T> ? kSign : 0));
  }
}

/// Of entries in the order of their positions. Returns whichever of the two spans then holds them.
template <class Key>
std::span<Entry<Key>> sorted(std::span<Entry<Key>> entries, std::span<Entry<Key>> spare) {
  if (entries.size() < kLeastForRadix * sizeof(Key)) {
    std::sort(entries.begin(), entries.end());
    return entries;
  }
  const auto digit = [](const Entry<Key>& entry, std::size_t byte) { return entry.key >> (8 * byte) & 0xffU; };
  std::array<std::array<Key, 256>, sizeof(Key)> counts{};
  for (const Entry<Key>& entry : entries) {
    for (std::size_t byte = 0; byte < sizeof(Key); ++byte) ++counts[byte][digit(entry, byte)];
  }
  for (std::size_t byte = 0; byte < sizeof(Key); ++byte) {
    std::array<Key, 256>& next = counts[byte];
    if (next[digit(entries.front(), byte)] == entries.size()) continue;
    std::exclusive_scan(next.begin(), next.end(), next.begin(), Key{0});
    for (const Entry<Key>& entry : entries) spare[next[digit(entry, byte)]++] = entry;
    std::swap(entries, spare);
  }
  return entries;
}

template <class Key>
void sort_lines(const Array& x, const AroundAxis& around, std::int64_t* order) {
  const auto length = static_cast<std::size_t>(around.size);
  parallel::parallel_for(around.lines(), kElementsPerPiece / around.size + 1,
                         [&](std::int64_t begin, std::int64_t end) {
                           Array room(dtype_of<Key>(), {2, length, 2});
                           const std::span both(room.as_mutable<Entry<Key>>(), 2 * length);
                           for (std::int64_t line = begin; line < end; ++line) {
                             const std::int64_t start = around.line_start(line);
                             detail::with_dtype(x.dtype(), [&]<class T>(T) {
                               if constexpr (!detail::NarrowStorage<T> && sizeof(T) <= sizeof(Key)) {
                                 const T* elements = x.as<T>() + start;
                                 for (std::int64_t i = 0; i < around.size; ++i)
                                   both[i] = {key_of(elements[i * around.inner]), static_cast<Key>(i)};
                               }
                             });
                             const std::span<Entry<Key>> entries = sorted(both.first(length), both.last(length));
                             for (std::int64_t i = 0; i < around.size; ++i)
                               order[start + i * around.inner] = static_cast<std::int64_t>(entries[i].position);
                           }
                         });
}

/// The best elements of a line so far, in a heap with the worst of them on top.
template <class T>
class Selection {
 public:
  Selection(std::int64_t count, bool finds_largest) : heap_(count), flip_(finds_largest ? ~std::uint64_t{0} : 0) {}

  /// Best first.
  std::span<const Entry<std::uint64_t>> of(std::span<const T> line) {
    for (std::size_t i = 0; i < heap_.size(); ++i) heap_[i] = entry(line, i);
    std::make_heap(heap_.begin(), heap_.end());
    std::size_t next = heap_.size();
    while (next < line.size()) {
      const std::uint32_t candidates = flip_ != 0 ? find_candidates(line, next, std::less_equal<T>())
                                                  : find_candidates(line, next, std::greater_equal<T>());
      for (std::uint32_t left = candidates; left != 0; left &= left - 1) {
        const Entry<std::uint64_t> candidate = entry(line, next + std::countr_zero(left));
        if (candidate.key < heap_.front().key) replace_worst(candidate);
      }
      next += kBlock;
    }
    std::sort_heap(heap_.begin(), heap_.end());
    return heap_;
  }

 private:
  static constexpr std::size_t kBlock = 32;
  static constexpr auto kBits = [] {
    std::array<std::uint32_t, kBlock> bits{};
    for (std::size_t i = 0; i < kBlock; ++i) bits[i] = std::uint32_t{1} << i;
    return bits;
  }();

  Entry<std::uint64_t> entry(std::span<const T> line, std::size_t i) const { return {key_of(line[i]) ^ flip_, i}; }

  /// Moves `next` on to a block that may have better elements, as few soon do, and gives a bit for each of those.
  template <class IsNoBetter>
  std::uint32_t find_candidates(std::span<const T> line, std::size_t& next, IsNoBetter is_no_better) const {
    const T worst = line[heap_.front().position];
    std::uint32_t candidates = 0;
    std::size_t first = next;
    with_wide_vectors<32>([&](auto) {
      for (; first + kBlock <= line.size(); first += kBlock) {
        std::uint32_t bits = 0;
        for (std::size_t i = 0; i < kBlock; ++i) bits |= is_no_better(line[first + i], worst) ? 0 : kBits[i];
        if (bits != 0) return void(candidates = bits);
      }
    });
    next = first;
    return candidates != 0 ? candidates : (std::uint32_t{1} << (line.size() - first)) - 1;
  }

  void replace_worst(const Entry<std::uint64_t>& better) {
    std::size_t hole = 0;
    for (std::size_t child = 1; child < heap_.size(); child = 2 * hole + 1) {
      if (child + 1 < heap_.size() && heap_[child] < heap_[child + 1]) ++child;
      if (heap_[child] < better) break;
      heap_[std::exchange(hole, child)] = heap_[child];
    }
    heap_[hole] = better;
  }

  detail::BlockVector<Entry<std::uint64_t>> heap_;
  std::uint64_t flip_;  ///< Makes the best key the lowest.
};

template <class T>
void select_lines(const T* x, const AroundAxis& around, const AroundAxis& kept, bool finds_largest, std::int64_t* out) {
  const auto select = [&](std::int64_t begin, std::int64_t end) {
    Selection<T> selection(kept.size, finds_largest);
    const auto length = static_cast<std::size_t>(around.size);
    const auto copy = detail::block_for_overwrite<T>(around.inner > 1 ? length : 0);
    for (std::int64_t line = begin; line < end; ++line) {
      const T* elements = x + around.line_start(line);
      for (std::size_t i = 0; around.inner > 1 && i < length; ++i) copy[i] = elements[i * around.inner];
      std::int64_t at = kept.line_start(line);
      for (const auto& entry : selection.of({around.inner > 1 ? copy.get() : elements, length})) {
        out[std::exchange(at, at + kept.inner)] = static_cast<std::int64_t>(entry.position);
      }
    }
  };
  parallel::parallel_for(around.lines(), 4 * kElementsPerPiece / around.size + 1, select);
}

}  // namespace

Array extreme_positions(const Array& x, int axis, std::int64_t count, bool finds_largest) {
  Array positions(i64, detail::with_dimension(x.shape(), axis, count));
  if (positions.size() == 0) return positions;
  detail::with_dtype(x.dtype(), [&]<class T>(T) {
    if constexpr (!detail::NarrowStorage<T>) {
      select_lines(x.as<T>(), {x.shape(), axis}, {positions.shape(), axis}, finds_largest,
                   positions.as_mutable<std::int64_t>());
    }
  });
  return positions;
}

Array sorting_order(const Array& x, int axis) {
  Array order(i64, x.shape());
  if (order.size() == 0) return order;
  const AroundAxis around(x.shape(), axis);
  const bool is_narrow = dtype_size(x.dtype()) <= 4 && std::in_range<std::uint32_t>(around.size);
  (is_narrow ? sort_lines<std::uint32_t> : sort_lines<std::uint64_t>)(x, around, order.as_mutable<std::int64_t>());
  return order;
}

}  // namespace graph::kernels
