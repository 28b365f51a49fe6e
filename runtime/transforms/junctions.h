#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "primitives/emitter.h"

namespace graph::autodiff {

/// Names a cotangent by its value's id. One that is `in_transit` belongs to what a jump gives its operands to, and is
/// on its way back to that jump.
struct CotangentKey {
  std::size_t id;
  bool in_transit = false;
  /// It names a boolean: whether this run has brought the value any cotangent. Only custom gradients need to know.
  bool is_flag = false;
  auto operator<=>(const CotangentKey&) const = default;
};

/// The cotangents at one point of the backward pass. Those that are missing are zero.
using Cotangents = std::map<CotangentKey, ir::Value*>;

/// Lays out the reversed pieces of one flow, last first. A path jumps ahead to its next piece by leaving a block, which
/// is put around the code in between when that piece's turn comes.
class Junctions {
 public:
  explicit Junctions(Emitter& emitter) : emitter_(emitter), nodes_(*emitter.out) {}

  /// Ends the current path, which is either at the end of the nodes or in a branch there.
  void go_to(std::size_t piece, Cotangents cotangents);
  /// Joins the paths that go to the piece. Nothing if there are none.
  std::optional<Cotangents> start(std::size_t piece);

 private:
  struct Arrival {
    std::size_t piece;
    ir::Node* leave;
    std::size_t position;  ///< Of the node that is or holds the `leave`.
    Cotangents cotangents;
  };

  ir::Node& wrap_from(std::size_t position);
  Cotangents join(const std::vector<Arrival>& arrivals, ir::Node& block);

  Emitter& emitter_;
  Nodes& nodes_;
  std::vector<Arrival> pending_;
};

}  // namespace graph::autodiff
