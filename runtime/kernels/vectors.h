// The library is built for the oldest CPU of its family. These run a loop that the compiler has also vectorised for
// newer ones. The loop's body takes the width in bytes, as a type, and all that it calls must be inlined.
#pragma once

#include <type_traits>

// For a function or a lambda that such a body calls.
#define GRAPH_IN_LOOP __attribute__((always_inline))

// In front of a loop whose rows may be a vector or two long. Unrolled, it would leave those to its scalar tail.
#if defined(__clang__)
#define GRAPH_OFTEN_SHORT _Pragma("clang loop interleave_count(1) unroll(disable)")
#else
#define GRAPH_OFTEN_SHORT
#endif

namespace graph::kernels {

template <int kBytes>
using Width = std::integral_constant<int, kBytes>;

template <class T, int kBytes>
struct VectorOf {
  using Type [[gnu::vector_size(kBytes)]] = T;
};
template <class T, int kBytes>
using Vector = typename VectorOf<T, kBytes>::Type;

/// 16, 32 or 64: what this CPU has, but 16 where `GRAPH_JIT_CPU` asks for the oldest.
int vector_bytes();

#if defined(__x86_64__)
template <class Body>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_avx2(const Body& body) {
  body(Width<32>{});
}

template <class Body>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,avx2,fma"), gnu::flatten]] void with_avx512(const Body& body) {
  body(Width<64>{});
}
#endif

template <int kBytes, class Body>
void with_vectors(const Body& body) {
#if defined(__x86_64__)
  if constexpr (kBytes == 64) return with_avx512(body);
  if constexpr (kBytes == 32) return with_avx2(body);
#endif
  if constexpr (kBytes == 16) body(Width<16>{});
}

/// Only passes the width, for work that must know it before it gets to `with_vectors`.
template <int kMostBytes = 64, class Body>
auto at_vector_width(const Body& body) {
#if defined(__x86_64__)
  if constexpr (kMostBytes >= 64) {
    if (vector_bytes() >= 64) return body(Width<64>{});
  }
  if constexpr (kMostBytes >= 32) {
    if (vector_bytes() >= 32) return body(Width<32>{});
  }
#endif
  return body(Width<16>{});
}

/// Loops that wait for memory gain nothing from the widest vectors, and pass a lower `kMostBytes`.
template <int kMostBytes = 64, class Body>
void with_wide_vectors(const Body& body) {
  at_vector_width<kMostBytes>([&](auto bytes) { with_vectors<bytes()>(body); });
}

}  // namespace graph::kernels
