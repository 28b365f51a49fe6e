// The forward pass as a control-flow graph without cycles: each loop is one piece, with such a graph inside.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "transforms/activity.h"

namespace graph::autodiff {

struct Flow;

struct Edge {
  ir::Node* jump;
  std::size_t from;  ///< The piece that ends in the jump, or the loop that holds it at any depth.
};

struct Piece {
  /// How it is entered: only from one piece, or by the jumps that leave one node. The first piece has neither.
  std::optional<std::size_t> previous{};
  std::vector<Edge> entries{};
  /// Its active nodes, which run one after another. Or else it is a loop.
  std::vector<ir::Node*> nodes{};
  ir::Node* loop = nullptr;
  std::unique_ptr<Flow> body{};
};

struct Flow {
  /// In the order of the text.
  std::vector<Piece> pieces;
  /// In a loop, the jumps that end a trip.
  std::vector<Edge> ends;
};

/// Regions that hold nothing active, and that no jump leads out of, are left out.
Flow flow_of(std::span<ir::Node* const> forward, const Activity& activity);

}  // namespace graph::autodiff
