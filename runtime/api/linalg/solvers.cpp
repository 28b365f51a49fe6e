// Systems of equations, inverses and powers.
#include "api/linalg/arguments.h"
#include "graph/linalg.hpp"

namespace graph {

using namespace ops;
using namespace autodiff;

namespace {

/// Its matrices are square, and one of their sides is fixed if the other or that of `b` is.
System square_system(const char* op, const Operand& a, const Operand& b) {
  System system(op, as_square(op, a), b);
  const Dim side = rows_of(system.matrices);
  system.matrices =
      conformed(system.matrices, detail::with_dimension(shape(system.matrices), rank(system.matrices) - 1, side));
  return system;
}

System real_square_system(const char* op, const Tensor& a, const Tensor& b) {
  const Operand matrices = read(a, op), sides = read(b, op);
  require_real(op, matrices);
  require_real(op, sides);
  return square_system(op, matrices, sides);
}

Operand identities(const Operand& model) {
  return broadcast(beside(cast(on_diagonal(model), dtype(model)), model), shape(model));
}

Operand inverse(const char* op, const Operand& given) {
  const Operand a = as_floating(as_square(op, given));
  return with_weakness(checked_solution(op, a, identities(a), shape(a)), a.weak);
}

/// Of matrices that are not narrow.
Operand pseudo_inverse(const char* op, const Operand& a, const OptionalTensor& rtol) {
  static const Op kPinv = ir::op_named("pinv");
  const Operand least = tolerances(op, a, rtol.is_given() ? &rtol : nullptr);
  // The derivative costs less for tall matrices.
  Operand found =
      surely(is_less(rows_of(a), columns_of(a))) ? transposed(map(kPinv, transposed(a), least)) : map(kPinv, a, least);
  require_converged(op, found, shape(a));
  return found;
}

}  // namespace

Tensor solve(const Tensor& a, const Tensor& b) {
  if (is_split(a, b)) return by_case(solve, a, b);
  const Operand given = read(a, "solve");
  const System system = square_system("solve", given, read(b, "solve"));
  return system.finish(checked_solution("solve", system.matrices, system.sides, shape(given)));
}

Tensor linalg::inv(const Tensor& a) { return detail::make_tensor(inverse("inv", read(a, "inv"))); }

Tensor linalg::pinv(const Tensor& a, const OptionalTensor& rtol) {
  const Operand given = read_matrices("pinv", a), wide = cast(given, detail::computed_as(dtype(given)));
  return result(cast(pseudo_inverse("pinv", wide, rtol), dtype(given)), given.weak);
}

Tensor linalg::lstsq(const Tensor& a, const Tensor& b, const OptionalTensor& rtol) {
  const Operand matrices = as_matrices("lstsq", read(a, "lstsq")), sides = read(b, "lstsq");
  require_real("lstsq", matrices);
  require_real("lstsq", sides);
  const System system("lstsq", matrices, sides);
  const Operand inverse = pseudo_inverse("lstsq", system.matrices, rtol), first = matrix_product(inverse, system.sides);
  // A step of refinement adds nothing but for rounding, which the product with an inverse has magnified.
  const Operand residual = map(Op::subtract, system.sides, matrix_product(system.matrices, first));
  return system.finish(map(Op::add, first, matrix_product(inverse, residual)));
}

Tensor linalg::solve_triangular(const Tensor& a, const Tensor& b, bool lower) {
  const System system = real_square_system("solve_triangular", a, b);
  require_regular("solve_triangular", system.matrices, read_shape(a, "solve_triangular"));
  return system.finish((lower ? solved_lower : solved_upper)(system.matrices, system.sides));
}

Tensor linalg::cholesky_solve(const Tensor& l, const Tensor& b) {
  const System system = real_square_system("cholesky_solve", l, b);
  require_regular("cholesky_solve", system.matrices, read_shape(l, "cholesky_solve"));
  return system.finish(solved_upper(transposed(system.matrices), solved_lower(system.matrices, system.sides)));
}

Tensor linalg::lu_solve(const LuFactors& factors, const Tensor& b) {
  const System system = real_square_system("lu_solve", factors.lu, b);
  const Dims given = read_shape(factors.lu, "lu_solve"), wanted = detail::without_axis(given, given.size() - 1);
  const Operand pivots = read(factors.pivots, "lu_solve");
  require_sizes(both(constant(is_integer(dtype(pivots)), boolean), are_equal(shape(pivots), wanted)),
                "lu_solve: factors of shape ", given, " need integer pivots of shape ", wanted, ", but got ",
                dtype(pivots), shape(pivots));
  const Operand exchanges = conformed(cast(pivots, i64), wanted);
  const Operand is_row = map(Op::bit_and, map(Op::less_equal, constant(0, i64), exchanges),
                             map(Op::less, exchanges, value_of(wanted.back())));
  require(reduce_all(Op::reduce_min, is_row), "lu_solve: a pivot is out of range for factors of shape ", given);
  require_regular("lu_solve", system.matrices, given);
  const Dims each_row = detail::without_axis(shape(system.sides), rank(system.sides) - 1);
  const Operand order =
      conformed(pivoted_rows(exchanges), detail::with_dimension(wanted, wanted.size() - 1, each_row.back()));
  const Operand sides = rows_in_order(system.sides, spread(order, each_row));
  return system.finish(solved_upper(system.matrices, solved_lower(unit_lower(system.matrices), sides)));
}

Tensor linalg::matrix_power(const Tensor& a, HostInt n) {
  const Operand given = as_number(as_square("matrix_power", read(a, "matrix_power")));
  if (n == 0) return result(identities(given), given.weak);
  Operand base = n < 0 ? inverse("matrix_power", given) : given, power;
  for (std::int64_t rest = n; rest != 0; rest /= 2) {
    if (rest != n) base = matrix_product(base, base);
    if (rest % 2 != 0) power = is_absent(power) ? base : matrix_product(power, base);
  }
  return result(power, given.weak);
}

}  // namespace graph
