// Primitives that read or replace elements at positions that their operands give.
#include <algorithm>
#include <array>
#include <utility>

#include "kernels/scalar.h"
#include "kernels/strided.h"
#include "primitives/primitive.h"

namespace graph::kernels {
namespace {

std::int64_t clamped(std::int64_t index, std::int64_t last) { return std::clamp<std::int64_t>(index, 0, last); }

/// The operands from `first_start` on place the window inside the first one.
void require_window(const Use& use, const Shape& window, std::size_t first_start) {
  const Shape& whole = use.operands[0].shape;
  use.require_operands(first_start + whole.size());
  use.require(window.size() == whole.size(), "a window of the operand's rank");
  for (std::size_t axis = 0; axis < whole.size(); ++axis) {
    const Type& start = use.operands[first_start + axis];
    use.require(start.dtype == i64 && start.shape.empty(), "scalar i64 starts");
    const bool fits = window[axis] >= 0 && (is_open(whole[axis]) || window[axis] <= whole[axis]);
    use.require(fits || is_open(window[axis]), "a window that fits");
  }
}

Layout window_layout(const Shape& whole, const Shape& window, std::span<const Array> starts) {
  Layout layout{row_major_strides(whole)};
  for (std::size_t axis = 0; axis < whole.size(); ++axis) {
    layout.offset += clamped(*starts[axis].as<std::int64_t>(), whole[axis] - window[axis]) * layout.strides[axis];
  }
  return layout;
}

/// Whether a window's elements are consecutive.
bool is_one_stretch(const Shape& whole, const Shape& window) {
  const std::int64_t* first = std::ranges::find_if(window, [](std::int64_t size) { return size != 1; });
  return first == window.end() || std::equal(first + 1, window.end(), whole.begin() + (first + 1 - window.begin()));
}

Type infer_slice(const Use& use) {
  use.require(!use.operands.empty(), "an operand");
  require_window(use, use.attributes.shape, 1);
  return {use.operands[0].dtype, use.attributes.shape};
}

Array slice(std::span<Array> operands, const Attributes&, const Type& result) {
  const Array& x = operands[0];
  const Layout layout = window_layout(x.shape(), result.shape, operands.subspan(1));
  if (!is_one_stretch(x.shape(), result.shape)) return extract_box(result.shape, x, layout);
  return stretch_of(x, result.shape, layout.offset);
}

Type infer_update(const Use& use) {
  use.require(use.operands.size() >= 2 && use.operands[0].dtype == use.operands[1].dtype,
              "an operand and a window of its dtype");
  require_window(use, use.operands[1].shape, 2);
  return use.operands[0];
}

Array update(std::span<Array> operands, const Attributes&, const Type& result) {
  const Shape& window = operands[1].shape();
  copy_box(window, operands[1], {row_major_strides(window)}, operands[0],
           window_layout(result.shape, window, operands.subspan(2)));
  return std::move(operands[0]);
}

std::size_t require_indices(const Use& use, std::size_t operands) {
  use.require_operands(operands);
  use.require(use.operands[1].dtype == i64, "i64 indices");
  return use.require_axis();
}

Type gathered_type(const Use& use, std::size_t operands) {
  const std::size_t axis = require_indices(use, operands);
  return {use.operands[0].dtype, detail::with_axis_replaced(use.operands[0].shape, axis, use.operands[1].shape)};
}

Type infer_gather(const Use& use) { return gathered_type(use, 2); }

/// Calls `visit(offset in x, offset in the gathered array, length)` for each run of elements that an index picks.
template <class Visitor>
void for_each_run(const Shape& shape, int axis, const Array& indices, Visitor visit) {
  const AroundAxis x(shape, axis);
  if (x.size == 0 || x.inner == 0) return;
  const std::span<const std::int64_t> positions(indices.as<std::int64_t>(), static_cast<std::size_t>(indices.size()));
  std::int64_t gathered = 0;
  for (std::int64_t outer = 0; outer < x.outer; ++outer) {
    for (const std::int64_t index : positions) {
      visit((outer * x.size + clamped(index, x.size - 1)) * x.inner, gathered, x.inner);
      gathered += x.inner;
    }
  }
}

Array gather(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  if (operands[0].size() == 0) return zeroed_array(result.dtype, result.shape);
  Array output(result.dtype, result.shape);
  detail::with_dtype(result.dtype, [&]<class T>(T) {
    const T* x = operands[0].as<T>();
    T* out = output.as_mutable<T>();
    for_each_run(
        operands[0].shape(), attributes.axis, operands[1],
        [&](std::int64_t from, std::int64_t to, std::int64_t length) { std::copy_n(x + from, length, out + to); });
  });
  return output;
}

Type infer_gather_along(const Use& use) {
  const std::size_t axis = require_indices(use, 2);
  const Shape &x = use.operands[0].shape, &indices = use.operands[1].shape;
  use.require(indices.size() == x.size() && detail::with_dimension(indices, axis, x[axis]) == x,
              "shapes that agree on the other axes");
  return {use.operands[0].dtype, indices};
}

Array gather_along(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  if (operands[0].size() == 0) return zeroed_array(result.dtype, result.shape);
  Array output(result.dtype, result.shape);
  const AroundAxis from(operands[0].shape(), attributes.axis), to(result.shape, attributes.axis);
  detail::with_dtype(result.dtype, [&]<class T>(T) {
    const auto* index = operands[1].as<std::int64_t>();
    T* out = output.as_mutable<T>();
    for (std::int64_t row = 0; row < to.outer * to.size; ++row) {
      const T* x = operands[0].as<T>() + row / to.size * from.size * from.inner;
      for (std::int64_t i = 0; i < to.inner; ++i) *out++ = x[clamped(*index++, from.size - 1) * from.inner + i];
    }
  });
  return output;
}

template <Domain kDomain>
Type infer_scatter(const Use& use) {
  const Type gathered = gathered_type(use, 3);
  use.require(use.operands[2] == gathered, "updates of the type that a gather would give");
  use.require(kDomain.contains(gathered.dtype), "another dtype");
  return use.operands[0];
}

struct Replace {
  template <class T>
  T operator()(T, T replacement) const {
    return replacement;
  }
};

template <Domain kDomain, class Combine>
Array scatter(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  with_dtype_in<kDomain>(result.dtype, [&]<class T>(T) {
    T* x = operands[0].as_mutable<T>();
    const T* updates = operands[2].as<T>();
    for_each_run(result.shape, attributes.axis, operands[1],
                 [&](std::int64_t to, std::int64_t from, std::int64_t length) {
                   for (std::int64_t i = 0; i < length; ++i) x[to + i] = Combine{}(x[to + i], updates[from + i]);
                 });
  });
  return std::move(operands[0]);
}

constexpr std::array kPrimitives{
    primitive<Op::slice, infer_slice>("slice", slice),
    primitive<Op::gather, infer_gather>("gather", gather),
    primitive<Op::gather_along, infer_gather_along>("gather_along", gather_along),
    primitive<Op::update, infer_update>("update", update),
    primitive<Op::scatter, infer_scatter<kAnyDType>>("scatter", scatter<kAnyDType, Replace>),
    primitive<Op::scatter_add, infer_scatter<kNumbers>>("scatter_add", scatter<kNumbers, Add>),
};

}  // namespace

std::span<const Primitive> indexing_primitives() { return kPrimitives; }

}  // namespace graph::kernels
