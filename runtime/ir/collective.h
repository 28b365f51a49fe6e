// The op `collective`: an effect in which the processes of a job exchange tensors. Its operands are the tensors, and
// then its *peers*, the ranks that it names, as 0-d `i64`. It has a result for each tensor. One that the user wrote has
// a further one, a 0-d boolean: whether it failed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ir/graph.h"

namespace graph::ir {

struct Collective {
  /// The last two are the transposes of `all_gather` and `broadcast`.
  enum class Kind : std::uint8_t {
    all_sum,
    all_max,
    all_min,
    all_gather,
    broadcast,
    send_receive,
    sum_scatter,
    sum_to_root
  };

  static Collective of(const Attributes& attributes);
  Attributes attributes() const;

  std::size_t peers() const;
  /// A result's shape, from its operand's.
  template <class Sizes>
  Sizes result_shape(Sizes shape) const {
    if (kind == Kind::all_gather) shape.insert(0, ranks);
    if (kind == Kind::sum_scatter) shape.erase(0);
    return shape;
  }

  Kind kind;
  int ranks;
  /// What the ranks must agree on besides the kind and the types: the tree's structure, and which derivative this is.
  std::uint64_t tag;
  bool is_derivative;
  Location location;
};

const char* name_of(Collective::Kind kind);

Op collective_op();
inline bool is_collective(Op op) { return op == collective_op(); }
bool has_collective(const Region& region);

/// In place of `Effect::host_call`, which tells the recorded results of a run apart.
inline constexpr std::size_t kCollectiveCall = ~std::size_t{0};

/// Appends the node, with a result for each tensor.
Node& add_collective(Graph& graph, std::vector<Node*>& nodes, std::vector<Value*> operands,
                     const Attributes& attributes, Location location);
/// Whether its last result says that it failed.
bool reports_failure(const Node& collective);

/// Fills `results`, one for each tensor, with arrays on the host. Throws `Error` when the ranks disagree.
using Communicator = void (*)(const Collective& collective, std::span<const Array> operands, std::span<Array> results);
/// `backends/` sets this as the library loads.
extern constinit Communicator communicator;

/// Performs a node. It throws, and does not report, a failure.
void perform_collective(const Node& node, std::span<const Array> operands, std::span<Array> results);

}  // namespace graph::ir
