#include "transforms/junctions.h"

#include <algorithm>
#include <utility>

namespace graph::autodiff {

void Junctions::go_to(std::size_t piece, Cotangents cotangents) {
  ir::Node* leave = &emitter_.add(Op::leave);
  pending_.push_back({piece, leave, nodes_.size() - 1, std::move(cotangents)});
}

std::optional<Cotangents> Junctions::start(std::size_t piece) {
  std::vector<Arrival> arrivals;
  for (Arrival& arrival : std::exchange(pending_, {}))
    (arrival.piece == piece ? arrivals : pending_).push_back(std::move(arrival));
  if (arrivals.empty()) return std::nullopt;
  if (arrivals.size() == 1 && arrivals.front().leave == nodes_.back()) {
    nodes_.pop_back();
    return std::move(arrivals.front().cotangents);
  }
  return join(arrivals, wrap_from(arrivals.front().position));
}

ir::Node& Junctions::wrap_from(std::size_t position) {
  Nodes inside(nodes_.begin() + static_cast<std::ptrdiff_t>(position), nodes_.end());
  nodes_.resize(position);
  for (Arrival& arrival : pending_) arrival.position = std::min(arrival.position, position);
  ir::Node& block = emitter_.add(Op::block);
  block.regions.front().nodes = std::move(inside);
  return block;
}

Cotangents Junctions::join(const std::vector<Arrival>& arrivals, ir::Node& block) {
  // Values are numbered as they are made, so those that the block hides come after all that are before it.
  std::size_t first_hidden = emitter_.graph.value_count();
  ir::for_each_node(block.regions.front(), [&](const ir::Node& node) {
    if (!node.results.empty()) first_hidden = std::min(first_hidden, node.result()->id);
  });

  Cotangents joined;
  for (const Arrival& arrival : arrivals) {
    arrival.leave->target = &block;
    joined.insert(arrival.cotangents.begin(), arrival.cotangents.end());
  }
  for (auto& entry : joined) {
    const auto brought_by = [key = entry.first](const Arrival& arrival) {
      const auto found = arrival.cotangents.find(key);
      return found != arrival.cotangents.end() ? found->second : nullptr;
    };
    ir::Value*& cotangent = entry.second;
    if (cotangent->id < first_hidden && std::ranges::count(arrivals, cotangent, brought_by) == std::ssize(arrivals))
      continue;
    for (const Arrival& arrival : arrivals) {
      ir::Value* brought = brought_by(arrival);
      if (brought == nullptr)
        emitter_.into(emitter_.before(*arrival.leave), [&] { brought = emitter_.zero_cotangent(cotangent->type); });
      arrival.leave->operands.push_back(brought);
    }
    cotangent = emitter_.named(emitter_.graph.add_result(block, cotangent->type));
  }
  return joined;
}

}  // namespace graph::autodiff
