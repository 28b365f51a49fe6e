#include "backends/interpreter/program.h"

#include <unordered_map>
#include <utility>

#include "ir/sizes.h"

namespace graph::backends::interpreter {
namespace {

using ir::Op;

class Layout {
 public:
  explicit Layout(const ir::Graph& graph) : places_(graph.value_count()) {
    program_.stack_count = graph.stack_count;
    add_region(graph.body, add_block(graph.body.arguments));
  }

  Program take() { return std::move(program_); }

 private:
  /// Where `repeat` and `leave` go.
  struct Label {
    std::size_t start = 0;
    std::size_t after = 0;
  };

  Slot add_slot(const ir::Value& value) {
    places_[value.id].slot = program_.holds_buffer.size();
    program_.holds_buffer.push_back(!value.type.shape.empty() || value.type.dtype == c128);
    return places_[value.id].slot;
  }

  std::size_t add_block(const std::vector<ir::Value*>& parameters) {
    BasicBlock& block = program_.blocks.emplace_back();
    for (const ir::Value* parameter : parameters) block.parameters.push_back(add_slot(*parameter));
    return program_.blocks.size() - 1;
  }

  void add_step(const ir::Node& node, std::size_t block) {
    Instruction& step = program_.blocks[block].steps.emplace_back();
    step.node = &node;
    for (const ir::Value* operand : node.operands) step.operands.push_back(places_[operand->id]);
    if (is_primitive(node.op)) step.primitive = &definition(node.op);
    step.has_open_type = ir::has_open_type(node);
    step.result = program_.holds_buffer.size();
    for (std::size_t i = 0; i < step.result_count(); ++i) add_slot(*node.results[i]);
  }

  void add_region(const ir::Region& region, std::size_t block) {
    for (const ir::Node* node : region.nodes) {
      if (node->op == Op::constant) {
        places_[node->result()->id].constant = &node->constant;
        continue;
      }
      add_step(*node, block);
      if (has_regions(node->op)) {
        block = add_nested(*node, block);
      } else if (node->target != nullptr) {
        const Label& label = labels_.at(node->target);
        program_.blocks[block].successors.push_back(node->op == Op::repeat ? label.start : label.after);
      }
    }
  }

  /// Returns the block that follows the node.
  std::size_t add_nested(const ir::Node& node, std::size_t from) {
    const std::size_t after = add_block(node.results);
    for (const ir::Region& region : node.regions) {
      const std::size_t start = add_block(region.arguments);
      program_.blocks[from].successors.push_back(start);
      labels_[&node] = {start, after};
      add_region(region, start);
    }
    return after;
  }

  Program program_;
  std::vector<Operand> places_;
  std::unordered_map<const ir::Node*, Label> labels_;
};

}  // namespace

Program lay_out(const ir::Graph& graph) { return Layout(graph).take(); }

}  // namespace graph::backends::interpreter
