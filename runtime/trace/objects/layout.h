#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "graph/staging/object.hpp"
#include "trace/caller/signature.h"

namespace graph::trace {

inline staging::Pointer handle_as_pointer(const Variable& variable) {
  return {&variable, &detail::VariableAccess::tensor(variable), nullptr, [](void* handle, const void* tensor) {
            *static_cast<Variable*>(handle) = detail::VariableAccess::owning(*static_cast<const Tensor*>(tensor));
          }};
}

/// What one object contains. A pointer or a variable counts as structure, and what it refers to is another object.
class Layout final : private staging::Walker {
 public:
  struct Text {
    const void* address;
    std::string_view text;
  };

  /// While tracing, an array that is taken as one value. Neither its numbers nor its size are listed.
  struct Whole : staging::Sequence {
    std::size_t numbers_before;
  };

  struct Cursor : staging::Cursor {
    std::size_t in_form;  ///< Where its address is there.
  };

  struct Optional : staging::Optional {
    std::size_t in_form;
    std::size_t first_leaf, leaf_count = 0;  ///< Those of its value, and then its flag.
  };

  /// While tracing, an object of the caller's thereby counts as read, and its leaves get their cells.
  explicit Layout(const staging::Object& object);

  /// Whether the number says if an `optional` has a value.
  bool is_flag(const void* number) const;

  std::vector<Leaf> leaves;
  std::vector<Leaf> numbers;               ///< Those of the leaves that are.
  std::vector<const void*> nodes;          ///< The containers, strings and pointers.
  std::vector<staging::Pointer> pointers;  ///< Variables too. Null ones are left out.
  std::vector<const Variable*> variables;
  std::vector<const void*> list_parts;   ///< The leaves that belong to a `TensorList`.
  std::vector<Text> texts;               ///< The text that the object owns.
  std::vector<staging::TextView> views;  ///< Their text is no part of the form.
  std::vector<staging::Buffer> buffers;
  std::vector<Optional> optionals;  ///< Each before those that it contains.
  std::vector<Whole> wholes;
  std::vector<bool> are_whole;  ///< For each sequence that the walk met.
  std::vector<Cursor> cursors;
  std::vector<std::uint64_t> positions;  ///< Of the iterators that hold no leaf's address.
  std::vector<std::uint64_t> form;       ///< Equal for two objects of one type that can be assigned leaf by leaf.

 private:
  void tensor(const Tensor& tensor) override { leaves.push_back({&tensor, std::nullopt}); }
  void number(const void* address, NumberType type) override {
    leaves.push_back({address, type});
    numbers.push_back(leaves.back());
  }
  void list(const TensorList& list) override {
    const std::size_t first = leaves.size();
    Walker::list(list);
    for (std::size_t i = first; i < leaves.size(); ++i) list_parts.push_back(leaves[i].address);
  }
  void variable(const Variable& variable) override {
    variables.push_back(&variable);
    pointer(handle_as_pointer(variable));
  }
  void structure(const void* address, std::uint64_t value) override {
    nodes.push_back(address);
    form.push_back(value);
  }
  void text(const void* address, std::string_view text) override {
    structure(address, text.size());
    form.insert(form.end(), text.begin(), text.end());
    texts.push_back({address, text});
  }
  void view(const staging::TextView& view) override {
    structure(view.address, view.size);
    views.push_back(view);
  }
  void buffer(const staging::Buffer& buffer) override { buffers.push_back(buffer); }
  void cursor(const staging::Cursor& cursor) override { cursors.push_back({cursor, form.size()}); }

  bool sequence(const staging::Sequence& sequence) override;
  bool scattered(const staging::Sequence& sequence) override;

  bool enter_optional(const staging::Optional& optional) override {
    optionals.push_back({optional, form.size(), leaves.size()});
    return optional.is_engaged;
  }
  void leave_optional(const staging::Optional& optional) override;

  void position(std::uint64_t position) override {
    if (position != 0) positions.push_back(position);
  }
  bool pointer(const staging::Pointer& pointer) override {
    structure(pointer.address, reinterpret_cast<std::uintptr_t>(pointer.target));
    if (pointer.target != nullptr) pointers.push_back(pointer);
    return false;
  }

  std::vector<staging::Sequence> listed_vectors_;
  std::span<const char> listed_;  ///< The latest array that could have been whole. No part of it is.
};

}  // namespace graph::trace
