#include "batching/items.h"

#include <algorithm>
#include <functional>

#include "batching/batcher.h"
#include "batching/divergence.h"
#include "batching/scalarise.h"
#include "graph/error.hpp"
#include "ir/copy.h"
#include "plan/expression.h"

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

/// Values inside an item that are far larger than its arguments and results take too much memory for all at once.
constexpr std::int64_t kBulkyElements = 4096, kBulkyGroupElements = std::int64_t{1} << 22;

struct Survey {
  bool has_effect = false, has_loop = false, has_masks = false;
  bool masks_library_call = false;  ///< It would run for every item, at no gain from the batch.
  bool needs_own_path = false;
  std::int64_t largest_value = 0, largest_row = 0;  ///< In elements, of what differs between items.
};

Survey survey(const ir::Graph& item, std::size_t rows, const Divergence& divergence) {
  constexpr std::int64_t kTypicalSize = 64;
  const auto count = [](const Value* x) { return detail::with_open_as(x->type.shape, kTypicalSize).elements(); };
  Survey found;
  bool has_rule = false;
  ir::for_each_node(item.body, [&](const Node& node) {
    found.has_effect |= ir::is_effect(node.op) && node.op != Op::check && node.op != Op::read_memory;
    found.has_loop |= node.op == Op::loop;
    found.has_masks |= divergence.is_masked(node);
    found.needs_own_path |= node.op == Op::read_memory;
    has_rule |= node.op == Op::call && has_custom_rule(node);
    for (const Value* result : node.results) {
      if (divergence.is_batched(result)) found.largest_value = std::max(found.largest_value, count(result));
    }
    for (std::size_t arm = 0; divergence.is_masked(node) && arm < node.regions.size(); ++arm) {
      ir::for_each_node(node.regions[arm], [&](const Node& inner) {
        found.masks_library_call |= ir::is_primitive(inner.op) && !is_elementwise(inner.op) &&
                                    !plan::kGeneratedOps.contains(inner.op) && divergence.is_batched(inner.result());
      });
    }
  });
  // Under masks a custom gradient could not tell a cotangent of zero from none.
  found.needs_own_path |= has_rule && found.has_masks;
  for (const Value* row : std::span(item.body.arguments).first(rows))
    found.largest_row = std::max(found.largest_row, count(row));
  for (const Value* row : item.body.nodes.back()->operands) found.largest_row = std::max(found.largest_row, count(row));
  return found;
}

Values windows(Emitter& emitter, std::span<Value* const> wholes, const Operand& start, Dim length) {
  Values parts;
  for (Value* whole : wholes) {
    std::vector operands{staged(whole), start};
    operands.resize(1 + whole->type.shape.size(), constant(0, i64));
    parts.push_back(
        emitter.value_of(apply_shaped(Op::slice, operands, detail::with_dimension(ir::dims_of(*whole), 0, length))));
  }
  return parts;
}

Values blank_rows(Emitter& emitter, std::span<const ir::Type> types, Dim rows) {
  Values blank;
  for (const ir::Type& type : types)
    blank.push_back(emitter.value_of(filled(0, type.dtype, detail::joined(Dims{rows}, type.shape))));
  return blank;
}

Value* with_window(Emitter& emitter, Value* whole, const Operand& window, const Operand& start) {
  std::vector operands{staged(whole), window, start};
  operands.resize(2 + rank(window), constant(0, i64));
  return emitter.value_of(apply_all(Op::update, operands));
}

/// A loop over positions below `count`, of which there is at least one.
Values count_up(Emitter& emitter, std::int64_t step, const Operand& count, Values carried,
                const std::function<Values(const Operand&, Values)>& trip) {
  carried.push_back(emitter.value_of(constant(0, i64)));
  Node& loop = emitter.add(Op::loop, carried);
  ir::Region& body = loop.regions.front();
  for (const Value* first : carried) emitter.graph.add_argument(body, first->type)->dims = first->dims;
  emitter.into(body.nodes, [&] {
    const Values results = trip(staged(body.arguments.back()), {body.arguments.begin(), body.arguments.end() - 1});
    Values next = results;
    next.push_back(emitter.value_of(map(Op::add, staged(body.arguments.back()), constant(step, i64))));
    emitter.when(map(Op::less, staged(next.back()), count), [&] { emitter.jump(Op::repeat, loop, next); });
    emitter.jump(Op::leave, loop, results);
  });
  carried.pop_back();
  for (const Value* first : carried) emitter.graph.add_result(loop, first->type)->dims = first->dims;
  return loop.results;
}

class Items {
 public:
  Items(Emitter& emitter, const ir::Graph& item, std::span<Value* const> wholes, std::span<Value* const> shared,
        Dim count)
      : emitter_(emitter), item_(item), wholes_(wholes), shared_(shared), count_(count) {}

  Values all_at_once() { return together({wholes_.begin(), wholes_.end()}, count_); }

  Values in_groups(std::int64_t size) {
    const Dim group = combined(Op::minimum, count_, size);
    const Values blank = blank_rows(emitter_, item_.result_types, count_);
    return count_up(emitter_, size, value_of(count_), blank, [&](const Operand& reached, Values results) {
      // The last group overlaps the one before it, which does no harm to what has no effects.
      const Operand start = map(Op::minimum, reached, value_of(combined(Op::subtract, count_, group)));
      const Values parts = together(windows(emitter_, wholes_, start, group), group);
      for (std::size_t i = 0; i < results.size(); ++i)
        results[i] = with_window(emitter_, results[i], staged(parts[i]), start);
      return results;
    });
  }

  Values in_plain_loop() {
    return emit_rows(emitter_, item_.result_types, count_, value_of(count_),
                     [&](const Operand& row) { return copy_item(*emitter_.out, rows_at(emitter_, wholes_, row)); });
  }

 private:
  Value* value(const Operand& x) { return emitter_.value_of(x); }

  Values copy_item(Nodes& nodes, Values rows) {
    rows.insert(rows.end(), shared_.begin(), shared_.end());
    return ir::append_copy(emitter_.graph, nodes, item_, rows);
  }

  /// For the first error, if there is one.
  void one_by_one() {
    count_up(emitter_, 1, value_of(count_), {}, [&](const Operand& position, const Values& /*none*/) {
      copy_item(*emitter_.out, rows_at(emitter_, wholes_, position));
      return Values();
    });
  }

  Values together(Values wholes, Dim items) {
    Batch batch{items, rows_at(emitter_, wholes_, constant(0, i64)), std::move(wholes)};
    batch.has_own_rules = true;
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

Values rows_at(Emitter& emitter, std::span<Value* const> wholes, const Operand& position) {
  Values rows = windows(emitter, wholes, position, 1);
  for (Value*& row : rows) row = emitter.value_of(reshape(staged(row), detail::without_axis(ir::dims_of(*row), 0)));
  return rows;
}

Values emit_rows(Emitter& emitter, std::span<const ir::Type> types, Dim rows, const Operand& count,
                 const std::function<Values(const Operand&)>& compute) {
  return count_up(emitter, 1, count, blank_rows(emitter, types, rows), [&](const Operand& row, Values results) {
    const Values computed = compute(row);
    for (std::size_t i = 0; i < results.size(); ++i)
      results[i] = with_window(emitter, results[i], insert_axis(staged(computed[i]), 0), row);
    return results;
  });
}

std::optional<Values> emit_items(Emitter& emitter, const ir::Graph& item, std::span<Value* const> wholes,
                                 std::span<Value* const> shared, Dim items, bool needs_masks) {
  const Divergence divergence(item.body.nodes, std::span(item.body.arguments).first(wholes.size()),
                              /*has_own_rules=*/true);
  const Survey found = survey(item, wholes.size(), divergence);
  if (found.has_effect) return std::nullopt;
  Items all(emitter, item, wholes, shared, items);
  const bool has_fixed_results =
      std::ranges::none_of(item.result_types, [](const ir::Type& type) { return ir::is_open(type); });
  const auto plain_loop = [&] { return has_fixed_results ? std::optional(all.in_plain_loop()) : std::nullopt; };
  const std::int64_t largest = divergence.largest_in_masked_loop();
  const bool is_bulky = found.largest_value > std::max(kBulkyElements, 4 * found.largest_row);
  const std::int64_t group = is_bulky ? kBulkyGroupElements / found.largest_value
                                      : std::max(kFewestInGroup, kGroupElements / std::max<std::int64_t>(largest, 1));
  const bool are_many = items.is_open() || items.fixed() > group;
  const bool has_small_loop =
      found.has_loop && found.largest_value <= kLargestScalarised && are_many && item.stack_count == 0;
  if (found.needs_own_path || largest > kLargestItemInLoop || (is_bulky && (found.has_masks || group < 2)))
    return plain_loop();
  if (!needs_masks && (largest > 0 || has_small_loop || found.masks_library_call)) return plain_loop();

  // A GPU wants all the items that it can get.
  const bool uses_groups = (is_bulky || (largest > 0 && !detail::devices_in_use())) && are_many && has_fixed_results;
  Nodes nodes, *outer = emitter.out;
  Values results;
  try {
    emitter.into(nodes, [&] { results = uses_groups ? all.in_groups(group) : all.all_at_once(); });
  } catch (const InternalError&) {
    throw;
  } catch (const Error&) {
    emitter.out = outer;
    return plain_loop();
  }
  outer->insert(outer->end(), nodes.begin(), nodes.end());
  return results;
}

}  // namespace graph::batching
