// The options of convolutions and pools: in braces, as locals and as members, and with numbers that change.
// traces: through <= 4
#include <graph/graph.hpp>
#include <vector>
using graph::f64, graph::print, graph::Tensor;
namespace nn = graph::nn;

Tensor waves(const graph::Shape& shape) { return reshape(sin(square(graph::arange(shape.elements(), f64))), shape); }

struct Layer {
  Tensor operator()(const Tensor& x) const { return nn::gelu(nn::conv(x, weights, options)); }

  Tensor weights;
  nn::ConvOptions options;
};

[[graph::function]] Tensor through(const std::vector<Layer>& layers, Tensor x) {
  for (const Layer& layer : layers) x = layer(x);
  return x;
}

[[graph::function]] void in_braces(const Tensor& x, const Tensor& w, int stride) {
  print(nn::conv(x, w).shape(), nn::conv(x, w, {.stride = stride, .padding = {0, w.shape(3) / 2}}).shape(),
        sum(nn::conv(x, w.at(1, 0, 1), {.groups = x.shape(1)})));
  nn::ConvTransposeOptions options{.stride = {2, stride}};
  options.output_padding = {1, 0};
  if (stride > 1) options.padding = 1;
  print(nn::conv_transpose(x, w, options).shape(), nn::max_pool(x, {2, stride}, {.padding = {1, 0}}).shape(),
        sum(nn::avg_pool(x, stride)));
}

[[graph::function]] Tensor pyramid(Tensor x) {
  Tensor total = 0;
  for (int window = 1; window <= 3; ++window) total += mean(nn::log_sigmoid(nn::max_pool(x, window, {.stride = 1})));
  return total;
}

int main() {
  const Tensor w = waves({2, 2, 3, 3});
  std::vector<Layer> layers{{w, {.padding = 1}}, {w, {.stride = 2}}};
  for (const int images : {1, 2, 3, 4, 5, 6}) print(sum(through(layers, waves({images, 2, 6, 7}))));
  layers[1].options.stride = {1, 3};
  print(through(layers, waves({1, 2, 6, 7})).shape());
  for (const int stride : {1, 2}) in_braces(waves({1, 2, 6, 7}), w, stride);
  print(pyramid(waves({1, 2, 6, 7})));
}
