#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "graph/staging/dispatch.hpp"
#include "trace/cell.h"

namespace graph::trace {

/// A tensor or number in memory.
struct Leaf {
  const void* address;
  std::optional<NumberType> number;  ///< Nothing for a tensor.

  const Tensor& tensor() const { return *static_cast<const Tensor*>(address); }
  /// What the object itself holds, whatever a trace has recorded for it.
  Array contents() const;
  /// Writes the object itself.
  void overwrite(Array array, bool weak) const;
};

/// The caller's objects, flattened: their leaves, and a key of all else that a trace of them may depend on. The key
/// holds dtypes, weakness, shapes, structure, text and which leaves alias; never an object's address.
class Signature final : private staging::Walker {
 public:
  struct Mark {
    std::size_t key, leaves, pointers;
  };

  void add(const staging::Object& root) { root.walk(*this); }
  Mark mark() const { return {key_.size(), leaves_.size(), targets_.size()}; }
  void truncate(const Mark& mark);

  std::span<const std::uint64_t> key() const { return key_; }
  /// A leaf that aliases an earlier one is left out.
  std::span<const Leaf> leaves() const { return leaves_; }

 private:
  void tensor(const Tensor& tensor) override;
  void number(const void* address, NumberType type) override;
  void structure(const void* address, std::uint64_t value) override;
  void text(const void* address, std::string_view text) override;
  bool pointer(const void* address, const void* target) override;

  /// Returns false for an alias.
  bool add_leaf(const Leaf& leaf);

  std::vector<std::uint64_t> key_;
  std::vector<Leaf> leaves_;
  std::unordered_map<const void*, std::size_t> later_leaves_;  ///< Past the first few, which a scan finds sooner.
  std::vector<const void*> targets_;
};

/// A number's bytes as a 0-d array of its dtype, and back.
Array number_array(std::uint64_t bits, NumberType type);
std::uint64_t number_bits(const Array& array, NumberType type);

}  // namespace graph::trace
