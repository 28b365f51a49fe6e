#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "graph/staging/object.hpp"
#include "trace/cell.h"
#include "trace/form.h"
#include "trace/objects/capacities.h"
#include "trace/objects/copy.h"

namespace graph::trace {

class Trace;

/// The optionals of a filled object that have no value on this run. They are engaged until this ends, so that the
/// object has the traced structure meanwhile.
class EmptyOptionals {
 public:
  explicit EmptyOptionals(std::vector<staging::Optional> inner_first) : optionals_(std::move(inner_first)) {}
  EmptyOptionals(const EmptyOptionals&) = delete;
  EmptyOptionals& operator=(const EmptyOptionals&) = delete;
  ~EmptyOptionals() {
    for (const staging::Optional& each : optionals_) each.type->reset(each.address);
  }

 private:
  std::vector<staging::Optional> optionals_;
};

/// How a run rebuilds an object that was traced: a result, or a local that `host_call` uses.
class TreeStructure {
 public:
  /// Appends the values that `fill` will need. `name` is for messages.
  TreeStructure(Trace& trace, const staging::Copyable& source, const std::string& name, std::vector<Contents>& values);

  /// An object with the traced one's structure.
  const Copy& prototype() const { return prototype_; }
  /// The form of each leaf, or nothing for one that has no value.
  std::span<const std::optional<Form>> leaves() const { return leaves_; }
  /// Whether it has arrays that are one value each, and whose numbers are no leaves.
  bool has_buffers() const { return std::ranges::count(are_whole_, true) > 0; }
  const Capacities& capacities() const { return capacities_; }
  /// Gives a copy its leaves, from the front of `values`, and points its pointers to this call's objects. On a
  /// tape, the values have the entries from `mark` on.
  [[nodiscard]] EmptyOptionals fill(const staging::Object& copy, std::span<Array>& values,
                                    std::span<const void* const> anchored, detail::TapeMark mark = {}) const;

 private:
  class Filler;

  Copy prototype_;
  Capacities capacities_;
  std::vector<std::optional<Form>> leaves_;
  std::vector<std::size_t> anchors_;
  std::vector<bool> have_offsets_;  ///< For each anchor, whether the run says how far past it the pointer is.
  std::vector<bool> are_whole_;     ///< As in a `Layout`.
  /// What the prototype's views show, since the text that was traced may be gone.
  std::vector<std::shared_ptr<const std::string>> texts_;
};

}  // namespace graph::trace
