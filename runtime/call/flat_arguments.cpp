#include "call/flat_arguments.h"

namespace graph::trace {

std::optional<FlatArguments> FlatArguments::of(const Footprint& footprint, std::size_t argument_count) {
  FlatArguments flat;
  flat.places_.resize(footprint.leaf_subjects.size());
  for (const Footprint::Step& step : footprint.steps) {
    if (const auto* bind = std::get_if<Footprint::Bind>(&step)) {
      for (const auto& each : bind->leaves) {
        if (each.at.extent >= argument_count || each.at.offset < 0) return std::nullopt;
        flat.places_[each.leaf] = {each.at.extent, static_cast<std::size_t>(each.at.offset), each.number};
      }
      continue;
    }
    const auto* read = std::get_if<Footprint::TensorRead>(&step);
    if (read == nullptr || read->is_blank || ir::is_open(read->shape)) return std::nullopt;
    flat.tensors_.push_back({flat.places_[read->leaf], read->dtype, read->traits, read->shape});
  }
  return flat;
}

}  // namespace graph::trace
