#pragma once

#include <cstdint>
#include <iosfwd>

namespace graph {

enum class Device : std::uint32_t { cpu, cuda };
inline constexpr Device cpu = Device::cpu, cuda = Device::cuda;
std::ostream& operator<<(std::ostream& out, Device device);

}  // namespace graph
