#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "trace/caller/signature.h"

namespace graph::saved {

/// A leaf of an argument or a global, with the name that it has in the source.
struct NamedLeaf {
  trace::Leaf leaf;
  std::string name;
  bool is_state;  ///< It is a variable's or a generator's, or is reached through `this`, a capture or a global.
  bool is_of_list;
};

/// In the order of their fields.
/// In state, it follows only the pointers whose targets the trace has `reached`, since the others may be stale.
std::vector<NamedLeaf> leaves_of(const staging::Root& root, bool is_state, const std::set<const void*>& reached);

/// A result's own leaves and those of the caller's that it refers to, in order.
struct ResultLeaves {
  std::vector<trace::Leaf> leaves;
  bool has_list = false, refers_to_object = false;
};

ResultLeaves result_leaves_of(const staging::Object& result);

}  // namespace graph::saved
