#include "backends/cuda/driver/context.h"

#include <algorithm>

#include "backends/cuda/driver/library.h"
#include "backends/cuda/driver/lifetime.h"
#include "backends/gpu_number.h"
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

Gpu open_gpu(int number) {
  int count = 0;
  check(driver().device_count(&count), "count the GPUs");
  if (number < 0 || number >= count)
    unavailable(detail::concatenate("there is no GPU ", number, " among the ", count, " that the driver lists"));
  CUdevice device = 0;
  check(driver().device_at(&device, number), "find a GPU");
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
  gpu.multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  gpu.cooperates =
      attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) != 0 && attribute(CU_DEVICE_ATTRIBUTE_MPS_ENABLED) == 0;
  check(driver().retain_context(&gpu.context, device), "open the GPU");
  check(driver().push_context(gpu.context), "open the GPU");
  const CUresult made = driver().create_stream(&gpu.stream, CU_STREAM_NON_BLOCKING);
  gpu.has_conditional_nodes = made == CUDA_SUCCESS && probe_conditional_nodes(gpu.context);
  driver().pop_context(nullptr);
  check(made, "create a stream");
  note_driver_started();
  return gpu;
}

}  // namespace

const Gpu& the_gpu() {
  static const Gpu kGpu = [] {
    Gpu gpu;
    open_chosen_gpu([&](int number) { gpu = open_gpu(number); });
    return gpu;
  }();
  return kGpu;
}

Current::Current() {
  require_driver();
  check(driver().push_context(the_gpu().context), "use the GPU from this thread");
}

Current::~Current() { driver().pop_context(nullptr); }

Grid grid_for(std::int64_t items) {
  const std::int64_t warps = std::max<std::int64_t>((items + kWarpThreads - 1) / kWarpThreads, 1);
  return {static_cast<unsigned>(std::clamp<std::int64_t>((items + kThreads - 1) / kThreads, 1, kMostBlocks)),
          static_cast<unsigned>(std::min(kThreads, warps * kWarpThreads))};
}

Grid block_each(std::int64_t pieces, std::int64_t items) {
  return {static_cast<unsigned>(std::min(pieces, kMostBlocks)), grid_for(items).threads};
}

Grid resident(CUfunction kernel, Grid wanted) {
  // More would only make each barrier slower.
  constexpr int kMostOnEach = 2;
  int on_each = 0;
  check(driver().occupancy(&on_each, kernel, static_cast<int>(wanted.threads), 0), "size a kernel");
  wanted.blocks = std::min<unsigned>(wanted.blocks, std::min(on_each, kMostOnEach) * the_gpu().multiprocessors);
  return wanted;
}

void launch(CUfunction kernel, Grid grid, const void* parameter) {
  void* parameters = const_cast<void*>(parameter);
  const auto [blocks, threads, is_cooperative] = grid;
  check(is_cooperative
            ? driver().launch_cooperative(kernel, blocks, 1, 1, threads, 1, 1, 0, the_gpu().stream, &parameters)
            : driver().launch_kernel(kernel, blocks, 1, 1, threads, 1, 1, 0, the_gpu().stream, &parameters, nullptr),
        "launch a kernel");
}

void wait_for_gpu() { check(driver().synchronise(the_gpu().stream), "run a kernel"); }

}  // namespace graph::backends::gpu
