// Local objects while tracing. A staged number is not in its object's bytes, so whatever contains numbers lives in a
// `Held`, which tells the trace when it is made, copied and destroyed. `auto&& x = hold<T>(...).object` lives exactly
// as long as `T x = ...` would.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <new>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "graph/staging/caller.hpp"
#include "graph/staging/number.hpp"
#include "graph/staging/object.hpp"

namespace graph::staging {

/// Lets an array type be written where a name is needed.
template <class T>
using Type = T;

/// A method's twin takes its object by reference, temporary or not.
template <class T>
T& lvalue(T&& object) {
  return static_cast<T&>(object);
}

/// Keeps an object on the trace's list of those alive.
class Registration {
 public:
  explicit Registration(const Copyable& held);
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  ~Registration();

  /// Gives the object's first numbers the values of the parts' numbers.
  void copy_numbers(std::initializer_list<Object> parts) const;
  void set_number(const Scalar& value) const;
  /// Marks its numbers as not initialised, so that a path that leaves them so does not poison a join.
  void unset_numbers() const;
  /// Treats the object as made when `elder` was, and as assigned just now. So a result outlives the branch it comes
  /// from.
  void backdate(const Registration& elder) const;

  struct Record;

 private:
  Record* record_;  ///< The trace's.
};

inline constexpr struct FromParts {
} parts;
/// Selects the constructor that the transpiler adds to a class, which takes the values of its bases and fields.
inline constexpr struct Built {
} built;
inline constexpr struct Uninitialised {
} uninitialised;
/// Selects a real move, from an object that `is_free_to_change`.
inline constexpr struct Moving {
} moving;

/// Whether moving a `T` can hand over memory that references point into.
template <class T>
concept OwnsBuffers = std::is_class_v<T> && !std::is_const_v<T> && !std::is_trivially_copyable_v<T> &&
                      !std::is_base_of_v<Tensor, T> && !std::is_same_v<T, TensorList>;

/// Carries the staged numbers of objects through a real move, which leaves some at their addresses and some not.
class Transfer {
 public:
  explicit Transfer(std::initializer_list<Object> sources);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  /// The target now has the sources' numbers, in their order.
  void arrive(Object target) const;

 private:
  struct Record;
  Record* record_;  ///< Owned.
};

// A class may declare a copy constructor and no assignment, which only this code would use.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-copy"
/// Copies bytes and tensors, of built-in arrays too.
template <class T>
void copy_plain(T& to, const T& from) {
  if constexpr (std::is_array_v<T>) {
    for (std::size_t i = 0; i < std::extent_v<T>; ++i) staging::copy_plain(to[i], from[i]);
  } else if constexpr (std::is_copy_assignable_v<T> || Owner<T>) {
    to = staging::copy_source(from);
  } else {
    to.~T();  // It has const members.
    ::new (static_cast<void*>(__builtin_addressof(to))) T(from);
  }
}
#pragma GCC diagnostic pop

template <class T>
inline constexpr std::size_t kFlatCount = sizeof(T) / sizeof(std::remove_all_extents_t<T>);

/// Those of an array whose elements must be copied as they are made, since a default constructor may be the user's.
template <class T, class Element = std::remove_all_extents_t<T>>
inline constexpr std::make_index_sequence<
    std::is_trivially_default_constructible_v<Element> || std::is_same_v<Element, Tensor> ? 0 : kFlatCount<T>>
    kArrayPositions{};

template <class T>
const auto& flat_element(const T& object, std::size_t position) {
  if constexpr (std::is_array_v<T>) {
    constexpr std::size_t kEach = kFlatCount<std::remove_extent_t<T>>;
    return staging::flat_element(object[position / kEach], position % kEach);
  } else {
    return object;
  }
}

template <class Piece, std::size_t Count>
const auto& flat_element_of(const std::array<const Piece*, Count>& pieces, std::size_t position) {
  return staging::flat_element(*pieces[position / kFlatCount<Piece>], position % kFlatCount<Piece>);
}

/// The part of an object that is a reference member.
template <class T>
struct Referent {
  T& object;
};

template <class Part>
Object contents_of(const Part& part) {
  if constexpr (kIsInstance<Part, Referent>) {
    return Object::unread(part);
  } else {
    return Object::of(part.object);
  }
}

// An array inside a class has its elements listed in line.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"

/// An object with these bases and fields, or elements. None of the user's constructors runs.
template <class T, class... Parts>
T assemble(Parts&&... elements) {
  if constexpr (requires { typename T::gl_built; } && !std::is_aggregate_v<T>) {
    return T(built, std::forward_as_tuple(std::forward<Parts>(elements).object...));
  } else {
    return T{std::forward<Parts>(elements).object...};
  }
}

/// `host_call` can find a local of the user's class by its address alone, and then needs a way to copy it.
template <class T>
Copyable described(const T& object) {
  if constexpr (requires(Walker& walker) { gl_walk(__builtin_addressof(object), walker); }) {
    return Copyable::of(object);
  } else {
    return {Object::of(object)};
  }
}

template <class T>
class Held {
 public:
  Held() : object{} {}
  explicit Held(Uninitialised /*tag*/) : object{} { registration.unset_numbers(); }
  explicit Held(const T& source)
    requires(!std::is_array_v<T>)
      : object(staging::copy_source(staging::wholly_read(source))) {
    registration.copy_numbers({Object::of(source)});
  }
  explicit Held(const T& source)
    requires std::is_array_v<T>
      : Held(kArrayPositions<T>, std::array{__builtin_addressof(staging::wholly_read(source))}) {
    registration.copy_numbers({Object::of(source)});
  }
  Held(Moving /*tag*/, T& source) : Held(Transfer({Object::of(source)}), source) {}
  Held(const Held& other) : Held(other.object) {}
  Held& operator=(const Held&) = delete;

  template <class U>
  explicit Held(const Number<U>& value) : object{} {
    registration.set_number(value.scalar());
  }

  /// `T{elements...}`.
  template <class... Parts>
    requires(!std::is_array_v<T>)
  Held(FromParts /*tag*/, const Parts&... elements) : object(staging::assemble<T>(elements...)) {
    registration.copy_numbers({staging::contents_of(elements)...});
  }
  /// The same from temporaries, whose buffers it takes.
  template <class... Parts>
    requires OwnsBuffers<T> && (sizeof...(Parts) > 0) && (!std::is_reference_v<Parts> && ...)
  Held(FromParts /*tag*/, Parts&&... elements)
      : Held(Transfer({staging::contents_of(elements)...}), parts, std::forward<Parts>(elements)...) {}
  /// The same, and then a constructor's body.
  template <class Body, class... Parts>
  Held(Built /*tag*/, const Body& body, Parts&&... elements) : Held(parts, std::move(elements)...) {
    body(object);
  }
  template <class... Elements>
    requires std::is_array_v<T>
  Held(FromParts /*tag*/, const Held<Elements>&... elements)
      : Held(kArrayPositions<T>, std::array{__builtin_addressof(elements.object)...}) {
    registration.copy_numbers({Object::of(elements.object)...});
  }

  T object;
  Registration registration{staging::described(object)};

 private:
  /// An array of what the pieces hold, which are its elements or the whole of it.
  template <class Piece, std::size_t Count>
  Held(std::index_sequence<> /*none*/, const std::array<const Piece*, Count>& pieces) : object{} {
    if constexpr (std::is_same_v<Piece, T>) {
      staging::copy_plain(object, *pieces[0]);
    } else {
      for (std::size_t i = 0; i < Count; ++i) staging::copy_plain(object[i], *pieces[i]);
    }
  }
  template <std::size_t First, std::size_t... I, class Piece, std::size_t Count>
  Held(std::index_sequence<First, I...> /*positions*/, const std::array<const Piece*, Count>& pieces)
      : object{staging::flat_element_of(pieces, First), staging::flat_element_of(pieces, I)...} {}

  Held(const Transfer& transfer, T& source) : object(std::move(source)) { transfer.arrive(Object::of(object)); }
  template <class... Parts>
  Held(const Transfer& transfer, FromParts /*tag*/, Parts&&... elements)
      : object(staging::assemble<T>(std::forward<Parts>(elements)...)) {
    transfer.arrive(Object::of(object));
  }
};

#pragma GCC diagnostic pop

/// Makes the object's numbers known and writes them into its bytes, where code that was not converted reads them.
void synchronise(Object object);
/// Before code that was not converted changes an object. Unrolls the loops around, or throws under a tensor condition.
void surrender(Object object);
/// The same before all of it is overwritten, which needs none of its numbers.
void discard_numbers(Object object);
/// Fails the runs in which the container has been moved from without being emptied.
void require_intact(const void* container);
/// Marks a pointer or iterator that the next loop declares, so that it may move on after a staged `break`.
void ends_with_loop(const void* variable);
/// Returns false, having done nothing, when the two differ in structure.
bool assign_leaves(Object to, Object from);
void copy_numbers(Object to, Object from);
/// For an assignment where the structure cannot change. Engages optionals in both objects, on no path, until each
/// matches the other's. Returns whether the two then have the same structure.
bool align_optionals(const Copyable& to, const Copyable& value);
Scalar flag_of(const Optional& optional);
/// Names the object's tensors in messages.
void name_leaves(Object object, const char* name);

template <class T>
T&& synced(T&& object) {
  require_intact(__builtin_addressof(object));
  synchronise(Object::of(object));
  return std::forward<T>(object);
}

template <class T>
T&& mutated(T&& object) {
  require_intact(__builtin_addressof(object));
  surrender(Object::of(object));
  return std::forward<T>(object);
}

/// A pointer or an iterator, which a twin's own rules take as it is. See `arrays.hpp`.
template <class T>
concept MayBeStandIn = (std::is_pointer_v<T> && MayBeFlat<std::remove_pointer_t<T>>) || FlatIterator<T>;

template <class T>
T host(const Held<T>& held) {
  if constexpr (MayBeStandIn<T>) {
    return held.object;
  } else {
    return staging::copy_source(staging::synced(held.object));
  }
}

template <class T>
void name(const T& object, const char* name) {
  name_leaves(Object::of(object), name);
}

/// `optional.has_value()`.
template <class T>
Number<bool> engaged(const std::optional<T>& optional) {
  return Number<bool>(flag_of(staging::optional_of(optional)));
}

/// Whether an `optional` takes the value of another, and not that `optional` itself.
template <class T, class Source>
concept Unwraps = kIsInstance<T, std::optional> && kIsInstance<Source, std::optional> &&
                  !std::is_constructible_v<typename T::value_type, const Source&>;

/// The implicit conversion to `T` of a `Number`, a `Held` or any object, keeping what is staged.
template <class T, class Source>
Held<T> hold(const Source& source) {
  if constexpr (std::is_same_v<Source, T>) {
    return Held<T>(source);
  } else if constexpr (kIsInstance<Source, Held>) {
    return staging::hold<T>(source.object);
  } else if constexpr (Numeric<Source>) {
    return staging::hold<T>(staging::get(source));
  } else if constexpr (kIsInstance<Source, Number> && Numeric<T>) {
    return Held<T>(staging::cast<T>(source));
  } else if constexpr (kIsInstance<Source, Number> && std::is_base_of_v<Tensor, T>) {
    return Held<T>(as_element(staging::tensor(source)));
  } else if constexpr (std::is_base_of_v<Tensor, Source> && std::is_same_v<T, bool>) {
    return Held<T>(staging::truth(source));
  } else if constexpr (TupleLike<T> && TupleLike<Source>) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return Held<T>{parts, staging::hold<std::remove_cv_t<std::tuple_element_t<I, T>>>(std::get<I>(source))...};
    }(std::make_index_sequence<std::tuple_size_v<T>>{});
  } else if constexpr (Unwraps<T, Source>) {
    Held<T> converted = source ? Held<T>{parts, staging::hold<typename T::value_type>(*source)} : Held<T>();
    const Optional made = staging::optional_of(converted.object);
    if (source) staging::store(const_cast<void*>(made.flag()), staging::engaged(source).scalar());
    return converted;
  } else if constexpr (kIsInstance<T, std::optional> && !std::is_same_v<Source, std::nullopt_t>) {
    return Held<T>{parts, staging::hold<typename T::value_type>(source)};
  } else if constexpr (kIsInstance<Source, Number>) {
    return Held<T>(T(staging::host(source)));
  } else if constexpr (MayBeStandIn<Source> && MayBeStandIn<T>) {
    return Held<T>(static_cast<T>(source));
  } else if constexpr (std::is_function_v<Source>) {
    return Held<T>(__builtin_addressof(source));
  } else if constexpr (std::is_null_pointer_v<Source> || std::is_same_v<Source, std::nullopt_t>) {
    return Held<T>();
  } else {
    return Held<T>(static_cast<T>(staging::synced(source)));
  }
}

/// Assignment of a whole object: leaf by leaf where the structure stays, which staged control allows.
template <class T>
T& assign(T& to, const T& from) {
  if (!assign_leaves(Object::of(to), Object::of(from))) {
    const Held<T> value(from);
    const bool is_aligned = align_optionals(Copyable::of(to), Copyable::of(value.object));
    if (is_aligned && assign_leaves(Object::of(to), Object::of(value.object))) return to;
    discard_numbers(Object::of(to));
    staging::copy_plain(to, value.object);
    copy_numbers(Object::of(to), Object::of(value.object));
  }
  return to;
}

/// The left side of such an assignment. As an operator, it has the right side evaluated first.
template <class T>
struct Whole {
  T& operator=(const Held<T>& value) const {  // NOLINT(misc-unconventional-assign-operator): stands for the object.
    return staging::assign(object, value.object);
  }
  T& object;
};

template <class T>
Whole<T> whole(T& object) {
  return {object};
}

}  // namespace graph::staging
