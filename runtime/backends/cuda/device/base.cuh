// What every kernel uses.
#pragma once

#include "backends/cuda/device/shared.h"
#include "kernels/scalar.h"

extern "C" __device__ void cudaGraphSetConditional(unsigned long long handle, unsigned value);

namespace graph::backends::gpu {

using namespace kernels;

using u8 = unsigned char;
using i8 = signed char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long;
using u64 = unsigned long;
using f32 = float;
using f64 = double;

/// The threads that share a piece of work, as one of them sees it. Loops over that work are not unrolled: they have few
/// trips, and unrolling them doubles the time to compile.
struct Team {
  Index first, stride;
  Index block, blocks;
};

/// Where the sizes are constants, most loops over a team's work compile to a test.
__forceinline__ Team whole_grid(Index blocks = gridDim.x, Index threads = blockDim.x) {
  const Index block = blocks > 1 ? blockIdx.x : 0, thread = threads > 1 ? threadIdx.x : 0;
  __builtin_assume(block >= 0 && block < blocks && thread >= 0 && thread < threads);
  return {block * threads + thread, blocks * threads, block, blocks};
}

/// The block that does a cooperative kernel's narrow work.
__forceinline__ Team first_block(Index threads) { return {static_cast<Index>(threadIdx.x), threads, 0, 1}; }

#ifdef __CUDACC_RTC__
/// Waits for all threads of a cooperative kernel. The additions of its blocks flip the counter's top bit, and no other.
__forceinline__ void grid_barrier(u32* counter) {
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    const u32 before = atomicAdd(counter, blockIdx.x == 0 ? 0x80000000U - (gridDim.x - 1) : 1U);
    while (((before ^ *static_cast<volatile u32*>(counter)) & 0x80000000U) == 0) {
    }
    __threadfence();
  }
  __syncthreads();
}
#endif

/// For work that each thread does by itself, on its own variables.
inline Team alone() { return {0, 1, 0, 1}; }

/// Bits that `From` lacks are zero.
template <class To, class From>
To same_bits(From x) {
  To value{};
  memcpy(&value, &x, sizeof value < sizeof x ? sizeof value : sizeof x);
  return value;
}

template <class T>
T from_bits(u64 bits) {
  return same_bits<T>(bits);
}

/// As the host's `BFloat16`.
struct bf16 {
  bf16() = default;
  template <class T>
  bf16(T value) {
    const float single = static_cast<float>(value);
    u32 whole;
    memcpy(&whole, &single, sizeof whole);
    bits = static_cast<unsigned short>((single != single ? whole | 0x400000U : whole + 0x7fffU + (whole >> 16U & 1U)) >> 16U);
  }
  operator float() const { return from_bits<float>(static_cast<u32>(bits) << 16U); }

  unsigned short bits;
};

/// As the host's `Float16`.
struct f16 {
  f16() = default;
  template <class T>
  f16(T value) {
    const u64 whole = same_bits<u64>(static_cast<f64>(value));
    const f64 size = from_bits<f64>(whole << 1U >> 1U);
    u64 rest = size != size ? 0x7e00U | (whole >> 42U & 0x3ffU) : 0x7c00U;
    if (size < 65520) {
      const u64 exponent = size < 0x1p-14 ? 1009 : whole << 1U >> 53U, power = (exponent + 42) << 52U;
      rest = ((exponent - 1009) << 10U) + (same_bits<u64>(size + from_bits<f64>(power)) - power);
    }
    bits = static_cast<u16>((whole >> 48U & 0x8000U) | rest);
  }
  operator float() const {
    const u32 rest = bits & 0x7fffU;
    const u32 size = rest < 0x400 ? same_bits<u32>(static_cast<f32>(rest) * 0x1p-24F)
                                  : (rest << 13U) + ((rest < 0x7c00 ? 112U : 224U) << 23U);
    return from_bits<f32>((bits & 0x8000U) << 16U | size);
  }

  u16 bits;
};

template <class T>
struct Parts {
  Parts() = default;
  Parts(T first, T second = 0) : real(first), imag(second) {}

  T real, imag;
};

using c64 = Parts<f32>;
using c128 = Parts<f64>;

template <class T>
inline constexpr bool kIsComplex = false;
template <class T>
inline constexpr bool kIsComplex<Parts<T>> = true;

struct Real {
  template <class T>
  T operator()(Parts<T> z) const {
    return z.real;
  }
};

struct Imag {
  template <class T>
  T operator()(Parts<T> z) const {
    return z.imag;
  }
};

struct Complex {
  template <class T>
  Parts<T> operator()(T real, T imag) const {
    return {real, imag};
  }
};

}  // namespace graph::backends::gpu

template <>
inline constexpr bool graph::kernels::kIsFloat<graph::backends::gpu::f16> = true;
template <>
inline constexpr bool graph::kernels::kIsFloat<graph::backends::gpu::bf16> = true;

namespace graph::backends::gpu {

template <class T>
T infinity() {
  return static_cast<T>(from_bits<f64>(0x7ff0000000000000));
}

template <class T>
T not_a_number() {
  return static_cast<T>(from_bits<f64>(0x7ff8000000000000));
}

/// Hides where a float comes from. Where a choice is between converted ones, LLVM takes it for a minimum or maximum and
/// turns its comparison round, which gives the other zero.
template <class T>
T fenced(T x) {
#ifdef __CUDACC_RTC__
  if constexpr (sizeof(T) == 4) {
    asm("" : "+f"(x));
  } else {
    asm("" : "+d"(x));
  }
#else
  asm("" : "+r"(x));
#endif
  return x;
}

inline Index clamped(i64 position, Index last) {
  return position < 0 ? 0 : position > last ? last : static_cast<Index>(position);
}

inline Index least(Index a, Index b) { return a < b ? a : b; }

}  // namespace graph::backends::gpu
