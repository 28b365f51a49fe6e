#pragma once

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "graph/staging/dispatch.hpp"
#include "graph/staging/state.hpp"
#include "tensor/traits.h"
#include "trace/cell.h"

namespace graph::trace {

/// A tensor or number in memory.
struct Leaf {
  const void* address;
  std::optional<NumberType> number;  ///< Nothing for a tensor.
  bool is_of_list = false;           ///< The rows or the extents of a `TensorList`.
  std::uint32_t sizes_at = 0;        ///< Where its dimensions are in the key, if they are.

  const Tensor& tensor() const { return *static_cast<const Tensor*>(address); }
  /// What the object itself holds, whatever a trace has recorded for it.
  Array contents() const;
  /// Changes a tensor's elements alone.
  void replace_array(Array array) const;
  /// Writes the object itself.
  void overwrite(Array array, detail::Traits traits = {}, detail::TapeMark mark = {}) const;
};

/// An address among the caller's objects, in terms that hold for every call with the same key: an offset into each
/// extent that contained it.
struct Anchor {
  struct Place {
    std::size_t extent, offset;
    bool operator==(const Place&) const = default;
  };
  std::vector<Place> places;
  bool operator==(const Anchor&) const = default;
};

/// The caller's objects, flattened: their leaves, and a key of all else that a trace of them may depend on. The key
/// holds dtypes, weakness, devices, shapes, structure, text and which leaves alias; never an object's address.
class Signature final : private staging::Walker {
 public:
  struct Mark {
    std::size_t key, leaves, targets, extents, roots, unknown;
  };

  Signature() = default;
  Signature(const Signature&) = delete;
  Signature& operator=(const Signature&) = delete;
  /// Empties the holders that it filled and that no run has confirmed.
  ~Signature();

  void add(const staging::Object& root);
  /// Fills the caller's empty holder, and adds its new object. The last leaf is then a `bool`, which a run sets once it
  /// has given that object its values.
  staging::Object fill(void* holder, const staging::Filling& filling, const void* value);
  /// Adds a leaf without its part of the key, for a call whose trace is known already.
  void add_bare_leaf(const void* address, std::optional<NumberType> type) {
    Leaf& leaf = leaves_.emplace_back();
    leaf.address = address;
    leaf.number = type;
  }
  Mark mark() const;
  void truncate(const Mark& mark);
  /// As it was when new, but with the room that it has gained.
  void clear();

  std::span<const std::uint64_t> key() const { return key_; }
  /// A leaf that aliases an earlier one is left out.
  std::span<const Leaf> leaves() const { return leaves_; }
  std::span<const staging::Object> roots() const { return roots_; }
  /// A leaf's shape as the key has it, where a list's room is open. Empty for a leaf without sizes.
  Shape keyed_shape(std::size_t leaf) const;
  /// One past the last for an address that is no leaf's.
  std::size_t position_of(const void* leaf) const;
  /// Whether some list holds tensors that no graph can.
  bool has_mixed_list() const { return key_.size() > mixed_list_at_; }
  bool has_leaf(const void* address) const { return position_of(address) < leaves_.size(); }
  bool is_of_unknown_class(const void* whole_object) const;

  /// Nothing for an address that is not the caller's.
  std::optional<Anchor> locate(const void* address) const;
  /// Null when objects that overlapped as the anchor was made are apart in this call.
  const void* resolve(const Anchor& anchor) const;

 private:
  static constexpr std::size_t kNowhere = ~std::size_t{0};

  struct Extent {
    std::uintptr_t start;
    std::size_t size;
  };
  struct Filled {
    void* holder;
    void (*empty)(void*);
    std::size_t root;
    bool is_confirmed = false;
  };

  void tensor(const Tensor& tensor) override;
  void number(const void* address, NumberType type) override;
  void variable(const Variable& variable) override;
  void list(const TensorList& list) override;
  void structure(const void* address, std::uint64_t value) override;
  void text(const void* address, std::string_view text, staging::Rebind rebind) override;
  bool pointer(const staging::Pointer& pointer) override;
  void extent(const void* address, std::size_t size) override;
  void unknown_class(const void* whole_object) override { unknown_.push_back(whole_object); }

  void add_type(const Contents& contents, const Shape& shape);
  /// Returns false for an alias.
  bool add_leaf(const void* address);
  void empty_holders(std::size_t first_root);

  std::vector<std::uint64_t> key_;
  std::vector<Leaf> leaves_;
  std::unordered_map<const void*, std::size_t> later_leaves_;  ///< Past the first few, which a scan finds sooner.
  std::vector<std::pair<const void*, const void*>> targets_;   ///< Of pointers, with their types.
  std::vector<Extent> extents_;
  std::vector<staging::Object> roots_;
  std::vector<const void*> unknown_;
  std::forward_list<Filled> filled_;
  std::size_t mixed_list_at_ = kNowhere;  ///< In the key.
};

/// A number's bytes as a 0-d array of its dtype, and back.
Array number_array(std::uint64_t bits, NumberType type);
std::uint64_t number_bits(const Array& array, NumberType type);

}  // namespace graph::trace
