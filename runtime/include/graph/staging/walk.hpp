// Objects are staged leaf by leaf. These are the walks of the language's and the standard library's types.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "graph/range.hpp"
#include "graph/staging/trades.hpp"
#include "graph/staging/walker.hpp"

namespace graph::staging {

/// How far a walk goes. `Reach<>` follows only a pointer to a leaf, and is the same in every source file.
/// `Reach<gl_twins>` follows all pointers and dynamic types, and lists only the fields that this file's twins use.
template <class Twins = void>
struct Reach {
  static constexpr bool kIsDeep = !std::is_void_v<Twins>;
};

template <class T, template <class...> class Template>
inline constexpr bool kIsInstance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIsInstance<Template<Arguments...>, Template> = true;

template <class T>
concept TupleLike = kIsInstance<T, std::tuple> || kIsInstance<T, std::pair>;

// Told by their members, since <memory> would declare POSIX's `read`, `link` and `sync` in the user's program.
template <class T>
concept SmartPointer = requires { typename T::deleter_type; } || requires { typename T::weak_type; };

/// A `unique_ptr` whose object has the pointer's own type. Twins can make one, and a shallow walk enters it.
template <class T>
concept Owner = std::is_empty_v<typename T::deleter_type> && requires(const T& pointer) { *pointer; } &&
                !std::is_polymorphic_v<typename T::element_type>;

/// A duration or time point of <chrono>, which is one number.
template <class T>
concept Timed = Numeric<typename T::rep> && sizeof(T) == sizeof(typename T::rep) && requires { typename T::period; };

template <class Twins, class T>
void walk(Reach<Twins> reach, const T& object, Walker& walker);

/// The headers in `types/` give this a `walk` for further types of the standard library.
template <class T>
struct LibraryWalk {};

/// Such a walk for a type whose value is its bytes, and belongs to the host.
struct BytesAsStructure {
  template <class Twins, class T>
  static void walk(Reach<Twins> /*reach*/, const T& object, Walker& walker) {
    const auto* bytes = reinterpret_cast<const char*>(__builtin_addressof(object));
    for (std::size_t at = 0; at + sizeof(std::uint64_t) <= sizeof object; at += sizeof(std::uint64_t)) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes + at, sizeof word);
      walker.structure(bytes, word);
    }
  }
};

template <class Twins, class T>
void walk_at(const void* address, Walker& walker) {
  staging::walk(Reach<Twins>{}, *static_cast<const T*>(address), walker);
}

template <class T>
concept Leaflike = Numeric<T> || std::is_base_of_v<Tensor, T>;

/// One of Eigen's matrices of fixed size, whose copy constructor only copies bytes.
template <class T>
concept FixedMatrix = requires { T::MaxRowsAtCompileTime; } && std::is_same_v<T, typename T::PlainObject> &&
                      std::is_trivially_destructible_v<T> && alignof(T) <= alignof(std::max_align_t);

/// Characters are left out, since text belongs to the host.
template <class T>
concept MayBeFlat = std::is_object_v<T> && !std::is_pointer_v<std::remove_all_extents_t<T>> &&
                    !std::is_same_v<std::remove_cv_t<std::remove_all_extents_t<T>>, char> &&
                    (std::is_trivially_copy_constructible_v<std::remove_all_extents_t<T>> ||
                     FixedMatrix<std::remove_cv_t<std::remove_all_extents_t<T>>>);

template <class T>
ArrayElement array_element() {
  if constexpr (MayBeFlat<T>) {
    return {sizeof(T), walk_at<void, std::remove_cv_t<T>>};
  } else {
    return {sizeof(T), nullptr};
  }
}

/// Told by their members, so that a program without them needs no <span>.
template <class T>
concept Span = requires(const T& span) { span.size_bytes(); } || kIsInstance<T, std::initializer_list>;
template <class T>
concept Contiguous = requires(const T& container) { std::data(container); } && !Span<T>;
template <class Container>
using ElementOf = std::remove_pointer_t<decltype(std::data(std::declval<Container&>()))>;

template <class T>
concept FlatContainer = Contiguous<T> && MayBeFlat<ElementOf<T>> && !std::is_same_v<T, Shape>;

/// An iterator of a vector or a span, in either direction.
template <class T>
concept ArrayIterator = requires(const T& iterator) {
  typename T::iterator_category;
  iterator.base();
  iterator[0];
} && sizeof(T) == sizeof(void*) && std::is_lvalue_reference_v<typename T::reference>;

template <class T>
concept FlatIterator = ArrayIterator<T> && MayBeFlat<typename T::value_type>;

template <class Position>
auto* pointer_in(const Position& position) {
  if constexpr (std::is_pointer_v<Position>) {
    return position;
  } else {
    return staging::pointer_in(position.base());
  }
}

template <class Container, class T = std::remove_const_t<ElementOf<Container>>>
Sequence sequence_of(const Container& container) {
  Sequence sequence{__builtin_addressof(container), walk_at<void, Container>, std::data(container),
                    std::size(container), array_element<T>()};
  if constexpr (requires { typename Container::allocator_type; }) {
    sequence.assign = [](void* address, const void* first, std::size_t count, std::size_t capacity) {
      Container& vector = *static_cast<Container*>(address);
      const T* const elements = static_cast<const T*>(first);
      vector.clear();
      vector.reserve(capacity);
      if constexpr (std::is_copy_assignable_v<T>) {
        vector.assign(elements, elements + count);
      } else {
        for (std::size_t i = 0; i < count; ++i) vector.push_back(elements[i]);
      }
    };
  }
  return sequence;
}

template <class T>
concept Table = MayBeFlat<typename T::value_type::value_type> &&
                std::is_same_v<T, std::vector<std::vector<typename T::value_type::value_type>>>;

template <class T>
concept Queue = MayBeFlat<typename T::value_type> && requires(T& queue) {
  typename T::allocator_type;
  queue.pop_front();
  queue[0];
};

template <class T>
concept Scattered = Table<T> || Queue<T> || std::is_same_v<T, std::vector<bool>>;

template <class Container>
void restore_scattered(void* address, const void* first, const Sequence::Counts& counts) {
  Container& container = *static_cast<Container*>(address);
  using Each = typename Container::value_type;
  container.clear();
  if constexpr (Table<Container>) {
    const auto* elements = static_cast<const typename Each::value_type*>(first);
    for (const std::int64_t* row = counts.rows; container.size() < counts.front_or_rows; row += 3)
      container.emplace_back(elements + row[0], elements + row[0] + row[1]);
  } else {
    for (std::size_t i = counts.front_or_rows; i < counts.end; ++i)
      container.push_back(static_cast<const Each*>(first)[i]);
  }
}

template <class Container>
void walk_as_sequence(const void* address, Walker& walker);

/// Of a string, or of a scattered container.
template <class Container>
Sequence seen_as_sequence(const Container& container) {
  using Each = typename Container::value_type;
  using Kind = Sequence::Kind;
  Sequence sequence{__builtin_addressof(container), walk_as_sequence<Container>, nullptr, container.size(), {}};
  sequence.assign = [](void* address, const void* /*first*/, std::size_t /*count*/, std::size_t /*capacity*/) {
    static_cast<Container*>(address)->clear();
  };
  if constexpr (std::is_same_v<Container, std::string>) {
    sequence.kind = Kind::text;
    sequence.first = container.data();
    sequence.element = {1, walk_at<void, char>};
    ++sequence.count;
  } else if constexpr (Table<Container>) {
    sequence.kind = Kind::table;
    sequence.first = container.data();
    sequence.element = array_element<typename Each::value_type>();
    sequence.row_size = sizeof(Each);
  } else {
    sequence.kind = Queue<Container> ? Kind::queue : Kind::bits;
    sequence.element = array_element<Each>();
  }
  sequence.own_walk = walk_at<void, Container>;
  if constexpr (Scattered<Container>) sequence.restore = restore_scattered<Container>;
  return sequence;
}

template <class Container>
void walk_as_sequence(const void* address, Walker& walker) {
  walker.sequence(staging::seen_as_sequence(*static_cast<const Container*>(address)));
}

/// Where libstdc++ and libc++ both keep it.
template <class T>
const std::size_t& size_in_span(const T& span) {
  static_assert(sizeof span == 2 * sizeof(std::size_t));
  return reinterpret_cast<const std::size_t*>(__builtin_addressof(span))[1];
}

template <class Twins, class T>
void walk_target(Reach<Twins> reach, const void* address, const T* target, Rebind rebind, Walker& walker) {
  static char type = 0;
  if constexpr (Reach<Twins>::kIsDeep || Leaflike<T>) {
    if (walker.pointer({address, target, &type, rebind, sizeof(T), walk_at<Twins, T>})) {
      staging::walk(reach, *target, walker);
    }
  } else {
    walker.pointer({address, target, &type, rebind, sizeof(T)});
  }
}

template <class Twins, class T>
void walk_elements(Reach<Twins> reach, const T* first, std::size_t count, Elements::Storage storage, Walker& walker) {
  if (!walker.elements({first, count, sizeof(T), walk_at<Twins, T>, storage, Leaflike<T>})) return;
  for (std::size_t i = 0; i < count; ++i) staging::walk(reach, first[i], walker);
}

/// The key of a set or map, all of which is structure.
template <class Key>
void walk_key(const Key& key, Walker& walker) {
  if constexpr (Numeric<Key>) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, __builtin_addressof(key), sizeof key);
    walker.key(__builtin_addressof(key), sizeof key, bits);
  } else if constexpr (std::is_same_v<Key, std::string>) {
    walker.text(__builtin_addressof(key), key);
  } else {
    std::apply([&](const auto&... parts) { (staging::walk_key(parts, walker), ...); }, key);
  }
}

/// A map's node. Its key is structure, and so is shown even to a walker that leaves out its value.
template <class Twins, class Key, class T>
void walk_entry(Reach<Twins> reach, const std::pair<const Key, T>& entry, Walker& walker) {
  const Walk walk_value = [](const void* address, Walker& inner) {
    staging::walk(Reach<Twins>{}, static_cast<const std::pair<const Key, T>*>(address)->second, inner);
  };
  const bool enters = walker.elements({&entry, 1, sizeof entry, walk_value, Elements::Storage::separate, Leaflike<T>});
  staging::walk_key(entry.first, walker);
  if (enters) staging::walk(reach, entry.second, walker);
}

/// Each iterator that twins allow starts with a pointer.
template <class Iterator>
std::uint64_t position_of(const Iterator& iterator) {
  std::uint64_t position = 0;
  std::memcpy(&position, static_cast<const void*>(__builtin_addressof(iterator)), sizeof position);
  return position;
}

template <class T>
Buffer buffer_of(const T& container) {
  Buffer buffer{__builtin_addressof(container), container.empty() ? nullptr : __builtin_addressof(*container.begin()),
                walk_at<void, T>, [](void* a, void* b) { static_cast<T*>(a)->swap(*static_cast<T*>(b)); }};
  if constexpr (kIsInstance<T, std::vector> && std::is_nothrow_move_constructible_v<typename T::value_type>) {
    if (container.capacity() > container.size()) buffer.capacity = container.capacity();
    buffer.reserve = [](void* vector, std::size_t capacity) { static_cast<T*>(vector)->reserve(capacity); };
  }
  if constexpr (requires {
                  typename T::key_compare;
                  requires CheaplyMoved<typename T::mapped_type>;
                }) {
    buffer.trade = trade_nodes<T>;
  } else if constexpr (requires(T& each) { each.pop_back(); } && CheaplyMoved<typename T::value_type>) {
    buffer.trade = trade_positions<T>;
    if constexpr (requires(T& each) { each.pop_front(); }) {
      buffer.trade_displaced = trade_displaced<T>;
      buffer.nodes = [](const void* sequence) {
        std::vector<const void*> nodes;
        for (const auto& element : *static_cast<const T*>(sequence)) nodes.push_back(__builtin_addressof(element));
        return nodes;
      };
    }
  }
  return buffer;
}

template <class Twins, class T>
void walk_container(Reach<Twins> reach, const T& container, Walker& walker) {
  using Storage = Elements::Storage;
  constexpr bool kOwnsBuffer = requires { typename T::allocator_type; };
  // Only a shallow walk lists every field, as a move needs.
  constexpr bool kShowsBuffer = kOwnsBuffer && !Reach<Twins>::kIsDeep;
  if constexpr (kShowsBuffer) walker.buffer(staging::buffer_of(container));
  if constexpr (FlatContainer<T>) {
    if (!walker.sequence(staging::sequence_of(container))) return;
  } else if constexpr (Scattered<T>) {
    if (!walker.scattered(staging::seen_as_sequence(container))) return;
  }
  if constexpr (requires { std::size(container); }) {
    walker.structure(__builtin_addressof(container), std::size(container));
  } else {
    walker.structure(__builtin_addressof(container), std::distance(container.begin(), container.end()));
  }
  if constexpr (Contiguous<T>) {
    if constexpr (kShowsBuffer) walker.position(staging::position_of(container.end()));
    staging::walk_elements(reach, std::data(container), std::size(container),
                           kOwnsBuffer ? Storage::separate : Storage::inside, walker);
  } else {
    for (auto each = container.begin(); each != container.end(); ++each) {
      if constexpr (kShowsBuffer) walker.position(staging::position_of(each));
      if constexpr (requires { typename T::mapped_type; }) {
        staging::walk_entry(reach, *each, walker);
      } else if constexpr (requires { typename T::key_type; }) {
        staging::walk_key(*each, walker);
      } else {
        staging::walk_elements(reach, __builtin_addressof(*each), 1, Storage::separate, walker);
      }
    }
  }
}

template <class T>
void walk_owned(const T& pointer, Walker& walker) {
  walker.structure(__builtin_addressof(pointer), pointer != nullptr);
  walker.buffer({__builtin_addressof(pointer), pointer.get(), walk_at<void, T>,
                 [](void* a, void* b) { static_cast<T*>(a)->swap(*static_cast<T*>(b)); }});
  if (pointer) staging::walk_elements(Reach<>{}, pointer.get(), 1, Elements::Storage::separate, walker);
}

template <std::size_t I, class Twins, class Tuple>
void walk_tuple_element(Reach<Twins> reach, const Tuple& tuple, Walker& walker) {
  if constexpr (std::is_reference_v<std::tuple_element_t<I, Tuple>>) {
    staging::walk_target(reach, __builtin_addressof(tuple), __builtin_addressof(std::get<I>(tuple)), nullptr, walker);
  } else {
    staging::walk(reach, std::get<I>(tuple), walker);
  }
}

inline void rebind_pointer(void* address, const void* target) {
  std::memcpy(address, static_cast<const void*>(&target), sizeof target);
}

/// A pointer, and a size that is a number like any other.
template <class Twins, class T>
void walk_span(Reach<Twins> reach, const T& span, Walker& walker) {
  using Each = typename T::value_type;
  if constexpr (MayBeFlat<Each>) walker.cursor({__builtin_addressof(span), array_element<Each>()});
  if constexpr (sizeof span > sizeof(void*)) staging::walk(reach, staging::size_in_span(span), walker);
  static char type = 0;
  if (walker.pointer(
          {__builtin_addressof(span), std::data(span), &type, rebind_pointer, sizeof(Each), walk_at<Twins, Each>})) {
    for (const Each& each : span) staging::walk(reach, each, walker);
  }
}

inline void rebind_view(void* address, const void* target) {
  auto& view = *static_cast<std::string_view*>(address);
  view = {static_cast<const char*>(target), view.size()};
}

template <class Twins, class T>
void walk(Reach<Twins> reach, const T& object, Walker& walker) {
  if constexpr (Numeric<T>) {
    walker.number(__builtin_addressof(object), number_type<T>());
  } else if constexpr (std::is_base_of_v<Tensor, T>) {
    walker.tensor(object);
  } else if constexpr (std::is_same_v<T, Variable>) {
    walker.variable(object);
  } else if constexpr (std::is_same_v<T, TensorList>) {
    walker.list(object);
  } else if constexpr (std::is_same_v<T, Generator>) {
    walker.generator(object);
  } else if constexpr (std::is_same_v<T, Range>) {
    for (const Tensor* bound : {&object.start(), &object.stop(), &object.step()}) walker.tensor(*bound);
  } else if constexpr (std::is_same_v<T, std::string>) {
    walker.text(__builtin_addressof(object), object);
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    walker.view({&object, object.data(), object.size(), rebind_view});
  } else if constexpr (std::is_same_v<T, const char*>) {
    walker.structure(__builtin_addressof(object), object != nullptr);
    if (object != nullptr) walker.view({&object, object, TextView::kToNul, rebind_pointer});
  } else if constexpr (std::is_pointer_v<T> && std::is_function_v<std::remove_pointer_t<T>>) {
    walker.structure(__builtin_addressof(object), reinterpret_cast<std::uintptr_t>(object));
  } else if constexpr (std::is_pointer_v<T>) {
    using Target = std::remove_pointer_t<T>;
    if constexpr (MayBeFlat<Target>) walker.cursor({__builtin_addressof(object), array_element<Target>()});
    staging::walk_target(reach, __builtin_addressof(object), object, rebind_pointer, walker);
  } else if constexpr (TupleLike<T>) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (staging::walk_tuple_element<I>(reach, object, walker), ...);
    }(std::make_index_sequence<std::tuple_size_v<T>>{});
  } else if constexpr (kIsInstance<T, std::optional>) {
    const Optional optional = staging::optional_of(object);
    const bool is_engaged = walker.enter_optional(optional);
    walker.structure(optional.address, is_engaged);
    if (!is_engaged) return;
    staging::walk_elements(reach, __builtin_addressof(*object), 1, Elements::Storage::separate, walker);
    walker.leave_optional(optional);
  } else if constexpr (requires {
                         gl_walk(__builtin_addressof(object), walker);
                       }) {  // The transpiler lists the fields of the user's classes,
    if constexpr (!Reach<Twins>::kIsDeep) {
      gl_walk(__builtin_addressof(object), walker);
    } else if constexpr (std::is_polymorphic_v<T>) {
      Twins::walk_dynamic(__builtin_addressof(object), walker);
    } else {
      Twins::walk(reach, __builtin_addressof(object), walker);
    }
  } else if constexpr (requires { object.gl_walk(walker); }) {  // and those of a local class in a member.
    object.gl_walk(walker);
  } else if constexpr (requires { object.gl_captures; }) {
    staging::walk(reach, object.gl_captures, walker);
  } else if constexpr (Span<T>) {
    staging::walk_span(reach, object, walker);
  } else if constexpr (requires { LibraryWalk<T>::walk(reach, object, walker); }) {
    LibraryWalk<T>::walk(reach, object, walker);
  } else if constexpr (FlatIterator<T>) {
    using Each = typename T::value_type;
    walker.cursor({__builtin_addressof(object), array_element<Each>()});
    walker.pointer({__builtin_addressof(object), staging::pointer_in(object), nullptr, rebind_pointer, sizeof(Each),
                    walk_at<Twins, Each>});
  } else if constexpr (requires { typename T::iterator_category; }) {
    walker.structure(__builtin_addressof(object), staging::position_of(object));
  } else if constexpr (std::is_same_v<T, std::vector<bool>>) {
    if (!walker.scattered(staging::seen_as_sequence(object))) return;
    walker.structure(__builtin_addressof(object), object.size());
    for (const bool bit : object) walker.structure(__builtin_addressof(object), bit);
  } else if constexpr (Owner<T> && !Reach<Twins>::kIsDeep) {
    staging::walk_owned(object, walker);
  } else if constexpr (SmartPointer<T>) {
    staging::walk_target(reach, __builtin_addressof(object), object.get(), nullptr, walker);
  } else {
    staging::walk_container(reach, object, walker);
  }
}

// For generated walks.

template <class Twins, class T>
void walk_field(Reach<Twins> reach, const char* name, const T& field, Walker& walker) {
  if (walker.field(name, __builtin_addressof(field), sizeof field)) staging::walk(reach, field, walker);
}

template <class Twins, class T>
void walk_reference(Reach<Twins> reach, const char* name, const void* owner, const T& referent, Walker& walker) {
  walker.reference(name);
  staging::walk_target(reach, owner, __builtin_addressof(referent), nullptr, walker);
}

}  // namespace graph::staging
