// In place of a cubin, the stand-in has this header and then a shared library for the host.
#pragma once

#include <cstdint>

namespace stand_in {

struct ImageHeader {
  std::uint64_t magic = 0x6e692d646e617473;
  std::uint64_t bytes = 0;
};

/// In front of a kernel's name, it is the symbol of its `Entry`.
inline constexpr const char* kEntryPrefix = "entry_of_";

}  // namespace stand_in
