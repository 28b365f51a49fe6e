// The workloads of workloads.py as ordinary loops: one thread, no intrinsics, no libraries.
#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include "../array.h"
#include "../measure.h"

using Doubles = Array<double>;
using Ints = Array<int>;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

auto gray_scott(Doubles u, Doubles v, double feed, double kill, int steps) {
  const long rows = u.shape[0], columns = u.shape[1];
  Doubles next_u(u.shape), next_v(v.shape);
  for (int t = 0; t < steps; ++t) {
    for (long i = 0; i < rows; ++i) {
      const long up = (i + rows - 1) % rows, down = (i + 1) % rows;
      // A row at a time for each species, with the two wrapped columns apart, so that the rest vectorises.
      auto update = [&](const Doubles& a, Doubles& next, double diffusion, auto source) {
        auto cell = [&](long j, long left, long right) {
          const double laplacian = a(up, j) + a(down, j) + a(i, left) + a(i, right) - 4 * a(i, j);
          next(i, j) = a(i, j) + diffusion * laplacian + source(u(i, j), v(i, j));
        };
        cell(0, columns - 1, 1);
        for (long j = 1; j < columns - 1; ++j) cell(j, j - 1, j + 1);
        cell(columns - 1, columns - 2, 0);
      };
      update(u, next_u, 0.16, [=](double a, double b) { return feed * (1 - a) - a * b * b; });
      update(v, next_v, 0.08, [=](double a, double b) { return a * b * b - (feed + kill) * b; });
    }
    std::swap(u, next_u);
    std::swap(v, next_v);
  }
  return std::tuple{std::move(u), std::move(v)};
}

auto shock_tube(Doubles q, double end) {
  const long n = q.shape[1];
  const double dx = 1.0 / n;
  Doubles f(q.shape);
  std::vector<double> speed(n), flux(n - 1);
  for (double t = 0; t < end;) {
    double fastest = 0;
    for (long i = 0; i < n; ++i) {
      const double u = q(1, i) / q(0, i), p = 0.4 * (q(2, i) - 0.5 * q(1, i) * u);
      speed[i] = std::abs(u) + std::sqrt(1.4 * p / q(0, i));
      fastest = std::max(fastest, speed[i]);
      f(0, i) = q(1, i);
      f(1, i) = q(1, i) * u + p;
      f(2, i) = (q(2, i) + p) * u;
    }
    const double dt = std::min(0.5 * dx / fastest, end - t);
    for (long k = 0; k < 3; ++k) {
      for (long i = 0; i < n - 1; ++i)
        flux[i] = 0.5 * (f(k, i) + f(k, i + 1) - std::max(speed[i], speed[i + 1]) * (q(k, i + 1) - q(k, i)));
      for (long i = 1; i < n - 1; ++i) q(k, i) -= dt / dx * (flux[i] - flux[i - 1]);
    }
    t += dt;
  }
  return std::tuple{std::move(q)};
}

auto jacobi_svd(Doubles a) {
  const long n = a.shape[0], m = a.shape[1];
  for (bool rotated = true; rotated;) {
    rotated = false;
    for (long i = 0; i < n - 1; ++i)
      for (long j = i + 1; j < n; ++j) {
        double alpha = 0, beta = 0, gamma = 0;
        for (long k = 0; k < m; ++k) {
          alpha += a(i, k) * a(i, k);
          beta += a(j, k) * a(j, k);
          gamma += a(i, k) * a(j, k);
        }
        if (std::abs(gamma) <= 1e-10 * std::sqrt(alpha * beta)) continue;
        const double zeta = (beta - alpha) / (2 * gamma);
        const double t = std::copysign(1 / (std::abs(zeta) + std::sqrt(1 + zeta * zeta)), zeta);
        const double c = 1 / std::sqrt(1 + t * t), s = c * t;
        for (long k = 0; k < m; ++k) {
          const double x = a(i, k), y = a(j, k);
          a(i, k) = c * x - s * y;
          a(j, k) = s * x + c * y;
        }
        rotated = true;
      }
  }
  Doubles values({n});
  for (long i = 0; i < n; ++i) {
    double total = 0;
    for (long k = 0; k < m; ++k) total += a(i, k) * a(i, k);
    values(i) = std::sqrt(total);
  }
  std::ranges::sort(values.data);
  return std::tuple{std::move(values)};
}

auto lasso(const Doubles& x, Doubles residual, double penalty, int sweeps) {
  const long n = x.shape[0], m = x.shape[1];
  Doubles w({n}), squares({n});
  for (long j = 0; j < n; ++j)
    for (long k = 0; k < m; ++k) squares(j) += x(j, k) * x(j, k);
  for (int sweep = 0; sweep < sweeps; ++sweep)
    for (long j = 0; j < n; ++j) {
      double rho = w(j) * squares(j);
      for (long k = 0; k < m; ++k) rho += x(j, k) * residual(k);
      const double updated = std::copysign(std::max(std::abs(rho) - penalty, 0.0), rho) / squares(j);
      const double change = updated - w(j);
      if (change == 0) continue;
      for (long k = 0; k < m; ++k) residual(k) -= change * x(j, k);
      w(j) = updated;
    }
  return std::tuple{std::move(w), std::move(residual)};
}

auto viterbi(const Doubles& prior, const Doubles& transition, const Doubles& emission, const Ints& seen) {
  const long length = seen.size(), states = prior.size();
  std::vector<double> score(states), next(states);
  Ints back({length, states}), path({length});
  for (long s = 0; s < states; ++s) score[s] = prior(s) + emission(seen(0), s);
  for (long t = 1; t < length; ++t) {
    for (long to = 0; to < states; ++to) {
      double best = -kInfinity;
      int best_from = 0;
      for (int from = 0; from < states; ++from) {
        const double candidate = transition(to, from) + score[from];
        if (candidate > best) best = candidate, best_from = from;
      }
      back(t, to) = best_from;
      next[to] = best + emission(seen(t), to);
    }
    std::swap(score, next);
  }
  const auto best = std::ranges::max_element(score);
  path(length - 1) = static_cast<int>(best - score.begin());
  for (long t = length - 1; t > 0; --t) path(t - 1) = back(t, path(t));
  return std::tuple{std::move(path), *best};
}

auto kruskal(const Ints& tails, const Ints& heads, const Doubles& weights, Ints parent) {
  std::vector<std::pair<double, int>> order(weights.size());
  for (int edge = 0; edge < weights.size(); ++edge) order[edge] = {weights(edge), edge};
  std::ranges::sort(order);
  auto find_root = [&](int v) {
    while (parent(v) != v) v = parent(v) = parent(parent(v));
    return v;
  };
  Ints chosen(tails.shape);
  double total = 0;
  for (const auto& [weight, edge] : order) {
    const int a = find_root(tails(edge)), b = find_root(heads(edge));
    if (a == b) continue;
    parent(std::max(a, b)) = std::min(a, b);
    chosen(edge) = 1;
    total += weight;
  }
  return std::tuple{std::move(chosen), total};
}

auto triangles(const Ints& starts, const Ints& columns) {
  const long n = starts.size() - 1;
  Ints counts({n});
  for (long u = 0; u < n; ++u) {
    int count = 0;
    for (long edge = starts(u); edge < starts(u + 1); ++edge) {
      const int v = columns(edge);
      long i = edge + 1, j = starts(v);
      while (i < starts(u + 1) && j < starts(v + 1)) {
        if (columns(i) < columns(j)) {
          ++i;
        } else if (columns(i) > columns(j)) {
          ++j;
        } else {
          ++count;
          ++i;
          ++j;
        }
      }
    }
    counts(u) = count;
  }
  return std::tuple{std::move(counts)};
}

auto kmeans(const Doubles& points, Doubles centres, int steps) {
  const long n = points.shape[0], dims = points.shape[1], k = centres.shape[0];
  Ints labels({n});
  for (int t = 0; t < steps; ++t) {
    Doubles sums(centres.shape);
    std::vector<int> counts(k);
    for (long p = 0; p < n; ++p) {
      double best = kInfinity;
      int label = 0;
      for (int c = 0; c < k; ++c) {
        double total = 0;
        for (long d = 0; d < dims; ++d) total += (points(p, d) - centres(c, d)) * (points(p, d) - centres(c, d));
        if (total < best) best = total, label = c;
      }
      labels(p) = label;
      ++counts[label];
      for (long d = 0; d < dims; ++d) sums(label, d) += points(p, d);
    }
    for (long c = 0; c < k; ++c)
      for (long d = 0; d < dims; ++d) centres(c, d) = sums(c, d) / counts[c];
  }
  return std::tuple{std::move(centres), std::move(labels)};
}

auto heston(const Doubles& z1, const Doubles& z2, const Doubles& strikes) {
  constexpr double rate = 0.03, kappa = 1.5, theta = 0.04, xi = 0.5, rho = -0.7;
  const long steps = z1.shape[0], paths = z1.shape[1];
  const double dt = 1.0 / steps;
  std::vector<double> spot(paths, 100), variance(paths, theta), total(paths);
  for (long t = 0; t < steps; ++t)
    for (long p = 0; p < paths; ++p) {
      const double v = std::max(variance[p], 0.0), deviation = std::sqrt(v * dt);
      spot[p] *= std::exp((rate - 0.5 * v) * dt + deviation * z1(t, p));
      variance[p] += kappa * (theta - v) * dt + xi * deviation * (rho * z1(t, p) + std::sqrt(1 - rho * rho) * z2(t, p));
      total[p] += spot[p];
    }
  Doubles prices(strikes.shape);
  for (long k = 0; k < strikes.size(); ++k) {
    double payoff = 0;
    for (long p = 0; p < paths; ++p) payoff += std::max(total[p] / steps - strikes(k), 0.0);
    prices(k) = std::exp(-rate) * payoff / paths;
  }
  return std::tuple{std::move(prices)};
}

auto sosfilt(const Doubles& sections, Doubles x) {
  const long count = sections.shape[0], length = x.shape[0], channels = x.shape[1];
  Doubles z1({count, channels}), z2({count, channels});
  for (long t = 0; t < length; ++t)
    for (long s = 0; s < count; ++s) {
      const double b0 = sections(s, 0), b1 = sections(s, 1), b2 = sections(s, 2);
      const double a1 = sections(s, 4), a2 = sections(s, 5);
      for (long c = 0; c < channels; ++c) {
        const double value = x(t, c), out = b0 * value + z1(s, c);
        z1(s, c) = b1 * value - a1 * out + z2(s, c);
        z2(s, c) = b2 * value - a2 * out;
        x(t, c) = out;
      }
    }
  return std::tuple{std::move(x)};
}

int main(int argc, char** argv) {
  Measure<ArrayFiles> measure(argc, argv);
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
