#include "graph/dtype.hpp"

#include <ostream>

#include "core/raise.h"

namespace graph {

std::string_view dtype_name(DType dtype) { return detail::kDTypes.at(static_cast<std::size_t>(dtype)).name; }

std::ostream& operator<<(std::ostream& out, DType dtype) { return out << dtype_name(dtype); }

void detail::fail_as_complex(DType dtype) { raise("expected real numbers, but got ", dtype); }

}  // namespace graph
