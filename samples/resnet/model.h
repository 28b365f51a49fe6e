#pragma once

#include <graph/graph.hpp>
#include <optional>
#include <string>
#include <vector>

// A convolution and the batch normalisation after it, whose statistics have become a scale and a shift.
struct Filter {
  graph::Tensor operator()(const graph::Tensor& x) const;

  graph::Tensor weights, scale, shift;
  graph::nn::ConvOptions options;
};

struct Block {
  graph::Tensor operator()(const graph::Tensor& x) const;

  std::vector<Filter> filters;
  std::optional<Filter> shortcut;  // Where the block changes the shape.
};

struct ResNet {
  // From [images, 3, height, width] to [images, classes].
  [[graph::function]] graph::Tensor logits(const graph::Tensor& images) const;

  Filter stem;
  std::vector<Block> blocks;
  graph::Tensor head, bias;
};

// From a safetensors file with the names that timm and torchvision use.
ResNet load_resnet(const std::string& path);
