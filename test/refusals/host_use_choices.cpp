// A tensor chooses between texts or variables.
#include <graph/graph.hpp>
#include <optional>
#include <stdexcept>
#include <string>
using graph::Tensor, graph::Variable;

Variable first(0), second(0);

std::optional<int> first_positive(const Tensor& x) {
  for (int i = 0; i < 3; ++i) {
    if (x[i] > 0) return i;
  }
  return std::nullopt;
}

[[graph::function]] std::string sign_of(const Tensor& x) {
  if (x > 0) return "positive";
  return "negative";  // refused: graph-host-use
  // says: the choice between two texts
}

[[graph::function]] void refused(const Tensor& x, const std::string& name) {
  const std::string literal = x > 0 ? "yes" : "no";  // refused: graph-host-use
  const std::string named = x > 0 ? name : literal;  // refused: graph-host-use
  (x > 0 ? first : second) += 1;                     // refused: graph-host-use
  // says: the choice between two variables
}

[[graph::function]] std::optional<Tensor> accepted(const Tensor& x, const std::string& name, bool given) {
  graph::print(x > 0 ? "yes" : x < 0 ? name : "no", x > 0 ? first : second);
  x > 0 ? first.assign(1) : second.assign(2);
  if (x > 9) throw std::runtime_error(x > 99 ? "huge" : "large");
  const std::string same = x > 0 ? "one" : "one", chosen = given ? name : same;
  const std::optional<Tensor> kept = x > 0 ? std::optional(x) : std::nullopt;
  if (name.empty() || !first_positive(x)) return std::nullopt;
  if (given) {
    if (x > 0) return x;
    return x > -1 ? std::optional(-x) : std::optional(x * x);
  }
  return std::nullopt;
}
