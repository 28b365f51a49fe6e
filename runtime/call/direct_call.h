#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backends/backend.h"
#include "call/flat_arguments.h"
#include "core/allocator.h"
#include "graph/staging/dispatch.hpp"

namespace graph::trace {

struct TracedCall;

/// The shortest way to run a trace: its code reads the arguments, and writes the result's leaves, where they lie.
class DirectCall final : public staging::Shortcut {
 public:
  /// Nothing unless the trace has flat arguments and a flat result, writes nothing else, and has no guards.
  static std::optional<DirectCall> of(const TracedCall& call, std::span<const ir::Type> result_types);

 private:
  friend struct staging::Shortcut;
  static constexpr std::size_t kMaxLeaves = 64;

  struct Output {
    std::size_t offset;
    std::optional<detail::Allocator> allocator;  ///< Nothing for a number.
  };

  DirectCall() = default;
  void run_with_host(void* const* elements) const;

  const backends::Executable* executable_ = nullptr;
  backends::BareCode bare_;
  std::vector<FlatArguments::Position> inputs_;
  std::vector<Output> outputs_;
};

}  // namespace graph::trace
