// What the algorithms of this folder work on. A *range* has `size()`, `range[i].object` and `at(i)`, its iterator
// there. They count with staged indices, and leave all else that is done to an element to lambdas that the transpiler
// writes.
#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>

#include "graph/staging/arrays.hpp"

namespace graph::staging::algorithms {

int current_line();

/// A variable.
class Index {
 public:
  Index(const Offset& value) : held_(value) {}
  Index(const Index&) = delete;
  Index& operator=(const Index& other) { return *this = *other; }  // NOLINT(cert-oop54-cpp): it copies a number.
  Index& operator=(const Offset& value) {
    staging::at(held_.object) = value;
    return *this;
  }
  Index& operator+=(const Offset& step) { return *this = **this + step; }

  Offset operator*() const { return staging::get(held_.object); }

 private:
  Held<std::ptrdiff_t> held_;
};

template <class Then, class Else>
void when(const Number<bool>& condition, const Then& then, const Else& otherwise) {
  if (if_(condition, [&] { return then(), false; }, [&] { return otherwise(), false; })) end_path();
}

template <class Then>
void when(const Number<bool>& condition, const Then& then) {
  algorithms::when(condition, then, [] {});
}

/// The line in this folder tells a loop from the others on the user's.
template <class Test, class Body>
void repeat_while(const Test& test, const Body& body, int line = __builtin_LINE()) {
  if (while_({current_line(), -line}, test, [&] { return body(), false; })) end_path();
}

/// A loop over a few elements is better unrolled.
inline bool is_few(const Offset& count) { return count.scalar().staged == nullptr && staging::host(count) <= 16; }

template <class Body>
void for_indices(const Offset& first, const Offset& last, const Body& body, int line = __builtin_LINE()) {
  if (is_few(last - first)) {
    for (std::ptrdiff_t i = 0; i < staging::host(last - first); ++i) body(first + i);
    return;
  }
  Index i(first);
  algorithms::repeat_while([&] { return *i < last; }, [&] { body(*i), i += 1; }, line);
}

/// The first index that passes the test, or `last`.
template <class Test>
Offset first_where(const Offset& first, const Offset& last, const Test& test, int line = __builtin_LINE()) {
  Index i(first);
  algorithms::repeat_while([&] { return and_(*i < last, [&] { return !test(*i); }); }, [&] { i += 1; }, line);
  return *i;
}

inline Offset lesser(const Offset& a, const Offset& b) { return branchless(b < a, b, a); }

/// Elements of an array.
template <class Position>
class Run {
 public:
  using Value = std::remove_const_t<Pointee<Position>>;

  Run(const Position& first, const Offset& size) : first_(first), size_(size) {}

  Offset size() const { return size_; }
  Referent<Pointee<Position>> operator[](const Offset& i) const {
    if constexpr (MayBeFlat<Value> || kIsReversed<Position>) {
      return {staging::indexed(first_.object, i)};
    } else {
      // Such elements are only searched, within their range.
      return {
          *staging::as_pointer<Value>(element_within(staging::pointer_in(first_.object), i, array_element<Value>()))};
    }
  }
  Position at(const Offset& i) const { return staging::stepped(first_.object, i); }
  template <class Other>
  Offset index_of(const Other& position) const {
    return staging::steps_between(first_.object, position);
  }

  Held<Value> copy(const Offset& i) const { return Held<Value>((*this)[i].object); }
  void set(const Offset& i, const Held<Value>& value) const { staging::assign((*this)[i].object, value.object); }
  void move(const Offset& to, const Offset& from) const { set(to, copy(from)); }
  void swap(const Offset& i, const Offset& j) const {
    const Held<Value> kept = copy(i);
    move(i, j);
    set(j, kept);
  }

 private:
  Held<Position> first_;
  Offset size_;
};

template <class Position, class Last>
Run<Position> between(const Placed<Position>& first, const Last& last) {
  return {first.position, staging::steps_between(first.position, last)};
}

/// A negative count stands for none.
template <class Position>
Run<Position> counted(const Placed<Position>& first, const Offset& count) {
  return {first.position, branchless(count < 0, Offset(0), count)};
}

/// One that is as long as it has to be.
template <class Position>
Run<Position> from(const Placed<Position>& first) {
  return {first.position, PTRDIFF_MAX};
}

template <class Container, class Twins>
auto all(const Items<Container, Twins>& items) {
  using Position = decltype(std::begin(std::declval<Container&>()));
  return Run<Position>(items.template begin<Position>(), cast<std::ptrdiff_t>(items.size()));
}

/// What has no iterator that a twin could keep.
struct View {
  static void at(const Offset& /*i*/) {}
};

/// `std::back_inserter`.
template <class Vector>
struct Appender : View {
  void set(const Offset& /*i*/, Held<typename Vector::Value> value) const { vector.push_back(std::move(value)); }

  Vector vector;
};

template <class Vector>
Appender<Vector> appender(const Vector& vector) {
  return {{}, vector};
}

/// One whose elements a function makes of their indices.
template <class Function>
struct Computed : View {
  Offset size() const { return count; }
  auto operator[](const Offset& i) const { return element(i); }

  Offset count;
  mutable Function element;
};

template <class Function>
Computed<Function> computed(const Offset& count, Function element) {
  return {{}, count, std::move(element)};
}

/// A longer one is cut short there, where no loop gets.
inline constexpr std::ptrdiff_t kLongestView = PTRDIFF_MAX - 1;

template <class T>
auto iota(const Number<T>& first, const Number<T>& last) {
  const Offset start = cast<std::ptrdiff_t>(first);
  Offset count = cast<std::ptrdiff_t>(last) - start;
  if constexpr (sizeof(T) == sizeof(std::ptrdiff_t))
    count = branchless(cast<std::size_t>(count) > Length(kLongestView), Offset(kLongestView), count);
  return algorithms::computed(count, [=](const Offset& i) { return Held<T>(cast<T>(start + i)); });
}

template <class T>
auto iota(const Number<T>& first) {
  return algorithms::computed(kLongestView,
                              [=](const Offset& i) { return Held<T>(cast<T>(cast<std::ptrdiff_t>(first) + i)); });
}

/// A vector under a view that is kept. Eagerly the view follows its changes, which a range cannot.
template <class Vector>
class Watched {
 public:
  explicit Watched(const Vector& vector) : vector_(vector), first_(vector.data()), size_(vector.size()) {}

  template <class Range>
  const Range& unchanged(const Range& view) const {
    fail_if((vector_.size() != size_) | !staging::placed(first_.object).equals(vector_.data()), [] {
      fail_with_error("this view's vector has been resized or replaced since the view was made; make the view here");
    });
    return view;  // NOLINT(bugprone-return-const-ref-from-parameter): used within its expression.
  }

 private:
  Vector vector_;
  Held<typename Vector::T*> first_;
  Length size_;
};
template <class Vector>
Watched<Vector> watched(const Vector& vector) {
  return Watched<Vector>(vector);
}

template <class Range>
auto reverse_view(const Range& range) {
  if constexpr (std::is_base_of_v<View, Range>)
    fail_if(range.size() > kLongestView / 2,
            [] { fail_with_error("this view is too long to reverse; count with an index"); });
  return algorithms::computed(range.size(), [=](const Offset& i) { return range[range.size() - 1 - i]; });
}

template <class Range>
auto take_view(const Range& range, const Offset& count) {
  return algorithms::computed(lesser(range.size(), count), [=](const Offset& i) { return range[i]; });
}

template <class Range>
auto drop_view(const Range& range, const Offset& count) {
  const Offset dropped = lesser(range.size(), count);
  return algorithms::computed(range.size() - dropped, [=](const Offset& i) { return range[dropped + i]; });
}

template <class Range, class Function>
auto transform_view(const Range& range, Function function) {
  return algorithms::computed(range.size(), [=](const Offset& i) mutable { return function(range[i].object); });
}

template <class Range, class Other, class Function>
auto transform_view(const Range& range, const Other& other, Function function) {
  return algorithms::computed(lesser(range.size(), other.size()),
                              [=](const Offset& i) mutable { return function(range[i].object, other[i].object); });
}

/// A range-`for` over a view.
template <class Range, class Body>
bool loop_over(Site site, const Range& range, const Body& body) {
  const auto trip = [&](const Offset& i) {
    auto&& element = range[i];
    return body(element.object);
  };
  Index i(0);
  return staging::for_(site, [&] { return *i < range.size(); }, [&] { i += 1; }, [&] { return trip(*i); });
}

/// Two results, for a pair or the like.
template <class First, class Second>
struct Both {
  template <class Result>
  Held<Result> as() const {
    return Held<Result>{parts, first, second};
  }

  Held<First> first;
  Held<Second> second;
};

template <class First, class Second>
Both<First, Second> both(const First& first, const Second& second) {
  return {Held<First>(first), Held<Second>(second)};
}

}  // namespace graph::staging::algorithms
