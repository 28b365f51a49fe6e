// The simulated GPU's queue and its errors. Work runs only when the host waits, so a read that comes too soon shows.
#pragma once

#include <cuda.h>

#include <functional>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

#include "cuda/stand_in/controls.h"

namespace stand_in {

/// A broken rule. `cuGetErrorString` gives its text.
struct Fault : std::runtime_error {
  Fault(CUresult code, const std::string& text) : std::runtime_error(text), result(code) {}
  CUresult result;
};

inline void require(bool holds, const char* otherwise, CUresult result = CUDA_ERROR_INVALID_VALUE) {
  if (!holds) throw Fault(result, otherwise);
}

/// Runs one of the driver's functions that need a context, alone.
CUresult call(const std::function<void()>& body);

void enqueue(std::function<void()> work);
/// Throws the first fault of the work that was queued, and drops the rest.
void drain();

/// Whether `STAND_IN_LACKS` is this.
bool lacks(std::string_view what);

inline Controls& controls() { return *stand_in_controls(); }

}  // namespace stand_in

struct CUstream_st {
  CUgraph capture = nullptr;
};
