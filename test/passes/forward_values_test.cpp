#include "passes/forward_values.h"

#include "passes/pass_fixture.h"

namespace graph::test {
namespace {

using passes::forward_values;

TEST_CASE_METHOD(PassFixture, "a result that is the same in both arms is forwarded") {
  finish(branch(flag, {x->type, x->type}, yielding({x, x}), yielding({x, y}))->results);
  CHECK(run(forward_values));
  CHECK(formula(result(0)) == "x");
  CHECK(formula(result(1)) == "branch(flag)");
}

TEST_CASE_METHOD(PassFixture, "a carry that passes unchanged through branches and inner loops is forwarded") {
  const Values results = counted_loop(n, {x}, [&](Value*, const Values& outer) {
    return counted_loop(n, outer, [&](Value*, const Values& inner) {
      return branch(flag, {x->type}, yielding(inner), yielding(inner))->results;
    });
  });
  CHECK(after(forward_values, results[0]) == "x");
}

TEST_CASE_METHOD(PassFixture, "carries that swap, and a result from inside its region, stay") {
  Values results = counted_loop(n, {x, y}, [](Value*, const Values& pair) { return Values{pair[1], pair[0]}; });
  results.push_back(block({x->type}, [&](Node* self) { leave(self, {op(Op::exp, {x})}); })->result());
  finish(results);
  CHECK(!run(forward_values));
}

}  // namespace
}  // namespace graph::test
