// Primitives that move elements. Indices and starts are clamped, as they are on every back end.
#include <limits>

#include "formats/onnx/builder.h"
#include "ir/sizes.h"

namespace graph::onnx {
namespace {

using ir::Op;

class Arrangement {
 public:
  Arrangement(Builder& builder, const Use& use)
      : b_(builder), use_(use), attributes_(use.node.attributes), axis_(attributes_.axis) {}

  Name add() {
    if (use_.node.op == Op::iota) return b_.cast(count_to(b_("Squeeze", {own_shape()})), attributes_.dtype);
    const Name& x = use_.operands[0];
    switch (use_.node.op) {
      case Op::size:
        return size_of(x);
      case Op::broadcast:
        return b_("Expand", {x, own_shape()});
      case Op::reshape:
        return b_.reshape(x, own_shape());
      case Op::transpose:
        return attributes_.axes.empty() ? x : b_("Transpose", {x}, {attribute("perm", attributes_.axes)});
      case Op::flip:
        return b_("Slice", {x, b_.integers({-1}), b_.integers({std::numeric_limits<std::int64_t>::min()}),
                            b_.integers({axis_}), b_.integers({-1})});
      case Op::concat:
        return b_("Concat", use_.operands, {attribute("axis", axis_)});
      case Op::pad:
        return padded(x, b_.integers(attributes_.axes));
      case Op::resize:
        return padded(window(x, b_.zeros(i64, b_.integers({rank()})), own_shape()),
                      b_.zeros(i64, b_.integers({rank()})));
      case Op::slice:
        return window(x, starts(1, own_shape()), own_shape());
      case Op::gather:
      case Op::gather_along:
        return gather(x);
      case Op::update:
        return detail::has_no_elements(use_.shape(1)) ? x : update(x);
      case Op::scatter:
      case Op::scatter_add:
        return detail::has_no_elements(use_.shape(0)) ? x : scatter(x);
      default:
        ir::fail_for_lack_of_entry("the ONNX export", use_.node.op);
    }
  }

  /// The `shape` attribute, whose open sizes are the last operands.
  Name own_shape() {
    if (!ir::is_open(attributes_.shape)) return b_.integers(attributes_.shape);
    Names sizes;
    std::size_t next = use_.operands.size() - ir::size_operands(attributes_);
    for (const std::int64_t size : attributes_.shape)
      sizes.push_back(ir::is_open(size) ? use_.operands[next++] : b_.scalar(size, i64));
    return as_vector(sizes);
  }

 private:
  std::int64_t rank() const { return std::ssize(use_.shape(0)); }
  Name size_of(const Name& x) { return b_("Gather", {b_("Shape", {x}), b_.scalar(axis_, i64)}); }
  Name count_to(const Name& end) { return b_("Range", {b_.scalar(0, i64), end, b_.scalar(1, i64)}); }
  Name flat(const Name& x) {
    return b_("Reshape", {x, b_("Unsqueeze", {b_("Size", {x}), b_.integers({0})})}, {attribute("allowzero", 1)});
  }
  Name clamped(const Name& positions, const Name& last) {
    return b_("Max", {b_("Min", {positions, last}), b_.scalar(0, i64)});
  }
  Name positions(const Name& x) { return clamped(use_.operands[1], b_("Sub", {size_of(x), b_.scalar(1, i64)})); }

  Name as_vector(const Names& scalars) {
    Names parts;
    for (const Name& scalar : scalars) parts.push_back(b_("Unsqueeze", {scalar, b_.integers({0})}));
    return parts.empty() ? b_.integers({}) : b_("Concat", parts, {attribute("axis", 0)});
  }

  Name starts(std::ptrdiff_t first, const Name& extent) {
    const auto begin = use_.operands.begin() + first;
    return clamped(as_vector({begin, begin + rank()}), b_("Sub", {b_("Shape", {use_.operands[0]}), extent}));
  }

  Name window(const Name& x, const Name& start, const Name& extent) {
    return rank() == 0 ? x : b_("Slice", {x, start, b_("Add", {start, extent})});
  }

  /// ONNX Runtime has no `Pad` for 16-bit integers.
  Name pad(Names inputs) {
    const DType dtype = use_.dtype();
    if (dtype != i16 && dtype != u16) return b_("Pad", inputs);
    inputs[0] = b_.cast(inputs[0], i32);
    return b_.cast(b_("Pad", inputs), dtype);
  }

  Name padded(const Name& x, const Name& before) {
    if (rank() == 0) return x;
    const Name after = b_("Sub", {b_("Sub", {own_shape(), b_("Shape", {x})}), before});
    return pad({x, b_("Concat", {before, after}, {attribute("axis", 0)})});
  }

  Name gather(Name x) {
    const bool is_along = use_.node.op == Op::gather_along;
    const std::int64_t size = use_.shape(0)[static_cast<std::size_t>(axis_)];
    // An axis without elements gives zeros.
    if (size == 0 || ir::is_open(size)) {
      const Name missing = b_("Sub", {b_.scalar(1, i64), b_("Min", {size_of(x), b_.scalar(1, i64)})});
      x = pad({x, as_vector({b_.scalar(0, i64), missing}), "", b_.integers({axis_})});
    }
    return b_(is_along ? "GatherElements" : "Gather", {x, positions(x)}, {attribute("axis", axis_)});
  }

  /// A constant where the operand's type tells it.
  Name shape_of(std::size_t operand) {
    return ir::is_open(use_.shape(operand)) ? b_("Shape", {use_.operands[operand]}) : b_.integers(use_.shape(operand));
  }
  /// A vector as a tensor of that rank, along one of its axes.
  Name laid_along(const Name& vector, std::size_t axis, std::size_t rank) {
    Name laid = vector;
    for (std::size_t other = 0; other < rank; ++other) {
      if (other != axis) laid = b_("Unsqueeze", {laid, b_.integers({other})});
    }
    return laid;
  }
  Name part_of(const Name& vector, std::int64_t begin, std::int64_t end) {
    return b_("Slice", {vector, b_.integers({begin}), b_.integers({end})});
  }

  /// Lists the window's positions on the axes up to the last that it does not span.
  Name update(const Name& x) {
    const Shape &whole = use_.shape(0), &part = use_.shape(1);
    std::size_t axes = whole.size();
    while (axes > 0 && part[axes - 1] == whole[axes - 1] && !ir::is_open(whole[axes - 1])) --axes;
    if (axes == 0) return use_.operands[1];
    const auto listed = static_cast<std::int64_t>(axes);
    const Name extent = shape_of(1), grid = part_of(extent, 0, listed);
    const Name first = clamped(as_vector({use_.operands.begin() + 2, use_.operands.begin() + 2 + listed}),
                               b_("Sub", {part_of(shape_of(0), 0, listed), grid}));
    Names coordinates;
    const Name column = b_("Concat", {grid, b_.integers({1})}, {attribute("axis", 0)});
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const Name steps = laid_along(count_to(b_("Gather", {extent, b_.scalar(axis, i64)})), axis, axes + 1);
      coordinates.push_back(b_("Expand", {steps, column}));
    }
    const Name offsets = b_("Concat", coordinates, {attribute("axis", listed)});
    return b_("ScatterND", {x, b_("Add", {offsets, first}), use_.operands[1]});
  }

  /// Unlike `ScatterND`, this op writes in order.
  Name scatter(const Name& x) {
    const Name indices = flat(positions(x)), whole = shape_of(0);
    const Name shape =
        b_("Concat", {part_of(whole, 0, axis_), b_("Shape", {indices}), part_of(whole, axis_ + 1, rank())},
           {attribute("axis", 0)});
    const Name targets = b_("Expand", {laid_along(indices, axis_, use_.shape(0).size()), shape});
    return b_(
        "ScatterElements", {x, targets, b_.reshape(use_.operands[2], shape)},
        {attribute("axis", axis_), text_attribute("reduction", use_.node.op == Op::scatter_add ? "add" : "none")});
  }

  Builder& b_;
  const Use& use_;
  const ir::Attributes& attributes_;
  int axis_;
};

}  // namespace

Name shape_attribute(Builder& b, const Use& use) { return Arrangement(b, use).own_shape(); }

Name add_arrangement(Builder& b, const Use& use) { return Arrangement(b, use).add(); }

}  // namespace graph::onnx
