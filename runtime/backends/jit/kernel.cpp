#include "backends/jit/kernel.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "backends/jit/accumulator.h"
#include "backends/jit/loop_nest.h"

namespace graph::backends::jit {
namespace {

/// A tile of short rows is at most this many blocks.
constexpr int kBlocksPerTile = 4;

class Kernel {
 public:
  Kernel(Elements& elements, const plan::Step& step)
      : elements_(elements),
        step_(step),
        space_(step.space),
        nest_(elements.code(), plan::expression_of(elements.plan(), step), space_.size(), step.tiny,
              {space_.inner, space_.axis * space_.inner},
              elements.open_rows(ir::is_reduction(step.node->op) ? step.node->operands[0] : step.node->result())) {
    for (const ir::Node* member : step.members) {
      if (is_search(member->op)) add_reduction(member);
    }
    for (const ir::Node* member : step.members) {
      if (ir::is_reduction(member->op) && !is_search(member->op)) add_reduction(member);
    }
  }

  void emit() {
    if (!space_.reduces) {
      nest_.sweep({space_.size()}, nest_.width(), [&](const Index& start, int lanes) { visit(start.across(lanes)); });
    } else if (space_.inner > 1) {
      reduce_columns();
    } else if (space_.axis <= nest_.width()) {
      reduce_short_rows();
    } else {
      reduce_long_rows();
    }
  }

 private:
  using Accumulators = std::vector<Accumulator>;

  void add_reduction(const ir::Node* reduction) {
    const auto server =
        std::ranges::find_if(reductions_, [&](const ir::Node* other) { return can_serve(*other, *reduction); });
    outputs_.emplace_back(reduction, server - reductions_.begin());
    if (server == reductions_.end()) reductions_.push_back(reduction);
  }

  /// Computes and stores the members at some points. Returns the elements there that the reductions take.
  std::vector<llvm::Value*> visit(const Index& points) {
    for (const ir::Node* member : step_.members) {
      if (!ir::is_reduction(member->op)) elements_.bind(member->result(), elements_.compute(*member, points));
    }
    std::vector<llvm::Value*> reduced;
    reduced.reserve(reductions_.size());
    for (const ir::Node* reduction : reductions_) reduced.push_back(elements_.read(reduction->operands[0], points));
    for (const ir::Value* value : step_.writes) {
      if (!ir::is_reduction(value->node->op)) elements_.write(value, points, elements_.read(value, points));
    }
    return reduced;
  }

  Accumulators start(int lanes, std::int64_t steps) const {
    Accumulators accumulators;
    accumulators.reserve(reductions_.size());
    for (const ir::Node* reduction : reductions_) accumulators.emplace_back(elements_.code(), *reduction, lanes, steps);
    return accumulators;
  }

  void take(Accumulators& accumulators, const Index& first_point, int lanes, const Index& positions) {
    const std::vector<llvm::Value*> reduced = visit(first_point.across(lanes));
    for (std::size_t i = 0; i < reduced.size(); ++i) accumulators[i].take(reduced[i], lanes, positions);
  }

  void finish(Accumulators& accumulators, const Index& first_result, int results) {
    for (const auto& [reduction, server] : outputs_) {
      elements_.write(reduction->result(), first_result.across(results),
                      accumulators[server].finish(*reduction, results));
    }
  }

  /// Narrower than the nest would like when the partial results would not fit half of the registers. A search keeps a
  /// value, a position and a mask.
  int accumulating_width() const {
    int variables = 0;
    for (const ir::Node* reduction : reductions_) variables += is_search(reduction->op) ? 3 : 1;
    const unsigned each = std::max(1, elements_.code().target().vector_registers / 2 / variables);
    return std::min(nest_.width(), nest_.native_width() * static_cast<int>(std::bit_floor(each)));
  }

  void reduce_columns() {
    nest_.each({space_.outer, space_.axis * space_.inner}, [&](const Index& outer) {
      nest_.sweep({space_.inner}, accumulating_width(), [&](const Index& column, int lanes) {
        Accumulators accumulators = start(lanes, space_.axis);
        nest_.each({space_.axis, space_.inner}, [&](const Index& position) {
          take(accumulators, (outer * space_.axis + position) * space_.inner + column, lanes, position);
        });
        finish(accumulators, outer * space_.inner + column, lanes);
      });
    });
  }

  void reduce_long_rows() {
    const int width = nest_.block({space_.axis}, accumulating_width());
    nest_.each({space_.outer, space_.axis}, [&](const Index& row) {
      Accumulators accumulators = start(width, space_.axis / width);
      nest_.sweep({space_.axis}, accumulating_width(), [&](const Index& position, int lanes) {
        take(accumulators, row * space_.axis + position, lanes, position.across(lanes));
      });
      finish(accumulators, row, 1);
    });
  }

  /// Folding several rows together fills the lanes that folding one alone would leave idle.
  void reduce_short_rows() {
    const auto length = static_cast<int>(space_.axis);
    const int most_rows = std::min(nest_.native_width(), kBlocksPerTile * nest_.width() / length);
    nest_.sweep({space_.outer, length}, most_rows, [&](const Index& row, int rows) {
      const int lanes = rows * length;
      Accumulators accumulators = start(lanes, 1);
      const std::vector<llvm::Value*> reduced = visit((row * length).across(lanes));
      const Index positions = Index().across(lanes).divide(elements_.code(), length).second;
      for (std::size_t i = 0; i < reduced.size(); ++i) accumulators[i].start_with(reduced[i], positions);
      finish(accumulators, row, rows);
    });
  }

  Elements& elements_;
  const plan::Step& step_;
  plan::Space space_;
  LoopNest nest_;
  std::vector<const ir::Node*> reductions_;                       ///< One for each accumulator.
  std::vector<std::pair<const ir::Node*, std::size_t>> outputs_;  ///< Every reduction, with its accumulator.
};

}  // namespace

void emit_kernel(Elements& elements, const plan::Step& step) { Kernel(elements, step).emit(); }

}  // namespace graph::backends::jit
