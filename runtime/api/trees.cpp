#include "graph/detail/trees.hpp"

#include "core/raise.h"

namespace graph::detail {

std::vector<Tensor> Leaves::values() const {
  std::vector<Tensor> all;
  all.reserve(tensors.size());
  for (const Tensor* leaf : tensors) all.push_back(*leaf);
  return all;
}

void Leaves::assign(const std::vector<Tensor>& values) const {
  for (std::size_t i = 0; i < tensors.size(); ++i) *tensors[i] = values.at(i);
}

void Leaves::require_structure(const char* op, const char* role, const std::string& other) const {
  constexpr std::size_t kLongest = 200;
  const auto shown = [](const std::string& text) {
    return text.size() > kLongest ? text.substr(0, kLongest) + "..." : text;
  };
  if (other != structure) raise(op, ": ", role, " is ", shown(other), " where ", shown(structure), " is needed");
}

}  // namespace graph::detail
