#include "backends/jit/stack.h"

#include <array>

#include "support/catch.h"

namespace graph::backends::jit {

TEST_CASE("a stack grows into the memory of an empty one, and of no other") {
  constexpr std::size_t kBytes = std::size_t{1} << 20;
  std::array<Stack, 3> stacks;
  void* first = stacks[0].push(kBytes, stacks);
  *static_cast<int*>(stacks[1].push(sizeof(int), stacks)) = 7;
  CHECK(stacks[2].push(kBytes, stacks) != first);
  stacks[0].pop(kBytes);
  CHECK(stacks[1].push(kBytes, stacks) == static_cast<int*>(first) + 1);
  stacks[1].pop(kBytes);
  CHECK(*static_cast<int*>(stacks[1].pop(sizeof(int))) == 7);
}

}  // namespace graph::backends::jit
