#include "trace/signature.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "tensor/access.h"

namespace graph::trace {
namespace {

static_assert(std::endian::native == std::endian::little, "a number's bytes are taken to be the low ones of `bits`");

constexpr std::size_t kScannedLeaves = 16;

/// Each part of a key starts with a tag, so that no key is a prefix of a different one's.
enum class Tag : std::uint8_t { empty, tensor, number, alias, structure, text, pointer };

std::uint64_t tagged(Tag tag, std::uint64_t value = 0) { return value << 3U | static_cast<std::uint64_t>(tag); }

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

void Leaf::overwrite(Array array, bool weak) const {
  // Walks see every object as const. Only those that the user's code assigns get here.
  if (number) {
    std::memcpy(const_cast<void*>(address), array.data(), number->bytes);
  } else {
    detail::raw_contents(const_cast<Tensor&>(tensor())) = {std::move(array), nullptr, weak};
  }
}

void Signature::truncate(const Mark& mark) {
  for (std::size_t i = std::max(mark.leaves, kScannedLeaves); i < leaves_.size(); ++i) {
    later_leaves_.erase(leaves_[i].address);
  }
  key_.resize(mark.key);
  leaves_.resize(mark.leaves);
  targets_.resize(mark.pointers);
}

bool Signature::add_leaf(const Leaf& leaf) {
  const std::size_t scanned = std::min(leaves_.size(), kScannedLeaves);
  std::size_t position = 0;
  while (position < scanned && leaves_[position].address != leaf.address) ++position;
  if (position == kScannedLeaves) position = later_leaves_.try_emplace(leaf.address, leaves_.size()).first->second;
  if (position < leaves_.size()) {
    key_.push_back(tagged(Tag::alias, position));
    return false;
  }
  if (leaves_.empty()) {
    leaves_.reserve(kScannedLeaves);
    key_.reserve(4 * kScannedLeaves);
  }
  leaves_.push_back(leaf);
  return true;
}

void Signature::tensor(const Tensor& tensor) {
  if (!add_leaf({&tensor, std::nullopt})) return;
  const Contents& contents = detail::raw_contents(tensor);
  if (!contents.array) {
    key_.push_back(tagged(Tag::empty));
    return;
  }
  const Shape& shape = contents.array.shape();
  const auto dtype = static_cast<std::uint64_t>(contents.array.dtype());
  key_.push_back(tagged(Tag::tensor, shape.size() << 8U | dtype << 1U | std::uint64_t{contents.weak}));
  key_.insert(key_.end(), shape.begin(), shape.end());
}

void Signature::number(const void* address, NumberType type) {
  if (add_leaf({address, type})) key_.push_back(tagged(Tag::number));
}

void Signature::structure(const void* /*address*/, std::uint64_t value) {
  key_.push_back(tagged(Tag::structure, value));
}

void Signature::text(const void* /*address*/, std::string_view text) {
  key_.push_back(tagged(Tag::text, text.size()));
  const std::size_t start = key_.size();
  key_.resize(start + (text.size() + 7) / 8);
  std::ranges::copy(text, reinterpret_cast<char*>(key_.data() + start));
}

bool Signature::pointer(const void* address, const void* target) {
  if (target == nullptr) {
    key_.push_back(tagged(Tag::pointer));
    return false;
  }
  // Objects may point to one another, so each pointer is followed once. Shared targets show up as aliased leaves.
  const auto position = static_cast<std::size_t>(std::ranges::find(targets_, address) - targets_.begin());
  key_.push_back(tagged(Tag::pointer, position + 1));
  if (position < targets_.size()) return false;
  targets_.push_back(address);
  return true;
}

}  // namespace graph::trace
