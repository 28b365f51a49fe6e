#include <future>

#include "core/parallel_for.h"
#include "graph/error.hpp"
#include "jit/compiled.h"
#include "support/catch.h"

namespace graph::test {
namespace {

using Catch::Matchers::ContainsSubstring;

/// Keeps an intermediate tensor in the arena across a print.
Values sums_around_print(GraphBuilder& b) {
  Value* sums = b.op(Op::cumsum, {b.input(i32, {5000})});
  b.print("between");
  return {b.op(Op::flip, {sums})};
}

Array filled(std::int32_t value) { return array_of(std::vector(5000, value)); }

TEST_CASE("threads compile and run at once") {
  const Compiled shared(sums_around_print);
  const auto work = [&](std::int32_t value) {
    const Compiled own(sums_around_print);
    const Array expected = own.run({filled(value)}).results[0];
    int agreed = 0;
    for (int run = 0; run < 200; ++run) agreed += shared.run({filled(value)}).results[0].identical(expected) ? 1 : 0;
    return std::pair(agreed, *expected.as<std::int32_t>());
  };
  std::vector<std::future<std::pair<int, std::int32_t>>> threads;
  for (std::int32_t value = 0; value < 4; ++value) threads.push_back(std::async(std::launch::async, work, value));
  for (std::int32_t value = 0; value < 4; ++value) CHECK(threads[value].get() == std::pair(200, 5000 * value));
}

TEST_CASE("the host may run a graph in the middle of a run") {
  class NestingHost final : public backends::Host {
   public:
    explicit NestingHost(const Compiled& inner) : inner_(inner) {}
    bool perform(const Node& /*node*/, std::span<const Array> /*values*/,
                 std::span<Array> /*results*/) noexcept override {
      return inner_.run({filled(7)}).finished;
    }

   private:
    const Compiled& inner_;
  };
  const Compiled sums(sums_around_print);
  Array ones = filled(1);
  const Array expected = sums.run({ones}).results[0];
  NestingHost host(sums);
  std::vector<Array> results(1);
  REQUIRE(sums.executable().run({&ones, 1}, results, host));
  CHECK(results[0].identical(expected));
}

TEST_CASE("a run that the host ends has no results") {
  const Outcome outcome = run_recorded(Compiled(sums_around_print).executable(), {filled(1)}, 1, 1);
  CHECK_FALSE(outcome.finished);
  CHECK_FALSE(outcome.results[0]);
}

TEST_CASE("too much memory is an error, and the next run works") {
  const bool is_result = GENERATE(false, true);
  const Compiled greedy([&](GraphBuilder& b) {
    Value* huge = b.op(Op::cumsum, {b.op(Op::broadcast, {b.input(f64)}, {.shape = {1 << 20, 1 << 20}})});
    // So many results exceed the address space, even where the system promises memory that it lacks.
    return is_result ? Values(64, huge) : Values{b.op(Op::reduce_max, {huge})};
  });
  CHECK_THROWS_MATCHES(greedy.run(greedy.sample_inputs()), Error,
                       Catch::Matchers::Predicate<Error>(
                           [](const Error& error) { return ContainsSubstring("out of memory").match(error.what()); }));
  CHECK(Compiled(sums_around_print).run({filled(1)}).finished);
}

TEST_CASE("a graph with many kernels is compiled on several threads") {
  const int usual = parallel::thread_count();
  parallel::set_thread_count(3);
  check_against_interpreter([](GraphBuilder& b) {
    Values results;
    for (std::int64_t size = 20; size < 38; ++size) {
      results.push_back(b.op(Op::matmul, {b.input(f32, {size, 70}), b.input(f32, {70, size})}));
    }
    return results;
  });
  parallel::set_thread_count(usual);
}

}  // namespace
}  // namespace graph::test
