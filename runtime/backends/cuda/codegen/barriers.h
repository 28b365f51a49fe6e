#pragma once

#include <map>
#include <set>

#include "backends/cuda/codegen/instruction.h"

namespace graph::backends::gpu {

/// Which threads wait for one another.
enum class Barrier : std::uint8_t { none, block, all };

/// Follows one kernel's instructions in their order, and says where its threads must wait.
class Barriers {
 public:
  /// In a cooperative kernel, one block does the narrow work, and two such passes need only that block's barrier.
  explicit Barriers(bool is_cooperative) : is_cooperative_(is_cooperative) {}

  Barrier needed_before(const Instruction& instruction);

 private:
  struct Touched {
    void add(const std::set<Range>& more_reads, const std::set<Range>& more_writes);
    bool conflicts_with(const Footprint& next) const;
    bool is_empty() const { return reads.empty() && writes.empty(); }
    std::set<Range> reads, writes;
  };
  /// What may have been touched since all last waited: by any thread, and by the first block. The last is since that
  /// block's own barrier.
  struct Pending {
    void add(const Pending& other);
    Touched by_all, by_block, lately_by_block;
  };

  bool is_cooperative_;
  Pending pending_;
  std::map<int, Pending> arriving_;
  std::set<int> passed_labels_;
};

}  // namespace graph::backends::gpu
