// What an op's type rule works with.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "ir/op.h"

namespace graph::ir {

/// A set of dtypes, by kind.
struct Domain {
  bool booleans, integers, floats;

  constexpr bool contains(DType dtype) const {
    if (dtype == boolean) return booleans;
    return is_floating(dtype) ? floats : integers;
  }
};

inline constexpr Domain kAnyDType{true, true, true}, kNumbers{false, true, true}, kFloats{false, false, true},
    kIntegers{false, true, false}, kBits{true, true, false};

/// One use of a primitive, as its type rule sees it. The `require` functions throw `Error`.
struct Use {
  std::string_view name;
  std::span<const Type> operands;
  const Attributes& attributes;
  std::size_t result = 0;  ///< Which of its results is asked for.

  void require(bool condition, std::string_view expectation) const {
    if (!condition) reject(expectation);
  }
  [[noreturn]] void reject(std::string_view expectation) const;
  void require_operands(std::size_t count) const { require(operands.size() == count, "another number of operands"); }
  /// The dtype that the operands from `first` on share.
  DType require_dtype(Domain domain, std::size_t first = 0) const;
  /// The `axis` attribute, which the first operand has.
  std::size_t require_axis() const;
  /// Throws for a negative dimension or an absurd size.
  void require_valid(const Shape& shape) const;
  /// The shape that all operands broadcast to.
  Shape require_broadcast() const;
};

}  // namespace graph::ir
