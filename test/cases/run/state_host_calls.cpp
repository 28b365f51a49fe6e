// A host call runs on every call, on that call's objects, and what only it uses costs no trace.
// traces: Trainer::fit <= 1
// traces: report <= 1
// traces: through_helper <= 1
#include <functional>
#include <graph/graph.hpp>
#include <iostream>
#include <mutex>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>
using graph::host_call, graph::print, graph::tensor, graph::Tensor;

class Trainer {
 public:
  [[graph::function]] Tensor fit(Tensor x, int steps) {
    for (int step = 0; step < steps; ++step) {
      x = x / 2;
      ++done_;
      host_call(
          [this, step](const Tensor& loss) {
            const std::scoped_lock lock(mutex_);
            history_.push_back(loss.item<double>() + 100 * step + 1000 * done_);
          },
          x);
    }
    return x;
  }

  void show() const { print(tensor(history_)); }

 private:
  std::mutex mutex_;
  std::vector<double> history_;
  int done_ = 0;
};

[[graph::function]] void report(const Tensor& x, std::ostream& out, const char* label,
                                const std::function<void(const Tensor&, const Tensor&)>& callback) {
  Tensor twice = x * 2;
  int count = 0;
  const auto early = [count, &out](const Tensor& t) { out << "early " << count << ' ' << t << '\n'; };
  while (twice < 20) {
    twice *= 2;
    ++count;
  }
  host_call([&] { out << label << ' ' << twice << ' ' << count << '\n'; });
  host_call(early, twice);
  if (count > 1) host_call(callback, x, count);
}

std::vector<int> seen;
void plain(const Tensor& t) { std::cout << "plain " << t << '\n'; }

template <class T>
void record(std::vector<T>& into, const Tensor& x) {
  host_call([&into](const Tensor& t) { into.push_back(t.item<T>()); }, x);
}

[[graph::function]] void through_helper(const Tensor& x, std::vector<double>& halves, int& progress) {
  record(seen, x);
  record(halves, x / 2.0);
  host_call(plain, x);
  progress = 1;
  host_call(
      [](const Tensor& t) {
        if (t > 4) throw std::range_error("too large");
      },
      x);
  progress = 2;
}

int main() {
  Trainer first, second;
  first.fit(8.0, 2);
  second.fit(4.0, 1);
  first.fit(2.0, 3);
  first.show();
  second.show();

  for (int x : {1, 9}) {
    std::ostringstream out;
    const std::string label = "last";
    report(x, out, label.c_str(), [x](const Tensor& a, const Tensor& b) { print("callback", x, a, b); });
    std::cout << out.str();
  }

  std::vector<double> halves;
  for (int x : {3, 5, 1}) {
    int progress = 0;
    try {
      through_helper(x, halves, progress);
    } catch (const std::range_error& error) {
      print(error.what());
    }
    print(progress, tensor(seen), tensor(halves));
  }
}
