// An exception is made by the run that throws it, and a std::function may be made inside a graph function.
// traces: Solver::solve <= 1
// nodes: Solver::solve <= 300
#include <functional>
#include <graph/graph.hpp>
#include <iostream>
#include <stdexcept>
#include <string>
using graph::print, graph::tensor, graph::Tensor;

struct Diverged : std::runtime_error {
  Diverged(const std::string& what, int at, Tensor last) : runtime_error(what), step(at), value(last) {}
  int step;
  Tensor value;
};

struct Stalled : std::logic_error {
  using logic_error::logic_error;
};

struct Code {
  int value;
};

#define REQUIRE(condition, step) \
  if (!(condition)) throw Diverged("required", step, 0)

struct Solver {
  int calls = 0;

  [[graph::function]] Tensor solve(Tensor x) {
    ++calls;
    for (int step = 0; step < 1000; ++step) {
      x = x * 2;
      if (x == 8) throw Diverged("eight on call " + std::to_string(calls), step, x + 1);
      if (x == 12) throw std::range_error("step " + std::to_string(step) + " of call " + std::to_string(calls));
      if (x == 20) throw Stalled("stalled at " + std::to_string(x.item<int>()));
      if (x == 28) throw Code{x.item<int>() + step};
      if (x == 36) throw x.item<int>();
      REQUIRE(x != 44, step);
      if (x > 100) break;
    }
    return x;
  }
};

enum class Mode { slow, fast };
std::ostream& operator<<(std::ostream& out, Mode mode) { return out << (mode == Mode::slow ? "slow" : "fast"); }

struct Pair {
  Tensor a;
  int n;
  void log() const {
    graph::host_call([this] { std::cout << "logged " << a << ' ' << n << '\n'; });
  }
};
std::ostream& operator<<(std::ostream& out, const Pair& pair) { return out << '<' << pair.a << '|' << pair.n << '>'; }

double integrate(const std::function<double(double)>& f, int steps) {
  double total = 0;
  for (int i = 0; i < steps; ++i) total += f(i) / steps;
  return total;
}

[[graph::function]] Tensor callbacks(const Tensor& x) {
  const std::function<Tensor(Tensor, int)> power = [&](const Tensor& base, int n) -> Tensor {
    return n == 0 ? ones_like(base) : base * power(base, n - 1);
  };
  const Pair pair{x + 1, x.item<int>()};
  print(x > 2 ? Mode::fast : Mode::slow, "and", pair);
  pair.log();
  return power(x, 3) + integrate([&](double t) { return x > t ? 4 : 0; }, 4);
}

int main() {
  Solver solver;
  for (int x : {1, 3, 5, 7, 9, 11, 13}) {
    try {
      print(solver.solve(x));
    } catch (const Diverged& error) {
      print(error.what(), error.step, error.value);
    } catch (const std::range_error& error) {
      print(error.what());
    } catch (const Stalled& error) {
      print(error.what());
    } catch (const Code& code) {
      print("code", code.value);
    } catch (int number) {
      print("number", number);
    }
  }
  print(callbacks(2));
  print(callbacks(3));
}
