#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <forward_list>
#include <optional>
#include <span>
#include <vector>

#include "core/traits.h"
#include "graph/staging/dispatch.hpp"
#include "graph/staging/state.hpp"
#include "trace/caller/held_optionals.h"
#include "trace/caller/once_claim.h"
#include "trace/cell.h"

namespace graph::trace {

/// A tensor or number in memory.
struct Leaf {
  const void* address = nullptr;
  std::optional<NumberType> number{};  ///< Nothing for a tensor.
  bool is_of_list = false;             ///< The rows or the extents of a `TensorList`.

  const Tensor& tensor() const { return *static_cast<const Tensor*>(address); }
  std::size_t size() const { return number ? number->bytes : sizeof(Tensor); }
  /// What the object itself holds, whatever a trace has recorded for it.
  Array contents() const;
  /// Changes a tensor's elements alone.
  void replace_array(Array array) const;
  /// Writes the object itself.
  void overwrite(Array array, detail::Traits traits = {}, detail::TapeMark mark = {}) const;
};

/// An address among the caller's objects, in terms that hold for every call that a trace serves.
struct Anchor {
  std::size_t extent = 0;
  std::ptrdiff_t offset = 0;
  auto operator<=>(const Anchor&) const = default;
};

/// Where one call has the objects that a trace uses. An *extent* is a stretch of memory that is reached as one: an
/// argument, a global, a container's buffer, a pointer's target.
class Signature {
 public:
  Signature() = default;
  Signature(const Signature&) = delete;
  Signature& operator=(const Signature&) = delete;
  ~Signature() { clear(); }

  std::span<const Leaf> leaves() const { return bound_leaves; }
  const void* resolve(const Anchor& anchor) const {
    return static_cast<const char*>(extents[anchor.extent]) + anchor.offset;
  }

  struct Filled {
    staging::Object made;
    const bool* is_confirmed;  ///< A run sets it once it has given that object its values.
  };
  /// Puts an object into the caller's empty holder, until it turns out that no run confirms it.
  Filled fill(void* holder, const staging::Filling& filling, const void* value, std::optional<OnceClaim> claim);
  bool has_filled(const void* holder) const;
  /// Lets other threads have the static locals that the run has initialised so far.
  void publish_statics() const;
  /// As it was when new, but with the room that it has gained.
  void clear() {
    extents.clear();
    bound_leaves.clear();
    if (!optionals.empty()) optionals.release();
    if (!fillings_.empty()) empty_holders();
  }

  std::vector<const void*> extents;
  std::vector<Leaf> bound_leaves;
  HeldOptionals optionals;
  /// Inputs that are no numbers of the caller's: the lengths of vectors, and addresses. Each is an extent.
  std::deque<std::int64_t> words;

 private:
  struct PendingFilling {
    void* holder;
    void (*empty)(void*);
    mutable std::optional<OnceClaim> claim;
    bool is_confirmed = false;
  };

  void empty_holders();

  std::forward_list<PendingFilling> fillings_;
};

/// A number's bytes as a 0-d array of its dtype, and back.
Array number_array(std::uint64_t bits, NumberType type);
std::uint64_t number_bits(const Array& array, NumberType type);

}  // namespace graph::trace
