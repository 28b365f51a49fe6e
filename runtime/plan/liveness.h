#pragma once

#include <cstddef>
#include <vector>

#include "plan/plan.h"

namespace graph::plan {

/// A stretch of the plan's text, with both ends. A step reads at an even time, and writes at the odd one after it.
struct Interval {
  std::size_t first = 0;
  std::size_t last = 0;
};

/// Otherwise the read goes on while the step writes. A kernel's slots get their new arrays before it reads anything.
inline bool can_overwrite(const Step& step, const Read& read) {
  return read.aligned && !(step.kind == StepKind::kernel && is_open(read.value));
}

struct TimedStep {
  Step* step = nullptr;
  std::size_t time = 0;  ///< When it reads.
  int loop_depth = 0;
};

struct Liveness {
  std::vector<TimedStep> steps;
  /// By `Value::id`: the disjoint stretches in which a value's buffer must hold it. They follow the jumps, so a value
  /// that one side of a branch needs is dead in the other. None for values whose memory is not the run's own.
  std::vector<std::vector<Interval>> intervals;
  /// The values that have intervals.
  std::vector<const ir::Value*> values;
};

Liveness find_liveness(Plan& plan);

}  // namespace graph::plan
