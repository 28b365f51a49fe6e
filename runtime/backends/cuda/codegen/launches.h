// Cuts a listing into kernels. Between two launches a run's position, the label at which it goes on, is in the arena.
// Every kernel reads it, and does nothing unless it is there. So only loops need a conditional node, and a jump of any
// kind is an assignment.
#pragma once

#include <span>
#include <vector>

#include "backends/cuda/codegen/linearise.h"

namespace graph::backends::gpu {

struct Launch {
  enum class Kind : std::uint8_t {
    block,  ///< One block runs `code`, which has control flow. One comes before each `when` and `loop`, and last in a
            ///< loop.
    wide,   ///< `code` is one instruction, and so for the next two.
    product,
    pause,
    when,  ///< Runs its body if the position is `label`.
    loop,  ///< Runs its body for as long as the position is `label`.
  };

  bool is_conditional() const { return kind == Kind::when || kind == Kind::loop; }

  Kind kind = Kind::block;
  std::span<const Instruction> code{};
  /// For a block, the position of its first instruction. For the others, that at which they run.
  int label = 0;
  /// Of a block: the position after its last instruction, and that for which it sets its conditional node to true.
  int next = kUnreachable;
  std::optional<int> decides{};
  std::size_t kernel = 0;  ///< The number of a block's or a wide launch's.
  Grid grid{};
  std::vector<Launch> body{};
};

using Launches = std::vector<Launch>;

/// A loop stays inside a kernel if all of its work does, unless `splits_loops`.
Launches cut_into_launches(const Listing& listing, bool splits_loops);

/// Calls `visit(launch)` for each launch, and for those of its body right after it.
template <class Visitor>
void for_each_launch(const Launches& launches, Visitor&& visit) {
  for (const Launch& launch : launches) {
    visit(launch);
    for_each_launch(launch.body, visit);
  }
}

}  // namespace graph::backends::gpu
