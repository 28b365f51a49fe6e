// A cross build has no LLVM for its target, so the tests that ask for the JIT get the interpreter.
#include "backends/backend.h"

extern "C" graph::backends::Backend* graphlift_backend() { return &graph::backends::backend_named("interpreter"); }
