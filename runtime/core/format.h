#pragma once

#include <iosfwd>

#include "graph/detail/array.hpp"

namespace graph::detail {

/// Writes nested lists of elements, each as the stream would write that number, in the stream's width.
void write_array(std::ostream& out, const Array& array);

/// Writes the character whose code the array's one element is.
void write_character(std::ostream& out, const Array& code);

}  // namespace graph::detail
