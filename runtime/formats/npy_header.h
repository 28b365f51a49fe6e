// The part of a `.npy` file before its elements.
#pragma once

#include <bit>
#include <string>
#include <string_view>

#include "formats/file.h"
#include "ir/type.h"

namespace graph::io {

struct NpyHeader {
  ir::Type type;
  std::endian byte_order = std::endian::native;
  bool fortran_order = false;
};

/// Reads versions 1 to 3, and leaves the file at the first element.
NpyHeader read_npy_header(InputFile& file);

/// The bytes that NumPy writes before row-major elements in this machine's byte order.
std::string npy_header(std::string_view op, const ir::Type& type);

}  // namespace graph::io
