// The functions of `searching.hpp`.
#include "graph/searching.hpp"

#include <bit>

#include "api/selection.h"
#include "graph/ops.hpp"
#include "operands/complex.h"
#include "operands/nan_check.h"
#include "operands/promote.h"

namespace graph {

using namespace ops;

namespace {

/// Indices are clamped, and an empty vector gives zeros.
Operand at(const Operand& vector, const Operand& positions) {
  return with_weakness(apply(Op::gather, {}, vector, positions), vector.weak);
}

Operand moved(const Operand& positions, std::int64_t by) { return map(Op::add, positions, constant(by, i64)); }

Operand read_vector(const char* op, const Tensor& tensor) {
  Operand x = read(tensor, op);
  if (rank(x) != 1) raise(op, ": needs a vector, but got shape ", shape(x));
  return x;
}

/// The positions of a vector's elements, ascending. Complex ones go by their real parts, and then by the imaginary.
Operand ascending_order(const Operand& vector) {
  if (!is_complex(dtype(vector))) return along(Op::argsort, vector, 0);
  const Operand by_imag = ascending_order(imag_part(vector));
  return at(by_imag, ascending_order(at(real_part(vector), by_imag)));
}

/// In that order.
Operand sorts_before(const char* op, const Operand& a, const Operand& b) {
  if (is_complex(dtype(a)) || is_complex(dtype(b))) {
    const DType common = common_type(a, b).dtype;
    const Operand left = cast(a, common), right = cast(b, common);
    return select(sorts_before(op, real_part(right), real_part(left)), constant(false, boolean),
                  map(Op::bit_or, sorts_before(op, real_part(left), real_part(right)),
                      sorts_before(op, imag_part(left), imag_part(right))));
  }
  Operand is_less = compare(op, Relation::less, a, b);
  if (!is_floating(dtype(b))) return is_less;
  return map(Op::bit_or, is_less, map(Op::bit_and, map(Op::not_equal, b, b), map(Op::equal, a, a)));
}

/// A binary search, one bit of the position at a time. It has no branch, so it is one kernel on any back end.
Operand insertion_points(const char* op, const Operand& sorted, const Operand& values, bool is_right) {
  const Dim size = shape(sorted).front();
  const auto most = static_cast<std::uint64_t>(is_open(size) ? detail::kMaxElements : size.fixed());
  Operand passed = filled_beside(values, 0, i64, shape(values));
  for (auto bit = static_cast<std::int64_t>(std::bit_floor(most)); bit > 0; bit /= 2) {
    const Operand further = moved(passed, bit), last = at(sorted, moved(passed, bit - 1));
    const Operand passes = is_right ? map(Op::bit_not, sorts_before(op, values, last)) : sorts_before(op, last, values);
    passed = select(map(Op::bit_and, passes, map(Op::less_equal, further, value_of(size))), further, passed);
  }
  return passed;
}

Tensor descending_order(const char* op, const Tensor& x, HostInt axis) {
  if (is_complex(x.dtype())) require_real(op, read(x));
  const Dims whole = read_shape(x, op);
  const Dim size = whole[detail::resolve_axis(op, axis, whole)];
  // Sorting the reversed lines and reading them backwards keeps ties in their order.
  return result(value_of(combined(Op::subtract, size, 1)), true) - flip(argsort(flip(x, axis), axis), axis);
}

/// The runs of equal elements, once they are sorted.
class Runs {
 public:
  Runs(const char* op, const Tensor& tensor)
      : x_(read(tensor, op)), flat_(flatten(x_)), order_(ascending_order(flat_)) {
    const Operand sorted = at(flat_, order_), positions = iota(size(), i64);
    is_start_ = map(Op::bit_or, map(Op::equal, positions, constant(0, i64)),
                    map(Op::not_equal, sorted, at(sorted, moved(positions, -1))));
    starts_ = true_positions(is_start_);
  }

  Tensor values() const { return result(at(flat_, at(order_, starts_)), x_.weak); }
  Tensor indices() const { return result(at(order_, starts_), false); }

  Tensor inverse_indices() const {
    const Operand runs = moved(along(Op::cumsum, cast(is_start_, i64), 0), -1);
    return result(ops::reshape(size() == 0 ? runs : apply(Op::scatter, {}, runs, order_, runs), shape(x_)), false);
  }

  Tensor counts() const {
    const Dim runs = shape(starts_).front();
    const Operand next = moved(iota(runs, i64), 1);
    const Operand ends = select(map(Op::less, next, value_of(runs)), at(starts_, next), value_of(size()));
    return result(map(Op::subtract, ends, starts_), false);
  }

 private:
  Dim size() const { return shape(flat_).front(); }

  Operand x_, flat_, order_, is_start_, starts_;
};

}  // namespace

template <>
Tensor sort(const TensorArgument& x, HostInt axis, bool descending, bool /*stable*/) {
  if (!descending) return sort(x, axis);
  const Operand order = read(descending_order("sort", x, axis)), values = read(x);
  return result(apply(Op::gather_along, {.axis = detail::resolve_axis("sort", axis, shape(values))}, values, order),
                values.weak);
}

template <>
Tensor argsort(const TensorArgument& x, HostInt axis, bool descending, bool /*stable*/) {
  return descending ? descending_order("argsort", x, axis) : argsort(x, axis);
}

template <>
std::vector<Tensor> nonzero(const TensorArgument& x) {
  const Dims whole = read_shape(x, "nonzero");
  if (whole.empty()) raise("nonzero: a tensor of shape [] has no positions");
  Operand rest = true_positions(flatten(read(x != 0)));
  std::vector<Tensor> positions(whole.size());
  for (std::size_t axis = whole.size() - 1; axis > 0; --axis) {
    positions[axis] = result(map(Op::remainder, rest, value_of(whole[axis])), false);
    rest = map(Op::divide, rest, value_of(whole[axis]));
  }
  positions.front() = result(rest, false);
  return positions;
}

template <>
Tensor searchsorted(const TensorArgument& sorted, const TensorArgument& values, std::string_view side,
                    const OptionalTensor& sorter) {
  constexpr const char* kOp = "searchsorted";
  if (side != "left" && side != "right") raise(kOp, ": the side must be \"left\" or \"right\", not \"", side, '"');
  Operand line = read_vector(kOp, sorted);
  for (const Operand& each : {line, read(values, kOp)}) require_real(kOp, each);
  if (sorter.is_given()) {
    const Operand order = read(sorter, kOp);
    require_sizes(are_equal(shape(order), shape(line)), kOp, ": a sorter of shape ", shape(order),
                  " does not fit shape ", shape(line));
    line = at(line, checked_indices(kOp, order, shape(line), 0));
  }
  return result(insertion_points(kOp, line, read(values, kOp), side == "right"), false);
}

template <>
Tensor interp(const TensorArgument& x, const TensorArgument& xp, const TensorArgument& fp) {
  constexpr const char* kOp = "interp";
  const Operand given = read(x, kOp), knots = read_vector(kOp, xp), heights = read_vector(kOp, fp);
  for (const Operand& each : {given, knots}) require_real(kOp, each);
  const Dim size = shape(knots).front();
  require_sizes(both(are_equal(shape(knots), shape(heights)), is_less(0, size)), kOp,
                ": needs points, as many of each kind, but got shapes ", shape(knots), " and ", shape(heights));
  const ElementType type = floating_type(detail::promote(common_type(given, knots), element_type(heights)));
  const auto computed = [&](const Operand& each) {
    const DType wide = detail::computed_as(type.dtype);
    return result(cast(each, is_complex(dtype(each)) ? wide : detail::real_dtype(wide)), false);
  };
  const NanCheckPause pause;
  const Tensor place = computed(given);
  // Beyond the ends both neighbours are the end, since indices are clamped.
  const Operand after = insertion_points(kOp, read(computed(knots)), read(place), true), before = moved(after, -1);
  const Tensor left = computed(at(knots, before)), width = computed(at(knots, after)) - left;
  const Tensor low = computed(at(heights, before)), high = computed(at(heights, after));
  const Tensor is_flat = (width == 0) | isnan(width), offset = where(is_flat, 0, place - left);
  const Tensor slope = (high - low) / where(is_flat, 1, width), line = slope * offset + low;
  // An infinite height makes the line NaN where it is known all the same.
  const Tensor from_right = slope * (offset - width) + high;
  const Tensor known = where((offset == 0) | (low == high), low, from_right);
  const Tensor found = where(isnan(place), place, where(isnan(line), known, line));
  return pause.checked(kOp, detail::make_tensor(convert(read(found), type)), {given, knots, heights});
}

template <>
Tensor isin(const TensorArgument& x, const TensorArgument& set, bool invert) {
  const Operand values = read(x, "isin"), listed = read(reshape(set, {-1}), "isin");
  const Operand members = at(listed, ascending_order(listed));
  const Operand place = insertion_points("isin", members, values, false);
  const Operand is_found = map(Op::bit_and, map(Op::less, place, value_of(shape(members).front())),
                               compare("isin", Relation::equal, at(members, place), values));
  return result(invert ? map(Op::bit_not, is_found) : is_found, false);
}

template <>
Tensor bincount(const TensorArgument& x, HostInt length) {
  const Operand values = read_vector("bincount", x);
  const Dims bins{given_size(length)};
  require_valid("bincount", bins);
  if (is_floating(dtype(values))) raise("bincount: needs integers, but got ", type(values));
  const Operand positions = cast(values, i64), highest = along(Op::reduce_max, cast(positions, u64), 0);
  require(either(is_empty(shape(values)), map(Op::less, highest, value_of(bins[0], u64))),
          "bincount: ", cast(highest, i64), " is out of range for length ", bins[0]);
  const Operand none_yet = filled_beside(values, 0, i64, bins);
  if (bins[0] == 0) return result(none_yet, false);
  return result(apply(Op::scatter_add, {}, none_yet, positions, filled_beside(values, 1, i64, shape(values))), false);
}

template <>
Tensor unique_values(const TensorArgument& x) {
  return Runs("unique_values", x).values();
}

template <>
UniqueCounts unique_counts(const TensorArgument& x) {
  const Runs runs("unique_counts", x);
  return {runs.values(), runs.counts()};
}

template <>
UniqueInverse unique_inverse(const TensorArgument& x) {
  const Runs runs("unique_inverse", x);
  return {runs.values(), runs.inverse_indices()};
}

template <>
UniqueAll unique_all(const TensorArgument& x) {
  const Runs runs("unique_all", x);
  return {runs.values(), runs.indices(), runs.inverse_indices(), runs.counts()};
}

}  // namespace graph
