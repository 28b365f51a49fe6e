#pragma once

#include <map>
#include <span>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "graph/staging/object.hpp"
#include "trace/cell.h"
#include "trace/open_sizes.h"

namespace graph::trace {

class Trace;

/// What one attempt at a trace knows of the sizes that it leaves to the run.
class Sizes {
 public:
  explicit Sizes(Trace& trace) : trace_(trace) {}

  void note_arguments(std::span<const staging::Root> arguments);
  /// Makes the graph's input for a leaf of the call, with its open dimensions named.
  ir::Value* add_input(std::size_t leaf);
  /// The nodes that measure the inputs. They go first in the graph, once it is complete.
  const std::vector<ir::Node*>& prologue() const { return prologue_; }
  const std::vector<OpenSize>& left_open() const { return left_open_; }
  bool is_of_input(const ir::Value* size) const { return groups_.contains(size); }

  /// A size, fixed or named, as a number of the user's.
  Scalar number(ir::Dim size);
  void note_origin(const ir::Value* size, Origin origin) { origins_.insert_or_assign(size, origin); }

  /// A number as a dimension for an op: a handle if it follows the size of an input, and else its value on the host.
  std::int64_t lend(const Scalar& number);
  /// The same for the bound of a window, which may stay staged whatever it follows, and may be negative.
  std::int64_t lend_bound(const Scalar& number);
  /// A tensor's own dimension can go to an op whatever it depends on.
  std::int64_t lend(ir::Dim size);
  std::optional<ir::Dim> lent(std::int64_t handle) const;
  /// The size of a list, which only the inputs decide.
  void note_list_size(const ir::Value* size) { follows_input_.insert_or_assign(size, true); }

  /// The host needs this value. If it comes from an open size of an input, the trace restarts with that size fixed.
  void fix_those_behind(const ir::Value* value);

 private:
  Origin origin_of(const ir::Value* size);
  bool follows_input(const ir::Value* value);
  /// A saved graph has only one trace for all the values of its number arguments.
  bool follows_saved_input(const ir::Value* value) const;

  Trace& trace_;
  std::vector<staging::Object> saved_inputs_;
  std::vector<ir::Node*> prologue_;
  /// The name of each group of open sizes, with its first leaf and axis, by its number and its size in this call.
  std::map<std::pair<std::uint64_t, std::int64_t>, std::tuple<ir::Dim, std::size_t, std::size_t>> names_;
  std::vector<OpenSize> left_open_;
  /// For each size of an input, its group. A list's room has none.
  std::unordered_map<const ir::Value*, std::optional<std::uint64_t>> groups_;
  std::unordered_map<const ir::Value*, Origin> origins_;
  std::unordered_set<const ir::Value*> free_of_open_sizes_;
  std::unordered_map<const ir::Value*, bool> follows_input_;
  std::vector<ir::Dim> lent_;
  std::unordered_map<const ir::Value*, std::int64_t> handles_;
};

}  // namespace graph::trace
