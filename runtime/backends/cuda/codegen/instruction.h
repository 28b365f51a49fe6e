// A plan laid out flat, as pieces of CUDA source with jumps between them. It is not yet cut into kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/cuda/driver/blas.h"
#include "backends/cuda/driver/context.h"

namespace graph::backends::gpu {

enum class Space : std::uint8_t { arena, scratch, constants, input, result, stack };

/// Bytes that threads share.
struct Range {
  Space space = Space::arena;
  std::size_t which = 0;  ///< Of the inputs, results or stacks.
  std::size_t begin = 0, end = 0;

  auto operator<=>(const Range&) const = default;
  bool overlaps(const Range& other) const {
    return space == other.space && which == other.which && begin < other.end && other.begin < end;
  }
};

/// What a piece of source touches. Every thread has its own copy of a variable, and all copies are equal.
struct Footprint {
  std::set<std::size_t> used, assigned;  ///< Variables.
  std::set<Range> reads, writes;
};

/// A product whose addresses a run's memory will give.
struct PlacedProduct {
  Product product;
  Range left, right, result;
  std::optional<Range> table{};
};

struct Instruction {
  enum class Kind : std::uint8_t {
    uniform,  ///< Every thread runs it, and it assigns only variables.
    narrow,   ///< The threads of one block share it.
    wide,     ///< The whole GPU shares it, in a cooperative kernel or in one of its own.
    product,  ///< cuBLAS runs it.
    pause,    ///< The host performs what is in the log.
    label,
    jump,        ///< To a label or an `Ending`: always, or if its text is true.
    loop_start,  ///< Also the label of the loop's head.
    loop_end,
  };

  bool is_launched() const { return kind == Kind::wide || kind == Kind::product || kind == Kind::pause; }

  Kind kind = Kind::uniform;
  std::string text{};
  Footprint footprint{};
  int label = 0;
  Grid grid{};              ///< What its work could keep busy.
  std::int64_t points = 0;  ///< The elements that it visits.
  PlacedProduct product{};
};

using Instructions = std::vector<Instruction>;

}  // namespace graph::backends::gpu
