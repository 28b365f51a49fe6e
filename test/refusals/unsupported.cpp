// What no graph can hold.
#include <coroutine>
#include <graph/graph.hpp>
using graph::Tensor;

struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

[[graph::function]] Tensor jumps(Tensor x) {
  if (x > 0) goto done;  // refused: graph-unsupported
  // says: 'goto' cannot be staged; use 'break', 'continue' or 'return'
  x = -x;
done:
  return x;
}

void fence() { asm(""); }  // noted: the assembly

[[graph::function]] void reaches_assembly() {
  fence();  // refused: graph-unsupported
  // says: in 'fence', inline assembly cannot be staged
}

[[graph::function]] Task suspends() { co_return; }  // refused: graph-unsupported
// says: a coroutine cannot be staged

// Another refusal does not hide it.
[[graph::function]] Tensor refused_otherwise(const Tensor& x) {
  fence();              // refused: graph-unsupported
  if (x > 0) return x;  // refused: graph-missing-return
}
