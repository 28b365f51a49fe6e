// What NVRTC builds in, for the host's compiler. Its thread sanitizer's calls go to the stand-in, so that each load and
// store is checked.
#define UNCHECKED __attribute__((disable_sanitizer_instrumentation))
#define HOOK extern "C" UNCHECKED __attribute__((used, visibility("hidden")))

extern "C" __attribute__((weak, visibility("hidden"))) char __ehdr_start[], _end[], __start_shared[], __stop_shared[];
extern "C" {
stand_in::Hooks hooks{nullptr, nullptr, nullptr,      nullptr, nullptr,        {},           {},
                      {},      {},      __ehdr_start, _end,    __start_shared, __stop_shared};
}

#define ACCESSES(bytes)                                                                             \
  HOOK void __tsan_read##bytes(void* at) { hooks.access(at, bytes, bytes > 8 ? 8 : bytes, false); } \
  HOOK void __tsan_write##bytes(void* at) { hooks.access(at, bytes, bytes > 8 ? 8 : bytes, true); } \
  HOOK void __tsan_unaligned_read##bytes(void* at) { hooks.access(at, bytes, 1, false); }           \
  HOOK void __tsan_unaligned_write##bytes(void* at) { hooks.access(at, bytes, 1, true); }
ACCESSES(1)
ACCESSES(2)
ACCESSES(4) ACCESSES(8) ACCESSES(16)

    HOOK void __tsan_init() {}
HOOK void* __tsan_memmove(void* to, const void* from, unsigned long bytes) {
  hooks.access(from, bytes, 1, false);
  hooks.access(to, bytes, 1, true);
  return __builtin_memmove(to, from, bytes);
}
HOOK void* __tsan_memcpy(void* to, const void* from, unsigned long bytes) { return __tsan_memmove(to, from, bytes); }
HOOK void* __tsan_memset(void* to, int byte, unsigned long bytes) {
  hooks.access(to, bytes, 1, true);
  return __builtin_memset(to, byte, bytes);
}

#define __global__
#define __device__
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(threads)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static __attribute__((section("shared")))
#define threadIdx hooks.thread
#define blockIdx hooks.block
#define blockDim hooks.threads
#define gridDim hooks.blocks
#define __syncthreads() hooks.barrier(__LINE__)
#define grid_barrier(counter) hooks.grid_barrier(counter, __LINE__)
#define __shfl_sync hooks.shuffle
#define memcpy __builtin_memcpy

HOOK void cudaGraphSetConditional(unsigned long long handle, unsigned value) { hooks.set_conditional(handle, value); }

// Each function is libdevice's where the prefix says so, and else the host's.
#define FUNCTION(prefix, name, doubles, floats) \
  double name doubles asm(prefix #name);        \
  float name floats asm(prefix #name "f");
#define OF_ONE(prefix, name) FUNCTION(prefix, name, (double), (float))
#define OF_TWO(prefix, name) FUNCTION(prefix, name, (double, double), (float, float))
OF_ONE("libdevice_", acos);
OF_ONE("libdevice_", acosh);
OF_ONE("libdevice_", asin);
OF_ONE("libdevice_", asinh);
OF_ONE("libdevice_", atan);
OF_ONE("libdevice_", atanh);
OF_ONE("libdevice_", cbrt);
OF_ONE("libdevice_", cosh);
OF_ONE("libdevice_", erf);
OF_ONE("libdevice_", erfc);
OF_ONE("libdevice_", exp);
OF_ONE("libdevice_", exp2);
OF_ONE("libdevice_", exp10);
OF_ONE("libdevice_", expm1);
OF_ONE("libdevice_", log);
OF_ONE("libdevice_", log10);
OF_ONE("libdevice_", log1p);
OF_ONE("libdevice_", log2);
OF_ONE("libdevice_", sinh);
OF_ONE("libdevice_", tanh);
OF_TWO("libdevice_", atan2);
OF_TWO("libdevice_", hypot);
OF_TWO("libdevice_", pow);
OF_ONE("", ceil);
OF_ONE("", cos);
OF_ONE("", fabs);
OF_ONE("", floor);
OF_ONE("", lgamma);
OF_ONE("", logb);
OF_ONE("", nearbyint);
OF_ONE("", rint);
OF_ONE("", round);
OF_ONE("", sin);
OF_ONE("", sqrt);
OF_ONE("", tan);
OF_ONE("", tgamma);
OF_ONE("", trunc);
OF_TWO("", copysign);
OF_TWO("", fdim);
OF_TWO("", fmax);
OF_TWO("", fmin);
OF_TWO("", fmod);
OF_TWO("", nextafter);
OF_TWO("", remainder);
FUNCTION("", fma, (double, double, double), (float, float, float));
FUNCTION("", frexp, (double, int*), (float, int*));
FUNCTION("", ldexp, (double, int), (float, int));

template <auto kKernel>
                        struct Kernel;

template <class Parameter, void (*kKernel)(Parameter)>
struct Kernel<kKernel> {
  UNCHECKED static void run(const void* parameter) { kKernel(*static_cast<const Parameter*>(parameter)); }
  static constexpr stand_in::Entry kEntry{run, sizeof(Parameter)};
};
