// Parts of a tensor that indices pick: checking the indices, reading the part and writing it.
#pragma once

#include <cstdint>
#include <vector>

#include "operands/sizes.h"

namespace graph::ops {

/// One act of indexing.
struct IndexStep {
  enum class Kind : std::uint8_t {
    position,  ///< A scalar index, which removes the axis.
    window,    ///< `length` positions from a scalar start.
    gather,    ///< A tensor of indices, whose axes replace the axis.
    // These pick every element.
    flip,
    reshape,
    transpose,
  };

  Kind kind;
  Dims whole{};  ///< The shape that is indexed.
  int axis = 0;
  Operand index{};  ///< `i64`, counted from the front.
  Dim length = 1;
  Operand mask{};  ///< If a gather's indices are where a vector of booleans is true.
  Dims part{};     ///< Of a reshape.
  Shape order{};   ///< Of a transpose.
};

}  // namespace graph::ops

namespace graph::detail {

struct IndexedPart {
  Tensor* root;
  std::vector<ops::IndexStep> steps;
  /// In place of a root: the list, and the `i64` position in it, of the tensor that the steps start from.
  TensorList* list = nullptr;
  ops::Operand position{};
};

}  // namespace graph::detail

namespace graph::ops {

/// Integer indices into one axis of a shape, as `i64` from the front. Requires them to be in range.
Operand checked_indices(const char* op, const Operand& indices, const Dims& whole, int axis);

/// A scalar integer index, from the front of `size` positions, and whether it is below `limit` there.
std::pair<Operand, Operand> locate(const char* op, const Operand& index, Dim size, Dim limit);

/// The bound as it was given, so even an open one may be negative. `role` names it in errors.
Dim given_bound(const char* op, const char* role, WindowBound bound);

IndexStep index_step(const char* op, const Dims& whole, std::int64_t axis, const Operand& index);
IndexStep window_step(const char* op, const Dims& whole, std::int64_t axis, const Operand& start,
                      WindowBound given_length);

Dims part_shape(const IndexStep& step);
/// The part, as weak as `x`.
Operand read_part(const Operand& x, const IndexStep& step);
Operand read_part(Operand x, std::span<const IndexStep> steps);
Tensor take_part(const char* op, const Tensor& x, std::int64_t axis, const Tensor& index);
Tensor take_window(const char* op, const Tensor& x, std::int64_t axis, const Tensor& start, WindowBound length);

/// The value in the part's dtype, weakness and shape.
Operand fit_to_part(const Operand& value, const Operand& part);
/// Runs an `update`, `scatter` or `scatter_add` on a tensor, which is its first operand and left out of `operands`.
void edit_in_place(Tensor& root, Op op, int axis, std::span<Operand> operands);
/// Whether a value of that rank is the same for all that the last step picks by a mask. It is then written as it is,
/// without counting them.
bool fills_mask(std::span<const IndexStep> steps, std::size_t value_rank);
/// Writes a fitted value, or one that fills a mask, into the root: in place when nothing shares its elements.
void write_part(const detail::IndexedPart& place, const Operand& value);

}  // namespace graph::ops
