// The caller's linked lists and trees, read where they lie. A *node* is a struct of numbers and of pointers to its own
// type. A local pointer to one has a stand-in at a staged address, so a loop or a recursion can follow the links, and
// one trace serves every shape.
#pragma once

#include <optional>

#include "graph/staging/object.hpp"
#include "trace/arrays/position.h"

namespace graph::trace {

class Layout;
class Trace;

/// Whether the address is in the stand-in of a node.
bool is_in_node(const Trace& trace, const void* address);
/// Nothing unless the pointer is to such a stand-in, or to a node of the caller's that could have one.
std::optional<Position> position_of_node(Trace& trace, const void* pointer, const staging::ArrayElement& element);

/// Gives stand-ins to a new local's pointers to the caller's nodes, once the function keeps being traced.
void stage_links(Trace& trace, const Layout& local);
/// Before a twin reads an object that may lie in a node's stand-in, puts the node's links there.
void read_links(Trace& trace, const staging::Object& object);
/// Before a pointer is used in a way that only the host can.
void require_real_node(Trace& trace, const void* pointer);

}  // namespace graph::trace
