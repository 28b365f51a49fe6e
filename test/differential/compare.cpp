#include "differential/compare.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <iomanip>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <type_traits>

#include "core/raise.h"
#include "differential/random_graph.h"
#include "ir/text.h"
#include "passes/optimise.h"
#include "support/recording_host.h"

namespace graph::test {
namespace {

using detail::concatenate;
using ir::Array;

constexpr int kRuns = 3;

template <class T>
bool agree(T expected, T actual, bool approximate) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(expected)) return std::isnan(actual);
    const double tolerance = sizeof(T) == 4 ? 2e-4 : 1e-10;
    if (approximate && std::isfinite(expected))
      return std::abs(expected - actual) <= tolerance * (1 + std::abs(expected));
    if (std::signbit(expected) != std::signbit(actual)) return false;
  }
  return expected == actual;
}

void expect_same(const Array& expected, const Array& actual, bool approximate, const std::string& what) {
  if (!actual || ir::type_of(actual) != ir::type_of(expected)) throw std::runtime_error(what + " has the wrong type");
  detail::with_dtype(expected.dtype(), [&]<class T>(T) {
    const T* wanted = expected.as<T>();
    const T* got = actual.as<T>();
    for (std::int64_t i = 0, size = expected.size(); i < size; ++i) {
      if (agree(wanted[i], got[i], approximate)) continue;
      throw std::runtime_error(
          concatenate(std::setprecision(17), what, " has ", +got[i], " for ", +wanted[i], " at element ", i));
    }
  });
}

void expect_same(const std::vector<Array>& expected, const std::vector<Array>& actual, bool approximate,
                 const std::string& what) {
  if (expected.size() != actual.size()) throw std::runtime_error(what + " has the wrong number of values");
  for (std::size_t i = 0; i < expected.size(); ++i) {
    expect_same(expected[i], actual[i], approximate, concatenate(what, ", value ", i));
  }
}

void expect_same(const Outcome& expected, const Outcome& actual, const Workbench& bench) {
  for (std::size_t i = 0; i < std::min(expected.events.size(), actual.events.size()); ++i) {
    const Event& event = expected.events[i];
    const std::string what = concatenate("effect ", i, " (line ", event.line, ')');
    if (actual.events[i].line != event.line)
      throw std::runtime_error(concatenate(what, " came from line ", actual.events[i].line));
    expect_same(event.values, actual.events[i].values, bench.is_approximate(event.line), what);
  }
  if (expected.events.size() != actual.events.size()) {
    throw std::runtime_error(concatenate(actual.events.size(), " effects for ", expected.events.size()));
  }
  if (expected.finished != actual.finished) throw std::runtime_error("only one run finished");
  if (expected.finished) expect_same(expected.results, actual.results, false, "the result");
}

std::vector<Array> deep_copy(std::vector<Array> arrays) {
  const std::vector<Array> sharers = arrays;
  for (Array& array : arrays) array.mutable_data();
  return arrays;
}

}  // namespace

std::vector<std::uint64_t> seeds_to_try(std::uint64_t usual_count) {
  std::uint64_t first = 0, count = usual_count;
  if (const char* range = std::getenv("GRAPHLIFT_SEEDS")) {
    std::istringstream text(range);
    if (!(text >> first) || text.get() != ':' || !(text >> count) || !text.eof() || count == 0) {
      throw std::invalid_argument("GRAPHLIFT_SEEDS must be FIRST:COUNT, such as 0:5000");
    }
  }
  std::vector<std::uint64_t> seeds(count);
  std::iota(seeds.begin(), seeds.end(), first);
  return seeds;
}

std::string find_difference(std::uint64_t seed, backends::Backend& backend) {
  Workbench plain(seed), twin(seed);
  build_random_graph(plain);
  build_random_graph(twin);
  std::vector<std::vector<Array>> inputs(kRuns);
  for (std::vector<Array>& one_run : inputs) one_run = plain.random_inputs();
  const std::size_t result_count = plain.graph().result_types.size();
  std::string graphs = "\nas made: " + to_text(plain.graph());
  try {
    passes::optimise(twin.graph());
    graphs += "optimised: " + to_text(twin.graph());
    const auto reference = backends::backend_named("interpreter").compile(plain.take());
    const auto candidate = backend.compile(twin.take());
    std::vector<Outcome> expected, actual;
    for (const std::vector<Array>& given : inputs) {
      const std::size_t event_limit = plain.dice().percent(10) ? 2 : 1'000'000;
      const std::vector<Array> lent = deep_copy(given);
      expected.push_back(run_recorded(*reference, given, result_count, event_limit));
      actual.push_back(run_recorded(*candidate, lent, result_count, event_limit));
      expect_same(given, lent, false, "the input");
    }
    // Only now, so that a run which overwrites what an earlier one handed out is caught.
    for (std::size_t run = 0; run < inputs.size(); ++run) expect_same(expected[run], actual[run], plain);
  } catch (const std::exception& failure) {
    return concatenate("GRAPHLIFT_SEEDS=", seed, ":1 on ", backend.name(), ": ", failure.what(), graphs);
  }
  return {};
}

}  // namespace graph::test
