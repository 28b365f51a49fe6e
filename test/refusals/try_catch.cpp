// A handler around tensor code would never see what the graph throws.
// ignored: graph-unsupported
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

[[graph::function]] Tensor accepted(const Tensor& x, const std::string& text) {
  int n = halved_or_zero(4);
  OR_ZERO(n = std::stoi(text));
  return x * n;
}
