#pragma once

#include <cstdint>

namespace graph::test {

/// How often any thread of this process has asked the C library for memory.
std::int64_t allocations();

}  // namespace graph::test
