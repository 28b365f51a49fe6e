// The functions of the CUDA driver that the back end calls.
#pragma once

#include <cudaTypedefs.h>

// Each with the version of its signature. Later drivers give other signatures under the same names.
#define GRAPH_CUDA_FUNCTIONS(X)                                   \
  X(cuGetErrorString, 6000, error_string)                         \
  X(cuDeviceGetCount, 2000, device_count)                         \
  X(cuDeviceGet, 2000, device_at)                                 \
  X(cuDeviceGetAttribute, 2000, device_attribute)                 \
  X(cuDevicePrimaryCtxRetain, 7000, retain_context)               \
  X(cuCtxPushCurrent, 4000, push_context)                         \
  X(cuCtxPopCurrent, 4000, pop_context)                           \
  X(cuStreamCreate, 2000, create_stream)                          \
  X(cuStreamSynchronize, 2000, synchronise)                       \
  X(cuStreamBeginCapture, 10010, begin_capture)                   \
  X(cuStreamEndCapture, 10000, end_capture)                       \
  X(cuMemAlloc, 3020, allocate)                                   \
  X(cuMemFree, 3020, free)                                        \
  X(cuMemHostAlloc, 2020, allocate_pinned)                        \
  X(cuMemFreeHost, 2000, free_pinned)                             \
  X(cuPointerGetAttributes, 7000, describe_address)               \
  X(cuMemcpyHtoDAsync, 3020, upload)                              \
  X(cuMemcpyDtoHAsync, 3020, download)                            \
  X(cuMemcpyDtoDAsync, 3020, copy)                                \
  X(cuMemsetD8Async, 3020, fill)                                  \
  X(cuModuleLoadData, 2000, load_module)                          \
  X(cuModuleUnload, 2000, unload_module)                          \
  X(cuModuleGetFunction, 2000, find_function)                     \
  X(cuLaunchKernel, 4000, launch_kernel)                          \
  X(cuLaunchCooperativeKernel, 9000, launch_cooperative)          \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, 6050, occupancy) \
  X(cuGraphKernelNodeSetAttribute, 11000, set_attribute)          \
  X(cuGraphCreate, 10000, create_graph)                           \
  X(cuGraphDestroy, 10000, destroy_graph)                         \
  X(cuGraphAddNode, 12030, add_node)                              \
  X(cuGraphAddKernelNode, 12000, add_kernel_node)                 \
  X(cuGraphAddChildGraphNode, 10000, add_child_node)              \
  X(cuGraphConditionalHandleCreate, 12030, new_handle)            \
  X(cuGraphGetNodes, 10000, nodes_of)                             \
  X(cuGraphNodeGetType, 10000, type_of_node)                      \
  X(cuGraphInstantiateWithParams, 12000, instantiate)             \
  X(cuGraphLaunch, 10000, launch_graph)                           \
  X(cuGraphExecDestroy, 10000, destroy_executable)

namespace graph::backends::gpu {

struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration.
#define GRAPH_DECLARE(name, version, member) PFN_##name##_v##version member;
  GRAPH_CUDA_FUNCTIONS(GRAPH_DECLARE)
#undef GRAPH_DECLARE
};

/// Loaded and initialised on first use. Throws `Error` without a CUDA 13 driver or a GPU.
const Driver& driver();

/// Throws `Error` unless the call succeeded. `doing` is as in "failed to launch a kernel".
void check(CUresult result, const char* doing);

}  // namespace graph::backends::gpu
