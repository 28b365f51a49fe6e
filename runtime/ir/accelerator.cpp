#include "ir/accelerator.h"

constinit graph::detail::AcceleratorLoader graph::detail::accelerator = nullptr;
