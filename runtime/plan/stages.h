// A *stage* is a value that later work reads through shifted windows, as one stencil reads another.
#pragma once

#include <span>

#include "plan/plan.h"

namespace graph::plan {

constexpr std::size_t kMaxStageReaders = 3;

/// Whether a stored value is a stage that its `readers`, which are stored too, compute sooner than they would store it
/// and load it. Each window needs its own copy of the work, but windows that reach the same element share theirs. So a
/// chain of stencils over a grid that no near cache holds becomes one pass.
bool is_worth_recomputing(const Plan& plan, const ir::Value* stage, std::span<const ir::Node* const> readers);

}  // namespace graph::plan
