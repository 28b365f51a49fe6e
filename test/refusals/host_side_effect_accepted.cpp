// The standard library on local objects, and reads of what outlives the call.
// None of it is a side effect, though the rules have no form for the lines that are marked.
#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstring>
#include <functional>
#include <graph/graph.hpp>
#include <iomanip>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <ranges>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>
using graph::Tensor;

std::vector<Tensor> layers;
std::map<std::string, Tensor> parameters;
std::string title;

struct Point {
  Tensor x;
};
std::ostream& operator<<(std::ostream& out, const Point& point) { return out << '(' << point.x << ')'; }

[[graph::function]] Tensor accepted(const Tensor& x, std::vector<int> sizes, double scale) {
  assert(x.ndim() == 1);
  if (sizes.empty()) throw std::invalid_argument(title + std::to_string(sizes.size()));
  if (scale < 0) throw graph::Error("negative");
  graph::print(std::setprecision(3), std::fixed, std::setw(4), title, Point{x}, x.shape(), x.dtype());

  std::ostringstream text;
  text << title << ' ' << scale << std::endl;
  char buffer[8];
  std::snprintf(buffer, sizeof buffer, "%d", std::stoi(text.str()));  // refused: graph-unsupported
  sizes.push_back(static_cast<int>(std::strlen(buffer)));
  std::ranges::sort(sizes, std::greater<>());
  std::iota(sizes.begin(), sizes.end(), std::gcd(4, 6));
  for (const int size : sizes | std::views::reverse) scale += size;
  std::set<int> distinct(sizes.begin(), sizes.end());
  std::unordered_map<int, std::variant<int, std::string>> names;
  names[1] = "one";
  std::optional<std::complex<double>> root = std::sqrt(std::complex<double>(-1));
  std::mt19937 engine(7);  // refused: graph-unsupported
  scale += std::normal_distribution<>()(engine) + std::abs(*root);
  scale += std::hypot(scale, 1) + ::erf(scale) + std::cbrt(2.F) + ::sinf(1) + std::lround(scale) + std::isnan(scale);
  scale = std::clamp<double>(scale, -INFINITY, std::numeric_limits<double>::max()) + HUGE_VAL * NAN + std::abs(-1);
  const std::function<Tensor(const Tensor&)> twice = [](const Tensor& y) { return 2 * y; };
  const auto boxed = std::make_shared<Tensor>(twice(x));
  graph::Shape shape = x.shape();
  shape.push_back(1);

  Tensor y = reshape(*boxed, shape) * parameters["gain"] + parameters.find("bias")->second;
  for (auto layer = layers.begin(); layer != layers.end(); ++layer) y += *layer;
  for (Tensor& layer : layers) layer *= scale;
  return y + layers.front();
}
