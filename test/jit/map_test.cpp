#include <numeric>
#include <string>

#include "core/parallel_for.h"
#include "jit/compiled.h"
#include "support/catch.h"

namespace graph::test {
namespace {

constexpr std::int64_t kRows = 3000;

enum class Start : std::uint8_t { from_input, from_own_row, from_row_before, from_total };

/// Each trip shrinks some start, stores the result and adds it up.
Recipe sweep(Start start, std::int64_t rows = kRows) {
  return [=](GraphBuilder& b) {
    Value* table = b.input(f64, {kRows});
    return b.counted_loop(b.index(rows), {table, b.scalar(0.0)}, [&](Value* i, const Values& carried) {
      Value* position = start == Start::from_row_before ? b.op(Op::subtract, {i, b.index(1)}) : i;
      Value* row = b.op(Op::slice, {start == Start::from_input ? table : carried[0], position}, {.shape = {1}});
      Value* first = start == Start::from_total ? carried[1] : b.op(Op::reshape, {row});
      const auto trip = [&](Node* self, const Values& now) {
        Value* next = now[0];
        for (int k = 0; k < 3; ++k) {
          next = b.op(Op::divide, {next, b.op(Op::add, {b.op(Op::sqrt, {b.op(Op::abs, {next})}), b.scalar(1.0)})});
        }
        b.when(b.op(Op::less, {b.op(Op::abs, {next}), b.scalar(0.01)}), [&] { b.leave(self, {next}); });
        b.repeat(self, {next});
      };
      Value* last = b.loop({first}, {first->type}, trip)->result();
      return Values{b.op(Op::update, {carried[0], b.op(Op::reshape, {last}, {.shape = {1}}), i}),
                    b.op(Op::add, {carried[1], last})};
    });
  };
}

bool has_map(const Recipe& recipe) { return dump_of(recipe).find(" map\n") != std::string::npos; }

TEST_CASE("a loop gets a map only if its trips do not need the earlier ones, and are enough", "[cpu]") {
  const int threads = parallel::thread_count();
  parallel::set_thread_count(2);
  CHECK(has_map(sweep(Start::from_input)));
  CHECK(has_map(sweep(Start::from_own_row)));
  CHECK_FALSE(has_map(sweep(Start::from_row_before)));
  CHECK_FALSE(has_map(sweep(Start::from_total)));
  CHECK_FALSE(has_map(sweep(Start::from_input, 1)));
  parallel::set_thread_count(threads);
}

TEST_CASE("a map's rows give the interpreter's bits, wherever the last piece ends", "[cpu]") {
  const Start start = GENERATE(Start::from_input, Start::from_own_row);
  const std::int64_t rows = GENERATE(as<std::int64_t>{}, 3, 9, 257, 1024, kRows);
  std::vector<double> table(kRows);
  std::iota(table.begin(), table.end(), -700.5);
  check_against_interpreter(sweep(start, rows), {array_of(table)});
}

}  // namespace
}  // namespace graph::test
