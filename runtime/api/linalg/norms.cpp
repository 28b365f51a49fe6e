// Norms and ranks.
#include <algorithm>
#include <cmath>

#include "api/axes.h"
#include "api/linalg/arguments.h"
#include "graph/linalg.hpp"

namespace graph {

using namespace ops;
using namespace autodiff;

namespace {

Operand over_last(Op reduction, const Operand& x) { return along(reduction, x, static_cast<int>(rank(x)) - 1); }

/// Floating, and not narrow.
Operand widened(const Operand& x) { return cast(x, detail::computed_as(floating_type(element_type(x)).dtype)); }

Operand magnitudes(const Operand& x) { return map(Op::abs, x); }

/// Of numbers that are not negative, so that the largest of none is 0.
Operand largest(const Operand& x) {
  const Operand found = over_last(Op::reduce_max, x);
  return select(map(Op::less, found, like(found, 0)), like(found, 0), found);
}

Operand smallest(const char* op, const Operand& x, const Dims& given) {
  require_sizes(is_less(0, shape(x).back()), op, ": there is nothing to choose from in shape ", given);
  return over_last(Op::reduce_min, x);
}

Operand euclidean(const Operand& x) { return read(norm(result(is_complex(dtype(x)) ? magnitudes(x) : x, false), -1)); }

/// The terms are scaled by the one that weighs most, so that no power leaves the range.
Operand power_norm(const Operand& sizes, double ord) {
  const Operand extreme = over_last(ord > 0 ? Op::reduce_max : Op::reduce_min, without_gradient(sizes));
  const Operand scale = select(is_normal(extreme), extreme, like(sizes, 1));
  const Operand total =
      over_last(Op::reduce_sum, map(Op::power, map(Op::divide, sizes, as_column(scale)), like(sizes, ord)));
  const Operand root = product(map(Op::power, total, like(total, 1 / ord)), scale);
  // The choice changes no value. It makes the gradient at zero 0.
  return select(is_zero(root), like(root, 0), root);
}

/// In the real dtype of a floating function of `given`.
Tensor finished(const Operand& norms, const Operand& given, const Dims& wanted) {
  return result(cast(reshape(norms, wanted), detail::real_dtype(floating_type(element_type(given)).dtype)), given.weak);
}

Tensor finished_for_matrices(const Operand& norms, const Operand& given, bool keepdims) {
  return finished(norms, given, keepdims ? detail::joined(shape(norms), {1, 1}) : shape(norms));
}

Operand real_singular_values(const char* op, const Operand& given) {
  require_real(op, given);
  return singular_values(op, widened(given));
}

}  // namespace

Tensor linalg::vector_norm(const Tensor& x, const Axes& axis, bool keepdims, double ord) {
  const Operand given = read(x, "vector_norm");
  if (std::isnan(ord)) raise("vector_norm: the order is NaN");
  const Shape listed = resolve_axes("vector_norm", axis, shape(given));
  Shape kept_axes, reduced_axes;
  Dims kept, reduced, with_ones;
  for (std::size_t i = 0; i < rank(given); ++i) {
    const bool is_reduced = std::ranges::count(listed, static_cast<std::int64_t>(i)) > 0;
    (is_reduced ? reduced_axes : kept_axes).push_back(static_cast<std::int64_t>(i));
    (is_reduced ? reduced : kept).push_back(shape(given)[i]);
    with_ones.push_back(is_reduced ? 1 : shape(given)[i]);
  }
  const Operand vectors = reshape(ops::transpose(widened(given), detail::joined(kept_axes, reduced_axes)),
                                  detail::joined(kept, {count(reduced)}));
  const Operand norms = [&] {
    if (ord == 2) return euclidean(vectors);
    const Operand sizes = magnitudes(vectors);
    if (std::isinf(ord)) return ord > 0 ? largest(sizes) : smallest("vector_norm", sizes, shape(given));
    if (ord == 0) return over_last(Op::reduce_sum, cast(cast(sizes, boolean), dtype(sizes)));
    return ord == 1 ? over_last(Op::reduce_sum, sizes) : power_norm(sizes, ord);
  }();
  return finished(norms, given, keepdims ? with_ones : kept);
}

Tensor linalg::matrix_norm(const Tensor& a, bool keepdims, std::string_view ord) {
  const Operand given = as_matrices("matrix_norm", read(a, "matrix_norm"));
  if (ord == "fro") return vector_norm(a, {-2, -1}, keepdims);
  if (ord != "nuc") raise("matrix_norm: an order by name is \"fro\" or \"nuc\", not \"", ord, '"');
  return finished_for_matrices(over_last(Op::reduce_sum, real_singular_values("matrix_norm", given)), given, keepdims);
}

Tensor linalg::matrix_norm(const Tensor& a, bool keepdims, double ord) {
  const Operand given = as_matrices("matrix_norm", read(a, "matrix_norm"));
  const double kind = std::abs(ord);
  if (kind != 1 && kind != 2 && !std::isinf(kind))
    raise("matrix_norm: an order is 1, 2 or infinity with either sign, not ", ord);
  const int summed = static_cast<int>(rank(given)) - (kind == 1 ? 2 : 1);
  const Operand candidates = kind == 2 ? real_singular_values("matrix_norm", given)
                                       : along(Op::reduce_sum, magnitudes(widened(given)), summed);
  return finished_for_matrices(ord > 0 ? largest(candidates) : smallest("matrix_norm", candidates, shape(given)), given,
                               keepdims);
}

Tensor linalg::matrix_rank(const Tensor& a, const OptionalTensor& rtol) {
  const Operand matrices = widened(without_gradient(read_matrices("matrix_rank", a)));
  const Operand values = singular_values("matrix_rank", matrices);
  const Operand least =
      product(largest(values), tolerances("matrix_rank", matrices, rtol.is_given() ? &rtol : nullptr));
  return result(over_last(Op::reduce_sum, cast(map(Op::less, as_column(least), values), i64)), false);
}

}  // namespace graph
