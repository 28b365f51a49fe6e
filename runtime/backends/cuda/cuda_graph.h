#pragma once

#include <memory>

#include "backends/cuda/compiled.h"
#include "backends/cuda/device/shared.h"

namespace graph::backends::gpu {

/// The launches as one CUDA graph, for the memory of one frame. All of it needs a `Current`.
class CudaGraph {
 public:
  CudaGraph(const Compiled& compiled, const SizedFrame& frame);
  void launch() const;

 private:
  struct Destroy {
    void operator()(CUgraphExec executable) const noexcept;
  };

  OwnedGraph graph_;
  std::unique_ptr<CUgraphExec_st, Destroy> executable_;
};

/// A launch's product, with the addresses of the frame's current run.
Product product_in(const Compiled& compiled, const Frame& frame, const Launch& launch, bool uses_table);

}  // namespace graph::backends::gpu
