#include "passes/pool_constants.h"

#include <algorithm>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "passes/replacements.h"

namespace graph::passes {
namespace {

using ir::Node;

constexpr std::size_t kMaxHashedBytes = std::size_t{1} << 16;

struct SameBits {
  std::size_t operator()(const Node* node) const {
    const ir::Array& array = node->constant;
    return std::hash<std::string_view>()({array.as<char>(), std::min(array.bytes(), kMaxHashedBytes)});
  }
  bool operator()(const Node* a, const Node* b) const { return a->constant.identical(b->constant); }
};

class Pool {
 public:
  bool run(ir::Graph& graph) {
    collect(graph.body);
    graph.body.nodes.insert(graph.body.nodes.begin(), in_order_.begin(), in_order_.end());
    return !replacements_.empty();
  }

 private:
  void collect(ir::Region& region) {
    for (Node* node : std::exchange(region.nodes, {})) {
      if (node->op != ir::Op::constant) {
        replacements_.apply(*node);
        region.nodes.push_back(node);
        for (ir::Region& nested : node->regions) collect(nested);
      } else if (const auto [first, is_new] = distinct_.insert(node); is_new) {
        in_order_.push_back(node);
      } else {
        replacements_.add(node->result(), (*first)->result());
      }
    }
  }

  std::unordered_set<const Node*, SameBits, SameBits> distinct_;
  std::vector<Node*> in_order_;
  Replacements replacements_;
};

}  // namespace

bool pool_constants(ir::Graph& graph) { return Pool().run(graph); }

}  // namespace graph::passes
