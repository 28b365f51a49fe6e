// What the lines that are inserted into the user's functions call.
#pragma once

#include <type_traits>

#include "graph/staging/held.hpp"
#include "graph/staging/host.hpp"

namespace graph::staging {

/// Gives twins an address that only the original can name, such as a static local's. `Lambda` captures nothing, and
/// returns it. The original need not run: it is enough that this is compiled.
template <class SourceSite, class Lambda>
void share(const Lambda& lambda) {
  static_cast<void>(staging::linked<SourceSite, kAddressed>(lambda));
}

/// The twin's side.
template <class SourceSite, class Pointer>
Pointer shared() {
  return staging::address_of_lambda<SourceSite, Pointer>();
}

/// For the constructor that a class is given. A parameter of this very type would also take the `{}` of a user's call.
template <class Tag>
concept IsBuilt = std::is_same_v<Tag, Built>;

/// The type of a variable whose name an insertion has made a reference.
template <class T>
using Declared = std::remove_reference_t<T>;

/// The type that the declaration of such a variable starts with.
template <class T>
using Specified = std::remove_all_extents_t<Declared<T>>;

}  // namespace graph::staging

// Around inserted statements that declare one of the user's names again.
// clang-format off
#if defined(__clang__)
#define GRAPH_BEGIN_SHADOWING _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wshadow-all\"")
#define GRAPH_END_SHADOWING _Pragma("clang diagnostic pop")
#else
#define GRAPH_BEGIN_SHADOWING _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"") \
  _Pragma("GCC diagnostic ignored \"-Wshadow=local\"") _Pragma("GCC diagnostic ignored \"-Wshadow=compatible-local\"")
#define GRAPH_END_SHADOWING _Pragma("GCC diagnostic pop")
#endif

// Around the name of a class's only copy operation. Clang warns there when a twin uses the other one.
#if defined(__clang__)
#define GRAPH_BEGIN_COPYING _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wdeprecated-copy\"")
#define GRAPH_END_COPYING _Pragma("clang diagnostic pop")
#else
#define GRAPH_BEGIN_COPYING
#define GRAPH_END_COPYING
#endif
// clang-format on
