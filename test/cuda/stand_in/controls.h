// What a test may ask of the stand-in, through `stand_in_controls()`.
#pragma once

#include <cstddef>

namespace stand_in {

struct Controls {
  long launches = 0;     ///< Of kernels, graphs and products.
  long waits = 0;        ///< Calls that block until the device is done.
  long copies = 0;       ///< To, from and on the device.
  long allocations = 0;  ///< Of the device's memory and of pinned memory.
  long compilations = 0;
  std::size_t memory_in_use = 0;
  std::size_t memory_limit = std::size_t{2} << 30;
};

}  // namespace stand_in

extern "C" stand_in::Controls* stand_in_controls();
