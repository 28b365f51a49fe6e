// A std::function from outside follows its target, whose state is read and written like any other object.
// traces: stepped <= 8
// traces: by_value <= 2
// traces: chain <= 2
#include <cmath>
#include <functional>
#include <graph/graph.hpp>
#include <iostream>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

using Rate = std::function<double(int)>;
using Map = std::function<Tensor(const Tensor&)>;

double constant_rate(int) { return 0.25; }
float single_rate(long step) { return step < 2 ? 1 : 0.5F; }
[[graph::function]] Tensor folded(const Tensor& x) { return sum(x) > 4 ? x / 2 : x * 3; }

struct Counting {
  double operator()(int step) { return ++calls + step * weight; }
  double weight;
  int calls = 0;
};

struct Schedule {
  Rate rate;
  std::function<void(const Tensor&)> report;

  [[graph::function]] Tensor stepped(Tensor x) const {
    for (int step = 0; step < 4 && sum(x) < 100; ++step) x += rate(step);
    if (report != nullptr) graph::host_call(report, x);
    return x;
  }
};

[[graph::function]] double by_value(Rate rate) {
  Rate copy = rate;
  const double first = copy(1);
  return first + copy(1) * 100 + rate(2) * 10000;
}

[[graph::function]] Tensor chain(const std::vector<Map>& maps, Tensor x) {
  for (const Map& map : maps) x = map(x);
  return x;
}

Map scaling(double by) {
  return [by](const Tensor& x) { return x * by; };
}

Map after(const Map& first, const Map& second) {
  return [first, second](const Tensor& x) { return second(first(x)); };
}

auto shifting(const Tensor& by, int times) {
  return [by, times](const Tensor& x) mutable { return x + by * times++; };
}

[[graph::function]] Tensor made_inside(const Map& given, const Tensor& x) {
  std::vector<Map> maps{given, scaling(sum(x).item<double>())};
  maps.push_back(folded);
  Map last;
  last = after(maps[0], maps[1]);
  auto shift = shifting(x, 1);
  const Tensor once = shift(x);
  return maps[2](last(x)) + shift(once);
}

template <class T>
Rate multiples_of(T factor) {
  return [=](int step) { return factor * step; };
}

Tensor square(const Tensor& x) { return sum(x * x); }
Tensor cube(const Tensor& x) { return sum(x * x * x); }

[[graph::function]] Tensor slopes(Tensor (*pointer)(const Tensor&), const Map& map, const Tensor& x) {
  return grad(pointer, x) + grad(map, x) * 100;
}

template <Tensor (*F)(const Tensor&)>
[[graph::function]] Tensor slope_of(const Tensor& x) {
  return grad(F, x) + F(x);
}

int main() {
  const Tensor x = tensor({1., 2.});
  Schedule schedule{constant_rate, nullptr};
  print(schedule.stepped(x));
  schedule.rate = single_rate;
  print(schedule.stepped(x));
  schedule.report = [](const Tensor& value) { std::cout << "reported " << value << '\n'; };
  for (const double weight : {1., 2., 30.}) {
    schedule.rate = Counting{weight};
    const Tensor result = schedule.stepped(x);
    print(result, schedule.rate.target<Counting>()->calls);
  }
  schedule.report = nullptr;
  double level = 0;
  schedule.rate = [&level](int) { return level; };
  for (; level < 3; ++level) print(schedule.stepped(x));
  schedule.rate = [seen = 'a', &level, weights = tensor({1., 2.}) * 3, calls = short{0}](int) mutable {
    return ++seen % 3 + level + sum(weights).item<double>() * calls++;
  };
  print(schedule.stepped(x));
  print(schedule.stepped(x));
  print(schedule.rate(0));
  for (const Rate& rate : {multiples_of(2), multiples_of(0.5), multiples_of(3)}) {
    schedule.rate = rate;
    print(schedule.stepped(x));
  }
  schedule.rate = nullptr;
  try {
    schedule.stepped(x);
  } catch (const std::bad_function_call&) {
    print("empty");
  }

  // No call is given this one, which could not be staged.
  const Rate noisy = [](int step) { return (std::cout << "noisy\n", step); };
  print(noisy(1));

  for (const double weight : {1., 2., 3.}) print(by_value(Counting{weight}));
  for (const double by : {2., 5.}) {
    const Tensor offset = x * by;
    print(chain({folded, [offset](const Tensor& y) { return y - offset; }, std::negate<>()}, x));
  }
  print(made_inside(folded, x), made_inside(square, x * 2));
  print(slopes(square, cube, x), slopes(cube, [](const Tensor& y) { return sum(y) * 2; }, x));
  print(slope_of<square>(x), slope_of<&cube>(x));
}
