#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "backends/backend.h"
#include "transforms/tape.h"

namespace graph::autodiff {

/// What one host call or collective gave to a run.
struct HostResult {
  std::size_t host_call;  ///< As in `ir::Effect`.
  std::vector<ir::Array> arrays;
};
using HostResults = std::vector<HostResult>;

/// Lets a tape go back through the run of a graph. The run itself is the usual one, with its effects. The way back is a
/// second graph, which computes the values again without them; it is compiled when it is first needed.
class Pullback {
 public:
  /// Takes a graph that no pass has run on.
  Pullback(const ir::Graph& graph, backends::Backend& backend);

  /// Puts a run on the tape, and returns the mark of its first result. The run goes on to fill `host_results`,
  /// if it has any, which the way back takes in place of calling the host again.
  static TapeMark record(const std::shared_ptr<const Pullback>& pullback, Tape& tape, std::vector<Operand> inputs,
                         std::shared_ptr<const HostResults> host_results);

  bool communicates() const { return communicates_; }

 private:
  struct Derivative {
    std::shared_ptr<const Pullback> pullback;
    std::unique_ptr<backends::Executable> executable;
  };

  std::vector<Operand> run(std::vector<Operand> inputs, std::vector<Operand> cotangents,
                           const std::vector<bool>& wanted,
                           const std::shared_ptr<const HostResults>& host_results) const;
  const Derivative& derivative(const std::vector<bool>& wanted, const std::vector<bool>& unused) const;

  std::unique_ptr<const ir::Graph> graph_;
  backends::Backend& backend_;
  bool communicates_, has_custom_rule_;
  mutable std::mutex mutex_;
  /// By the inputs whose cotangents they give.
  mutable std::map<std::pair<std::vector<bool>, std::vector<bool>>, Derivative> derivatives_;
};

}  // namespace graph::autodiff
