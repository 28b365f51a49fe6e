#include "passes/remove_dead_code.h"

#include "passes/pass_fixture.h"

namespace graph::test {
namespace {

using passes::remove_dead_code;

TEST_CASE_METHOD(PassFixture, "unused primitives and branches go, and effects stay with what they need") {
  Value* unused = op(Op::exp, {op(Op::negate, {x})});
  branch(op(Op::bit_not, {flag}), {x->type}, yielding({unused}), yielding({y}));
  when(flag, [&] { print("", {op(Op::abs, {x})}); });
  store(0, op(Op::sqrt, {x}));
  finish({});
  CHECK(run(remove_dead_code));
  CHECK(outline() == "branch{abs print leave}{leave} sqrt store finish");
  CHECK(graph().body.arguments.size() == 4);
}

TEST_CASE_METHOD(PassFixture, "a carry that only feeds itself goes, and one that feeds a result stays") {
  const Values results = counted_loop(n, {x, x, y}, [&](Value*, const Values& carried) {
    return Values{op(Op::exp, {carried[0]}), op(Op::negate, {carried[2]}), op(Op::abs, {carried[2]})};
  });
  CHECK(after(remove_dead_code, results[1]) == "loop(y, 0)");
  CHECK(outline() == "loop{negate abs add less branch{leave}{leave} repeat} finish");
  CHECK(result()->node->results.size() == 1);
}

TEST_CASE_METHOD(PassFixture, "a loop that may never end stays, with the branch around it") {
  when(flag, [&] { loop({}, {}, [&](Node* self, const Values&) { repeat(self); }); });
  finish({});
  CHECK(!run(remove_dead_code));
}

TEST_CASE_METHOD(PassFixture, "an exit stays when it skips an effect, and goes when it skips nothing") {
  for (const bool prints : {true, false}) {
    block({}, [&](Node* self) {
      when(flag, [&] { leave(self); });
      if (prints) print("");
      leave(self);
    });
  }
  finish({});
  CHECK(run(remove_dead_code));
  CHECK(outline() == "block{branch{leave}{leave} print leave} finish");
}

}  // namespace
}  // namespace graph::test
