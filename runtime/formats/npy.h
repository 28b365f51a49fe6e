#pragma once

#include "formats/file.h"
#include "graph/tensor.hpp"

namespace graph::io {

/// Reads a header and its elements. Anything after those is left unread.
Tensor read_npy(InputFile& file);

}  // namespace graph::io
