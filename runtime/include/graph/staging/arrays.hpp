// Arrays of flat elements, and pointers, iterators and spans into them. Indices are staged numbers.
//
// They all keep their C++ types. Where the host cannot know an element's address, a pointer or reference holds that of
// a *stand-in*, which the trace maps back to an array and a staged offset. See `trace/arrays/arrays.h`.
#pragma once

#include <array>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <vector>

#include "graph/staging/host.hpp"
#include "graph/staging/library.hpp"
#include "graph/staging/math.hpp"
#include "graph/staging/types/complex.hpp"

namespace graph::staging {

using Offset = Number<std::ptrdiff_t>;
using Length = Number<std::size_t>;

// Of a vector or an array. They announce what they read of it.
Length length_of(Object container);
const void* first_of(Object container);
/// Fails the runs whose index is out of range.
const void* element_of(Object container, const Offset& index);

/// The span's pointer, with its extent.
const void* first_in_span(const void* data, const Length& size, ArrayElement element);
const void* element_in_span(const void* data, const Length& size, const Offset& index, ArrayElement element);

const void* advance(const void* pointer, const Offset& count, ArrayElement element);
Offset distance(const void* from, const void* to, ArrayElement element);
Number<bool> are_same(const void* a, const void* b, ArrayElement element);
/// `pointer[index]`. Fails the runs that leave a known array.
const void* element_after(const void* pointer, const Offset& index, ArrayElement element);
/// The same for an index that is known to be in range.
const void* element_within(const void* pointer, const Offset& index, ArrayElement element);

/// The start of an array in a union, which has the bytes of several numbers of another member.
const void* first_in_union(const void* first, std::size_t count, ArrayElement element);
/// Whether a loop over these elements is better unrolled.
bool is_short(const void* first, const Length& length, ArrayElement element);
/// Returns false, having done nothing, unless the numbers can be had without a node for each.
bool copy_to_tensor(Tensor& tensor, const void* first, const Length& length, ArrayElement element);

/// Whether the vector is a local whose size may be staged. It becomes one if that spares the host from knowing `size`,
/// or from deciding whether this point is reached.
bool has_staged_size(Object vector, const Length& size);
// Of such a vector.
void set_size(Object vector, const Length& size);
void make_room(Object vector, const Length& capacity, bool doubles);
/// Gives the value to the elements from `first` on.
void fill_from(Object vector, const Length& first, Object value);

void require_index(const Offset& index, const Length& size);
/// The same pointer, but one that no later change to its variable affects.
const void* snapshot(const void* pointer);

/// Runs `failure`, which does not return, where the condition holds.
void fail_if(const Number<bool>& condition, Callback<void> failure);

template <class T>
T* as_pointer(const void* address) {
  return static_cast<T*>(const_cast<void*>(address));
}

// Pointers and iterators alike are *positions*.

template <class T>
inline constexpr bool kIsReversed = kIsInstance<T, std::reverse_iterator>;

template <class Position>
using Pointee = std::remove_reference_t<std::iter_reference_t<Position>>;

template <class Position>
Position position_at(const void* address) {
  if constexpr (kIsReversed<Position>) {
    return Position(staging::position_at<typename Position::iterator_type>(address));
  } else {
    return Position(staging::as_pointer<Pointee<Position>>(address));
  }
}

/// A count of the position's steps as one of its pointer's.
template <class Position>
Offset forwards(const Offset& count) {
  if constexpr (kIsReversed<Position>) {
    return -staging::forwards<typename Position::iterator_type>(count);
  } else {
    return count;
  }
}

/// `position + count`.
template <class Position>
Position stepped(const Position& position, const Offset& count) {
  return staging::position_at<Position>(staging::advance(
      staging::pointer_in(position), staging::forwards<Position>(count), array_element<Pointee<Position>>()));
}

/// `to - from`.
template <class From, class To>
Offset steps_between(const From& from, const To& to) {
  return staging::forwards<From>(
      staging::distance(staging::pointer_in(from), staging::pointer_in(to), array_element<Pointee<From>>()));
}

/// `position[index]`.
template <class Position>
Pointee<Position>& indexed(const Position& position, const Offset& index) {
  if constexpr (kIsReversed<Position>) {
    return staging::indexed(position.base(), -index - 1);
  } else {
    using T = Pointee<Position>;
    return *staging::as_pointer<T>(staging::element_after(staging::pointer_in(position), index, array_element<T>()));
  }
}

/// The left side of an operator.
template <class Position>
struct Placed {
  Pointee<Position>& operator[](const Offset& index) const { return staging::indexed(position, index); }
  Position operator+(const Offset& count) const { return staging::stepped(position, count); }
  Position operator-(const Offset& count) const { return staging::stepped(position, -count); }

  template <class Other>
  Number<bool> equals(const Other& other) const {
    return staging::are_same(staging::pointer_in(position), staging::pointer_in(other),
                             array_element<Pointee<Position>>());
  }
  /// `position - other`.
  template <class Other>
  Offset minus(const Other& other) const {
    return staging::steps_between(other, position);
  }

  Position position;
};

/// The position as it is now, which a later change to its variable leaves alone.
template <class Position>
Placed<Position> placed(const Position& position) {
  return {staging::position_at<Position>(snapshot(staging::pointer_in(position)))};
}

template <class T, std::size_t N>
T* union_array(T (&array)[N]) {
  return staging::as_pointer<T>(first_in_union(array, N, array_element<T>()));
}

/// For a library function, which needs the element's own address.
template <class Position>
Position on_host_position(const Position& position) {
  return staging::synced(Held<Position>(position).object);
}

/// The left side of an operator that moves a position.
template <class Position>
struct Stepping {
  Position& operator+=(const Offset& count) const {
    return staging::assign(variable, Held<Position>(staging::stepped(variable, count)).object);
  }
  Position& operator-=(const Offset& count) const { return *this += -count; }
  Position& operator++() const { return *this += 1; }
  Position& operator--() const { return *this += -1; }
  Position operator++(int) const { return afterwards(1); }
  Position operator--(int) const { return afterwards(-1); }

  Position afterwards(const Offset& count) const {
    const Position before = staging::placed(variable).position;
    *this += count;
    return before;
  }

  Position& variable;
};

template <class Position>
Stepping<Position> stepping(Position& variable) {
  return {variable};
}

// Vectors, arrays and spans.

/// A `std::span` of `count` elements.
template <class Result, class Position>
Held<Result> span_of(const Position& first, const Length& count) {
  const Held<Pointee<Position>*> pointer(staging::pointer_in(first));
  if constexpr (sizeof(Result) > sizeof(void*)) {
    return Held<Result>{parts, pointer, Held<std::size_t>(count)};
  } else {
    return Held<Result>(Result(pointer.object, Result::extent));
  }
}

template <class Result, class First, class Last>
Held<Result> span_between(const First& first, const Last& last) {
  return staging::span_of<Result>(first, cast<std::size_t>(staging::steps_between(first, last)));
}

template <class T, std::size_t N>
Held<std::initializer_list<T>> list_of(const T (&elements)[N]) {
  // Only the compiler may use its constructor.
  const struct {
    const T* first;
    std::size_t size;
  } list{elements, N};
  return Held<std::initializer_list<T>>(__builtin_bit_cast(std::initializer_list<T>, list));
}

/// `overfill` has the library make the exception, so that its text is the same.
template <class Vector, class Overfill>
void require_possible(const Length& count, Overfill overfill) {
  fail_if(count > Length(Vector().max_size()), [&] {
    staging::fail([overfill] {
      std::vector<char> model;
      overfill(model);
    });
  });
}

/// What a twin does with one. `Twins` says how far the caller's is followed.
template <class Container, class Twins = void>
class Items {
 public:
  using T = ElementOf<Container>;
  using Plain = std::remove_const_t<Container>;
  using Value = std::remove_const_t<T>;

  explicit Items(Container& container) : container_(container) {}

  Length size() const {
    if constexpr (kIsOnHost) {
      return std::size(staging::intact(announced()));
    } else if constexpr (!Span<Plain>) {
      return kIsVector ? length_of(object()) : Length(std::size(container_));
    } else if constexpr (sizeof(Plain) > sizeof(void*)) {
      return staging::get(staging::size_in_span(container_));
    } else {
      return Plain::extent;
    }
  }
  Number<bool> empty() const { return size() == Length(0); }
  Length size_bytes() const { return size() * Length(sizeof(T)); }

  T* data() const {
    if constexpr (kIsOnHost) {
      return std::data(staging::intact(announced()));
    } else if constexpr (Span<Plain>) {
      return staging::as_pointer<T>(first_in_span(span_data(), size(), array_element<T>()));
    } else {
      return staging::as_pointer<T>(first_of(object()));
    }
  }

  template <class Position = T*>
  Position begin() const {
    return staging::position_at<Position>(kIsReversed<Position> ? past_end() : data());
  }
  template <class Position = T*>
  Position end() const {
    return staging::position_at<Position>(kIsReversed<Position> ? data() : past_end());
  }

  T& operator[](const Offset& index) const {
    if constexpr (Span<Plain>) {
      return *staging::as_pointer<T>(element_in_span(span_data(), size(), index, array_element<T>()));
    } else {
      if (!kIsVector && index.scalar().staged == nullptr) return staging::element(container_, staging::host(index));
      return *staging::as_pointer<T>(element_of(object(), index));
    }
  }
  T& front() const { return (*this)[0]; }
  T& back() const { return (*this)[cast<std::ptrdiff_t>(size()) - 1]; }

  /// The library makes the exception, so that its text is the same.
  T& at(const Offset& index) const {
    const Held<std::size_t> wanted(cast<std::size_t>(index)), length(size());
    const auto throws = [](std::size_t i, [[maybe_unused]] std::size_t count) {
      if constexpr (kIsVector) {
        [[maybe_unused]] const char element = std::vector<char>(count).at(i);
      } else {
        static constinit std::array<char, std::tuple_size_v<Plain>> blank{};
        [[maybe_unused]] const char element = blank.at(i);
      }
    };
    fail_if(staging::get(wanted.object) >= staging::get(length.object),
            [&] { throw_from(staging::with_values(throws, wanted.object, length.object)); });
    return (*this)[index];
  }

  // These make a span.

  template <class Result>
  Held<Result> whole() const {
    return staging::span_of<Result>(data(), size());
  }

  template <class Result>
  Held<Result> subspan(const Length& offset, const Length& count = kRest) const {
    const Length rest = size() - offset;
    const Length taken(select_scalar((count == Length(kRest)).scalar(), rest.scalar(), count.scalar()));
    fail_if((offset > size()) | (taken > rest), [] { fail_with_error("this part does not lie within its span"); });
    return staging::span_of<Result>(staging::stepped(data(), cast<std::ptrdiff_t>(offset)), taken);
  }
  template <class Result>
  Held<Result> first(const Length& count) const {
    return subspan<Result>(0, count);
  }
  template <class Result>
  Held<Result> last(const Length& count) const {
    return subspan<Result>(size() - count, count);
  }

  // These change a vector.

  T& push_back(Held<Value>&& value) const {
    if (!has_staged_size(object(), 0)) return staging::push_back(announced(), std::move(value));
    const Length before = size();
    make_room(object(), before + Length(1), /*doubles=*/true);
    set_size(object(), before + Length(1));
    return staging::assign(
        *staging::as_pointer<T>(element_within(data(), cast<std::ptrdiff_t>(before), array_element<T>())),
        value.object);
  }

  void pop_back() const {
    if (!has_staged_size(object(), 0)) return staging::pop_back(announced());
    front();
    set_size(object(), size() - Length(1));
  }

  /// To no more than it has.
  void shrink(const Length& count) const {
    if (has_staged_size(object(), count)) return set_size(object(), count);
    const std::size_t kept = staging::host(count);
    staging::change_end(Object::of(announced()), [&] {
      while (container_.size() > kept) container_.pop_back();
    });
  }

  void clear() const { has_staged_size(object(), 0) ? set_size(object(), 0) : staging::clear(announced()); }

  void reserve(const Length& capacity) const {
    staging::require_possible<Plain>(capacity, [](std::vector<char>& model) { model.reserve(kRest); });
    if (!has_staged_size(object(), capacity)) return staging::reserve(announced(), staging::host(capacity));
    make_room(object(), capacity, /*doubles=*/false);
  }

  void resize(const Length& count, const Held<Value>& value) const {
    staging::require_possible<Plain>(count, [](std::vector<char>& model) { model.resize(kRest, 0); });
    fill_to(count, value);
  }
  /// `resize(count)`, where `value` is what the default constructor makes.
  void resize_by_default(const Length& count, const Held<Value>& value) const {
    staging::require_possible<Plain>(count, [](std::vector<char>& model) { model.resize(kRest); });
    fill_to(count, value);
  }

  void assign(const Length& count, const Held<Value>& value) const {
    staging::require_possible<Plain>(count, [](std::vector<char>& model) { model.assign(kRest, 0); });
    clear();
    fill_to(count, value);
  }
  /// The count of an `insert`.
  static Offset insertable(const Length& count) {
    staging::require_possible<Plain>(count, [](std::vector<char>& model) { model.resize(kRest, 0); });
    return cast<std::ptrdiff_t>(count);
  }

 private:
  static constexpr bool kIsVector = requires { typename Plain::allocator_type; };

  static constexpr bool kIsOnHost = !Span<Plain> && !FlatContainer<Plain>;
  static constexpr std::size_t kRest = ~std::size_t{0};

  Object object() const { return Object::of<Twins>(container_); }
  Container& announced() const { return staging::inspected<Twins>(container_); }
  const void* span_data() const { return std::data(announced()); }
  T* past_end() const { return staging::stepped(data(), cast<std::ptrdiff_t>(size())); }
  void fill_to(const Length& count, const Held<Value>& value) const {
    if (!has_staged_size(object(), count)) return resize_on_host(staging::host(count), value);
    const Length before = size();
    make_room(object(), count, /*doubles=*/false);
    set_size(object(), count);
    fill_from(object(), before, Object::of(value.object));
  }

  void resize_on_host(std::size_t count, const Held<Value>& value) const {
    const std::size_t before = staging::intact(announced()).size();
    staging::change_end(Object::of(container_), [&] {
      while (container_.size() > count) container_.pop_back();
      if (count > container_.capacity()) container_.reserve(count);
      while (container_.size() < count) container_.push_back(value.object);
    });
    for (std::size_t i = before; i < count; ++i) staging::assign(container_[i], value.object);
  }

  Container& container_;
};

template <class Twins = void, class Container>
Items<std::remove_reference_t<Container>, Twins> items(Container&& container) {
  return Items<std::remove_reference_t<Container>, Twins>(container);
}

/// `std::vector<T>(count, value)`.
template <class Vector>
Held<Vector> sized_vector(const Length& count, const Held<typename Vector::value_type>& value) {
  Held<Vector> vector;
  staging::items(vector.object).assign(count, value);
  return Held<Vector>(moving, vector.object);
}

/// A range-`for`.
template <class Container, class Twins, class Body>
bool loop_over(Site site, const Items<Container, Twins>& range, const Body& body) {
  using T = typename Items<Container, Twins>::T;
  const Held<T*> first(range.data());
  const Offset count = cast<std::ptrdiff_t>(range.size());
  const auto trip = [&](const Offset& i) {
    return body(*staging::as_pointer<T>(element_within(first.object, i, array_element<T>())));
  };
  if (is_short(first.object, range.size(), array_element<T>())) {
    std::ptrdiff_t i = 0;
    return staging::unrolled(
        site, [&] { return staging::host(Offset(i) < count); }, [&] { ++i; }, [&] { return trip(i); });
  }
  Held<std::ptrdiff_t> i;
  return staging::for_(
      site, [&] { return staging::get(i.object) < count; }, [&] { ++staging::at(i.object); },
      [&] { return trip(staging::get(i.object)); });
}

/// `graph::tensor(vector, shape)` and `graph::from_span(span, shape)`.
template <class Container, class Twins>
Tensor tensor_of(const Items<Container, Twins>& numbers, const Shape& shape = {-1}) {
  using T = typename Items<Container, Twins>::Value;
  if (Tensor whole; copy_to_tensor(whole, numbers.data(), numbers.size(), array_element<T>()))
    return reshape(whole, shape);
  std::vector<T> known;
  std::vector<Tensor> scalars;
  const auto count = staging::host(cast<std::ptrdiff_t>(numbers.size()));
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    const Number<T> number = staging::get(numbers[i]);
    if (number.scalar().staged == nullptr) known.push_back(staging::host(number));
    scalars.push_back(staging::tensor(number));
  }
  if (known.size() == scalars.size()) return graph::tensor(known, shape);
  return reshape(astype(stack(scalars), dtype_of<T>()), shape);
}

template <class Container, class Twins>
  requires detail::ComplexNumber<typename Items<Container, Twins>::Value>
Tensor tensor_of(const Items<Container, Twins>& numbers, const Shape& shape = {-1}) {
  using Z = typename Items<Container, Twins>::Value;
  if (Tensor parts; copy_to_tensor(parts, numbers.data(), numbers.size(), array_element<Z>()))
    return reshape(from_pairs(parts), shape);
  std::vector<Tensor> scalars;
  const auto count = staging::host(cast<std::ptrdiff_t>(numbers.size()));
  for (std::ptrdiff_t i = 0; i < count; ++i) scalars.push_back(staging::tensor(staging::complex_of(numbers[i])));
  return count > 0 ? reshape(detail::tensor_of(scalars), shape) : graph::tensor(std::vector<Z>(), shape);
}

}  // namespace graph::staging
