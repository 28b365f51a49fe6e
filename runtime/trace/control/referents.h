// What the reference and pointer parameters of a recursion that is a loop refer to.
//
// A parameter starts out *fixed*: every call must give it the outermost call's object. One that is given another is
// *rebound* when the trace restarts. A number then is a choice between the outermost call's objects and a copy of a
// calling frame's local, which is copied back after the call. Any other object is a copy, and must be constant.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "graph/staging/recursion.hpp"
#include "trace/trace.h"

namespace graph::staging {

struct Referents::Record {
  struct Parameter : Referent {
    /// Those of a number that is rebound: 0 for the copy or one more than a parameter's position, and the copy.
    trace::CellPtr which{}, copy{};

    // Of the frame that is being traced.
    const void* given = nullptr;
    Scalar own_which{};
    trace::CellPtr own_copy{};

    /// Of the inner call that is being traced, the local that was copied.
    const void* source = nullptr;
  };

  /// Whether the parameter may refer to what the outermost call gave `other`. With itself, whether it is rebound.
  bool may_take(std::size_t position, std::size_t other) const;
  void learn(std::size_t position, std::size_t other);
  /// The parameter that refers to this number in the present frame.
  std::optional<std::size_t> holder_of(const void* number, std::size_t position) const;

  /// Whether the loop, which carries these cells, may write an object that parameters hold copies of.
  bool writes_original(const ir::Node& loop, std::span<const trace::Change> carried) const;
  bool is_copy(const void* address) const;

  trace::Trace& trace;
  std::uint64_t loop;
  std::uint64_t began;  ///< On the trace's clock.
  std::vector<Parameter> parameters{};
  bool has_learnt = false;
};

}  // namespace graph::staging
