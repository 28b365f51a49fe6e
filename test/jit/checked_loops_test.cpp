// Loops over elements, whose indices are wrapped and checked as `x[i]` does it.
#include <limits>
#include <string>

#include "differential/dice.h"
#include "jit/compiled.h"
#include "support/catch.h"

namespace graph::test {
namespace {

Value* cast(GraphBuilder& b, Value* value, DType dtype) { return b.op(Op::cast, {value}, {.dtype = dtype}); }

Value* checked(GraphBuilder& b, Value* index, std::int64_t size) {
  Value* position = cast(b, index, i64);
  if (is_signed_integer(index->type.dtype)) {
    Value* is_negative = b.op(Op::less, {position, b.index(0)});
    position = b.op(Op::select, {is_negative, b.op(Op::add, {position, b.index(size)}), position});
  }
  b.check(b.op(Op::less, {cast(b, position, u64), b.scalar(static_cast<std::uint64_t>(size))}), "out of range",
          {index});
  return position;
}

Value* element(GraphBuilder& b, Value* table, Value* index) {
  return b.op(Op::slice, {table, checked(b, index, table->type.shape[0])}, {.shape = {1}});
}

Value* with_element(GraphBuilder& b, Value* table, Value* index, Value* value) {
  return b.op(Op::update, {table, value, checked(b, index, table->type.shape[0])});
}

/// Its inputs are two tables, the counter's start and bound, and an offset.
class RandomLoop {
 public:
  RandomLoop(GraphBuilder& b, std::uint64_t seed, DType counter) : b_(b), dice_(seed), counter_(counter) {}

  Values build() {
    Value *written = b_.input(i32, {300}), *read = b_.input(i32, {200});
    Value *start = narrow(b_.input(i64)), *bound = narrow(b_.input(i64));
    offset_ = narrow(b_.input(i64));
    const std::int64_t step = dice_.one_of({1, 1, -1, 2, -3});
    const Values first{start, written, b_.constant(array_of<std::int32_t>({0})), b_.index(0)};
    const auto trip = [&](Node* loop, Values next) {
      i_ = next[0];
      next[2] = b_.op(dice_.one_of({Op::add, Op::maximum}), {next[2], element(b_, read, index())});
      if (dice_.percent(25)) b_.print("at", {i_});
      if (dice_.percent(70)) next[1] = maybe_written(next[1], next[2]);
      if (dice_.percent(20)) {
        Value* is_met = b_.op(Op::equal, {b_.op(Op::reshape, {next[2]}), b_.scalar(7)});
        b_.when(is_met, [&] { b_.leave(loop, next); });
      }
      next[0] = b_.op(Op::add, {i_, number(step)});
      b_.when(b_.op(Op::bit_not, {goes_on(next[0], bound, step)}), [&] { b_.leave(loop, next); });
      // A counter may never meet its bound, and this exit is one that no analysis can count.
      next[3] = b_.op(Op::add, {next[3], b_.index(1)});
      if (dtype_size(counter_) == 1) {
        b_.when(b_.op(Op::less, {b_.index(1'000'000), b_.op(Op::multiply, {next[3], next[3]})}),
                [&] { b_.leave(loop, next); });
      }
      b_.repeat(loop, next);
    };
    return b_.loop(first, GraphBuilder::types_of(first), trip)->results;
  }

 private:
  Value* narrow(Value* value) { return cast(b_, value, counter_); }
  Value* number(std::int64_t value) { return narrow(b_.index(value)); }

  Value* goes_on(Value* next, Value* bound, std::int64_t step) {
    const Op op = dice_.one_of({Op::less, Op::less, Op::less_equal, Op::not_equal});
    return b_.op(op, step > 0 ? Values{next, bound} : Values{bound, next});
  }

  Value* index() {
    Value* index = dice_.percent(25) ? b_.op(Op::multiply, {i_, number(dice_.one_of({2, -1}))}) : i_;
    if (dice_.percent(40)) index = b_.op(dice_.one_of({Op::add, Op::subtract}), {index, offset_});
    if (dice_.percent(20)) index = b_.op(Op::subtract, {b_.index(150), cast(b_, index, i64)});
    if (dice_.percent(50)) index = b_.op(Op::add, {index, cast(b_, b_.index(dice_.between(-2, 2)), index->type.dtype)});
    return index;
  }

  Value* maybe_written(Value* table, Value* addend) {
    const auto written = [&] {
      Value* sum = b_.op(Op::add, {element(b_, table, index()), addend});
      return with_element(b_, table, index(), sum);
    };
    if (dice_.percent(60)) return written();
    Value* tested = dice_.percent(50) ? cast(b_, i_, i32) : b_.op(Op::reshape, {addend});
    return b_
        .branch(
            b_.op(Op::less, {b_.scalar(3), tested}), {table->type}, [&](Node* self) { b_.leave(self, {written()}); },
            [&](Node* self) { b_.leave(self, {table}); })
        ->result();
  }

  GraphBuilder& b_;
  Dice dice_;
  DType counter_;
  Value* i_ = nullptr;
  Value* offset_ = nullptr;
};

TEST_CASE("a loop gives the same values and fails at the same trip, whether or not its indices stay in range") {
  const std::uint64_t seed = GENERATE(range(0, 60));
  const Recipe recipe = [&](GraphBuilder& b) {
    return RandomLoop(b, seed, std::array{i32, i64, u8, u32}[seed % 4]).build();
  };
  const Compiled actual(recipe), expected(recipe, "interpreter");
  std::vector<Array> inputs = actual.sample_inputs();
  constexpr std::int64_t kMost = std::numeric_limits<std::int32_t>::max();
  const std::array<std::int64_t, 9> ends{-5, 0, 3, 9, 70, 197, 200, 255, kMost};
  for (const std::int64_t start : ends) {
    for (const std::int64_t bound : ends) {
      for (const std::int64_t offset : {std::int64_t{0}, std::int64_t{3}, kMost - 1}) {
        inputs.resize(2);
        inputs.insert(inputs.end(), {Array::scalar(start), Array::scalar(bound), Array::scalar(offset)});
        const Outcome got = actual.run(inputs), want = expected.run(inputs);
        CAPTURE(seed, start, bound, offset);
        check_outcome(want, got);
      }
    }
  }
}

TEST_CASE("a loop over elements is vectorised behind one test of its indices", "[cpu]") {
  const Recipe recipe = [](GraphBuilder& b) {
    Value *x = b.input(i32, {500}), *y = b.input(i32, {500});
    return b.counted_loop(b.input(i64), {y}, [&](Value* i, const Values& carried) {
      Value* sum = b.op(Op::add, {element(b, carried[0], i), element(b, x, b.op(Op::add, {i, b.index(1)}))});
      return Values{with_element(b, carried[0], i, sum)};
    });
  };
  CHECK_THAT(dump_of(recipe), Catch::Matchers::Contains("llvm.loop.isvectorized"));
  std::vector<Array> inputs = Compiled(recipe).sample_inputs();
  inputs.back() = Array::scalar<std::int64_t>(GENERATE(1, 37, 499, 500));
  check_against_interpreter(recipe, inputs);
}

}  // namespace
}  // namespace graph::test
