#include "batching/scalarise.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <unordered_map>
#include <utility>

#include "primitives/emitter.h"

namespace graph::batching {
namespace {

using detail::Array;
using ir::Node;
using ir::Op;
using ir::Value;
using Values = std::vector<Value*>;

bool is_small(const Value* value) {
  if (ir::is_open(value->type)) return false;
  const std::int64_t size = value->type.shape.elements();
  return size > 0 && size <= kLargestScalarised;
}

bool is_constant(const Value* value) { return value->node != nullptr && value->node->op == Op::constant; }

class Scalariser {
 public:
  explicit Scalariser(ir::Graph& graph) : emitter_(graph, graph.body.nodes, {}) {}

  void copy(const ir::Graph& from) {
    ir::Graph& to = emitter_.graph;
    for (const Value* input : from.body.arguments) define(input, emitter_.named(to.add_argument(to.body, input->type)));
    to.result_types = from.result_types;
    copy(from.body.nodes);
  }

 private:
  Value* make(Op op, const Values& operands, const ir::Attributes& attributes = {}) {
    return ir::add_primitive(emitter_.graph, *emitter_.out, op, operands, attributes, emitter_.location);
  }
  template <class T>
  Value* number(T value, DType dtype) {
    return emitter_.value_of(ops::constant(value, dtype));
  }

  void define(const Value* old, Value* whole) {
    wholes_[old] = whole;
    if (!is_small(old)) return;
    Values& parts = parts_[old];
    if (old->type.shape.empty()) return parts.push_back(whole);
    const std::int64_t size = old->type.shape.elements();
    Value* flat = make(Op::reshape, {whole}, {.shape = {size}});
    for (std::int64_t i = 0; i < size; ++i)
      parts.push_back(make(Op::reshape, {make(Op::slice, {flat, number(i, i64)}, {.shape = {1}})}));
  }

  Value* whole(const Value* old) {
    if (const auto found = wholes_.find(old); found != wholes_.end()) return found->second;
    Values rows = parts_.at(old);
    for (Value*& row : rows) row = make(Op::reshape, {row}, {.shape = {1}});
    return make(Op::reshape, {rows.size() == 1 ? rows.front() : make(Op::concat, rows)}, {.shape = old->type.shape});
  }

  Values spread(const Values& olds) {
    Values all;
    for (const Value* old : olds)
      std::ranges::copy(is_small(old) ? parts_.at(old) : Values{whole(old)}, std::back_inserter(all));
    return all;
  }

  void receive(const Values& olds, const std::function<Value*(const ir::Type&)>& add) {
    for (const Value* old : olds) {
      if (!is_small(old)) wholes_[old] = add(old->type);
      for (std::int64_t i = 0; is_small(old) && i < old->type.shape.elements(); ++i)
        parts_[old].push_back(add({old->type.dtype, {}}));
    }
  }

  void copy(const autodiff::Nodes& nodes) {
    for (const Node* node : nodes) {
      emitter_.location = node->location;
      if (node->target != nullptr) {
        emitter_.jump(node->op, *labels_.at(node->target), spread(node->operands));
      } else if (ir::has_regions(node->op)) {
        copy_nest(*node);
      } else if (std::optional<Values> parts = by_elements(*node)) {
        parts_[node->result()] = std::move(*parts);
      } else {
        copy_whole(*node);
      }
    }
  }

  void copy_nest(const Node& old) {
    Node& node = emitter_.add(old.op, spread(old.operands));
    labels_[&old] = &node;
    for (std::size_t i = 0; i < old.regions.size(); ++i) {
      receive(old.regions[i].arguments,
              [&](const ir::Type& type) { return emitter_.graph.add_argument(node.regions[i], type); });
      emitter_.into(node.regions[i].nodes, [&] { copy(old.regions[i].nodes); });
    }
    receive(old.results, [&](const ir::Type& type) { return emitter_.graph.add_result(node, type); });
  }

  void copy_whole(const Node& old) {
    Values operands;
    for (const Value* operand : old.operands) operands.push_back(whole(operand));
    Node& node = emitter_.add(old.op, std::move(operands));
    node.attributes = old.attributes;
    node.constant = old.constant;
    node.effect = old.effect;
    for (const Value* result : old.results) define(result, emitter_.graph.add_result(node, result->type));
  }

  std::optional<Values> by_elements(const Node& node) {
    if (!ir::is_primitive(node.op) || node.results.size() != 1 || node.operands.empty() || node.op == Op::size ||
        !is_small(node.result()) || !std::ranges::all_of(node.operands, is_small))
      return std::nullopt;
    if (ir::is_elementwise(node.op)) return elementwise(node);
    if (ir::is_reduction(node.op)) return reduced(node);
    if (node.op == Op::matmul && node.result()->type.shape.size() == 2) return product(node);
    const bool moves = definition(node.op).kind == ir::Kind::view || node.op == Op::concat || node.op == Op::update ||
                       node.op == Op::scatter;
    return moves ? moved(node) : std::nullopt;
  }

  // Elements that only move. The op's own kernel says where to, when it is run on their numbers.

  /// Counts from 1, so that 0 stands for a zero that an op fills in.
  Array numbered(const Value* old, Values& known) const {
    Array numbers(i64, old->type.shape);
    std::iota(numbers.as_mutable<std::int64_t>(), numbers.as_mutable<std::int64_t>() + numbers.size(),
              std::ssize(known) + 1);
    known.insert(known.end(), parts_.at(old).begin(), parts_.at(old).end());
    return numbers;
  }

  Values pick(Op op, std::vector<Array> operands, const ir::Attributes& attributes, const Shape& shape,
              const Values& known) {
    const Array numbers = definition(op).evaluate(operands, attributes, {i64, shape});
    Values picked;
    for (const std::int64_t each : std::span(numbers.as<std::int64_t>(), static_cast<std::size_t>(numbers.size())))
      picked.push_back(each > 0 ? known[static_cast<std::size_t>(each - 1)] : number(0, known.front()->type.dtype));
    return picked;
  }

  std::optional<Values> moved(const Node& node) {
    Values known;
    std::vector<Array> operands;
    std::vector<std::size_t> unknown;
    for (const Value* operand : node.operands) {
      const std::size_t position = operands.size();
      const bool is_data = position == 0 || node.op == Op::concat || (node.op == Op::update && position == 1) ||
                           (node.op == Op::scatter && position == 2);
      if (!is_data && !is_constant(operand)) unknown.push_back(position);
      operands.push_back(is_data ? numbered(operand, known) : is_constant(operand) ? operand->node->constant : Array());
    }
    const bool has_starts = node.op == Op::update || (node.op == Op::slice && !wholes_.contains(node.operands.front()));
    if (!unknown.empty() && !has_starts) return std::nullopt;
    return at_any_start(node, operands, unknown, known);
  }

  Values at_any_start(const Node& node, std::vector<Array>& operands, std::span<const std::size_t> unknown,
                      const Values& known) {
    if (unknown.empty()) return pick(node.op, operands, node.attributes, node.result()->type.shape, known);
    const std::size_t axis = unknown.front() - (node.op == Op::update ? 2 : 1);
    const Value* window = node.op == Op::update ? node.operands[1] : node.result();
    Values chosen;
    for (std::int64_t start = 0; start + window->type.shape[axis] <= node.operands.front()->type.shape[axis]; ++start) {
      operands[unknown.front()] = Array::scalar(start);
      const Values here = at_any_start(node, operands, unknown.subspan(1), known);
      if (start == 0) chosen = here;
      Value* reaches = make(Op::less_equal, {number(start, i64), whole(node.operands[unknown.front()])});
      for (std::size_t i = 0; i < here.size(); ++i) {
        if (here[i] != chosen[i]) chosen[i] = make(Op::select, {reaches, here[i], chosen[i]});
      }
    }
    return chosen;
  }

  // Arithmetic.

  Values elementwise(const Node& node) {
    const Shape& shape = node.result()->type.shape;
    std::vector<Values> operands(static_cast<std::size_t>(shape.elements()));
    for (const Value* operand : node.operands) {
      Values known;
      const Array numbers = numbered(operand, known);
      if (operand->type.shape != shape) known = pick(Op::broadcast, {numbers}, {.shape = shape}, shape, known);
      for (std::size_t i = 0; i < known.size(); ++i) operands[i].push_back(known[i]);
    }
    Values results;
    for (const Values& each : operands) results.push_back(make(node.op, each, node.attributes));
    return results;
  }

  Values reduced(const Node& node) {
    const Shape& shape = node.operands.front()->type.shape;
    const auto axis = static_cast<std::size_t>(node.attributes.axis);
    const auto length = static_cast<std::size_t>(shape[axis]);
    std::size_t inner = 1;
    for (std::size_t later = axis + 1; later < shape.size(); ++later) inner *= static_cast<std::size_t>(shape[later]);
    const Values& parts = parts_.at(node.operands.front());
    Values results;
    for (std::size_t i = 0; i < parts.size() / length; ++i) {
      Values line;
      for (std::size_t k = 0; k < length; ++k) line.push_back(parts[(i / inner * length + k) * inner + i % inner]);
      results.push_back(node.op == Op::argmax || node.op == Op::argmin ? position_of_best(node.op, line)
                                                                       : folded(node.op, line));
    }
    return results;
  }

  Value* folded(Op op, const Values& line) {
    const DType dtype = line.front()->type.dtype;
    Value* total = op == Op::reduce_sum ? make(Op::add, {line.front(), number(0, dtype)}) : line.front();
    for (Value* next : std::span(line).subspan(1)) {
      const bool is_max = op == Op::reduce_max;
      if (op == Op::reduce_sum || op == Op::reduce_prod) {
        total = make(op == Op::reduce_sum ? Op::add : Op::multiply, {total, next});
      } else if (!is_floating(dtype)) {
        total = make(dtype == boolean ? (is_max ? Op::bit_or : Op::bit_and) : (is_max ? Op::maximum : Op::minimum),
                     {total, next});
      } else {
        // The bits of equal operands say which zero wins.
        const ir::Attributes as_bits{.dtype = dtype == f32 ? i32 : i64};
        Value* bits = make(is_max ? Op::bit_and : Op::bit_or,
                           {make(Op::bitcast, {total}, as_bits), make(Op::bitcast, {next}, as_bits)});
        total = make(Op::select, {make(Op::equal, {total, next}), make(Op::bitcast, {bits}, {.dtype = dtype}),
                                  make(is_max ? Op::maximum : Op::minimum, {total, next})});
      }
    }
    return total;
  }

  Value* position_of_best(Op op, const Values& line) {
    Value *best = line.front(), *position = number(0, i64);
    for (std::size_t i = 1; i < line.size(); ++i) {
      Value* is_no_better = make(Op::less_equal, op == Op::argmax ? Values{line[i], best} : Values{best, line[i]});
      Value* stays = make(Op::bit_or, {is_no_better, make(Op::not_equal, {best, best})});
      best = make(Op::select, {stays, best, line[i]});
      position = make(Op::select, {stays, position, number(i, i64)});
    }
    return position;
  }

  Values product(const Node& node) {
    const Values &left = parts_.at(node.operands[0]), &right = parts_.at(node.operands[1]);
    const auto depth = static_cast<std::size_t>(node.operands[0]->type.shape[1]);
    const std::size_t columns = right.size() / depth;
    Values results;
    for (std::size_t i = 0; i < left.size() / depth * columns; ++i) {
      Values terms;
      for (std::size_t k = 0; k < depth; ++k)
        terms.push_back(make(Op::multiply, {left[i / columns * depth + k], right[k * columns + i % columns]}));
      results.push_back(folded(Op::reduce_sum, terms));
    }
    return results;
  }

  autodiff::Emitter emitter_;
  std::unordered_map<const Value*, Value*> wholes_;
  std::unordered_map<const Value*, Values> parts_;
  std::unordered_map<const Node*, Node*> labels_;
};

}  // namespace

std::unique_ptr<ir::Graph> scalarise(const ir::Graph& graph) {
  auto scalars = std::make_unique<ir::Graph>();
  Scalariser(*scalars).copy(graph);
  return scalars;
}

}  // namespace graph::batching
