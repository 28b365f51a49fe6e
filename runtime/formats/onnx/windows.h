// Convolutions and pooling.
#pragma once

#include "formats/onnx/builder.h"

namespace graph::onnx {

/// Its operands must be those of `operands_to_export`.
Name add_windows(Builder& b, const Use& use);

/// A node's operands. A `Conv` pads its own input, so for that it is the one in front of a `pad`.
std::vector<ir::Value*> operands_to_export(const ir::Node& node);

}  // namespace graph::onnx
