// The batching rules of `indexing.cpp`. Where each item has positions of its own, the items' axis is merged into the
// one that is indexed.
#pragma once

#include "primitives/batching.h"

namespace graph::batching {

std::vector<Operand> batch_gather(const BatchContext& c);
/// Also of `scatter_add`.
std::vector<Operand> batch_scatter(const BatchContext& c);
std::vector<Operand> batch_slice(const BatchContext& c);
std::vector<Operand> batch_update(const BatchContext& c);

}  // namespace graph::batching
