// Algorithms that write elements, and those of <numeric>. `convert` makes an element of the output.
#pragma once

#include "graph/staging/algorithms/searching.hpp"

namespace graph::staging::algorithms {

template <class Range, class Output, class Convert>
auto copy(const Range& range, const Output& output, Convert convert) {
  algorithms::for_indices(0, range.size(), [&](const Offset& i) { output.set(i, convert(range[i].object)); });
  return output.at(range.size());
}

/// `end` is the output's.
template <class Range, class Output, class Convert>
auto copy_backward(const Range& range, const Output& end, Convert convert) {
  algorithms::for_indices(0, range.size(),
                          [&](const Offset& i) { end.set(-i - 1, convert(range[range.size() - 1 - i].object)); });
  return end.at(-range.size());
}

template <class Range, class Position, class Output, class Convert>
auto rotate_copy(const Range& range, const Position& middle, const Output& output, Convert convert) {
  const Offset first = range.index_of(middle), rest = range.size() - first;
  const auto element = [&](const Offset& i) { return range[branchless(i < rest, first + i, i - rest)]; };
  return algorithms::copy(algorithms::computed(range.size(), element), output, std::move(convert));
}

template <class Range, class Output, class Test, class Convert>
auto copy_if(const Range& range, const Output& output, Test test, Convert convert) {
  Index count(0);
  algorithms::for_indices(0, range.size(), [&](const Offset& i) {
    algorithms::when(test(range[i].object), [&] { output.set(*count, convert(range[i].object)), count += 1; });
  });
  return output.at(*count);
}

template <class Range, class Output, class Test, class T, class ConvertValue, class Convert>
auto replace_copy_if(const Range& range, const Output& output, Test test, const T& value, ConvertValue convert_value,
                     Convert convert) {
  algorithms::for_indices(0, range.size(), [&](const Offset& i) {
    algorithms::when(
        test(range[i].object), [&] { output.set(i, convert_value(value)); },
        [&] { output.set(i, convert(range[i].object)); });
  });
  return output.at(range.size());
}

template <class Range, class Passed, class ToPassed, class Failed, class ToFailed, class Test>
auto partition_copy(const Range& range, const Passed& passed, ToPassed to_passed, const Failed& failed,
                    ToFailed to_failed, Test test) {
  Index count(0);
  algorithms::for_indices(0, range.size(), [&](const Offset& i) {
    algorithms::when(
        test(range[i].object), [&] { passed.set(*count, to_passed(range[i].object)), count += 1; },
        [&] { failed.set(i - *count, to_failed(range[i].object)); });
  });
  if constexpr (!std::is_base_of_v<View, Passed> && !std::is_base_of_v<View, Failed>)
    return algorithms::both(passed.at(*count), failed.at(range.size() - *count));
}

template <class Range, class Output, class Equal, class Convert>
auto unique_copy(const Range& range, const Output& output, Equal equal, Convert convert) {
  Index count(0), latest(0);
  algorithms::for_indices(0, range.size(), [&](const Offset& i) {
    algorithms::when(or_(i == 0, [&] { return !equal(range[*latest].object, range[i].object); }),
                     [&] { output.set(*count, convert(range[i].object)), count += 1, latest = i; });
  });
  return output.at(*count);
}

template <class Range, class Make>
auto generate(const Range& range, Make make) {
  algorithms::for_indices(0, range.size(), [&](const Offset& i) { range.set(i, make()); });
  return range.at(range.size());
}

template <class Range, class T>
auto fill(const Range& range, const Held<T>& value) {
  return algorithms::generate(range, [&] { return value; });
}

template <class Range, class T, class Convert, class Step>
void fill_counting(const Range& range, Held<T>&& value, Convert convert, Step step) {
  algorithms::for_indices(0, range.size(),
                          [&](const Offset& i) { range.set(i, convert(value.object)), step(value.object); });
}

template <class Range, class Test, class T, class Convert>
void replace_if(const Range& range, Test test, const T& value, Convert convert) {
  algorithms::for_indices(0, range.size(), [&](const Offset& i) {
    algorithms::when(test(range[i].object), [&] { range.set(i, convert(value)); });
  });
}

template <class Range, class Test>
auto remove_if(const Range& range, Test test) {
  Index kept(algorithms::first_passing(range, test));
  algorithms::for_indices(*kept + 1, range.size(), [&](const Offset& i) {
    algorithms::when(!test(range[i].object), [&] { range.move(*kept, i), kept += 1; });
  });
  return range.at(*kept);
}

template <class Range, class Equal>
auto unique(const Range& range, Equal equal) {
  Index latest(algorithms::first_of_neighbours(range, equal));
  algorithms::for_indices(*latest + 2, range.size(), [&](const Offset& i) {
    algorithms::when(!equal(range[*latest].object, range[i].object), [&] { latest += 1, range.move(*latest, i); });
  });
  return range.at(lesser(*latest + 1, range.size()));
}

template <class Range>
void reverse_between(const Range& range, const Offset& first, const Offset& last) {
  algorithms::for_indices(0, (last - first) / 2, [&](const Offset& i) { range.swap(first + i, last - 1 - i); });
}

template <class Range>
void reverse(const Range& range) {
  algorithms::reverse_between(range, 0, range.size());
}

template <class Range, class Position>
auto rotate(const Range& range, const Position& middle) {
  const Offset first = range.index_of(middle);
  algorithms::reverse_between(range, 0, first);
  algorithms::reverse_between(range, first, range.size());
  algorithms::reverse(range);
  return range.at(range.size() - first);
}

template <class Range>
auto shift_left(const Range& range, const Offset& count) {
  const Offset kept = range.size() - lesser(count, range.size());
  algorithms::for_indices(0, kept, [&](const Offset& i) { range.move(i, i + count); });
  return range.at(kept);
}

template <class Range>
auto shift_right(const Range& range, const Offset& count) {
  const Offset start = lesser(count, range.size()), last = range.size() - 1;
  algorithms::for_indices(0, range.size() - start, [&](const Offset& i) { range.move(last - i, last - i - count); });
  return range.at(start);
}

template <class Range, class Other>
auto swap_ranges(const Range& range, const Other& other) {
  const Offset count = lesser(range.size(), other.size());
  algorithms::for_indices(0, count, [&](const Offset& i) {
    const auto kept = range.copy(i);
    range.set(i, other.copy(i));
    other.set(i, kept);
  });
  return other.at(count);
}

/// From both ends, as the standard library does it, since the order that it leaves shows.
template <class Range, class Test>
auto partition(const Range& range, Test test) {
  Index first(0), last(range.size());
  algorithms::repeat_while(
      [&] { return *first < *last; },
      [&] {
        first = algorithms::first_where(*first, *last, [&](const Offset& i) { return !test(range[i].object); });
        algorithms::when(*first < *last, [&] {
          last += -1;
          algorithms::repeat_while([&] { return and_(*first < *last, [&] { return !test(range[*last].object); }); },
                                   [&] { last += -1; });
          algorithms::when(*first < *last, [&] { range.swap(*first, *last), first += 1; });
        });
      });
  return range.at(*first);
}

// `std::ranges` gives the result of these together with the range's end.
inline constexpr auto kRemoveIf = [](const auto& range, auto test) { return algorithms::remove_if(range, test); };
inline constexpr auto kPartition = [](const auto& range, auto test) { return algorithms::partition(range, test); };
inline constexpr auto kUnique = [](const auto& range, auto equal) { return algorithms::unique(range, equal); };
inline constexpr auto kRotate = [](const auto& range, auto middle) { return algorithms::rotate(range, middle); };

template <class Algorithm, class Range, class Argument>
auto with_rest(Algorithm algorithm, const Range& range, const Argument& argument) {
  const auto position = algorithm(range, argument);
  return algorithms::both(position, range.at(range.size()));
}

/// Which elements of two sorted ranges go to the output.
struct Kept {
  bool only_first, only_second, common;
};

template <class Range, class Other, class Output, class Less, class Greater, class Convert, class ConvertOther>
auto combine(Kept kept, const Range& range, const Other& other, const Output& output, Less less, Greater greater,
             Convert convert, ConvertOther convert_other) {
  Index i(0), j(0), count(0);
  const auto pass_first = [&](bool keeps) {
    if (keeps) output.set(*count, convert(range[*i].object)), count += 1;
    i += 1;
  };
  const auto pass_second = [&](bool keeps) {
    if (keeps) output.set(*count, convert_other(other[*j].object)), count += 1;
    j += 1;
  };
  algorithms::repeat_while([&] { return (*i < range.size()) & (*j < other.size()); },
                           [&] {
                             algorithms::when(
                                 less(range[*i].object, other[*j].object), [&] { pass_first(kept.only_first); },
                                 [&] {
                                   algorithms::when(
                                       greater(range[*i].object, other[*j].object),
                                       [&] { pass_second(kept.only_second); },
                                       [&] { pass_first(kept.common), pass_second(false); });
                                 });
                           });
  if (kept.only_first) algorithms::repeat_while([&] { return *i < range.size(); }, [&] { pass_first(true); });
  if (kept.only_second) algorithms::repeat_while([&] { return *j < other.size(); }, [&] { pass_second(true); });
  return output.at(*count);
}

template <class Range, class Other, class Output, class Greater, class Convert, class ConvertOther>
auto merge(const Range& range, const Other& other, const Output& output, Greater greater, Convert convert,
           ConvertOther convert_other) {
  Index j(0);
  algorithms::for_indices(0, range.size() + other.size(), [&](const Offset& count) {
    const Offset i = count - *j;
    const Number<bool> takes_second = and_(*j < other.size(), [&] {
      return or_(i == range.size(), [&] { return greater(range[i].object, other[*j].object); });
    });
    algorithms::when(
        takes_second, [&] { output.set(count, convert_other(other[*j].object)), j += 1; },
        [&] { output.set(count, convert(range[i].object)); });
  });
  return output.at(range.size() + other.size());
}

// `add` gives the next total.

template <class Range, class T, class Add>
Staged<T> accumulate(const Range& range, Held<T>&& total, Add add, const Offset& first = 0) {
  algorithms::for_indices(first, range.size(),
                          [&](const Offset& i) { staging::replace(total.object, add(total.object, range[i].object)); });
  return staging::staged(total.object);
}

/// The standard library adds four elements to one another at a time, which rounds differently.
template <class Range, class T, class Add, class AddElements, class AddTotals>
Staged<T> reduce(const Range& range, Held<T>&& total, Add add, AddElements add_elements, AddTotals add_totals) {
  algorithms::for_indices(0, range.size() / 4, [&](const Offset& group) {
    const auto pair = [&](std::ptrdiff_t i) {
      return add_elements(range[group * 4 + i].object, range[group * 4 + i + 1].object);
    };
    Held<T> low = pair(0), high = pair(2), four = add_totals(low.object, high.object);
    staging::replace(total.object, add_totals(total.object, four.object));
  });
  return algorithms::accumulate(range, std::move(total), std::move(add), range.size() / 4 * 4);
}

template <class Range, class Output, class T, class Add, class Convert>
auto scan(bool is_inclusive, const Range& range, const Output& output, Held<T>&& total, Add add, Convert convert,
          const Offset& first = 0) {
  algorithms::for_indices(first, range.size(), [&](const Offset& i) {
    Held<T> before = total;
    staging::replace(total.object, add(total.object, range[i].object));
    output.set(i, convert(is_inclusive ? total.object : before.object));
  });
  return output.at(range.size());
}

template <class Range, class Output, class Add, class Convert>
auto partial_sum(const Range& range, const Output& output, Add add, Convert convert) {
  algorithms::when(range.size() > 0, [&] {
    auto total = algorithms::value_at(range, 0);
    output.set(0, convert(total.object));
    algorithms::scan(true, range, output, std::move(total), add, convert, 1);
  });
  return output.at(range.size());
}

/// `subtract` makes an element of the output.
template <class Range, class Output, class Subtract, class Convert>
auto adjacent_difference(const Range& range, const Output& output, Subtract subtract, Convert convert) {
  algorithms::when(range.size() > 0, [&] {
    auto before = algorithms::value_at(range, 0);
    output.set(0, convert(before.object));
    algorithms::for_indices(1, range.size(), [&](const Offset& i) {
      auto now = algorithms::value_at(range, i);
      output.set(i, subtract(now.object, before.object));
      staging::assign(before.object, now.object);
    });
  });
  return output.at(range.size());
}

// Vectors.

template <class Vector, class Range, class Convert>
Held<Vector> vector_of(const Range& range, Convert convert) {
  Held<Vector> vector;
  staging::items(vector.object).reserve(cast<std::size_t>(range.size()));
  algorithms::copy(range, algorithms::appender(staging::items(vector.object)), std::move(convert));
  return Held<Vector>(moving, vector.object);
}

/// `gone` is a part of the vector.
template <class Vector, class Range>
auto erase(const Vector& vector, const Range& gone) {
  const auto whole = algorithms::all(vector);
  const Offset first = whole.index_of(gone.at(0)), left = whole.size() - gone.size();
  algorithms::for_indices(first, left, [&](const Offset& i) { whole.move(i, i + gone.size()); });
  vector.shrink(cast<std::size_t>(left));
  return algorithms::all(vector).at(first);
}

template <class Vector, class Test>
Length erase_if(const Vector& vector, Test test) {
  const auto whole = algorithms::all(vector);
  const Length before = vector.size(),
               kept = cast<std::size_t>(whole.index_of(algorithms::remove_if(whole, std::move(test))));
  vector.shrink(kept);
  return before - kept;
}

template <class Vector, class Position, class Range, class Convert>
auto insert(const Vector& vector, const Position& position, const Range& range, Convert convert) {
  const Offset first = algorithms::all(vector).index_of(position), before = cast<std::ptrdiff_t>(vector.size());
  algorithms::copy(range, algorithms::appender(vector), std::move(convert));
  const auto whole = algorithms::all(vector);
  const Run moved(whole.at(first), whole.size() - first);
  algorithms::when(first < before, [&] { algorithms::rotate(moved, whole.at(before)); });
  return whole.at(first);
}

/// A range of one value, `count` times.
template <class T>
auto repeat_view(const Offset& count, const Held<T>& value) {
  return algorithms::computed(count, [value](const Offset& /*i*/) { return value; });
}

}  // namespace graph::staging::algorithms
