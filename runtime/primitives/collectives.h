// The derivatives of collectives, and their batching rule.
//
// The loss of a job is the sum of its ranks' losses. What one rank sends may matter only to another's loss, and what it
// receives may depend only on another's inputs. So no rank can tell that a derivative is not needed: each floating
// tensor of each collective takes part in it, with zeros where the rank has nothing to add.
#pragma once

#include <vector>

#include "ir/collective.h"
#include "primitives/batching.h"
#include "primitives/jvp.h"

namespace graph::ops {

/// Hands a collective to the interceptor, or performs it. The tracer adds its own.
std::vector<Operand> communicate(const ir::Collective& collective, std::vector<Operand> operands);

}  // namespace graph::ops

namespace graph::autodiff {

/// Takes a cotangent for each tensor, of which any may be absent.
void collective_vjp(VjpContext& context, std::vector<Operand> cotangents);
std::vector<Operand> collective_jvp(const JvpContext& context);

}  // namespace graph::autodiff

namespace graph::batching {

std::vector<Operand> batched_collective(const BatchContext& context);

}  // namespace graph::batching
