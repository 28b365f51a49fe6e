// SplitMix64, whose n-th output is a function of n alone. Being made of integer ops, it is the same on every back end.
#include "graph/random.hpp"

#include <cstdint>
#include <numbers>

#include "graph/ops.hpp"
#include "operands/promote.h"

namespace graph {
namespace {

constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15;

Tensor scrambled(Tensor bits) {
  bits = (bits ^ bits >> 30) * std::uint64_t{0xbf58476d1ce4e5b9};
  bits = (bits ^ bits >> 27) * std::uint64_t{0x94d049bb133111eb};
  return bits ^ bits >> 31;
}

Tensor checked_seed(const Tensor& seed) {
  if (is_floating(seed.dtype()) || seed.size() != 1) {
    detail::raise("Generator: the seed must be one integer, but got ", seed.dtype(), seed.shape());
  }
  return astype(reshape(seed, {}), u64);
}

/// The next outputs, as `u64`.
Tensor draw_bits(const char* op, Generator& generator, const ir::Dims& shape) {
  for (const ir::Dim size : shape) {
    if (!size.is_open() && size.fixed() < 0) detail::raise(op, ": the shape ", shape, " has a negative dimension");
  }
  ops::require_valid(op, shape);
  const ir::Dim count = ops::count(shape);
  Tensor& position = detail::GeneratorAccess::position(generator);
  const Tensor steps = detail::make_tensor(
      ops::map(ir::Op::add, ops::iota(count, u64), beside(ops::constant(1, u64), detail::read(position))));
  const Tensor bits = ops::result(ops::reshape(detail::read(scrambled(position + steps * kStep)), shape), false);
  position += detail::make_tensor(ops::value_of(count, u64)) * kStep;
  return bits;
}

Tensor unit_interval(const char* op, Generator& generator, const ir::Dims& shape, DType dtype) {
  if (dtype != f32 && dtype != f64) detail::raise(op, ": the dtype must be f32 or f64, not ", dtype);
  const Tensor bits = draw_bits(op, generator, shape);
  // As many bits as the dtype holds exactly, by way of a signed integer, which processors convert faster.
  if (dtype == f32) return astype(astype(bits >> 40, i32), f32) * 0x1p-24F;
  return astype(astype(bits >> 11, i64), f64) * 0x1p-53;
}

Tensor fitted(const char* op, const Tensor& parameter, const ir::Dims& shape) {
  const ops::Operand given = detail::read(parameter, op);
  return ops::result(ops::checked_broadcast(op, given, shape), given.weak);
}

void require_all(const Tensor& holds, const char* message) { ops::require(detail::read(all(holds)), message); }

}  // namespace

// Scrambling keeps the streams of neighbouring seeds far apart.
Generator::Generator(const Tensor& seed) : position_(scrambled(checked_seed(seed))) {}

Tensor Generator::state() const { return position_; }

Generator Generator::from_state(const Tensor& state) {
  if (state.dtype() != u64 || state.size() != 1)
    detail::raise("from_state: a generator's state is one u64, but got ", state.dtype(), state.shape());
  Generator generator;
  generator.position_ = astype(reshape(state, {}), u64);
  return generator;
}

Tensor uniform(Generator& generator, const Shape& shape, DType dtype) {
  return unit_interval("uniform", generator, ops::given_shape(shape), dtype);
}

// The Box-Muller transform.
Tensor normal(Generator& generator, const Shape& shape, DType dtype) {
  const auto draw = [&] { return unit_interval("normal", generator, ops::given_shape(shape), dtype); };
  const Tensor radius = sqrt(-2 * log(1 - draw()));
  return radius * cos(2 * std::numbers::pi * draw());
}

Tensor random::integers(Generator& generator, const Tensor& low, const Tensor& high, const Shape& shape, DType dtype) {
  const ir::Dims size = ops::given_shape(shape);
  const Tensor first = fitted("integers", low, size), end = fitted("integers", high, size);
  if (!is_integer(first.dtype()) || !is_integer(end.dtype()) || !is_integer(dtype)) {
    detail::raise("integers: needs integers, but got ", first.dtype(), " and ", end.dtype(), " bounds for ", dtype);
  }
  require_all(low < high, "integers: low must be less than high");
  const auto fits = [&](const Tensor& bound) {
    const Tensor stored = astype(bound, dtype);
    return (astype(stored, u64) == astype(bound, u64)) & ((stored < 0) == (bound < 0));
  };
  require_all(fits(low) & fits(high - 1), "integers: the bounds do not fit the dtype");
  // The high word of 128 random bits times the span is as good as free of bias. It is summed from halves of words.
  const Tensor span = astype(end, u64) - astype(first, u64), mask = std::uint64_t{0xffffffff};
  const auto high_word = [&](const Tensor& bits) {
    const Tensor middle = (bits >> 32) * (span & mask) + (((bits & mask) * (span & mask)) >> 32);
    return (bits >> 32) * (span >> 32) + (middle >> 32) + (((middle & mask) + (bits & mask) * (span >> 32)) >> 32);
  };
  const Tensor bits = draw_bits("integers", generator, size), below = bits * span;
  const Tensor carry = below + high_word(draw_bits("integers", generator, size)) < below;
  return astype(astype(first, u64) + high_word(bits) + carry, dtype);
}

Tensor random::bernoulli(Generator& generator, const Tensor& p, const Shape& shape) {
  const ir::Dims size = ops::given_shape(shape);
  if (is_complex(p.dtype())) ops::require_real("bernoulli", detail::read(p));
  const Tensor chance = fitted("bernoulli", p, size);
  require_all((p >= 0) & (p <= 1), "bernoulli: a probability must be from 0 to 1");
  return unit_interval("bernoulli", generator, size, f64) < chance;
}

// The largest logit, once each has Gumbel noise added.
Tensor random::categorical(Generator& generator, const Tensor& logits) {
  const ir::Dims size = ops::read_shape(logits, "categorical");
  if (size.empty()) detail::raise("categorical: logits of shape [] have no classes");
  ops::require_sizes(ops::is_less(0, size.back()), "categorical: logits of shape ", size, " have no classes");
  if (is_complex(logits.dtype())) ops::require_real("categorical", detail::read(logits));
  const Tensor wide = astype(logits, f64), peak = max(wide, -1, true);
  require_all(isfinite(peak), "categorical: the largest logit of each line must be finite");
  const Tensor inside = (astype(draw_bits("categorical", generator, size) >> 12, f64) + 0.5) * 0x1p-52;
  return argmax(wide - peak - log(-log(inside)), -1);
}

// A generator's outputs never repeat, so there are no ties.
Tensor random::permutation(Generator& generator, HostInt n) {
  return argsort(draw_bits("permutation", generator, {ops::given_size(n)}));
}

}  // namespace graph
