// The functions of `arrangement.hpp` that cut tensors, or put pieces of them together.
#include "api/axes.h"
#include "api/place.h"
#include "graph/arrangement.hpp"
#include "graph/ops.hpp"
#include "graph/searching.hpp"
#include "operands/interceptor.h"
#include "operands/promote.h"

namespace graph {

using namespace ops;

namespace {

Operand window(const Operand& x, int axis, Dim start, Dim length) {
  return read_part(x, {IndexStep::Kind::window, shape(x), axis, value_of(start), length});
}

Operand integers(const char* op, const char* role, const Tensor& tensor) {
  const Operand x = read(tensor, op);
  if (!is_integer(dtype(x))) raise(op, ": ", role, " must be of integers, but got ", type(x));
  return cast(x, i64);
}

Operand rolled(const Operand& x, int axis, const Operand& shift) {
  const Dim size = shape(x)[axis];
  if (size == 0) return x;
  const Operand period = value_of(size), rest = map(Op::remainder, shift, period);
  const Operand ahead = select(map(Op::less, rest, constant(0, i64)), map(Op::add, rest, period), rest);
  if (is_known(ahead) && !is_open(size)) {
    const std::int64_t moved = size_in(ahead).fixed(), kept = size.fixed() - moved;
    return moved == 0 ? x : apply(Op::concat, {.axis = axis}, window(x, axis, kept, moved), window(x, axis, 0, kept));
  }
  const Operand back = map(Op::subtract, iota(size, i64), ahead);
  return apply(Op::gather, {.axis = axis}, x,
               select(map(Op::less, back, constant(0, i64)), map(Op::add, back, period), back));
}

/// Repeats each run of the axes from `from` on, which lengthens `axis`.
Operand repeated(const char* op, const Operand& x, int axis, std::size_t from, Dim times) {
  const Dims whole = shape(x);
  const Dim outer = count(detail::dimensions(whole, 0, from)),
            inner = count(detail::dimensions(whole, from, whole.size()));
  require_valid(op, {outer, times, inner});
  return ops::reshape(broadcast(ops::reshape(x, {outer, 1, inner}), {outer, times, inner}),
                      detail::with_dimension(whole, axis, combined(Op::multiply, whole[axis], times)));
}

}  // namespace

template <>
Tensor concat(const std::vector<Tensor>& parts, None /*axis*/) {
  std::vector<Tensor> flat;
  flat.reserve(parts.size());
  for (const Tensor& part : parts) flat.push_back(reshape(part, {-1}));
  return concat(flat, 0);
}

template <>
std::vector<Tensor> unstack(const TensorArgument& x, HostInt axis) {
  const Dims whole = read_shape(x, "unstack");
  const std::int64_t size = on_host(whole[detail::resolve_axis("unstack", axis, whole)]);
  std::vector<Tensor> parts;
  parts.reserve(static_cast<std::size_t>(size));
  for (std::int64_t i = 0; i < size; ++i) parts.push_back(take(x, i, axis));
  return parts;
}

template <>
std::vector<Tensor> split(const TensorArgument& x, HostInt parts, HostInt axis) {
  const Operand whole = read(x, "split");
  const int along = detail::resolve_axis("split", axis, shape(whole));
  const std::int64_t number = parts;
  const Dim size = shape(whole)[along], length = number > 0 ? combined(Op::divide, size, number) : 0;
  require_sizes(number > 0 ? are_equal(combined(Op::multiply, length, number), size) : constant(false, boolean),
                "split: cannot cut axis ", along, " of shape ", shape(whole), " into ", number, " equal parts");
  std::vector<Tensor> pieces;
  pieces.reserve(static_cast<std::size_t>(number));
  for (std::int64_t i = 0; i < number; ++i)
    pieces.push_back(detail::make_tensor(window(whole, along, combined(Op::multiply, length, i), length)));
  return pieces;
}

template <>
std::vector<Tensor> split(const TensorArgument& x, std::initializer_list<HostInt> positions, HostInt axis) {
  detail::resolve_axis("split", axis, read_shape(x, "split"));
  std::vector<Tensor> pieces;
  std::int64_t begin = 0;
  for (const std::int64_t end : positions) pieces.push_back(slice(x, axis, std::exchange(begin, end), end));
  pieces.push_back(slice(x, axis, begin, detail::kMaxElements));
  return pieces;
}

template <>
Tensor pad(const TensorArgument& x, std::initializer_list<Shape> widths, const TensorArgument& value) {
  const Operand inside = read(x, "pad"), filling = cast(scalar("pad", "the value", read(value, "pad")), dtype(inside));
  if (widths.size() != 1 && widths.size() != rank(inside))
    raise("pad: ", widths.size(), " pairs of widths do not fit shape ", shape(inside));
  Dims padded;
  Shape before;
  for (const Dim size : shape(inside)) {
    const Shape& width = widths.begin()[widths.size() == 1 ? 0 : padded.size()];
    if (width.size() != 2 || std::min(width[0], width[1]) < 0 || std::max(width[0], width[1]) > detail::kMaxElements)
      raise("pad: cannot pad shape ", shape(inside), " by ", width);
    padded.push_back(combined(Op::add, size, width[0] + width[1]));
    before.push_back(width[0]);
  }
  require_valid("pad", padded);
  if (padded == shape(inside)) return x;
  const auto with_zeros = [&](Operand part) { return apply_shaped(Op::pad, {&part, 1}, padded, {.axes = before}); };
  const Operand all = with_zeros(inside);
  // A transform may want the derivative by that zero.
  if (is_known(filling) && interceptor == nullptr && filling.array.identical(constant(0, dtype(inside)).array))
    return result(all, inside.weak);
  return result(select(with_zeros(filled_beside(inside, 1, boolean, shape(inside))), all, filling), inside.weak);
}

template <>
Tensor roll(const TensorArgument& x, const TensorArgument& shift, const Axes& axes) {
  const Operand whole = read(x, "roll"), places = scalar("roll", "the shift", integers("roll", "the shift", shift));
  Operand moved = axes.are_all() ? ops::reshape(rolled(flatten(whole), 0, places), shape(whole)) : whole;
  for (const std::int64_t axis : axes.listed())
    moved = rolled(moved, detail::resolve_axis("roll", axis, shape(whole)), places);
  return result(moved, whole.weak);
}

template <>
Tensor roll(const TensorArgument& x, std::initializer_list<HostInt> shifts, const Axes& axes) {
  if (axes.listed().size() != shifts.size())
    raise("roll: shifts ", Shape(shifts), " need as many axes of shape ", read_shape(x, "roll"));
  Tensor moved = x;
  for (std::size_t i = 0; i < shifts.size(); ++i)
    moved = roll(moved, std::int64_t{shifts.begin()[i]}, axes.listed()[i]);
  return moved;
}

template <>
Tensor repeat(const TensorArgument& x, const TensorArgument& repeats, Setting<HostInt> axis) {
  const Operand given = read(x, "repeat"), whole = axis.is_given() ? given : flatten(given);
  const int along = detail::resolve_axis("repeat", axis.value_or(0), shape(whole));
  const Operand counts = integers("repeat", "the repeats", repeats);
  const Operand fits = map(Op::less_equal, cast(counts, u64), constant(detail::kMaxElements, u64));
  require(reduce_all(Op::reduce_min, fits), "repeat: cannot repeat by ", counts);
  const Operand safe = select(fits, counts, constant(0, i64));
  if (detail::has_one_element(shape(counts)))
    return result(repeated("repeat", whole, along, along + 1, size_in(ops::reshape(safe, {}))), given.weak);
  const Dims line{shape(whole)[along]};
  require_sizes(can_broadcast(shape(counts), line), "repeat: repeats of shape ", shape(counts), " do not fit axis ",
                along, " of shape ", shape(whole));
  const Operand each = spread(safe, line);
  const Dim total = size_in(ops::along(Op::reduce_sum, each, 0));
  require_valid("repeat", detail::with_dimension(shape(whole), along, total));
  const Tensor sources =
      searchsorted(result(ops::along(Op::cumsum, each, 0), false), result(iota(total, i64), false), "right");
  return result(apply(Op::gather, {.axis = along}, whole, read(sources)), given.weak);
}

template <>
Tensor tile(const TensorArgument& x, const Axes& repetitions) {
  const Operand given = read(x, "tile");
  const Shape& times = repetitions.listed();
  Operand tiled = given;
  while (rank(tiled) < times.size()) tiled = insert_axis(tiled, 0);
  for (std::size_t i = times.size(); i-- > 0;) {
    const std::size_t axis = rank(tiled) - times.size() + i;
    if (times[i] < 0) raise("tile: cannot repeat shape ", shape(given), " by ", times);
    if (times[i] != 1) tiled = repeated("tile", tiled, static_cast<int>(axis), axis, times[i]);
  }
  return result(tiled, given.weak);
}

template <>
Tensor put_along_axis(const TensorArgument& x, const TensorArgument& indices, const TensorArgument& values,
                      HostInt axis) {
  constexpr const char* kOp = "put_along_axis";
  const Operand target = read(x, kOp), positions = read(indices, kOp), written = read(values, kOp);
  const Dims whole = shape(target);
  const int along = detail::resolve_axis(kOp, axis, whole);
  const bool has_rank = rank(positions) == rank(target);
  const Dims picked = has_rank ? detail::with_dimension(whole, along, shape(positions)[along]) : whole;
  require_sizes(both(constant(has_rank, boolean),
                     both(can_broadcast(shape(positions), picked), can_broadcast(shape(written), picked))),
                kOp, ": indices of shape ", shape(positions), " and values of shape ", shape(written),
                " do not fit shape ", whole, " on axis ", along);
  Operand flat = constant(0, i64);
  for (int each = 0; each < std::ssize(whole); ++each) {
    const Operand own = each == along ? stretched(checked_indices(kOp, positions, whole, along), picked)
                                      : positions_along(picked, each);
    flat = map(Op::add, map(Op::multiply, flat, value_of(whole[each])), own);
  }
  if (has_no_elements(whole)) return x;
  const Operand all =
      apply(Op::scatter, {}, flatten(target), broadcast(flat, picked), spread(cast(written, dtype(target)), picked));
  return result(ops::reshape(all, whole), target.weak);
}

}  // namespace graph
