// The graph that a `map` runs on each piece of its rows.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "batching/run_ahead.h"

namespace graph::batching {

/// Fewer rows leave most lanes idle.
inline constexpr std::int64_t kFewestInLanes = 8;

struct Pieces {
  /// Optional rows have the very bits that the loop's own code gives, so a map need not fill them.
  enum class Kind : std::uint8_t { lanes, rows, optional_rows };

  std::unique_ptr<ir::Graph> graph;
  std::int64_t shortest, longest;  ///< In rows.
  Kind kind;
};

struct PieceOptions {
  Hardware hardware;
  std::optional<double> rows;  ///< How many there are at most, if that is known.
  /// The program might never get to some rows, so a loop that seems not to end must fail a check.
  bool gives_up;
};

/// The item takes its row's number, whether that row exists, and then the map's other operands. Gives nothing for an
/// item that is too light for threads and gains nothing from lanes.
std::optional<Pieces> make_pieces(std::unique_ptr<ir::Graph> item, const PieceOptions& options);

/// The bytes of one row of a map with this item.
std::int64_t row_bytes(const ir::Graph& item);

}  // namespace graph::batching
