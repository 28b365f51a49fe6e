// Prints, for each case, "fine" or its error. A comment names the op that makes a NaN on its line.
#include <graph/graph.hpp>
#include <iostream>
#include <limits>

using namespace graph;

constexpr float kInfinity = std::numeric_limits<float>::infinity(), kNan = std::numeric_limits<float>::quiet_NaN();

Tensor rooted(const Tensor& x) {
  return sqrt(x);  // makes: sqrt
}

[[graph::function]] Tensor makes(Tensor x, const Tensor& which) {
  if (which == 0) {
    for (int i = 0; i < 5; ++i) x = rooted(x - 1) + 1 - i;
  }
  if (which == 1) x = (x - x) / (x - x);                                    // makes: divide
  if (which == 2) x = where(x > 2, log(x - 2), 0);                          // makes: log
  if (which == 3) x = softmax(x - kInfinity, 0);                            // makes: subtract
  if (which == 4) x = asin(x);                                              // makes: asin
  if (which == 5) x += sum(x * tensor({kInfinity, -kInfinity}));            // makes: reduce_sum
  if (which == 6) x *= astype(astype(x * 1e9, f16) * 0, f32);               // makes: multiply
  if (which == 7) x = floor_divide(x * 0, 0);                               // makes: floor_divide
  if (which == 8) x = vmap([](const Tensor& y) { return log(2 - y); }, x);  // makes: log
  if (which == 9) x = x * log(Tensor(-1.0));                                // makes: log
  const auto distance = [](Tensor y) {
    for (int i = 0; i < 3; ++i) y = y * 1;
    return sum(sqrt(y - y));
  };
  if (which == 10) x = grad(distance, x);  // makes: grad
  return x;
}

/// No NaN here is made by an op that the program calls.
[[graph::function]] Tensor passes(const Tensor& x, const Tensor& given) {
  const Tensor huge = x * kInfinity;
  Tensor total = sum(where(isnan(given * 2), 0, exp(given))) + sum(isnan(full({2}, kNan) + x));
  total += sum(isinf(logaddexp(huge, huge)) & isinf(floor_divide(x, 0)) & isinf(erfinv(x / x)));
  total += logsumexp(-huge, 0) < 0;
  total += sum(interp(x, tensor({1.F, 3.F}), tensor({kInfinity, 1.F})) > 0);
  total += linalg::try_cholesky(-outer(x, x)).factor.size();
  total += sum(vmap([](const Tensor& y) { return y > 2 ? sqrt(y - 2) : y; }, x));
  total += sum(grad([](const Tensor& y) { return norm(y - y) + sum(pow(y - 1, 2)); }, x));
  if (sum(x) < 0) total += log(-total);
  return total;
}

int main() {
  const auto report = [](const auto& run) {
    try {
      run();
      std::cout << "fine\n";
    } catch (const Error& error) {
      const std::string text = error.what();
      std::cout << text.substr(0, text.find('\n')) << '\n';
    }
  };
  const Tensor x = tensor({1.F, 3.F});
  for (int which = 0; which <= 11; ++which) report([&] { makes(x, which); });
  report([&] { passes(x, tensor({kNan, 1.F})); });
}
