#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backends/backend.h"
#include "support/graph_builder.h"
#include "support/recording_host.h"

namespace graph::test {

using ir::Array;
using ir::Node;
using ir::Op;
using ir::Value;

/// Fills a graph and returns its results.
using Recipe = std::function<Values(GraphBuilder&)>;

/// A graph, compiled just as it was built, with no passes.
class Compiled {
 public:
  explicit Compiled(const Recipe& recipe, std::string_view backend = "jit");

  Outcome run(const std::vector<Array>& inputs) const { return run_recorded(*executable_, inputs, result_count_); }
  const backends::Executable& executable() const { return *executable_; }
  /// Small whole numbers, whose sums and products are exact in any order.
  std::vector<Array> sample_inputs() const;

 private:
  std::unique_ptr<backends::Executable> executable_;
  Types input_types_;
  std::size_t result_count_ = 0;
};

/// What `GRAPH_JIT_DUMP` prints for it.
std::string dump_of(const Recipe& recipe);

/// Requires the same results and effects.
void check_outcome(const Outcome& expected, const Outcome& actual);

/// Requires of the JIT the interpreter's results and effects, and that it leaves the inputs alone.
/// Any NaN equals any other. Without inputs, it takes the sample ones.
void check_against_interpreter(const Recipe& recipe, std::vector<Array> inputs = {});

}  // namespace graph::test
