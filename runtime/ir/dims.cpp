#include "ir/dims.h"

#include "graph/error.hpp"

namespace graph::ir {

std::int64_t Dim::fail_as_open() { throw InternalError("an open dimension is taken for a number"); }

std::ostream& operator<<(std::ostream& out, Dim dimension) {
  return dimension.is_open() ? out << '?' : out << dimension.fixed();
}

}  // namespace graph::ir
