// Algorithms that only read. Each makes the comparisons that the standard library's does, in its order.
#pragma once

#include "graph/staging/algorithms/ranges.hpp"

namespace graph::staging::algorithms {

/// A predicate that compares with a value, which may be an element.
template <class T, class Equal>
auto is(const T& value, Equal equal) {
  return [&value, equal](auto& element) mutable { return equal(element, value); };
}

template <class Test>
auto is_not(Test test) {
  return [test](auto& element) mutable { return !test(element); };
}

template <class Range, class Function>
auto for_each(const Range& range, Function function) {
  algorithms::for_indices(0, range.size(), [&](const Offset& i) { function(range[i].object); });
  return range.at(range.size());
}

template <class Range, class Test>
Offset first_passing(const Range& range, Test& test, const Offset& first = 0) {
  return algorithms::first_where(first, range.size(), [&](const Offset& i) { return test(range[i].object); });
}

template <class Range, class Test>
auto find_if(const Range& range, Test test) {
  return range.at(algorithms::first_passing(range, test));
}

template <class Range, class Test>
Number<bool> any_of(const Range& range, Test test) {
  return algorithms::first_passing(range, test) < range.size();
}

template <class Range, class Test>
Number<bool> none_of(const Range& range, Test test) {
  return !algorithms::any_of(range, std::move(test));
}

template <class Range, class Test>
Offset count_if(const Range& range, Test test) {
  Index count(0);
  algorithms::for_indices(0, range.size(),
                          [&](const Offset& i) { count += cast<std::ptrdiff_t>(test(range[i].object)); });
  return *count;
}

template <class Range, class Test>
Number<bool> is_partitioned(const Range& range, Test test) {
  auto fails = algorithms::is_not([&](auto& element) { return test(element); });
  return algorithms::first_passing(range, test, algorithms::first_passing(range, fails) + 1) >= range.size();
}

template <class Range, class Equal>
Offset first_of_neighbours(const Range& range, Equal& equal) {
  const auto matches = [&](const Offset& i) { return equal(range[i - 1].object, range[i].object); };
  const Offset second = algorithms::first_where(1, range.size(), matches);
  return branchless(second < range.size(), second - 1, range.size());
}

template <class Range, class Equal>
auto adjacent_find(const Range& range, Equal equal) {
  return range.at(algorithms::first_of_neighbours(range, equal));
}

template <class Range, class Other, class Equal>
Offset first_difference(const Range& range, const Other& other, Equal& equal) {
  return algorithms::first_where(0, lesser(range.size(), other.size()),
                                 [&](const Offset& i) { return !equal(range[i].object, other[i].object); });
}

template <class Range, class Other, class Equal>
auto mismatch(const Range& range, const Other& other, Equal equal) {
  const Offset i = algorithms::first_difference(range, other, equal);
  return algorithms::both(range.at(i), other.at(i));
}

template <class Range, class Other, class Equal>
Number<bool> equal(const Range& range, const Other& other, Equal are_equal) {
  return and_((other.size() == range.size()) | (other.size() == PTRDIFF_MAX),
              [&] { return algorithms::first_difference(range, other, are_equal) == range.size(); });
}

template <class Range, class Other, class Equal>
auto find_first_of(const Range& range, const Other& wanted, Equal equal) {
  return range.at(algorithms::first_where(0, range.size(), [&](const Offset& i) {
    const auto matches = [&](const Offset& j) { return equal(range[i].object, wanted[j].object); };
    return algorithms::first_where(0, wanted.size(), matches) < wanted.size();
  }));
}

template <class Range, class Other, class Equal>
Number<bool> starts_at(const Range& range, const Offset& i, const Other& wanted, Equal& equal) {
  const auto differs = [&](const Offset& j) { return !equal(range[i + j].object, wanted[j].object); };
  return algorithms::first_where(0, wanted.size(), differs) == wanted.size();
}

template <class Range, class Other, class Equal>
auto search(const Range& range, const Other& wanted, Equal equal) {
  const Offset starts = range.size() - wanted.size() + 1;
  const Offset i = algorithms::first_where(
      0, starts, [&](const Offset& at) { return algorithms::starts_at(range, at, wanted, equal); });
  return range.at(branchless(i < starts, i, range.size()));
}

template <class Range, class Other, class Equal>
auto find_end(const Range& range, const Other& wanted, Equal equal) {
  const Offset last = range.size() - wanted.size();
  const Offset back = algorithms::first_where(
      0, last + 1, [&](const Offset& i) { return algorithms::starts_at(range, last - i, wanted, equal); });
  return range.at(branchless(back <= last, last - back, range.size()));
}

template <class Range, class T, class Equal>
auto search_n(const Range& range, const Offset& count, const T& value, Equal equal) {
  const auto wanted = algorithms::computed(branchless(count < 0, Offset(0), count),
                                           [&](const Offset& /*i*/) { return Referent<const T>{value}; });
  return algorithms::search(range, wanted, std::move(equal));
}

template <class Range, class Other, class Equal, class Alike>
Number<bool> is_permutation(const Range& range, const Other& other, Equal equal, Alike alike) {
  const auto is_short_of = [&](const Offset& i) {
    Index surplus(0);
    algorithms::for_indices(0, range.size(), [&](const Offset& j) {
      surplus += cast<std::ptrdiff_t>(alike(range[j].object, range[i].object)) -
                 cast<std::ptrdiff_t>(equal(range[i].object, other[j].object));
    });
    // What is unequal to itself has no match.
    return (*surplus != 0) | !alike(range[i].object, range[i].object);
  };
  return and_((other.size() == range.size()) | (other.size() == PTRDIFF_MAX),
              [&] { return algorithms::first_where(0, range.size(), is_short_of) == range.size(); });
}

// By order.

template <class Range, class Better>
Offset best_index(const Range& range, const Better& better) {
  Index best(0);
  algorithms::for_indices(1, range.size(), [&](const Offset& i) { best = branchless(better(i, *best), i, *best); });
  return *best;
}

template <class Range, class Less>
Offset least_index(const Range& range, Less& less) {
  return algorithms::best_index(
      range, [&](const Offset& i, const Offset& best) { return less(range[i].object, range[best].object); });
}

template <class Range, class Less>
Offset greatest_index(const Range& range, Less& less) {
  return algorithms::best_index(
      range, [&](const Offset& i, const Offset& best) { return less(range[best].object, range[i].object); });
}

template <class Range, class Less>
auto min_element(const Range& range, Less less) {
  return range.at(algorithms::least_index(range, less));
}

template <class Range, class Less>
auto max_element(const Range& range, Less less) {
  return range.at(algorithms::greatest_index(range, less));
}

template <class Range>
auto value_at(const Range& range, const Offset& i) {
  auto&& element = range[i];
  return Held<std::remove_cvref_t<decltype(element.object)>>(element.object);
}

template <class Range, class Less>
auto min(const Range& range, Less less) {
  return staging::staged(algorithms::value_at(range, algorithms::least_index(range, less)).object);
}

template <class Range, class Less>
auto max(const Range& range, Less less) {
  return staging::staged(algorithms::value_at(range, algorithms::greatest_index(range, less)).object);
}

/// The first of the least and the last of the greatest. It orders each pair first, and so needs three comparisons for
/// two.
template <class Range, class Less>
void find_extremes(const Range& range, Less& less, Index& least, Index& greatest) {
  const auto before = [&](const Offset& i, const Offset& j) { return less(range[i].object, range[j].object); };
  algorithms::when(range.size() > 1, [&] {
    least = cast<std::ptrdiff_t>(before(1, 0));
    greatest = Offset(1) - *least;
    algorithms::for_indices(1, range.size() / 2, [&](const Offset& pair) {
      const Offset turned = cast<std::ptrdiff_t>(before(pair * 2 + 1, pair * 2));
      const Offset low = pair * 2 + turned, high = pair * 2 + 1 - turned;
      least = branchless(before(low, *least), low, *least);
      greatest = branchless(before(high, *greatest), *greatest, high);
    });
    const Offset last = range.size() - 1;
    algorithms::when((last & 1) == 0, [&] {
      algorithms::when(
          before(last, *least), [&] { least = last; },
          [&] { greatest = branchless(before(last, *greatest), *greatest, last); });
    });
  });
}

template <class Range, class Less>
auto minmax_element(const Range& range, Less less) {
  Index least(0), greatest(0);
  algorithms::find_extremes(range, less, least, greatest);
  return algorithms::both(range.at(*least), range.at(*greatest));
}

template <class Range, class Less>
auto minmax(const Range& range, Less less) {
  Index least(0), greatest(0);
  algorithms::find_extremes(range, less, least, greatest);
  return algorithms::both(algorithms::value_at(range, *least).object, algorithms::value_at(range, *greatest).object);
}

template <class Range, class Less>
Offset sorted_length(const Range& range, Less& less) {
  const auto descends = [&](const Offset& i) { return less(range[i].object, range[i - 1].object); };
  return lesser(algorithms::first_where(1, range.size(), descends), range.size());
}

template <class Range, class Less>
auto is_sorted_until(const Range& range, Less less) {
  return range.at(algorithms::sorted_length(range, less));
}

template <class Range, class Less>
Number<bool> is_sorted(const Range& range, Less less) {
  return algorithms::sorted_length(range, less) == range.size();
}

template <class Range, class Less>
Offset heap_length(const Range& range, Less& less) {
  const auto outranks = [&](const Offset& i) { return less(range[(i - 1) / 2].object, range[i].object); };
  return lesser(algorithms::first_where(1, range.size(), outranks), range.size());
}

template <class Range, class Less>
auto is_heap_until(const Range& range, Less less) {
  return range.at(algorithms::heap_length(range, less));
}

template <class Range, class Less>
Number<bool> is_heap(const Range& range, Less less) {
  return algorithms::heap_length(range, less) == range.size();
}

/// The first index from `start` on that does not pass the test, in `length` that are partitioned by it.
template <class Test>
Offset bisect(const Offset& start, const Offset& length, const Test& is_before) {
  Index first(start), left(length);
  const auto halve = [&] {
    const Offset half = *left >> 1, middle = *first + half;
    const Number<bool> goes_right = is_before(middle);
    first = branchless(goes_right, middle + 1, *first);
    left = branchless(goes_right, *left - half - 1, half);
  };
  algorithms::repeat_while([&] { return *left > 0; }, halve);
  return *first;
}

template <class Range, class Test>
auto partition_point(const Range& range, Test test) {
  return range.at(algorithms::bisect(0, range.size(), [&](const Offset& i) { return test(range[i].object); }));
}

// `less` takes an element first, and `greater` says whether its second operand goes before its first.

template <class Range, class T, class Less>
auto lower_bound(const Range& range, const T& value, Less less) {
  return algorithms::partition_point(range, [&](auto& element) { return less(element, value); });
}

template <class Range, class T, class Greater>
auto upper_bound(const Range& range, const T& value, Greater greater) {
  return algorithms::partition_point(range, [&](auto& element) { return !greater(element, value); });
}

template <class Range, class T, class Less, class Greater>
Number<bool> binary_search(const Range& range, const T& value, Less less, Greater greater) {
  const Offset first =
      algorithms::bisect(0, range.size(), [&](const Offset& i) { return less(range[i].object, value); });
  return and_(first < range.size(), [&] { return !greater(range[first].object, value); });
}

template <class Range, class T, class Less, class Greater>
auto equal_range(const Range& range, const T& value, Less less, Greater greater) {
  const auto is_below = [&](const Offset& i) { return less(range[i].object, value); };
  const auto is_not_above = [&](const Offset& i) { return !greater(range[i].object, value); };
  Index first(0), left(range.size()), last(-1);
  // One search narrows both ends until it meets an equivalent element.
  algorithms::repeat_while([&] { return *left > 0; },
                           [&] {
                             const Offset half = *left >> 1, middle = *first + half, rest = *left - half - 1;
                             const auto split = [&] {
                               first = algorithms::bisect(*first, half, is_below);
                               last = algorithms::bisect(middle + 1, rest, is_not_above);
                               left = 0;
                             };
                             algorithms::when(
                                 is_below(middle), [&] { first = middle + 1, left = rest; },
                                 [&] { algorithms::when(is_not_above(middle), split, [&] { left = half; }); });
                           });
  return algorithms::both(range.at(*first), range.at(branchless(*last < 0, *first, *last)));
}

template <class Range, class Other, class Less, class Greater>
Number<bool> lexicographical_compare(const Range& range, const Other& other, Less less, Greater greater) {
  Held<bool> is_less(range.size() < other.size());
  algorithms::first_where(0, lesser(range.size(), other.size()), [&](const Offset& i) {
    const Number<bool> is_before = less(range[i].object, other[i].object);
    const Number<bool> differs = or_(is_before, [&] { return greater(range[i].object, other[i].object); });
    staging::at(is_less.object) = branchless(differs, is_before, staging::get(is_less.object));
    return differs;
  });
  return staging::get(is_less.object);
}

/// `a < b` and its like, of arrays of numbers. `compare` applies the operator.
template <class Range, class Other, class Compare>
Number<bool> in_order(const Range& range, const Other& other, Compare compare) {
  auto equal = [](const auto& a, const auto& b) { return staging::get(a) == staging::get(b); };
  const Offset i = algorithms::first_difference(range, other, equal);
  return choose<bool>(
      i < lesser(range.size(), other.size()),
      [&] { return compare(staging::get(range[i].object), staging::get(other[i].object)); },
      [&] { return compare(range.size(), other.size()); });
}

template <class Range, class Other, class Less, class Greater>
Number<bool> includes(const Range& range, const Other& wanted, Less less, Greater greater) {
  Index found(0);
  algorithms::first_where(0, range.size(), [&](const Offset& i) {
    return or_(*found == wanted.size(), [&] {
      return or_(greater(range[i].object, wanted[*found].object), [&] {
        found += cast<std::ptrdiff_t>(!less(range[i].object, wanted[*found].object));
        return Number<bool>(false);
      });
    });
  });
  return *found == wanted.size();
}

}  // namespace graph::staging::algorithms

namespace graph::staging {

/// `std::ranges::min_max_result`.
template <class T>
  requires requires(const T& result) { result.min, result.max; } && std::is_aggregate_v<T>
struct LibraryWalk<T> {
  template <class Twins>
  static void walk(Reach<Twins> reach, const T& result, Walker& walker) {
    staging::walk(reach, result.min, walker);
    staging::walk(reach, result.max, walker);
  }
};

}  // namespace graph::staging
