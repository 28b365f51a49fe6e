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

TEST_CASE("a loop that replaces the inside of its grid keeps the frame, and copies no grid", "[cpu]") {
  const auto [whole, inside] = GENERATE(table<Shape, Shape>({{{700}, {698}},
                                                             {{30, 41}, {28, 39}},
                                                             {{30, 41}, {30, 37}},
                                                             {{12, 11, 13}, {10, 10, 11}},
                                                             {{400, 300}, {398, 297}}}));
  const Recipe recipe = [whole = whole, inside = inside](GraphBuilder& b) {
    const auto at = [&](std::int64_t start) { return Values(whole.size(), b.index(start)); };
    return b.counted_loop(b.index(3), {b.input(i32, whole)}, [&](Value*, const Values& carried) {
      Value* x = carried[0];
      Values operands{x, b.op(Op::subtract, {window(b, x, at(0), inside), window(b, x, at(2), inside)})};
      for (Value* start : at(1)) operands.push_back(start);
      return Values{b.op(Op::update, operands)};
    });
  };
  check_against_interpreter(recipe);
  if (whole.size() == 1) CHECK_THAT(dump_of(recipe), Catch::Matchers::Contains("swap "));
}

TEST_CASE("a chain of stencils over a large grid is one pass", "[cpu]") {
  const Recipe recipe = [](GraphBuilder& b) {
    Value* x = b.input(f32, {300, 310});
    for (int stage = 0; stage < 2; ++stage) {
      const Shape shape{x->type.shape[0] - 2, x->type.shape[1] - 2};
      const auto at = [&](int row, int column) { return window(b, x, {b.index(row), b.index(column)}, shape); };
      x = b.op(Op::multiply, {b.op(Op::subtract, {at(0, 1), at(2, 1)}), b.op(Op::add, {at(1, 0), at(1, 2)})});
    }
    return Values{x};
  };
  check_against_interpreter(recipe);
  CHECK_THAT(dump_of(recipe), Catch::Matchers::StartsWith("arena 0\n"));
}

TEST_CASE("one row is added to another with no temporary", "[cpu]") {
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
