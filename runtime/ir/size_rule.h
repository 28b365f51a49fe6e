// What an op's size rule works with. The rule says which of its operands' dimensions the result has, and what the op
// assumes of those that are open. The type rule has accepted the use already.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "ir/dims.h"
#include "ir/op.h"

namespace graph::ir {

/// That the product of `left`, plus `margin`, equals the product of `right`, or is at most that.
struct SizeAssumption {
  enum class Relation : std::uint8_t { equal, at_most };

  Relation relation;
  Dims left, right;
  std::int64_t margin = 0;
};

struct SizeUse {
  /// Of two dimensions that are assumed to be equal, the first, with the bounds of both.
  Dim meet(Dim a, Dim b);
  Dims meet(Dims a, const Dims& b);
  /// The same for two shapes, where a fixed 1 is repeated.
  Dims broadcast(const Dims& a, const Dims& b);
  /// `part` with a bound, assuming that it fits into `whole` behind a margin.
  Dim within(Dim part, Dim whole, std::int64_t margin = 0);
  void assume_as_many_elements(const Dims& a, const Dims& b);

  std::size_t axis() const { return static_cast<std::size_t>(attributes.axis); }

  const Attributes& attributes;
  std::vector<Dims> operands{};  ///< Without those that are sizes.
  Dims shape{};                  ///< The attribute, named by those.
  std::function<Dim(Dim, Dim)> sum{};
  std::size_t result = 0;  ///< Which of the op's results is asked for.
  std::vector<SizeAssumption> assumptions{};
};

/// The rules that several families share.
Dims sizes_by_broadcasting(SizeUse& use);
Dims sizes_of_operand(SizeUse& use);
Dims sizes_of_attribute(SizeUse& use);

}  // namespace graph::ir
