#include "graph/detail/trees.hpp"

#include "api/list_storage.h"
#include "core/raise.h"

namespace graph::detail {
namespace {

void require_no_list(const Leaves& leaves) {
  if (leaves.has_list) raise("a TensorList can be part of a tree only as an argument of grad or vjp; stack it");
}

}  // namespace

void Leaves::add(TensorList& list) {
  has_list = true;
  structure += "TensorList";
  for (Tensor& each : ListAccess::mixed(list)) tensors.push_back(&each);
  if (!ops::is_blank(read(ListAccess::rows(list)))) tensors.push_back(&ListAccess::rows(list));
}

std::vector<Tensor> Leaves::values() const {
  require_no_list(*this);
  std::vector<Tensor> all;
  all.reserve(tensors.size());
  for (const Tensor* leaf : tensors) all.push_back(*leaf);
  return all;
}

void Leaves::assign(const std::vector<Tensor>& values) const {
  for (std::size_t i = 0; i < tensors.size(); ++i) *tensors[i] = values.at(i);
}

void Leaves::require_structure(const char* op, const char* role, const std::string& other) const {
  require_no_list(*this);
  constexpr std::size_t kLongest = 200;
  const auto shown = [](const std::string& text) {
    return text.size() > kLongest ? text.substr(0, kLongest) + "..." : text;
  };
  if (other != structure) raise(op, ": ", role, " is ", shown(other), " where ", shown(structure), " is needed");
}

}  // namespace graph::detail
