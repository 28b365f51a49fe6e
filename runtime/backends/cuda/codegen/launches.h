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
    block,  ///< One block runs `code`, which has control flow, or a cooperative grid if that has wide work. One comes
            ///< before each `when` and `loop`, and last in a loop.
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

struct Cutting {
  bool splits_loops = false;  ///< Otherwise a loop stays inside a kernel if all of its work can.
  bool cooperates = false;    ///< Otherwise each wide instruction is a kernel of its own.
};

Launches cut_into_launches(const Listing& listing, Cutting cutting);

/// A line for each launch and each wide pass.
std::string to_text(const Launches& launches, int depth = 0);

/// Calls `visit(launch)` for each launch, and for those of its body right after it.
template <class LaunchList, class Visitor>
void for_each_launch(LaunchList& launches, Visitor&& visit) {
  for (auto& launch : launches) {
    visit(launch);
    for_each_launch(launch.body, visit);
  }
}

}  // namespace graph::backends::gpu
