#include "trace/sizes.h"

#include "api/list_storage.h"
#include "graph/staging/sizes.hpp"
#include "operands/splits.h"
#include "trace/hash.h"
#include "trace/numbers.h"
#include "trace/trace.h"

namespace graph::trace {

namespace {

/// The public ops take sizes as integers. Those that stand for open ones count up from a number that no program has.
constexpr std::int64_t kFirstHandle = -0x5eed'0f09'e4d1'0000;

}  // namespace

ir::Value* Sizes::add_input(std::size_t leaf) {
  const Array array = trace_.signature.leaves()[leaf].contents();
  const std::uint64_t path = trace_.caller.path_of(leaf);
  Shape shape = trace_.caller.input_shape(leaf);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!ir::is_open(shape[axis]) && trace_.specialisations.open_size(path, array.shape(), axis) != nullptr)
      shape[axis] = ir::kOpen;
  }
  trace_.caller.require_type(leaf, shape);
  ir::Graph& graph = *trace_.graph;
  ir::Value* input = graph.add_argument(graph.body, {array.dtype(), shape});
  if (!ir::is_open(shape)) return input;
  ir::Dims named = shape;
  for (std::size_t axis = 0; axis < named.size(); ++axis) {
    if (!ir::is_open(named[axis])) continue;
    const ir::Attributes attributes{.axis = static_cast<int>(axis)};
    ir::Value* size = ir::add_primitive(graph, prologue_, ir::Op::size, {input}, attributes, trace_.location());
    const OpenSize* open = find_size(trace_.specialisations.open_sizes, path, axis);
    named[axis] = ir::Dim::named(size);
    groups_[size] = open != nullptr ? std::optional(open->group) : std::nullopt;
    if (open == nullptr) continue;
    left_open_.push_back(*open);
    const auto [first, is_first] = names_.try_emplace({open->group, array.shape()[axis]}, named[axis], leaf, axis);
    const auto [name, first_leaf, first_axis] = first->second;
    named[axis] = name;
    if (!is_first) trace_.caller.require_equal_sizes({leaf, axis, first_leaf, first_axis});
    note_origin(size, {Origin::Kind::argument});
    follows_input_[size] = true;
  }
  graph.set_dims(*input, named);
  return input;
}

Origin Sizes::origin_of(const ir::Value* size) {
  // An unrolled loop makes chains too long to follow by recursion.
  for (std::vector pending{size}; !pending.empty();) {
    const ir::Value* next = pending.back();
    const ir::Node* node = next->node;
    const bool is_arithmetic = node != nullptr && (ir::is_elementwise(node->op) || node->op == ir::Op::constant);
    Origin origin = is_arithmetic ? Origin{} : kTensorOrigin;
    for (std::size_t i = 0; is_arithmetic && !origins_.contains(next) && i < node->operands.size(); ++i) {
      const auto known = origins_.find(node->operands[i]);
      known != origins_.end() ? void(origin = join(origin, known->second)) : pending.push_back(node->operands[i]);
    }
    if (pending.back() != next) continue;
    origins_.try_emplace(next, origin);
    pending.pop_back();
  }
  const Origin origin = origins_.at(size);
  return origin.kind == Origin::Kind::host ? kTensorOrigin : origin;
}

Scalar Sizes::number(ir::Dim size) {
  constexpr NumberType kType = staging::number_type<std::int64_t>();
  if (!size.is_open()) return {kType, static_cast<std::uint64_t>(size.fixed())};
  return {kType, 0, size.name(), origin_of(size.name())};
}

std::int64_t Sizes::lend(ir::Dim size) {
  if (!size.is_open()) return size.fixed();
  const auto [entry, is_new] = handles_.try_emplace(size.name(), kFirstHandle + std::ssize(lent_));
  if (is_new) lent_.push_back(ir::Dim::named(size.name()));
  return entry->second;
}

std::optional<ir::Dim> Sizes::lent(std::int64_t handle) const {
  if (handle < kFirstHandle || handle >= kFirstHandle + std::ssize(lent_)) return std::nullopt;
  return lent_[static_cast<std::size_t>(handle - kFirstHandle)];
}

bool Sizes::follows_input(const ir::Value* value) {
  for (std::vector pending{value}; !pending.empty();) {
    const ir::Value* next = pending.back();
    const ir::Value* source = trace_.guards.source_of(next);
    bool follows = false;
    const auto visit = [&](const ir::Value* operand) {
      const auto known = follows_input_.find(operand);
      known != follows_input_.end() ? void(follows |= known->second) : pending.push_back(operand);
    };
    if (source != next) {
      visit(source);
    } else if (next->node != nullptr && !follows_input_.contains(next)) {
      std::ranges::for_each(next->node->operands, visit);
    }
    if (pending.back() != next) continue;
    follows_input_.try_emplace(next, follows);
    pending.pop_back();
  }
  return follows_input_.at(value);
}

std::int64_t Sizes::lend(const Scalar& number) {
  const staging::Number<std::int64_t> size(number);
  if (number.origin.kind != Origin::Kind::argument || !follows_input(number.staged)) return host(size);
  // A size that went through an `int` keeps its name, as long as it fits.
  auto* source = const_cast<ir::Value*>(trace_.guards.source_of(number.staged));
  while (source->node != nullptr && source->node->op == ir::Op::cast) source = source->node->operands.front();
  if (const ir::Dim name = ir::Dim::named(source); is_of_input(source)) {
    const bool is_same = source == number.staged || host(size == staging::Number<std::int64_t>(this->number(name)));
    return is_same ? lend(name) : host(size);
  }
  // Ops give negative sizes a meaning of their own, or an error.
  // Such a value is guarded, which leaves the sizes behind it open.
  if (!host(size >= 0)) {
    const Array value = trace_.guards.require(number.staged, trace_.signature.leaves());
    return static_cast<std::int64_t>(number_bits(value, number.type));
  }
  note_origin(number.staged, number.origin);
  return lend(ir::Dim::named(number.staged));
}

void Sizes::note_arguments(std::span<const staging::Root> arguments) {
  for (const staging::Root& argument : arguments) {
    if (trace_.specialisations.is_for_saved_graph && !argument.is_implicit) saved_inputs_.push_back(argument.object);
  }
}

bool Sizes::follows_saved_input(const ir::Value* value) const {
  if (saved_inputs_.empty()) return false;
  const std::vector<ir::Value*>& inputs = trace_.graph->body.arguments;
  std::unordered_set<const ir::Value*> seen;
  for (std::vector pending{value}; !pending.empty();) {
    const ir::Value* next = trace_.guards.source_of(pending.back());
    pending.pop_back();
    if (!seen.insert(next).second) continue;
    if (next->node != nullptr) pending.insert(pending.end(), next->node->operands.begin(), next->node->operands.end());
    const auto input = static_cast<std::size_t>(std::ranges::find(inputs, next) - inputs.begin());
    if (input == inputs.size()) continue;
    const std::uintptr_t address = number_of(trace_.signature.leaves()[trace_.boundary.input_leaves[input]].address);
    const auto holds = [&](const staging::Object& each) { return address - number_of(each.address) < each.size; };
    if (std::ranges::any_of(saved_inputs_, holds)) return true;
  }
  return false;
}

std::int64_t Sizes::lend_bound(const Scalar& number) {
  Specialisations& learnt = trace_.specialisations;
  const staging::Number<std::int64_t> bound(number);
  if (number.staged == nullptr) return host(bound);
  if (number.origin.kind == Origin::Kind::argument) {
    if (follows_input(number.staged)) return lend(number);
    if (!learnt.bounds.has_changed() && !follows_saved_input(number.staged)) {
      const std::int64_t value = host(bound);
      learnt.bounds.add(mix(trace_.calls.innermost().path, trace_.location().line), value);
      if (learnt.bounds.has_changed()) throw Restart{};
      return value;
    }
  }
  if (number.origin.kind != Origin::Kind::tensor && !learnt.opens_inner_size()) return host(bound);
  note_origin(number.staged, number.origin);
  return lend(ir::Dim::named(number.staged));
}

void Sizes::fix_those_behind(const ir::Value* value) {
  if (names_.empty()) return;
  for (std::vector pending{value}; !pending.empty();) {
    const ir::Value* next = trace_.guards.source_of(pending.back());
    pending.pop_back();
    if (const auto input = groups_.find(next); input != groups_.end()) {
      if (trace_.specialisations.fix_sizes([&](const OpenSize& size) { return size.group == input->second; }))
        throw Restart{};
      detail::raise(
          "a size that open_size leaves open is needed on the host here (in a Shape object, as an axis, a container's "
          "index or "
          "the bound of a loop that must be unrolled); hand it to an op directly, or drop open_size");
    }
    if (next->node != nullptr && free_of_open_sizes_.insert(next).second) {
      pending.insert(pending.end(), next->node->operands.begin(), next->node->operands.end());
    }
  }
}

std::int64_t Trace::size_on_host(ir::Dim size) { return host(staging::Number<std::int64_t>(sizes.number(size))); }

void Trace::leave_open(const Contents& x, std::size_t axis) {
  const std::vector<ir::Value*>& inputs = graph->body.arguments;
  const auto input = std::ranges::find(inputs, x.staged);
  if (input == inputs.end()) return;
  fallbacks.require_reached();
  const std::uint64_t path = caller.path_of(boundary.input_leaves[static_cast<std::size_t>(input - inputs.begin())]);
  if (const OpenSize* known = find_size(specialisations.open_sizes, path, axis);
      known != nullptr && known->is_asked_for)
    return;
  std::erase_if(specialisations.open_sizes, [&](const OpenSize& size) { return size.is_at(path, axis); });
  specialisations.open_sizes.push_back({path, axis, mix(path, axis), true});
  throw Restart{};
}

Contents Trace::read_size(const Tensor* tensor) {
  Contents size = read(tensor);
  if (size.staged == nullptr) return size;
  const Origin origin = states.at({tensor, std::nullopt}).origin;
  sizes.note_origin(size.staged, origin);
  if (origin.kind == Origin::Kind::argument) sizes.note_list_size(size.staged);
  return size;
}

void Trace::assign_size(const Tensor* tensor, Contents size) {
  states.set({tensor, std::nullopt}, state_of(sizes.number(ops::size_in(size))));
}

}  // namespace graph::trace

namespace graph::staging {

namespace {

Number<std::int64_t> as_number(ir::Dim size) {
  return Number<std::int64_t>(trace::Trace::current().sizes.number(size));
}

}  // namespace

Number<std::int64_t> size_of(const Tensor& x) { return as_number(ops::count(ops::read_shape(x, "size"))); }

Number<std::int64_t> size_of(const Tensor& x, HostInt axis) {
  // The scalar that an accumulator started as has no axis. That fails its runs, and leaves the others one size.
  if (ops::is_split(x)) {
    ops::for_each_case([&](const Tensor& each) { detail::resolve_axis("shape", axis, ops::read_shape(each, "shape")); },
                       x);
  }
  const ir::Dims all = ops::read_shape(x, "shape");
  return as_number(all[detail::resolve_axis("shape", axis, all)]);
}

std::int64_t dimension(const Number<std::int64_t>& size) { return trace::Trace::current().sizes.lend(size.scalar()); }

WindowBound window_bound(const Number<std::int64_t>& bound) {
  return trace::Trace::current().sizes.lend_bound(bound.scalar());
}

Shape dimensions_of(const Tensor& x) {
  Shape all;
  for (const ir::Dim size : ops::read_shape(x, "shape")) all.push_back(trace::Trace::current().sizes.lend(size));
  return all;
}

Number<bool> have_one_shape(const Tensor& a, const Tensor& b) {
  const ops::Operand agree = ops::are_equal(ops::read_shape(a, "shape"), ops::read_shape(b, "shape"));
  if (ops::is_known(agree)) return ops::surely(agree);
  return as_number(ops::size_in(ops::cast(agree, i64))) != 0;
}

Number<std::int64_t> size_of(const TensorList& list) { return as_number(ops::size_of(list)); }

}  // namespace graph::staging
