#include "jit/compiled.h"
#include "support/catch.h"

namespace graph::test {
namespace {

using ir::kOpen;

Array counting(const Shape& shape) {
  std::vector<float> elements;
  while (std::ssize(elements) < shape.elements()) elements.push_back(static_cast<float>(elements.size() % 7));
  return array_of(elements, shape);
}

Array number(std::int64_t value) { return Array::scalar(value); }

TEST_CASE("a window of open length works in the arena") {
  const std::int64_t length = GENERATE(0, 1, 37, 100);
  check_against_interpreter(
      [](GraphBuilder& b) -> Values {
        Value* whole = b.input(f32, {16, 100});
        Value* window = b.op(Op::slice, {whole, b.index(0), b.index(5), b.input(i64)}, {.shape = {16, kOpen}});
        Value* products = b.op(Op::matmul, {b.op(Op::transpose, {window}, {.axes = {1, 0}}), window});
        return {b.op(Op::reduce_sum, {b.op(Op::reduce_max, {b.op(Op::cumsum, {products}, {.axis = 1})})})};
      },
      {counting({16, 100}), number(length)});
}

TEST_CASE("an axis that turns out to be empty gives zeros and takes no writes") {
  check_against_interpreter(
      [](GraphBuilder& b) -> Values {
        Value *x = b.input(f32, {2, kOpen}), *positions = b.input(i64, {20});
        Value* taken = b.op(Op::gather, {x, positions}, {.axis = 1});
        return {taken, b.op(Op::scatter, {x, positions, taken}, {.axis = 1})};
      },
      {counting({2, 0}), array_of(std::vector<std::int64_t>(20, 3))});
}

TEST_CASE("a graph that does not check its own sizes fails where they do not fit", "[cpu]") {
  struct Case {
    const char* name;
    Value* (*make)(GraphBuilder& b, Value* x, Value* y, Value* n);
    std::int64_t wrong;  ///< With 6 it is valid.
  };
  const Case each = GENERATE(
      Case{"add",
           [](auto& b, auto* x, auto*, auto* n) { return b.op(Op::add, {x, b.op(Op::iota, {n}, {.shape = {kOpen}})}); },
           7},
      Case{"negative", [](auto& b, auto*, auto*, auto* n) { return b.op(Op::iota, {n}, {.shape = {kOpen}}); }, -1},
      Case{"wrapping",
           [](auto& b, auto*, auto*, auto* n) {
             return b.op(Op::broadcast, {b.scalar(1.F), n, n}, {.shape = {kOpen, kOpen}});
           },
           std::int64_t{1} << 32},
      Case{"reshape", [](auto& b, auto*, auto* y, auto* n) { return b.op(Op::reshape, {y, n}, {.shape = {kOpen, 6}}); },
           1000},
      Case{"slice",
           [](auto& b, auto* x, auto*, auto* n) { return b.op(Op::slice, {x, b.index(0), n}, {.shape = {kOpen}}); }, 7},
      Case{"pad",
           [](auto& b, auto* x, auto*, auto* n) { return b.op(Op::pad, {x, n}, {.shape = {kOpen}, .axes = {0}}); }, 5},
      Case{"update",
           [](auto& b, auto* x, auto*, auto* n) {
             return b.op(Op::update, {x, b.op(Op::iota, {n}, {.shape = {kOpen}}), b.index(0)});
           },
           7},
      Case{"matmul",
           [](auto& b, auto*, auto* y, auto* n) {
             return b.op(Op::matmul, {y, b.op(Op::broadcast, {b.scalar(1.F), n}, {.shape = {kOpen, 9}})});
           },
           2});
  CAPTURE(each.name);
  const Compiled compiled([&](GraphBuilder& b) -> Values {
    b.graph().checks_its_sizes = false;
    Value *x = b.input(f32, {kOpen}), *y = b.input(f32, {kOpen, kOpen});
    return {each.make(b, x, y, b.input(i64))};
  });
  CHECK(compiled.run({counting({6}), counting({6, 6}), number(6)}).finished);
  const Outcome outcome = compiled.run({counting({6}), counting({6, 6}), number(each.wrong)});
  CHECK(!outcome.finished);
  CHECK(outcome.events.size() == 1);
}

}  // namespace
}  // namespace graph::test
