#pragma once

#include <cstdint>

namespace graph::kernels {

inline std::int64_t divide_up(std::int64_t value, std::int64_t divisor) { return (value + divisor - 1) / divisor; }

}  // namespace graph::kernels
