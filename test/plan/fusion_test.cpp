#include "plan/expression.h"
#include "plan/planned.h"
#include "support/catch.h"

namespace graph::test {
namespace {

using plan::Placement;

TEST_CASE_METHOD(Planned, "views, pads and arithmetic fuse into a reduction") {
  Value* x = input(f32, {32, 32});
  Value* padded = op(Op::pad, {x}, {.shape = {34, 34}, .axes = {1, 1}});
  Value* up = op(Op::slice, {padded, index(0), index(1)}, {.shape = {32, 32}});
  Value* left = op(Op::slice, {padded, index(1), index(0)}, {.shape = {32, 32}});
  Value* mixed = op(Op::multiply, {op(Op::add, {up, left}), op(Op::transpose, {x}, {.axes = {1, 0}})});
  CHECK(plan_with({total(mixed)}).arena_bytes == 0);
  CHECK(kernels().size() == 1);
}

TEST_CASE_METHOD(Planned, "only cheap values are computed once for each reader") {
  Value* x = input(f32, {64});
  Value* cheap = op(Op::add, {x, scalar(1.0F)});
  Value* costly = op(Op::exp, {x});
  Value* tops = op(Op::add, {op(Op::reduce_max, {cheap}), op(Op::reduce_max, {costly})});
  plan_with({op(Op::subtract, {op(Op::add, {cheap, costly}), tops})});
  CHECK(placement(cheap) == Placement::fused);
  CHECK(placement(costly) == Placement::stored);
}

TEST_CASE_METHOD(Planned, "a value is computed before it is broadcast") {
  Value* roots = op(Op::sqrt, {input(f32, {64})});
  plan_with({op(Op::add, {input(f32, {100, 64}), roots})});
  CHECK(placement(roots) == Placement::stored);
}

TEST_CASE_METHOD(Planned, "a transpose is stored before it is broadcast") {
  Value* turned = op(Op::transpose, {input(f32, {16, 32})}, {.axes = {1, 0}});
  plan_with({op(Op::add, {input(f32, {100, 32, 16}), turned})});
  CHECK(placement(turned) == Placement::stored);
}

TEST_CASE_METHOD(Planned, "a product reads the transpose of short rows where they lie") {
  Value* roots = op(Op::sqrt, {input(f32, {1000, 16})});
  Value* turned = op(Op::transpose, {roots}, {.axes = {1, 0}});
  plan_with({op(Op::matmul, {turned, input(f32, {1000, 20})})});
  CHECK(placement(roots) == Placement::stored);
  CHECK(placement(turned) == Placement::fused);
}

TEST_CASE_METHOD(Planned, "work before a loop stays there, and a view goes in") {
  Value* x = input(f32, {64});
  Value* doubled = op(Op::add, {x, x});
  Value* half = op(Op::slice, {input(f32, {128}), index(64)}, {.shape = {64}});
  plan_with(counted_loop(input(i64), {x}, [&](Value*, const Values& carried) {
    return Values{op(Op::add, {op(Op::multiply, {carried[0], doubled}), half})};
  }));
  CHECK(placement(doubled) == Placement::stored);
  CHECK(placement(half) == Placement::fused);
}

TEST_CASE_METHOD(Planned, "the fused code stays linear when every value is read twice") {
  constexpr std::size_t kLevels = 500;
  Value* x = input(f32, {64});
  for (std::size_t level = 0; level < kLevels; ++level) x = op(Op::add, {x, op(Op::flip, {x})});
  const plan::Plan& plan = plan_with({x});
  std::size_t nodes = 0;
  for (const plan::Step* kernel : kernels()) nodes += plan::expression_of(plan, *kernel).nodes.size();
  CHECK(nodes >= 2 * kLevels);
  CHECK(nodes <= 8 * kLevels);
}

TEST_CASE_METHOD(Planned, "a matrix times a vector is a reduction that fuses") {
  Value* product = op(Op::matmul, {op(Op::abs, {input(f64, {40, 50})}), input(f64, {50, 1})});
  CHECK(plan_with({product}).arena_bytes == 0);
  REQUIRE(kernels().size() == 1);
  CHECK(kernels()[0]->space == plan::Space{.outer = 40, .axis = 50, .reduces = true});
}

}  // namespace
}  // namespace graph::test
