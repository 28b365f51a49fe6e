#include <string>

#include "differential/dice.h"
#include "jit/compiled.h"
#include "support/catch.h"

namespace graph::test {
namespace {

Value* window(GraphBuilder& b, Value* x, Values starts, const Shape& shape) {
  starts.insert(starts.begin(), x);
  return b.op(Op::slice, starts, {.shape = shape});
}

TEST_CASE("a window that is computed from its own tensor sees the old elements, wherever it reads them") {
  const std::uint64_t seed = GENERATE(range(0, 60));
  const Recipe recipe = [&](GraphBuilder& b) {
    Dice dice(seed);
    Value* x = b.op(Op::negate, {b.input(i32, {40, 40})});
    const Values named{b.input(i64), b.input(i64)};
    const Shape shape = dice.one_of<Shape>({{1, 40}, {40, 1}, {1, 19}, {18, 18}, {39, 40}, {12, 40}});
    const auto start = [&] { return dice.percent(40) ? dice.among(named) : b.index(dice.one_of({0, 1, 20, 50})); };
    const Values written{start(), start()};
    const auto part = [&] {
      const Values starts = dice.percent(50) ? written : Values{dice.percent(50) ? written[0] : start(), start()};
      if (dice.percent(70)) return window(b, x, starts, shape);
      Value* rows = window(b, x, {start(), b.index(0)}, {std::min<std::int64_t>(shape[0] + 1, 40), 40});
      return window(b, rows, starts, shape);
    };
    Value* other = part();
    if (dice.percent(15)) other = b.op(Op::flip, {other}, {.axis = 1});
    if (dice.percent(15)) other = window(b, other, {b.index(0), b.index(0)}, {1, shape[1]});
    return Values{b.op(Op::update, {x, b.op(Op::subtract, {part(), other}), written[0], written[1]})};
  };
  const Compiled actual(recipe), expected(recipe, "interpreter");
  std::vector<Array> inputs = actual.sample_inputs();
  for (const std::int64_t first : {0, 1, 5, 39}) {
    for (const std::int64_t second : {0, 1, 6}) {
      inputs[1] = Array::scalar(first);
      inputs[2] = Array::scalar(second);
      CAPTURE(seed, first, second);
      check_outcome(expected.run(inputs), actual.run(inputs));
    }
  }
}

TEST_CASE("one row is added to another with no temporary") {
  const std::string dump = dump_of([](GraphBuilder& b) {
    Value* x = b.op(Op::negate, {b.input(f32, {40, 40})});
    const Values to{b.input(i64), b.index(0)}, from{b.input(i64), b.index(0)};
    Value* sum = b.op(Op::add, {window(b, x, to, {1, 40}), window(b, x, from, {1, 40})});
    return Values{b.op(Op::update, {x, sum, to[0], to[1]})};
  });
  CHECK_THAT(dump, Catch::Matchers::StartsWith("arena 0\n"));
}

}  // namespace
}  // namespace graph::test
