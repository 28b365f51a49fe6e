// What becomes of one tensor or number where paths meet.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "trace/scope.h"

namespace graph::trace {

/// A cell's state at the end of one path, whose region ends in the jump.
struct Arrival {
  ir::Region* region;
  State state;
};

/// The type that the states of several paths can share.
class JoinedType {
 public:
  /// The state is resolved.
  void add(const State& state);

  /// Whether every state that was set is a value, and one type holds them all.
  bool fits() const { return !poison_ && !has_empty_ && !conflict_ && !mixes_devices_; }
  bool has_value() const { return type_.has_value(); }
  /// These need `has_value()`.
  ir::Type type() const;
  detail::Traits traits() const;
  /// The type's shape, with the names that all states share and that code outside the scope can see.
  Shape known_names(const Trace& trace, const Scope& scope) const;

  /// Says why they do not fit, in terms of the scope where they meet.
  std::shared_ptr<const Poison> poison(Trace& trace, const Scope& scope, const Cell& cell, Origin control) const;

 private:
  void add_value(const Contents& contents);

  std::optional<ir::Type> type_;  ///< With names.
  bool weak_ = true;
  detail::Home home_ = detail::Home::nowhere;
  bool mixes_devices_ = false;
  bool is_blank_ = false;             ///< As a list's rows are before it has any.
  std::optional<ir::Type> ordinary_;  ///< The first type that was not weak.
  bool has_empty_ = false;
  std::optional<std::pair<ir::Type, ir::Type>> conflict_;
  std::shared_ptr<const Poison> poison_;
};

/// The state's value as `type`, computed in the region. An unset or blank state gives zeros, as few as may be.
ir::Value* value_as(Trace& trace, ir::Region& region, const State& state, const ir::Type& type);

/// Stores the state into the caller's object, if the cell is one and the path has changed it.
void store_now(Trace& trace, ir::Region& region, const Cell& cell, const State& state);

/// Joins the arrivals at the end of a block or branch, by a result of its node where they differ.
State join_at_end(Trace& trace, const Scope& scope, Cell& cell, std::span<const Arrival> arrivals);

}  // namespace graph::trace
