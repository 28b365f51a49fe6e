// Constructors run where they are written, and destructors on every way out, in order.
// traces: exits <= 1
// traces: built <= 1
#include <graph/graph.hpp>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

class Scope {
 public:
  Scope(std::string name, int& depth) : name_(std::move(name)), depth_(depth), mine_(++depth) { print("enter", name_); }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() {
    if (mine_ > 1) print("leave", name_, mine_);
    --depth_;
  }

 private:
  std::string name_;
  int& depth_;
  const int mine_;
};

struct Tally {
  Tensor& total;
  Tensor amount;
  ~Tally() { total += amount; }
};

[[graph::function]] Tensor exits(Tensor x, const Tensor& table, int& depth, Tensor& total) {
  const Scope outer("outer", depth);
  struct Doubler {
    explicit Doubler(Tensor& t) : target(&t) {}
    ~Doubler() { *target *= 2; }
    Tensor* target;
  };
  while (x > 0) {
    Scope trip("trip", depth);
    Tally tally{total, x};
    x -= 1;
    if (x == 4) continue;
    if (x == 3) break;
    if (x == 6) return total;
    if (x == 8) throw std::domain_error("eight");
    Doubler doubler(total);
    total += table[x];
  }
  return total + depth;
}

struct Base {
  explicit Base(int first) : count(first) {}
  int count;
};

template <class T>
class Running : public Base {
 public:
  Running(T first, int weight = 2) : Base(1), sum_(first * weight), peak_(sum_), recent_{1, 2} {
    if (first < 0) sum_ = -sum_;
  }
  explicit Running(const Tensor& x, bool /*unused*/, bool /*unused*/) : Running(x.item<T>()) { count += 10; }
  void add(T value) {
    sum_ += value;
    if (value > peak_) peak_ = value;
    ++count;
  }
  T score() const { return sum_ + peak_ + scale_ + recent_[1]; }

 private:
  T sum_, peak_;
  T scale_ = peak_ * 100;
  int recent_[2];
};

class Counter {
  Tensor hits_ = 0;

 public:
  void hit() { hits_ += 1; }
  Tensor hits() const { return hits_; }
};

struct Point {
  int x, y;
  bool operator==(const Point&) const = default;
};

[[graph::function]] std::pair<Running<double>, Tensor> built(const Tensor& xs) {
  Running<double> running(xs[0], true, true);
  Counter counter;
  std::vector<Running<int>> both;
  both.emplace_back(xs[1].item<int>(), 3);
  both.emplace_back(1);
  for (const Tensor& x : xs) {
    running.add(x.item<double>());
    if (x > 2) running = Running<double>(x.item<double>(), 1);
    if (Point{x.item<int>(), 1} != Point{2, 1}) counter.hit();
  }
  return {running, counter.hits() + both[0].score() + both[1].score()};
}

int main() {
  for (int start : {2, 5, 7, 9, 11, 0}) {
    int depth = 0;
    Tensor total = 0;
    try {
      print(exits(start, tensor({100, 200}), depth, total));
    } catch (const std::domain_error& error) {
      print(error.what());
    } catch (const graph::Error&) {
      print("out of range");
    }
    print(depth, total);
  }
  for (const Tensor& xs : {tensor({-1.0, 2.0, 1.0}), tensor({1.0, 5.0, 2.0})}) {
    const auto [running, hits] = built(xs);
    print(running.score(), running.count, hits);
  }
}
