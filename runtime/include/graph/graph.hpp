// Everything that a GraphLift program uses.
// It has no guard, since GCC forgets the pragma below when it loads a precompiled header.

#define GRAPH_HEADERS 1

// A missing header stops the compiler at once, where `#error` would let hundreds of errors follow.
#if __cplusplus <= 201703L
#include <GraphLift needs C++20: compile with -std=c++20, or set CMAKE_CXX_STANDARD to 20>
#endif

// A compiler that sees the source untranspiled does not know the attributes. Each warns about the other's pragma.
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wunknown-attributes"
#if __has_warning("-Wc++23-lambda-attributes")
#pragma clang diagnostic ignored "-Wc++23-lambda-attributes"
#elif __has_warning("-Wc++2b-extensions")
#pragma clang diagnostic ignored "-Wc++2b-extensions"
#endif
#elif defined(__GNUC__)
#pragma GCC diagnostic ignored_attributes "graph::"
#endif

// IWYU pragma: begin_exports
#include "graph/aggregates.hpp"
#include "graph/arrangement.hpp"
#include "graph/complex.hpp"
#include "graph/contractions.hpp"
#include "graph/cuda.hpp"
#include "graph/dtype.hpp"
#include "graph/elementwise.hpp"
#include "graph/error.hpp"
#include "graph/fft.hpp"
#include "graph/function.hpp"
#include "graph/gradients.hpp"
#include "graph/host.hpp"
#include "graph/io.hpp"
#include "graph/linalg.hpp"
#include "graph/list.hpp"
#include "graph/nn.hpp"
#include "graph/ops.hpp"
#include "graph/print.hpp"
#include "graph/random.hpp"
#include "graph/range.hpp"
#include "graph/saved.hpp"
#include "graph/searching.hpp"
#include "graph/shape.hpp"
#include "graph/slice.hpp"
#include "graph/span.hpp"
#include "graph/statistics.hpp"
#include "graph/tensor.hpp"
#include "graph/transforms.hpp"
#include "graph/variable.hpp"
#include "graph/yielding.hpp"
// IWYU pragma: end_exports
