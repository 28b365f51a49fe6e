#include "backends/jit/codegen/elements.h"

#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>
#include <numeric>
#include <type_traits>

#include "backends/jit/codegen/access.h"
#include "backends/jit/codegen/elementwise.h"
#include "backends/jit/codegen/slots.h"
#include "plan/wrapped_index.h"

namespace graph::backends::jit {
namespace {

using ir::Op;

/// Each doubles the code of what it reads.
constexpr int kMostNestedChoices = 2;

bool may_repeat(const ir::Node& node) {
  return plan::gathers_in_order(node) && ir::is_open(node.operands[0]->type.shape[node.attributes.axis]);
}

llvm::Constant* literal(Code& code, const ir::Array& array, std::int64_t offset) {
  if (is_complex(array.dtype())) {
    const std::size_t words = dtype_size(array.dtype()) / sizeof(std::uint64_t);
    const llvm::ArrayRef bits(array.as<std::uint64_t>() + offset * words, words);
    return code.getInt(llvm::APInt(8 * dtype_size(array.dtype()), bits));
  }
  return detail::with_dtype(array.dtype(), [&]<class T>(T) -> llvm::Constant* {
    const T element = array.as<T>()[offset];
    if constexpr (std::is_floating_point_v<T>) {
      return llvm::ConstantFP::get(code.getContext(), llvm::APFloat(element));
    } else if constexpr (detail::NarrowStorage<T>) {
      return llvm::ConstantInt::get(code.value_type(array.dtype()), element.bits,
                                    std::is_signed_v<decltype(element.bits)>);
    } else {
      return llvm::ConstantInt::get(code.value_type(array.dtype()), element, std::is_signed_v<T>);
    }
  });
}

/// Zero elsewhere. A mask as wide as the elements can be made once, outside a loop, which a `select`'s cannot.
llvm::Value* keep_where(Code& code, llvm::Value* condition, llvm::Value* elements) {
  const int lanes = std::max(lanes_of(elements), lanes_of(condition));
  elements = code.spread(elements, lanes);
  llvm::Type* word = code.getIntNTy(elements->getType()->getScalarSizeInBits());
  llvm::Value* mask = code.spread(code.CreateSExt(condition, with_lanes(word, lanes_of(condition))), lanes);
  return code.CreateBitCast(code.CreateAnd(code.CreateBitCast(elements, mask->getType()), mask), elements->getType());
}

}  // namespace

std::optional<std::int64_t> constant_step(const ir::Value* positions, const Size& size) {
  if (positions->node == nullptr || positions->node->op != Op::constant || !size.is_fixed()) return std::nullopt;
  const ir::Array& array = positions->node->constant;
  const std::span all(array.as<std::int64_t>(), static_cast<std::size_t>(array.size()));
  const auto is_inside = [&](std::int64_t each) { return each >= 0 && each < size.fixed(); };
  if (all.size() < 2 || !std::ranges::all_of(all, is_inside)) return std::nullopt;
  const std::int64_t step = all[1] - all[0];
  const auto differs = [&](std::int64_t a, std::int64_t b) { return b - a != step; };
  return std::ranges::adjacent_find(all, differs) == all.end() ? std::optional(step) : std::nullopt;
}

Elements Elements::moved_to(Code& code, Addresses& addresses) const {
  const auto counterpart = [&](llvm::Value* parameter) {
    return code.function().getArg(llvm::cast<llvm::Argument>(parameter)->getArgNo());
  };
  for (const auto& [buffer, address] : addresses_) addresses[buffer] = counterpart(address);
  Elements moved(code, plan_, addresses);
  for (const auto& [value, elements] : bound_) moved.bind(value, counterpart(elements));
  moved.replacements_ = replacements_;
  moved.has_no_repeats_ = has_no_repeats_;
  moved.symbols_ = symbols_;
  for (const ir::Value* symbol : symbols_) code.bind(symbol, moved.read(symbol, 0));
  return moved;
}

llvm::Value* Elements::address(std::size_t buffer) const {
  llvm::Value* entry = addresses_.at(buffer);
  auto* variable = llvm::dyn_cast<llvm::AllocaInst>(entry);
  const bool moves = plan_.buffers[buffer].trades_places || plan_.buffers[buffer].storage == plan::Storage::view;
  return moves && variable != nullptr ? code_.load(variable) : entry;
}

llvm::Value* Elements::address(const ir::Value* value) const {
  return plan_.in_slot(value) ? slot_data(code_, home(value)) : home(value);
}

void Elements::take_sizes(const plan::Expression& expression) {
  symbols_ = expression.symbols;
  for (const ir::Value* symbol : symbols_) code_.bind(symbol, read(symbol, 0));
  for (const ir::Node* node : expression.nodes) {
    for (const auto& [a, b] : plan_[node->result()].equal_sizes) unify(unified(a), unified(b));
  }
}

llvm::Value* Elements::repeats_nothing(const plan::Expression& expression) {
  llvm::Value* all = nullptr;
  for (const ir::Node* node : expression.nodes) {
    if (!may_repeat(*node)) continue;
    const Size own = shape(node->operands[0])[node->attributes.axis];
    llvm::Value* agrees = code_.CreateICmpEQ(code_.size(own), code_.size(count(node->operands[1])));
    all = all != nullptr ? code_.CreateAnd(all, agrees) : agrees;
  }
  return all;
}

void Elements::assume_no_repeats(const plan::Expression& expression) {
  has_no_repeats_ = true;
  for (const ir::Node* node : expression.nodes) {
    if (may_repeat(*node)) unify(count(node->operands[1]), shape(node->operands[0])[node->attributes.axis]);
  }
}

bool Elements::only_reshapes(const ir::Node& node) const {
  return node.op == Op::reshape || (has_no_repeats_ && may_repeat(node));
}

/// No symbol may be cancelled from both, since it could be 0. Sizes that stay apart only cost a division at run time.
void Elements::unify(const Size& a, const Size& b) {
  const std::int64_t common = std::gcd(a.factor(), b.factor());
  const Size left = a.over(common).value(), right = b.over(common).value();
  for (const auto& [replaced, other] : {std::pair(right, left), std::pair(left, right)}) {
    const ir::Value* symbol = replaced.as_symbol();
    if (symbol != nullptr && !other.over(replaced)) return void(replacements_.emplace_back(symbol, other));
  }
}

Size Elements::unified(Size size) const {
  for (const auto& [symbol, replacement] : replacements_) size = size.with(symbol, replacement);
  return size;
}

Sizes Elements::shape(const ir::Value* value) const {
  Sizes sizes = plan_.shape(value);
  for (Size& size : sizes) size = unified(std::move(size));
  return sizes;
}

llvm::Value* Elements::read(const ir::Value* value, const Index& index) {
  const Size size = count(value);
  if (size == 0) return llvm::Constant::getNullValue(code_.value_type(value->type.dtype));
  if (llvm::Value* bound = bound_.lookup(value)) return bound;
  const Index at = size == 1 ? Index(0) : index;
  if (value->node != nullptr && value->node->op == Op::constant && at.is_constant() && at.offsets().size() == 1) {
    return literal(code_, value->node->constant, at.offsets()[0]);
  }
  if (plan_.is_fused(value)) return compute(*value->node, at);
  return load_elements(code_, value->type.dtype, address(value), at);
}

void Elements::write(const ir::Value* value, const Index& index, llvm::Value* elements) {
  store_elements(code_, value->type.dtype, address(value), index, elements);
}

Index Elements::read_position(const ir::Value* positions, const Index& index, const Size& size) {
  if (const auto step = constant_step(positions, size)) {
    return index * *step + *positions->node->constant.as<std::int64_t>();
  }
  const ir::Value* given = plan::unwrapped_index(positions);
  const auto is_in_registers = [&] { return plan::is_tiny(given) && addresses_.contains(plan_[given].buffer); };
  // A single index has a check of its own, which proves its clamp.
  if (given == nullptr || count(positions) == 1 || !size.is_fixed() ||
      !(plan_.is_fused(positions) || is_in_registers())) {
    return Index::clamped(code_, read(positions, index), size - 1);
  }
  // Nearly all indices are positions as they are, and a branch keeps the load from waiting for the wrap and the clamp.
  llvm::AllocaInst* position = code_.variable(read(given, index));
  const int lanes = lanes_of(position->getAllocatedType());
  llvm::Value* is_outside = code_.CreateICmpUGE(code_.load(position), code_.spread(code_.size(size), lanes));
  code_.rarely(lanes > 1 ? code_.CreateOrReduce(is_outside) : is_outside, [&] {
    // Wrapping it again here leaves the stored positions of a tiny tensor unused.
    llvm::Value* own = code_.load(position);
    llvm::Value* shift = code_.spread(code_.integer(plan::wrap_of(positions)), lanes);
    llvm::Value* wrapped = code_.CreateSelect(code_.CreateIsNeg(own), code_.CreateAdd(own, shift), own);
    code_.CreateStore(code_.spread(Index::clamped(code_, wrapped, size - 1).emit(code_), lanes), position);
    code_.CreateIntrinsic(llvm::Intrinsic::sideeffect, {}, {});
  });
  return Index::variable(code_.load(position), 0, size - 1);
}

llvm::Value* Elements::read_clamped(const ir::Value* value, const Index& first, const Index& position, const Size& size,
                                    const Size& stride) {
  const auto read_at = [&](const Index& inside) { return read(value, first + inside * stride); };
  const auto read_each_lane = [&] { return read_at(Index::clamped(code_, position.emit(code_), size - 1)); };
  if (position.is_within(size - 1)) return read_at(position);
  // The loops over a fixed size keep its borders apart. Those over an open one cannot.
  if (size.is_fixed() || position.is_scattered() || position.offsets().size() == 1 || choices_ == kMostNestedChoices) {
    return read_each_lane();
  }
  const llvm::SaveAndRestore nested(choices_, choices_ + 1);
  const auto [is_inside, inside] = position.test_within(code_, size - 1);
  return code_.choose(is_inside, [&] { return read_at(inside); }, read_each_lane);
}

llvm::Value* Elements::read_if_any(const ir::Value* value, llvm::function_ref<llvm::Value*()> reader) {
  if (count(value).is_fixed()) return reader();
  return code_.choose(code_.CreateIsNotNull(code_.size(count(value))), reader,
                      [&] { return llvm::Constant::getNullValue(code_.value_type(value->type.dtype)); });
}

Index Elements::window_start(const ir::Node& node) {
  const bool reads = node.op == Op::slice;
  const Sizes whole = shape(reads ? node.operands[0] : node.result());
  const Sizes window = shape(reads ? node.result() : node.operands[1]);
  const Sizes strides = strides_of(whole);
  Index start;
  for (std::size_t axis = 0; axis < whole.size(); ++axis) {
    start =
        start + read_position(node.operands[(reads ? 1 : 2) + axis], 0, whole[axis] - window[axis] + 1) * strides[axis];
  }
  return start;
}

llvm::Value* Elements::compute(const ir::Node& node, const Index& index) {
  if (ir::is_elementwise(node.op)) return compute_elementwise(node, index);
  if (node.op == Op::concat) return compute_concat(node, index);
  if (node.op == Op::iota) return emit_cast(code_, i64, node.result()->type.dtype, index.emit(code_));
  const ir::Value* source = node.operands[0];
  if (node.op == Op::size) {
    const auto axis = static_cast<std::size_t>(node.attributes.axis);
    return plan_.in_slot(source) ? slot_size(code_, home(source), axis) : code_.integer(source->type.shape[axis]);
  }
  if (only_reshapes(node) || plan::is_empty(source)) return read(source, index);
  if (node.op == Op::pad) return read_if_any(source, [&] { return compute_pad(node, index); });
  if (node.op == Op::gather || node.op == Op::gather_along) {
    return read_if_any(source, [&] { return compute_gather(node, index); });
  }
  Index first;
  if (node.op == Op::slice) first = window_start(node);
  if (node.op == Op::flip) {
    const Sizes sizes = shape(source);
    first = Index::of(code_, sizes[node.attributes.axis] - 1) * strides_of(sizes)[node.attributes.axis];
  }
  return read(source, first + layout_of(node, 0).apply(code_, index));
}

llvm::Value* Elements::read_operand(const ir::Node& node, std::size_t operand, const Index& index) {
  return read(node.operands[operand], layout_of(node, operand).apply(code_, index));
}

llvm::Value* Elements::compute_elementwise(const ir::Node& node, const Index& index) {
  llvm::SmallVector<llvm::Value*, 3> operands;
  for (std::size_t operand = 0; operand < node.operands.size(); ++operand) {
    operands.push_back(plan::repeats_first_operand(node, operand) ? operands[0] : read_operand(node, operand, index));
  }
  return emit_elementwise(code_, node, operands);
}

/// Reads the nearest real element and then discards it, which needs no branch.
llvm::Value* Elements::compute_pad(const ir::Node& node, const Index& index) {
  const Sizes padded = shape(node.result()), inner = shape(node.operands[0]), strides = strides_of(inner);
  llvm::SmallVector<llvm::Value*, 2> conditions;
  Index first;
  Index column;
  Index rest = index;
  for (std::size_t axis = inner.size(); axis-- > 0;) {
    Index coordinate = rest;
    if (axis > 0) std::tie(rest, coordinate) = coordinate.divide(code_, padded[axis]);
    coordinate = coordinate + -node.attributes.axes[axis];
    if (coordinate.is_outside(inner[axis] - 1)) {
      return llvm::Constant::getNullValue(code_.value_type(node.result()->type.dtype));
    }
    const bool may_be_outside = padded[axis] != inner[axis] && !coordinate.is_within(inner[axis] - 1);
    if (may_be_outside) {
      llvm::Value* wanted = coordinate.emit(code_);
      conditions.push_back(code_.CreateICmpULT(wanted, code_.spread(code_.size(inner[axis]), lanes_of(wanted))));
      if (axis + 1 == inner.size()) column = std::exchange(coordinate, 0);
      if (axis + 1 < inner.size()) coordinate = Index::clamped(code_, wanted, inner[axis] - 1);
    }
    first = first + coordinate * strides[axis];
  }
  llvm::Value* elements = read_clamped(node.operands[0], first, column, inner.empty() ? 1 : inner.back(), 1);
  for (llvm::Value* inside : conditions) elements = keep_where(code_, inside, elements);
  return elements;
}

/// The choice is between addresses, so a loop along a row makes it once.
llvm::Value* Elements::compute_concat(const ir::Node& node, const Index& index) {
  const auto axis = static_cast<std::size_t>(node.attributes.axis);
  const DType dtype = node.result()->type.dtype;
  const Sizes whole = shape(node.result());
  const Size inner = strides_of(whole)[axis];
  const auto [row, column] = index.divide(code_, inner);
  const auto [outer, position] =
      count(node.result()) != whole[axis] * inner ? row.divide(code_, whole[axis]) : std::pair(Index(), row);
  llvm::Value* wanted = position.emit(code_);
  const int lanes = lanes_of(row.emit(code_));
  llvm::Value* chosen = nullptr;
  std::int64_t start = 0;
  for (const ir::Value* part : node.operands) {
    const std::int64_t length = part->type.shape[axis];
    llvm::Value* offset = ((outer * length + position + -start) * inner).emit(code_);
    llvm::Value* own = code_.CreateGEP(code_.memory_type(dtype), address(part), code_.spread(offset, lanes));
    llvm::Value* is_reached = code_.CreateICmpSGE(wanted, code_.spread(code_.integer(start), lanes_of(wanted)));
    chosen = chosen != nullptr ? code_.CreateSelect(is_reached, own, chosen) : own;
    start += length;
  }
  if (lanes == 1) return load_elements(code_, dtype, chosen, column);
  return load_elements(code_, dtype, chosen, Index::variable(code_.spread(column.emit(code_), lanes), 0, inner - 1));
}

/// Loading each index by itself is quicker than taking a vector of them apart, and on many CPUs than their own gather.
llvm::Value* Elements::look_up_by_lanes(const ir::Node& node, const Index& index) {
  const ir::Value *table = node.operands[0], *positions = node.operands[1], *given = plan::unwrapped_index(positions);
  const auto lanes = static_cast<int>(index.offsets().size());
  if (given == nullptr || !plan_.is_fused(positions) || lanes == 1 || index.is_scattered()) return nullptr;
  if (plan_.is_fused(given) && given->node->op == Op::cast) given = given->node->operands[0];
  if (table->type.shape.size() != 1 || plan::is_open(table) || !plan_.is_stored(table) || !plan_.is_stored(given) ||
      (given->type.dtype != i32 && given->type.dtype != i64) || !std::in_range<std::int32_t>(plan::elements(table))) {
    return nullptr;
  }
  const std::int64_t size = plan::elements(table);
  llvm::Value* all = read(given, index);
  llvm::Value* is_outside =
      code_.CreateOrReduce(code_.CreateICmpUGE(all, llvm::ConstantInt::get(all->getType(), size)));
  const auto in_lanes = [&] { return read(table, Index::clamped(code_, read(positions, index), size - 1)); };
  return code_.choose(is_outside, in_lanes, [&] {
    llvm::Value* found = llvm::PoisonValue::get(with_lanes(code_.value_type(table->type.dtype), lanes));
    for (int lane = 0; lane < lanes; ++lane) {
      llvm::Value* position = code_.CreateZExt(read(given, index.lane(lane)), code_.getInt64Ty());
      found = code_.CreateInsertElement(found, read(table, Index::variable(position, 0, size - 1)), lane);
    }
    return found;
  });
}

llvm::Value* Elements::compute_gather(const ir::Node& node, const Index& index) {
  if (llvm::Value* found = look_up_by_lanes(node, index)) return found;
  const ir::Value* source = node.operands[0];
  const ir::Value* positions = node.operands[1];
  const auto axis = static_cast<std::size_t>(node.attributes.axis);
  const Size size = shape(source)[axis], inner = strides_of(shape(source))[axis];
  const Size picks = node.op == Op::gather ? count(positions) : shape(positions)[axis];
  const auto [row, column] = index.divide(code_, inner);
  const auto [outer, pick] = count(source) != size * inner ? row.divide(code_, picks) : std::pair(Index(), row);
  const Index first = outer * (size * inner) + column;
  if (plan::gathers_in_order(node)) return read_clamped(source, first, pick, size, inner);
  return read(source, first + read_position(positions, node.op == Op::gather ? pick : index, size) * inner);
}

}  // namespace graph::backends::jit
