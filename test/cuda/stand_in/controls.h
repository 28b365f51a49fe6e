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
  int gpu = -1;             ///< The number of the one that was opened, of two.
  int multiprocessors = 3;  ///< Each holds one block of a cooperative kernel.
  /// If it is set, it gets each kernel's parameter, and no kernel, product or conditional node's body runs. Pinned
  /// memory then starts as zeros.
  void (*instead_of_work)(const void* parameter, std::size_t bytes) = nullptr;
};

}  // namespace stand_in

extern "C" stand_in::Controls* stand_in_controls();
