// A Variable is made once, but whether it is made depends on a tensor.
#include <graph/graph.hpp>
#include <optional>
using graph::Tensor, graph::Variable;

struct Lazy {
  std::optional<Variable> peak;

  [[graph::function]] Tensor observe(const Tensor& x) {
    if (sum(x) > 0) {              // noted: the tensor condition
      if (!peak) peak.emplace(1);  // refused: graph-variable-creation
    }
    return x * 2;
  }
};
