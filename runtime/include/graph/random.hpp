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

 private:
  friend struct detail::GeneratorAccess;

  Tensor position_;  ///< A `u64` scalar.
};

/// From [0, 1), in `f32` or `f64`.
Tensor uniform(Generator& generator, const Shape& shape, DType dtype = f32);
/// With mean 0 and variance 1, in `f32` or `f64`.
Tensor normal(Generator& generator, const Shape& shape, DType dtype = f32);

namespace detail {

struct GeneratorAccess {
  static Tensor& position(Generator& generator) { return generator.position_; }
  static const Tensor& position(const Generator& generator) { return generator.position_; }
};

}  // namespace detail
}  // namespace graph
