#include "backends/cuda/driver/driver.h"

#include <type_traits>

#include "backends/cuda/driver/library.h"
#include "core/raise.h"

namespace graph::backends::gpu {
namespace {

using detail::concatenate;

constexpr int kLeastVersion = 13000;

void initialise(const Library& library) {
  const CUresult result = library.find<std::remove_pointer_t<PFN_cuInit_v2000>>("cuInit")(0);
  if (result == CUDA_ERROR_STUB_LIBRARY) unavailable("libcuda.so.1 is the toolkit's stub, and not NVIDIA's driver");
  if (result == CUDA_ERROR_NO_DEVICE) unavailable("the NVIDIA driver finds no GPU");
  if (result != CUDA_SUCCESS) unavailable(concatenate("the NVIDIA driver fails to start, with error ", result));
  int version = 0;
  library.find<std::remove_pointer_t<PFN_cuDriverGetVersion_v2020>>("cuDriverGetVersion")(&version);
  if (version < kLeastVersion) {
    unavailable(concatenate("the NVIDIA driver is for CUDA ", version / 1000, '.', version % 1000 / 10,
                            ", and one for CUDA 13 is needed"));
  }
}

Driver load_driver() {
  const Library library("libcuda.so.1", "the NVIDIA driver");
  initialise(library);
  const auto look_up = library.find<std::remove_pointer_t<PFN_cuGetProcAddress_v12000>>("cuGetProcAddress_v2");
  const auto find = [&](const char* name, int version) {
    void* address = nullptr;
    // It may succeed and give nothing.
    look_up(name, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
    if (address == nullptr) unavailable(concatenate("the NVIDIA driver lacks ", name));
    return address;
  };
#define GRAPH_FIND(name, version, member) reinterpret_cast<PFN_##name##_v##version>(find(#name, version)),
  return {GRAPH_CUDA_FUNCTIONS(GRAPH_FIND)};
#undef GRAPH_FIND
}

}  // namespace

const Driver& driver() {
  static const Driver kDriver = load_driver();
  return kDriver;
}

void check(CUresult result, const char* doing) {
  if (result == CUDA_SUCCESS) return;
  const char* text = nullptr;
  driver().error_string(result, &text);
  detail::raise("cuda failed to ", doing, ": ", text != nullptr ? text : "unknown error", " (", result, ')');
}

}  // namespace graph::backends::gpu
