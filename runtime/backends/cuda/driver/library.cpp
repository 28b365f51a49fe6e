#include "backends/cuda/driver/library.h"

#include <dlfcn.h>

#include "core/raise.h"

namespace graph::backends::gpu {

using detail::concatenate;

void unavailable(const std::string& reason) { detail::raise("cannot use cuda: ", reason); }

Library::Library(const char* file, const char* role) : file_(file), handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ != nullptr) return;
  const std::string reason = dlerror();
  handle_ = dlopen(concatenate(GRAPHLIFT_CUDA_LIBRARIES, '/', file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle_ == nullptr) unavailable(concatenate(role, " is missing (", reason, ')'));
}

void* Library::address_of(const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (address == nullptr) unavailable(concatenate(file_, " is too old: it lacks ", symbol, ", and CUDA 13 is needed"));
  return address;
}

}  // namespace graph::backends::gpu
