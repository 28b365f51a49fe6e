// The reverse transform on graphs whose jumps lead anywhere. Integers choose the path, so the loss is smooth.
#include "transforms/reverse.h"

#include <map>

#include "differential/dice.h"
#include "ir/copy.h"
#include "ir/verifier.h"
#include "passes/optimise.h"
#include "support/backend_under_test.h"
#include "support/catch.h"
#include "support/graph_builder.h"
#include "support/recording_host.h"

namespace graph::test {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

/// Too many for registers.
constexpr std::int64_t kSize = 10;

/// A loss of one vector, with two vectors and an integer passed to every label.
class RandomPaths {
 public:
  explicit RandomPaths(std::uint64_t seed) : dice_(seed) {}

  std::unique_ptr<ir::Graph> build() {
    vectors_ = {b_.input(f64, {kSize})};
    numbers_ = {b_.input(i64)};
    add_statements(5);
    return b_.build({b_.op(Op::reduce_sum, {b_.op(Op::multiply, {vectors_.back(), vector()})})});
  }

 private:
  struct Label {
    Node* node;
    Value* next_count = nullptr;
  };

  Value* vector() { return dice_.percent(50) ? vectors_.back() : dice_.among(vectors_); }
  Value* number(std::int64_t bound) {
    Value* mixed = b_.op(Op::add, {b_.op(Op::multiply, {dice_.among(numbers_), b_.index(7)}), numbers_.back()});
    return b_.op(Op::remainder, {b_.op(Op::add, {mixed, b_.index(dice_.between(0, 9))}), b_.index(bound)});
  }
  Value* condition() { return b_.op(Op::less, {number(5), b_.index(2)}); }
  Values state() { return {vector(), vector(), number(101)}; }
  static Types state_types() { return {{f64, {kSize}}, {f64, {kSize}}, {i64, {}}}; }
  void offer(const Values& values) {
    vectors_.insert(vectors_.end(), {values[0], values[1]});
    numbers_.push_back(values[2]);
  }

  void add_statements(std::int64_t count) {
    for (; count > 0 && budget_ > 0; --count, --budget_) {
      const std::size_t roll = dice_.below(labels_.size() < 4 ? 10 : 6);
      const auto arm = [&](Node* self) { fill({self}, {}, [&] { b_.leave(self, state()); }); };
      if (roll < 3)
        vectors_.push_back(b_.op(Op::sin, {b_.op(Op::add, {b_.op(Op::multiply, {vector(), vector()}), vector()})}));
      if (roll == 3) add_write();
      if ((roll == 4 || roll == 5) && !labels_.empty()) add_exit(dice_.among(labels_));
      if (roll == 6) offer(b_.block(state_types(), arm)->results);
      if (roll == 7) offer(b_.branch(condition(), state_types(), arm, arm)->results);
      if (roll > 7) add_loop();
    }
  }

  void add_write() {
    Value* element = b_.op(Op::slice, {vector(), number(kSize)}, {.shape = {1}});
    vectors_.push_back(b_.op(Op::update, {vector(), b_.op(Op::tanh, {element}), number(kSize)}));
  }

  void fill(Label label, const Values& arguments, const std::function<void()>& end) {
    const std::pair outer(vectors_, numbers_);
    if (!arguments.empty()) offer(arguments);
    labels_.push_back(label);
    add_statements(dice_.between(1, 4));
    end();
    labels_.pop_back();
    std::tie(vectors_, numbers_) = outer;
  }

  void repeat_when(const Label& loop, Value* holds) {
    b_.when(b_.op(Op::bit_and, {holds, b_.op(Op::less, {loop.next_count, b_.index(3)})}), [&] {
      Values next = state();
      next.push_back(loop.next_count);
      b_.repeat(loop.node, next);
    });
  }

  void add_exit(const Label& label) {
    if (label.next_count != nullptr && dice_.percent(50)) return repeat_when(label, condition());
    b_.when(condition(), [&] { b_.leave(label.node, state()); });
  }

  void add_loop() {
    Values initial = state();
    initial.push_back(b_.index(0));
    offer(b_.loop(initial, state_types(), [&](Node* self, const Values& carried) {
              const Label loop{self, b_.op(Op::add, {carried.back(), b_.index(1)})};
              fill(loop, carried, [&] {
                repeat_when(loop, b_.scalar(true));
                b_.leave(self, state());
              });
            })->results);
  }

  Dice dice_;
  GraphBuilder b_;
  Values vectors_, numbers_;
  std::vector<Label> labels_;
  int budget_ = 25;
};

/// A graph whose result is the sum of the given one's gradient by its first input.
std::unique_ptr<ir::Graph> differentiated(const ir::Graph& original) {
  std::unique_ptr<ir::Graph> graph = ir::copy_without_effects(original);
  ir::Region& body = graph->body;
  Node* finish = std::exchange(body.nodes.back(), graph->make_constant(ir::Array::scalar(1.0), {}));
  const Values seed{body.nodes.back()->result()};
  const Values cotangents =
      autodiff::append_backward_pass(*graph, body, 0, {body.arguments.data(), 1}, finish->operands, seed, {});
  finish->operands = body.nodes.emplace_back(graph->make_primitive(Op::reduce_sum, cotangents, {}, {}))->results;
  body.nodes.push_back(finish);
  ir::verify(*graph);
  return graph;
}

std::unique_ptr<backends::Executable> compiled(const ir::Graph& original, std::string_view backend) {
  std::unique_ptr<ir::Graph> graph = ir::copy_without_effects(original);
  passes::optimise(*graph);
  return backend_under_test(backend).compile(std::move(graph));
}

double value_at(const backends::Executable& executable, double shift, std::int64_t path) {
  std::vector<double> x;
  for (int i = 0; i < kSize; ++i) x.push_back(0.13 * i - 0.6 + shift);
  return *run_recorded(executable, {array_of(x), ir::Array::scalar(path)}, 1).results[0].as<double>();
}

void check_derivatives(std::string_view backend, std::uint64_t seeds) {
  constexpr double kStep = 1e-7;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    std::unique_ptr<ir::Graph> graph = RandomPaths(seed).build();
    for (int order = 1; order <= 2; ++order) {
      const auto lower = compiled(*graph, "interpreter");
      graph = differentiated(*graph);
      const auto higher = compiled(*graph, backend);
      for (std::int64_t path = 0; path < 5; ++path) {
        CAPTURE(seed, order, path);
        const double difference = (value_at(*lower, kStep, path) - value_at(*lower, -kStep, path)) / (2 * kStep);
        CHECK(value_at(*higher, 0, path) == Approx(difference).epsilon(1e-4).margin(1e-5));
      }
    }
  }
}

/// For each type of floats, the pushes of it that stand in this many loops.
void count_saved(const ir::Region& region, int loops, std::map<std::pair<std::int64_t, int>, int>& counts) {
  for (const Node* node : region.nodes) {
    if (node->op == Op::push && is_floating(node->operands[0]->type.dtype))
      ++counts[{node->operands[0]->type.shape.elements(), loops}];
    for (const ir::Region& nested : node->regions) count_saved(nested, loops + (node->op == Op::loop ? 1 : 0), counts);
  }
}

}  // namespace

TEST_CASE("first and second derivatives follow every jump on the interpreter") {
  check_derivatives("interpreter", 150);
}

TEST_CASE("first and second derivatives follow every jump on the JIT") { check_derivatives("jit", 10); }

TEST_CASE("a loop saves only what its backward pass reads, and what it does not change once") {
  GraphBuilder b;
  Value *x = b.input(f64, {1000}), *trips = b.input(i64);
  const Values last = b.counted_loop(trips, {x}, [&](Value*, const Values& outer) {
    Value* scale = b.op(Op::exp, {b.op(Op::slice, {outer[0], b.index(0)}, {.shape = {20}})});
    return b.counted_loop(trips, outer, [&](Value* i, const Values& inner) {
      Value* window = b.op(Op::slice, {inner[0], i}, {.shape = {20}});
      return Values{b.op(Op::update, {inner[0], b.op(Op::multiply, {window, scale}), i})};
    });
  });
  const auto graph = differentiated(*b.build({b.op(Op::reduce_sum, last)}));
  passes::optimise(*graph);
  std::map<std::pair<std::int64_t, int>, int> saved;
  count_saved(graph->body, 0, saved);
  // The scale for the inner loop and for `exp`, and then each window.
  CHECK(saved == decltype(saved){{{20, 1}, 2}, {{20, 2}, 1}});
}

}  // namespace graph::test
