// Wraps a function from three numbers to three in transforms, and holds the result against other ways to get it.

namespace driver {

/// With `plain`, a vmap is a loop and every derivative is taken in reverse mode.
enum class Way { transforms, plain };

inline Tensor direction() { return graph::tensor({0.6, -0.3, 0.9}); }
inline Tensor rows_around(const Tensor& x, int count) {
  return x + sin(reshape(astype(graph::arange(3 * count), graph::f64) * 1.7, {count, 3}));
}

template <Way kWay, class F>
Tensor in_loop(const F& f, const Tensor& x, int count) {
  const Tensor rows = rows_around(x, count);
  Tensor results = zeros_like(rows);
  for (int i = 0; i < count; ++i) results[i] = f(Tensor(rows[i]));
  return mean(results * cos(rows), 0);
}

template <Way kWay, class F>
Tensor in_vmap(const F& f, const Tensor& x, int count) {
  if constexpr (kWay == Way::plain) return in_loop<kWay>(f, x, count);
  const Tensor rows = rows_around(x, count);
  return mean(graph::vmap(f, rows) * cos(rows), 0);
}

template <Way kWay, class F>
Tensor in_grad(const F& f, const Tensor& x) {
  return graph::grad([&](const Tensor& at) { return dot(f(at), direction()); }, x);
}

template <Way kWay, class F>
Tensor in_jvp(const F& f, const Tensor& x) {
  if constexpr (kWay == Way::transforms) {
    return graph::jvp(f, x, direction()).second;
  } else {
    const auto row = [&](int i) {
      return dot(graph::grad([&](const Tensor& at) { return Tensor(f(at)[i]); }, x), direction());
    };
    return graph::stack({row(0), row(1), row(2)});
  }
}

template <Way kWay, class F>
Tensor in_jacobian(const F& f, const Tensor& x) {
  if constexpr (kWay == Way::transforms) return matmul(direction(), graph::jacobian(f, x));
  return in_grad<kWay>(f, x);
}

template <Way kWay, class F>
Tensor in_checkpoint(const F& f, const Tensor& x) {
  if constexpr (kWay == Way::transforms) return graph::checkpoint(f, x);
  return f(x);
}

inline bool are_close(const Tensor& a, const Tensor& b, double tolerance) {
  return (max(abs(a - b)) <= tolerance * (1 + max(abs(b)))).item<bool>();
}

inline void require_close(const char* way, const Tensor& got, const Tensor& wanted, double tolerance) {
  if (are_close(got, wanted, tolerance)) return;
  std::cerr << got << " is " << wanted << " by " << way << '\n';
  std::abort();
}

using Function = Tensor (*)(const Tensor&);

/// Each row is the derivative along one axis. It gives nothing where a jump or a kink lies within the step.
inline std::optional<Tensor> differences(Function f, const Tensor& x) {
  constexpr double kStep = 1e-6;
  const Tensor here = f(x);
  std::vector<Tensor> rows;
  for (int axis = 0; axis < 3; ++axis) {
    const Tensor step = graph::eye(3, graph::f64)[axis] * kStep;
    const Tensor ahead = (f(x + step) - here) / kStep, behind = (here - f(x - step)) / kStep;
    if (!are_close(ahead, behind, 1e-4)) return std::nullopt;
    rows.push_back((ahead + behind) / 2);
  }
  return graph::stack(rows);
}

/// `inner` is what the outermost transform differentiates, if it does. The bits of the results go to `std::cerr`.
inline void compare(Function subject, Function plain, Function inner, bool is_forward) {
  const bool is_eager = std::getenv("GRAPH_EAGER") != nullptr;
  for (const Tensor& x : {graph::tensor({0.31, -0.83, 1.27}), graph::tensor({-1.13, 0.57, 0.21})}) {
    const Tensor got = subject(x);
    require_close("loops and reverse mode", got, plain(x), 1e-8);
    if (const auto rows = inner != nullptr && is_eager ? differences(inner, x) : std::nullopt)
      require_close("differences", got, is_forward ? matmul(direction(), *rows) : matmul(*rows, direction()), 1e-3);
    for (const double each : got.to_vector<double>()) std::cerr << std::hexfloat << each << std::defaultfloat << ' ';
    std::cout << "agrees\n";
  }
  std::cerr << '\n';
}

}  // namespace driver
