#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "trace/control/scope.h"

namespace graph::trace {

/// The types that one cell has on the paths that meet at the end of a scope, or at the head of a loop. No value is
/// converted: where the paths differ in dtype, weakness or shape, the cell is split.
class JoinedType {
 public:
  struct Case {
    ir::NamedType type;  ///< With the names that all paths share and that code outside the scope can see.
    bool weak;
    /// Its value, if that is the same on all paths that have this case and is older than the scope. It is not passed.
    std::optional<Contents> fixed;
  };

  JoinedType(Trace& trace, const Scope& scope) : trace_(&trace), scope_(&scope) {}

  /// The state is resolved.
  void add(const State& state);
  /// Adds a case that an earlier pass over a loop found.
  void expect(const ir::NamedType& type, bool weak);

  /// Whether every state that was set has a value, and they may meet.
  bool fits() const { return !poison_ && !has_empty_ && !conflict_ && !mixes_devices_; }
  /// Says why they do not fit.
  std::shared_ptr<const Poison> poison(const Cell& cell, Origin control) const;

  /// The widest is last.
  std::span<const Case> cases() const { return cases_; }
  std::size_t position_of(const Contents& value) const;
  /// Whether `receive` makes the same of both.
  bool is_like(const JoinedType& other) const;

  /// Appends the operands by which a jump at the end of the region hands over one of the states that were added.
  void pass(ir::Region& region, const State& state, std::vector<ir::Value*>& operands) const;
  /// The joined state, of a new result or argument for each of those operands. The region measures their open sizes.
  State receive(ir::Region& region, staging::Callback<ir::Value*, const ir::Type&> make, Origin origin) const;

 private:
  void add_value(const Contents& value, bool is_alone);
  void add_case(Case added);
  /// Finds out whether a tensor that `concat` lengthens in a loop is why the value does not fit the earlier ones.
  void look_for_growth(const Contents& value);
  /// Whether one type can hold both.
  bool can_share(const ir::Dims& a, const ir::Dims& b) const;
  bool can_share(const Case& a, const Case& b) const;
  void require_agreement(const ir::NamedType& ordinary);
  bool is_widened() const;
  bool is_passed(const Case& each) const;
  detail::Traits traits_of(const Case& each) const;

  Trace* trace_;
  const Scope* scope_;
  std::vector<Case> cases_;
  std::size_t states_ = 0;
  std::vector<const ir::Value*> staged_;  ///< The values that were added and have axes.
  bool grows_ = false;
  detail::DevicePlacement placement_ = detail::DevicePlacement::nowhere;
  bool mixes_devices_ = false;
  bool may_be_blank_ = false;
  std::optional<ir::NamedType> ordinary_;  ///< Of the first state that was neither weak nor split.
  bool has_empty_ = false;
  std::optional<std::pair<ir::NamedType, ir::NamedType>> conflict_;
  std::shared_ptr<const Poison> poison_;
};

}  // namespace graph::trace
