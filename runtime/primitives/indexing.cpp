// Primitives that read or replace elements at positions that their operands give.
#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/domain.h"
#include "kernels/scalar.h"
#include "kernels/strided.h"
#include "primitives/indexing_batches.h"
#include "primitives/jvp.h"

// These change a cotangent in place and only where the indices point, so a loop over a tensor's elements stays linear.
namespace graph::autodiff {
namespace {

using namespace ops;

constexpr std::int64_t kUsualLength = 4096;

Operand take_or_zeros(VjpContext& s, std::size_t position) {
  Operand cotangent = s.take(position);
  return is_absent(cotangent) ? zeros(s.type(position)) : cotangent;
}

/// A primitive of `x` and further operands. An initialiser list would keep a second hold on `x`.
Operand edit(Op op, const ir::Attributes& attributes, Operand x, std::vector<Operand> others) {
  others.insert(others.begin(), std::move(x));
  return apply_all(op, others, attributes);
}

/// `front`, and then the step's operands from `first` on.
std::vector<Operand> with_starts(std::vector<Operand> front, VjpContext& s, std::size_t first) {
  for (std::size_t position = first; position < s.count(); ++position) front.push_back(s.operand(position));
  return front;
}

/// The window of `x` at the step's starts, which are its operands from `first` on.
Operand window_of(const Operand& x, const Dims& window, VjpContext& s, std::size_t first) {
  std::vector<Operand> operands = with_starts({x}, s, first);
  return apply_shaped(Op::slice, operands, window);
}

void slice_vjp(VjpContext& s, Operand g) {
  Operand whole = s.take(0);
  if (is_absent(whole)) {
    whole = zeros(s.type(0));
  } else {
    g = sum_of(window_of(whole, shape(g), s, 1), g);
  }
  s.put(0, edit(Op::update, {}, std::move(whole), with_starts({g}, s, 1)));
}

void update_vjp(VjpContext& s, Operand g) {
  s.add(1, [&] { return window_of(g, s.type(1).shape, s, 2); });
  s.add(0, [&] { return edit(Op::update, {}, std::move(g), with_starts({zeros(s.type(1))}, s, 2)); });
}

void gather_vjp(VjpContext& s, Operand g) {
  const Operand indices = s.operand(1);
  s.put(0, edit(Op::scatter_add, s.attributes, take_or_zeros(s, 0), {indices, g}));
}

void gather_along_vjp(VjpContext& s, Operand g) {
  const Dims whole = s.type(0).shape;
  const auto axis = static_cast<std::size_t>(s.attributes.axis);
  const Dim outer = count(detail::dimensions(whole, 0, axis));
  const Dim inner = count(detail::dimensions(whole, axis + 1, whole.size()));
  const auto scaled = [](const Operand& x, Dim by) { return map(Op::multiply, x, value_of(by)); };
  const Operand lines =
      map(Op::add, scaled(reshape(iota(outer, i64), {outer, 1, 1}), combined(Op::multiply, whole[axis], inner)),
          iota(inner, i64));
  const Dims picks{outer, shape(g)[axis], inner};
  const Operand offsets = map(Op::add, lines, scaled(reshape(s.operand(1), picks), inner));
  Operand flat = flatten(take_or_zeros(s, 0));
  s.put(0, reshape(edit(Op::scatter_add, {}, std::move(flat), {offsets, reshape(g, picks)}), whole));
}

/// Whether each of these indices into an axis is the last with its value.
Operand is_last_write(const Operand& indices, Dim axis_size) {
  const Operand flat = flatten(indices);
  const Dim writes = shape(flat).front();
  const Operand turns = iota(writes, i64);
  // Comparing each pair is quicker for a few writes than a table of the whole axis.
  const std::int64_t length = is_open(axis_size) ? kUsualLength : axis_size.fixed();
  const Operand last =
      !is_open(writes) && writes.fixed() < length / std::max<std::int64_t>(writes.fixed(), 1)
          ? along(Op::reduce_max, select(map(Op::equal, insert_axis(flat, 1), flat), turns, constant(0, i64)), 1)
          : apply(Op::gather, {}, apply(Op::scatter, {}, filled(0, i64, {axis_size}), flat, turns), flat);
  return reshape(map(Op::equal, last, turns), shape(indices));
}

void scatter_vjp(VjpContext& s, Operand g) {
  const Operand indices = s.operand(1);
  s.add(2, [&] {
    const auto axis = static_cast<std::size_t>(s.attributes.axis);
    Operand lasts = is_last_write(indices, shape(g)[axis]);
    for (std::size_t later = axis + 1; later < rank(g); ++later) lasts = insert_axis(lasts, rank(lasts));
    return select(lasts, apply(Op::gather, s.attributes, g, indices), constant(0, dtype(g)));
  });
  s.add(0, [&] { return edit(Op::scatter, s.attributes, std::move(g), {indices, zeros(s.type(2))}); });
}

void scatter_add_vjp(VjpContext& s, Operand g) {
  s.add(2, [&] { return apply(Op::gather, s.attributes, g, s.operand(1)); });
  s.add(0, [&] { return std::move(g); });
}

}  // namespace
}  // namespace graph::autodiff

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

Dims within_operand(SizeUse& use, Dims window) {
  for (std::size_t axis = 0; axis < window.size(); ++axis)
    window[axis] = use.within(window[axis], use.operands[0][axis]);
  return window;
}

Dims slice_sizes(SizeUse& use) { return within_operand(use, use.shape); }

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

Dims update_sizes(SizeUse& use) {
  within_operand(use, use.operands[1]);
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

Dims gather_sizes(SizeUse& use) { return detail::with_axis_replaced(use.operands[0], use.axis(), use.operands[1]); }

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
  with_size_of(result.dtype, [&]<class T>(T) {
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

Dims gather_along_sizes(SizeUse& use) {
  const Dims& indices = use.operands[1];
  return use.meet(indices, detail::with_dimension(use.operands[0], use.axis(), indices[use.axis()]));
}

Array gather_along(std::span<Array> operands, const Attributes& attributes, const Type& result) {
  if (operands[0].size() == 0) return zeroed_array(result.dtype, result.shape);
  Array output(result.dtype, result.shape);
  const AroundAxis from(operands[0].shape(), attributes.axis), to(result.shape, attributes.axis);
  with_size_of(result.dtype, [&]<class T>(T) {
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

Dims scatter_sizes(SizeUse& use) {
  use.meet(gather_sizes(use), use.operands[2]);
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
  const auto write = [&]<class T>(T) {
    T* x = operands[0].as_mutable<T>();
    const T* updates = operands[2].as<T>();
    for_each_run(result.shape, attributes.axis, operands[1],
                 [&](std::int64_t to, std::int64_t from, std::int64_t length) {
                   for (std::int64_t i = 0; i < length; ++i) x[to + i] = Combine{}(x[to + i], updates[from + i]);
                 });
  };
  if constexpr (std::is_same_v<Combine, Replace>) {
    with_size_of(result.dtype, write);
  } else {
    with_dtype_in<kDomain>(result.dtype, write);
  }
  return std::move(operands[0]);
}

const OpFamily kIndexingOps{
    {.op = Op::slice,
     .name = "slice",
     .kind = Kind::view,
     .attributes = {.shape = true},
     .cost = 0,
     .takes_narrow_dtypes = true,
     .type_rule = infer_slice,
     .size_rule = slice_sizes,
     .evaluate = slice,
     .vjp = {Reads::nothing, autodiff::slice_vjp},
     .jvp = autodiff::linear_jvp,
     .batch = batching::batch_slice},
    {.op = Op::gather,
     .name = "gather",
     .kind = Kind::view,
     .attributes = {.axis = true},
     .cost = 2,
     .takes_narrow_dtypes = true,
     .type_rule = infer_gather,
     .size_rule = gather_sizes,
     .evaluate = gather,
     .vjp = {Reads::nothing, autodiff::gather_vjp},
     .jvp = autodiff::linear_jvp,
     .batch = batching::batch_gather},
    {.op = Op::gather_along,
     .name = "gather_along",
     .kind = Kind::view,
     .attributes = {.axis = true},
     .cost = 2,
     .takes_narrow_dtypes = true,
     .type_rule = infer_gather_along,
     .size_rule = gather_along_sizes,
     .evaluate = gather_along,
     .vjp = {Reads::nothing, autodiff::gather_along_vjp},
     .jvp = autodiff::linear_jvp,
     .batch = batching::along_next_axis},
    {.op = Op::update,
     .name = "update",
     .kind = Kind::write,
     .takes_narrow_dtypes = true,
     .type_rule = infer_update,
     .size_rule = update_sizes,
     .evaluate = update,
     .vjp = {Reads::nothing, autodiff::update_vjp},
     .jvp = autodiff::linear_jvp,
     .batch = batching::batch_update},
    {.op = Op::scatter,
     .name = "scatter",
     .kind = Kind::write,
     .attributes = {.axis = true},
     .takes_narrow_dtypes = true,
     .type_rule = infer_scatter<kAnyDType>,
     .size_rule = scatter_sizes,
     .evaluate = scatter<kAnyDType, Replace>,
     .vjp = {Reads::nothing, autodiff::scatter_vjp},
     .jvp = autodiff::linear_jvp,
     .batch = batching::batch_scatter},
    {.op = Op::scatter_add,
     .name = "scatter_add",
     .kind = Kind::write,
     .attributes = {.axis = true},
     .type_rule = infer_scatter<kNumbers>,
     .size_rule = scatter_sizes,
     .evaluate = scatter<kNumbers, Add>,
     .vjp = {Reads::nothing, autodiff::scatter_add_vjp},
     .jvp = autodiff::linear_jvp,
     .batch = batching::batch_scatter},
};

}  // namespace
}  // namespace graph::kernels
