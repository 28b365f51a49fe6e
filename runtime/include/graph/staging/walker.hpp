// What a walk shows of an object: its tensors and numbers, and the structure around them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "graph/list.hpp"
#include "graph/random.hpp"
#include "graph/staging/number.hpp"
#include "graph/variable.hpp"

namespace graph::staging {

class Walker;

/// Walks the object, of one certain type, at an address.
using Walk = void (*)(const void* address, Walker& walker);
/// Makes the pointer, view or handle at `address` refer to `target`.
using Rebind = void (*)(void* address, const void* target);

struct Pointer {
  const void* address;
  const void* target;
  const void* type;  ///< Tells an object from its first member.
  Rebind rebind;     ///< Null for a reference or a smart pointer.
  std::size_t target_size = sizeof(Tensor);
  Walk walk_target = nullptr;  ///< Null if this walk cannot follow it.
};

/// A `const char*` or a `string_view`. It may be stale, so a walk does not read its text.
struct TextView {
  static constexpr std::size_t kToNul = ~std::size_t{0};

  const void* address;
  const char* data;
  std::size_t size;
  Rebind rebind;

  std::string_view text() const { return size == kToNul ? std::string_view(data) : std::string_view(data, size); }
};

/// Adjacent objects of one type that belong to the object being walked.
struct Elements {
  enum class Storage : std::uint8_t {
    inside,    ///< In the object's own bytes, as an array's are.
    separate,  ///< Wherever its structure says: a container's buffer or node, the value of an `optional`.
    around,    ///< The object as its dynamic type.
  };
  const void* first;
  std::size_t count, size_of_each;
  Walk walk_each;
  Storage storage;
  bool are_leaves;
};

/// The memory that a container owns: a vector's buffer, or a map's nodes.
struct Buffer {
  const void* container;
  const void* first;  ///< The first element, which tells one buffer from another. Null if there is none.
  Walk walk;          ///< Of the container.
  void (*swap)(void* container, void* other);
  std::size_t capacity = 0;  ///< Zero unless it is a vector's, and more than its size.
  void (*reserve)(void* container, std::size_t capacity) = nullptr;
  /// Two containers of any sizes keep their values, and exchange the memory of the places that both have.
  void (*trade)(void* container, void* other) = nullptr;
  /// Of a deque or a list, the address of each element.
  std::vector<const void*> (*nodes)(const void* container) = nullptr;
  /// As `trade`, where element `i` takes the memory of the other's element `sources[i]`, unless that is negative.
  void (*trade_displaced)(void* container, void* other, const std::vector<std::ptrdiff_t>& sources) = nullptr;
};

/// What an array's elements are.
struct ArrayElement {
  std::size_t size;
  /// Null unless they may be *flat*: nothing but numbers, which can be copied as bytes.
  Walk walk;
};

/// A vector, or a built-in or standard array, whose elements may be flat. Or a container that is *seen* as one.
struct Sequence {
  enum class Kind : std::uint8_t {
    array,
    text,   ///< A string, with its NUL.
    bits,   ///< A `std::vector<bool>`.
    queue,  ///< A `std::deque`.
    table,  ///< A vector of vectors. `first` and `count` are those of its rows, and `element` is what they hold.
  };
  /// Where a buffer of the last three kinds has its elements.
  struct Counts {
    std::size_t end;
    std::size_t front_or_rows;
    const std::int64_t* rows;  ///< For each of a table's: its start, its size and its capacity.
  };

  const void* container;
  Walk walk;  ///< Of the container.
  const void* first;
  std::size_t count;
  ArrayElement element;
  /// Gives a vector these elements, and at least this capacity. Null for an array.
  void (*assign)(void* vector, const void* first, std::size_t count, std::size_t capacity) = nullptr;
  Kind kind = Kind::array;
  std::size_t row_size = 0;  ///< Of a table's row, as an object.
  Walk own_walk = nullptr;   ///< Of a container that is seen as one, whose `walk` shows only this.
  /// Gives the container what such a buffer holds.
  void (*restore)(void* container, const void* first, const Counts& counts) = nullptr;
};

/// A pointer into an array whose elements may be flat: alone, or as the first word of an iterator or a span.
struct Cursor {
  const void* address;
  ArrayElement element;
};

/// An `optional`. While tracing, one that has a value on only some paths stays engaged, and the cell at `flag` says
/// where it has one.
struct Optional {
  /// What can be done with any of its type.
  struct Type {
    std::size_t size, flag_offset;
    bool is_trivial;  ///< Whether writing the flag's byte is enough to empty it.
    void (*reset)(void* optional);
    /// Engages `to` with the value of `from`. Null if moving that might not compile, or might throw.
    void (*take)(void* to, void* from);
    void* (*make_empty)();
    void (*destroy)(void* made);
  };

  /// The library keeps a `bool` there too, right after the value.
  const void* flag() const { return static_cast<const char*>(address) + type->flag_offset; }

  void* address;
  const Type* type;
  bool is_engaged;
};

template <class T, class Holder = std::optional<T>>
inline constexpr Optional::Type kOptionalType{
    sizeof(Holder),
    sizeof(T),
    std::is_trivially_destructible_v<T>,
    [](void* optional) { static_cast<Holder*>(optional)->reset(); },
    []() -> void (*)(void*, void*) {
      if constexpr (std::is_nothrow_move_constructible_v<T>) {
        return [](void* to, void* from) { static_cast<Holder*>(to)->emplace(std::move(**static_cast<Holder*>(from))); };
      }
      return nullptr;
    }(),
    []() -> void* { return new Holder(); },
    [](void* made) { delete static_cast<Holder*>(made); }};

template <class T>
Optional optional_of(const std::optional<T>& optional) {
  return {const_cast<std::optional<T>*>(__builtin_addressof(optional)), &kOptionalType<T>, optional.has_value()};
}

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
  /// A number that is structure, as a map's key is.
  virtual void key(const void* address, std::size_t /*size*/, std::uint64_t value) { structure(address, value); }
  /// The text that a string owns.
  virtual void text(const void* address, std::string_view text) { structure(address, text.size()); }
  virtual void view(const TextView& view) { structure(view.address, view.size); }
  /// Before the container's elements.
  virtual void buffer(const Buffer& /*buffer*/) {}
  /// What an iterator into such a container holds, where that is not an element's address.
  virtual void position(std::uint64_t /*position*/) {}
  /// Before the pointer or the structure that it is.
  virtual void cursor(const Cursor& /*cursor*/) {}

  /// Before its size and its elements. Returns whether to walk those.
  virtual bool sequence(const Sequence& /*sequence*/) { return true; }
  /// The same for a container whose elements do not lie side by side.
  virtual bool scattered(const Sequence& /*sequence*/) { return true; }

  /// Before an `optional`'s structure. Returns whether it counts as engaged.
  virtual bool enter_optional(const Optional& optional) { return optional.is_engaged; }
  /// After the value of one that does.
  virtual void leave_optional(const Optional& /*optional*/) {}
  /// These three return whether to walk what they announce.
  virtual bool pointer(const Pointer& pointer) = 0;
  virtual bool elements(const Elements& /*elements*/) { return true; }
  virtual bool field(const char* /*name*/, const void* /*address*/, std::size_t /*size*/) { return true; }
  /// Before the pointer that stands for a reference member.
  virtual void reference(const char* name) { field(name, nullptr, 0); }
  virtual void generator(const Generator& generator) { tensor(detail::GeneratorAccess::position(generator)); }

 protected:
  ~Walker() = default;
};

}  // namespace graph::staging
