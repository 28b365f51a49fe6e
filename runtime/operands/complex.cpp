#include "operands/complex.h"

#include <array>
#include <string>
#include <vector>

#include "operands/sizes.h"

namespace graph::ops {
namespace {

using detail::real_dtype;

bool has_parts(const Operand& x) { return is_complex(dtype(x)); }
Operand number(double value, const Operand& model) { return constant(value, real_dtype(dtype(model))); }
Operand plus(const Operand& a, const Operand& b) { return map(Op::add, a, b); }
Operand minus(const Operand& a, const Operand& b) { return map(Op::subtract, a, b); }
Operand times(const Operand& a, const Operand& b) { return map(Op::multiply, a, b); }
Operand over(const Operand& a, const Operand& b) { return map(Op::divide, a, b); }
Operand is_zero(const Operand& x) { return map(Op::equal, x, number(0, x)); }

/// A real operand broadcasts against the other without any imaginary part.
Operand imag_or_zero(const Operand& x) { return has_parts(x) ? imag_part(x) : number(0, x); }

/// An op that treats the two parts alike, and apart. Its real operands go to both.
Operand on_each_part(Op op, std::span<const Operand> operands, const ir::Attributes& attributes) {
  const auto on = [&](Operand (*part)(const Operand&)) {
    std::vector<Operand> parts;
    for (const Operand& x : operands) parts.push_back(has_parts(x) ? part(x) : x);
    return apply_all(op, parts, attributes);
  };
  const Operand real = on(real_part);
  return from_parts(real, on(imag_part));
}

Operand sum_or_difference(Op op, const Operand& a, const Operand& b) {
  const Operand real = map(op, real_part(a), real_part(b));
  if (!has_parts(b)) return from_parts(real, imag_part(a));
  if (!has_parts(a)) return from_parts(real, op == Op::add ? imag_part(b) : map(Op::negate, imag_part(b)));
  return from_parts(real, map(op, imag_part(a), imag_part(b)));
}

/// `multiply` or `matmul`.
Operand product(Op op, const Operand& a, const Operand& b) {
  if (!has_parts(a) || !has_parts(b)) return on_each_part(op, std::array{a, b}, {});
  const Operand p = real_part(a), q = imag_part(a), r = real_part(b), s = imag_part(b);
  return from_parts(minus(map(op, p, r), map(op, q, s)), plus(map(op, p, s), map(op, q, r)));
}

/// Smith's method, which divides by the larger part of `b` first so that no square overflows.
Operand quotient(const Operand& a, const Operand& b) {
  if (!has_parts(b)) return on_each_part(Op::divide, std::array{a, b}, {});
  const Operand p = real_part(a), q = imag_or_zero(a), r = real_part(b), s = imag_part(b);
  const Operand turns = map(Op::less, map(Op::abs, r), map(Op::abs, s));
  const Operand large = select(turns, s, r), small = select(turns, r, s);
  const Operand first = select(turns, q, p), second = select(turns, p, q);
  const Operand ratio = over(small, select(is_zero(large), number(1, b), large));
  const Operand divisor = plus(large, times(small, ratio)), turned = times(first, ratio);
  return from_parts(over(plus(first, times(second, ratio)), divisor),
                    over(select(turns, minus(turned, second), minus(second, turned)), divisor));
}

Operand comparison(Op op, const Operand& a, const Operand& b) {
  const Operand of_real = map(op, real_part(a), real_part(b));
  return map(op == Op::equal ? Op::bit_and : Op::bit_or, of_real, map(op, imag_or_zero(a), imag_or_zero(b)));
}

Operand converted(const Operand& x, DType to) {
  if (to == boolean) return comparison(Op::not_equal, x, number(0, x));
  if (!is_complex(to)) {
    raise("cast: cannot convert ", type(x), " to ", to,
          ", which would drop its imaginary part; take real or abs first");
  }
  const Operand real = cast(real_part(x), real_dtype(to));
  return from_parts(real, has_parts(x) ? cast(imag_part(x), real_dtype(to)) : number(0, real));
}

/// As a real system of twice the size.
Operand solution(const Operand& a, const Operand& b) {
  const std::size_t rows = rank(a) - 2;
  const auto joined = [](const Operand& first, const Operand& second, std::size_t axis) {
    return apply(Op::concat, {.axis = static_cast<int>(axis)}, first, second);
  };
  const Operand p = real_part(a), q = imag_part(a);
  const Operand system = joined(joined(p, map(Op::negate, q), rows + 1), joined(q, p, rows + 1), rows);
  const Operand both = apply(Op::solve, {}, system, joined(real_part(b), imag_part(b), rows));
  const auto half = [&](Dim first) {
    std::vector<Operand> operands{both};
    for (std::size_t axis = 0; axis < rank(b); ++axis) operands.push_back(value_of(axis == rows ? first : 0));
    return apply_shaped(Op::slice, operands, shape(b));
  };
  return from_parts(half(0), half(shape(b)[rows]));
}

Operand by_own_record(Op op, std::span<const Operand> operands, const ir::Attributes& attributes) {
  const std::string_view name = op == Op::libm ? attributes.function : ir::definition(op).name;
  const ir::OpDef* record = ir::find_op("complex_" + std::string(name));
  if (record == nullptr) {
    for (const Operand& x : operands) require_real(name, x);
    raise(name, ": cannot give ", attributes.dtype);
  }
  std::vector<Operand> all_complex;
  for (const Operand& x : operands) all_complex.push_back(cast(x, detail::complex_dtype(dtype(x))));
  return apply_all(record->op, all_complex, {.axis = attributes.axis});
}

}  // namespace

Operand real_part(const Operand& z) { return has_parts(z) ? map(Op::real, z) : z; }

Operand imag_part(const Operand& z) {
  return has_parts(z) ? map(Op::imag, z) : filled_beside(z, 0, dtype(z), shape(z));
}

Operand conjugate(const Operand& z) {
  return has_parts(z) ? from_parts(real_part(z), map(Op::negate, imag_part(z))) : z;
}

Operand from_parts(const Operand& real, const Operand& imag) { return map(Op::complex, real, imag); }

Operand direction_of(const Operand& z) {
  const Operand length = map(Op::abs, z);
  return select(is_zero(length), constant(0, dtype(z)), over(z, length));
}

Operand apply_to_parts(Op op, std::span<const Operand> operands, const ir::Attributes& attributes) {
  switch (op) {
    case Op::negate:
    case Op::round:
    case Op::reduce_sum:
    case Op::cumsum:
    case Op::scatter_add:
      return on_each_part(op, operands, attributes);
    case Op::add:
    case Op::subtract:
      return sum_or_difference(op, operands[0], operands[1]);
    case Op::multiply:
    case Op::matmul:
      return product(op, operands[0], operands[1]);
    case Op::divide:
      return quotient(operands[0], operands[1]);
    case Op::equal:
    case Op::not_equal:
      return comparison(op, operands[0], operands[1]);
    case Op::cast:
      return converted(operands[0], attributes.dtype);
    case Op::solve:
      return solution(operands[0], operands[1]);
    case Op::iota: {
      std::vector sizes(operands.begin(), operands.end());
      return cast(apply_all(op, sizes, {.dtype = i64, .shape = attributes.shape}), attributes.dtype);
    }
    default:
      return by_own_record(op, operands, attributes);
  }
}

}  // namespace graph::ops
