// Variants, visitors, local owners, reference wrappers, pointers to members and function objects.
// traces: grow <= 2
// traces: owned <= 1
// traces: Filter::run <= 2
#include <algorithm>
#include <functional>
#include <graph/graph.hpp>
#include <memory>
#include <string>
#include <tuple>
#include <variant>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

struct Circle {
  double radius = 1;
};
struct Box {
  Box(Tensor both, int copies) : sides(both * copies) {}
  Tensor sides;
};
using Shape = std::variant<Circle, Box>;

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

struct Area {
  double operator()(const Circle& circle) const { return 3 * circle.radius * circle.radius; }
  double operator()(const Box& box) const { return (box.sides[0] * box.sides[1]).item<double>(); }
};

struct Overlap {
  int operator()(const Circle&, const Circle&) const { return 1; }
  int operator()(const Circle&, const Box&) const { return 2; }
  template <class Other>
  int operator()(const Box& box, const Other&) const {
    return sum(box.sides) > 9 ? 3 : 4;
  }
};

[[graph::function]] Shape grow(Shape& shape, const Tensor& least) {
  int doublings = 0;
  const auto twice = Overloaded{[&](Circle& circle) { circle.radius *= 2; }, [&](auto& box) { box.sides *= 2; }};
  for (; std::visit(Area{}, shape) < least; ++doublings) std::visit(twice, shape);
  Shape other;
  print(doublings, shape.index(), std::visit(Overlap{}, shape, other), std::visit(Overlap{}, other, shape));
  if (auto* circle = std::get_if<Circle>(&shape)) {
    other.emplace<Box>(tensor({1., 2.}), doublings);
    circle->radius += 0.5;
  } else if (doublings > 1) {
    other = Circle{doublings + 0.25};
  }
  return other;
}

using Setting = std::variant<std::monostate, int, double, std::string>;

[[graph::function]] double setting(const Setting& given, const Tensor& x) {
  Setting own = x.item<int>();
  if (x > 2) own = 7;
  const Setting named(std::in_place_index<2>, x.item<double>() / 4);
  if (x > 5) return std::get<double>(given);
  return std::get<int>(own) + std::get<2>(named) + std::holds_alternative<std::monostate>(given) +
         std::visit(Overloaded{[](const std::string& text) { return static_cast<double>(text.size()); },
                               [](std::monostate) { return 0.0; }, [](auto number) { return number * 10.0; }},
                    given);
}

struct Walker {
  Tensor at;
  int steps = 0;
};

std::unique_ptr<Walker> start_at(const Tensor& at) {
  auto walker = std::make_unique<Walker>();
  walker->at = at;
  return walker;
}

int finish(std::unique_ptr<Walker> walker) { return walker->steps + walker->at.item<int>(); }

[[graph::function]] int owned(const Tensor& x) {
  std::unique_ptr<Walker> first = start_at(x), second;
  const Walker* seen = first.get();
  while (first->at < 20) first->at *= 2, ++first->steps;
  second = std::move(first);
  std::unique_ptr<int> count(new int(seen->steps));
  if (x > 2) *count += 100;
  print(first == nullptr, static_cast<bool>(second), *count);
  count.reset();
  return finish(std::move(second));
}

struct Filter {
  double gain = 2, offset = 1;
  std::multiplies<> combine;

  double scale(double x) const { return combine(x, gain); }
  double shift(double x) const { return x + offset; }

  [[graph::function]] double run(const Tensor& xs, double (Filter::*step)(double) const, double Filter::* tuned) {
    double total = 0;
    for (const Tensor& x : xs) {
      total += (this->*step)(x.item<double>());
      if (total > 4) this->*tuned *= 0.5;
    }
    double Filter::* other = &Filter::gain;
    if (other == tuned) other = &Filter::offset;
    return total + (*this).*other;
  }
};

[[graph::function]] double referred(std::reference_wrapper<double> total, const Tensor& x) {
  double own = 0;
  const std::vector<std::reference_wrapper<double>> both{total, std::ref(own)};
  for (double& each : both) {
    if (x > each) each += x.item<double>();
  }
  const auto [least, most] = std::minmax(own, total.get());
  double low = 0, high = 0;
  std::tie(low, high) = std::minmax(most, least, std::greater<>());
  const std::less<double> before;
  print(least, most, low, high, before(low, high));
  return std::cref(own).get();
}

int main() {
  for (Shape shape : {Shape(Circle{0.5}), Shape(Box(tensor({1., 0.5}), 1)), Shape(Circle{4})}) {
    const Shape other = grow(shape, Tensor(20.));
    print(std::visit(Area{}, shape), other.index(), std::visit(Area{}, other));
  }
  for (const Setting& given : {Setting(), Setting(3), Setting(0.5), Setting("four")}) {
    for (const int x : {1, 3, 6}) {
      try {
        print(setting(given, Tensor(x)));
      } catch (const std::bad_variant_access&) {
        print("not a double");
      }
    }
  }
  for (const int x : {1, 3, 30}) print(owned(Tensor(x)));
  Filter filter;
  for (int round = 0; round < 2; ++round) {
    print(filter.run(tensor({1., 2., 3.}), &Filter::scale, &Filter::gain));
    print(filter.run(tensor({1., 2., 3.}), &Filter::shift, &Filter::offset));
  }
  double total = 1;
  for (const double x : {2., 0.5, 7.}) {
    const double own = referred(total, Tensor(x));
    print(own, total);
  }
}
