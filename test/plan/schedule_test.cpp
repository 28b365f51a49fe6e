#include "plan/planned.h"
#include "support/catch.h"

namespace graph::test {
namespace {

using plan::Placement;

TEST_CASE_METHOD(Planned, "outputs and a reduction share one pass, across scalars and checks") {
  Value* x = input(f64, {1000});
  Value* rate = input(f64);
  Value* first = op(Op::multiply, {x, rate});
  check(op(Op::less, {scalar(0.0), rate}), "positive");
  Value* second = op(Op::add, {first, op(Op::sqrt, {rate})});
  plan_with({first, second, total(op(Op::multiply, {second, second}))});
  REQUIRE(kernels().size() == 1);
  CHECK(kernels()[0]->members.size() == 3);
}

TEST_CASE_METHOD(Planned, "reductions share a pass only along the same axis") {
  Value* x = input(f32, {32, 32});
  plan_with({op(Op::reduce_max, {x}), op(Op::reduce_sum, {x}, {.axis = 1}), op(Op::argmax, {x})});
  REQUIRE(kernels().size() == 2);
  CHECK(kernels()[0]->members.size() == 2);
}

TEST_CASE_METHOD(Planned, "a reader waits for the whole of what it does not read in step") {
  Value* y = op(Op::exp, {input(f32, {100})});
  SECTION("a reduction's result") { plan_with({y, op(Op::divide, {y, total(y)})}); }
  SECTION("another position") { plan_with({y, op(Op::flip, {y})}); }
  CHECK(kernels().size() == 2);
}

TEST_CASE_METHOD(Planned, "a value that only its own kernel reads has no buffer") {
  Value* y = op(Op::exp, {input(f32, {100})});
  CHECK(plan_with({op(Op::negate, {y}), total(y)}).arena_bytes == 0);
  CHECK(placement(y) == Placement::transient);
}

TEST_CASE_METHOD(Planned, "work does not move above a branch") {
  Value* x = input(f32, {100});
  Value* y = op(Op::exp, {x});
  when(input(boolean), [&] { finish({y, y}); });
  plan_with({y, op(Op::log, {x})});
  CHECK(kernels().size() == 2);
}

TEST_CASE_METHOD(Planned, "the text shows the steps, and that a check's report waits for its failure") {
  Value* x = input(f32, {100});
  Value* holds = input(boolean);
  print("first");
  check(holds, "second", {op(Op::exp, {x})});
  plan_with({x, op(Op::reduce_min, {op(Op::abs, {x})})});
  CHECK(text() == R"(arena 448
print
check {
  kernel [100] %7 = reshape(exp(%0)) -> arena+0
}
kernel [1, 100, 1] %4 = reduce_min(abs(%0)) -> registers
copy input 0 -> result 0
finish
)");
}

}  // namespace
}  // namespace graph::test
