// Routines that work along one axis of `[outer, size, inner]`, and those that only move elements.
#pragma once

#include "aot/freestanding/base.h"

namespace graphlift::freestanding {

/// An integer that orders as the element does, with NaN last and both zeros equal.
template <class T>
GRAPHLIFT_INLINE unsigned long key_of(T x) {
  constexpr unsigned long kSign = 1UL << (8 * sizeof(T) - 1), kAll = 2 * kSign - 1;
  if constexpr (__is_floating_point(T)) {
    const T plain = x == 0 ? T{0} : x;
    unsigned long bits = 0;
    __builtin_memcpy(&bits, &plain, sizeof plain);
    return __builtin_isnan(x) ? kAll : bits ^ (x < 0 ? kAll : kSign);
  } else {
    return (static_cast<unsigned long>(x) & kAll) ^ (__is_signed(T) ? kSign : 0);
  }
}

struct Keyed {
  unsigned long key;
  Size position;
};

// These two are stable. Each returns whichever of its arrays then holds the entries.
inline Keyed* merge_sort(Keyed* entries, Keyed* spare, Size count) {
  for (Size width = 1; width < count; width *= 2, exchange(entries, spare)) {
    for (Size begin = 0; begin < count; begin += 2 * width) {
      const Size middle = lesser(begin + width, count), end = lesser(middle + width, count);
      Size left = begin, right = middle, next = begin;
      while (left < middle && right < end) {
        const bool takes_right = entries[right].key < entries[left].key;
        spare[next++] = entries[takes_right ? right : left];
        right += takes_right;
        left += !takes_right;
      }
      for (Size rest = left < middle ? left : right; next < end;) spare[next++] = entries[rest++];
    }
  }
  return entries;
}

inline Keyed* radix_sort(Keyed* entries, Keyed* spare, Size count, Size key_bytes) {
  constexpr Size kDigits = 256;
  for (Size shift = 0; shift < 8 * key_bytes; shift += 8) {
    Size next[kDigits] = {};
    const auto next_for = [&](Size i) -> Size& { return next[(entries[i].key >> shift) % kDigits]; };
    for (Size i = 0; i < count; ++i) ++next_for(i);
    if (next_for(0) == count) continue;
    for (Size digit = 0, before = 0; digit < kDigits; ++digit) {
      before += next[digit];
      next[digit] = before - next[digit];
    }
    for (Size i = 0; i < count; ++i) spare[next_for(i)++] = entries[i];
    exchange(entries, spare);
  }
  return entries;
}

template <class T>
GRAPHLIFT_INLINE void argsort(const T* x, Size* order, Size outer, Size size, Size inner, Scratch scratch) {
  constexpr Size kLeastForRadix = 32 * sizeof(T);
  Keyed *const entries = scratch.take<Keyed>(size), *const spare = scratch.take<Keyed>(size);
  for (; outer > 0; --outer, x += size * inner, order += size * inner) {
    for (Size line = 0; line < inner; ++line) {
      for (Size i = 0; i < size; ++i) entries[i] = {key_of(x[line + i * inner]), i};
      const Keyed* const sorted =
          size < kLeastForRadix ? merge_sort(entries, spare, size) : radix_sort(entries, spare, size, sizeof(T));
      for (Size i = 0; i < size; ++i) order[line + i * inner] = sorted[i].position;
    }
  }
}

/// The positions of the `count` largest or smallest of each line. It collects those that beat the worst of the best so
/// far, and sorts them in whenever its room is full.
template <class T>
GRAPHLIFT_INLINE void arg_top_k(const T* x, Size* order, Size outer, Size size, Size inner, Size count,
                                bool finds_largest, Scratch scratch) {
  const Size room = 2 * count + 16;
  Keyed *best = scratch.take<Keyed>(room), *spare = scratch.take<Keyed>(room);
  for (; outer > 0 && count > 0; --outer, x += size * inner, order += count * inner) {
    for (Size line = 0; line < inner; ++line) {
      unsigned long worst = ~0UL;
      for (Size next = 0, held = 0; next < size; held = count) {
        for (; next < size && held < room; ++next) {
          const unsigned long key = key_of(x[line + next * inner]) ^ (finds_largest ? ~0UL : 0);
          if (key < worst || next < count) best[held++] = {key, next};
        }
        if (merge_sort(best, spare, held) != best) exchange(best, spare);
        worst = best[count - 1].key;
      }
      for (Size i = 0; i < count; ++i) order[line + i * inner] = best[i].position;
    }
  }
}

template <class T>
GRAPHLIFT_INLINE void recurrence(const T* a, const T* b, T* __restrict y, Size outer, Size size, Size inner) {
  for (Size first = 0; first < outer * size * inner; first += size * inner) {
    copy(b + first, inner, y + first);
    for (Size at = first + inner; at < first + size * inner; ++at)
      y[at] = static_cast<T>(a[at] * y[at - inner] + b[at]);
  }
}

template <class T>
GRAPHLIFT_INLINE void reduce_prod(const T* x, T* __restrict products, Size outer, Size size, Size inner) {
  for (; outer > 0; --outer, x += size * inner, products += inner) {
    for (Size line = 0; line < inner; ++line) {
      products[line] = size > 0 ? x[line] : 1;
      for (Size i = 1; i < size; ++i) products[line] *= x[line + i * inner];
    }
  }
}

/// Copies one operand of a `concat`, and moves `to` past its part of the first row.
GRAPHLIFT_INLINE void append_rows(const char* from, Size rows, Size row_bytes, char*& to, Size whole_row_bytes) {
  for (Size row = 0; row < rows; ++row) __builtin_memcpy(to + row * whole_row_bytes, from + row * row_bytes, row_bytes);
  to += row_bytes;
}

/// The last size of each shape is the bytes of an element.
inline void copy_common_part(const char* from, const Size* old_sizes, char* to, const Size* sizes, Size rank) {
  Size old_stride = 1, stride = 1;
  bool are_rows_equal = true;
  for (Size axis = 1; axis < rank; ++axis) {
    old_stride *= old_sizes[axis];
    stride *= sizes[axis];
    are_rows_equal = are_rows_equal && old_sizes[axis] == sizes[axis];
  }
  const Size rows = lesser(old_sizes[0], sizes[0]);
  if (are_rows_equal) return static_cast<void>(__builtin_memcpy(to, from, rows * stride));
  for (Size row = 0; row < rows; ++row)
    copy_common_part(from + row * old_stride, old_sizes + 1, to + row * stride, sizes + 1, rank - 1);
}

/// The result may have the operand's address.
template <Size kRank>
GRAPHLIFT_INLINE void resize(const char* from, char* to, const Size (&old_sizes)[kRank], const Size (&sizes)[kRank],
                             Scratch scratch) {
  Size old_bytes = 1, bytes = 1;
  for (Size axis = 0; axis < kRank; ++axis) {
    old_bytes *= old_sizes[axis];
    bytes *= sizes[axis];
  }
  if (from == to) from = static_cast<char*>(__builtin_memcpy(scratch.take<char>(old_bytes), from, old_bytes));
  __builtin_memset(to, 0, bytes);
  copy_common_part(from, old_sizes, to, sizes, kRank);
}

}  // namespace graphlift::freestanding
