#pragma once

#include <cstdint>
#include <optional>

#include "backends/jit/codegen/loop_nest.h"

namespace graph::backends::jit {

/// Elementwise work that reads a tensor across its rows. Going row by row would take one element from each cache line,
/// so it goes by square tiles. Its space is `[outer, rows, between, columns]`, and that tensor's elements are
/// neighbours along `rows`.
struct Transposition {
  static std::optional<Transposition> of(const plan::Expression& expression, const Size& space, const LoopNest& nest);

  /// Calls the body with the offsets of each tile's points. A share may be null.
  void each_tile(Code& code, const LoopNest& nest, const Share* share,
                 llvm::function_ref<void(const Index&)> body) const;

  Range outer, rows, between, columns;
};

}  // namespace graph::backends::jit
