// Pictures are `u8` tensors of [height, width, 3].
#pragma once

#include <graph/graph.hpp>
#include <string>

// From a JPEG or a PNG file. Transparency and a camera's orientation tag are ignored.
graph::Tensor load_picture(const std::string& path);

// Scales the shorter side to `shorter` by bicubic filtering, and gives the square of that `side` in the middle. It
// rounds as Pillow does, so the pixels are those that the model was tested on.
graph::Tensor central_square(const graph::Tensor& picture, int shorter, int side);
