#pragma once

#include "ir/accelerator.h"

namespace graph::backends::gpu {

/// Runs one primitive at a time, without waiting for it.
detail::Accelerator& eager_accelerator();

}  // namespace graph::backends::gpu
