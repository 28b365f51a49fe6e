// What `host_value` asks of its function's results.
#include "graph/host.hpp"
#include "operands/operand.h"

namespace graph::detail {

ExpectedResults::ExpectedResults(const std::vector<Tensor>& like) {
  for (const Tensor& each : like) {
    const Contents model = read(each, "host_value");
    all_.push_back({ops::dtype(model), ops::type(model).shape, beside({}, model).placement});
  }
}

std::vector<Tensor> ExpectedResults::accept(std::vector<Tensor> results) const {
  for (std::size_t i = 0; i < all_.size(); ++i) {
    const Contents given = read(results.at(i), "host_value");
    if (const ir::Type wanted{all_[i].dtype, all_[i].shape}; ops::type(given) != wanted) {
      raise("host_value: its function gave ", ops::type(given), all_.size() > 1 ? concatenate(" as result ", i) : "",
            ", but 'like' has ", wanted, all_.size() > 1 ? " there" : "");
    }
    const bool is_for_host = all_[i].placement == DevicePlacement::own;
    results[i] =
        make_tensor({.array = is_for_host ? given.array.on_host() : given.array, .placement = all_[i].placement});
  }
  return results;
}

}  // namespace graph::detail
