// Forward mode, Jacobians, custom gradients and checkpoints agree with reverse mode, inside one another too.
#include <graph/graph.hpp>
#include <tuple>
using graph::f64, graph::print, graph::tensor, graph::Tensor;

[[graph::function]] Tensor orbit(const Tensor& start) {
  Tensor x = start;
  graph::TensorList path;
  while (norm(x) < 4) {
    x = x[0] > 1 ? x * 1.5 : x + sin(flip(x)) + 0.3;
    path.push_back(x);
  }
  return mean(stack(path), 0) * start[1];
}

Tensor softened(const Tensor& x, const Tensor& scale) {
  const auto value = [](const Tensor& v, const Tensor& s) {
    return graph::host_value(v, [](const Tensor& t, const Tensor& u) { return tanh(t * u); }, v, s);
  };
  const auto backward = [](const Tensor& g, const Tensor& y, const Tensor& v, const Tensor& s) {
    return std::pair(g * (1 - y * y) * s, sum(g * (1 - y * y) * v));
  };
  return graph::custom_gradient(value, backward, x, scale);
}

Tensor straight_through(const Tensor& x, const Tensor& scale, double factor) {
  return graph::custom_gradient([](const Tensor& v, const Tensor& s) { return round(v * s); },
                                [factor](const Tensor& g, const Tensor&, const Tensor& v, const Tensor& s) {
                                  return std::tuple(factor * g * s, sum(g * v));
                                },
                                x, scale);
}

template <class F, class G>
void compare(const char* name, const F& f, const G& plain, const Tensor& x) {
  const Tensor v = cos(3 * x), j = graph::jacobian(plain, x);
  const auto loss = [&](const Tensor& y) { return sum(sin(f(y))); };
  const auto plain_loss = [&](const Tensor& y) { return sum(sin(plain(y))); };
  const Tensor curvature = graph::hessian(plain_loss, x);
  const auto tangent = [&](const Tensor& y) { return graph::jvp(loss, y, v).second; };
  const auto tall = [&](const Tensor& y) { return graph::concat({f(y), y}); };
  const auto wide = [&](const Tensor& y) { return f(y)[1]; };
  print(name, j, norm(graph::jvp(f, x, v).second - matmul(j, v)) < 1e-12,
        norm(graph::vjp(f, x, v).second - matmul(v, j)) < 1e-12,
        norm(slice(graph::jacobian(tall, x), 0, 0, 2) - j) < 1e-12, norm(graph::jacobian(wide, x) - j[1]) < 1e-12,
        norm(graph::hessian(loss, x) - curvature) < 1e-10,
        norm(graph::grad(tangent, x) - matmul(curvature, v)) < 1e-10);
}

void compare_all(const Tensor& x) {
  compare("loop", orbit, orbit, x);
  compare(
      "checkpoint",
      [&](const Tensor& y) { return graph::checkpoint([&](const Tensor& z) { return orbit(z) * y; }, exp(y)); },
      [](const Tensor& y) { return orbit(exp(y)) * y; }, x);
  compare(
      "custom", [](const Tensor& y) { return softened(y, y[0]); }, [](const Tensor& y) { return tanh(y * y[0]); }, x);
}
[[graph::function]] void compare_in_graph(const Tensor& x) { compare_all(x); }

[[graph::function]] void batched(const Tensor& xs, const Tensor& scale) {
  const auto loss = [](const Tensor& all, const Tensor& s) {
    const auto one = [&](const Tensor& x) {
      return graph::checkpoint([&](const Tensor& y) { return sin(straight_through(y, s, 0.5) + y); }, x);
    };
    return sum(graph::vmap(one, all));
  };
  const auto [value, by_xs, by_scale] = graph::value_and_grad(loss, xs, scale);
  print(value, sum(by_xs, 0), by_scale);
}

[[graph::function]] Tensor clipped_tangent(const Tensor& x) {
  const auto clipped = [](const Tensor& y) {
    return graph::custom_gradient([](const Tensor& v) { return v; },
                                  [](const Tensor& g, const Tensor&, const Tensor&) { return clip(g, -1, 1); }, y);
  };
  return graph::jvp(clipped, x, x).second;
}

graph::Variable weight(tensor({1., 2.}));
[[graph::function]] Tensor squares() { return sum(square(weight.value())); }

void by_variable() {
  const auto loss = [](const Tensor& w) { return sum(w) + squares() * weight.value()[0]; };
  print(graph::grad(loss, weight), graph::jvp(loss, weight, tensor({1., 0.})).second, graph::hessian(loss, weight));
  print(graph::grad([](const Tensor& x) { return sum(x * weight.value()); }, weight.value()));
  weight -= 0.1 * graph::grad(loss, weight);
}
[[graph::function]] void by_variable_in_graph() { by_variable(); }

// A program's own functions of these names are still called.
namespace own {
template <class F>
Tensor jacobian(F f, Tensor x) {
  return f(x);
}
void checkpoint(const std::string& name, const Tensor& x) { print(name, jacobian(orbit, x)); }
void use_names() { checkpoint("saved", tensor({0.2, 0.4})); }
}  // namespace own

int main() {
  own::use_names();
  for (const Tensor& x : tensor({{0.2, 0.4}, {1.1, -0.3}})) {
    compare_all(x);
    compare_in_graph(x);
  }
  for (const int n : {2, 3, 4, 5}) batched(reshape(sin(graph::arange(2 * n, f64)), {n, 2}), graph::full({}, 3, f64));
  try {
    print(clipped_tangent(tensor({1., 2.})));
  } catch (const graph::Error& error) {
    print(std::string(error.what()).ends_with("linear in its cotangent"));
  }
  by_variable();
  by_variable_in_graph();
  by_variable_in_graph();
}
