#include "batching/items.h"

#include <algorithm>
#include <functional>

#include "batching/batcher.h"
#include "batching/divergence.h"
#include "graph/error.hpp"
#include "ir/copy.h"

namespace graph::batching {
namespace {

using namespace ops;
using autodiff::staged;
using ir::Node;
using ir::Value;
using Values = std::vector<Value*>;

/// Items that loop run in groups of about this many elements. A group stays in the cache, and waits only for its own.
constexpr std::int64_t kGroupElements = 128;
constexpr std::int64_t kFewestInGroup = 16;
/// An item of more elements fills the vectors by itself.
constexpr std::int64_t kLargestItemInLoop = 256;

class Items {
 public:
  Items(Emitter& emitter, const ir::Graph& item, std::span<Value* const> wholes, std::span<Value* const> shared,
        Dim count)
      : emitter_(emitter), item_(item), wholes_(wholes), shared_(shared), count_(count) {}

  Values all_at_once() { return together({wholes_.begin(), wholes_.end()}, count_); }

  Values in_groups(std::int64_t size) {
    Values blank;
    for (const ir::Type& type : item_.result_types)
      blank.push_back(value(filled(0, type.dtype, detail::joined(Dims{count_}, type.shape))));
    const Dim group = combined(Op::minimum, count_, size);
    return count_up(size, blank, [&](Value* reached, Values results) {
      // The last group overlaps the one before it, which does no harm to what has no effects.
      const Operand start = map(Op::minimum, staged(reached), value_of(combined(Op::subtract, count_, group)));
      const Values parts = together(windows(start, group), group);
      for (std::size_t i = 0; i < results.size(); ++i) {
        std::vector operands{staged(results[i]), staged(parts[i]), start};
        operands.resize(2 + rank(operands.front()), constant(0, i64));
        results[i] = value(apply_all(Op::update, operands));
      }
      return results;
    });
  }

 private:
  Value* value(const Operand& x) { return emitter_.value_of(x); }

  Values windows(const Operand& start, Dim length) {
    Values parts;
    for (Value* whole : wholes_) {
      std::vector operands{staged(whole), start};
      operands.resize(1 + whole->type.shape.size(), constant(0, i64));
      parts.push_back(value(apply_shaped(Op::slice, operands, detail::with_dimension(ir::dims_of(*whole), 0, length))));
    }
    return parts;
  }

  Values rows_at(const Operand& position) {
    Values rows = windows(position, 1);
    for (Value*& row : rows) row = value(reshape(staged(row), detail::without_axis(ir::dims_of(*row), 0)));
    return rows;
  }

  Values copy_item(Nodes& nodes, Values rows) {
    rows.insert(rows.end(), shared_.begin(), shared_.end());
    return ir::append_copy(emitter_.graph, nodes, item_, rows);
  }

  /// A loop over the items' positions, of which there is at least one.
  Values count_up(std::int64_t step, Values carried, const std::function<Values(Value*, Values)>& trip) {
    carried.push_back(value(constant(0, i64)));
    Node& loop = emitter_.add(Op::loop, carried);
    ir::Region& body = loop.regions.front();
    for (const Value* first : carried) emitter_.graph.add_argument(body, first->type)->dims = first->dims;
    emitter_.into(body.nodes, [&] {
      const Values results = trip(body.arguments.back(), {body.arguments.begin(), body.arguments.end() - 1});
      Values next = results;
      next.push_back(value(map(Op::add, staged(body.arguments.back()), constant(step, i64))));
      emitter_.when(map(Op::less, staged(next.back()), value_of(count_)),
                    [&] { emitter_.jump(Op::repeat, loop, next); });
      emitter_.jump(Op::leave, loop, results);
    });
    carried.pop_back();
    for (const Value* first : carried) emitter_.graph.add_result(loop, first->type)->dims = first->dims;
    return loop.results;
  }

  /// For the first error, if there is one.
  void one_by_one() {
    count_up(1, {}, [&](Value* position, const Values& /*none*/) {
      copy_item(*emitter_.out, rows_at(staged(position)));
      return Values();
    });
  }

  Values together(Values wholes, Dim items) {
    Batch batch{items, rows_at(constant(0, i64)), std::move(wholes)};
    Nodes nodes;
    const Values outputs = copy_item(nodes, batch.rows);
    bool has_check = false;
    ir::for_each_node(item_.body, [&](const Node& node) { has_check = has_check || node.op == Op::check; });
    if (!has_check) return emit_batched(emitter_, nodes, batch, outputs);

    const ir::Location location = emitter_.location;
    Node& done = emitter_.add(Op::block);
    Values results;
    emitter_.into(done.regions.front().nodes, [&] {
      Node& failed = emitter_.add(Op::block);
      const Failures failures{&failed, [&] { one_by_one(); }};
      batch.failures = &failures;
      emitter_.into(failed.regions.front().nodes, [&] {
        results = emit_batched(emitter_, nodes, batch, outputs);
        emitter_.jump(Op::leave, done, results);
      });
      one_by_one();
      emitter_.add(Op::check, {value(constant(false, boolean))}).effect.message = {detail::concatenate(
          location.file, ':', location.line, ": vmap: a check fails or holds by how an item's sums are rounded")};
      emitter_.add(Op::unreachable);
    });
    for (const Value* result : results) {
      Value* joined = emitter_.graph.add_result(done, result->type);
      Dims known = result->type.shape;
      known[0] = items;
      ir::name_dimensions(emitter_.graph, *emitter_.out, *joined, known, location);
    }
    return done.results;
  }

  Emitter& emitter_;
  const ir::Graph& item_;
  std::span<Value* const> wholes_, shared_;
  Dim count_;
};

}  // namespace

std::optional<Values> emit_items_together(Emitter& emitter, const ir::Graph& item, std::span<Value* const> wholes,
                                          std::span<Value* const> shared, Dim items) {
  bool has_effect = false;
  ir::for_each_node(item.body, [&](const Node& node) { has_effect |= ir::is_effect(node.op) && node.op != Op::check; });
  const std::int64_t largest =
      Divergence(item.body.nodes, std::span(item.body.arguments).first(wholes.size())).largest_in_masked_loop();
  if (has_effect || largest > kLargestItemInLoop) return std::nullopt;

  const std::int64_t group = std::max(kFewestInGroup, kGroupElements / std::max<std::int64_t>(largest, 1));
  // A GPU wants all the items that it can get.
  const bool uses_groups =
      largest > 0 && (items.is_open() || items.fixed() > group) && !detail::devices_in_use() &&
      std::ranges::none_of(item.result_types, [](const ir::Type& type) { return ir::is_open(type); });
  Nodes nodes, *outer = emitter.out;
  Values results;
  try {
    Items all(emitter, item, wholes, shared, items);
    emitter.into(nodes, [&] { results = uses_groups ? all.in_groups(group) : all.all_at_once(); });
  } catch (const InternalError&) {
    throw;
  } catch (const Error&) {
    emitter.out = outer;
    return std::nullopt;
  }
  outer->insert(outer->end(), nodes.begin(), nodes.end());
  return results;
}

}  // namespace graph::batching
