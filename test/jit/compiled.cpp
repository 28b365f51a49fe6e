#include "jit/compiled.h"

#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <iterator>
#include <random>

#include "ir/verifier.h"
#include "support/backend_under_test.h"
#include "support/catch.h"
#include "support/scratch_folder.h"

namespace graph::test {
namespace {

/// The offset of the first element that differs, or -1.
std::int64_t first_difference(const Array& a, const Array& b) {
  return detail::with_dtype(a.dtype(), [&]<class T>(T) {
    const auto same = [](T x, T y) { return x == y || (std::isnan(+x) && std::isnan(+y)); };
    const T* end = a.as<T>() + a.size();
    const T* found = std::mismatch(a.as<T>(), end, b.as<T>(), same).first;
    return found == end ? std::int64_t{-1} : found - a.as<T>();
  });
}

void check_equal(const std::vector<Array>& expected, const std::vector<Array>& actual) {
  REQUIRE(actual.size() == expected.size());
  for (std::size_t position = 0; position < expected.size(); ++position) {
    CAPTURE(position, ir::type_of(expected[position]));
    REQUIRE(ir::type_of(actual[position]) == ir::type_of(expected[position]));
    CHECK(first_difference(expected[position], actual[position]) == -1);
  }
}

}  // namespace

Compiled::Compiled(const Recipe& recipe, std::string_view backend) {
  GraphBuilder builder;
  std::unique_ptr<ir::Graph> graph = builder.build(recipe(builder));
  ir::verify(*graph);
  input_types_ = GraphBuilder::types_of(graph->body.arguments);
  result_count_ = graph->result_types.size();
  executable_ = backend_under_test(backend).compile(std::move(graph));
}

std::vector<Array> Compiled::sample_inputs() const {
  std::minstd_rand random(input_types_.size());
  std::vector<Array> inputs;
  for (const ir::Type& type : input_types_) {
    Array& input = inputs.emplace_back(type.dtype, type.shape);
    detail::with_dtype(type.dtype, [&]<class T>(T) {
      std::generate_n(input.as_mutable<T>(), input.size(),
                      [&] { return static_cast<T>(static_cast<int>(random() % 13) - 5); });
    });
  }
  return inputs;
}

std::string dump_of(const Recipe& recipe) {
  const ScratchFolder folder;
  const Setting dumping("GRAPH_JIT_DUMP", "1");
  const int usual = dup(STDERR_FILENO);
  const int file = creat((folder.path() / "dump").c_str(), 0600);
  dup2(file, STDERR_FILENO);
  const Compiled compiled(recipe);
  dup2(usual, STDERR_FILENO);
  close(file);
  close(usual);
  std::ifstream dump(folder.path() / "dump");
  return {std::istreambuf_iterator(dump), {}};
}

void check_against_interpreter(const Recipe& recipe, std::vector<Array> inputs) {
  const Compiled reference(recipe, "interpreter");
  if (inputs.empty()) inputs = reference.sample_inputs();
  const Outcome expected = reference.run(inputs);
  std::vector<Array> lent = inputs;
  for (Array& input : lent) input.mutable_data();
  const Outcome actual = Compiled(recipe).run(lent);

  check_equal(inputs, lent);
  check_outcome(expected, actual);
}

void check_outcome(const Outcome& expected, const Outcome& actual) {
  REQUIRE(actual.finished == expected.finished);
  if (expected.finished) check_equal(expected.results, actual.results);
  REQUIRE(actual.events.size() == expected.events.size());
  for (std::size_t event = 0; event < expected.events.size(); ++event) {
    CHECK(actual.events[event].line == expected.events[event].line);
    check_equal(expected.events[event].values, actual.events[event].values);
  }
}

}  // namespace graph::test
