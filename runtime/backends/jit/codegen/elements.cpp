#include "backends/jit/codegen/elements.h"

#include <algorithm>
#include <type_traits>

#include "backends/jit/codegen/access.h"
#include "backends/jit/codegen/elementwise.h"
#include "backends/jit/codegen/layout.h"
#include "backends/jit/codegen/slots.h"
#include "ir/sizes.h"
#include "plan/expression.h"

namespace graph::backends::jit {
namespace {

using ir::Op;

llvm::Constant* literal(Code& code, const ir::Array& array, std::int64_t offset) {
  return detail::with_dtype(array.dtype(), [&]<class T>(T) -> llvm::Constant* {
    const T element = array.as<T>()[offset];
    if constexpr (std::is_floating_point_v<T>) {
      return llvm::ConstantFP::get(code.getContext(), llvm::APFloat(element));
    } else if constexpr (detail::NarrowStorage<T>) {
      return llvm::ConstantInt::get(code.value_type(array.dtype()), element.bits);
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

Elements Elements::moved_to(Code& code, Addresses& addresses) const {
  const auto counterpart = [&](llvm::Value* parameter) {
    return code.function().getArg(llvm::cast<llvm::Argument>(parameter)->getArgNo());
  };
  for (const auto& [buffer, address] : addresses_) addresses[buffer] = counterpart(address);
  Elements moved(code, plan_, addresses);
  for (const auto& [value, elements] : bound_) moved.bind(value, counterpart(elements));
  return moved;
}

llvm::Value* Elements::address(std::size_t buffer) const {
  llvm::Value* entry = addresses_.at(buffer);
  auto* variable = llvm::dyn_cast<llvm::AllocaInst>(entry);
  const bool moves = plan_.buffers[buffer].trades_places || plan_.buffers[buffer].storage == plan::Storage::view;
  return moves && variable != nullptr ? code_.load(variable) : entry;
}

llvm::Value* Elements::address(const ir::Value* value) const {
  return plan_.is_open(value) ? slot_data(code_, home(value)) : home(value);
}

llvm::Value* Elements::rows(const ir::Value* value) {
  if (!plan_.is_open(value)) return code_.integer(value->type.shape.front());
  return plan_.is_fused(value) ? rows_of(*value->node) : slot_size(code_, home(value), 0);
}

llvm::Value* Elements::rows_of(const ir::Node& node) {
  if (ir::size_operands(node.attributes) > 0) return read(node.operands.back(), 0);
  if (node.op == Op::gather) return rows(node.operands[1]);
  return rows(*std::ranges::find_if(node.operands, [&](const ir::Value* operand) { return plan_.is_open(operand); }));
}

llvm::Value* Elements::read(const ir::Value* value, const Index& index) {
  const std::int64_t size = plan::elements(value);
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

Index Elements::read_position(const ir::Value* positions, const Index& index, std::int64_t size) {
  return Index::clamped(code_, read(positions, index), size - 1);
}

Index Elements::read_open_position(llvm::Value* position, const ir::Value* whole, llvm::Value* window_rows) {
  llvm::Value* last = code_.spread(code_.CreateNSWSub(rows(whole), window_rows), lanes_of(position));
  position = code_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, position, last);
  position =
      code_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, position, llvm::Constant::getNullValue(position->getType()));
  return Index::variable(position, 0, whole->type.shape.front() - 1);
}

Index Elements::window_start(const ir::Node& node) {
  const bool reads = node.op == Op::slice;
  const ir::Value* whole = reads ? node.operands[0] : node.result();
  const ir::Value* window = reads ? node.result() : node.operands[1];
  const Shape& shape = whole->type.shape;
  const Shape strides = strides_of(shape);
  Index start;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const ir::Value* given = node.operands[(reads ? 1 : 2) + axis];
    const bool is_open = axis == 0 && (plan_.is_open(whole) || plan_.is_open(window));
    const Index position = is_open ? read_open_position(read(given, 0), whole, rows(window))
                                   : read_position(given, 0, shape[axis] - window->type.shape[axis] + 1);
    start = start + position * strides[axis];
  }
  return start;
}

llvm::Value* Elements::compute(const ir::Node& node, const Index& index) {
  if (ir::is_elementwise(node.op)) return compute_elementwise(node, index);
  if (node.op == Op::iota) return emit_cast(code_, i64, node.result()->type.dtype, index.emit(code_));
  const ir::Value* source = node.operands[0];
  if (node.op == Op::size) {
    const auto axis = static_cast<std::size_t>(node.attributes.axis);
    return plan_.is_open(source) ? slot_size(code_, home(source), axis) : code_.integer(source->type.shape[axis]);
  }
  if (node.op == Op::reshape || plan::elements(source) == 0) return read(source, index);
  if (node.op == Op::pad) return compute_pad(node, index);
  if (node.op == Op::gather || node.op == Op::gather_along) return compute_gather(node, index);
  const Shape& shape = node.result()->type.shape;
  Index first;
  if (node.op == Op::slice) first = window_start(node);
  if (node.op == Op::flip) first = (shape[node.attributes.axis] - 1) * strides_of(shape)[node.attributes.axis];
  return read(source, first + Layout::of_operand(node, 0).apply(code_, index));
}

llvm::Value* Elements::read_operand(const ir::Node& node, std::size_t operand, const Index& index) {
  return read(node.operands[operand], Layout::of_operand(node, operand).apply(code_, index));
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
  const Shape& padded = node.result()->type.shape;
  const Shape& shape = node.operands[0]->type.shape;
  const Shape strides = strides_of(shape);
  llvm::SmallVector<llvm::Value*, 2> conditions;
  Index offset;
  Index rest = index;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    Index coordinate = rest;
    if (axis > 0) std::tie(rest, coordinate) = coordinate.divide(code_, padded[axis]);
    coordinate = coordinate + -node.attributes.axes[axis];
    if (padded[axis] != shape[axis] && !coordinate.is_within(shape[axis] - 1)) {
      llvm::Value* wanted = coordinate.emit(code_);
      conditions.push_back(code_.CreateICmpULT(wanted, llvm::ConstantInt::get(wanted->getType(), shape[axis])));
      coordinate = Index::clamped(code_, wanted, shape[axis] - 1);
    }
    offset = offset + coordinate * strides[axis];
  }
  llvm::Value* elements = read(node.operands[0], offset);
  for (llvm::Value* inside : conditions) elements = keep_where(code_, inside, elements);
  return elements;
}

llvm::Value* Elements::compute_gather(const ir::Node& node, const Index& index) {
  const ir::Value* source = node.operands[0];
  const ir::Value* positions = node.operands[1];
  const auto axis = static_cast<std::size_t>(node.attributes.axis);
  const std::int64_t size = source->type.shape[axis];
  const std::int64_t inner = strides_of(source->type.shape)[axis];
  const std::int64_t picks = node.op == Op::gather ? plan::elements(positions) : positions->type.shape[axis];
  const auto [row, column] = index.divide(code_, inner);
  const bool has_outer = plan::elements(source) > size * inner;
  const auto [outer, pick] = has_outer ? row.divide(code_, picks) : std::pair(Index(), row);
  const Index position = plan_.is_open(source) ? read_open_position(read(positions, pick), source, code_.integer(1))
                                               : read_position(positions, node.op == Op::gather ? pick : index, size);
  return read(source, (outer * size + position) * inner + column);
}

}  // namespace graph::backends::jit
