// Arithmetic and conditions on dimensions. With fixed ones these compute at once, and with names they add to the graph.
#pragma once

#include "operands/message.h"

namespace graph::ops {

Operand value_of(Dim size, DType dtype = i64);
/// The size that a 0-d `i64` holds.
Dim size_in(const Operand& scalar);

/// A size of the user's. A twin hands an open one to an op as a handle, which `Recorder::lent_size` looks up.
Dim given_size(std::int64_t size);
Dims given_shape(const Shape& shape);
/// Throws, naming the user's `op`, for a negative dimension or an absurd size among those that are fixed.
void require_valid(const char* op, const Dims& shape);
/// The size as a constant, which may restart the trace. Throws when it depends on a tensor.
std::int64_t on_host(Dim size);

/// `add`, `subtract`, `multiply`, `divide`, `minimum` or `maximum`.
Dim combined(Op op, Dim a, Dim b);
Dim chosen(const Operand& condition, Dim if_true, Dim if_false);
/// The number of elements.
Dim count(const Dims& shape);

/// Whether they have one name, or are computed alike, as the lengths of two windows that end at `i + 1` are.
bool are_alike(Dim a, Dim b);

// Conditions are 0-d booleans, which are known where the sizes decide them.
Operand are_equal(Dim a, Dim b);
Operand are_equal(const Dims& a, const Dims& b);
Operand is_less(Dim a, Dim b);
Operand is_at_most(Dim a, Dim b);
Operand both(const Operand& a, const Operand& b);
Operand either(const Operand& a, const Operand& b);
inline Operand is_empty(const Dims& shape) { return are_equal(count(shape), 0); }
inline bool surely(const Operand& condition) { return is_known(condition) && *condition.array.as<bool>(); }

/// The error of an op whose operands' shapes are wrong. It is thrown at once where that is known, and else by the run.
template <class... Parts>
void require_sizes(const Operand& holds, const Parts&... parts) {
  if (!is_known(holds)) return require(holds, parts...);
  if (!surely(holds)) raise(parts...);
}

/// Of shapes that are equal on every run, the one with every dimension fixed that is so in either.
Dims merged(const Dims& a, const Dims& b);
/// `x` with the type of a shape that it has on every run.
Operand conformed(const Operand& x, const Dims& to);

}  // namespace graph::ops
