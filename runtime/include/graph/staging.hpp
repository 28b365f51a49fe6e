// What transpiled code calls. Programs do not include this themselves; `docs/architecture.md` explains it.
#pragma once

#include "graph/graph.hpp"

// A class may declare a copy assignment and no copy constructor, which only these would use.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-copy"
#include "graph/staging/algorithm.hpp"
#include "graph/staging/bytes.hpp"
#include "graph/staging/classes.hpp"
#include "graph/staging/closures.hpp"
#include "graph/staging/control.hpp"
#include "graph/staging/dispatch.hpp"
#include "graph/staging/frame.hpp"
#include "graph/staging/functions.hpp"
#include "graph/staging/held.hpp"
#include "graph/staging/host.hpp"
#include "graph/staging/insertions.hpp"
#include "graph/staging/library.hpp"
#include "graph/staging/math.hpp"
#include "graph/staging/noexcept.hpp"
#include "graph/staging/number.hpp"
#include "graph/staging/operands.hpp"
#include "graph/staging/orderings.hpp"
#include "graph/staging/recursion.hpp"
#include "graph/staging/sequences.hpp"
#include "graph/staging/sizes.hpp"
#include "graph/staging/state.hpp"
#include "graph/staging/static_arrays.hpp"
#include "graph/staging/streams.hpp"
#include "graph/staging/temporaries.hpp"
#include "graph/staging/texts.hpp"
#include "graph/staging/transforms.hpp"
#include "graph/staging/types/bitset.hpp"
#include "graph/staging/types/complex.hpp"
#include "graph/staging/types/containers.hpp"
#include "graph/staging/types/duration.hpp"
#include "graph/staging/types/eigen.hpp"
#include "graph/staging/types/function_objects.hpp"
#include "graph/staging/types/optional.hpp"
#include "graph/staging/types/references.hpp"
#include "graph/staging/types/unique_pointer.hpp"
#include "graph/staging/types/variant.hpp"
#include "graph/staging/walk.hpp"
#pragma GCC diagnostic pop

namespace gl_ = graph::staging;  // NOLINT(misc-unused-alias-decls): transpiled code uses it.

// A twin repeats its original's text, where the compiler has already given the warnings that are the user's to mend.
// clang-format off
#if defined(__clang__)
#define GRAPH_BEGIN_TWINS _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Weverything\"")
#define GRAPH_BEGIN_LIBRARY GRAPH_BEGIN_TWINS
#define GRAPH_RESTORE_WARNINGS _Pragma("clang diagnostic pop")
#else
#define GRAPH_PRAGMA(text) _Pragma(#text)
#define GRAPH_IGNORE(warning) GRAPH_PRAGMA(GCC diagnostic ignored warning)
#define GRAPH_BEGIN_TWINS _Pragma("GCC diagnostic push")                                                                \
  GRAPH_IGNORE("-Wconversion") GRAPH_IGNORE("-Wfloat-conversion") GRAPH_IGNORE("-Wsign-conversion")                    \
  GRAPH_IGNORE("-Wshadow") GRAPH_IGNORE("-Wunused-but-set-variable") GRAPH_IGNORE("-Wunused-function")                 \
  GRAPH_IGNORE("-Wunused-local-typedefs") GRAPH_IGNORE("-Wunused-parameter") GRAPH_IGNORE("-Wunused-value")            \
  GRAPH_IGNORE("-Wunused-variable") GRAPH_IGNORE("-Wunused-but-set-parameter") GRAPH_IGNORE("-Wredundant-decls")       \
  GRAPH_IGNORE("-Wmisleading-indentation") GRAPH_IGNORE("-Wmissing-field-initializers") GRAPH_IGNORE("-Wuseless-cast") \
  GRAPH_IGNORE("-Wdouble-promotion") GRAPH_IGNORE("-Wnarrowing") GRAPH_IGNORE("-Wmissing-declarations")                \
  GRAPH_IGNORE("-Wshadow=local") GRAPH_IGNORE("-Wshadow=compatible-local") GRAPH_IGNORE("-Wdeprecated-declarations")   \
  GRAPH_IGNORE("-Wunused-result") GRAPH_IGNORE("-Wparentheses") GRAPH_IGNORE("-Wsign-compare")                         \
  GRAPH_IGNORE("-Wtype-limits") GRAPH_IGNORE("-Wfloat-equal") GRAPH_IGNORE("-Woverflow") GRAPH_IGNORE("-Waddress")     \
  GRAPH_IGNORE("-Wdiv-by-zero") GRAPH_IGNORE("-Wbool-compare") GRAPH_IGNORE("-Wtautological-compare")                  \
  GRAPH_IGNORE("-Weffc++") GRAPH_IGNORE("-Wold-style-cast") GRAPH_IGNORE("-Wsign-promo") GRAPH_IGNORE("-Wlogical-op")
// For a system header that is written into the main file. GCC cannot turn off all warnings at once.
#define GRAPH_BEGIN_LIBRARY GRAPH_BEGIN_TWINS                                                                          \
  GRAPH_IGNORE("-Wpedantic") GRAPH_IGNORE("-Wcast-qual") GRAPH_IGNORE("-Wcast-align")                                  \
  GRAPH_IGNORE("-Wzero-as-null-pointer-constant") GRAPH_IGNORE("-Wnon-virtual-dtor")                                   \
  GRAPH_IGNORE("-Woverloaded-virtual") GRAPH_IGNORE("-Wreorder") GRAPH_IGNORE("-Wsuggest-override")                    \
  GRAPH_IGNORE("-Wdeprecated") GRAPH_IGNORE("-Wdeprecated-copy") GRAPH_IGNORE("-Wdeprecated-copy-dtor")                \
  GRAPH_IGNORE("-Wignored-qualifiers") GRAPH_IGNORE("-Wimplicit-fallthrough") GRAPH_IGNORE("-Wswitch")                 \
  GRAPH_IGNORE("-Wswitch-enum") GRAPH_IGNORE("-Wswitch-default") GRAPH_IGNORE("-Wclass-memaccess")                     \
  GRAPH_IGNORE("-Wstrict-aliasing") GRAPH_IGNORE("-Wuninitialized") GRAPH_IGNORE("-Wmaybe-uninitialized")              \
  GRAPH_IGNORE("-Wreturn-type") GRAPH_IGNORE("-Wextra-semi") GRAPH_IGNORE("-Wattributes")                              \
  GRAPH_IGNORE("-Wignored-attributes") GRAPH_IGNORE("-Wempty-body") GRAPH_IGNORE("-Wchar-subscripts")                  \
  GRAPH_IGNORE("-Wvolatile") GRAPH_IGNORE("-Wdeprecated-enum-enum-conversion")                                         \
  GRAPH_IGNORE("-Wdeprecated-enum-float-conversion") GRAPH_IGNORE("-Wduplicated-branches")                             \
  GRAPH_IGNORE("-Wduplicated-cond") GRAPH_IGNORE("-Wnull-dereference") GRAPH_IGNORE("-Wctor-dtor-privacy")             \
  GRAPH_IGNORE("-Wdelete-non-virtual-dtor") GRAPH_IGNORE("-Wformat") GRAPH_IGNORE("-Wformat-nonliteral")               \
  GRAPH_IGNORE("-Wint-in-bool-context") GRAPH_IGNORE("-Wdangling-else") GRAPH_IGNORE("-Warray-bounds")                 \
  GRAPH_IGNORE("-Wredundant-move") GRAPH_IGNORE("-Wpessimizing-move") GRAPH_IGNORE("-Wcatch-value")                    \
  GRAPH_IGNORE("-Wunused-label") GRAPH_IGNORE("-Wextra")
#define GRAPH_RESTORE_WARNINGS _Pragma("GCC diagnostic pop")
#endif

// Shows `walk` the user's classes, which only the twins may look into.
#define GRAPH_END_TWINS(twins)                                                                                         \
  namespace graph::staging {                                                                                           \
  template <class T, class Twins = twins>                                                                              \
  auto gl_walk(const T* object, Walker& walker) -> decltype(Twins::walk(Reach<>{}, object, walker)) {                  \
    Twins::walk(Reach<>{}, object, walker);                                                                            \
  }                                                                                                                    \
  }                                                                                                                    \
  GRAPH_RESTORE_WARNINGS
// clang-format on
