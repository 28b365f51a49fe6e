// SplitMix64, whose n-th output is a function of n alone. Being made of integer ops, it is the same on every back end.
#include "graph/random.hpp"

#include <cstdint>
#include <numbers>

#include "graph/ops.hpp"
#include "operands/sizes.h"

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

Tensor unit_interval(const char* op, Generator& generator, const Shape& shape, DType dtype) {
  if (dtype != f32 && dtype != f64) detail::raise(op, ": the dtype must be f32 or f64, not ", dtype);
  const ir::Dims given = ops::given_shape(shape);
  for (const ir::Dim size : given) {
    if (!size.is_open() && size.fixed() < 0) detail::raise(op, ": the shape ", given, " has a negative dimension");
  }
  ops::require_valid(op, given);
  const ir::Dim count = ops::count(given);
  Tensor& position = detail::GeneratorAccess::position(generator);
  const Tensor steps = detail::make_tensor(
      ops::map(ir::Op::add, ops::iota(count, u64), beside(ops::constant(1, u64), detail::read(position))));
  const Tensor bits = reshape(scrambled(position + steps * kStep), shape);
  position += detail::make_tensor(ops::value_of(count, u64)) * kStep;
  // As many bits as the dtype holds exactly, by way of a signed integer, which processors convert faster.
  if (dtype == f32) return astype(astype(bits >> 40, i32), f32) * 0x1p-24F;
  return astype(astype(bits >> 11, i64), f64) * 0x1p-53;
}

}  // namespace

// Scrambling keeps the streams of neighbouring seeds far apart.
Generator::Generator(const Tensor& seed) : position_(scrambled(checked_seed(seed))) {}

Tensor uniform(Generator& generator, const Shape& shape, DType dtype) {
  return unit_interval("uniform", generator, shape, dtype);
}

// The Box-Muller transform.
Tensor normal(Generator& generator, const Shape& shape, DType dtype) {
  const Tensor radius = sqrt(-2 * log(1 - unit_interval("normal", generator, shape, dtype)));
  return radius * cos(2 * std::numbers::pi * unit_interval("normal", generator, shape, dtype));
}

}  // namespace graph
