// The part of a safetensors file before its elements: a length, and JSON that says where each tensor lies.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/file.h"
#include "graph/detail/foreign.hpp"

namespace graph::io {

struct SafetensorsEntry {
  std::string name;
  detail::Encoding encoding = detail::Encoding::f32;
  Shape shape{};
  std::int64_t begin = 0, end = 0;  ///< In bytes after the header.
};

/// Leaves the file at the first element. The entries have distinct names, and cover the rest of the file in order.
std::vector<SafetensorsEntry> read_safetensors_header(InputFile& file);

/// Padded so that the elements after it are aligned. Throws `Error` for what a reader would reject.
std::string safetensors_header(std::span<const SafetensorsEntry> entries);

}  // namespace graph::io
