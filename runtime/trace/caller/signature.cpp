#include "trace/caller/signature.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "operands/access.h"
#include "operands/placement.h"

namespace graph::trace {
namespace {

static_assert(std::endian::native == std::endian::little, "a number's bytes are taken to be the low ones of `bits`");

Array at_home(Array array, detail::DevicePlacement placement) {
  Contents contents{.array = std::move(array), .placement = placement};
  move_to_placement(contents);
  return std::move(contents.array);
}

}  // namespace

Array number_array(std::uint64_t bits, NumberType type) {
  if (type.is_signed && type.bytes < dtype_size(type.dtype)) {
    const unsigned unused = 64 - 8U * type.bytes;
    bits = static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << unused) >> unused);
  }
  Array array(type.dtype, {});
  std::memcpy(array.mutable_data(), &bits, dtype_size(type.dtype));
  return array;
}

std::uint64_t number_bits(const Array& array, NumberType type) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, array.data(), type.bytes);
  return bits;
}

Array Leaf::contents() const {
  if (!number) return detail::raw_contents(tensor()).array;
  std::uint64_t bits = 0;
  std::memcpy(&bits, address, number->bytes);
  return number_array(bits, *number);
}

void Leaf::replace_array(Array array) const {
  Contents& contents = detail::raw_contents(const_cast<Tensor&>(tensor()));
  if (array && detail::devices_in_use()) array = at_home(std::move(array), contents.placement);
  contents.array = std::move(array);
}

void Leaf::overwrite(Array array, detail::Traits traits, detail::TapeMark mark) const {
  // Walks see every object as const. Only those that the user's code assigns get here.
  if (number) {
    std::memcpy(const_cast<void*>(address), array.data(), number->bytes);
  } else {
    if (detail::devices_in_use()) array = at_home(std::move(array), traits.placement);
    Contents& contents = detail::raw_contents(const_cast<Tensor&>(tensor()));
    contents.array = std::move(array);
    contents.weak = traits.weak;
    contents.mark = mark;
    contents.placement = traits.placement;
  }
}

Signature::Filled Signature::fill(void* holder, const staging::Filling& filling, const void* value,
                                  std::optional<OnceClaim> claim) {
  const staging::Object made = filling.fill(holder, value);
  fillings_.push_front({holder, filling.empty, std::move(claim)});
  return {made, &fillings_.front().is_confirmed};
}

bool Signature::has_filled(const void* holder) const {
  return std::ranges::find(fillings_, holder, &PendingFilling::holder) != fillings_.end();
}

void Signature::publish_statics() const {
  for (const PendingFilling& filling : fillings_) {
    if (filling.claim && filling.is_confirmed) filling.claim->release(true);
  }
}

void Signature::empty_holders() {
  publish_statics();
  for (; !fillings_.empty(); fillings_.pop_front()) {
    if (!fillings_.front().is_confirmed) fillings_.front().empty(fillings_.front().holder);
  }
}

}  // namespace graph::trace
