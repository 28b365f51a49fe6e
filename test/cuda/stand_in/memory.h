// The simulated GPU's memory. It starts as poison, and the host's code crashes if it touches it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace stand_in {

inline constexpr unsigned char kPoison = 0xcd;

/// Who last wrote and read a byte, and in which stretch between barriers.
struct History {
  std::uint32_t written_at = 0, read_at = 0;
  std::uint16_t writer = 0, reader = 0;
};

/// One allocation that kernels may use.
struct Region {
  bool holds(const void* address, std::size_t count) const {
    const auto offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(begin);
    return offset < bytes && count <= bytes - offset;
  }

  char* begin = nullptr;
  std::size_t bytes = 0;
  bool is_pinned = false;
  std::vector<History> histories{};  ///< Made when a kernel first comes.
};

/// Null unless one allocation holds all of those bytes.
Region* find_region(const void* address, std::size_t bytes);
void require_on_device(const void* address, std::size_t bytes);

/// While it lives, the device's memory can be touched.
struct OpenMemory {
  OpenMemory();
  OpenMemory(const OpenMemory&) = delete;
  OpenMemory& operator=(const OpenMemory&) = delete;
  ~OpenMemory();
};

}  // namespace stand_in
