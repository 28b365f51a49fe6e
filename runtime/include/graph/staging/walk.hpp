// Objects are staged leaf by leaf. A walk lists an object's tensors and numbers, and the structure around them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "graph/list.hpp"
#include "graph/random.hpp"
#include "graph/range.hpp"
#include "graph/staging/number.hpp"
#include "graph/variable.hpp"

namespace graph::staging {

/// Makes the pointer, view or handle at `address` refer to `target`.
using Rebind = void (*)(void* address, const void* target);

struct Pointer {
  const void* address;
  const void* target;
  const void* type;  ///< Tells an object from its first member.
  Rebind rebind;     ///< Null for a reference or a smart pointer.
};

class Walker {
 public:
  virtual void tensor(const Tensor& tensor) = 0;
  virtual void number(const void* address, NumberType type) = 0;
  virtual void variable(const Variable& variable) = 0;
  virtual void list(const TensorList& list) {
    using Parts = detail::ListAccess;
    for (const Tensor* part : {&Parts::rows(list), &Parts::extents(list), &Parts::size(list)}) tensor(*part);
  }
  /// What the host decides about the object at `address`: a size, whether an `optional` is engaged.
  virtual void structure(const void* address, std::uint64_t value) = 0;
  /// `rebind` is null where the object owns its text.
  virtual void text(const void* address, std::string_view text, Rebind rebind) = 0;
  /// Returns whether to walk the target.
  virtual bool pointer(const Pointer& pointer) = 0;
  /// Memory that the walk enters from elsewhere: a pointer's target, a container's elements.
  virtual void extent(const void* /*address*/, std::size_t /*size*/) {}
  /// An object of a derived class that the walk does not know, and whose own fields it leaves out.
  virtual void unknown_class(const void* /*whole_object*/) {}
  /// The field that the next leaves belong to, for messages.
  virtual void field(const char* /*name*/) {}
  virtual void generator(const Generator& generator) { tensor(detail::GeneratorAccess::position(generator)); }

 protected:
  ~Walker() = default;
};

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

template <class Twins, class T>
void walk(Reach<Twins> reach, const T& object, Walker& walker);

template <class Twins, class T>
void walk_target(Reach<Twins> reach, const void* address, const T* target, Rebind rebind, Walker& walker) {
  static char type = 0;
  [[maybe_unused]] const bool follows = walker.pointer({address, target, &type, rebind});
  if constexpr (Reach<Twins>::kIsDeep || Numeric<T> || std::is_base_of_v<Tensor, T>) {
    if (!follows) return;
    walker.extent(target, sizeof(T));
    walk(reach, *target, walker);
  }
}

template <class Twins, class T>
void walk_container(Reach<Twins> reach, const T& container, Walker& walker) {
  walker.structure(&container, std::size(container));
  constexpr bool kIsContiguous = requires { std::data(container); };
  if constexpr (kIsInstance<T, std::vector>) walker.extent(container.data(), container.size() * sizeof container[0]);
  for (const auto& element : container) {
    if constexpr (!kIsContiguous) walker.extent(&element, sizeof element);
    if constexpr (!requires { typename T::mapped_type; }) {
      walk(reach, element, walker);
    } else {
      if constexpr (Numeric<typename T::key_type>) {
        walker.structure(&element.first, static_cast<std::uint64_t>(element.first));
      } else {
        walk(reach, element.first, walker);
      }
      walk(reach, element.second, walker);
    }
  }
}

inline void rebind_pointer(void* address, const void* target) {
  std::memcpy(address, static_cast<const void*>(&target), sizeof target);
}

inline void rebind_view(void* address, const void* target) {
  auto& view = *static_cast<std::string_view*>(address);
  view = {static_cast<const char*>(target), view.size()};
}

template <class Twins, class T>
void walk(Reach<Twins> reach, const T& object, Walker& walker) {
  if constexpr (Numeric<T>) {
    walker.number(&object, number_type<T>());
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
    walker.text(&object, object, nullptr);
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    walker.text(&object, object, rebind_view);
  } else if constexpr (std::is_same_v<T, const char*>) {
    walker.structure(&object, object != nullptr);
    if (object != nullptr) walker.text(&object, object, rebind_pointer);
  } else if constexpr (std::is_pointer_v<T> && std::is_function_v<std::remove_pointer_t<T>>) {
    walker.structure(&object, reinterpret_cast<std::uintptr_t>(object));
  } else if constexpr (std::is_pointer_v<T>) {
    walk_target(reach, &object, object, rebind_pointer, walker);
  } else if constexpr (TupleLike<T>) {
    std::apply([&](const auto&... element) { (walk(reach, element, walker), ...); }, object);
  } else if constexpr (kIsInstance<T, std::optional>) {
    walker.structure(&object, object.has_value());
    if (object) walk(reach, *object, walker);
  } else if constexpr (requires {
                         gl_walk(&object, walker);
                       }) {  // The transpiler lists the fields of the user's classes,
    if constexpr (!Reach<Twins>::kIsDeep) {
      gl_walk(&object, walker);
    } else if constexpr (std::is_polymorphic_v<T>) {
      Twins::walk_dynamic(&object, walker);
    } else {
      Twins::walk(reach, &object, walker);
    }
  } else if constexpr (requires { object.gl_walk(walker); }) {  // and those of a local class in a member.
    object.gl_walk(walker);
  } else if constexpr (requires { object.gl_captures; }) {
    walk(reach, object.gl_captures, walker);
  } else if constexpr (requires { typename T::iterator_category; }) {
    std::uint64_t position = 0;  // Each of those that twins allow starts with a pointer.
    std::memcpy(&position, static_cast<const void*>(&object), sizeof position);
    walker.structure(&object, position);
  } else if constexpr (std::is_same_v<T, std::vector<bool>>) {
    walker.structure(&object, object.size());
    for (const bool bit : object) walker.structure(&object, bit);
  } else if constexpr (SmartPointer<T>) {
    walk_target(reach, &object, object.get(), nullptr, walker);
  } else {
    walk_container(reach, object, walker);
  }
}

// For generated walks.

template <class Twins, class T>
void walk_field(Reach<Twins> reach, const char* name, const T& field, Walker& walker) {
  walker.field(name);
  walk(reach, field, walker);
}

template <class Twins, class T>
void walk_reference(Reach<Twins> reach, const char* name, const void* owner, const T& referent, Walker& walker) {
  walker.field(name);
  walk_target(reach, owner, &referent, nullptr, walker);
}

}  // namespace graph::staging
