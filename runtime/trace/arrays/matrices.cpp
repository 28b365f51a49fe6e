// Eigen's matrices, whose arithmetic is done on tensors.
#include "core/raise.h"
#include "graph/staging/types/eigen.hpp"
#include "operands/sizes.h"
#include "trace/numbers.h"
#include "trace/trace.h"

namespace graph::staging {

void set_numbers(Object array, const Tensor& numbers) {
  trace::Trace& trace = trace::Trace::current();
  trace::Buffers& buffers = trace.arrays.buffers;
  const Sequence sequence = trace::sequence_in(array.walk_at, array.address);
  const ops::Operand flat = ops::with_weakness(ops::flatten(detail::read(numbers)), false);
  if (sequence.count > trace::Arrays::kFewNumbers) buffers.start_using(buffers.site_of(sequence));
  if (buffers.is_in_use(sequence)) {
    const Scalar size = trace.sizes.number(ops::shape(flat).front());
    return buffers.assign(sequence, {buffers.site_of(sequence), trace::State::of(flat), trace::state_of(size)});
  }
  const NumberType type = *trace.arrays.packing_of(sequence.element)->uniform;
  auto* const first = static_cast<char*>(const_cast<void*>(sequence.first));
  for (std::size_t i = 0; i < sequence.count; ++i) {
    const ops::Operand number = ops::apply(ir::Op::gather, {}, flat, ops::constant(i, i64));
    store(first + i * type.bytes, trace::scalar_of(trace::State::of(number, trace::kTensorOrigin), type));
  }
}

void require_size(const Offset& size) {
  ops::require(trace::state_of((size >= 0).scalar()).contents, "a matrix cannot have the size ",
               trace::contents_of(size));
}

void require_spendable(const void* object) {
  if (!trace::Trace::current().caller.has(object)) return;
  detail::raise("this moves from an object of the caller's, whose matrices would get the target's old coefficients; ",
                "copy it, or use std::swap");
}

namespace dense {
namespace {

/// Eigen lets a row meet a column of as many coefficients, and nothing else of another shape.
Tensor shaped_like(const Tensor& b, const Tensor& a) {
  const ops::Operand left = detail::read(a), right = detail::read(b);
  if (ops::rank(left) == 0 || ops::rank(right) == 0) return b;
  const ops::Dims wanted = ops::shape(left), given = ops::shape(right);
  const bool is_turned = (wanted[0] == 1 && given[1] == 1) || (wanted[1] == 1 && given[0] == 1);
  const ops::Operand turned = is_turned ? ops::transpose(right, {1, 0}) : right;
  ops::require(ops::are_equal(wanted, ops::shape(turned)), "matrices of ", wanted, " and ", given, " differ in size");
  return detail::make_tensor(turned);
}

Tensor flat(const Tensor& x) { return detail::make_tensor(ops::flatten(detail::read(x))); }

}  // namespace

Tensor sum(const Tensor& a, const Tensor& b) { return a + shaped_like(b, a); }
Tensor difference(const Tensor& a, const Tensor& b) { return a - shaped_like(b, a); }
Tensor product(const Tensor& a, const Tensor& b) { return a * shaped_like(b, a); }
Tensor quotient(const Tensor& a, const Tensor& b) { return a / shaped_like(b, a); }
Tensor matrix_product(const Tensor& a, const Tensor& b) { return matmul(a, b); }

Tensor cross(const Tensor& a, const Tensor& b) {
  const Tensor p = flat(a), q = flat(b);
  return reshape(stack({p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]}), {3, 1});
}

Tensor dot(const Tensor& a, const Tensor& b) { return graph::sum(product(a, b)); }
Tensor squared_norm(const Tensor& x) { return graph::sum(x * x); }
// Eigen's does not guard against overflow, as `graph::norm` does.
Tensor norm(const Tensor& x) { return sqrt(squared_norm(x)); }

Tensor normalized(const Tensor& x) {
  const Tensor square = squared_norm(x);
  return where(square > 0, x / sqrt(square), x);
}

Tensor trace(const Tensor& x) {
  const ops::Dims sizes = ops::shape(detail::read(x));
  const ops::Operand offsets = ops::diagonal_offsets(sizes[0], sizes[1]);
  return graph::sum(where(detail::make_tensor(offsets) == 0, x, 0));
}

}  // namespace dense
}  // namespace graph::staging
