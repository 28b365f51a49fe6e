// The destructors of statics call graph functions, also after LLVM's own statics are gone.
#include <cstdlib>
#include <graph/graph.hpp>
#include <iostream>
#include <string_view>

namespace {

using graph::Tensor;

[[graph::function]] Tensor halvings(Tensor x) {
  Tensor count = 0;
  for (; max(x) > 1; x /= 2) count += 1;
  return count;
}

void call_with_lengths(int first, int last) noexcept {
  for (int length = first; length <= last; ++length) {
    if (const int count = halvings(graph::full({length}, 64)).item<int>(); count != 6) {
      std::cerr << "length " << length << " gives " << count << ", not 6\n";
      std::_Exit(1);
    }
  }
}

struct CallsWhenDestroyed {
  ~CallsWhenDestroyed() { call_with_lengths(first, last); }
  int first, last;
};

// The last to go makes enough traces to evict those that the JIT compiled.
const CallsWhenDestroyed kLast{1, 300}, kEarlier{1, 3};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  if (std::string_view(argv[1]) == "at_exit") return 0;
  call_with_lengths(1, 1);
  // It goes before the statics that LLVM has made so far, and after those that LLVM makes from here on.
  static const CallsWhenDestroyed kBetween{400, 400};
  call_with_lengths(500, 500);
}
