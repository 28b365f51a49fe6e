#include "passes/hoist_invariants.h"

#include "passes/pass_fixture.h"

namespace graph::test {
namespace {

using passes::hoist_invariants;

struct LoopFixture : PassFixture {
  /// A loop that carries `start` through `step`, and that only `flag` ends.
  Value* iterate(Value* start, const std::function<Value*(Value*)>& step) {
    const auto body = [&](Node* self, const Values& carried) {
      Value* next = step(carried[0]);
      when(flag, [&] { leave(self, {next}); });
      repeat(self, {next});
    };
    return loop({start}, {start->type}, body)->result();
  }
  Value* plus(Value* a, Value* b) { return op(Op::add, {a, b}); }
};

TEST_CASE_METHOD(LoopFixture, "each invariant moves out of every loop that does not change it") {
  finish({iterate(x, [&](Value* outer) {
    return iterate(outer, [&](Value* inner) { return plus(inner, op(Op::multiply, {outer, op(Op::exp, {y})})); });
  })});
  CHECK(run(hoist_invariants));
  CHECK(outline() == "exp loop{multiply loop{add branch{leave}{leave} repeat} branch{leave}{leave} repeat} finish");
}

TEST_CASE_METHOD(LoopFixture, "views, expansions and updates stay where they fuse") {
  Value* column = input(f32, {2, 1});
  Value* row = input(f32, {1, 3});
  finish({iterate(x, [&](Value* carried) {
    carried = plus(carried, op(Op::flip, {spread(row, {2, 3})}));
    carried = plus(carried, op(Op::multiply, {column, row}));
    return plus(carried, op(Op::update, {y, row, n, n}));
  })});
  CHECK(!run(hoist_invariants));
}

TEST_CASE_METHOD(LoopFixture, "a view is copied out for a user that moves") {
  finish({iterate(x, [&](Value* carried) {
    Value* view = op(Op::flip, {y});
    return plus(plus(carried, view), op(Op::exp, {view}));
  })});
  CHECK(run(hoist_invariants));
  CHECK(outline() == "flip exp loop{flip add add branch{leave}{leave} repeat} finish");
}

TEST_CASE_METHOD(LoopFixture, "work stays in an arm, and behind a continue") {
  finish({iterate(x, [&](Value* carried) {
    when(flag, [&] { print("", {op(Op::exp, {y})}); });
    const auto body = [&](Node* self) {
      when(flag, [&] { leave(self, {carried}); });
      leave(self, {op(Op::log, {y})});
    };
    return block({x->type}, body)->result();
  })});
  CHECK(!run(hoist_invariants));
}

TEST_CASE_METHOD(LoopFixture, "work leaves a loop inside an arm, but not the arm") {
  finish({iterate(x, [&](Value* outer) {
    when(flag, [&] { iterate(outer, [&](Value* inner) { return plus(inner, op(Op::exp, {y})); }); });
    return plus(outer, op(Op::log, {y}));
  })});
  CHECK(run(hoist_invariants));
  CHECK(outline() ==
        "log loop{branch{exp loop{add branch{leave}{leave} repeat} leave}{leave} add branch{leave}{leave} repeat} "
        "finish");
}

}  // namespace
}  // namespace graph::test
