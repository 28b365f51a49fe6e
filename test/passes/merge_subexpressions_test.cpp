#include "passes/merge_subexpressions.h"

#include "passes/pass_fixture.h"

namespace graph::test {
namespace {

using passes::merge_subexpressions;

TEST_CASE_METHOD(PassFixture, "equal computations merge, through chains and into nested regions") {
  Value* first = op(Op::exp, {op(Op::add, {x, y})});
  when(flag, [&] { print("", {op(Op::exp, {op(Op::add, {x, y})})}); });
  finish({first});
  CHECK(run(merge_subexpressions));
  CHECK(outline() == "add exp branch{print leave}{leave} finish");
}

TEST_CASE_METHOD(PassFixture, "swapped operands merge, except in arithmetic on floats, which gives the first NaN") {
  finish({op(Op::equal, {x, y}), op(Op::equal, {y, x}), op(Op::add, {x, y}), op(Op::add, {y, x})});
  CHECK(run(merge_subexpressions));
  CHECK(outline() == "equal add add finish");
}

TEST_CASE_METHOD(PassFixture, "computations that differ in order or attributes, and effects, do not merge") {
  print("", {x});
  print("", {x});
  finish({op(Op::subtract, {x, y}), op(Op::subtract, {y, x}), op(Op::flip, {x}), op(Op::flip, {x}, {.axis = 1}),
          op(Op::libm, {x}, {.function = "tan"}), op(Op::libm, {x}, {.function = "atan"})});
  CHECK(!run(merge_subexpressions));
}

TEST_CASE_METHOD(PassFixture, "a computation in one arm serves neither the other arm nor what follows") {
  const auto arm = [&](Node* self) { leave(self, {op(Op::exp, {x})}); };
  finish({branch(flag, {x->type}, arm, arm)->result(), op(Op::exp, {x})});
  CHECK(!run(merge_subexpressions));
}

}  // namespace
}  // namespace graph::test
