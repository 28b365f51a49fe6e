#include "backends/cuda/driver/context.h"

#include <algorithm>

#include "backends/cuda/driver/library.h"
#include "core/raise.h"

namespace graph::backends::gpu {
namespace {

constexpr int kLeastArchitecture = 75;
constexpr std::int64_t kThreads = 256, kMostBlocks = 4096, kWarpThreads = 32;

bool probe_conditional_nodes(CUcontext context) {
  CUgraph graph = nullptr;
  check(driver().create_graph(&graph, 0), "create a graph");
  CUgraphConditionalHandle handle = 0;
  const CUresult result = driver().new_handle(&handle, graph, context, 0, 0);
  driver().destroy_graph(graph);
  return result == CUDA_SUCCESS;
}

Gpu open_gpu() {
  CUdevice device = 0;
  check(driver().device_at(&device, 0), "find a GPU");
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    check(driver().device_attribute(&value, which, device), "describe the GPU");
    return value;
  };
  Gpu gpu;
  gpu.architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                     attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  if (gpu.architecture < kLeastArchitecture) {
    unavailable(detail::concatenate("the GPU is sm_", gpu.architecture, ", and CUDA 13 needs sm_75 or later"));
  }
  check(driver().retain_context(&gpu.context, device), "open the GPU");
  check(driver().push_context(gpu.context), "open the GPU");
  const CUresult made = driver().create_stream(&gpu.stream, CU_STREAM_NON_BLOCKING);
  gpu.has_conditional_nodes = made == CUDA_SUCCESS && probe_conditional_nodes(gpu.context);
  driver().pop_context(nullptr);
  check(made, "create a stream");
  return gpu;
}

}  // namespace

const Gpu& the_gpu() {
  static const Gpu kGpu = open_gpu();
  return kGpu;
}

Current::Current() { check(driver().push_context(the_gpu().context), "use the GPU from this thread"); }

Current::~Current() { driver().pop_context(nullptr); }

Grid grid_for(std::int64_t items) {
  const std::int64_t warps = std::max<std::int64_t>((items + kWarpThreads - 1) / kWarpThreads, 1);
  return {static_cast<unsigned>(std::clamp<std::int64_t>((items + kThreads - 1) / kThreads, 1, kMostBlocks)),
          static_cast<unsigned>(std::min(kThreads, warps * kWarpThreads))};
}

Grid block_each(std::int64_t pieces, std::int64_t items) {
  return {static_cast<unsigned>(std::min(pieces, kMostBlocks)), grid_for(items).threads};
}

void launch(CUfunction kernel, Grid grid, const void* parameter) {
  void* parameters = const_cast<void*>(parameter);
  check(
      driver().launch_kernel(kernel, grid.blocks, 1, 1, grid.threads, 1, 1, 0, the_gpu().stream, &parameters, nullptr),
      "launch a kernel");
}

void wait_for_gpu() { check(driver().synchronise(the_gpu().stream), "run a kernel"); }

}  // namespace graph::backends::gpu
