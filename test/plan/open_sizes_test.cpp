#include "plan/planned.h"
#include "support/catch.h"

namespace graph::test {
namespace {

using ir::kOpen;
using plan::Size;

Value* size_of(GraphBuilder& b, Value* x, int axis) { return b.op(Op::size, {x}, {.axis = axis}); }

TEST_CASE("sizes are compared and divided without their values") {
  GraphBuilder b;
  const Size m = Size::symbol(b.input(i64)), n = Size::symbol(b.input(i64));
  CHECK((m - 1) * n + n == n * m);
  CHECK((m * n * 8).over(n * 2) == m * 4);
  CHECK(!(m * 8).over(n));
  CHECK(!(m * 8).over(16));
  CHECK(is_at_most(n - 1, m * n - 1));
  CHECK(!is_at_most(n, m));
  CHECK(!is_at_most(2, m));
}

TEST_CASE("work on any open dimensions is one kernel") {
  Planned b;
  Value* x = b.input(f32, {kOpen, 4, kOpen});
  Value* turned = b.op(Op::transpose, {b.op(Op::add, {x, b.input(f32, {kOpen})})}, {.axes = {0, 2, 1}});
  Value* rows = b.op(Op::multiply, {size_of(b, turned, 0), size_of(b, turned, 1)});
  Value* flat = b.op(Op::exp, {b.op(Op::reshape, {turned, rows}, {.shape = {kOpen, 4}})});
  const plan::Plan& plan = b.plan_with({flat, b.op(Op::reduce_sum, {flat}, {.axis = 1})});
  INFO(b.text());
  REQUIRE(b.kernels().size() == 1);
  CHECK(b.kernels()[0]->members.size() == 2);
  CHECK(plan.count(flat) == plan.count(x));
}

TEST_CASE("a window of a fixed tensor has a bound, and so has room in the arena") {
  Planned b;
  Value* window =
      b.op(Op::slice, {b.input(f32, {100, 16}), b.index(0), b.index(0), b.input(i64)}, {.shape = {kOpen, 16}});
  Value* scores = b.op(Op::matmul, {window, b.input(f32, {16, 24})});
  const plan::Plan& plan = b.plan_with({b.op(Op::reduce_max, {scores})});
  INFO(b.text());
  CHECK(plan.slot_count == 0);
  CHECK(b.buffer(scores).storage == plan::Storage::arena);
  CHECK(b.buffer(scores).bytes == sizeof(float) * 100 * 24);
}

TEST_CASE("a window stays in the arena when it is written, and when it is broadcast with another") {
  Planned b;
  Value *x = b.input(f32, {100}), *first = b.input(i64), *second = b.input(i64);
  Value* window = b.op(Op::exp, {b.op(Op::slice, {x, b.index(0), first}, {.shape = {kOpen}})});
  Value* other = b.op(Op::slice, {x, b.index(1), second}, {.shape = {kOpen}});
  Value* written = b.op(Op::update, {window, b.input(f32, {1}), b.index(0)});
  Value* common = b.op(Op::select, {b.op(Op::equal, {first, b.index(1)}), second, first});
  Value* positions = b.op(Op::iota, {common}, {.dtype = i64, .shape = {kOpen}});
  Value* both = b.op(Op::add, {b.op(Op::gather, {written, positions}), b.op(Op::gather, {other, positions})});
  const plan::Plan& plan = b.plan_with({b.op(Op::reduce_max, {b.op(Op::cumsum, {both})})});
  INFO(b.text());
  CHECK(plan.slot_count == 0);
  CHECK(b.share(window, written));
}

}  // namespace
}  // namespace graph::test
