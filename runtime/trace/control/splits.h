// Split tensors while tracing. `operands/split.h` says what they are.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "graph/staging/control.hpp"
#include "operands/split.h"
#include "trace/cell.h"

namespace graph::trace {

class Scope;
class Trace;

class Splits final : public detail::SplitRecorder {
 public:
  explicit Splits(Trace& trace) : trace_(trace) {}

  bool may_be_split(const Tensor& x) override;
  Split read(const Tensor& x) override;
  Tensor make(Split split) override;
  void for_each_case(std::span<const Tensor* const> tensors,
                     const std::function<void(std::span<const Tensor>)>& visit) override;
  bool may_be_blank(const Tensor& rows) override;

  /// How many times code has been traced for each case. A loop in which that happens is worth peeling.
  std::size_t branch_count() const { return branch_count_; }

  // Forks, in `forks.cpp`.

  /// One case of a split, for host code such as `x.dtype()`. The innermost scope is traced for each: the first time,
  /// this restarts the trace to arrange that.
  Contents fork(const State& state);
  /// Runs the code of a scope that forks. Returns true when no path reaches its end.
  bool run_forked(staging::Code code);
  /// The state in the cases that the enclosing forks have chosen.
  State narrowed(State state) const;
  /// Whether an enclosing fork has chosen a case other than the widest.
  bool is_in_narrow_case() const;

  /// While one lives, each split reads as its widest case. It is for `trace_time`, which cannot run again.
  class WidestCases {
   public:
    explicit WidestCases(Splits& splits) : flag_(splits.reads_widest_), before_(std::exchange(flag_, true)) {}
    WidestCases(const WidestCases&) = delete;
    WidestCases& operator=(const WidestCases&) = delete;
    ~WidestCases() { flag_ = before_; }

   private:
    bool& flag_;
    bool before_;
  };

 private:
  struct Fork;

  Trace& trace_;
  Fork* fork_ = nullptr;  ///< The innermost.
  std::size_t branch_count_ = 0;
  bool reads_widest_ = false;
};

/// Ends the runs that get here with an error that was found while tracing.
void fail_with_error(Trace& trace, const std::exception& error);

}  // namespace graph::trace
