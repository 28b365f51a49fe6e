#include "model.h"

#include <map>
#include <stdexcept>

using graph::Tensor;
namespace nn = graph::nn;

Tensor Filter::operator()(const Tensor& x) const { return nn::conv(x, weights, options) * scale + shift; }

Tensor Block::operator()(const Tensor& x) const {
  Tensor y = filters.front()(x);
  for (std::size_t i = 1; i < filters.size(); ++i) y = filters[i](relu(y));
  return relu(y + (shortcut ? (*shortcut)(x) : x));
}

Tensor ResNet::logits(const Tensor& images) const {
  Tensor x = nn::max_pool(relu(stem(images)), 3, {.stride = 2, .padding = 1});
  for (const Block& block : blocks) x = block(x);
  return einsum("nc,kc->nk", mean(x, {2, 3}), head) + bias;
}

namespace {

class Weights {
 public:
  explicit Weights(const std::string& path) : path_(path), all_(graph::load_safetensors(path)) {}

  bool has(const std::string& layer) const { return all_.contains(layer + ".weight"); }

  const Tensor& operator[](const std::string& name) const {
    if (!all_.contains(name)) throw std::runtime_error(path_ + " has no " + name);
    return all_.at(name);
  }

  Filter filter(const std::string& conv, const std::string& norm, int stride) const {
    const Weights& all = *this;
    const Tensor weights = all[conv + ".weight"],
                 scale = all[norm + ".weight"] * rsqrt(all[norm + ".running_var"] + 1e-5);
    const Tensor shift = all[norm + ".bias"] - all[norm + ".running_mean"] * scale;
    return {weights,
            reshape(scale, {-1, 1, 1}),
            reshape(shift, {-1, 1, 1}),
            {.stride = stride, .padding = weights.shape(-1) / 2}};
  }

  // Of two filters or of three, the last but one takes the stride.
  Block block(const std::string& name, int stride) const {
    Block made;
    const int count = has(name + ".conv3") ? 3 : 2;
    for (int i = 1; i <= count; ++i) {
      const std::string number = std::to_string(i);
      made.filters.push_back(filter(name + ".conv" + number, name + ".bn" + number, i == count - 1 ? stride : 1));
    }
    if (has(name + ".downsample.0")) made.shortcut = filter(name + ".downsample.0", name + ".downsample.1", stride);
    return made;
  }

 private:
  std::string path_;
  std::map<std::string, Tensor> all_;
};

}  // namespace

ResNet load_resnet(const std::string& path) {
  const Weights weights(path);
  ResNet model{weights.filter("conv1", "bn1", 2), {}, weights["fc.weight"], weights["fc.bias"]};
  for (int stage = 1; stage <= 4; ++stage) {
    const std::string prefix = "layer" + std::to_string(stage) + '.';
    for (int i = 0; i == 0 || weights.has(prefix + std::to_string(i) + ".conv1"); ++i)
      model.blocks.push_back(weights.block(prefix + std::to_string(i), i == 0 && stage > 1 ? 2 : 1));
  }
  return model;
}
