#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "graph/detail/contents.hpp"
#include "graph/staging/number.hpp"
#include "ir/graph.h"
#include "operands/split.h"

namespace graph::trace {

using detail::Array;
using detail::Contents;
using detail::Split;
using staging::NumberType;
using staging::Origin;
using staging::Scalar;

/// The sites of `trace/fallbacks.h` are numbered below this, and no loop is. It is also a flag on their origins.
inline constexpr std::uint64_t kMayGuard = std::uint64_t{1} << 32U;

inline bool can_fall_back(const Origin& origin) {
  return origin.kind == Origin::Kind::loop && origin.loop < 2 * kMayGuard;
}
inline bool may_guard(const Origin& origin) { return can_fall_back(origin) && (origin.loop & kMayGuard) != 0; }

inline Origin join(const Origin& a, const Origin& b) {
  if (a.kind != b.kind || a.kind != Origin::Kind::loop) return b.kind > a.kind ? b : a;
  Origin joined = can_fall_back(b) && !can_fall_back(a) ? b : a;
  // What depends on a staged loop is staged whatever it guards.
  if (can_fall_back(joined) && !(may_guard(a) && may_guard(b))) joined.loop &= ~kMayGuard;
  return joined;
}

inline Origin loop_origin(std::uint64_t loop) { return {Origin::Kind::loop, loop}; }
inline constexpr Origin kTensorOrigin{Origin::Kind::tensor};

inline ir::Type type_of(const Contents& contents) {
  return contents.staged != nullptr ? contents.staged->type : ir::type_of(contents.array);
}

/// Why paths that joined left a variable without one value. It is an error only when the variable is read.
struct Poison {
  std::string message;  ///< With its file and line.
  Origin control;       ///< What chose between the paths.
  /// The loop whose entry and back edge disagree, if that is the join.
  std::optional<std::uint64_t> carried_by;
  std::string subject{};  ///< The join and the variable. Other attempts at the trace give the same.
};

/// What a tensor or number holds at one point of the trace.
struct State {
  enum class Kind : std::uint8_t {
    unset,     ///< Not initialised. Reading it would be undefined, so a join takes the other side.
    empty,     ///< An empty tensor.
    input,     ///< What the caller's object held when the call began.
    value,     ///< `contents`.
    split,     ///< `split`: the tensor's type depends on the path.
    poisoned,  ///< `poison`. If the object is the caller's, each path has already stored its value there.
  };

  static State of(Contents contents, Origin origin = {}) { return {Kind::value, std::move(contents), origin}; }
  static State of(std::shared_ptr<const Split> split, Origin origin) {
    return {.kind = Kind::split, .origin = origin, .split = std::move(split)};
  }

  bool has_value() const { return kind == Kind::value || kind == Kind::split; }
  /// Of a state that has a value.
  Split cases() const { return split ? *split : Split{{}, {contents}}; }
  /// Of a split one.
  State in_case(std::size_t position) const {
    State narrowed = *this;
    narrowed.kind = Kind::value;
    narrowed.contents = std::exchange(narrowed.split, nullptr)->cases[position];
    return narrowed;
  }

  Kind kind = Kind::unset;
  Contents contents{};
  Origin origin{};
  std::shared_ptr<const Poison> poison{};
  std::shared_ptr<const Split> split{};
  bool may_be_blank = false;  ///< For a list's rows: on some path the list has none, and so no type yet.
};

inline bool same(const Contents& a, const Contents& b) {
  return a.staged == b.staged && traits_of(a) == traits_of(b) && a.array.identical(b.array);
}

inline bool same(const State& a, const State& b) {
  return a.kind == b.kind && a.poison == b.poison && a.split == b.split && same(a.contents, b.contents);
}

/// What a conditional lvalue refers to: `candidates[which]`.
struct Choice {
  Scalar which;
  std::vector<const void*> candidates;
  /// If set, nothing is chosen: the candidates are integers of this type, whose bytes make up one, the lowest first.
  std::optional<NumberType> unit{};
};

/// The trace's record of one tensor or number in memory.
struct Cell {
  const void* address = nullptr;
  std::optional<NumberType> number;  ///< Nothing for a tensor.
  State state;
  /// When it came to be, on the trace's clock. A region's writes to older cells are what the region changes.
  std::uint64_t birth = 0;
  bool alive = true;
  std::size_t journalled = 0;  ///< One past its latest entry in the journal.
  std::string name;

  std::optional<std::size_t> leaf;  ///< For the caller's objects, the position among the call's leaves.
  std::optional<State> input;       ///< What `Kind::input` stands for, once that has been read.
  std::unique_ptr<Choice> choice;   ///< If set, the cell has no state of its own.
};

using CellPtr = std::shared_ptr<Cell>;

struct Change {
  CellPtr cell;
  State state;
};

}  // namespace graph::trace
