#include "plan/planned.h"
#include "support/catch.h"

namespace graph::test {
namespace {

using plan::Storage;

TEST_CASE_METHOD(Planned, "a loop changes rows in place, in the result's own memory") {
  Value* fresh = input(f32, {1, 50});
  Value* condition = input(boolean);
  std::function<Value*(Value*, Value*)> change;
  SECTION("a new row") {
    change = [&](Value* x, Value* i) { return with_row(x, i, fresh); };
  }
  SECTION("a row made from another") {
    change = [&](Value* x, Value* i) { return with_row(x, i, op(Op::add, {row(x, index(0)), fresh})); };
  }
  SECTION("two rows swapped") {
    change = [&](Value* x, Value* i) {
      Value* first = row(x, index(0));
      Value* other = row(x, i);
      return with_row(with_row(x, index(0), other), i, first);
    };
  }
  SECTION("on one side of a branch") {
    change = [&](Value* x, Value* i) {
      const auto changed = [&](Node* self) { leave(self, {with_row(x, i, fresh)}); };
      return branch(condition, {x->type}, changed, [&](Node* self) { leave(self, {x}); })->result();
    };
  }
  SECTION("in an inner loop") {
    change = [&](Value* x, Value* i) {
      return counted_loop(i, {x},
                          [&](Value* j, const Values& inner) { return Values{with_row(inner[0], j, fresh)}; })[0];
    };
  }
  SECTION("through a reshape") {
    change = [&](Value* x, Value* i) {
      Value* flat =
          op(Op::update, {op(Op::reshape, {x}, {.shape = {5000}}), op(Op::reshape, {fresh}, {.shape = {50}}), i});
      return op(Op::reshape, {flat}, {.shape = x->type.shape});
    };
  }
  Value* last = nullptr;
  const plan::Plan& plan =
      plan_with(counted_loop(index(100), {input(f32, {100, 50})}, [&](Value* i, const Values& carried) {
        last = change(carried[0], i);
        return Values{last};
      }));
  CAPTURE(text());
  CHECK(copies_in_loops() == 0);
  CHECK(buffer(last).storage == Storage::result);
  CHECK(plan.arena_bytes < 1000);
  CHECK(std::ranges::all_of(kernels(), [](const plan::Step* kernel) { return kernel->space.size().fixed() <= 50; }));
}

TEST_CASE_METHOD(Planned, "a choice between tensors that outlive it is no copy") {
  const bool outlives = GENERATE(false, true);
  Value* given = input(f32, {100});
  Value* made = op(Op::cumsum, {given});
  const auto give = [&](Value* value) { return [&, value](Node* self) { leave(self, {value}); }; };
  Value* chosen = branch(input(boolean), {given->type}, give(given), give(made))->result();
  plan_with({total(chosen), outlives ? made : given}, {.moves_addresses = true});
  CHECK((buffer(chosen).storage == Storage::view) == outlives);
}

TEST_CASE_METHOD(Planned, "no view is read by a step that may write over what it shows") {
  Value* given = input(f32, {100});
  Value* made = op(Op::cumsum, {given});
  const auto give = [&](Value* value) { return [&, value](Node* self) { leave(self, {value}); }; };
  Value* chosen = branch(input(boolean), {given->type}, give(given), give(made))->result();
  plan_with({op(Op::add, {made, chosen})}, {.moves_addresses = true});
  CHECK(buffer(chosen).storage != Storage::view);
}

TEST_CASE_METHOD(Planned, "inputs that are the run's own trade places in a loop") {
  const Values given{input(f32, {100}), input(f32, {100})};
  graph().own_inputs = {0, 1};
  const Values last = counted_loop(input(i64), given, [](Value*, const Values& now) { return Values{now[1], now[0]}; });
  plan_with({total(last[0]), total(last[1])}, {.moves_addresses = true});
  CHECK(buffer(given[0]).trades_places);
  CHECK(buffer(given[1]).trades_places);
}

TEST_CASE_METHOD(Planned, "a tensor that is read after its update is copied") {
  Value* old = op(Op::exp, {input(f32, {10, 10})});
  Value* changed = with_row(old, input(i64), input(f32, {1, 10}));
  plan_with({op(Op::subtract, {changed, old})});
  CHECK_FALSE(share(old, changed));
}

TEST_CASE_METHOD(Planned, "a carry is overwritten only by a kernel that reads it in step") {
  const bool flips = GENERATE(false, true);
  plan_with(counted_loop(input(i64), {input(f32, {100})}, [&](Value*, const Values& carried) {
    return Values{op(Op::sqrt, {flips ? op(Op::flip, {carried[0]}) : carried[0]})};
  }));
  CHECK((copies_in_loops() > 0) == flips);
}

TEST_CASE_METHOD(Planned, "carries that swap go through a spare buffer") {
  Node* forever = loop({input(f32, {100}), input(f32, {100})}, {}, [&](Node* self, const Values& carried) {
    print("", {carried[0]});
    repeat(self, {carried[1], carried[0]});
  });
  plan_with({});
  CHECK(copies_in_loops() == 3);
  CHECK_FALSE(share(forever->regions[0].arguments[0], forever->regions[0].arguments[1]));
}

TEST_CASE_METHOD(Planned, "inputs and constants are never written") {
  Value* x = input(f32, {10, 10});
  Value* known = constant(array_of(std::vector<float>(10, 1), {1, 10}));
  Value* changed = with_row(x, index(0), known);
  Value* negated = op(Op::negate, {known});
  plan_with({changed, negated});
  CHECK(buffer(x).storage == Storage::input);
  CHECK(buffer(known).storage == Storage::constant);
  CHECK(buffer(changed).storage == Storage::result);
  CHECK(buffer(negated).storage == Storage::result);
}

TEST_CASE_METHOD(Planned, "the arena holds only what is alive at once") {
  Value* weights = input(f32, {16, 16});
  Values layers{weights};
  for (int layer = 0; layer < 50; ++layer) layers.push_back(op(Op::matmul, {layers.back(), weights}));
  CHECK(plan_with({total(layers.back())}).arena_bytes == 2 * plan::bytes(weights));
  for (std::size_t layer = 2; layer < layers.size(); ++layer) {
    CHECK(buffer(layers[layer]).position != buffer(layers[layer - 1]).position);
  }
}

TEST_CASE_METHOD(Planned, "what a loop reads stays alive through all of its body") {
  Value* before = op(Op::exp, {input(f32, {16, 16})});
  Value* later = nullptr;
  counted_loop(input(i64), {}, [&](Value*, const Values&) {
    print("", {before});
    later = op(Op::log, {before});
    print("", {later});
    return Values{};
  });
  plan_with({});
  CHECK(buffer(later).position != buffer(before).position);
}

}  // namespace
}  // namespace graph::test
