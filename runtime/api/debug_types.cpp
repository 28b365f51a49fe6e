// The one source that always has debug information. Clang leaves a class out of a program's when its constructors are
// in a library, and gdb then prints nothing for it unless the library describes it.
#include "graph/variable.hpp"

namespace graph::detail {

struct DebugTypes {
  Element* element;
  Variable* variable;
};

[[gnu::used]] DebugTypes debug_types;

}  // namespace graph::detail
