// Spreads a step over the thread pool. How its work is cut into pieces follows from its shapes alone, and a piece
// computes the same on any thread, so results do not depend on how many there are.
#pragma once

#include <cstdint>

#include "backends/jit/codegen/elements.h"
#include "plan/expression.h"

namespace graph::backends::jit {

/// The most stack that a step may take for the partial results of its pieces.
constexpr std::int64_t kMaxScratchBytes = 32 * 1024;

/// From one `i64` up to another.
struct Stretch {
  llvm::Value* begin = nullptr;
  llvm::Value* end = nullptr;
};

/// Some neighbouring pieces of a step that has `count`.
struct Share {
  Stretch pieces;
  llvm::Value* count = nullptr;

  /// Its part of [0, `total`).
  Stretch of(Code& code, llvm::Value* total) const;
  llvm::Value* has_first(Code& code) const { return code.CreateIsNull(pieces.begin); }
  llvm::Value* has_last(Code& code) const { return code.CreateICmpEQ(pieces.end, count); }
  /// Calls the body with each piece alone, and with its number, which is below `most`.
  void each_piece(Code& code, std::int64_t most, llvm::function_ref<void(const Share&, const Index&)> body) const;
};

/// A guess at the time that a step takes on one thread.
struct Cost {
  double cycles = 0;
  /// That time is for the typical value of this size, and grows with it.
  Size work = 1;

  /// How many pieces it is worth. With open sizes, the most.
  std::int64_t pieces() const;
  /// No more than `most` of those, in this run.
  llvm::Value* pieces(Code& code, std::int64_t most) const;
};

/// Of computing an expression at `size` points, and storing `written_bytes` for each.
Cost cost_of(const Elements& elements, const plan::Expression& expression, const Size& size, std::size_t written_bytes);

using Worker = llvm::function_ref<void(Elements& elements, const Share& share, llvm::Value* scratch)>;

/// Has the pool run the code that `worker` emits on shares of the pieces, of which there is at least one. That code is
/// a function of its own: it can use only what it is given, which includes `scratch`, an address or null.
void in_parallel(Elements& elements, const Cost& cost, llvm::Value* pieces, llvm::Value* scratch, Worker worker);

}  // namespace graph::backends::jit
