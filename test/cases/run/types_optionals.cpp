// An optional is engaged, emptied and returned under staged control: as a local, a member, a result and a part.
// traces: first_above <= 1
// traces: longest_row <= 1
// traces: summary <= 1
// traces: Tracker::see <= 4
// traces: quotient <= 1
// traces: watched <= 2
#include <array>
#include <graph/graph.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

[[graph::function]] std::optional<int> first_above(const Tensor& x, double limit) {
  for (int i = 0; i < x.shape(0); ++i) {
    if (x[i] > limit) return i;
  }
  return {};
}

[[graph::function]] std::optional<Tensor> longest_row(const Tensor& rows) {
  std::optional<Tensor> best;
  for (const Tensor& row : rows) {
    if (row[0] < 0) {
      best.reset();
    } else if (!best || norm(row) > norm(*best)) {
      best = row;
    }
  }
  return best;
}

struct Span {
  Span(int from, int to) : first(from), last(to) {}
  int first, last;
};

struct Summary {
  std::optional<Span> span;
  std::optional<std::optional<double>> nested;
  std::optional<std::vector<double>> pair;
  std::optional<std::string> warning;
};

std::optional<std::string> warning_for(const Tensor& x) {
  if (min(x) >= 0) return std::nullopt;
  return "negative";
}

[[graph::function]] Summary summary(const Tensor& x) {
  Summary made{.span = {}, .nested = {}, .pair = {}, .warning = warning_for(x)};
  const std::optional<int> low = first_above(x, 1), high = first_above(x, 5);
  if (low && high) made.span.emplace(*low, high.value());
  if (low != std::nullopt) made.nested = std::optional<double>(high);
  made.pair = x[0] > 1 ? std::make_optional(std::vector{x[0].item<double>(), 2.0}) : std::nullopt;
  std::array<std::optional<int>, 2> both{low, high};
  if (x[1] > 2) std::swap(both[0], both[1]);
  print(low == high, low < high, high >= 1, 0 == low, both[0].value_or(-1), both[1].value_or(-2));
  return made;
}

struct Tracker {
  std::optional<Tensor> estimate;
  std::optional<int> misses;

  [[graph::function]] void see(const Tensor& readings) {
    for (const Tensor& reading : readings) {
      if (reading[0] > 90) throw std::runtime_error("overload");
      if (reading[0] >= 0) {
        estimate = estimate ? (*estimate + reading) / 2 : reading;
        misses = std::nullopt;
      } else if ((misses = misses.value_or(0) + 1) > 1) {
        estimate.reset();
      }
    }
  }
};

[[graph::function]] double quotient(double a, double b) {
  std::optional<double> result;
  if (b != 0) result = a / b;
  print("dividing");
  return result.value();
}

std::optional<int> alarm_level;

[[graph::function]] void watched(const Tensor& x) {
  const auto show = [] { print("alarm", alarm_level.value_or(-1)); };
  graph::host_call(show);
  std::optional<double> local;
  if (x > 0) local = alarm_level.emplace(x.item<int>());
  graph::host_call([&] { print("local", local.has_value(), alarm_level.has_value()); });
  if (x > 5 || x < -5) alarm_level.reset();
  graph::host_call(show);
}

[[graph::function]] int copy_if_large(std::optional<int>& to, const std::optional<int>& from, const Tensor& x) {
  const bool had = from.has_value();
  if (x > 0) to = 4;
  return had + 10 * from.value_or(0);
}

int main() {
  for (const Tensor& x : {tensor({0., 3., 7.}), tensor({-1., 0., 1.}), tensor({2., 2., 2.}), tensor({9., 3., -4.})}) {
    print(first_above(x, 2.5).value_or(-1));
    const Summary made = summary(x);
    print(made.span ? made.span->last - made.span->first : -1, made.nested.has_value(),
          made.nested.value_or(-1).value_or(-2), made.pair ? made.pair->front() : -1, made.warning.value_or("fine"));
  }
  for (const double sign : {1., -1.}) {
    print(longest_row(tensor({{1., 2.}, {3., 1.}, {sign, 0.}})).value_or(Tensor(0)));
    print(longest_row(tensor({{5., 2.}, {sign, 1.}, {1., 0.}})).value_or(Tensor(0)));
  }

  Tracker tracker;
  for (const auto& [a, b] :
       {std::pair{-1., -1.}, {1., 3.}, {2., -1.}, {-1., 4.}, {-1., -1.}, {6., 99.}, {-1., 99.}, {-1., 99.}}) {
    try {
      tracker.see(tensor({{a, 1.}, {b, 2.}}));
    } catch (const std::runtime_error& error) {
      print(error.what());
    }
    print(tracker.estimate.value_or(Tensor(0)), tracker.misses.value_or(-1));
  }

  for (const double b : {2., 0., 4.}) {
    try {
      print(quotient(1, b));
    } catch (const std::bad_optional_access&) {
      print("no quotient");
    }
  }
  for (const int x : {-1, 2, -1, 7, 3, -9}) watched(Tensor(x));

  std::optional<int> one, other, same;
  print(copy_if_large(one, other, Tensor(1)));
  print(copy_if_large(same, same, Tensor(1)));
}
