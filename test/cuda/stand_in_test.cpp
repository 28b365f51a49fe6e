// The stand-in is worth only what it refuses.
#include <cuda.h>
#include <nvrtc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "cuda/gpu.h"
#include "graph/detail/foreign.hpp"

namespace graph::test {
namespace {

using Catch::Matchers::ContainsSubstring;

#define NAME_OF(function) #function
#define CALL(function) reinterpret_cast<decltype(&function)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), NAME_OF(function)))

std::string fault_of(CUresult result) {
  const char* text = "";
  if (result != CUDA_SUCCESS) CALL(cuGetErrorString)(result, &text);
  return text;
}

class Session {
 public:
  Session() {
    stand_in_counts();
    CALL(cuInit)(0);
    CALL(cuDevicePrimaryCtxRetain)(&context_, 0);
    CALL(cuCtxPushCurrent)(context_);
    CALL(cuStreamCreate)(&stream_, 0);
    CALL(cuGraphCreate)(&graph, 0);
    CALL(cuMemAlloc)(&memory, 64 * sizeof(int));
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    CALL(cuMemFree)(memory);
    CALL(cuGraphDestroy)(graph);
    CALL(cuCtxPopCurrent)(nullptr);
  }

  /// Runs a body that has `int* data` and `i`, its thread, in blocks of 64.
  std::string fault_in_kernel(const std::string& body, unsigned blocks = 1, bool cooperates = false) {
    const std::string source =
        "#ifdef __CUDACC_RTC__\n#define grid_barrier(counter)\n#endif\n"
        "extern \"C\" __global__ void test(int* data) { const int i = threadIdx.x;\n" +
        body + "}";
    nvrtcProgram program = nullptr;
    CALL(nvrtcCreateProgram)(&program, source.c_str(), "", 0, nullptr, nullptr);
    const char* option = "--no-cache";
    if (CALL(nvrtcCompileProgram)(program, 1, &option) != NVRTC_SUCCESS) return "does not compile";
    std::size_t size = 0;
    CALL(nvrtcGetCUBINSize)(program, &size);
    std::string image(size, '\0');
    CALL(nvrtcGetCUBIN)(program, image.data());
    CALL(nvrtcDestroyProgram)(&program);
    CUmodule module = nullptr;
    CUfunction kernel = nullptr;
    CALL(cuModuleLoadData)(&module, image.data());
    CALL(cuModuleGetFunction)(&kernel, module, "test");
    void* parameters = &memory;
    CALL(cuMemsetD8Async)(memory, 0, 64 * sizeof(int), stream_);
    const CUresult result =
        cooperates ? CALL(cuLaunchCooperativeKernel)(kernel, blocks, 1, 1, 64, 1, 1, 0, stream_, &parameters)
                   : CALL(cuLaunchKernel)(kernel, blocks, 1, 1, 64, 1, 1, 0, stream_, &parameters, nullptr);
    return fault_of(result != CUDA_SUCCESS ? result : CALL(cuStreamSynchronize)(stream_));
  }

  CUgraphConditionalHandle new_handle() {
    CUgraphConditionalHandle handle = 0;
    CALL(cuGraphConditionalHandleCreate)(&handle, graph, context_, 0, 0);
    return handle;
  }

  std::string add_loop(CUgraph to, CUgraphConditionalHandle handle) {
    CUgraphNodeParams loop{};
    loop.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    loop.conditional = {handle, CU_GRAPH_COND_TYPE_WHILE, 1, nullptr, context_};
    const std::string fault = add(to, loop);
    if (fault.empty()) body = loop.conditional.phGraph_out[0];
    return fault;
  }

  static std::string add(CUgraph to, CUgraphNodeParams& parameters) {
    CUgraphNode node = nullptr;
    return fault_of(CALL(cuGraphAddNode)(&node, to, nullptr, nullptr, 0, &parameters));
  }

  std::string fault_in_graph() {
    CUgraphExec executable = nullptr;
    CUDA_GRAPH_INSTANTIATE_PARAMS outcome{};
    std::string fault = fault_of(CALL(cuGraphInstantiateWithParams)(&executable, graph, &outcome));
    if (!fault.empty()) return fault;
    CALL(cuGraphLaunch)(executable, stream_);
    fault = fault_of(CALL(cuStreamSynchronize)(stream_));
    CALL(cuGraphExecDestroy)(executable);
    return fault;
  }

  CUgraph graph = nullptr, body = nullptr;
  CUdeviceptr memory = 0;

 private:
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
};

TEST_CASE("the stand-in rejects a missing barrier, whichever thread comes first", "[stand-in]") {
  Session session;
  const std::string neighbour = GENERATE("(i + 1) % 64", "(i + 63) % 64");
  const std::string writes = "__shared__ int row[64]; row[i] = i;\n", reads = "data[i] = row[" + neighbour + "];";
  CHECK(session.fault_in_kernel(writes + "__syncthreads();\n" + reads).empty());
  CHECK_THAT(session.fault_in_kernel(writes + reads), ContainsSubstring("a barrier is missing"));
}

TEST_CASE("the stand-in rejects other wrong kernels", "[stand-in]") {
  Session session;
  CHECK_THAT(session.fault_in_kernel("data[i] = 1;", 2), ContainsSubstring("two blocks race"));
  CHECK_THAT(session.fault_in_kernel("data[i + 1] = 1;"), ContainsSubstring("outside the device's allocations"));
  CHECK_THAT(session.fault_in_kernel("if (i == 1) *(long*)(data + i) = 1;"), ContainsSubstring("misaligned"));
  CHECK_THAT(session.fault_in_kernel("if (i < 32) __syncthreads();"), ContainsSubstring("not all of a block"));
  CHECK_THAT(session.fault_in_kernel("if (i > 0) data[i] = __shfl_sync(~0U, 1U, 1);"),
             ContainsSubstring("not all of a warp"));
  // The host's compiler would take it.
  CHECK(session.fault_in_kernel("data[i] = __builtin_readcyclecounter();") == "does not compile");
}

TEST_CASE("the stand-in holds cooperative kernels to their rules", "[stand-in]") {
  Session session;
  const std::string writes = "if (i == 0) data[1 + blockIdx.x] = 1;\n", waits = "grid_barrier((unsigned*)data);\n",
                    reads = "if (i == 0) data[4 + blockIdx.x] = data[2 - blockIdx.x];";
  CHECK(session.fault_in_kernel(writes + waits + reads, 2, true).empty());
  CHECK_THAT(session.fault_in_kernel(writes + "__syncthreads();" + reads, 2, true),
             ContainsSubstring("two blocks race"));
  CHECK_THAT(session.fault_in_kernel(waits, 2), ContainsSubstring("not cooperative"));
  CHECK_THAT(session.fault_in_kernel("if (blockIdx.x == 1) " + waits, 2, true), ContainsSubstring("not all blocks"));
  CHECK_THAT(session.fault_in_kernel(waits, 4, true), ContainsSubstring("more blocks than the GPU holds"));
}

TEST_CASE("the stand-in's math is libdevice's, which misses some exact results", "[stand-in]") {
  Session session;
  const std::string strays_if = "if (i == 0 && ", then = ") data[64] = 1;";
  CHECK(session.fault_in_kernel(strays_if + "int(log2(8. + i)) != 2" + then).empty());
  CHECK(session.fault_in_kernel(strays_if + "int(pow(2. + i, 11.)) != 2047" + then).empty());
  CHECK_FALSE(session.fault_in_kernel(strays_if + "int(log2(4. + i)) == 2" + then).empty());
}

TEST_CASE("pinned memory has been read before its owner gets it back", "[stand-in]") {
  const Session session;
  constexpr std::int64_t kCount = 64;
  void* pinned = nullptr;
  REQUIRE(CALL(cuMemHostAlloc)(&pinned, kCount * sizeof(float), 0) == CUDA_SUCCESS);
  std::fill_n(static_cast<float*>(pinned), kCount, 1.F);
  const detail::Owner reuses{pinned, [](void* given) { std::fill_n(static_cast<float*>(given), kCount, 2.F); }};
  const Tensor there = detail::import_elements("test", {detail::Encoding::f32, {kCount}, pinned}, reuses).to(cuda);
  CHECK(*static_cast<float*>(pinned) == 2);
  CHECK(same_elements(there, ones({kCount})));
  CALL(cuMemFreeHost)(pinned);
  CHECK(cost_of([] { ones({kCount}).to(cuda); }).waits == 0);
}

TEST_CASE("the stand-in rejects a handle that is reused, or used in another graph", "[stand-in]") {
  Session session;
  const CUgraphConditionalHandle handle = session.new_handle();
  CHECK(session.add_loop(session.graph, handle).empty());
  CHECK_THAT(session.add_loop(session.graph, handle), ContainsSubstring("used by two nodes"));
  CHECK_THAT(session.add_loop(session.body, session.new_handle()), ContainsSubstring("not made on the graph"));
  CHECK_THAT(session.fault_in_graph(), ContainsSubstring("has no node"));
}

TEST_CASE("the stand-in rejects a loop without a setter, and an allocation in a body", "[stand-in]") {
  Session session;
  session.add_loop(session.graph, session.new_handle());
  CHECK_THAT(session.fault_in_graph(), ContainsSubstring("no kernel has set"));
  CUgraphNodeParams allocation{};
  allocation.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC;
  CHECK(Session::add(session.body, allocation).empty());
  CHECK_THAT(session.fault_in_graph(), ContainsSubstring("body holds an allocation"));
}

TEST_CASE("the stand-in keeps the device's memory from the host", "[stand-in]") {
  const Session session;
  const pid_t child = fork();
  if (child == 0) {
    (void)std::signal(SIGSEGV, [](int) { _exit(1); });
    _exit(*reinterpret_cast<volatile char*>(session.memory) * 0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WEXITSTATUS(status) == 1);
}

}  // namespace
}  // namespace graph::test
