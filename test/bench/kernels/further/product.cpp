// The workloads of workloads.py as a GraphLift user writes them. Build it with graphlift_transpile().
#include <graph/graph.hpp>

#include <cmath>
#include <tuple>

#include "../measure.h"
#include "../tensor_files.h"

using graph::none, graph::Slice, graph::Tensor;
using In = const Tensor&;

Tensor laplacian(In a) { return roll(a, 1, 0) + roll(a, -1, 0) + roll(a, 1, 1) + roll(a, -1, 1) - 4 * a; }

[[graph::function]] auto gray_scott(Tensor u, Tensor v, In feed, In kill, In steps) {
  for (int t = 0; t < steps; ++t) {
    const Tensor reaction = u * v * v;
    u += 0.16 * laplacian(u) - reaction + feed * (1 - u);
    v += 0.08 * laplacian(v) + reaction - (feed + kill) * v;
  }
  return std::tuple{u, v};
}

[[graph::function]] auto shock_tube(Tensor q, In end) {
  const double dx = 1.0 / q.shape(1);
  const Slice all, left(none, -1), right(1, none);
  Tensor t = 0.0;
  while (t < end) {
    const Tensor u = q[1] / q[0], p = 0.4 * (q[2] - 0.5 * q[1] * u);
    const Tensor speed = abs(u) + sqrt(1.4 * p / q[0]);
    const Tensor dt = minimum(0.5 * dx / max(speed), end - t);
    const Tensor f = graph::stack({q[1], q[1] * u + p, (q[2] + p) * u});
    const Tensor flux = 0.5 * (f(all, left) + f(all, right) - maximum(speed(left), speed(right)) * diff(q));
    q(all, Slice(1, -1)) -= dt / dx * diff(flux);
    t += dt;
  }
  return std::tuple{q};
}

[[graph::function]] auto jacobi_svd(Tensor a) {
  const auto n = a.shape(0);
  bool rotated = true;
  while (rotated) {
    rotated = false;
    for (int i = 0; i < n - 1; ++i) {
      for (int j = i + 1; j < n; ++j) {
        const Tensor x = a[i], y = a[j];
        const Tensor alpha = dot(x, x), beta = dot(y, y), gamma = dot(x, y);
        if (abs(gamma) <= 1e-10 * sqrt(alpha * beta)) continue;
        const Tensor zeta = (beta - alpha) / (2 * gamma);
        const Tensor t = copysign(1 / (abs(zeta) + sqrt(1 + zeta * zeta)), zeta);
        const Tensor c = 1 / sqrt(1 + t * t), s = c * t;
        a[i] = c * x - s * y;
        a[j] = s * x + c * y;
        rotated = true;
      }
    }
  }
  return std::tuple{sort(norm(a, 1))};
}

[[graph::function]] auto lasso(In x, Tensor residual, In penalty, In sweeps) {
  const Tensor squares = sum(x * x, 1);
  Tensor w = zeros_like(squares);
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (int j = 0; j < x.shape(0); ++j) {
      const Tensor rho = dot(x[j], residual) + w[j] * squares[j];
      const Tensor updated = sign(rho) * maximum(abs(rho) - penalty, 0) / squares[j];
      if (updated != w[j]) {
        residual -= (updated - w[j]) * x[j];
        w[j] = updated;
      }
    }
  }
  return std::tuple{w, residual};
}

[[graph::function]] auto viterbi(In prior, In transition, In emission, In seen) {
  const auto length = seen.shape(0);
  Tensor score = prior + emission[seen[0]];
  Tensor back = graph::zeros({length, prior.shape(0)}, graph::i32);
  for (int t = 1; t < length; ++t) {
    const Tensor candidates = transition + score;
    back[t] = argmax(candidates, 1);
    score = max(candidates, 1) + emission[seen[t]];
  }
  Tensor path = zeros_like(seen);
  path[-1] = argmax(score);
  for (auto t = length - 1; t > 0; --t) path[t - 1] = back(t, path[t]);
  return std::tuple{path, max(score)};
}

Tensor find_root(Tensor& parent, Tensor v) {
  while (parent[v] != v) {
    parent[v] = parent[parent[v]];
    v = parent[v];
  }
  return v;
}

[[graph::function]] auto kruskal(In tails, In heads, In weights, Tensor parent) {
  Tensor chosen = zeros_like(tails), total = 0.0;
  for (const Tensor& edge : argsort(weights)) {
    const Tensor a = find_root(parent, tails[edge]);
    const Tensor b = find_root(parent, heads[edge]);
    if (a == b) continue;
    parent[maximum(a, b)] = minimum(a, b);
    chosen[edge] = 1;
    total += weights[edge];
  }
  return std::tuple{chosen, total};
}

[[graph::function]] auto triangles(In starts, In columns) {
  const auto n = starts.shape(0) - 1;
  Tensor counts = graph::zeros({n}, graph::i32);
  for (int u = 0; u < n; ++u) {
    int count = 0;
    for (Tensor edge : range(starts[u], starts[u + 1])) {
      const Tensor v = columns[edge];
      Tensor i = edge + 1, j = starts[v];
      while (i < starts[u + 1] && j < starts[v + 1]) {
        if (columns[i] < columns[j]) {
          ++i;
        } else if (columns[i] > columns[j]) {
          ++j;
        } else {
          ++count;
          ++i;
          ++j;
        }
      }
    }
    counts[u] = count;
  }
  return std::tuple{counts};
}

[[graph::function]] auto kmeans(In points, Tensor centres, In steps) {
  Tensor labels = graph::zeros({points.shape(0)}, graph::i64);
  for (int t = 0; t < steps; ++t) {
    labels = argmin(sum(square(expand_dims(points, 1) - centres), 2), 1);
    centres = scatter_add(zeros_like(centres), labels, points) / expand_dims(bincount(labels, centres.shape(0)), 1);
  }
  return std::tuple{centres, labels};
}

[[graph::function]] auto heston(In z1, In z2, In strikes) {
  constexpr double rate = 0.03, kappa = 1.5, theta = 0.04, xi = 0.5, rho = -0.7;
  const auto steps = z1.shape(0);
  const double dt = 1.0 / steps;
  Tensor spot = full_like(z1[0], 100), variance = full_like(spot, theta), total = zeros_like(spot);
  for (int t = 0; t < steps; ++t) {
    const Tensor v = maximum(variance, 0), deviation = sqrt(v * dt);
    spot *= exp((rate - 0.5 * v) * dt + deviation * z1[t]);
    variance += kappa * (theta - v) * dt + xi * deviation * (rho * z1[t] + std::sqrt(1 - rho * rho) * z2[t]);
    total += spot;
  }
  return std::tuple{std::exp(-rate) * mean(maximum(total / steps - expand_dims(strikes, 1), 0), 1)};
}

[[graph::function]] auto sosfilt(In sections, In x) {
  Tensor y = zeros_like(x), z1 = graph::zeros({sections.shape(0), x.shape(1)}, graph::f64), z2 = z1;
  for (int t = 0; t < x.shape(0); ++t) {
    Tensor value = x[t];
    for (int s = 0; s < sections.shape(0); ++s) {
      const Tensor out = sections(s, 0) * value + z1[s];
      z1[s] = sections(s, 1) * value - sections(s, 4) * out + z2[s];
      z2[s] = sections(s, 2) * value - sections(s, 5) * out;
      value = out;
    }
    y[t] = value;
  }
  return std::tuple{y};
}

int main(int argc, char** argv) {
  Measure<TensorFiles> measure(argc, argv);
  measure("gray_scott", gray_scott);
  measure("shock_tube", shock_tube);
  measure("jacobi_svd", jacobi_svd);
  measure("lasso", lasso);
  measure("viterbi", viterbi);
  measure("kruskal", kruskal);
  measure("triangles", triangles);
  measure("kmeans", kmeans);
  measure("heston", heston);
  measure("sosfilt", sosfilt);
  return measure.exit_status();
}
