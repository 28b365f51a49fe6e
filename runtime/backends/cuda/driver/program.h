#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "backends/cuda/driver/driver.h"
#include "ir/registry.h"

namespace graph::backends::gpu {

/// Kernels, compiled by NVRTC or found in the disk cache, and loaded.
class Program {
 public:
  /// `text` follows the library of `device/`, whose `Index` is `index_type`. Needs a `Current`.
  Program(std::string_view index_type, std::string_view text);

  CUfunction kernel(const std::string& name) const;

 private:
  struct Unload {
    void operator()(CUmodule module) const noexcept;
  };

  std::unique_ptr<CUmod_st, Unload> module_;
};

/// What that library calls the type of an element.
std::string_view type_name(DType dtype);
/// The op's name in CamelCase, which for an elementwise op is its functor.
std::string camel_name(ir::Op op);

}  // namespace graph::backends::gpu
