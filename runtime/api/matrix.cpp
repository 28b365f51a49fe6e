#include "graph/detail/matrix.hpp"

#include <string>

#include "operands/sizes.h"

namespace graph::detail {

using namespace ops;

Tensor in_storage_order(const Tensor& x, const MatrixType& type) {
  const Operand value = without_gradient(read(x, "to_eigen"));
  const Dims given = shape(value);
  Dims sizes = given;
  Operand fits = constant(given.size() <= 2, boolean);
  if (given.size() == 2 && type.is_vector()) fits = either(are_equal(given[0], 1), are_equal(given[1], 1));
  if (given.size() != 2 || type.is_vector()) sizes = type.rows == 1 ? Dims{1, count(given)} : Dims{count(given), 1};
  const Shape wanted{type.rows, type.columns};
  for (std::size_t axis = 0; axis < wanted.size(); ++axis) {
    if (wanted[axis] == MatrixType::kDynamic) continue;
    fits = both(fits, are_equal(sizes[axis], wanted[axis]));
    sizes[axis] = wanted[axis];
  }
  const auto spelt = [](std::int64_t size) { return size == MatrixType::kDynamic ? "n" : std::to_string(size); };
  require_sizes(fits, "to_eigen: shape ", given, " does not fit a matrix of ", spelt(type.rows), " by ",
                spelt(type.columns));
  const Operand matrix = reshape(cast(value, type.dtype), sizes);
  return result(type.is_row_major ? matrix : transpose(matrix, {1, 0}), false);
}

}  // namespace graph::detail
