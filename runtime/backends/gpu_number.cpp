#include "backends/gpu_number.h"

#include <atomic>

#include "backends/backend.h"
#include "core/raise.h"
#include "graph/cuda.hpp"

namespace graph {
namespace {

constinit thread_local int wanted = 0;
constinit std::atomic<int> opened{-1};

}  // namespace

void backends::open_chosen_gpu(const std::function<void(int)>& open) {
  open(wanted);
  opened = wanted;
}

Device cuda_device(int number) {
  struct Restore {
    ~Restore() { wanted = 0; }
  } const restore;
  wanted = number;
  backends::backend_for(cuda);
  if (opened != number) {
    detail::raise("cuda_device: this process already uses GPU ", opened.load(), ", and cannot also use GPU ", number,
                  "; choose it before the first tensor goes there");
  }
  return cuda;
}

}  // namespace graph
