#include <numeric>
#include <set>
#include <thread>

#include "backends/backend.h"
#include "graph/error.hpp"
#include "ir/verifier.h"
#include "support/catch.h"
#include "support/graph_builder.h"
#include "support/recording_host.h"

namespace graph::test {
namespace {

using ir::Array;
using ir::Node;
using ir::Op;
using ir::Value;
using Integers = std::vector<std::int64_t>;

std::unique_ptr<backends::Executable> compile(std::unique_ptr<ir::Graph> graph) {
  ir::verify(*graph);
  return backends::backend_named("interpreter").compile(std::move(graph));
}

Array integer(std::int64_t value) { return Array::scalar(value); }
std::int64_t integer_in(const Array& array) { return *array.as<std::int64_t>(); }

std::unique_ptr<backends::Executable> fibonacci() {
  GraphBuilder b;
  const auto step = [&](Value*, const Values& pair) { return Values{pair[1], b.op(Op::add, pair)}; };
  Value* count = b.input(i64);
  return compile(b.build(b.counted_loop(count, {b.index(0), b.index(1)}, step)));
}

TEST_CASE("carries change all at once") {
  GraphBuilder b;
  const Values initial{b.input(i64, {2}), b.input(i64, {2})};
  const auto swap = [](Value*, const Values& pair) { return Values{pair[1], pair[0]}; };
  const auto executable = compile(b.build(b.counted_loop(b.index(3), initial, swap)));
  const Outcome outcome = run_recorded(*executable, {array_of(Integers{1, 2}), array_of(Integers{3, 4})}, 2);
  CHECK(elements_of<std::int64_t>(outcome.results[0]) == Integers{3, 4});
  CHECK(elements_of<std::int64_t>(outcome.results[1]) == Integers{1, 2});
}

TEST_CASE("a jump leaves any number of regions, and finish all of them") {
  GraphBuilder b;
  Value* wanted = b.input(i64);
  const Node* search = b.block({wanted->type}, [&](Node* self) {
    b.counted_loop(b.index(10), {}, [&](Value* i, const Values&) {
      return b.counted_loop(b.index(10), {}, [&](Value* j, const Values&) {
        b.when(b.op(Op::equal, {b.op(Op::multiply, {i, j}), wanted}), [&] { b.leave(self, {i}); });
        b.when(b.op(Op::less, {wanted, b.index(0)}), [&] { b.finish({b.index(-2)}); });
        return Values{};
      });
    });
    b.leave(self, {b.index(-1)});
  });
  const auto executable = compile(b.build(search->results));
  const auto first_factor = [&](int n) { return integer_in(run_recorded(*executable, {integer(n)}, 1).results[0]); };
  CHECK(first_factor(35) == 5);
  CHECK(first_factor(11) == -1);
  CHECK(first_factor(-1) == -2);
}

TEST_CASE("effects happen in order, until a check fails or the host ends the run") {
  GraphBuilder b;
  Value* limit = b.input(i64);
  b.counted_loop(b.index(2), {}, [&](Value* i, const Values&) {
    b.print("at", {i});
    b.check(b.op(Op::less, {i, limit}), "too far", {limit});
    b.store(0, i);
    return Values{};
  });
  const auto executable = compile(b.build({limit}));
  const auto ops = [](const Outcome& outcome) {
    std::vector<Op> seen;
    for (const Event& event : outcome.events) seen.push_back(event.op);
    return seen;
  };

  const Outcome whole = run_recorded(*executable, {integer(2)}, 1);
  CHECK(whole.finished);
  CHECK(ops(whole) == std::vector{Op::print, Op::store, Op::print, Op::store});

  const Outcome failed = run_recorded(*executable, {integer(1)}, 1);
  CHECK((!failed.finished && !failed.results[0]));
  REQUIRE(ops(failed) == std::vector{Op::print, Op::store, Op::print, Op::check});
  REQUIRE(failed.events.back().values.size() == 1);
  CHECK(integer_in(failed.events.back().values[0]) == 1);

  const Outcome ended = run_recorded(*executable, {integer(2)}, 1, 2);
  CHECK(!ended.finished);
  CHECK(ops(ended) == std::vector{Op::print, Op::store});
}

TEST_CASE("running unreachable code is an internal error") {
  GraphBuilder b;
  b.unreachable();
  CHECK_THROWS_AS(run_recorded(*compile(b.take()), {}, 0), InternalError);
}

/// Notes where each printed tensor lives, without keeping it.
struct AddressBook final : backends::Host {
  bool perform(const Node&, std::span<const Array> values, std::span<Array>) noexcept override {
    addresses.insert(values.front().data());
    return true;
  }
  std::set<const void*> addresses;
};

/// Runs `step` four times on the rows [0, 1], [2, 3], [4, 5] and [6, 7].
class RowLoop {
 public:
  Value* row(Value* x, Value* i) { return b.op(Op::slice, {x, i, b.index(0)}, {.shape = {1, 2}}); }
  Value* write(Value* x, Value* i, Value* values) { return b.op(Op::update, {x, values, i, b.index(0)}); }
  Value* negate_row(Value* x, Value* i) { return write(x, i, b.op(Op::negate, {row(x, i)})); }
  Value* is_odd(Value* i) { return b.op(Op::cast, {b.op(Op::bit_and, {i, b.index(1)})}, {.dtype = boolean}); }

  Integers run(const std::function<Value*(Value* x, Value* i)>& step) {
    // The loop owns this copy of the input.
    Value* initial = b.op(Op::add, {b.input(i64, {4, 2}), b.index(0)});
    const auto executable = compile(b.build(b.counted_loop(b.index(4), {initial}, [&](Value* i, const Values& carried) {
      b.print("", carried);
      return Values{step(carried[0], i)};
    })));
    Array input = array_of(Integers{0, 1, 2, 3, 4, 5, 6, 7}, {4, 2});
    Array result;
    REQUIRE(executable->run({&input, 1}, {&result, 1}, host_));
    return elements_of<std::int64_t>(result);
  }
  /// A copy is made while its source is alive, so it cannot have the same address.
  bool stayed_in_place() const { return host_.addresses.size() == 1; }

  GraphBuilder b;

 private:
  AddressBook host_;
};

TEST_CASE_METHOD(RowLoop, "a carry is updated in place") {
  CHECK(run([&](Value* x, Value* i) { return negate_row(x, i); }) == Integers{0, -1, -2, -3, -4, -5, -6, -7});
  CHECK(stayed_in_place());
}

TEST_CASE_METHOD(RowLoop, "a carry is updated in place through a branch, and after one whose other arm reads it") {
  const auto step = [&](Value* x, Value* i) {
    const auto keep = [&](Node* self) { b.leave(self, {x}); };
    Value* y = b.branch(is_odd(i), {x->type}, [&](Node* self) { b.leave(self, {negate_row(x, i)}); }, keep)->result();
    Value* flat = b.op(Op::reshape, {y}, {.shape = {8}});
    b.when(b.op(Op::less, {i, b.index(0)}), [&] { b.print("", {flat}); });
    return write(y, i, row(y, i));
  };
  CHECK(run(step) == Integers{0, 1, -2, -3, 4, 5, -6, -7});
  CHECK(stayed_in_place());
}

TEST_CASE_METHOD(RowLoop, "rows are swapped in place") {
  const auto swap_with_first = [&](Value* x, Value* i) {
    Value* first = row(x, b.index(0));
    return write(write(x, b.index(0), row(x, i)), i, first);
  };
  CHECK(run(swap_with_first) == Integers{6, 7, 0, 1, 2, 3, 4, 5});
  CHECK(stayed_in_place());
}

TEST_CASE_METHOD(RowLoop, "an update leaves an old value that is still needed") {
  const auto step = [&](Value* x, Value* i) {
    Value* updated = negate_row(x, i);
    return write(updated, b.index(0), row(x, i));
  };
  CHECK(run(step) == Integers{6, 7, -2, -3, -4, -5, -6, -7});
  CHECK(!stayed_in_place());
}

TEST_CASE("an update changes no input, no constant and no value from before the loop") {
  GraphBuilder b;
  Value* x = b.input(i64, {2});
  const Values sources{x, b.constant(array_of(Integers{1, 2})), b.op(Op::abs, {x})};
  Value* nine = b.constant(array_of(Integers{9}));
  const auto executable = compile(b.build(b.counted_loop(b.index(2), sources, [&](Value* i, const Values&) {
    Values updated = sources;
    for (Value*& value : updated) value = b.op(Op::update, {value, nine, i});
    return updated;
  })));
  const std::vector inputs{array_of(Integers{1, 2})};
  for (int run = 0; run < 2; ++run) {
    for (const Array& result : run_recorded(*executable, inputs, 3).results) {
      CHECK(elements_of<std::int64_t>(result) == Integers{1, 9});
    }
  }
  CHECK(elements_of<std::int64_t>(inputs[0]) == Integers{1, 2});
}

TEST_CASE("thousands of tensors may live across thousands of branches") {
  constexpr std::int64_t kCount = 5000;
  GraphBuilder b;
  Values all{b.input(i64, {1})};
  Value* never = b.input(boolean);
  while (all.size() < kCount) {
    all.push_back(b.op(Op::add, {all.back(), b.index(1)}));
    b.when(never, [&] { b.print(""); });
  }
  const auto executable = compile(b.build({b.op(Op::concat, all)}));
  Integers expected(kCount);
  std::iota(expected.begin(), expected.end(), 0);
  const Outcome outcome = run_recorded(*executable, {array_of(Integers{0}), Array::scalar(false)}, 1);
  CHECK(elements_of<std::int64_t>(outcome.results[0]) == expected);
}

TEST_CASE("threads run one executable at once") {
  const auto executable = fibonacci();
  std::array<std::int64_t, 4> totals{};
  {
    std::vector<std::jthread> threads;
    for (std::size_t k = 0; k < totals.size(); ++k) {
      threads.emplace_back([&, k] {
        const std::vector inputs{integer(static_cast<std::int64_t>(10 + k))};
        for (int run = 0; run < 1000; ++run) totals[k] += integer_in(run_recorded(*executable, inputs, 2).results[0]);
      });
    }
  }
  CHECK(totals == std::array<std::int64_t, 4>{55'000, 89'000, 144'000, 233'000});
}

}  // namespace
}  // namespace graph::test
