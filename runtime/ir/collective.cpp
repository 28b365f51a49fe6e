#include "ir/collective.h"

#include <array>
#include <utility>

#include "ir/sizes.h"

namespace graph::ir {
namespace {

const OpFamily kCollectiveOps{{.name = "collective", .kind = Kind::effect, .vjp = kZeroGradient}};
const Op kCollective = op_named("collective");

}  // namespace

constinit Communicator communicator = nullptr;

Collective Collective::of(const Attributes& attributes) {
  const Shape& numbers = attributes.axes;
  return {static_cast<Kind>(numbers[0]),
          static_cast<int>(numbers[1]),
          static_cast<std::uint64_t>(numbers[2]),
          numbers[3] != 0,
          // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `attributes` made it from a C string.
          {attributes.function.data(), static_cast<int>(numbers[4])}};
}

Attributes Collective::attributes() const {
  return {.axes = {static_cast<int>(kind), ranks, tag, is_derivative, location.line}, .function = location.file};
}

std::size_t Collective::peers() const {
  if (kind == Kind::send_receive) return 2;
  return kind == Kind::broadcast || kind == Kind::sum_to_root ? 1 : 0;
}

const char* name_of(Collective::Kind kind) {
  static constexpr std::array kNames{"all_sum",   "all_max",      "all_min",     "all_gather",
                                     "broadcast", "send_receive", "sum_scatter", "sum_to_root"};
  return kNames.at(static_cast<std::size_t>(kind));
}

Op collective_op() { return kCollective; }

bool has_collective(const Region& region) {
  bool found = false;
  for_each_node(region, [&](const Node& node) { found = found || is_collective(node.op); });
  return found;
}

Node& add_collective(Graph& graph, std::vector<Node*>& nodes, std::vector<Value*> operands,
                     const Attributes& attributes, Location location) {
  const Collective collective = Collective::of(attributes);
  Node& node = *nodes.emplace_back(graph.make_node(kCollective, std::move(operands), location));
  node.attributes = attributes;
  node.effect.host_call = kCollectiveCall;
  for (const Value* tensor : std::span(node.operands).first(node.operands.size() - collective.peers())) {
    const Dims dims = collective.result_shape(dims_of(*tensor));
    Value* result = graph.add_result(node, {tensor->type.dtype, dims.erased()});
    if (is_open(dims)) graph.set_dims(*result, dims);
  }
  return node;
}

bool reports_failure(const Node& collective) {
  return collective.results.size() + Collective::of(collective.attributes).peers() > collective.operands.size();
}

void perform_collective(const Node& node, std::span<const Array> operands, std::span<Array> results) {
  const Collective collective = Collective::of(node.attributes);
  const std::size_t tensors = operands.size() - collective.peers();
  communicator(collective, operands, results.first(tensors));
  if (results.size() > tensors) results.back() = Array::scalar(false);
}

}  // namespace graph::ir
