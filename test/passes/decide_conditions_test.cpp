#include "passes/decide_conditions.h"

#include "passes/pass_fixture.h"

namespace graph::test {
namespace {

using passes::decide_conditions;

TEST_CASE_METHOD(PassFixture, "a check settles its condition for what follows") {
  const Node* first = check(flag, "first");
  const Node* second = check(flag, "second");
  CHECK(after(decide_conditions, op(Op::select, {flag, x, y})) == "select(1, x, y)");
  CHECK(formula(first->operands[0]) == "flag");
  CHECK(formula(second->operands[0]) == "1");
}

TEST_CASE_METHOD(PassFixture, "a branch settles its condition within each arm, and not after") {
  std::vector<const Node*> checks;
  const auto arm = [&](Node* self) {
    checks.push_back(check(flag, ""));
    leave(self);
  };
  branch(flag, {}, arm, arm);
  CHECK(after(decide_conditions, op(Op::select, {flag, x, y})) == "select(flag, x, y)");
  CHECK(formula(checks[0]->operands[0]) == "1");
  CHECK(formula(checks[1]->operands[0]) == "0");
}

TEST_CASE_METHOD(PassFixture, "an early exit settles its condition for the rest of its region") {
  const Node* inside = nullptr;
  block({}, [&](Node* self) {
    when(flag, [&] { leave(self); });
    inside = check(flag, "");
    leave(self);
  });
  CHECK(after(decide_conditions, op(Op::select, {flag, x, y})) == "select(flag, x, y)");
  CHECK(formula(inside->operands[0]) == "0");
}

}  // namespace
}  // namespace graph::test
