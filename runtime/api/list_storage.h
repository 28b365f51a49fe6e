// A list's tensors as the rows of one, so that graphs and gradients need no type beside tensors.
#pragma once

#include "graph/list.hpp"
#include "operands/sizes.h"

namespace graph::ops {

/// The rows or the extents of a list that has none, and so no type yet. Where paths join, it takes any open type.
Operand blank();
bool is_blank(const Operand& x);

Dim size_of(const TensorList& list);

/// Whether the rows can take this tensor beside those that they hold.
bool can_hold(const TensorList& list, const Operand& x);
/// Puts it at a position below the list's size or, with `appends`, at that size. The list's size stays as it is.
void write_row(TensorList& list, const Operand& position, const Operand& x, bool appends);
Operand read_row(const TensorList& list, const Operand& position);
/// Requires the list to have tensors, of one shape.
Operand stacked_rows(const TensorList& list);

/// `list[position] = x`.
void replace_in(TensorList& list, const Tensor& position, const Tensor& x);

}  // namespace graph::ops
