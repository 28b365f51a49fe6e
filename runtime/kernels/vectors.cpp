#include "kernels/vectors.h"

#include <cstdlib>
#include <string_view>

namespace graph::kernels {
namespace {

int find_vector_bytes() {
#if defined(__x86_64__)
  const char* cpu = std::getenv("GRAPH_JIT_CPU");
  if (cpu != nullptr && std::string_view(cpu) == "x86-64") return 16;
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 16;
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return has_avx512 ? 64 : 32;
#else
  return 16;
#endif
}

}  // namespace

int vector_bytes() {
  static const int kBytes = find_vector_bytes();
  return kBytes;
}

}  // namespace graph::kernels
