// Arithmetic and conditions on dimensions. With fixed ones these compute at once, and with names they add to the graph.
#pragma once

#include "operands/message.h"

namespace graph::ops {

/// A dimension: a constant, or a name.
using Size = std::int64_t;

Operand value_of(Size size, DType dtype = i64);
/// The size that a 0-d `i64` holds.
Size size_in(const Operand& scalar);

/// Whether a size that the user gave is a name, and not just far below zero. A twin passes open sizes on as names.
bool is_given_name(std::int64_t size);
/// A shape of the user's with 1 for each name, to check the rest.
Shape without_given_names(Shape shape);
/// The size as a constant, which may restart the trace. Throws when it depends on a tensor.
std::int64_t on_host(Size size);

/// `add`, `subtract`, `multiply`, `divide`, `minimum` or `maximum`.
Size combined(Op op, Size a, Size b);
Size chosen(const Operand& condition, Size if_true, Size if_false);
/// The number of elements.
Size count(const Shape& shape);

// Conditions are 0-d booleans, which are known where the sizes decide them.
Operand are_equal(Size a, Size b);
Operand are_equal(const Shape& a, const Shape& b);
Operand is_less(Size a, Size b);
Operand is_at_most(Size a, Size b);
Operand both(const Operand& a, const Operand& b);
Operand either(const Operand& a, const Operand& b);
inline Operand is_empty(const Shape& shape) { return are_equal(count(shape), 0); }
inline bool surely(const Operand& condition) { return is_known(condition) && *condition.array.as<bool>(); }

/// The error of an op whose operands' shapes are wrong. It is thrown at once where that is known, and else by the run.
template <class... Parts>
void require_sizes(const Operand& holds, const Parts&... parts) {
  if (!is_known(holds)) return require(holds, parts...);
  if (!surely(holds)) raise(parts...);
}

/// Of shapes that are equal on every run, the one with every dimension fixed that is so in either.
Shape merged(const Shape& a, const Shape& b);
/// `x` with the type of a shape that it has on every run.
Operand conformed(const Operand& x, const Shape& to);

}  // namespace graph::ops
