// A handler around tensor code would never see what the graph throws.
#include <graph/graph.hpp>
#include <string>
using graph::Tensor;

#define OR_ZERO(statement) \
  try {                    \
    statement;             \
  } catch (...) {          \
  }

Tensor limit;
bool over_limit() { return limit.item<bool>(); }

template <class T>
T halved_or_zero(const T& x) try {  // noted: the try
  return x / 2;
} catch (...) {
  return 0;
}

[[graph::function]] Tensor refused(Tensor x) {
  try {  // refused: graph-try-catch
    // says: this 'try' could not catch what its tensor code throws, as that runs later, in the graph; catch outside
    over_limit();
  } catch (const graph::Error&) {
  }
  OR_ZERO(x = x[9]);         // refused: graph-try-catch
  return halved_or_zero(x);  // refused: graph-try-catch
}

// A 'try' without tensors is no fault of this kind, but the rules have no form for it.
[[graph::function]] Tensor on_the_host(const Tensor& x, const std::string& text) {
  int n = halved_or_zero(4);     // refused: graph-unsupported
  OR_ZERO(n = std::stoi(text));  // refused: graph-unsupported
  return x * n;
}
