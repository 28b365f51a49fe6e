#pragma once

#include <span>

#include "ir/registry.h"

namespace graph::detail {

/// What eager tensors need of the device that is not the CPU. Thread-safe.
class Accelerator {
 public:
  virtual ~Accelerator() = default;
  /// A copy of the host's elements.
  virtual Array upload(const Array& array) = 0;
  /// As `ir::OpDef::evaluate`, for operands in either memory.
  virtual Array evaluate(ir::Op op, std::span<Array> operands, const ir::Attributes& attributes,
                         const ir::Type& result) = 0;
};

using AcceleratorLoader = Accelerator& (*)();

/// The CUDA back end's, loaded on first use. Throws `Error`, saying what is missing. `backends/` sets this
/// as the library loads.
extern constinit AcceleratorLoader accelerator;

}  // namespace graph::detail
