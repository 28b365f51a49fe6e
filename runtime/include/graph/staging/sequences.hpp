// Containers that are seen as arrays where that spares the host: strings, vectors of vectors, `std::vector<bool>` and
// `std::deque`. Each wrapper asks first, and otherwise works on the container itself. See `trace/arrays/sequences.h`.
#pragma once

#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#include "graph/staging/algorithms/sorting.hpp"
#include "graph/staging/types/containers.hpp"

namespace graph::staging {

// These take what `as_sequence` gives.

/// Whether the graph reaches the elements by itself. It starts to if that spares the host from knowing the index.
bool is_in_graph(Object sequence, const Offset& index = 0, bool is_written = false);
/// Of such a one: its characters, bits, rows or elements.
Length count_of(Object sequence);
/// The same. Fails the runs whose index is out of range.
const void* item_of(Object sequence, const Offset& index);
Number<bool> read_bit(Object bits, const Offset& index);
void write_bit(Object bits, const Offset& index, const Number<bool>& value);
void drop_front(Object queue);
/// Where a queue's next element goes.
const void* add_back(Object queue);
void drop_back(Object queue);
/// Of a local table, which has at least that many.
void keep_rows(Object table, const Length& count);
void append_row(Object table, Object row);
/// Returns false, having done nothing, unless both stand for rows of one local table.
bool swap_local_rows(const void* row, const void* other);

/// A function of <cctype>.
Number<int> of_character(int (*function)(int), const Number<int>& character);

/// The object's address is about to be a pointer, which only the host can move or follow.
void require_address(const void* object);

template <class T>
T& addressed(T& object) {
  require_address(__builtin_addressof(object));
  return object;
}

template <class Container, class Twins>
class SequenceItems {
 public:
  using Plain = std::remove_const_t<Container>;
  using Value = typename Plain::value_type;

  explicit SequenceItems(Container& container) : container_(container) {}

  Length size() const { return is_in_graph(sequence()) ? count_of(sequence()) : Length(plain().size()); }
  Number<bool> empty() const { return size() == Length(0); }

  decltype(auto) operator[](const Offset& index) const {
    if constexpr (std::is_same_v<Plain, std::vector<bool>>) {
      return Bit{*this, index};
    } else {
      using Each = std::remove_reference_t<decltype(container_[0])>;
      if (is_in_graph(sequence(), index)) return *staging::as_pointer<Each>(item_of(sequence(), index));
      return staging::element(announced(), staging::host(index));
    }
  }
  /// Of a table. The library makes the exception, so that its text is the same.
  decltype(auto) at(const Offset& index) const {
    const Held<std::size_t> wanted(cast<std::size_t>(index)), length(size());
    const auto throws = [](std::size_t i, std::size_t count) {
      [[maybe_unused]] const char each = std::vector<char>(count).at(i);
    };
    fail_if(staging::get(wanted.object) >= staging::get(length.object),
            [&] { throw_from(staging::with_values(throws, wanted.object, length.object)); });
    return (*this)[index];
  }
  decltype(auto) front() const { return (*this)[0]; }
  decltype(auto) back() const { return (*this)[cast<std::ptrdiff_t>(size()) - 1]; }

  /// Whether a loop over it is a loop of the graph.
  bool has_staged_loop() const { return is_in_graph(sequence()); }
  Container& plain() const { return staging::intact(announced()); }

  // These change a queue or a table.

  auto& push_back(Held<Value>&& value) const {
    if (!has_staged_size(sequence(), 0)) return staging::push_back(announced(), std::move(value));
    if constexpr (Table<Plain>) {
      append_row(sequence(), object_of_row(value.object));
      return back();
    } else {
      return staging::assign(*staging::as_pointer<Value>(add_back(sequence())), value.object);
    }
  }
  void pop_back() const {
    if (!has_staged_size(sequence(), 0)) return staging::pop_back(announced());
    front();
    Table<Plain> ? keep_rows(sequence(), size() - Length(1)) : drop_back(sequence());
  }
  void pop_front() const { has_staged_size(sequence(), 0) ? drop_front(sequence()) : staging::pop_front(announced()); }

  // These change a table, or bits.

  void clear() const {
    if (!has_staged_size(sequence(), 0)) return staging::clear(announced());
    Table<Plain> ? keep_rows(sequence(), 0) : set_size(sequence(), 0);
  }

  void assign(const Length& count, const Held<Value>& value) const {
    staging::require_possible<Plain>(count, [](std::vector<char>& model) { model.assign(kTooMany, 0); });
    clear();
    fill_to(count, value);
  }
  void resize(const Length& count, const Held<Value>& value) const {
    staging::require_possible<Plain>(count, [](std::vector<char>& model) { model.resize(kTooMany, 0); });
    fill_to(count, value);
  }
  void resize_by_default(const Length& count, const Held<Value>& value) const {
    staging::require_possible<Plain>(count, [](std::vector<char>& model) { model.resize(kTooMany); });
    fill_to(count, value);
  }

 private:
  static constexpr std::size_t kTooMany = ~std::size_t{0};

  void fill_to(const Length& count, const Held<Value>& value) const {
    if (!has_staged_size(sequence(), weight(count, value))) return resize_on_host(staging::host(count), value);
    const Length before = size();
    if constexpr (Table<Plain>) {
      algorithms::for_indices(cast<std::ptrdiff_t>(before), cast<std::ptrdiff_t>(count),
                              [&](const Offset& /*i*/) { append_row(sequence(), object_of_row(value.object)); });
      keep_rows(sequence(), count);
    } else {
      make_room(sequence(), count, /*doubles=*/false);
      set_size(sequence(), count);
      fill_from(sequence(), before, Object::of(value.object));
    }
  }

  /// `bits[index]`.
  struct Bit {
    Number<bool> get() const {
      if (is_in_graph(bits.sequence(), index)) return read_bit(bits.sequence(), index);
      return static_cast<bool>(staging::element(bits.announced(), staging::host(index)));
    }
    void operator=(const Number<bool>& value) const {  // NOLINT(misc-unconventional-assign-operator): a statement.
      // The host would need the value no less than the index.
      const Offset needed = index.scalar().staged != nullptr ? index : cast<std::ptrdiff_t>(value);
      if (is_in_graph(bits.sequence(), needed, /*is_written=*/true)) return write_bit(bits.sequence(), index, value);
      staging::element(staging::mutated(bits.announced()), staging::host(index)) = staging::host(value);
    }

    SequenceItems bits;
    Offset index;
  };

  Object sequence() const { return staging::as_sequence(container_); }
  Container& announced() const { return staging::inspected<Twins>(container_); }

  template <class Row>
  static Object object_of_row(const Row& row) {
    if constexpr (Scattered<Row>) {
      return staging::as_sequence(row);
    } else {
      return Object::of(row);
    }
  }

  /// How much the host would have to hold.
  static Length weight(const Length& count, const Held<Value>& value) {
    if constexpr (Scattered<Value>) {
      return count * (SequenceItems<const Value, Twins>(value.object).size() + Length(1));
    } else if constexpr (Table<Plain>) {
      return count * (staging::items(value.object).size() + Length(1));
    } else {
      return count;
    }
  }

  void resize_on_host(std::size_t count, const Held<Value>& value) const {
    if constexpr (Table<Plain>) {
      const std::size_t before = plain().size();
      staging::change_end(Object::of(container_), [&] { container_.resize(count, value.object); });
      for (std::size_t i = before; i < count; ++i) staging::assign(container_[i], value.object);
    } else {
      staging::mutated(announced()).resize(count, staging::host(staging::get(value.object)));
    }
  }

  Container& container_;
};

template <class Twins, class Container>
SequenceItems<std::remove_reference_t<Container>, Twins> seen(Container&& container) {
  return SequenceItems<std::remove_reference_t<Container>, Twins>(container);
}

/// `Container(count, value)`.
template <class Container, class Twins>
Held<Container> sized_sequence(const Length& count, const Held<typename Container::value_type>& value) {
  Held<Container> made;
  staging::seen<Twins>(made.object).assign(count, value);
  return Held<Container>(moving, made.object);
}

/// `Container{rows...}`.
template <class Container, class Twins, class... Rows>
Held<Container> table_of(Rows&&... rows) {
  Held<Container> made;
  if (!is_in_graph(staging::as_sequence(made.object))) return Held<Container>{parts, std::move(rows)...};
  (staging::seen<Twins>(made.object).push_back(std::move(rows)), ...);
  return Held<Container>(moving, made.object);
}

template <class Twins, class Row>
void swap_rows(Row& row, Row& other) {
  if (swap_local_rows(__builtin_addressof(row), __builtin_addressof(other))) return;
  staging::swap_objects(staging::inspected<Twins>(row), staging::inspected<Twins>(other));
}

/// A range-`for`.
template <class Container, class Twins, class Body>
bool loop_over(Site site, const SequenceItems<Container, Twins>& range, const Body& body) {
  if (!range.has_staged_loop()) return staging::for_each_on_host(site, range.plain(), body);
  const Offset count = cast<std::ptrdiff_t>(range.size());
  algorithms::Index i(0);
  return staging::for_(site, [&] { return *i < count; }, [&] { i += 1; }, [&] { return body(range[*i]); });
}

/// `push` and `pop` of a `priority_queue`, given its vector.
template <class Vector, class Less>
void push_to_heap(const Vector& heap, Held<typename Vector::Value>&& value, Less less) {
  heap.push_back(std::move(value));
  algorithms::push_heap(algorithms::all(heap), std::move(less));
}

template <class Vector, class Less>
void pop_from_heap(const Vector& heap, Less less) {
  heap.front();
  algorithms::pop_heap(algorithms::all(heap), std::move(less));
  heap.pop_back();
}

}  // namespace graph::staging
