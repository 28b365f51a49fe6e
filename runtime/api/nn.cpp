// Convolution, pooling and activations.
#include "graph/nn.hpp"

#include <algorithm>
#include <numbers>

#include "graph/ops.hpp"
#include "kernels/windows.h"
#include "operands/promote.h"
#include "primitives/nn/convolution.h"
#include "primitives/nn/pooling.h"

namespace graph::nn {

using namespace ops;
using detail::joined;

namespace {

/// An input as [images, channels, ...], whose errors name the user's op and shape.
class Images {
 public:
  Images(const char* op, const Operand& given, std::size_t axes) : op_(op), given_(shape(given)), axes_(axes) {
    require_real(op, given);
    if (axes < 1 || axes > 3 || (rank(given) != axes + 1 && rank(given) != axes + 2))
      raise(op, ": needs [batch, channels] and one to three axes, but got shape ", given_);
    x = with_weakness(rank(given) == axes + 2 ? given : insert_axis(given, 0), given.weak);
  }

  /// One for each axis.
  Shape option(const char* name, const Shape& given, std::int64_t least) const {
    if (given.size() != 1 && given.size() != axes_)
      raise(op_, ": a ", name, " of ", given, " does not fit the ", axes_, " axes of shape ", given_);
    if (std::ranges::any_of(given, [&](std::int64_t each) { return each < least || each > kernels::kLongestStep; }))
      raise(op_, ": a ", name, " must be from ", least, " to ", kernels::kLongestStep, ", but is ", given);
    return given.size() == axes_ ? given : Shape(std::vector(axes_, given[0]));
  }

  /// `x` with zeros at both ends of those axes.
  static Operand padded(Operand x, const Shape& padding) {
    Dims sizes = shape(x);
    for (std::size_t i = 0; i < padding.size(); ++i) sizes[i + 2] = combined(Op::add, sizes[i + 2], 2 * padding[i]);
    return sizes == shape(x) ? x : apply_shaped(Op::pad, {&x, 1}, sizes, {.axes = joined(Shape{0, 0}, padding)});
  }

  /// How many windows of this extent there are on each axis. Throws unless there are some.
  Dims window_counts(const Dims& extent, const Shape& stride, const Shape& padding) const {
    Dims counts;
    for (std::size_t i = 0; i < axes_; ++i) {
      const Dim own = shape(x)[i + 2], size = combined(Op::add, own, 2 * padding[i]);
      require_sizes(both(is_less(0, own), is_at_most(extent[i], size)), op_, ": a window that spans ", extent,
                    " does not fit shape ", given_, " with a padding of ", padding);
      counts.push_back(combined(Op::add, combined(Op::divide, combined(Op::subtract, size, extent[i]), stride[i]), 1));
    }
    return counts;
  }

  /// Without a batch, if the input had none.
  Tensor finish(const Operand& y, ElementType type) const {
    const Dims wanted = given_.size() == rank(y) ? shape(y) : detail::without_axis(shape(y), 0);
    return result(cast(reshape(y, wanted), type.dtype), type.weak);
  }

  Operand x;

 private:
  const char* op_;
  Dims given_;
  std::size_t axes_;
};

/// What `conv` and `conv_transpose` share.
struct Filtering {
  template <class Options>
  Filtering(const char* op, const Operand& x, const Operand& w, const Options& options)
      : images(op, x, axes_of(op, x, w)),
        type(floating_type(common_type(x, w))),
        weights(cast(w, type.dtype)),
        stride(images.option("stride", options.stride, 1)),
        padding(images.option("padding", options.padding, 0)),
        dilation(images.option("dilation", options.dilation, 1)) {
    images.x = cast(images.x, type.dtype);
    if (options.groups < 1 || options.groups > kernels::kLongestStep)
      raise(op, ": cannot have ", options.groups, " groups");
    for (std::size_t i = 0; i < stride.size(); ++i) {
      require_sizes(is_less(0, shape(w)[i + 2]), op, ": weights of shape ", shape(w), " have an empty window");
      extent.push_back(
          combined(Op::add, combined(Op::multiply, combined(Op::subtract, shape(w)[i + 2], 1), dilation[i]), 1));
    }
  }

  static std::size_t axes_of(const char* op, const Operand& x, const Operand& w) {
    require_real(op, w);
    if (rank(w) < 3 || rank(w) > 5 || (rank(x) != rank(w) && rank(x) + 1 != rank(w))) {
      raise(op, ": needs [batch, channels] and one to three axes, and weights of that rank, but got shapes ", shape(x),
            " and ", shape(w));
    }
    return rank(w) - 2;
  }

  /// The first axis of the weights must fall into the groups, and the input must have these channels.
  void require_channels(const char* op, const Dims& given, Dim channels, std::int64_t groups) const {
    const Dim rows = shape(weights)[0], whole = combined(Op::multiply, combined(Op::divide, rows, groups), groups);
    require_sizes(both(are_equal(shape(images.x)[1], channels), are_equal(rows, whole)), op, ": the channels of shape ",
                  given, " do not fit weights of shape ", shape(weights), " in ", groups,
                  groups == 1 ? " group" : " groups");
  }

  Images images;
  ElementType type;
  Operand weights;
  Shape stride, padding, dilation;
  Dims extent;
};

struct Pooling {
  Pooling(const char* op, const Operand& x, const PerAxis& given, const PoolOptions& options)
      : images(op, x, given.size() != 1 ? given.size() : std::max<std::size_t>(rank(x), 3) - 2),
        window(images.option("window", given, 1)),
        stride(options.stride.empty() ? window : images.option("stride", options.stride, 1)),
        padding(images.option("padding", options.padding, 0)),
        counts(images.window_counts(window, stride, padding)) {
    if (!std::ranges::equal(padding, window, [](std::int64_t width, std::int64_t size) { return width <= size / 2; }))
      raise(op, ": a padding of ", padding, " is more than half of a window of ", window);
  }

  Images images;
  Shape window, stride, padding;
  Dims counts;
};

/// A function of a real number, which a narrow dtype rounds only once.
template <class Function>
Tensor activation(const char* op, const Tensor& tensor, const Function& function) {
  if (is_split(tensor)) return map_cases(tensor, [&](const Tensor& each) { return activation(op, each, function); });
  const Operand given = as_floating(read(tensor, op));
  require_real(op, given);
  return result(cast(function(cast(given, detail::computed_as(dtype(given)))), dtype(given)), given.weak);
}

Operand softplus_of(const Operand& x) {
  static const Op kSoftplus = ir::op_named("softplus");
  return map(kSoftplus, x);
}

}  // namespace

Tensor conv(const Tensor& x, const Tensor& weights, const ConvOptions& options) {
  const Operand given = read(x, "conv");
  const Filtering f("conv", given, read(weights, "conv"), options);
  f.require_channels("conv", shape(given), combined(Op::multiply, shape(f.weights)[1], options.groups), options.groups);
  const Dims sizes =
      joined(Dims{shape(f.images.x)[0], shape(f.weights)[0]}, f.images.window_counts(f.extent, f.stride, f.padding));
  const Operand y =
      conv_part(kConvOutput, {Images::padded(f.images.x, f.padding), f.weights}, sizes, joined(f.stride, f.dilation));
  return f.images.finish(y, f.type);
}

Tensor conv_transpose(const Tensor& x, const Tensor& weights, const ConvTransposeOptions& options) {
  const char* const op = "conv_transpose";
  const Operand given = read(x, op);
  const Filtering f(op, given, read(weights, op), options);
  f.require_channels(op, shape(given), shape(f.weights)[0], options.groups);
  const Shape added = f.images.option("output_padding", options.output_padding, 0);
  Dims whole{shape(f.images.x)[0], combined(Op::multiply, shape(f.weights)[1], options.groups)}, extended = whole,
                                                                                                 kept = whole;
  for (std::size_t i = 0; i < added.size(); ++i) {
    if (added[i] >= std::max(f.stride[i], f.dilation[i]))
      raise(op, ": an output_padding of ", added, " must be less than the stride or the dilation");
    const Dim size = shape(f.images.x)[i + 2];
    const Dim reached =
        combined(Op::add, combined(Op::multiply, combined(Op::subtract, size, 1), f.stride[i]), f.extent[i]);
    // A whole stride more would be another window.
    whole.push_back(combined(Op::add, reached, std::min(added[i], f.stride[i] - 1)));
    extended.push_back(added[i] < f.stride[i] ? whole.back() : combined(Op::add, reached, added[i]));
    kept.push_back(combined(Op::subtract, extended.back(), 2 * f.padding[i]));
    require_sizes(both(is_less(0, size), is_less(0, kept.back())), op, ": shape ", shape(given),
                  " and weights of shape ", shape(f.weights), " leave nothing inside a padding of ", f.padding);
  }
  std::vector window{
      resize(conv_part(kConvInput, {Operand{}, f.weights, f.images.x}, whole, joined(f.stride, f.dilation)), extended)};
  for (const std::int64_t start : joined(Shape{0, 0}, f.padding)) window.push_back(value_of(start));
  return f.images.finish(kept == extended ? window.front() : apply_shaped(Op::slice, window, kept), f.type);
}

Tensor max_pool(const Tensor& x, const PerAxis& window, const PoolOptions& options) {
  const Pooling p("max_pool", read(x, "max_pool"), window, options);
  const Operand y =
      apply(max_pool_op(), {.shape = p.window, .axes = joined(p.stride, p.padding)}, as_number(p.images.x));
  return p.images.finish(y, element_type(p.images.x));
}

// Each channel is an image of its own, convolved with ones.
Tensor avg_pool(const Tensor& x, const PerAxis& window, const PoolOptions& options) {
  const Pooling p("avg_pool", read(x, "avg_pool"), window, options);
  const ElementType type = floating_type(element_type(p.images.x));
  const DType wide = detail::computed_as(type.dtype);
  const Dims sizes = shape(p.images.x), planes{combined(Op::multiply, sizes[0], sizes[1]), 1};
  const Operand apart = reshape(cast(p.images.x, wide), joined(planes, detail::dimensions(sizes, 2, sizes.size())));
  const Operand ones = filled_beside(apart, 1, wide, joined(Shape{1, 1}, p.window));
  const Shape steps = joined(p.stride, Shape(std::vector(p.window.size(), 1)));
  const Operand sums =
      conv_part(kConvOutput, {Images::padded(apart, p.padding), ones}, joined(planes, p.counts), steps);
  const Operand means = map(Op::divide, sums, constant(p.window.elements(), wide));
  return p.images.finish(reshape(means, joined(Dims{sizes[0], sizes[1]}, p.counts)), type);
}

Tensor softplus(const Tensor& x) { return activation("softplus", x, softplus_of); }

Tensor log_sigmoid(const Tensor& x) {
  return activation("log_sigmoid", x,
                    [](const Operand& wide) { return map(Op::negate, softplus_of(map(Op::negate, wide))); });
}

Tensor gelu(const Tensor& x) {
  return activation("gelu", x, [](const Operand& wide) {
    const Tensor value = result(wide, false);
    return read(0.5 * value * (1 + erf(value * (std::numbers::sqrt2 / 2))));
  });
}

Tensor silu(const Tensor& x) {
  return activation("silu", x,
                    [](const Operand& wide) { return map(Op::multiply, wide, read(sigmoid(result(wide, false)))); });
}

}  // namespace graph::nn
