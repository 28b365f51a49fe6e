// Sorting, heaps and permutations. The standard leaves open where equivalent elements end up, and how `nth_element` and
// the heaps arrange the rest. A graph must agree with eager code all the same, so these take libstdc++'s steps.
#pragma once

#include <cstddef>

#include "graph/staging/algorithms/writing.hpp"
#include "graph/staging/bits.hpp"

namespace graph::staging::algorithms {

template <class Range, class Less>
class Sorter {
 public:
  Sorter(const Range& range, Less& less) : range_(range), less_(less) {}

  /// Quicksort down to short parts, heapsort for a part that takes too many levels, and insertion to finish.
  void sort() const {
    algorithms::when(range_.size() > kShortPart, [&] { split_into_short_parts(); });
    insertion_sort(0, range_.size(), kShortPart);
  }

  void nth_element(const Offset& nth) const {
    Index first(0), last(range_.size()), levels(levels_for(range_.size()));
    const auto narrow = [&] {
      const Offset cut = split(*first, *last);
      first = branchless(cut <= nth, cut, *first);
      last = branchless(cut <= nth, *last, cut);
      levels += -1;
    };
    algorithms::repeat_while([&] { return (*last - *first > 3) & (*levels > 0); }, narrow);
    algorithms::when(
        *last - *first > 3, [&] { keep_least_in_heap(*first, nth + 1 - *first, *last), range_.swap(*first, nth); },
        [&] { insertion_sort(*first, *last, 3); });
  }

  // A heap is `size` elements from `root` on.

  void push_heap(const Offset& size) const { raise(0, 0, size - 1, range_.copy(size - 1)); }

  /// Exchanges the heap's greatest element for the one at `other`.
  void exchange_greatest(const Offset& root, const Offset& size, const Offset& other) const {
    Held<Value> value = range_.copy(other);
    range_.move(other, root);
    sink(root, size, 0, std::move(value));
  }

  void replace_greatest(const Offset& size, Held<typename Range::Value>&& value) const {
    sink(0, size, 0, std::move(value));
  }

  void sort_heap(const Offset& root, const Offset& size) const {
    Index left(size - 1);
    algorithms::repeat_while([&] { return *left > 0; },
                             [&] { exchange_greatest(root, *left, root + *left), left += -1; });
  }

  /// Makes the heap, and then gives it the least of the elements up to `last`.
  void keep_least_in_heap(const Offset& root, const Offset& size, const Offset& last) const {
    Index parent(size / 2);
    algorithms::repeat_while([&] { return *parent > 0; },
                             [&] { parent += -1, sink(root, size, *parent, range_.copy(root + *parent)); });
    Index i(root + size);
    algorithms::repeat_while([&] { return *i < last; },
                             [&] {
                               algorithms::when(before(*i, root), [&] { exchange_greatest(root, size, *i); });
                               i += 1;
                             });
  }

  /// With `forwards`, to the next in order.
  Number<bool> permute(bool forwards) const {
    const auto ascends = [&](const Offset& i, const Offset& j) { return forwards ? before(i, j) : before(j, i); };
    const Offset last = range_.size() - 1;
    const Offset tail =
        last - algorithms::first_where(0, last, [&](const Offset& i) { return ascends(last - i - 1, last - i); });
    algorithms::when(tail > 0, [&] {
      const auto exceeds = [&](const Offset& i) { return ascends(tail - 1, last - i); };
      range_.swap(tail - 1, last - algorithms::first_where(0, last, exceeds));
    });
    algorithms::reverse_between(range_, branchless(tail > 0, tail, Offset(0)), range_.size());
    return tail > 0;
  }

 private:
  using Value = typename Range::Value;

  static constexpr std::ptrdiff_t kShortPart = 16;

  static Offset levels_for(const Offset& size) {
    return cast<std::ptrdiff_t>(bit_width(cast<std::size_t>(size)) - 1) * 2;
  }

  Number<bool> before(const Offset& i, const Offset& j) const { return less_(range_[i].object, range_[j].object); }

  /// Up to `checked` elements are first compared with the first one. A later one has a lesser one before it.
  void insertion_sort(const Offset& first, const Offset& last, const Offset& checked) const {
    Index next(first + 1);
    algorithms::repeat_while(
        [&] { return *next < last; },
        [&] {
          const Number<bool> is_least = and_(*next - first < checked, [&] { return before(*next, first); });
          Held<Value> value = range_.copy(*next);
          Index hole(*next);
          const auto goes_on = [&] {
            return choose<bool>(
                is_least, [&] { return *hole > first; }, [&] { return less_(value.object, range_[*hole - 1].object); });
          };
          algorithms::repeat_while(goes_on, [&] { range_.move(*hole, *hole - 1), hole += -1; });
          range_.set(*hole, value);
          next += 1;
        });
  }

  /// Partitions around the median of three, which it puts first, and returns where the greater part starts.
  Offset split(const Offset& first, const Offset& last) const {
    const Offset a = first + 1, b = first + (last - first) / 2, c = last - 1;
    const Number<bool> is_ordered = before(a, b);
    const Offset low = branchless(is_ordered, a, b), high = branchless(is_ordered, b, a);
    range_.swap(first, choose<std::ptrdiff_t>(
                           before(high, c), [&] { return high; }, [&] { return branchless(before(low, c), c, low); }));
    Index left(first), right(last);
    algorithms::repeat_while(
        [&] {
          left += 1, right += -1;
          algorithms::repeat_while([&] { return before(*left, first); }, [&] { left += 1; });
          algorithms::repeat_while([&] { return before(first, *right); }, [&] { right += -1; });
          return *left < *right;
        },
        [&] { range_.swap(*left, *right); });
    return *left;
  }

  /// The lesser part of each split waits, and starts where the one that waits before it ends.
  void split_into_short_parts() const {
    constexpr std::size_t kMostLevels = 128;
    Held<std::ptrdiff_t[kMostLevels]> starts, levels_left;
    const auto slot = [](auto& stack, const Offset& i) -> std::ptrdiff_t& { return staging::items(stack.object)[i]; };
    Index waiting(0), first(0), last(range_.size()), levels(levels_for(range_.size()));
    algorithms::repeat_while([&] { return *last > 0; },
                             [&] {
                               const Number<bool> is_long = *last - *first > kShortPart;
                               const auto descend = [&] {
                                 levels += -1;
                                 staging::at(slot(starts, *waiting)) = *first;
                                 staging::at(slot(levels_left, *waiting)) = *levels;
                                 waiting += 1;
                                 first = split(*first, *last);
                               };
                               const auto finish = [&] {
                                 algorithms::when(is_long, [&] {
                                   keep_least_in_heap(*first, *last - *first, *last), sort_heap(*first, *last - *first);
                                 });
                                 last = *first;
                                 waiting = branchless(*waiting > 0, *waiting - 1, Offset(0));
                                 first = staging::get(slot(starts, *waiting));
                                 levels = staging::get(slot(levels_left, *waiting));
                               };
                               algorithms::when(is_long & (*levels > 0), descend, finish);
                             });
  }

  /// Moves the value up from `start`, but not above `top`.
  void raise(const Offset& root, const Offset& top, const Offset& start, Held<Value>&& value) const {
    Index hole(start);
    const auto parent = [&] { return (*hole - 1) / 2; };
    algorithms::repeat_while(
        [&] { return and_(*hole > top, [&] { return less_(range_[root + parent()].object, value.object); }); },
        [&] { range_.move(root + *hole, root + parent()), hole = parent(); });
    range_.set(root + *hole, value);
  }

  /// The hole at `top` goes all the way down along the greater children, and the value then rises from there.
  void sink(const Offset& root, const Offset& size, const Offset& top, Held<Value>&& value) const {
    Index hole(top);
    algorithms::repeat_while(
        [&] { return *hole * 2 + 1 < size; },
        [&] {
          const Offset right = *hole * 2 + 2;
          const Offset child =
              right - cast<std::ptrdiff_t>(or_(right == size, [&] { return before(root + right, root + right - 1); }));
          range_.move(root + *hole, root + child);
          hole = child;
        });
    raise(root, top, *hole, std::move(value));
  }

  const Range& range_;
  Less& less_;
};

template <class Range, class Less>
void sort(const Range& range, Less less) {
  Sorter(range, less).sort();
}

template <class Range, class Position, class Less>
void nth_element(const Range& range, const Position& nth, Less less) {
  const Offset index = range.index_of(nth);
  algorithms::when(index < range.size(), [&] { Sorter(range, less).nth_element(index); });
}

template <class Range, class Position, class Less>
void partial_sort(const Range& range, const Position& middle, Less less) {
  const Offset size = range.index_of(middle);
  const Sorter sorter(range, less);
  sorter.keep_least_in_heap(0, size, range.size());
  sorter.sort_heap(0, size);
}

/// That of `std::ranges`, which pops and pushes.
template <class Range, class Position, class Less>
void partial_sort_by_heap(const Range& range, const Position& middle, Less less) {
  const Offset size = range.index_of(middle);
  const Sorter sorter(range, less);
  const auto offer = [&](const Offset& i) {
    algorithms::when(less(range[i].object, range[0].object), [&] {
      algorithms::when(size > 1, [&] { sorter.exchange_greatest(0, size - 1, size - 1); });
      range.swap(size - 1, i);
      sorter.push_heap(size);
    });
  };
  algorithms::when(size > 0, [&] {
    sorter.keep_least_in_heap(0, size, size);
    Index i(size);
    algorithms::repeat_while([&] { return *i < range.size(); }, [&] { offer(*i), i += 1; });
    sorter.sort_heap(0, size);
  });
}

template <class Range, class Output, class Less>
auto partial_sort_copy(const Range& range, const Output& output, Less less) {
  const Offset size = lesser(range.size(), output.size());
  const Sorter sorter(output, less);
  const auto offer = [&](const Offset& i) {
    algorithms::when(less(range[i].object, output[0].object), [&] { sorter.replace_greatest(size, range.copy(i)); });
  };
  algorithms::when(size > 0, [&] {
    algorithms::for_indices(0, size, [&](const Offset& i) { output.set(i, range.copy(i)); });
    sorter.keep_least_in_heap(0, size, size);
    Index i(size);
    algorithms::repeat_while([&] { return *i < range.size(); }, [&] { offer(*i), i += 1; });
    sorter.sort_heap(0, size);
  });
  return output.at(size);
}

template <class Range, class Less>
void make_heap(const Range& range, Less less) {
  Sorter(range, less).keep_least_in_heap(0, range.size(), range.size());
}

template <class Range, class Less>
void push_heap(const Range& range, Less less) {
  Sorter(range, less).push_heap(range.size());
}

template <class Range, class Less>
void pop_heap(const Range& range, Less less) {
  algorithms::when(range.size() > 1,
                   [&] { Sorter(range, less).exchange_greatest(0, range.size() - 1, range.size() - 1); });
}

template <class Range, class Less>
void sort_heap(const Range& range, Less less) {
  Sorter(range, less).sort_heap(0, range.size());
}

template <class Range, class Less>
Number<bool> next_permutation(const Range& range, Less less) {
  return Sorter(range, less).permute(true);
}

template <class Range, class Less>
Number<bool> prev_permutation(const Range& range, Less less) {
  return Sorter(range, less).permute(false);
}

}  // namespace graph::staging::algorithms
