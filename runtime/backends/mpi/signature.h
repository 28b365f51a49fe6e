// What ranks must agree on, in a form of fixed size that a message can carry.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "ir/collective.h"

namespace graph::backends::mpi {

using ir::Array;
using ir::Collective;

/// One rank's call of a collective.
struct Call {
  /// Covers the kind, the tag, the root and every dtype and shape. Never 0.
  std::uint64_t hash() const;

  const Collective& collective;
  std::span<const Array> tensors;
  std::array<int, 2> peers;
};

/// The hash, and enough of the call to show it in an error.
struct Signature {
  /// Of a rank that has reached the end of its program.
  static constexpr std::uint64_t kEnded = 1;

  static Signature of(const Call& call);
  /// Such as "rank 1 calls all_sum of f32[3] at main.cpp:12".
  std::string text(int rank) const;

  std::uint64_t hash = kEnded;
  std::uint64_t bytes = 0;
  Collective::Kind kind{};
  bool is_derivative = false;
  std::array<int, 2> peers{};
  int tensors = 0, line = 0;
  ir::Type first{};
  std::array<char, 40> file{};
};

/// "main.cpp:12: all_sum: ", which starts each error.
std::string heading(const Collective& collective);
/// The error for two ranks whose hashes differ.
std::string disagreement(const Collective& own, const Signature& first, int first_rank, const Signature& second,
                         int second_rank);

}  // namespace graph::backends::mpi
