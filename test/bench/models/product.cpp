// GraphLift's side of race.py: models WORKLOAD FOLDER.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "../../../samples/resnet/model.h"

using graph::Tensor;

namespace {

using In = const Tensor&;
using Parameters = std::vector<Tensor>;

constexpr int kLayers = 4, kHeads = 4, kFirstOfLayers = 3, kEachLayer = 12;

Tensor layer_norm(In x, In gain, In bias) {
  const Tensor centred = x - mean(x, -1, true);
  return centred * rsqrt(mean(centred * centred, -1, true) + 1e-5) * gain + bias;
}

Tensor loss_of(const Parameters& p, In tokens, In targets) {
  const auto batch = tokens.shape(0), length = tokens.shape(1), width = p[0].shape(1);
  const Tensor future = expand_dims(graph::arange(length), 1) < graph::arange(length);
  const auto heads = [&](In y) { return transpose(reshape(y, {batch, length, kHeads, width / kHeads}), {0, 2, 1, 3}); };
  Tensor x = p[0][tokens] + narrow(p[1], 0, 0, length);
  for (int layer = 0; layer < kLayers; ++layer) {
    const auto w = [&](int i) -> In { return p[kFirstOfLayers + kEachLayer * layer + i]; };
    const Tensor h = layer_norm(x, w(0), w(1));
    const Tensor scores = matmul(heads(matmul(h, w(2))), matrix_transpose(heads(matmul(h, w(3)))));
    const Tensor mixed =
        matmul(softmax(where(future, -1e9, scores / std::sqrt(width / kHeads))), heads(matmul(h, w(4))));
    x += matmul(reshape(transpose(mixed, {0, 2, 1, 3}), {batch, length, width}), w(5));
    x += matmul(graph::nn::gelu(matmul(layer_norm(x, w(6), w(7)), w(8)) + w(9)), w(10)) + w(11);
  }
  return -mean(take_along_axis(log_softmax(matmul(x, p[2])), expand_dims(targets, 2), 2));
}

struct Trainer {
  // One step of Adam.
  [[graph::function]] Tensor step(In tokens, In targets) {
    if (has_open_length) open_size(tokens, 1), open_size(targets, 1);
    const auto [loss, gradients] =
        graph::value_and_grad([&](const Parameters& p) { return loss_of(p, tokens, targets); }, parameters);
    steps += 1;
    const Tensor rate = 1e-3 / (1 - pow(0.9, steps)), scale = sqrt(1 - pow(0.999, steps));
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      means[i] = 0.9 * means[i] + 0.1 * gradients[i];
      squares[i] = 0.999 * squares[i] + 0.001 * gradients[i] * gradients[i];
      parameters[i] -= rate * means[i] / (sqrt(squares[i]) / scale + 1e-8);
    }
    return loss;
  }

  Parameters parameters, means, squares;
  Tensor steps = graph::zeros({});
  bool has_open_length = false;
};

// Saves the third call's result, by which a trainer has used its gradients.
template <class Call>
void measure(const std::string& folder, const Call& call) {
  constexpr int kCalls = 24, kChecked = 2;
  std::vector<double> seconds;
  for (int i = 0; i < kCalls; ++i) {
    const auto start = std::chrono::steady_clock::now();
    const Tensor result = call();
    seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    if (i == kChecked) graph::save_npy(folder + "/result.npy", result);
  }
  std::cout << seconds.front() << ' ';
  std::ranges::sort(seconds);
  std::cout << seconds[kCalls / 2] << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return std::cerr << "usage: models resnet|transformer|open-transformer FOLDER\n", 2;
  const std::string workload = argv[1], folder = argv[2], file = folder + "/weights.safetensors";
  const Tensor input = graph::load_npy(folder + "/input.npy");
  if (workload == "resnet") {
    const ResNet model = load_resnet(file);
    measure(folder, [&] { return model.logits(input); });
    return 0;
  }
  Trainer trainer;
  trainer.has_open_length = workload == "open-transformer";
  for (const auto& [name, weights] : graph::load_safetensors(file)) {
    trainer.parameters.push_back(weights);
    trainer.means.push_back(zeros_like(weights));
    trainer.squares.push_back(zeros_like(weights));
  }
  const Tensor tokens = input[0], targets = input[1];
  measure(folder, [&] { return trainer.step(tokens, targets); });
}
