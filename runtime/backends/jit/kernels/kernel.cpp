#include "backends/jit/kernels/kernel.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <ranges>
#include <utility>
#include <vector>

#include "backends/jit/codegen/access.h"
#include "backends/jit/codegen/loop_nest.h"
#include "backends/jit/kernels/accumulator.h"
#include "backends/jit/kernels/row_tiles.h"
#include "backends/jit/kernels/transposition.h"

namespace graph::backends::jit {
namespace {

/// A tile of short rows is at most this many blocks.
constexpr int kBlocksPerTile = 4;
/// What a piece leaves in the scratch for each result: a value and a position.
constexpr std::int64_t kPartialBytes = 16;
/// An open row that is shorter is reduced element by element.
constexpr std::int64_t kShortestInLanes = 16;
/// More than a tiny kernel has.
constexpr std::int64_t kStepsWorthOverlooking = 16;

/// A core reads memory half as fast again from this many places at once as from one.
constexpr int kStreams = 4;
constexpr std::int64_t kLeastRowsForStreams = 32, kLeastElementsForStreams = 16 * 1024;

/// The axis of the space that the pieces divide. Those of `axis` give partial results.
enum class Cut : std::uint8_t { outer, inner, axis };

struct Division {
  Cut cut = Cut::outer;
  std::int64_t most_pieces = 1;
};

/// An open count may be of any size.
std::int64_t at_most(const Size& count) {
  return count.is_fixed() ? count.fixed() : std::numeric_limits<std::int32_t>::max();
}

bool finds_extreme_float(const ir::Node& node) {
  return (node.op == ir::Op::reduce_max || node.op == ir::Op::reduce_min) && is_floating(node.result()->type.dtype);
}

class Kernel {
 public:
  Kernel(Elements& elements, const plan::Step& step, const plan::Expression& expression)
      : elements_(elements),
        code_(elements.code()),
        step_(step),
        expression_(expression),
        space_{elements.unified(step.space.outer), elements.unified(step.space.axis),
               elements.unified(step.space.inner), step.space.reduces},
        nest_(elements, expression, space_.size(), step.tiny, {space_.inner, space_.axis * space_.inner}) {
    for (const ir::Node* member : step.members) {
      if (is_search(member->op)) add_reduction(member);
    }
    for (const ir::Node* member : step.members) {
      if (ir::is_reduction(member->op) && !is_search(member->op)) add_reduction(member);
    }
  }

  void emit() {
    std::size_t written = 0;
    for (const ir::Value* value : step_.writes) {
      if (!ir::is_reduction(value->node->op)) written += dtype_size(value->type.dtype);
    }
    const Cost cost = cost_of(elements_, expression_, space_.size(), written);
    division_ = divide(cost.pieces());
    if (division_.most_pieces == 1) return emit_loops();
    if (division_.cut == Cut::axis) {
      scratch_ = code_.aligned_local(code_.getInt8Ty(), division_.most_pieces * bytes_per_piece());
    }
    llvm::Value* pieces = cost.pieces(code_, division_.most_pieces);
    in_parallel(elements_, cost, pieces, scratch_, [&](Elements& elements, const Share& share, llvm::Value* scratch) {
      Kernel(elements, step_, expression_).emit_share(division_, share, scratch);
    });
    if (division_.cut == Cut::axis) merge_partial_results(pieces);
  }

 private:
  using Accumulators = std::vector<Accumulator>;

  void add_reduction(const ir::Node* reduction) {
    const auto server =
        std::ranges::find_if(reductions_, [&](const ir::Node* other) { return can_serve(*other, *reduction); });
    outputs_.emplace_back(reduction, server - reductions_.begin());
    if (server == reductions_.end()) reductions_.push_back(reduction);
  }

  bool has_short_rows() const { return space_.reduces && space_.inner == 1 && at_most(space_.axis) <= nest_.width(); }
  std::int64_t results() const { return at_most(space_.outer * space_.inner); }
  std::int64_t bytes_per_piece() const { return results() * std::ssize(reductions_) * kPartialBytes; }

  Range range(Cut cut) const {
    const Share* share = cut == division_.cut ? share_ : nullptr;
    if (cut == Cut::outer) return {space_.outer, space_.axis * space_.inner, share};
    return cut == Cut::axis ? Range{space_.axis, space_.inner, share} : Range{space_.inner, 1, share};
  }

  /// How many positions of a range one trip of its loop handles, at most.
  int width(Cut cut) const {
    if (!space_.reduces) return nest_.width();
    if (has_short_rows()) {
      return std::min(nest_.native_width(), kBlocksPerTile * nest_.width() / static_cast<int>(space_.axis.fixed()));
    }
    if (cut == Cut::outer && space_.inner != 1) return matrices_at_once();
    return cut == (space_.inner != 1 ? Cut::inner : Cut::axis) ? accumulating_width() : 1;
  }

  /// Narrower than the nest would like when the partial results would not fit half of the registers. A search keeps a
  /// value, a position and a mask.
  int accumulating_width() const {
    int variables = 0;
    for (const ir::Node* reduction : reductions_) variables += is_search(reduction->op) ? 3 : 1;
    const unsigned each = std::max(1, code_.target().vector_registers / 2 / variables);
    return std::min(nest_.width(), nest_.native_width() * static_cast<int>(std::bit_floor(each)));
  }

  /// Where a matrix has too few columns to hide the latency of a step, others are reduced beside it.
  int matrices_at_once() const {
    const std::int64_t registers = llvm::divideCeil(at_most(space_.inner), nest_.native_width());
    return static_cast<int>(std::max<std::int64_t>(accumulating_width() / nest_.native_width() / registers, 1));
  }

  /// The cut that gives the most pieces. Partial results are extra work, so they must give over twice as many.
  Division divide(std::int64_t wanted) const {
    Division best;
    if (step_.tiny) return best;
    for (const Cut cut : {Cut::outer, Cut::inner, Cut::axis}) {
      std::int64_t pieces = std::min(wanted, nest_.most_pieces(range(cut), width(cut)));
      std::int64_t to_beat = best.most_pieces;
      if (cut == Cut::axis) {
        if (!space_.reduces || has_short_rows()) break;
        pieces = std::min(pieces, kMaxScratchBytes / bytes_per_piece());
        if (to_beat > 1) to_beat *= 2;
      }
      if (pieces > to_beat) best = {cut, pieces};
    }
    return best;
  }

  void emit_share(const Division& division, const Share& share, llvm::Value* scratch) {
    division_ = division;
    share_ = &share;
    if (division.cut != Cut::axis) return emit_loops();
    scratch_ = scratch;
    share.each_piece(code_, division.most_pieces, [&](const Share& piece, const Index& number) {
      share_ = &piece;
      piece_ = number;
      emit_loops();
    });
  }

  void emit_loops() {
    if (!space_.reduces) {
      visit_all();
    } else if (step_.tiny && finds_extreme_float(*step_.node)) {
      find_tiny_extremes();
    } else if (space_.inner != 1) {
      reduce_columns();
    } else if (has_short_rows()) {
      reduce_short_rows();
    } else {
      reduce_long_rows();
    }
  }

  void visit_all() {
    const auto transposition = Transposition::of(expression_, space_.size(), nest_);
    if (transposition) return transposition->each_tile(code_, nest_, share_, [&](const Index& tile) { visit(tile); });
    nest_.sweep(range(Cut::inner), width(Cut::inner),
                [&](const Index& start, int lanes) { visit(start.across(lanes)); });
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
    for (const ir::Node* reduction : reductions_) accumulators.emplace_back(code_, *reduction, lanes, steps);
    return accumulators;
  }

  /// Of the steps along the whole axis, those that one accumulator takes.
  std::int64_t own_steps(std::int64_t steps) const {
    return scratch_ != nullptr && space_.axis.is_fixed() ? steps / division_.most_pieces : steps;
  }

  /// Only a product that nothing but a sum reads may skip its rounding. A fused multiply-add has more latency than an
  /// addition, which one long chain would not hide.
  bool sums_private_product(const ir::Node& reduction) const {
    const ir::Value* terms = reduction.operands[0];
    const plan::Plan& plan = elements_.plan();
    const bool is_private_product = plan.is_fused(terms) && terms->node->op == ir::Op::multiply &&
                                    is_floating(terms->type.dtype) && plan[terms].readers == 1;
    const bool is_one_chain = space_.outer == 1 && space_.inner != 1 && at_most(space_.inner) <= nest_.native_width();
    return reduction.op == ir::Op::reduce_sum && is_private_product && !is_one_chain;
  }

  void take(Accumulators& accumulators, const Index& first_point, int lanes, const Index& positions) {
    const std::vector<llvm::Value*> reduced = visit(first_point.across(lanes));
    for (std::size_t i = 0; i < reduced.size(); ++i) {
      auto* product = llvm::dyn_cast<llvm::BinaryOperator>(reduced[i]);
      if (product != nullptr && sums_private_product(*reductions_[i])) product->setHasAllowContract(true);
      accumulators[i].take(reduced[i], lanes, positions);
    }
  }

  /// A search is quicker without care for NaN, and is done again if it met one. A kernel that stores cannot repeat.
  void accumulate(llvm::MutableArrayRef<Accumulators> all, std::int64_t steps, llvm::function_ref<void()> take_all) {
    const auto reduces = [](const ir::Value* value) { return ir::is_reduction(value->node->op); };
    auto each = all | std::views::join;
    bool overlooks = false;
    if (steps >= kStepsWorthOverlooking && std::ranges::all_of(step_.writes, reduces)) {
      for (Accumulator& accumulator : each) overlooks |= accumulator.overlook_nans();
    }
    take_all();
    if (!overlooks) return;
    llvm::Value* is_wrong = code_.getFalse();
    for (Accumulator& accumulator : each) is_wrong = code_.CreateOr(accumulator.has_overlooked_nan(), is_wrong);
    code_.rarely(is_wrong, [&] {
      for (Accumulator& accumulator : each) accumulator.start_again();
      take_all();
    });
  }

  void write_results(Accumulators& accumulators, const Index& first_result, int count) {
    for (const auto& [reduction, server] : outputs_) {
      elements_.write(reduction->result(), first_result.across(count), accumulators[server].finish(*reduction, count));
    }
  }

  /// Where a piece keeps an accumulator's values, and where their positions.
  std::pair<llvm::Value*, llvm::Value*> partials_of(const Index& piece, std::size_t accumulator) const {
    const Index values = piece * bytes_per_piece() + static_cast<std::int64_t>(accumulator) * results() * kPartialBytes;
    const auto address = [&](const Index& at) { return code_.CreateGEP(code_.getInt8Ty(), scratch_, at.emit(code_)); };
    return {address(values), address(values + results() * kPartialBytes / 2)};
  }

  void finish(Accumulators& accumulators, const Index& first_result, int count) {
    if (scratch_ == nullptr) return write_results(accumulators, first_result, count);
    for (std::size_t i = 0; i < accumulators.size(); ++i) {
      const auto [values, positions] = partials_of(piece_, i);
      const Accumulator::Partial partial = accumulators[i].partial(count);
      store_elements(code_, accumulators[i].dtype(), values, first_result.across(count), partial.values);
      if (partial.positions != nullptr) {
        store_elements(code_, i64, positions, first_result.across(count), partial.positions);
      }
    }
  }

  void merge_partial_results(llvm::Value* pieces) {
    const LoopNest nest(elements_, {}, results(), false, {});
    nest.sweep({results()}, nest_.native_width(), [&](const Index& first, int lanes) {
      Accumulators accumulators = start(lanes, division_.most_pieces);
      code_.loop(code_.integer(0), pieces, [&](llvm::Value* piece) {
        for (std::size_t i = 0; i < accumulators.size(); ++i) {
          const auto [values, positions] = partials_of(Index::variable(piece, 0, division_.most_pieces - 1), i);
          const Index at = first.across(lanes);
          accumulators[i].merge({load_elements(code_, accumulators[i].dtype(), values, at),
                                 is_search(reductions_[i]->op) ? load_elements(code_, i64, positions, at) : nullptr});
        }
      });
      write_results(accumulators, first, lanes);
    });
  }

  /// Such code is bound by latency, so the test for NaN runs beside the comparisons and not between them.
  void find_tiny_extremes() {
    const ir::Node& node = *step_.node;
    const std::int64_t length = space_.axis.fixed(), inner = space_.inner.fixed();
    for (std::int64_t result = 0; result < results(); ++result) {
      const std::int64_t first = result / inner * length * inner + result % inner;
      llvm::Value* best = elements_.read(node.operands[0], first);
      llvm::Value* has_nan = code_.CreateFCmpUNO(best, best);
      llvm::Value* sign = best;
      for (std::int64_t position = 1; position < length; ++position) {
        llvm::Value* next = elements_.read(node.operands[0], first + position * inner);
        llvm::Value* wins =
            node.op == ir::Op::reduce_max ? code_.CreateFCmpOGT(next, best) : code_.CreateFCmpOLT(next, best);
        best = code_.CreateSelect(wins, next, best);
        has_nan = code_.CreateOr(has_nan, code_.CreateFCmpUNO(next, next));
        sign = sign_of_extreme(code_, node.op == ir::Op::reduce_max, sign, next);
      }
      best = code_.CreateCopySign(best, sign);
      elements_.write(node.result(), result,
                      code_.unless_rarely(has_nan, llvm::ConstantFP::getNaN(best->getType()), best));
    }
  }

  void reduce_columns() {
    nest_.sweep(range(Cut::outer), width(Cut::outer), [&](const Index& first, int matrices) {
      nest_.sweep(range(Cut::inner), width(Cut::inner), [&](const Index& column, int lanes) {
        std::vector<Accumulators> all;
        all.reserve(matrices);
        for (int i = 0; i < matrices; ++i) all.push_back(start(lanes, own_steps(at_most(space_.axis))));
        accumulate(all, at_most(space_.axis), [&] {
          nest_.each(range(Cut::axis), [&](const Index& position) {
            for (int i = 0; i < matrices; ++i) {
              take(all[i], ((first + i) * space_.axis + position) * space_.inner + column, lanes, position);
            }
          });
        });
        for (int i = 0; i < matrices; ++i) finish(all[i], (first + i) * space_.inner + column, lanes);
      });
    });
  }

  /// Open rows may turn out to be so short that folding the lanes of each would take most of the time.
  void reduce_long_rows() {
    const std::int64_t longest = at_most(space_.axis);
    if (space_.axis.is_fixed() || space_.outer == 1) return reduce_rows(width(Cut::axis), longest);
    llvm::Value* are_short = code_.CreateICmpSLT(code_.size(space_.axis), code_.integer(kShortestInLanes));
    code_.when(are_short, [&] { reduce_rows(1, kShortestInLanes - 1); });
    code_.when(code_.CreateNot(are_short), [&] { reduce_rows(width(Cut::axis), longest); });
  }

  /// How many distant rows are reduced side by side.
  int streams(int lanes_at_once) const {
    const bool is_light = lanes_at_once >= kStreams * nest_.native_width();
    if (!is_light || !space_.size().is_fixed() || scratch_ != nullptr || !nest_.is_unbroken(range(Cut::outer)) ||
        space_.outer.fixed() < kLeastRowsForStreams || space_.size().fixed() < kLeastElementsForStreams) {
      return 1;
    }
    const auto is_streamed = [&](const plan::Read& read) {
      return elements_.count(read.value).typical() >= space_.size().typical();
    };
    const auto own = static_cast<int>(std::ranges::count_if(expression_.reads, is_streamed));
    return own == 0 ? 1 : std::max(kStreams / std::max(own, static_cast<int>(reductions_.size())), 1);
  }

  void reduce_rows(int lanes_at_once, std::int64_t longest) {
    const auto tiles = scratch_ == nullptr ? RowTiles::of(elements_, step_, expression_, nest_) : std::nullopt;
    if (tiles) {
      return tiles->each_tile(code_, share_,
                              [&](llvm::ArrayRef<Index> rows) { reduce(rows, nest_.native_width(), longest); });
    }
    const int count = streams(lanes_at_once);
    if (count == 1)
      return nest_.each(range(Cut::outer), [&](const Index& row) { reduce({row}, lanes_at_once, longest); });
    const std::int64_t each = space_.outer.fixed() / count;
    const Range all = range(Cut::outer);
    nest_.each({each, all.stride, all.share}, [&](const Index& first) {
      std::vector<Index> rows;
      rows.reserve(count);
      for (int i = 0; i < count; ++i) rows.push_back(first + i * each);
      reduce(rows, lanes_at_once / 2, longest);
    });
    if (space_.outer == each * count) return;
    code_.when(all.share != nullptr ? all.share->has_last(code_) : code_.getTrue(), [&] {
      nest_.each({space_.outer.fixed() % count, all.stride},
                 [&](const Index& row) { reduce({row + count * each}, lanes_at_once / 2, longest); });
    });
  }

  void reduce(llvm::ArrayRef<Index> rows, int lanes_at_once, std::int64_t longest) {
    const int block = nest_.block(range(Cut::axis), lanes_at_once);
    const std::int64_t steps = longest / block;
    std::vector<Accumulators> all;
    all.reserve(rows.size());
    while (all.size() < rows.size()) all.push_back(start(block, own_steps(steps)));
    for (Accumulators& row : llvm::drop_end(all)) {
      for (const auto [own, last] : llvm::zip(row, all.back())) own.leave_counting_to(last);
    }
    accumulate(all, steps, [&] {
      nest_.sweep(range(Cut::axis), lanes_at_once, [&](const Index& position, int lanes) {
        for (const auto [row, accumulators] : llvm::zip(rows, all))
          take(accumulators, row * space_.axis + position, lanes, position.across(lanes));
      });
    });
    for (const auto [row, accumulators] : llvm::zip(rows, all)) finish(accumulators, row, 1);
  }

  /// Folding several rows together fills the lanes that folding one alone would leave idle.
  void reduce_short_rows() {
    const auto length = static_cast<int>(space_.axis.fixed());
    nest_.sweep(range(Cut::outer), width(Cut::outer), [&](const Index& row, int rows) {
      const int lanes = rows * length;
      Accumulators accumulators = start(lanes, 1);
      const std::vector<llvm::Value*> reduced = visit((row * length).across(lanes));
      const Index positions = Index().across(lanes).divide(code_, length).second;
      for (std::size_t i = 0; i < reduced.size(); ++i) accumulators[i].start_with(reduced[i], positions);
      finish(accumulators, row, rows);
    });
  }

  Elements& elements_;
  Code& code_;
  const plan::Step& step_;
  const plan::Expression& expression_;
  plan::Space space_;
  LoopNest nest_;
  std::vector<const ir::Node*> reductions_;                       ///< One for each accumulator.
  std::vector<std::pair<const ir::Node*, std::size_t>> outputs_;  ///< Every reduction, with its accumulator.
  Division division_;
  const Share* share_ = nullptr;    ///< Null where the loops cover the whole space.
  llvm::Value* scratch_ = nullptr;  ///< Null unless the pieces give partial results.
  Index piece_;
};

}  // namespace

void emit_kernel(Elements& elements, const plan::Step& step, const plan::Expression& expression) {
  Kernel(elements, step, expression).emit();
}

}  // namespace graph::backends::jit
