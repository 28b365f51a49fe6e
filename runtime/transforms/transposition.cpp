#include "transforms/transposition.h"

#include "operands/complex.h"
#include "primitives/vjp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

/// Large, irregular and of both signs, so that clipping, scaling or dropping a sign shows.
Operand probe_for(const Operand& result) {
  const Dims whole = shape(result);
  if (!can_have_cotangent(type(result))) return zeros(named_type(result));
  const Operand waves = map(Op::cos, product(iota(count(whole), f64), constant(2.4, f64)));
  const double size = detail::is_narrow(dtype(result)) ? 16 : 0x1p20;
  return cast(reshape(product(waves, constant(size, f64)), whole), dtype(result));
}

/// The sum of `inner_product`s, and of the sizes of their terms.
std::pair<Operand, Operand> pairing(const Operands& left, const Operands& right) {
  Operand total = constant(0, f64), size = total;
  for (std::size_t i = 0; i < left.size(); ++i) {
    if (is_absent(right[i]) || !can_have_cotangent(type(right[i]))) continue;
    total = map(Op::add, total, inner_product(left[i], right[i]));
    size = map(Op::add, size, inner_product(map(Op::abs, left[i]), map(Op::abs, right[i])));
  }
  return {total, size};
}

}  // namespace

Operand inner_product(const Operand& a, const Operand& b) {
  const DType wide = is_complex(dtype(a)) ? c128 : f64;
  const Operand first = cast(a, wide), second = cast(b, wide);
  const Operand real = product(real_part(first), real_part(second));
  return reduce_all(Op::reduce_sum,
                    wide == f64 ? real : map(Op::add, real, product(imag_part(first), imag_part(second))));
}

Transposed transpose_rule(const Operands& results, const Operands& tangents,
                          const std::function<Operands(const Operands&)>& backward, const Gradients& gradients) {
  Operands probes, opposites;
  double tolerance = 1e-4;
  for (const Operand& result : results) {
    probes.push_back(probe_for(result));
    opposites.push_back(can_have_cotangent(type(result)) ? negated(probes.back()) : probes.back());
    if (detail::is_narrow(dtype(result))) tolerance = 0.1;
  }
  Operand value, size;
  Operands found = gradients(probes, [&](const Operands& at) {
    std::tie(value, size) = pairing(backward(at), tangents);
    return value;
  });
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!can_have_cotangent(type(results[i]))) found[i] = {};
  }
  // A linear function is odd, and is its gradient times its argument. NaN proves nothing.
  const auto [by_gradient, its_size] = pairing(probes, found);
  const Operand miss = map(Op::maximum, map(Op::abs, map(Op::subtract, value, by_gradient)),
                           map(Op::abs, map(Op::add, value, pairing(backward(opposites), tangents).first)));
  const Operand allowed = product(map(Op::add, size, its_size), constant(tolerance, f64));
  return {std::move(found), map(Op::bit_not, map(Op::less, allowed, miss))};
}

}  // namespace graph::autodiff
