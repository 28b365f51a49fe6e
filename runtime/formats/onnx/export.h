#pragma once

#include <span>
#include <string>

#include "formats/saved/model.h"

namespace graph::onnx {

/// The bytes of an ONNX file. Throws `Error`, with the op and its line, for what ONNX cannot express.
std::string export_model(const saved::Model& model, std::span<const ir::Array> variables);

}  // namespace graph::onnx
