#pragma once

#include <array>
#include <mutex>

#include "backends/backend.h"
#include "formats/saved/model.h"
#include "graph/tensor.hpp"

namespace graph::saved {

/// A model, compiled for each device when it first runs there. The copies of a `Graph` share one.
class Program {
 public:
  explicit Program(Model given);

  /// Checks the inputs, and replaces the variables that the run writes, even if it then throws.
  std::vector<Tensor> run(const std::vector<Tensor>& inputs, std::vector<ir::Array>& variables) const;
  bool writes_variables() const { return writes_variables_; }

  const Model model;

 private:
  ir::Array checked_input(std::size_t which, const detail::Contents& given) const;
  const backends::Executable& executable_on(Device device) const;

  bool writes_variables_;
  mutable std::mutex mutex_;
  mutable std::array<std::unique_ptr<backends::Executable>, 2> executables_;
};

}  // namespace graph::saved
