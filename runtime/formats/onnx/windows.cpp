#include "formats/onnx/windows.h"

#include <limits>

#include "primitives/nn/convolution.h"
#include "primitives/nn/pooling.h"

namespace graph::onnx {
namespace {

using detail::dimensions;
using detail::joined;

/// The widths at the start and then at the end of each axis, if the node is a convolution that can do its padding.
std::optional<Shape> own_padding(const ir::Node& node) {
  if (ops::conv_part_of(node.op) != ops::kConvOutput) return std::nullopt;
  const ir::Node* const pad = node.operands[0]->node;
  if (pad == nullptr || pad->op != ir::Op::pad) return std::nullopt;
  const Shape &inner = pad->operands[0]->type.shape, &outer = pad->result()->type.shape, &before = pad->attributes.axes;
  // Padding would make an open number of images a sum.
  const ir::Node* const images = ir::is_open(outer[0]) ? pad->operands[1]->node : nullptr;
  const bool keeps_images =
      ir::is_open(outer[0]) ? images != nullptr && images->op == ir::Op::size : inner[0] == outer[0];
  if (!keeps_images || inner[1] != outer[1] || ir::is_open(dimensions(inner, 1, inner.size())) ||
      ir::is_open(dimensions(outer, 1, outer.size())))
    return std::nullopt;
  Shape widths = dimensions(before, 2, before.size());
  for (std::size_t axis = 2; axis < inner.size(); ++axis) widths.push_back(outer[axis] - inner[axis] - before[axis]);
  return widths;
}

class Convolution {
 public:
  Convolution(Builder& builder, const Use& use)
      : b_(builder),
        use_(use),
        result_(use.node.result()->type.shape),
        axes_(result_.size() - 2),
        strides_(dimensions(use.node.attributes.axes, 0, axes_)),
        dilations_(dimensions(use.node.attributes.axes, axes_, 2 * axes_)) {}

  Name output() {
    Attributes all = settings(groups(use_.shape(0), use_.shape(1)), strides_, dilations_);
    if (const std::optional<Shape> padding = own_padding(use_.node)) all.push_back(attribute("pads", *padding));
    return b_("Conv", {use_.operands[0], use_.operands[1]}, all);
  }

  /// What no window reaches stays zero.
  Name input() {
    const Shape &w = use_.shape(0), &y = use_.shape(1);
    Name reached =
        b_("ConvTranspose", {use_.operands[1], use_.operands[0]}, settings(groups(result_, w), strides_, dilations_));
    bool is_whole = true;
    for (std::size_t i = 2; i < result_.size(); ++i) {
      is_whole = is_whole && !ir::is_open(Shape{result_[i], w[i], y[i]}) &&
                 result_[i] == (y[i] - 1) * strides_[i - 2] + (w[i] - 1) * dilations_[i - 2] + 1;
    }
    if (is_whole) return reached;
    const Name rest = b_("Sub", {shape_attribute(b_, use_), b_("Shape", {reached})});
    return b_("Pad", {reached, b_("Concat", {origin(), rest}, {attribute("axis", 0)})});
  }

  /// It is a convolution too, in which images and channels change places, and so do strides and dilations.
  Name weights() {
    const std::int64_t count = groups(use_.shape(0), result_), inputs = result_[1];
    const auto swapped = [&](const Name& x, const Shape& front, std::size_t rank) {
      Shape order = front;
      while (order.size() < rank) order.push_back(std::ssize(order));
      return b_("Transpose", {x}, {attribute("perm", order)});
    };
    const Name& x = use_.operands[0];
    const auto with_front = [&](const Name& tensor, const Shape& front) {
      return b_("Reshape", {tensor, b_("Concat", {b_.integers(front), b_("Shape", {x}, {attribute("start", 2)})},
                                       {attribute("axis", 0)})});
    };
    const Name images = with_front(swapped(with_front(x, {-1, count, inputs}), {2, 1, 0}, axes_ + 3), {inputs, -1});
    const Name all =
        b_("Conv", {images, swapped(use_.operands[1], {1, 0}, axes_ + 2)}, settings(count, dilations_, strides_));
    return b_("Slice", {swapped(all, {1, 0}, axes_ + 2), origin(), shape_attribute(b_, use_)});
  }

 private:
  std::int64_t groups(const Shape& x, const Shape& w) const {
    if (ir::is_open(Shape{x[1], w[1]}) || w[1] == 0) refuse(use_.node, "a conv whose number of channels is open or 0");
    return x[1] / w[1];
  }
  static Attributes settings(std::int64_t groups, const Shape& strides, const Shape& dilations) {
    return {attribute("group", groups), attribute("strides", strides), attribute("dilations", dilations)};
  }
  Name origin() { return b_.integers(Shape(std::vector(result_.size(), 0))); }

  Builder& b_;
  const Use& use_;
  const Shape& result_;
  std::size_t axes_;
  Shape strides_, dilations_;
};

/// ONNX leaves open what NaN does, and runtimes start from the lowest finite number. So a second pool finds the windows
/// that hold NaN, or nothing but minus infinity.
Name max_pool(Builder& b, const Use& use) {
  const ir::Attributes& own = use.node.attributes;
  const std::size_t axes = own.shape.size();
  const Shape padding = dimensions(own.axes, axes, 2 * axes);
  const auto pooled = [&](const Name& x, std::size_t result) {
    return b.add_many("MaxPool", {x}, result + 1,
                      {attribute("kernel_shape", own.shape), attribute("strides", dimensions(own.axes, 0, axes)),
                       attribute("pads", joined(padding, padding))})[result];
  };
  const DType dtype = use.dtype();
  const Name& x = use.operands[0];
  const std::size_t wanted = use.node.op == ops::max_pool_op() ? 0 : 1;
  if (!is_floating(dtype)) {
    if (dtype_size(dtype) == 8) refuse(use.node, "a max_pool of 64-bit integers");
    return b.cast(pooled(b.cast(x, f64), wanted), use.node.result()->type.dtype);
  }
  const auto number = [&](double value) { return b.scalar(value, dtype); };
  const Name lowest = number(-std::numeric_limits<double>::infinity());
  const Name kinds = b("Where", {b("IsNaN", {x}), number(2), b.cast(b("Greater", {x, lowest}), dtype)});
  const Name kind = pooled(kinds, 0);
  const Name special =
      wanted == 1
          ? pooled(kinds, 1)
          : b("Where", {b("Equal", {kind, number(0)}), lowest, number(std::numeric_limits<double>::quiet_NaN())});
  return b("Where", {b("Equal", {kind, number(1)}), pooled(x, wanted), special});
}

}  // namespace

Name add_windows(Builder& b, const Use& use) {
  const std::optional<ops::ConvPart> part = ops::conv_part_of(use.node.op);
  if (!part) return max_pool(b, use);
  Convolution convolution(b, use);
  return part == ops::kConvOutput  ? convolution.output()
         : part == ops::kConvInput ? convolution.input()
                                   : convolution.weights();
}

std::vector<ir::Value*> operands_to_export(const ir::Node& node) {
  std::vector<ir::Value*> operands = node.operands;
  if (own_padding(node)) operands[0] = operands[0]->node->operands[0];
  return operands;
}

}  // namespace graph::onnx
