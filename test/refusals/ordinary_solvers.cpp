// Solvers and decoders with spans, sets and views. Only what cannot be staged is refused, and no write through them.
#include <algorithm>
#include <any>
#include <array>
#include <deque>
#include <graph/graph.hpp>
#include <iterator>
#include <map>
#include <memory>
#include <numeric>
#include <ranges>
#include <set>
#include <span>
#include <sstream>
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
  std::any extra;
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
  std::span<double> from, to;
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
  const Views views{options.weights, scratch};
  std::ranges::copy(views.from, views.to.begin());
  views.to[0] += 1;
  return x * scratch[0];
}

std::vector<int> schedule() {
  std::vector<int> levels(8);
  const auto end = std::copy(options.levels.begin(), options.levels.end(), levels.begin());
  std::fill(end, levels.end(), 1);
  *std::transform(options.levels.begin(), options.levels.end(), levels.begin(), std::negate<>()) = 0;
  std::copy_if(options.levels.begin(), options.levels.end(), std::back_inserter(levels), [](int n) { return n > 1; });
  levels.insert(levels.end(), std::begin(options.levels), std::end(options.levels));
  std::ranges::sort(levels);
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
  std::partial_sum(levels.begin(), levels.end(), levels.begin());
  const auto [low, high] = std::ranges::minmax(options.levels);
  levels.push_back(high - low + *std::ranges::max_element(options.levels) + std::any_cast<int>(options.extra));
  for (const int level : options.levels | std::views::filter([](int n) { return n > 0; })) levels.push_back(level);
  for (auto each = options.levels.rbegin(); each != options.levels.rend(); std::advance(each, 1)) levels[0] += *each;
  return levels;
}

std::string summary() {
  std::map<std::string, std::string> flags = options.flags;
  flags.try_emplace("method", "cg").first->second += "!";
  std::set<std::string> names;
  for (auto& [name, value] : options.flags) names.insert(name + "=" + value);
  std::ostringstream text;
  std::copy(names.begin(), names.end(), std::ostream_iterator<std::string>(text, ","));
  return text.str() + options.flags["suffix"].substr(1);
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
    for (const int level : schedule()) {  // refused: graph-unsupported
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

[[graph::function]] Beam decode(Beam beam, std::span<const Tensor> blocks, int limit) {
  Beam best = beam;
  for (int position = 0; position < limit; ++position) {
    auto cache = beam.caches.begin();
    for (const Tensor& block : blocks) (cache++)->append(matmul(block, beam.tokens));
    const int token = argmax(beam.caches.back().keys[position]).item<int>();
    if (token == 0) break;
    beam.tokens[position] = token;
    if (beam.score > best.score) std::swap(best, beam);
  }
  const Tensor* last = blocks.data() + blocks.size();
  for (const Tensor* block = blocks.data(); block != last && best.score < 0; ++block) best.score += sum(*block);
  return best;
}
