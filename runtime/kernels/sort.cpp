#include "kernels/sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>

#include "core/parallel_for.h"
#include "kernels/strided.h"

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

}  // namespace

Array sorting_order(const Array& x, int axis) {
  Array order(i64, x.shape());
  if (order.size() == 0) return order;
  const AroundAxis around(x.shape(), axis);
  const bool is_narrow = dtype_size(x.dtype()) <= 4 && std::in_range<std::uint32_t>(around.size);
  (is_narrow ? sort_lines<std::uint32_t> : sort_lines<std::uint64_t>)(x, around, order.as_mutable<std::int64_t>());
  return order;
}

}  // namespace graph::kernels
