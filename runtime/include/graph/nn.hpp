// The layers of neural networks, as PyTorch defines them. An input is [batch, channels, one to three axes], with or
// without the batch.
#pragma once

#include "graph/aggregates.hpp"

namespace graph::nn {

/// The weights are [output channels, input channels / groups, window...]. They are not flipped.
Tensor conv(const Tensor& x, const Tensor& weights, const ConvOptions& options = {});
/// The adjoint of `conv`. The weights are [input channels, output channels / groups, window...].
Tensor conv_transpose(const Tensor& x, const Tensor& weights, const ConvTransposeOptions& options = {});

/// Padding never wins, and NaN always does. The gradient goes to the first of ties.
Tensor max_pool(const Tensor& x, const PerAxis& window, const PoolOptions& options = {});
/// Padding counts as zeros.
Tensor avg_pool(const Tensor& x, const PerAxis& window, const PoolOptions& options = {});

/// `log(1 + exp(x))`.
Tensor softplus(const Tensor& x);
Tensor log_sigmoid(const Tensor& x);
/// `x` times the normal distribution function, not its approximation by `tanh`.
Tensor gelu(const Tensor& x);
/// `x * sigmoid(x)`.
Tensor silu(const Tensor& x);

}  // namespace graph::nn
