#include "passes/flatten_regions.h"

#include "passes/pass_fixture.h"

namespace graph::test {
namespace {

using passes::flatten_regions;

TEST_CASE_METHOD(PassFixture, "a block without an early exit and a loop without a repeat dissolve") {
  const Node* once = loop({x}, {x->type}, [&](Node* self, const Values& carried) {
    leave(self, block({x->type}, [&](Node* inner) { leave(inner, {op(Op::exp, carried)}); })->results);
  });
  CHECK(after(flatten_regions, once->result()) == "exp(x)");
  CHECK(outline() == "exp finish");
}

TEST_CASE_METHOD(PassFixture, "a block that ends in a loop hands it its results") {
  const Node* traced = block({x->type}, [&](Node* self) {
    print("");
    loop({x}, {}, [&](Node* inner, const Values& carried) {
      when(flag, [&] { leave(self, carried); });
      repeat(inner, {op(Op::exp, carried)});
    });
    unreachable();
  });
  CHECK(after(flatten_regions, traced->result()) == "loop(x)");
  CHECK(outline() == "print loop{branch{leave}{leave} exp repeat} finish");
}

TEST_CASE_METHOD(PassFixture, "the one arm that goes on moves after its branch") {
  const auto go_on = [&](Node* self) { leave(self, {op(Op::exp, {x})}); };
  CHECK(after(flatten_regions, branch(flag, {x->type}, go_on, [&](Node*) { finish({y}); })->result()) == "exp(x)");
  CHECK(outline() == "branch{leave}{finish} exp finish");
}

TEST_CASE_METHOD(PassFixture, "a branch that only chooses between numbers becomes a select") {
  Value* chosen = branch(flag, {n->type}, yielding({n}), yielding({index(1)}))->result();
  CHECK(after(flatten_regions, chosen) == "select(flag, n, 1)");
}

TEST_CASE_METHOD(PassFixture, "what follows a failing check, or a node that nothing leaves, goes") {
  when(flag, [&] {
    check(scalar(false), "");
    print("");
  });
  loop({}, {}, [&](Node* self, const Values&) { repeat(self); });
  print("");
  finish({});
  CHECK(run(flatten_regions));
  CHECK(outline() == "branch{check unreachable}{leave} loop{repeat} unreachable");
  CHECK(!run(flatten_regions));
}

TEST_CASE_METHOD(PassFixture, "a zero-trip test keeps its block, and a choice between tensors its branch") {
  block({}, [&](Node* self) {
    when(flag, [&] { leave(self); });
    loop({}, {}, [&](Node* inner, const Values&) {
      when(flag, [&] { leave(self); });
      repeat(inner);
    });
    unreachable();
  });
  finish(branch(flag, {x->type}, yielding({x}), yielding({y}))->results);
  CHECK(!run(flatten_regions));
}

}  // namespace
}  // namespace graph::test
