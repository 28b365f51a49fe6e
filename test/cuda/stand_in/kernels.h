// Running a kernel on the host: each thread of a block is a fiber, and every access to shared data is checked.
#pragma once

#include <cuda.h>

#include <functional>
#include <memory>
#include <vector>

#include "cuda/stand_in/hooks.h"

namespace stand_in {

struct Module {
  void* library = nullptr;  ///< Null once it is unloaded.
  Hooks* hooks = nullptr;
};

struct KernelLaunch {
  std::shared_ptr<Module> module;
  Entry entry{};
  unsigned blocks = 0, threads = 0;
  std::vector<char> parameter;
  bool is_cooperative = false;
};

/// Copies the parameter, as the driver does.
KernelLaunch prepare_launch(CUfunction function, Dimensions blocks, Dimensions threads, void** parameters);

/// Requires that the GPU hold all its blocks at once.
void make_cooperative(KernelLaunch& launch);

/// Takes a handle and a value, and returns what is wrong with that, or null.
using Setter = std::function<const char*(unsigned long long, unsigned)>;

/// Throws `Fault` for a race, a stray address, or a barrier or shuffle that not all threads reach.
void run_kernel(const KernelLaunch& launch, const Setter& set_conditional);

}  // namespace stand_in
