#include "operands/broadcasting.h"

namespace graph::ops {

namespace {

Operand reaches(Dim from, Dim to) {
  const Operand equal = are_equal(from, to);
  return surely(equal) ? equal : either(are_equal(from, 1), equal);
}

}  // namespace

Broadcast::Broadcast(const Dims& a, const Dims& b) : shape(a.size() < b.size() ? b : a), fits(constant(true, boolean)) {
  const Dims& shorter = a.size() < b.size() ? a : b;
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    Dim& size = shape[shape.size() - shorter.size() + axis];
    const Dim other = shorter[axis];
    if (other == 1 || are_alike(size, other)) continue;
    if (size == 1) {
      size = other;
      continue;
    }
    const Dim own = size;
    if (is_open(own)) size = is_open(other) ? chosen(are_equal(own, 1), other, own) : other;
    fits = both(fits, reaches(size == other ? own : other, size));
  }
}

Dims common_shape(const char* op, const Dims& a, const Dims& b) {
  if (b.empty() || a == b) return a;
  const Broadcast common(a, b);
  require_sizes(common.fits, op, ": shapes ", a, " and ", b, " do not broadcast");
  return common.shape;
}

Operand can_broadcast(const Dims& from, const Dims& to) {
  Operand fits = constant(from.size() <= to.size(), boolean);
  for (std::size_t from_end = 1; from_end <= std::min(from.size(), to.size()); ++from_end) {
    fits = both(fits, reaches(from[from.size() - from_end], to[to.size() - from_end]));
  }
  return fits;
}

Operand stretched(Operand x, const Dims& to) {
  const bool weak = x.weak;
  for (std::size_t axis = 0; axis < rank(x); ++axis) {
    const Dim own = shape(x)[axis], wanted = to[to.size() - rank(x) + axis];
    if (own == 1 || are_alike(own, wanted)) continue;
    // A gather clamps its indices, and so repeats an axis that proves to be of size 1.
    x = is_open(own) ? apply(Op::gather, {.axis = static_cast<int>(axis)}, x, iota(wanted, i64))
                     : resize(x, detail::with_dimension(shape(x), axis, wanted));
  }
  return with_weakness(std::move(x), weak);
}

Operand checked_broadcast(const char* op, const Operand& x, const Dims& to) {
  require_valid(op, to);
  require_sizes(can_broadcast(shape(x), to), op, ": shape ", shape(x), " does not broadcast to ", to);
  return spread(x, to);
}

}  // namespace graph::ops
