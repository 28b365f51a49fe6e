// What every kernel uses.
#pragma once

#include "backends/cuda/device/shared.h"
#include "ops/kernels/scalar.h"

extern "C" __device__ void cudaGraphSetConditional(unsigned long long handle, unsigned value);

namespace graph::backends::gpu {

using namespace kernels;

using u8 = unsigned char;
using i32 = int;
using u32 = unsigned;
using i64 = long;
using u64 = unsigned long;
using f32 = float;
using f64 = double;

/// The threads that share a piece of work, as one of them sees it.
struct Team {
  Index first, stride;
  Index block, blocks;
};

inline Team whole_grid() {
  const Index block = blockIdx.x, blocks = gridDim.x, threads = blockDim.x;
  return {block * threads + static_cast<Index>(threadIdx.x), blocks * threads, block, blocks};
}

/// For work that each thread does by itself, on its own variables.
inline Team alone() { return {0, 1, 0, 1}; }

template <class T>
T from_bits(u64 bits) {
  T value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
T infinity() {
  return static_cast<T>(from_bits<f64>(0x7ff0000000000000));
}

template <class T>
T not_a_number() {
  return static_cast<T>(from_bits<f64>(0x7ff8000000000000));
}

inline Index clamped(i64 position, Index last) {
  return position < 0 ? 0 : position > last ? last : static_cast<Index>(position);
}

inline Index least(Index a, Index b) { return a < b ? a : b; }

}  // namespace graph::backends::gpu
