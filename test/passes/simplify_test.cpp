#include "passes/simplify.h"

#include "passes/pass_fixture.h"

namespace graph::test {
namespace {

using passes::simplify;
using F = PassFixture;

Value* cast_through(F& f, Value* value, DType first, DType second) {
  return f.op(Op::cast, {f.op(Op::cast, {value}, {.dtype = first})}, {.dtype = second});
}
Value* transposed(F& f, Value* value) { return f.op(Op::transpose, {value}, {.axes = {1, 0}}); }
Value* row(F& f, Value* value, Value* i) { return f.op(Op::slice, {value, i, f.index(0)}, {.shape = {1, 3}}); }
Value* with_row(F& f, Value* value, Value* i, Value* values) {
  return f.op(Op::update, {value, values, i, f.index(0)});
}
Value* stacked(F& f) { return f.op(Op::concat, {f.x, f.y}); }
Value* two_rows(F& f, std::int64_t start) {
  return f.op(Op::slice, {stacked(f), f.index(start), f.index(0)}, {.shape = {2, 3}});
}

TEST_CASE("simplify applies exact identities") {
  expect_rewrites(
      simplify,
      {
          {"x", [](F& f) { return f.op(Op::multiply, {f.real(1), f.x}); }},
          {"x", [](F& f) { return f.op(Op::add, {f.x, f.real(-0.0F)}); }},
          {"x", [](F& f) { return f.op(Op::subtract, {f.x, f.real(0)}); }},
          {"x", [](F& f) { return f.op(Op::negate, {f.op(Op::negate, {f.x})}); }},
          {"multiply(x, x)", [](F& f) { return f.op(Op::power, {f.x, f.real(2)}); }},
          {"multiply(x, x)", [](F& f) { return f.op(Op::libm, {f.x, f.real(2)}, {.function = "pow"}); }},
          {"broadcast(1)", [](F& f) { return f.op(Op::power, {f.x, f.real(0)}); }},
          {"n", [](F& f) { return f.op(Op::add, {f.index(0), f.n}); }},
          {"0", [](F& f) { return f.op(Op::multiply, {f.n, f.index(0)}); }},
          {"0", [](F& f) { return f.op(Op::subtract, {f.n, f.n}); }},
          {"1", [](F& f) { return f.op(Op::less_equal, {f.n, f.n}); }},
          {"less_equal(3, n)", [](F& f) { return f.op(Op::bit_not, {f.op(Op::less, {f.n, f.index(3)})}); }},
          {"flag", [](F& f) { return f.op(Op::select, {f.flag, f.scalar(true), f.scalar(false)}); }},
          {"select(flag, y, x)", [](F& f) { return f.op(Op::select, {f.op(Op::bit_not, {f.flag}), f.x, f.y}); }},
          {"flag", [](F& f) { return f.op(Op::not_equal, {f.op(Op::cast, {f.flag}, {.dtype = i64}), f.index(0)}); }},
      });
}

TEST_CASE("simplify leaves what NaN, infinity or -0 would change") {
  expect_rewrites(simplify,
                  {
                      {"multiply(x, 0)", [](F& f) { return f.op(Op::multiply, {f.x, f.real(0)}); }},
                      {"add(x, 0)", [](F& f) { return f.op(Op::add, {f.x, f.real(0)}); }},
                      {"subtract(x, -0)", [](F& f) { return f.op(Op::subtract, {f.x, f.real(-0.0F)}); }},
                      {"subtract(0, x)", [](F& f) { return f.op(Op::subtract, {f.real(0), f.x}); }},
                      {"subtract(x, x)", [](F& f) { return f.op(Op::subtract, {f.x, f.x}); }},
                      {"divide(x, x)", [](F& f) { return f.op(Op::divide, {f.x, f.x}); }},
                      {"equal(x, x)", [](F& f) { return f.op(Op::equal, {f.x, f.x}); }},
                      {"power(x, 0.5)", [](F& f) { return f.op(Op::power, {f.x, f.real(0.5F)}); }},
                      {"bit_not(less(x, y))", [](F& f) { return f.op(Op::bit_not, {f.op(Op::less, {f.x, f.y})}); }},
                  });
}

TEST_CASE("simplify skips a cast only when it loses nothing") {
  expect_rewrites(simplify, {
                                {"x", [](F& f) { return cast_through(f, f.x, f64, f32); }},
                                {"flag", [](F& f) { return cast_through(f, f.flag, i32, boolean); }},
                                {"cast(x)", [](F& f) { return cast_through(f, f.x, f64, i32); }},
                                {"cast(cast(n))", [](F& f) { return cast_through(f, f.n, i32, i64); }},
                                {"cast(cast(n))", [](F& f) { return cast_through(f, f.n, f64, i64); }},
                                {"cast(cast(argument))", [](F& f) { return cast_through(f, f.input(i32), u64, f64); }},
                                {"cast(cast(argument))", [](F& f) { return cast_through(f, f.input(i32), f64, u8); }},
                            });
}

TEST_CASE("simplify computes before it broadcasts") {
  expect_rewrites(simplify,
                  {
                      {"add(x, 2)", [](F& f) { return f.op(Op::add, {f.x, f.spread(f.real(2), {2, 3})}); }},
                      {"broadcast(abs(n))", [](F& f) { return f.op(Op::abs, {f.spread(f.spread(f.n, {3}), {2, 3})}); }},
                      {"broadcast(x)", [](F& f) { return f.op(Op::multiply, {f.x, f.spread(f.real(1), {4, 2, 3})}); }},
                      {"broadcast(n)", [](F& f) { return row(f, transposed(f, f.spread(f.n, {3, 2})), f.n); }},
                      {"gather(broadcast(n), n)", [](F& f) { return f.op(Op::gather, {f.spread(f.n, {0}), f.n}); }},
                  });
}

TEST_CASE("simplify shortens chains of views") {
  expect_rewrites(simplify,
                  {
                      {"x", [](F& f) { return f.reshaped(f.reshaped(f.x, {6}), {2, 3}); }},
                      {"x", [](F& f) { return transposed(f, transposed(f, f.x)); }},
                      {"x", [](F& f) { return f.op(Op::flip, {f.op(Op::flip, {f.x})}); }},
                      {"x", [](F& f) { return f.op(Op::slice, {f.x, f.n, f.n}, {.shape = {2, 3}}); }},
                      {"x", [](F& f) { return f.op(Op::concat, {f.input(f32, {0, 3}), f.x}); }},
                      {"reshape(x)", [](F& f) { return transposed(f, f.reshaped(f.x, {1, 6})); }},
                      {"reshape(transpose(x))", [](F& f) { return f.reshaped(transposed(f, f.x), {2, 3}); }},
                      {"flip(flip(x))", [](F& f) { return f.op(Op::flip, {f.op(Op::flip, {f.x})}, {.axis = 1}); }},
                  });
}

TEST_CASE("simplify reads a window from the part that holds it") {
  expect_rewrites(simplify,
                  {
                      {"slice(y, 1, 0)", [](F& f) { return row(f, stacked(f), f.index(3)); }},
                      {"y", [](F& f) { return two_rows(f, 99); }},
                      {"slice(concat(x, y), 1, 0)", [](F& f) { return two_rows(f, 1); }},
                      {"slice(concat(x, y), n, 0)", [](F& f) { return row(f, stacked(f), f.n); }},
                      {"argument", [](F& f) { return row(f, with_row(f, f.x, f.n, f.input(f32, {1, 3})), f.n); }},
                      {"x", [](F& f) { return with_row(f, f.x, f.n, row(f, f.x, f.n)); }},
                      {"y", [](F& f) { return with_row(f, f.x, f.n, f.y); }},
                  });
}

TEST_CASE("simplify does not read a tensor after its update") {
  expect_rewrites(simplify,
                  {
                      {"slice(update(x, argument, 0, 0), 1, 0)",
                       [](F& f) { return row(f, with_row(f, f.x, f.index(0), f.input(f32, {1, 3})), f.index(1)); }},
                  });
}

TEST_CASE_METHOD(PassFixture, "simplify swaps the arms of a negated branch") {
  const auto first = [&](Node* self) { leave(self, {op(Op::exp, {x})}); };
  CHECK(after(simplify, branch(op(Op::bit_not, {flag}), {x->type}, first, yielding({y}))->result()) == "branch(flag)");
  CHECK(outline() == "branch{leave}{exp leave} finish");
}

}  // namespace
}  // namespace graph::test
