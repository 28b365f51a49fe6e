// Each instantiation of an annotated template or generic lambda has its own twin.
#include <array>
#include <graph/graph.hpp>
#include <tuple>
#include <type_traits>
using graph::print, graph::tensor, graph::Tensor;

template <class T>
[[graph::function]] T halve_below(T value, double limit) {
  while (value > limit) value = value / 2;
  return value;
}

template <int N, bool Negate = false>
[[graph::function]] Tensor power(const Tensor& x) {
  if constexpr (N == 0) {
    return Negate ? -ones_like(x) : ones_like(x);
  } else {
    return x * power<N - 1, Negate>(x);
  }
}

template <class... Ts>
[[graph::function]] auto positive_sum(const Ts&... values) {
  Tensor total = 0;
  ((total += values > 0 ? Tensor(values) : Tensor(0)), ...);
  return total;
}

template <class T, std::size_t N>
struct Window {
  [[graph::function]] std::tuple<T, int> push(const Tensor& x);
  [[graph::function]] static T zero() { return T{}; }

 private:
  std::array<T, N> values_{};
  int count_ = 0;
};

template <class U, std::size_t Size>
std::tuple<U, int> Window<U, Size>::push(const Tensor& x) {
  for (std::size_t i = Size - 1; i > 0; --i) values_[i] = values_[i - 1];
  values_[0] = x.item<U>();
  if (x > 0) ++count_;
  U total{};
  for (const U value : values_) total += value;
  return {total, count_};
}

[[graph::function]] auto clamped(auto value, const Tensor& limit) {
  if (limit < value) value = 0;
  return value;
}

template <class T>
Tensor by_lambda(T step) {
  const auto climb = [step] [[graph::function]] (Tensor x) {
    while (x < 10) x += step;
    return x;
  };
  return climb(0);
}

int main() {
  print(halve_below(tensor({9.f}), 2), halve_below(9, 2), halve_below(9.0, 2));
  print(power<3>(2), power<2, true>(3));
  print(positive_sum(Tensor(1), -2, 3), positive_sum(4));
  Window<int, 2> whole;
  Window<double, 3> exact;
  for (double x : {1.5, -2.25, 4.0}) {
    const auto [a, n] = whole.push(x);
    const auto [b, m] = exact.push(x);
    print(a, n, b, m, exact.zero());
  }
  print(clamped(3, 2), clamped(1.5, 2), clamped(Tensor(1), 2));
  const auto doubled = [] [[graph::function]] (const auto& x) { return x > 1 ? x + x : x; };
  print(doubled(2), doubled(tensor({0.5})), doubled(1.25));
  print(by_lambda(3), by_lambda(4.5));
}
