#pragma once

#include <cuda.h>

#include <functional>

namespace stand_in {

/// Adds a node after the last of a stream's capture.
void capture(CUstream stream, CUgraphNodeType type, std::function<void()> work);

}  // namespace stand_in
