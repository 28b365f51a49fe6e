// The caller's objects. A call reads only what its trace read, so a twin announces each piece of structure before it
// reads that natively. Tensors and numbers need no announcement, since every use of one goes through the trace.
#pragma once

#include <cstddef>
#include <utility>

#include "graph/staging/object.hpp"

namespace graph::staging {

/// The object's own structure is about to be read: not that of its fields, elements or target.
void read_structure(Object object);
/// The text is about to be read, which may be the caller's even if the view is a local.
void read_view(const TextView& view);
/// Text is about to be formatted in the global locale.
void read_locale();
/// All that the object contains is about to be read.
void read_whole(Object object);
/// Unless it is the caller's, the object is a copy that a library function has made for itself.
void note_temporary(Object object);
/// The object has been reached by a cast from its base.
void reach_derived(Object object);
/// The result of comparing these addresses decides what is traced.
void compare_addresses(const void* a, const void* b);
/// A library function is about to read this many bytes of text, past any NUL. Returns the size.
std::size_t read_text(const char* text, std::size_t size);

template <class Twins, class T>
T&& inspected(T&& object) {
  read_structure(Object::of<Twins>(object));
  return std::forward<T>(object);
}

/// The same for a `const char*` or a `string_view`, with its text.
template <class T>
T&& inspected_text(T&& view) {
  read_structure(Object::of(view));
  if constexpr (std::is_pointer_v<std::remove_reference_t<T>>) {
    read_view({&view, view, TextView::kToNul, nullptr});
  } else {
    read_view({&view, view.data(), view.size(), nullptr});
  }
  return std::forward<T>(view);
}

template <class Twins, class T>
T* inspected_target(T* pointer) {
  if (pointer != nullptr) read_structure(Object::of<Twins>(*pointer));
  return pointer;
}

template <class T>
const T& wholly_read(const T& object) {
  if constexpr (!Leaflike<T>) read_whole(Object::of(object));
  return object;  // NOLINT(bugprone-return-const-ref-from-parameter): used within its expression.
}

/// `a == b` on plain or smart pointers is `compared(a).equals(b)`.
template <class T>
struct Compared {
  template <class Other>
  bool equals(const Other& other) const {
    if constexpr (SmartPointer<Other>) {
      return equals(other.get());
    } else {
      using Common = std::common_type_t<const T*, Other>;
      compare_addresses(static_cast<Common>(pointer), static_cast<Common>(other));
      return pointer == other;
    }
  }
  const T* pointer;
};

template <class Pointer>
auto compared(const Pointer& pointer) {
  if constexpr (SmartPointer<Pointer>) {
    return staging::compared(pointer.get());
  } else {
    return Compared<std::remove_pointer_t<Pointer>>{pointer};
  }
}

/// Makes known a `const` global, whose numbers need not be inputs. What it points to may still change.
void reach_constant(const char* name, const void* address, std::size_t size);

template <class T>
T& constant(const char* name, T& variable) {
  reach_constant(name, __builtin_addressof(variable), sizeof variable);
  return variable;
}

}  // namespace graph::staging
