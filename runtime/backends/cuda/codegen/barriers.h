#pragma once

#include <map>
#include <set>

#include "backends/cuda/codegen/instruction.h"

namespace graph::backends::gpu {

/// Follows one kernel's instructions in their order, and says where its threads must wait for one another.
class Barriers {
 public:
  bool is_needed_before(const Instruction& instruction);

 private:
  /// What some thread may have touched since the last barrier.
  struct Touched {
    void add(const std::set<Range>& more_reads, const std::set<Range>& more_writes);
    std::set<Range> reads, writes;
  };

  Touched touched_;
  std::map<int, Touched> arriving_;
  std::set<int> passed_labels_;
};

}  // namespace graph::backends::gpu
