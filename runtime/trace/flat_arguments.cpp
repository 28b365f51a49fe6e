#include "trace/flat_arguments.h"

namespace graph::trace {

std::optional<FlatArguments> FlatArguments::of(const Signature& signature) {
  const Signature::Mark sizes = signature.mark();
  if (sizes.extents != sizes.roots || sizes.unknown > 0) return std::nullopt;
  FlatArguments flat;
  std::size_t key_size = 0;
  for (const Leaf& leaf : signature.leaves()) {
    const std::optional<Anchor> anchor = signature.locate(leaf.address);
    const Array array = leaf.contents();
    if (!anchor || anchor->places.size() != 1 || leaf.is_of_list || !array) return std::nullopt;
    const Place place{anchor->places[0].extent, anchor->places[0].offset, leaf.number};
    flat.places_.push_back(place);
    if (!leaf.number) {
      flat.tensors_.push_back({place, array.dtype(), traits_of(detail::raw_contents(leaf.tensor())), array.shape()});
    }
    key_size += 1 + array.shape().size();
  }
  // Any other word is structure or an alias.
  if (key_size != sizes.key) return std::nullopt;
  return flat;
}

}  // namespace graph::trace
