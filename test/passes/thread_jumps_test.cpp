#include "passes/thread_jumps.h"

#include "passes/pass_fixture.h"

namespace graph::test {
namespace {

using passes::thread_jumps;

TEST_CASE_METHOD(PassFixture, "a decided operand of && goes straight to the exit") {
  const Node* both = nullptr;
  const Node* outer = block({x->type}, [&](Node* self) {
    both = branch(
        flag, {flag->type, x->type}, [&](Node* inner) { leave(inner, {op(Op::less, {n, index(3)}), x}); },
        yielding({scalar(false), y}));
    branch(both->result(), {}, yielding({}), [&](Node*) { leave(self, {both->results[1]}); });
    leave(self, {x});
  });
  finish(outer->results);
  CHECK(run(thread_jumps));
  CHECK(both->regions[0].nodes.back()->target == both);
  CHECK(both->regions[1].nodes.back()->target == outer);
  CHECK(both->regions[1].nodes.back()->operands == Values{y});
}

TEST_CASE_METHOD(PassFixture, "a jump to a block's last node goes to the block") {
  const Node* inner = nullptr;
  const Node* outer = block({x->type, n->type}, [&](Node* self) {
    inner = branch(flag, {x->type}, yielding({x}), yielding({y}));
    leave(self, {inner->result(), n});
  });
  finish(outer->results);
  CHECK(run(thread_jumps));
  CHECK(inner->regions[1].nodes.back()->target == outer);
  CHECK(inner->regions[1].nodes.back()->operands == Values{y, n});
}

TEST_CASE_METHOD(PassFixture, "no jump is threaded past an effect") {
  block({}, [&](Node* self) {
    Value* decided = branch(flag, {flag->type}, yielding({scalar(true)}), yielding({scalar(false)}))->result();
    when(decided, [&] {
      print("");
      leave(self);
    });
    print("");
    leave(self);
  });
  finish({});
  CHECK(!run(thread_jumps));
}

}  // namespace
}  // namespace graph::test
