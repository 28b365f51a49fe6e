// A trace reads ahead of the program: all of a `const char*`, and pointers before the host calls that may set them.
#pragma once

#include <cstddef>

namespace graph::trace {

/// Whether a byte can be read without a fault. It takes a system call.
bool is_readable(const void* address);
/// The same, given that the byte before it can.
bool is_next_readable(const void* address);
/// The bytes up to and including the first NUL, or else up to the end of what can be read.
std::size_t readable_text(const char* text);

}  // namespace graph::trace
