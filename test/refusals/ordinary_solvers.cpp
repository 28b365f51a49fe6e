// Solvers and decoders, as people write them. Nothing here is refused.
#include <algorithm>
#include <array>
#include <deque>
#include <graph/graph.hpp>
#include <iterator>
#include <map>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>
using graph::Tensor;

struct Options {
  double tolerance = 1e-6;
  std::vector<int> levels;
  std::vector<double> weights;
  std::map<std::string, std::string> flags;
  int extra = 0;
} options;
Tensor system_matrix;

struct Step {
  Tensor* matrix;
  Tensor* out;
  void run() const { *out = matmul(*matrix, *out); }
};
class Sweep {
 public:
  Sweep(Tensor& matrix, Tensor& out) : step_{&matrix, &out}, source_(matrix), target_(out) {}
  void operator()() {
    step_.run();
    target_ += sum(source_);
  }

 private:
  Step step_;
  Tensor &source_, &target_;
};
struct Views {
  const std::vector<double>* from;
  std::array<double, 4>* to;
};
void run_copy(Step step) { *step.out += *step.matrix; }
Step step_into(Tensor& out) { return {.matrix = &system_matrix, .out = &out}; }

Tensor with_two_pointers(Tensor x) {
  Step step{&system_matrix, &x};
  step.run();
  run_copy(step);
  step_into(x).run();
  Step later;
  later.matrix = &system_matrix;
  later.out = &x;
  later.run();
  Sweep(system_matrix, x)();
  const std::vector<Step> steps{step, later};
  for (const Step& each : steps) each.run();
  std::array<double, 4> scratch{};
  const Views views{&options.weights, &scratch};
  std::copy(views.from->begin(), views.from->end(), views.to->begin());
  (*views.to)[0] += 1;
  return x * scratch[0];
}

std::vector<int> schedule() {
  std::vector<int> levels(8);
  std::fill(levels.begin(), levels.end(), 1);
  std::copy(options.levels.begin(), options.levels.end(), levels.begin());
  *std::transform(options.levels.begin(), options.levels.end(), levels.begin(), std::negate<>()) = 0;
  std::copy_if(options.levels.begin(), options.levels.end(), std::back_inserter(levels), [](int n) { return n > 1; });
  levels.insert(levels.end(), std::begin(options.levels), std::end(options.levels));
  std::ranges::sort(levels);
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
  std::partial_sum(levels.begin(), levels.end(), levels.begin());
  levels.push_back(*std::ranges::max_element(options.levels) - std::ranges::min(options.levels) + options.extra);
  for (const int level : options.levels) {
    if (level > 0) levels.push_back(level);
  }
  for (auto each = options.levels.rbegin(); each != options.levels.rend(); std::advance(each, 1)) levels[0] += *each;
  return levels;
}

std::string summary() {
  std::map<std::string, std::string> flags = options.flags;
  flags.try_emplace("method", "cg").first->second += "!";
  std::string text;
  for (auto& [name, value] : flags) text += name + "=" + value + ",";
  return text + options.flags["suffix"].substr(1);
}

struct Diverged : std::runtime_error {
  explicit Diverged(const std::string& why) : std::runtime_error("diverged: " + why) {}
};

Tensor bisect(const Tensor& low, const Tensor& high, int depth) {
  if (depth > 40) throw Diverged(summary());
  if (high - low < options.tolerance) return low;
  return bisect(low, (low + high) / 2, depth + 1);
}

class Depth {
 public:
  explicit Depth(int& depth) : depth_(++depth), counter_(&depth) {}
  ~Depth() { --*counter_; }
  int value() const { return depth_; }

 private:
  int depth_;
  int* counter_;
};

template <class Operator>
struct Multigrid {
  Operator apply;
  int depth = 0;

  [[graph::function]] Tensor solve(Tensor x) {
    const Depth outer(depth);
    for (const int level : schedule()) {
      while (norm(x) > options.tolerance) {
        const Depth inner(depth);
        std::deque<Tensor> recent;
        for (int i = 0; i < level; ++i) recent.push_front(x = apply(with_two_pointers(x)));
        if (any(isnan(x))) throw Diverged(summary());
        x = bisect(recent.back(), x, 0) * inner.value();
      }
    }
    return x;
  }
};
Tensor halved(const Tensor& x) { return x / 2; }
template struct Multigrid<Tensor (*)(const Tensor&)>;
const Multigrid<Tensor (*)(const Tensor&)> kSolver{halved};

struct Cache {
  Tensor keys;
  int length = 0;
  void append(const Tensor& key) { keys[length++] = key; }
};
struct Beam {
  Tensor tokens, score;
  std::string label;
  std::vector<Cache> caches;
};

[[graph::function]] Beam decode(Beam beam, const std::vector<Tensor>& blocks, int limit) {
  Beam best = beam;
  for (int position = 0; position < limit; ++position) {
    auto cache = beam.caches.begin();
    for (const Tensor& block : blocks) (cache++)->append(matmul(block, beam.tokens));
    const int token = argmax(beam.caches.back().keys[position]).item<int>();
    if (token == 0) break;
    beam.tokens[position] = token;
    if (beam.score > best.score) std::swap(best, beam);
  }
  for (auto block = blocks.begin(); block != blocks.end() && best.score < 0; ++block) best.score += sum(*block);
  return best;
}
