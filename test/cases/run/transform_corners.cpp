// Custom gradients that are not linear, arms that are not taken, and derivatives of factorisations of open sizes.
#include <graph/graph.hpp>
#include <utility>
using graph::f64, graph::print, graph::Tensor;
using In = const Tensor&;

Tensor clipping(In x) {
  return graph::custom_gradient([](In v) { return v; }, [](In slope, In, In) { return clip(slope, -0.5, 0.5); }, x);
}

[[graph::function]] Tensor clipped_for_each_item(In shared, In rows) {
  const auto loss = [&](In w) {
    const auto item = [&](In row) { return clipping(w) * row + graph::checkpoint(clipping, w * w) * 2; };
    return sum(graph::vmap(item, rows));
  };
  return graph::grad(loss, shared);
}

// The two modes put the NaNs of infinity less infinity in different places.
[[graph::function]] Tensor singular_jacobian(In x) {
  return graph::jacobian([](In v) { return graph::stack({sqrt(v[0]) - sqrt(v[0]), sqrt(v[1] - v[1])}); }, x);
}

[[graph::function]] Tensor square_jacobian(In x) {
  return graph::jacobian([](In v) { return clipping(v) * 3; }, x);
}

[[graph::function]] Tensor along_factors(In x) {
  open_size(x);
  const auto factors = [](In a) { return square(graph::linalg::qr(a).first) + square(graph::linalg::svd(a, false).u); };
  return graph::jvp(factors, x, x * x).second;
}

Tensor decaying(In x) {
  return graph::custom_gradient([](In v) { return v; }, [](In slope, In, In v) { return slope + 0.1 * v; }, x);
}

[[graph::function]] Tensor used_on_some_paths(In x) {
  const auto loss = [](In y) {
    const Tensor early = sin(decaying(y)) * 2;
    Tensor last = y, total = sum(y * y);
    for (Tensor k = y[1]; k < 3; k += 1) last = decaying(y * k);
    for (Tensor k = y[0]; k > 5; k -= 1) total += sum(early);
    const auto item = [](In v) {
      const Tensor u = decaying(v);
      if (v > 1.5) return u;
      return v * v;
    };
    if (y[0] > 2) return total + sum(last);
    return total + sum(graph::vmap(item, y));
  };
  return graph::grad(loss, x);
}

[[graph::function]] std::pair<Tensor, Tensor> both(In x) { return {decaying(x), x * x}; }

[[graph::function]] Tensor products_of_some(In shared, In rows) {
  const auto loss = [&](In w) { return sum(graph::vmap([&](In v) { return v > 0 ? sum(cumprod(w / v)) : v; }, rows)); };
  return graph::grad(loss, shared);
}

[[graph::function]] Tensor factors_in_loop(In x) {
  open_size(x, 1);
  const auto loss = [](Tensor a) {
    Tensor total = graph::zeros({}, f64);
    for (; a(0, 0) < 2; a += 0.6) total += sum(square(graph::linalg::qr(a).second) * 0.5);
    return total;
  };
  return graph::grad(loss, x);
}

[[graph::function]] Tensor bulky_items(In matrix, In rows) {
  return graph::vmap([&](In v) { return sum(sort(matrix * v)[0]); }, rows);
}

int main() {
  for (const double first : {1., 3., 7.}) print(used_on_some_paths(graph::tensor({first, 0.5, 2.})));
  print(graph::grad([](In x) { return both(x).second; }, 3.), graph::grad([](In x) { return both(x).first; }, 3.));
  print(products_of_some(graph::tensor({0.3, 0.7, 1.1}), graph::tensor({0., 2.})));
  print(factors_in_loop(graph::tensor({{1., 2., 4.}, {3., 5., -1.}})));
  print(sum(bulky_items(reshape(graph::linspace(0, 1, 200'000, f64), {-1, 2}), graph::linspace(0, 1, 50, f64))));
  const Tensor bytes = astype(graph::tensor({0, 100, 200}), graph::u8);
  print(clip(bytes, -10, 300), clip(bytes, graph::none, 300), clip(astype(bytes / 2, graph::i8), -300, 70));
  for (const int count : {10, 3, 5, 7})
    print(clipped_for_each_item(graph::full({}, 1., f64), graph::ones({count}, f64)));
  print(singular_jacobian(graph::zeros({2})));
  print(square_jacobian(graph::ones({2})));
  print(along_factors(graph::tensor({{1., 2.}, {3., 5.}, {-1., 4.}})));
}
