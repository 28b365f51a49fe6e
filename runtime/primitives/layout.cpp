// Primitives that arrange elements in a way that is fixed by their attributes.
#include <utility>
#include <vector>

#include "kernels/domain.h"
#include "kernels/strided.h"
#include "primitives/batching.h"
#include "primitives/jvp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

Operand window(const Operand& x, const Dims& starts, const Dims& extent) {
  std::vector<Operand> operands{x};
  for (const Dim start : starts) operands.push_back(value_of(start));
  return apply_shaped(Op::slice, operands, extent);
}

void broadcast_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return g; });
}

void reshape_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] {
    // Moved on, so that an indexed write further back is undone in place.
    if (shape(g) == s.type(0).shape) return std::move(g);
    return apply_shaped(Op::reshape, {&g, 1}, s.type(0).shape);
  });
}

void transpose_vjp(VjpContext& s, Operand g) {
  Shape inverse = s.attributes.axes;
  for (std::size_t axis = 0; axis < inverse.size(); ++axis)
    inverse[s.attributes.axes[axis]] = static_cast<std::int64_t>(axis);
  s.add(0, [&] { return transpose(g, inverse); });
}

void flip_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return along(Op::flip, g, s.attributes.axis); });
}

void pad_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return window(g, s.attributes.axes, s.type(0).shape); });
}

void concat_vjp(VjpContext& s, Operand g) {
  Dims starts = Shape(std::vector<int>(rank(g)));
  for (std::size_t part = 0; part < s.count(); ++part) {
    s.add(part, [&] { return window(g, starts, s.type(part).shape); });
    starts[s.attributes.axis] = combined(Op::add, starts[s.attributes.axis], s.type(part).shape[s.attributes.axis]);
  }
}

void resize_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return resize(g, s.type(0).shape); });
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::batching {
namespace {

using namespace ops;

std::vector<Operand> batch_size(const BatchContext& c) {
  return {broadcast(value_of(c.item_shape(0)[static_cast<std::size_t>(c.attributes.axis)]), {c.items})};
}

std::vector<Operand> batch_broadcast(const BatchContext& c) {
  return {broadcast(c.aligned(0, c.shape.size()), c.with_items(c.shape))};
}

/// The items' axis is one more that keeps its size, with no padding before it.
std::vector<Operand> batch_shaped(const BatchContext& c) {
  Operand x = c.operands[0];
  const Shape before = c.op == Op::pad ? detail::joined(Shape{0}, c.attributes.axes) : Shape{};
  return {apply_shaped(c.op, {&x, 1}, c.with_items(c.shape), {.axes = before})};
}

std::vector<Operand> batch_transpose(const BatchContext& c) {
  Shape axes{0};
  for (const std::int64_t axis : c.attributes.axes) axes.push_back(axis + 1);
  return {transpose(c.operands[0], axes)};
}

}  // namespace
}  // namespace graph::batching

namespace graph::kernels {
namespace {

Type infer_size(const Use& use) {
  use.require_operands(1);
  use.require_axis();
  return {i64, {}};
}

Array size(std::span<Array> operands, const Attributes& attributes, const Type&) {
  return Array::scalar(operands[0].shape()[static_cast<std::size_t>(attributes.axis)]);
}

Type infer_iota(const Use& use) {
  use.require_operands(0);
  use.require(use.attributes.shape.size() == 1, "a shape of one dimension");
  return {use.attributes.dtype, use.attributes.shape};
}

Array iota(std::span<Array>, const Attributes&, const Type& result) {
  Array output(result.dtype, result.shape);
  detail::with_dtype(result.dtype, [&]<class T>(T) {
    T* out = output.as_mutable<T>();
    for (std::int64_t i = 0, count = result.shape[0]; i < count; ++i) out[i] = static_cast<T>(i);
  });
  return output;
}

/// The one operand's dtype in the `shape` attribute.
Type reshaped_operand(const Use& use) {
  use.require_operands(1);
  use.require_valid(use.attributes.shape);
  return {use.operands[0].dtype, use.attributes.shape};
}

Type infer_broadcast(const Use& use) {
  const Type result = reshaped_operand(use);
  use.require(detail::broadcasts_to(use.operands[0].shape, result.shape), "a shape that the operand broadcasts to");
  return result;
}

Dims broadcast_sizes(SizeUse& use) { return use.broadcast(use.shape, use.operands[0]); }

Array broadcast(std::span<Array> operands, const Attributes&, const Type& result) {
  return extract_box(result.shape, operands[0], {broadcast_strides(operands[0].shape(), result.shape.size())});
}

Type infer_reshape(const Use& use) {
  const Type result = reshaped_operand(use);
  const Shape& from = use.operands[0].shape;
  use.require(is_open(from) || is_open(result) || result.shape.elements() == from.elements(),
              "a shape with as many elements");
  return result;
}

Dims reshape_sizes(SizeUse& use) {
  use.assume_as_many_elements(use.shape, use.operands[0]);
  return use.shape;
}

Array reshape(std::span<Array> operands, const Attributes&, const Type& result) {
  return operands[0].view(result.shape);
}

Type infer_transpose(const Use& use) {
  use.require_operands(1);
  const Type& x = use.operands[0];
  use.require(detail::is_permutation(use.attributes.axes, x.shape.size()), "a permutation of the axes");
  Type result{x.dtype, {}};
  for (const std::int64_t axis : use.attributes.axes) result.shape.push_back(x.shape[static_cast<std::size_t>(axis)]);
  return result;
}

Dims transpose_sizes(SizeUse& use) {
  Dims result;
  for (const std::int64_t axis : use.attributes.axes) result.push_back(use.operands[0][static_cast<std::size_t>(axis)]);
  return result;
}

Array transpose(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  const Strides own = row_major_strides(operands[0].shape());
  Layout from;
  for (std::size_t axis = 0; axis < result.shape.size(); ++axis) {
    from.strides[axis] = own[static_cast<std::size_t>(attributes.axes[axis])];
  }
  return extract_box(result.shape, operands[0], from);
}

Type infer_flip(const Use& use) {
  use.require_operands(1);
  use.require_axis();
  return use.operands[0];
}

Array flip(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  const auto axis = static_cast<std::size_t>(attributes.axis);
  Layout from{row_major_strides(result.shape)};
  from.offset = (result.shape[axis] - 1) * from.strides[axis];
  from.strides[axis] = -from.strides[axis];
  return extract_box(result.shape, operands[0], from);
}

Type infer_pad(const Use& use) {
  const Type result = reshaped_operand(use);
  const Shape &inner = use.operands[0].shape, &before = use.attributes.axes;
  use.require(result.shape.size() == inner.size() && before.size() == inner.size(), "a size and a width per axis");
  for (std::size_t axis = 0; axis < inner.size(); ++axis) {
    const bool is_unknown = is_open(inner[axis]) || is_open(result.shape[axis]);
    use.require(before[axis] >= 0 && (is_unknown || before[axis] <= result.shape[axis] - inner[axis]),
                "room for the operand");
  }
  return result;
}

Dims pad_sizes(SizeUse& use) {
  for (std::size_t axis = 0; axis < use.shape.size(); ++axis) {
    use.within(use.operands[0][axis], use.shape[axis], use.attributes.axes[axis]);
  }
  return use.shape;
}

Array pad(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  Array output = zeroed_array(result.dtype, result.shape);
  Layout to{row_major_strides(result.shape)};
  for (std::size_t axis = 0; axis < result.shape.size(); ++axis) to.offset += attributes.axes[axis] * to.strides[axis];
  const Shape& box = operands[0].shape();
  copy_box(box, operands[0], {row_major_strides(box)}, output, to);
  return output;
}

Type infer_concat(const Use& use) {
  const std::size_t axis = use.require_axis();
  const Shape across = detail::with_dimension(use.operands[0].shape, axis, 0);
  Type result{use.require_dtype(kAnyDType), across};
  for (const Type& part : use.operands) {
    use.require(part.shape.size() == across.size() && detail::with_dimension(part.shape, axis, 0) == across,
                "shapes that agree on the other axes");
    std::int64_t& total = result.shape[axis];
    total = is_open(total) || is_open(part.shape[axis]) ? ir::kOpen : total + part.shape[axis];
  }
  return result;
}

Dims concat_sizes(SizeUse& use) {
  Dims result = use.operands[0];
  for (const Dims& part : std::span(use.operands).subspan(1)) {
    result[use.axis()] = use.sum(result[use.axis()], part[use.axis()]);
    result = use.meet(result, detail::with_dimension(part, use.axis(), result[use.axis()]));
  }
  return result;
}

Array concat(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  const auto axis = static_cast<std::size_t>(attributes.axis);
  Array output(result.dtype, result.shape);
  if (AroundAxis(result.shape, attributes.axis).outer == 1) {
    char* next = output.as_mutable<char>();
    for (const Array& part : operands) next = std::copy_n(part.as<char>(), part.bytes(), next);
    return output;
  }
  Layout to{row_major_strides(result.shape)};
  for (const Array& part : operands) {
    copy_box(part.shape(), part, {row_major_strides(part.shape())}, output, to);
    to.offset += part.shape()[axis] * to.strides[axis];
  }
  return output;
}

Type infer_resize(const Use& use) {
  const Type result = reshaped_operand(use);
  use.require(result.shape.size() == use.operands[0].shape.size(), "a size per axis");
  return result;
}

Array resize(std::span<Array> operands, const Attributes&, const Type& result) {
  const Shape& from = operands[0].shape();
  if (from == result.shape) return std::move(operands[0]);
  Shape kept = from;
  for (std::size_t axis = 0; axis < kept.size(); ++axis) kept[axis] = std::min(from[axis], result.shape[axis]);
  Array output = zeroed_array(result.dtype, result.shape);
  copy_box(kept, operands[0], {row_major_strides(from)}, output, {row_major_strides(result.shape)});
  return output;
}

const OpFamily kLayoutOps{
    {.op = Op::size,
     .name = "size",
     .kind = Kind::view,
     .attributes = {.axis = true},
     .cost = 0,
     .takes_narrow_dtypes = true,
     .type_rule = infer_size,
     .evaluate = size,
     .vjp = kZeroGradient,
     .batch = batching::batch_size},
    {.op = Op::iota,
     .name = "iota",
     .kind = Kind::view,
     .attributes = {.dtype = true, .shape = true},
     .cost = 0,
     .type_rule = infer_iota,
     .size_rule = ir::sizes_of_attribute,
     .evaluate = iota,
     .vjp = kZeroGradient},
    {.op = Op::broadcast,
     .name = "broadcast",
     .kind = Kind::view,
     .attributes = {.shape = true},
     .cost = 0,
     .takes_narrow_dtypes = true,
     .type_rule = infer_broadcast,
     .size_rule = broadcast_sizes,
     .evaluate = broadcast,
     .vjp = {Reads::nothing, autodiff::broadcast_vjp},
     .jvp = autodiff::linear_jvp,
     .batch = batching::batch_broadcast},
    {.op = Op::reshape,
     .name = "reshape",
     .kind = Kind::view,
     .attributes = {.shape = true},
     .cost = 0,
     .takes_narrow_dtypes = true,
     .type_rule = infer_reshape,
     .size_rule = reshape_sizes,
     .evaluate = reshape,
     .vjp = {Reads::nothing, autodiff::reshape_vjp},
     .jvp = autodiff::linear_jvp,
     .batch = batching::batch_shaped},
    {.op = Op::transpose,
     .name = "transpose",
     .kind = Kind::view,
     .attributes = {.axes = "axes"},
     .cost = 0,
     .takes_narrow_dtypes = true,
     .type_rule = infer_transpose,
     .size_rule = transpose_sizes,
     .evaluate = transpose,
     .vjp = {Reads::nothing, autodiff::transpose_vjp},
     .jvp = autodiff::linear_jvp,
     .batch = batching::batch_transpose},
    {.op = Op::flip,
     .name = "flip",
     .kind = Kind::view,
     .attributes = {.axis = true},
     .cost = 0,
     .takes_narrow_dtypes = true,
     .type_rule = infer_flip,
     .size_rule = ir::sizes_of_operand,
     .evaluate = flip,
     .vjp = {Reads::nothing, autodiff::flip_vjp},
     .jvp = autodiff::linear_jvp,
     .batch = batching::along_next_axis},
    {.op = Op::pad,
     .name = "pad",
     .kind = Kind::view,
     .attributes = {.shape = true, .axes = "before"},
     .takes_narrow_dtypes = true,
     .type_rule = infer_pad,
     .size_rule = pad_sizes,
     .evaluate = pad,
     .vjp = {Reads::nothing, autodiff::pad_vjp},
     .jvp = autodiff::linear_jvp,
     .batch = batching::batch_shaped},
    {.op = Op::concat,
     .name = "concat",
     .kind = Kind::whole_tensor,
     .attributes = {.axis = true},
     .takes_narrow_dtypes = true,
     .type_rule = infer_concat,
     .size_rule = concat_sizes,
     .evaluate = concat,
     .vjp = {Reads::nothing, autodiff::concat_vjp},
     .jvp = autodiff::linear_jvp,
     .batch = batching::along_next_axis},
    {.op = Op::resize,
     .name = "resize",
     .kind = Kind::whole_tensor,
     .attributes = {.shape = true},
     .takes_narrow_dtypes = true,
     .type_rule = infer_resize,
     .size_rule = ir::sizes_of_attribute,
     .evaluate = resize,
     .vjp = {Reads::nothing, autodiff::resize_vjp},
     .jvp = autodiff::linear_jvp,
     .batch = batching::batch_shaped},
};

}  // namespace
}  // namespace graph::kernels
