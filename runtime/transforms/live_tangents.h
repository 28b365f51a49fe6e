#pragma once

#include <cstdint>
#include <memory>

#include "operands/operand.h"

namespace graph::autodiff {

/// The tangents of eager values, each kept only for as long as its value lives, so that a loop stores nothing.
class LiveTangents {
 public:
  LiveTangents();

  /// Returns the entry for the value's mark. Its elements must not be those of another value here.
  std::uint64_t add(ops::Operand& value, ops::Operand tangent);
  /// For a value that has that entry in its mark.
  ops::Operand find(const ops::Operand& value, std::uint64_t entry) const;
  /// Like `add`, for one whose elements may be exchanged for others.
  std::uint64_t add_for_good(const ops::Operand& value, ops::Operand tangent);

 private:
  struct Table;
  class Owner;

  std::shared_ptr<Table> table_;
  std::uint64_t count_ = 0;
};

}  // namespace graph::autodiff
