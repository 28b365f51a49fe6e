// Three-way comparisons, a captured object, statics that are declared together, and functions that a macro defines.
// traces: compared <= 1
// traces: reported <= 1
#include <cmath>
#include <compare>
#include <graph/graph.hpp>
#include <iomanip>
#include <locale>
#include <sstream>
#include <stdexcept>
using graph::print, graph::tensor, graph::Tensor;

struct Version {
  int major, minor;
  auto operator<=>(const Version&) const = default;
};

struct Sample : Version {
  double weight;
  auto operator<=>(const Sample&) const = default;
};

struct Shortest {
  double length;
  std::partial_ordering operator<=>(const Shortest& other) const { return other.length <=> length; }
};

[[graph::function]] std::strong_ordering compared(const Tensor& x) {
  const Sample a{{1, x[0].item<int>()}, x[1].item<double>()}, b{{1, 2}, 0.5};
  const auto order = a <=> b;
  print(a<b, a <= b, a> b, a >= b, a == b, 0 < order, std::is_neq(order), order == std::partial_ordering::unordered);
  print(Shortest{a.weight} < Shortest{b.weight});
  return a.minor <=> b.minor;
}

struct Counter {
  int count = 0;

  [[graph::function]] int snapshots(const Tensor& x) {
    auto next = [*this]() mutable { return ++count; };
    count += x.item<int>();
    const auto now = [*this] { return count; };
    count += 100;
    next();
    return next() * 1000 + now();
  }
};

[[graph::function]] int statics(const Tensor& x) {
  static int first = x.item<int>(), calls = 0, second = first * 2;
  static const int kStep = 2, start = first + kStep;
  static int history[3] = {first, second, kStep};
  history[1] += ++calls;
  return start + history[0] + history[1] + second++;
}

[[graph::function]] int digits(const Tensor& x) {
  int n = x.item<int>(), total = 0;
  for (; const int rest = n % 1000; n /= 10) total += rest % 10;
  for (n = x.item<int>(); int rest = n; n = rest / 10) {
    if (rest % 2 == 0) continue;
    total += 100 * --rest;
  }
  return total;
}

[[graph::function]] void labelled(const Tensor& x, double rate) {
  std::ostringstream label;
  label << std::fixed << std::setprecision(2) << "rate " << rate;
  for (int i = 0; i < 2; ++i) label << ' ' << i;
  if (x > 100) print(label.str());
}

[[graph::function]] void reported(const Tensor& x, double rate) {
  const double level = x.item<double>() * rate;
  std::ostringstream line;
  line << "level " << std::setw(8) << level;
  line << " of " << x;
  print(line.str());
  if (level > 100) {
    std::ostringstream message;
    message << level << " is over " << std::hex << 100;
    throw std::range_error(message.str());
  }
}

#define DEFINE_CLAMP(name, low, high)                                                  \
  class name##Limits {                                                                 \
    double low_, high_;                                                                \
                                                                                       \
   public:                                                                             \
    name##Limits() : low_(low), high_(high) {}                                         \
    double operator()(double x) const { return x < low_ ? low_ : std::min(x, high_); } \
  };                                                                                   \
  [[graph::function]] double name(const Tensor& x, int) {                              \
    static int calls = 0;                                                              \
    print(#name, ++calls, __LINE__);                                                   \
    return name##Limits()(x.item<double>());                                           \
  }
DEFINE_CLAMP(unit, 0, 1)
DEFINE_CLAMP(wide, -5, 5)

struct DecimalComma : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
};

int main() {
  for (const Tensor& x : {tensor({1., 9.}), tensor({2., 0.5}), tensor({2., 0.75}), tensor({2., std::nan("")})})
    print(compared(x) < 0);
  Counter counter;
  for (const int n : {3, 472}) {
    const Tensor x = graph::full({}, n, graph::i32);
    print(counter.snapshots(x));
    print(statics(x), digits(x));
    labelled(x, n / 8.0);
    try {
      reported(x, n / 8.0);
    } catch (const std::range_error& error) {
      print(error.what());
    }
    print(unit(x, 0));
    print(wide(x, 0), __LINE__);
  }
  std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
  labelled(graph::full({}, 472, graph::i32), 59);
}
