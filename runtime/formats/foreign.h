#pragma once

#include "graph/detail/foreign.hpp"

namespace graph::detail {

DType stored_dtype(Encoding encoding);

/// The elements in an array of their own. A narrow dtype is widened.
Array copy_of_elements(const Foreign& foreign);

/// Throws while a graph is traced, which would keep what the memory held then and miss later changes.
void require_no_trace(const char* op);

}  // namespace graph::detail
