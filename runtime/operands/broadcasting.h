// NumPy's broadcasting, also where only the run knows whether a dimension is 1.
#pragma once

#include "operands/sizes.h"

namespace graph::ops {

/// The shape that two broadcast to, if `fits` holds.
struct Broadcast {
  Broadcast(const Dims& a, const Dims& b);

  Dims shape;
  Operand fits;
};

/// Throws, naming the user's `op`, when there is none.
Dims common_shape(const char* op, const Dims& a, const Dims& b);
Operand can_broadcast(const Dims& from, const Dims& to);

/// Gives `x`, which broadcasts to the shape, each dimension of it, except where its own is a fixed 1. It is then an
/// operand that a primitive can broadcast. It keeps its weakness.
Operand stretched(Operand x, const Dims& to);
inline Operand spread(const Operand& x, const Dims& to) { return broadcast(stretched(x, to), to); }
/// `spread` to a shape of the user's, with errors that name their `op`.
Operand checked_broadcast(const char* op, const Operand& x, const Dims& to);

}  // namespace graph::ops
