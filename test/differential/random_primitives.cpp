#include "differential/random_primitives.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <string_view>
#include <utility>

namespace graph::test {
namespace {

using ir::Op;
using ir::Value;

bool is_numeric(DType dtype) { return dtype != boolean; }
bool has_bits(DType dtype) { return !is_floating(dtype); }

const Shape& shape_of(const Value* value) { return value->type.shape; }
int random_axis(Workbench& b, const Value* x) { return static_cast<int>(b.dice().below(shape_of(x).size())); }
std::int64_t& at(Shape& shape, int axis) { return shape[static_cast<std::size_t>(axis)]; }
std::int64_t length(const Value* x, int axis) { return shape_of(x)[static_cast<std::size_t>(axis)]; }

Value* second_operand(Workbench& b, Value* x) {
  return b.dice().percent(8) ? x : b.partner(x->type.dtype, shape_of(x));
}

Value* either_way(Workbench& b, Op op, Value* x, Value* y) {
  return b.dice().percent(30) ? b.op(op, {y, x}) : b.op(op, {x, y});
}

/// The sign of a sum that is zero depends on the order of its terms.
Value* without_negative_zero(Workbench& b, Value* x) {
  return is_floating(x->type.dtype) ? b.op(Op::add, {x, b.number(x->type.dtype, 0)}) : x;
}

void add_unary(Workbench& b) {
  const Op op = b.dice().one_of({Op::negate, Op::abs, Op::bit_not, Op::floor, Op::ceil, Op::round, Op::sqrt});
  Value* x = b.pick_if(op == Op::bit_not ? has_bits : (op == Op::negate || op == Op::abs ? is_numeric : is_floating));
  Value* result = b.op(op, {x});
  if (b.dice().percent(10)) result = b.op(op, {result});
  b.offer(result, op == Op::sqrt ? Grain::any : b.grain_of(x));
}

void add_cast(Workbench& b) {
  Value* x = b.pick();
  do {
    x = b.cast(x, static_cast<DType>(b.dice().below(std::tuple_size_v<detail::StorageTypes>)));
  } while (b.dice().percent(30) || detail::is_narrow(x->type.dtype));
  b.offer(x);
}

void add_arithmetic(Workbench& b) {
  const Op op = b.dice().one_of({Op::add, Op::add, Op::add, Op::subtract, Op::subtract, Op::multiply, Op::multiply,
                                 Op::divide, Op::remainder, Op::minimum, Op::maximum});
  Value* x = b.pick_if(is_numeric);
  Value* y = second_operand(b, x);
  if (op == Op::multiply && b.dice().percent(40)) {
    b.offer(b.op(op, {b.coarsen(x), b.coarsen(y)}), Grain::product);
  } else if (op == Op::multiply && b.dice().percent(50)) {
    // What a fused multiply-add would round once.
    Value* product = b.op(op, {x, y});
    b.offer(
        either_way(b, b.dice().one_of({Op::add, Op::subtract}), product, b.partner(x->type.dtype, shape_of(product))));
  } else {
    b.offer(either_way(b, op, x, y));
  }
}

/// With the exponents that back ends inline.
void add_power(Workbench& b) {
  Value* x = b.pick_if(is_floating);
  Value* exponent = b.number(x->type.dtype, b.dice().one_of({-1.0, 0.0, 0.5, 1.0, 2.0, 3.0}));
  b.offer(b.op(Op::power, {x, exponent}));
}

void add_bitwise(Workbench& b) {
  const Op op = b.dice().one_of({Op::bit_and, Op::bit_or, Op::bit_xor, Op::shift_left, Op::shift_right, Op::power});
  Value* x = b.pick_if(op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor ? has_bits : is_integer);
  b.offer(either_way(b, op, x, second_operand(b, x)));
}

void add_comparison(Workbench& b) {
  Value* x = b.pick();
  const Op op = b.dice().one_of({Op::equal, Op::not_equal, Op::less, Op::less_equal});
  Value* holds = either_way(b, op, x, second_operand(b, x));
  if (b.dice().percent(25)) holds = b.op(Op::bit_not, {holds});
  b.offer(b.dice().percent(50) ? holds : b.op(Op::select, {holds, x, b.value_of(x->type)}));
}

void add_select(Workbench& b) {
  Value* x = b.pick();
  Value* y = second_operand(b, x);
  Value* condition = b.dice().percent(50) ? b.condition() : b.value_of({boolean, shape_of(x)});
  if (b.dice().percent(50)) std::swap(x, y);
  b.offer(b.op(Op::select, {condition, x, y}), std::max(b.grain_of(x), b.grain_of(y)));
}

void add_function(Workbench& b) {
  Value* x = b.pick_if(is_floating);
  const Op op = b.dice().one_of(
      {Op::exp, Op::exp, Op::log, Op::log1p, Op::sin, Op::cos, Op::tanh, Op::erf, Op::power, Op::libm, Op::multiply});
  Values operands{x};
  const auto function = op == Op::libm ? b.dice().one_of<std::string_view>({"atan", "cbrt", "hypot", "pow"}) : "";
  if (op == Op::power || op == Op::multiply || function == "hypot" || function == "pow") {
    operands.push_back(b.partner(x->type.dtype, shape_of(x)));
  }
  Value* result = b.op(op, operands, {.function = function});
  // A sum of magnitudes cancels nothing, so it stays close.
  if (!shape_of(result).empty() && b.dice().percent(40)) {
    result = b.op(Op::reduce_sum, {b.op(Op::abs, {result})}, {.axis = random_axis(b, result)});
  }
  b.print_approximate(result);
}

void add_iota(Workbench& b) {
  b.offer(b.op(Op::iota, {}, {.dtype = b.dice().one_of({i32, i64, f32, f64, u8}), .shape = {b.random_dimension()}}));
}

void add_broadcast(Workbench& b) {
  Value* x = b.pick();
  Shape shape = shape_of(x);
  if (shape.size() < 4) shape.insert(0, 1);
  for (std::int64_t& dimension : shape) {
    const std::int64_t larger = b.random_dimension();
    if (dimension == 1 && shape.elements() * larger <= b.max_elements()) dimension = larger;
  }
  b.offer(b.op(Op::broadcast, {x}, {.shape = shape}), b.grain_of(x));
}

Value* reshaped(Workbench& b, Value* x) {
  Shape shape;
  std::int64_t rest = shape_of(x).elements();
  while (shape.size() < 3 && b.dice().percent(shape.empty() ? 80 : 35)) {
    // Often across the old axes, so that offsets must be divided at run time.
    const std::int64_t wanted = b.dice().percent(50) ? b.dice().between(1, 24) : b.random_dimension();
    shape.push_back(rest == 0 ? b.dice().between(1, 3) : std::gcd(rest, wanted));
    rest /= shape.back();
  }
  if (rest != 1 || b.dice().percent(30)) shape.insert(b.dice().below(shape.size() + 1), rest);
  return b.op(Op::reshape, {x}, {.shape = shape});
}

void add_reshape(Workbench& b) {
  Value* x = b.pick();
  b.offer(reshaped(b, x), b.grain_of(x));
}

Value* transposed(Workbench& b, Value* x) {
  Shape axes;
  for (std::size_t axis = 0; axis < shape_of(x).size(); ++axis) {
    axes.insert(b.dice().below(axis + 1), static_cast<std::int64_t>(axis));
  }
  return b.op(Op::transpose, {x}, {.axes = axes});
}

void add_reordering(Workbench& b) {
  Value* x = b.pick(1);
  const Grain grain = b.grain_of(x);
  do {
    if (shape_of(x).elements() > 1 && b.dice().percent(35)) x = reshaped(b, x);
    x = b.dice().percent(70) ? transposed(b, x) : b.op(Op::flip, {x}, {.axis = random_axis(b, x)});
  } while (b.dice().percent(45));
  b.offer(x, grain);
}

void add_pad(Workbench& b) {
  Value* x = b.pick(1);
  Shape shape = shape_of(x), before;
  for (std::int64_t& dimension : shape) {
    before.push_back(b.dice().one_of({0, 0, 1, 2}));
    dimension += before.back() + b.dice().one_of({0, 0, 1, 2});
  }
  b.offer(b.op(Op::pad, {x}, {.shape = shape, .axes = before}), b.grain_of(x));
}

/// A row, a column or any box within `x`. Appends its starts.
Shape random_window(Workbench& b, const Value* x, Values& starts) {
  Shape window = shape_of(x);
  const int cut = random_axis(b, x);
  for (int axis = 0; std::cmp_less(axis, window.size()); ++axis) {
    std::int64_t& size = at(window, axis);
    if (size > 0 && (axis == cut || b.dice().percent(25))) {
      size = b.dice().percent(50) ? 1 : b.dice().between(b.dice().percent(5) ? 0 : 1, size);
    }
    const std::int64_t room = length(x, axis) - size;
    starts.push_back(room > 0 || b.dice().percent(10) ? b.indices({}, room + 1) : b.index(0));
  }
  return window;
}

Value* slice_at(Workbench& b, Value* x, Values starts, const Shape& window) {
  starts.insert(starts.begin(), x);
  return b.op(Op::slice, starts, {.shape = window});
}

Value* random_slice(Workbench& b, Value* x) {
  Values starts;
  Shape window = random_window(b, x, starts);
  Value* part = slice_at(b, x, starts, window);
  if (window.front() != 1 || b.dice().percent(30)) return part;
  window.erase(0);
  return b.op(Op::reshape, {part}, {.shape = window});
}

void add_slice(Workbench& b) {
  Value* x = b.pick(1);
  b.offer(random_slice(b, x), b.grain_of(x));
}

void add_concat(Workbench& b) {
  Values parts{b.pick(1)};
  const int axis = random_axis(b, parts.front());
  while (parts.size() < 4 && b.dice().percent(70)) {
    ir::Type type = parts.front()->type;
    if (b.dice().percent(50)) at(type.shape, axis) = b.dice().between(0, 3);
    parts.insert(b.dice().percent(50) ? parts.begin() : parts.end(), b.value_of(type));
  }
  Value* whole = b.op(Op::concat, parts, {.axis = axis});
  b.offer(b.dice().percent(25) ? random_slice(b, whole) : whole);
}

/// Cuts or fills an axis to a size that only the run knows, works on that, and comes back to a fixed shape.
void add_resize(Workbench& b) {
  Value* x = b.pick(1);
  const int axis = b.dice().percent(70) ? 0 : random_axis(b, x);
  Shape open = shape_of(x), fixed = shape_of(x);
  at(open, axis) = ir::kOpen;
  at(fixed, axis) = b.dice().between(0, length(x, axis) + 1);
  Value* wanted = b.op(Op::maximum, {b.indices({}, length(x, axis) + 2), b.index(0)});
  Value* y = b.op(Op::resize, {x, b.op(Op::minimum, {wanted, b.index(length(x, axis) + 2)})}, {.shape = open});
  if (b.dice().percent(50)) y = b.op(Op::maximum, {y, b.op(Op::flip, {y}, {.axis = axis})});
  b.offer(b.op(Op::size, {y}, {.axis = axis}));
  b.offer(b.op(Op::resize, {y}, {.shape = fixed}), b.grain_of(x));
}

/// Indices for an axis, and the shape that `gather` gives with them.
std::pair<Value*, Shape> random_indices(Workbench& b, const Value* x, int axis) {
  Shape index_shape, gathered = shape_of(x);
  gathered.erase(static_cast<std::size_t>(axis));
  while (index_shape.size() < 2 && gathered.size() < 4 && b.dice().percent(60)) {
    const std::int64_t count = b.random_dimension();
    index_shape.insert(0, count * std::max<std::int64_t>(gathered.elements(), 9) <= b.max_elements() ? count : 2);
    gathered.insert(static_cast<std::size_t>(axis), index_shape.front());
  }
  return {b.indices(index_shape, length(x, axis)), gathered};
}

void add_gather(Workbench& b) {
  Value* x = b.pick(1);
  const int axis = random_axis(b, x);
  if (b.dice().percent(60)) {
    b.offer(b.op(Op::gather, {x, random_indices(b, x, axis).first}, {.axis = axis}), b.grain_of(x));
    return;
  }
  Shape shape = shape_of(x);
  if (b.dice().percent(60)) at(shape, axis) = b.dice().between(0, 3);
  b.offer(b.op(Op::gather_along, {x, b.indices(shape, length(x, axis))}, {.axis = axis}), b.grain_of(x));
}

void add_update(Workbench& b, Value* x) {
  Values starts;
  const ir::Type window{x->type.dtype, random_window(b, x, starts)};
  Value* written = nullptr;
  if (b.dice().percent(50)) {
    written = b.value_of(window);
  } else {
    // What is written comes from `x` itself: from the same place, or from one that may overlap it.
    Values from = starts;
    if (b.dice().percent(50)) from[b.dice().below(from.size())] = b.indices({}, 3);
    written = slice_at(b, x, from, window.shape);
    if (b.dice().percent(25)) written = b.op(Op::flip, {written}, {.axis = random_axis(b, x)});
    if (b.dice().percent(60))
      written = b.op(is_numeric(window.dtype) ? Op::add : Op::bit_xor, {written, b.value_of(window)});
  }
  Value* before = b.dice().percent(15) ? random_slice(b, x) : nullptr;
  Values operands{x, written};
  operands.insert(operands.end(), starts.begin(), starts.end());
  Value* updated = b.op(Op::update, operands);
  if (before != nullptr) b.offer(before);
  if (b.dice().percent(10)) b.offer(slice_at(b, updated, starts, window.shape));
  b.offer(updated);
}

void add_scatter(Workbench& b, Value* x) {
  const int axis = random_axis(b, x);
  const auto [indices, shape] = random_indices(b, x, axis);
  const Op op = is_numeric(x->type.dtype) && b.dice().percent(50) ? Op::scatter_add : Op::scatter;
  b.offer(b.op(op, {x, indices, b.value_of({x->type.dtype, shape})}, {.axis = axis}));
}

void add_write(Workbench& b) { add_random_write(b, b.pick(1)); }

/// An operand whose sums or products along an axis of that length are exact in any order.
Value* exact_terms(Workbench& b, Op op, Value* x, std::int64_t count) {
  if (!is_floating(x->type.dtype)) return x;
  if (op != Op::reduce_prod) return b.coarsen(x, count <= 1 << 14 ? Grain::product : Grain::coarse);
  const double bound = count <= 100 ? 2 : 1;
  return b.op(Op::round, {b.clamp(x, -bound, bound)});
}

void add_along_axis(Workbench& b) {
  Op op = b.dice().one_of({Op::reduce_sum, Op::reduce_sum, Op::reduce_sum, Op::reduce_prod, Op::reduce_max,
                           Op::reduce_min, Op::argmax, Op::argmin, Op::cumsum, Op::argsort});
  const bool is_arithmetic = op == Op::reduce_sum || op == Op::reduce_prod || op == Op::cumsum;
  Value* x = is_arithmetic ? b.pick_if(is_numeric, 1) : b.pick(1);
  const bool over_everything = b.dice().percent(30);
  int axis = random_axis(b, x);
  const std::int64_t count = over_everything ? shape_of(x).elements() : length(x, axis);
  if (is_arithmetic) x = exact_terms(b, op, x, count);
  if (over_everything) {
    x = b.op(Op::reshape, {x}, {.shape = {count}});
    axis = 0;
  }
  if (count == 0 && (op == Op::argmax || op == Op::argmin)) op = Op::reduce_max;
  Value* result = b.op(op, {x}, {.axis = axis});
  result = b.offer(op == Op::reduce_sum || op == Op::cumsum ? without_negative_zero(b, result) : result);
  if (!is_reduction(op) || !is_numeric(x->type.dtype) || result->type.dtype != x->type.dtype) return;
  if (b.dice().percent(30)) {
    // As in `softmax`, the reduction goes back into its own operand.
    Shape kept = shape_of(x);
    at(kept, axis) = 1;
    b.offer(b.op(Op::subtract, {x, b.op(Op::reshape, {result}, {.shape = kept})}));
  }
}

Value* swap_last_axes(Workbench& b, Value* x) {
  Shape axes;
  while (axes.size() < shape_of(x).size()) axes.push_back(static_cast<std::int64_t>(axes.size()));
  std::swap(axes[axes.size() - 1], axes[axes.size() - 2]);
  return b.op(Op::transpose, {x}, {.axes = axes});
}

void add_matmul(Workbench& b) {
  Value* x = b.coarsen(b.pick_if(is_numeric, 2));
  if (b.dice().percent(20)) x = swap_last_axes(b, x);
  Shape shape = shape_of(x);
  const std::size_t rows = shape.size() - 2;
  if (shape.back() > 1 << 14) return;
  for (std::size_t axis = 0; axis < rows; ++axis) {
    if (b.dice().percent(30)) shape[axis] = 1;
  }
  const std::int64_t columns = b.dice().percent(30) ? 1 : b.random_dimension();
  const std::int64_t widest = std::max<std::int64_t>({shape[rows], shape.back(), 1});
  const std::int64_t batches =
      std::max<std::int64_t>(shape_of(x).elements() / std::max<std::int64_t>(shape[rows] * shape.back(), 1), 1);
  shape[rows] = shape.back();
  shape[rows + 1] = batches * widest * columns <= b.max_elements() ? columns : 1;
  const bool stored_transposed = b.dice().percent(25);
  if (stored_transposed) std::swap(shape[rows], shape[rows + 1]);
  Value* y = b.coarsen(b.value_of({x->type.dtype, shape}));
  if (stored_transposed) y = swap_last_axes(b, y);
  const Values factors = b.dice().percent(25) ? Values{swap_last_axes(b, y), swap_last_axes(b, x)} : Values{x, y};
  b.offer(without_negative_zero(b, b.op(Op::matmul, factors)));
}

/// On `M Mᵀ + 16 I` for a small M, which is well conditioned, or on zeros, which both ops answer with NaN.
void add_factorisation(Workbench& b) {
  const DType dtype = b.dice().one_of({f32, f64});
  const std::int64_t n = b.dice().one_of({1, 2, 3, 4, 6, 9, 17});
  Shape shape{n, n};
  if (b.dice().percent(25)) shape.insert(0, b.dice().between(0, 3));
  const auto small = [&](const Shape& of) { return b.cast(b.clamp(b.value_of({i32, of}), -2, 2), dtype); };
  Value* m = small(shape);
  Value* counting = b.op(Op::iota, {}, {.dtype = i32, .shape = {n}});
  Value* diagonal = b.op(Op::equal, {counting, b.op(Op::reshape, {counting}, {.shape = {n, 1}})});
  Value* ridge = b.op(Op::select, {diagonal, b.number(dtype, 16), b.number(dtype, 0)});
  Value* matrix = b.op(Op::add, {b.op(Op::matmul, {m, swap_last_axes(b, m)}), ridge});
  if (b.dice().percent(10)) matrix = b.op(Op::multiply, {matrix, b.number(dtype, 0)});
  shape[shape.size() - 1] = b.dice().between(1, 3);
  b.print_approximate(b.dice().percent(50) ? b.op(Op::cholesky, {matrix}) : b.op(Op::solve, {matrix, small(shape)}));
}

/// Joins two floats, moves the pair about, and takes it apart again.
void add_complex(Workbench& b) {
  Value* x = b.pick_if([](DType dtype) { return is_floating(dtype); }, 1);
  Value* z = either_way(b, Op::complex, x, second_operand(b, x));
  if (b.dice().percent(40)) z = transposed(b, z);
  const int axis = random_axis(b, z);
  if (b.dice().percent(40)) z = b.op(Op::flip, {z}, {.axis = axis});
  if (b.dice().percent(30)) z = b.op(Op::gather, {z, random_indices(b, z, axis).first}, {.axis = axis});
  if (b.dice().percent(30)) z = b.op(Op::select, {b.value_of({boolean, shape_of(z)}), z, b.number(z->type.dtype, 2)});
  b.offer(b.op(Op::real, {z}));
  if (b.dice().percent(70)) b.offer(b.op(Op::imag, {z}));
}

/// Only from integers, since the bits of a NaN that was computed may differ.
void add_bitcast(Workbench& b) {
  Value* x = b.pick_if([](DType dtype) { return dtype == i32 || dtype == i64; });
  const bool is_wide = x->type.dtype == i64;
  x = b.op(Op::bitcast, {x}, {.dtype = is_wide ? b.dice().one_of({f64, c64}) : f32});
  b.offer(b.op(Op::bitcast, {x}, {.dtype = is_wide ? u64 : u32}));
}

struct Choice {
  void (*add)(Workbench&);
  std::size_t weight;
};

constexpr std::array<Choice, 23> kChoices{{
    {add_unary, 5},      {add_cast, 4},        {add_arithmetic, 20}, {add_bitwise, 4},       {add_comparison, 5},
    {add_select, 3},     {add_function, 3},    {add_iota, 1},        {add_broadcast, 3},     {add_reshape, 5},
    {add_reordering, 6}, {add_pad, 3},         {add_slice, 6},       {add_concat, 4},        {add_gather, 4},
    {add_write, 8},      {add_along_axis, 10}, {add_matmul, 5},      {add_factorisation, 1}, {add_resize, 3},
    {add_power, 2},      {add_complex, 2},     {add_bitcast, 1},
}};

}  // namespace

void add_random_write(Workbench& bench, Value* x) { (bench.dice().percent(70) ? add_update : add_scatter)(bench, x); }

PrimitiveMix::PrimitiveMix(Workbench& bench) : bench_(bench) {
  const bool is_narrow = bench.dice().percent(70);
  while (choices_.empty()) {
    for (const Choice& choice : kChoices) {
      if (!is_narrow) {
        choices_.insert(choices_.end(), choice.weight, choice.add);
      } else if (bench.dice().percent(10 + 3 * choice.weight)) {
        choices_.push_back(choice.add);
      }
    }
  }
}

}  // namespace graph::test
