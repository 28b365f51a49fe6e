// Models for test/full/onnx_test.py to give to ONNX Runtime, and the names of their weights.
#include <filesystem>
#include <fstream>
#include <graph/graph.hpp>
#include <limits>
#include <map>
#include <memory>
#include <optional>

#include "support/catch.h"
#include "support/scratch_folder.h"

namespace graph::test {
namespace {

Tensor waves(const Shape& shape) { return reshape(sin(square(arange(shape.elements(), f32))), shape); }

/// Into a folder of that name, with the results for `x`.
void write_model(const std::string& name, const Graph& traced, const Tensor& x) {
  std::filesystem::create_directory(name);
  traced.export_onnx(name + "/f.onnx");
  save_npy(name + "/in0.npy", x);
  int count = 0;
  for (const Tensor& result : traced({x})) save_npy(name + "/out" + std::to_string(count++) + ".npy", result);
  CHECK(count > 0);
}

struct Layer {
  Tensor weights, bias;
};

struct Network {
  [[graph::function]] Tensor operator()(const Tensor& images) const {
    open_size(images, 0);
    Tensor x = images;
    for (const Layer& layer : layers) x = nn::gelu(nn::conv(x, layer.weights, {.padding = {1, 0}}) + layer.bias);
    return einsum("nchw,kc->nk", nn::max_pool(x, 2), heads.at("classes")) * *scale + shift->bias;
  }

  std::vector<Layer> layers{{waves({4, 2, 3, 3}), waves({4, 1, 1})}, {waves({4, 4, 3, 1}), waves({4, 1, 1})}};
  std::map<std::string, Tensor> heads{{"boxes", waves({2, 4})}, {"classes", waves({3, 4})}};
  std::optional<Tensor> scale = waves({3});
  std::shared_ptr<Layer> shift = std::make_shared<Layer>(Layer{waves({1}), waves({3})});
};

Tensor layers_loss(const Tensor& x, const Tensor& w) {
  const Tensor maps = nn::conv(x, w, {.stride = {2, 3}, .padding = 1, .dilation = {2, 1}, .groups = 2});
  const Tensor back = nn::conv_transpose(maps, w, {.stride = 2, .padding = 1, .groups = 2, .output_padding = 1});
  return sum(nn::softplus(nn::max_pool(back, 3, {.stride = 2, .padding = 1}))) + sum(square(nn::avg_pool(back, 2)));
}

[[graph::function]] auto with_gradients(const Tensor& x) { return value_and_grad(layers_loss, x, waves({4, 2, 2, 3})); }

[[graph::function]] auto of_any_size(const Tensor& x) {
  open_size(x, 0);
  open_size(x, 2);
  return value_and_grad(layers_loss, x, waves({4, 2, 2, 3}));
}

[[graph::function]] Tensor pooled(const Tensor& x) { return nn::max_pool(x, 2); }

[[graph::function]] auto contractions(const Tensor& x) {
  const Tensor whole = astype(x * 100, i32);
  return std::tuple{einsum("aij,ajK,Ki->a", x, x, x[0]),
                    einsum("...ij,...kj", whole, whole),
                    tensordot(x, x, {{0, 2}, {0, 1}}),
                    einsum("aii->i", x),
                    vecdot(x, x),
                    linalg::cross(x, x[0]),
                    linalg::matrix_power(x, 3),
                    linalg::vector_norm(x, 1, false, 3)};
}

[[graph::function]] auto writes(Tensor x) {
  open_size(x, 0);
  const Tensor last = argmax(x.at(2, 0).at(1, 0));
  x[last][1][2] = 7;
  x.at(1, 1, 2) = slice(x, 1, 0, 2);
  x[0] = 3 * x[1];
  x.at(2, tensor({2, 0, 2})) = x + 1;
  return std::tuple{x, scatter_add(x, tensor({{1, 1}, {0, 1}}), 0.5, 1)};
}

[[graph::function]] Tensor running_sums(Tensor x) {
  for (int i = 1; i < x.shape(0); ++i) x[i] += x[i - 1];
  return x;
}

TEST_CASE("layers, contractions and writes, for ONNX Runtime to repeat", "[.write_models]") {
  const Network network;
  write_model("network", graph::trace(&Network::operator(), network, waves({2, 2, 6, 7})), waves({3, 2, 6, 7}));
  write_model("gradients", graph::trace(with_gradients, waves({2, 4, 7, 8})), waves({2, 4, 7, 8}));
  write_model("any_size", graph::trace(of_any_size, waves({2, 4, 7, 8})), waves({3, 4, 10, 8}));
  constexpr float kInfinity = std::numeric_limits<float>::infinity(), kNan = std::numeric_limits<float>::quiet_NaN();
  const Tensor edges = tensor({1.F, kNan, kNan, 1.F, -kInfinity, -kInfinity, kInfinity, 0.F, -2.F, -3.F}, {1, 1, 10});
  write_model("pooled", graph::trace(pooled, edges), edges);
  write_model("contractions", graph::trace(contractions, waves({2, 3, 3})), waves({2, 3, 3}));
  write_model("writes", graph::trace(writes, waves({2, 3, 3})), waves({4, 3, 3}));
  write_model("running_sums", graph::trace(running_sums, waves({20'000})), waves({20'000}));
}

TEST_CASE("an export has nodes for layers, and names weights by their paths") {
  const ScratchFolder folder;
  const Network network;
  graph::trace(&Network::operator(), network, waves({2, 2, 6, 7})).export_onnx(folder.path() / "f.onnx");
  std::ifstream file(folder.path() / "f.onnx", std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  for (const char* word : {"Conv", "MaxPool", "Einsum", "this.layers.0.weights", "this.layers.1.bias",
                           "this.heads.classes", "this.scale", "this.shift.bias"}) {
    CAPTURE(word);
    CHECK(bytes.find(word) != std::string::npos);
  }
}

}  // namespace
}  // namespace graph::test
