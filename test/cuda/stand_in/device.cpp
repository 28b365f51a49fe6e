#include "cuda/stand_in/device.h"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <map>
#include <utility>
#include <vector>

#include "cuda/stand_in/memory.h"

struct CUctx_st {};

namespace stand_in {
namespace {

constexpr std::size_t kLongestQueue = 1024;
constexpr int kGpus = 2;

struct Device {
  std::mutex mutex;
  std::vector<std::function<void()>> queue;
  CUctx_st context;
  pid_t process = 0;  ///< The one that started the driver.
  bool has_shut_down = false;
};

/// Never destroyed, since a static's destructor may use the GPU.
Device& device() {
  static auto* const kDevice = new Device;
  return *kDevice;
}

CUresult driver_state() {
  if (device().has_shut_down) return CUDA_ERROR_DEINITIALIZED;
  return device().process == getpid() ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

thread_local int pushed_contexts = 0;
thread_local std::array<char, 512> last_fault{};

/// The symbol for each name that has had several signatures, by the version from which it is the one.
const char* symbol_for(const std::string& name, int version) {
  static const auto* const kSymbols = new std::map<std::string, std::pair<int, const char*>>{
      {"cuCtxPushCurrent", {4000, "cuCtxPushCurrent_v2"}},
      {"cuCtxPopCurrent", {4000, "cuCtxPopCurrent_v2"}},
      {"cuMemAlloc", {3020, "cuMemAlloc_v2"}},
      {"cuMemFree", {3020, "cuMemFree_v2"}},
      {"cuMemcpyHtoDAsync", {3020, "cuMemcpyHtoDAsync_v2"}},
      {"cuMemcpyDtoHAsync", {3020, "cuMemcpyDtoHAsync_v2"}},
      {"cuMemcpyDtoDAsync", {3020, "cuMemcpyDtoDAsync_v2"}},
      {"cuStreamBeginCapture", {10010, "cuStreamBeginCapture_v2"}},
      {"cuGraphAddNode", {12030, "cuGraphAddNode_v2"}},
      {"cuGraphAddKernelNode", {12000, "cuGraphAddKernelNode_v2"}}};
  const auto found = kSymbols->find(name);
  if (found == kSymbols->end()) return name.c_str();
  return version >= found->second.first ? found->second.second : "";
}

}  // namespace

CUresult call(const std::function<void()>& body) {
  const std::scoped_lock lock(device().mutex);
  try {
    require(!device().has_shut_down, "the driver has shut down", CUDA_ERROR_DEINITIALIZED);
    require(pushed_contexts > 0, "no context is current", CUDA_ERROR_INVALID_CONTEXT);
    body();
    return CUDA_SUCCESS;
  } catch (const Fault& fault) {
    last_fault = {};
    std::string_view(fault.what()).copy(last_fault.data(), last_fault.size() - 1);
    return fault.result;
  }
}

void enqueue(std::function<void()> work) {
  if (device().queue.size() == kLongestQueue) drain();
  device().queue.push_back(std::move(work));
}

void drain() {
  if (device().queue.empty()) return;
  const OpenMemory open;
  for (const auto& work : std::exchange(device().queue, {})) work();
}

bool lacks(std::string_view what) {
  const char* setting = std::getenv("STAND_IN_LACKS");
  return setting != nullptr && setting == what;
}

}  // namespace stand_in

using namespace stand_in;

Controls* stand_in_controls() {
  static Controls controls;
  return &controls;
}

CUresult cuInit(unsigned /*flags*/) {
  if (lacks("driver")) return CUDA_ERROR_STUB_LIBRARY;
  if (lacks("gpu")) return CUDA_ERROR_NO_DEVICE;
  if (device().process == 0) {
    device().process = getpid();
    (void)std::atexit([] { device().has_shut_down = true; });
  }
  return driver_state();
}

CUresult cuDriverGetVersion(int* version) {
  *version = lacks("cuda13") ? 12040 : 13000;
  return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char* name, void** address, int version, cuuint64_t /*flags*/,
                          CUdriverProcAddressQueryResult* /*found*/) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&cuInit), &self);
  *address = dlsym(dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD), symbol_for(name, version));
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult /*error*/, const char** text) {
  *text = last_fault.data();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = kGpus;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* found, int ordinal) {
  *found = ordinal;
  return ordinal >= 0 && ordinal < kGpus ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0;
  if (attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) *value = controls().multiprocessors;
  if (attribute == CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) *value = lacks("cooperation") ? 0 : 1;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice gpu) {
  controls().gpu = gpu;
  *context = &device().context;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  if (const CUresult state = driver_state(); state != CUDA_SUCCESS) return state;
  if (context != &device().context) return CUDA_ERROR_INVALID_CONTEXT;
  ++pushed_contexts;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* /*context*/) {
  return call([] { --pushed_contexts; });
}

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
  return call([&] { *stream = new CUstream_st; });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return call([&] {
    require(stream->capture == nullptr, "a wait for a stream that is being captured");
    ++controls().waits;
    drain();
  });
}
