#pragma once

#include <optional>
#include <span>
#include <vector>

#include "backends/cuda/cuda_graph.h"

namespace graph::backends::gpu {

/// The memory and the CUDA graph of one run at a time. All of it needs a `Current`.
///
/// Kernels cannot allocate. So a run that fills the log or a stack ends there, and starts again with more room. It
/// takes the same path, since nothing has changed its inputs, and the effects that were performed are not performed
/// again.
class Instance {
 public:
  explicit Instance(const Compiled& compiled);

  /// As `Executable::run`.
  bool run(std::span<Array> inputs, std::span<Array> results, Host& host);

 private:
  struct Run {
    Host& host;
    std::size_t seen = 0, performed = 0;  ///< Effects in this attempt, and in all.
  };

  int position() const { return static_cast<int>(frame_.mailbox[Mailbox::kPosition]); }
  char* room(std::size_t word) const;
  void post(std::size_t word, const void* address) const;
  void set_log_capacity(std::size_t bytes);
  void set_stack_capacity(std::size_t stack, std::size_t bytes);
  void make_more_room();

  // These return false when the host has ended the run.
  bool attempt(Run& run);
  bool drive(const Launches& launches, Run& run);
  bool perform_log(Run& run);

  const Compiled& compiled_;
  Memory arena_;
  Pinned mailbox_, log_;
  std::vector<Memory> stacks_;
  SizedFrame frame_;
  std::optional<CudaGraph> graph_;
};

}  // namespace graph::backends::gpu
