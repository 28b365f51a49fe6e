// A number that depends on a tensor is given to a library function that has no staged form.
#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <complex>
#include <cstdio>
#include <graph/graph.hpp>
#include <iomanip>
#include <iostream>
#include <map>
#include <numeric>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>
using graph::Tensor;

int common(int a, int b) { return std::gcd(a, b); }  // noted: the call

[[graph::function]] void refused(const Tensor& x) {
  const int n = x.item<int>();  // noted: the source
  std::lcm(n, 2);               // refused: graph-host-use
  // says: 'lcm' has no staged form, and is given a number that depends on a tensor; write it with arithmetic
  common(4, n);  // refused: graph-host-use
  int exponent = 0;
  std::frexp(n, &exponent);  // refused: graph-host-use
  std::sqrt(std::complex<double>(n, 1));
  std::toupper(n);                // refused: graph-host-use
  graph::print(std::setw(n), 1);  // refused: graph-host-use
  char buffer[16];
  std::snprintf(buffer, sizeof buffer, "%d", n);  // refused: graph-host-use
  std::ostringstream text;
  text << n;  // refused: graph-host-use
  std::multimap<int, int> counts;
  counts.emplace(1, n);  // refused: graph-host-use
  std::string letters;
  letters.push_back(x.item<char>());  // refused: graph-host-use
}

[[graph::function]] void one_cause(const Tensor& x) {
  std::printf("%d", x.item<int>());      // refused: graph-host-side-effect
  std::cout << "n = " << x.item<int>();  // refused: graph-host-side-effect
}

[[graph::function]] int accepted(const Tensor& x, int host) {
  int n = x.item<int>(), m = common(host, 6);
  std::vector<int> numbers(2, n);
  numbers.emplace_back(std::midpoint(n, m) + std::popcount(x.item<unsigned>()) + std::ilogb(n) + ::sqrtf(1));
  const std::optional<int> maybe = n;
  std::tie(n, m) = std::pair(std::max(n, m), std::clamp(n, 0, 1));
  return std::isnan(x.item<float>()) || std::cmp_less(n, numbers.size()) ? *maybe : std::abs(m);
}
