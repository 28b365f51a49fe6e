#pragma once

#include "graph/tensor.hpp"

namespace graph {

namespace detail {
struct GeneratorAccess;
}

/// A counter-based source of random numbers: the same seed gives the same stream eagerly and on every back end.
/// Like the standard engines it is a value, so a copy repeats the original's draws.
class Generator {
 public:
  /// An integer, or an integer tensor of one element.
  explicit Generator(const Tensor& seed = 0);

  /// A `u64` scalar, from which `from_state` goes on with the same draws.
  Tensor state() const;
  static Generator from_state(const Tensor& state);

 private:
  friend struct detail::GeneratorAccess;

  Tensor position_;  ///< A `u64` scalar.
};

/// From [0, 1), in `f32` or `f64`.
Tensor uniform(Generator& generator, const Shape& shape, DType dtype = f32);
/// With mean 0 and variance 1, in `f32` or `f64`.
Tensor normal(Generator& generator, const Shape& shape, DType dtype = f32);

namespace random {

using graph::normal, graph::uniform;  // NOLINT(misc-unused-using-decls)

/// From `low` up to and without `high`, which broadcast to the shape.
Tensor integers(Generator& generator, const Tensor& low, const Tensor& high, const Shape& shape, DType dtype = i64);
/// Booleans that are true with the probability `p`, which broadcasts to the shape.
Tensor bernoulli(Generator& generator, const Tensor& p, const Shape& shape);
/// An `i64` position on the last axis for each line along it, with the probabilities of `softmax(logits)`.
Tensor categorical(Generator& generator, const Tensor& logits);
/// 0, ..., n - 1 as `i64`, in any order with equal probability.
Tensor permutation(Generator& generator, HostInt n);

}  // namespace random

namespace detail {

struct GeneratorAccess {
  static Tensor& position(Generator& generator) { return generator.position_; }
  static const Tensor& position(const Generator& generator) { return generator.position_; }
};

}  // namespace detail
}  // namespace graph
