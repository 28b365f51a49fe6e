#include "passes/fold.h"

#include "passes/pass_fixture.h"

namespace graph::test {
namespace {

using passes::fold;
using F = PassFixture;

TEST_CASE("fold computes what constants decide") {
  expect_rewrites(
      fold, {
                {"14", [](F& f) { return f.op(Op::multiply, {f.op(Op::add, {f.index(3), f.index(4)}), f.index(2)}); }},
                {"0", [](F& f) { return f.op(Op::divide, {f.index(3), f.index(0)}); }},
                {"10", [](F& f) { return f.op(Op::reduce_sum, {f.op(Op::iota, {}, {.dtype = i32, .shape = {5}})}); }},
                {"6", [](F& f) { return f.op(Op::reduce_sum, {f.spread(f.real(2), {3})}); }},
                {"constant", [](F& f) { return f.op(Op::exp, {f.input(f32, {0, 3})}); }},
                {"add(x, 2)", [](F& f) { return f.op(Op::add, {f.x, f.op(Op::sqrt, {f.real(4)})}); }},
            });
}

TEST_CASE("fold stores neither a repeated element nor a large tensor") {
  expect_rewrites(fold, {
                            {"broadcast(1)", [](F& f) { return f.spread(f.real(1), {100}); }},
                            {"broadcast(-1)", [](F& f) { return f.op(Op::negate, {f.spread(f.real(1), {100})}); }},
                            {"broadcast(7)", [](F& f) { return f.constant(array_of<int>({7, 7, 7})); }},
                            {"constant", [](F& f) { return f.constant(array_of<float>({0.0F, -0.0F})); }},
                            {"iota", [](F& f) { return f.op(Op::iota, {}, {.shape = {1 << 20}}); }},
                            {"reduce_sum(broadcast(1))",
                             [](F& f) { return f.op(Op::reduce_sum, {f.spread(f.real(1), {1 << 30})}); }},
                        });
}

TEST_CASE_METHOD(PassFixture, "fold keeps the arm that a constant picks, and the checks that can fail") {
  check(scalar(true), "holds");
  check(flag, "open");
  const auto second = [&](Node* self) { leave(self, {op(Op::exp, {x})}); };
  const Node* picked = branch(op(Op::less, {index(2), index(1)}), {x->type}, yielding({x}), second);
  check(scalar(false), "fails");
  finish(picked->results);
  CHECK(run(fold));
  CHECK(outline() == "check block{exp leave} check finish");
  CHECK(!run(fold));
}

}  // namespace
}  // namespace graph::test
