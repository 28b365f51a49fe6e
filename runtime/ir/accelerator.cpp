#include "ir/accelerator.h"

constinit graph::detail::Accelerator& (*graph::detail::accelerator)() = nullptr;
