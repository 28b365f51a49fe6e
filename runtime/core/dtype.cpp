#include "graph/dtype.hpp"

#include <array>
#include <ostream>

namespace graph {

std::string_view dtype_name(DType dtype) {
  static constexpr std::array<std::string_view, 8> kNames{"boolean", "u8", "i32", "u32", "i64", "u64", "f32", "f64"};
  return kNames.at(static_cast<std::size_t>(dtype));
}

std::ostream& operator<<(std::ostream& out, DType dtype) { return out << dtype_name(dtype); }

}  // namespace graph
