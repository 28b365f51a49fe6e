#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

#include "graph/staging/object.hpp"
#include "trace/caller/idle_walker.h"

namespace graph::trace {

/// Whether a read enters an object's fields and elements. None follows a pointer.
enum class Depth : std::uint8_t {
  shallow,
  whole,
  around_vectors,  ///< The whole, but for vectors whose elements may be flat, and tables that have rows.
};

/// Memory that an object's structure leads to.
struct FoundExtent {
  enum class Kind : std::uint8_t {
    root,         ///< An argument or a global.
    owned,        ///< A container's elements.
    shared,       ///< What other objects may lead to as well: a variable's tensor, an object as its dynamic type.
    target,       ///< Of a pointer or reference, which may be stale.
    owned_text,   ///< Bytes that are in the key.
    viewed_text,  ///< Bytes that count only once they are read.
  };
  const void* start;
  std::size_t size;
  Kind kind;
  staging::Walk walk_each = nullptr;
  std::size_t size_of_each = 0;
  staging::ArrayElement element{};  ///< Of a vector.

  bool is_text() const { return kind == Kind::owned_text || kind == Kind::viewed_text; }
};

/// Each part of a key is a tag and a value. The words of a text follow its size.
enum class KeyTag : std::uint8_t { structure, text, pointer, list };

/// Puts an object's structure into words, a *key*, and finds the extents that it leads to. `Sink` takes both, and is
/// told the fields.
template <class Sink>
class StructureReader final : public staging::Walker {
 public:
  /// The optionals whose flags are at `as_empty` count as empty.
  StructureReader(Sink& sink, Depth depth, std::span<const void* const> as_empty = {})
      : sink_(sink), depth_(depth), as_empty_(as_empty) {}

 private:
  using Kind = FoundExtent::Kind;

  void add(KeyTag tag, std::uint64_t value) {
    sink_.word(static_cast<std::uint64_t>(tag));
    sink_.word(value);
  }

  void tensor(const Tensor& /*tensor*/) override {}
  void number(const void* /*address*/, staging::NumberType /*type*/) override {}
  void variable(const Variable& variable) override {
    sink_.extent({&detail::VariableAccess::tensor(variable), sizeof(Tensor), Kind::shared});
  }
  void list(const TensorList& list) override {
    add(KeyTag::list, detail::ListAccess::mixed(list).empty() ? 0 : 1);
    sink_.list(list);
  }
  void structure(const void* /*address*/, std::uint64_t value) override { add(KeyTag::structure, value); }
  void key(const void* address, std::size_t size, std::uint64_t value) override {
    add(KeyTag::structure, value);
    sink_.extent({address, size, Kind::owned_text});
  }
  void view(const staging::TextView& view) override {
    const bool is_sized = view.size != staging::TextView::kToNul;
    if (is_sized) add(KeyTag::structure, view.size);
    sink_.extent({view.data, is_sized ? view.size : 1, Kind::viewed_text});
  }
  void text(const void* /*address*/, std::string_view text) override {
    add(KeyTag::text, text.size());
    for (std::size_t at = 0; at < text.size(); at += sizeof(std::uint64_t)) {
      std::uint64_t word = 0;
      std::memcpy(&word, &text[at], std::min(sizeof word, text.size() - at));
      sink_.word(word);
    }
    sink_.extent({text.data(), text.size() + 1, Kind::owned_text});
  }
  bool enter_optional(const staging::Optional& optional) override {
    return optional.is_engaged && std::ranges::count(as_empty_, optional.flag()) == 0;
  }
  bool pointer(const staging::Pointer& pointer) override {
    add(KeyTag::pointer, pointer.target == nullptr ? 0 : 1);
    if (pointer.target != nullptr) {
      sink_.extent({pointer.target, pointer.target_size, Kind::target, pointer.walk_target, pointer.target_size});
    }
    return false;
  }
  bool sequence(const staging::Sequence& sequence) override {
    if (sequence.assign == nullptr) return true;
    if (depth_ == Depth::around_vectors) return false;
    if (sequence.count > 0) element_ = sequence.element;
    return true;
  }
  bool scattered(const staging::Sequence& sequence) override {
    return depth_ != Depth::around_vectors || sequence.kind != staging::Sequence::Kind::table || sequence.count == 0;
  }

  bool elements(const staging::Elements& each) override {
    using Storage = staging::Elements::Storage;
    if (each.storage != Storage::inside && each.count > 0) {
      sink_.extent({each.first, each.count * each.size_of_each,
                    each.storage == Storage::around ? Kind::shared : Kind::owned, each.walk_each, each.size_of_each,
                    std::exchange(element_, {})});
    }
    return depth_ != Depth::shallow && !each.are_leaves && sink_.goes_on();
  }
  bool field(const char* name, const void* /*address*/, std::size_t /*size*/) override {
    if (depth_ != Depth::shallow) sink_.field(name);
    return depth_ != Depth::shallow && sink_.goes_on();
  }
  void reference(const char* name) override { sink_.field(name); }

  Sink& sink_;
  Depth depth_;
  std::span<const void* const> as_empty_;
  staging::ArrayElement element_{};  ///< Of the vector whose elements come next.
};

/// Of an object that is a vector or an array.
inline staging::Sequence sequence_in(staging::Walk walk, const void* container) {
  struct Finder final : IdleWalker {
    bool sequence(const staging::Sequence& sequence) override {
      found = sequence;
      return false;
    }

    staging::Sequence found{};
  } finder;
  walk(container, finder);
  return finder.found;
}

}  // namespace graph::trace
