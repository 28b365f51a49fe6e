#include "formats/npy.h"

#include <algorithm>

#include "formats/npy_header.h"
#include "graph/io.hpp"
#include "graph/ops.hpp"
#include "operands/operand.h"

namespace graph {
namespace {

/// Turns the bytes of a file into this machine's elements.
void normalise(detail::Array& array, std::endian byte_order) {
  auto* const first = array.as_mutable<std::uint8_t>();
  auto* const last = first + array.bytes();
  const std::size_t width = dtype_size(detail::real_dtype(array.dtype()));
  // NumPy takes any byte but 0 for true.
  if (array.dtype() == boolean) std::replace_if(first, last, [](std::uint8_t byte) { return byte > 1; }, 1);
  if (byte_order == std::endian::native) return;
  for (std::uint8_t* element = first; element != last; element += width) std::reverse(element, element + width);
}

}  // namespace

Tensor io::read_npy(InputFile& file) {
  const auto [type, byte_order, fortran_order] = read_npy_header(file);
  detail::require_valid_shape(std::string_view(file.prefix()).substr(0, file.prefix().size() - 2), type.shape);
  const std::uint64_t bytes = static_cast<std::uint64_t>(type.shape.elements()) * dtype_size(type.dtype);
  if (bytes > file.remaining()) {
    file.reject("the file is truncated: ", type, " needs ", bytes, " bytes, but ", file.remaining(),
                " follow the header");
  }
  Shape stored = type.shape;
  if (fortran_order) std::ranges::reverse(stored);
  detail::Array array(type.dtype, stored);
  file.read(array.mutable_data(), array.bytes());
  normalise(array, byte_order);
  const Tensor loaded = detail::tensor_of(std::move(array));
  return fortran_order ? transpose(loaded) : loaded;
}

Tensor load_npy(const std::string& path) {
  io::InputFile file("load_npy", path);
  return io::read_npy(file);
}

void save_npy(const std::string& path, const Tensor& x) {
  const detail::Array array = ops::on_host("save_npy", detail::read(x, "save_npy"));
  io::replace_file("save_npy", path,
                   {io::npy_header("save_npy", ir::type_of(array)), {array.as<char>(), array.bytes()}});
}

}  // namespace graph
