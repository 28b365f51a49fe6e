// Objects are staged leaf by leaf. A walk lists an object's tensors and numbers, and the structure around them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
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
#include "graph/staging/number.hpp"

namespace graph::staging {

class Walker {
 public:
  virtual void tensor(const Tensor& tensor) = 0;
  virtual void number(const void* address, NumberType type) = 0;
  /// What the host decides about the object at `address`: a size, whether an `optional` is engaged.
  virtual void structure(const void* address, std::uint64_t value) = 0;
  virtual void text(const void* address, std::string_view text) = 0;
  /// Returns whether to walk what the pointer at `address` points to.
  virtual bool pointer(const void* address, const void* target) = 0;
  /// The field that the next leaves belong to, for messages.
  virtual void field(const char* /*name*/) {}

 protected:
  ~Walker() = default;
};

template <class T, template <class...> class Template>
inline constexpr bool kIsInstance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIsInstance<Template<Arguments...>, Template> = true;

template <class T>
concept TupleLike = kIsInstance<T, std::tuple> || kIsInstance<T, std::pair>;

template <class T>
void walk(const T& object, Walker& walker) {
  if constexpr (Numeric<T>) {
    walker.number(&object, number_type<T>());
  } else if constexpr (std::is_base_of_v<Tensor, T>) {
    walker.tensor(object);
  } else if constexpr (std::is_same_v<T, Range>) {
    for (const Tensor* bound : {&object.start(), &object.stop(), &object.step()}) walker.tensor(*bound);
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>) {
    walker.text(&object, object);
  } else if constexpr (std::is_same_v<T, const char*>) {
    walker.structure(&object, object != nullptr);
    if (object != nullptr) walker.text(&object, object);
  } else if constexpr (std::is_pointer_v<T>) {
    if (walker.pointer(&object, object)) walk(*object, walker);
  } else if constexpr (TupleLike<T>) {
    std::apply([&](const auto&... element) { (walk(element, walker), ...); }, object);
  } else if constexpr (kIsInstance<T, std::optional>) {
    walker.structure(&object, object.has_value());
    if (object) walk(*object, walker);
  } else if constexpr (requires { gl_walk(&object, walker); }) {
    gl_walk(&object, walker);  // The transpiler writes one for each of the user's classes,
  } else if constexpr (requires { object.gl_walk(walker); }) {
    object.gl_walk(walker);  // or a member, for a local class.
  } else {
    walker.structure(&object, std::size(object));
    for (const auto& element : object) walk(element, walker);
  }
}

/// An object of any type that can be walked.
struct Object {
  const void* address;
  void (*walk_at)(const void* address, Walker& walker);

  template <class T>
  static Object of(const T& object) {
    return {&object,
            [](const void* address, Walker& walker) { staging::walk(*static_cast<const T*>(address), walker); }};
  }
  void walk(Walker& walker) const { walk_at(address, walker); }
};

/// For generated walks.
template <class T>
void walk_field(const char* name, const T& field, Walker& walker) {
  walker.field(name);
  walk(field, walker);
}

}  // namespace graph::staging
