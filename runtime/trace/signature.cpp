#include "trace/signature.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "tensor/access.h"
#include "tensor/placement.h"

namespace graph::trace {
namespace {

static_assert(std::endian::native == std::endian::little, "a number's bytes are taken to be the low ones of `bits`");

constexpr std::size_t kScannedLeaves = 16;

/// Each part of a key starts with a tag, so that no key is a prefix of a different one's.
enum class Tag : std::uint8_t { empty, tensor, number, alias, structure, text, pointer, list };

std::uint64_t tagged(Tag tag, std::uint64_t value = 0) { return value << 3U | static_cast<std::uint64_t>(tag); }

std::uint64_t type_word(const Contents& contents, std::size_t rank) {
  const auto dtype = static_cast<std::uint64_t>(contents.array.dtype());
  const auto home = static_cast<std::uint64_t>(contents.home);
  return tagged(Tag::tensor, home << 16U | rank << 8U | dtype << 1U | std::uint64_t{contents.weak});
}

bool has_rows(const Tensor& part) {
  const Shape& shape = detail::raw_contents(part).array.shape();
  return !shape.empty() && shape.front() > 0;
}

Array at_home(Array array, detail::Home home) {
  Contents contents{.array = std::move(array), .home = home};
  move_home(contents);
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
  if (array && detail::devices_in_use()) array = at_home(std::move(array), contents.home);
  contents.array = std::move(array);
}

void Leaf::overwrite(Array array, detail::Traits traits, detail::TapeMark mark) const {
  // Walks see every object as const. Only those that the user's code assigns get here.
  if (number) {
    std::memcpy(const_cast<void*>(address), array.data(), number->bytes);
  } else {
    if (detail::devices_in_use()) array = at_home(std::move(array), traits.home);
    Contents& contents = detail::raw_contents(const_cast<Tensor&>(tensor()));
    contents.array = std::move(array);
    contents.weak = traits.weak;
    contents.mark = mark;
    contents.home = traits.home;
  }
}

Signature::~Signature() { empty_holders(0); }

void Signature::add(const staging::Object& root) {
  roots_.push_back(root);
  extent(root.address, root.size);
  root.walk(*this);
}

staging::Object Signature::fill(void* holder, const staging::Filling& filling, const void* value) {
  const staging::Object made = filling.fill(holder, value);
  filled_.push_front({holder, filling.empty, roots_.size()});
  add(made);
  add(staging::Object::of(filled_.front().is_confirmed));
  return made;
}

void Signature::empty_holders(std::size_t first_root) {
  for (; !filled_.empty() && filled_.front().root >= first_root; filled_.pop_front()) {
    if (!filled_.front().is_confirmed) filled_.front().empty(filled_.front().holder);
  }
}

Signature::Mark Signature::mark() const {
  return {key_.size(), leaves_.size(), targets_.size(), extents_.size(), roots_.size(), unknown_.size()};
}

void Signature::truncate(const Mark& mark) {
  for (std::size_t i = std::max(mark.leaves, kScannedLeaves); i < leaves_.size(); ++i) {
    later_leaves_.erase(leaves_[i].address);
  }
  key_.resize(mark.key);
  if (!has_mixed_list()) mixed_list_at_ = kNowhere;
  leaves_.resize(mark.leaves);
  targets_.resize(mark.targets);
  extents_.resize(mark.extents);
  roots_.resize(mark.roots);
  unknown_.resize(mark.unknown);
  empty_holders(mark.roots);
}

void Signature::clear() {
  if (!later_leaves_.empty() || !filled_.empty()) return truncate({});
  mixed_list_at_ = kNowhere;
  key_.clear();
  leaves_.clear();
  targets_.clear();
  extents_.clear();
  roots_.clear();
  unknown_.clear();
}

bool Signature::is_of_unknown_class(const void* whole_object) const {
  return std::ranges::find(unknown_, whole_object) != unknown_.end();
}

std::optional<Anchor> Signature::locate(const void* address) const {
  Anchor anchor;
  for (std::size_t i = 0; i < extents_.size(); ++i) {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - extents_[i].start;
    if (offset < extents_[i].size) anchor.places.push_back({i, offset});
  }
  return anchor.places.empty() ? std::nullopt : std::optional(std::move(anchor));
}

const void* Signature::resolve(const Anchor& anchor) const {
  const auto address_of = [&](const Anchor::Place& place) { return extents_[place.extent].start + place.offset; };
  const std::uintptr_t first = address_of(anchor.places.front());
  const bool agree = std::ranges::all_of(anchor.places, [&](const auto& place) { return address_of(place) == first; });
  return agree ? std::bit_cast<const void*>(first) : nullptr;
}

std::size_t Signature::position_of(const void* leaf) const {
  for (std::size_t i = 0; i < std::min(leaves_.size(), kScannedLeaves); ++i) {
    if (leaves_[i].address == leaf) return i;
  }
  if (leaves_.size() <= kScannedLeaves) return leaves_.size();
  const auto found = later_leaves_.find(leaf);
  return found != later_leaves_.end() ? found->second : leaves_.size();
}

[[gnu::always_inline]] inline bool Signature::add_leaf(const void* address) {
  const std::size_t position = position_of(address);
  if (position < leaves_.size()) {
    key_.push_back(tagged(Tag::alias, position));
    return false;
  }
  if (position >= kScannedLeaves) later_leaves_.emplace(address, position);
  leaves_.emplace_back().address = address;
  return true;
}

void Signature::tensor(const Tensor& tensor) {
  if (!add_leaf(&tensor)) return;
  const Contents& contents = detail::raw_contents(tensor);
  if (!contents.array) {
    key_.push_back(tagged(Tag::empty));
    return;
  }
  add_type(contents, contents.array.shape());
}

[[gnu::always_inline]] inline void Signature::add_type(const Contents& contents, const Shape& shape) {
  key_.push_back(type_word(contents, shape.size()));
  leaves_.back().sizes_at = static_cast<std::uint32_t>(key_.size());
  for (const std::int64_t size : shape) key_.push_back(static_cast<std::uint64_t>(size));
}

Shape Signature::keyed_shape(std::size_t leaf) const {
  const std::size_t first = leaves_[leaf].sizes_at;
  Shape shape = first > 0 ? detail::raw_contents(leaves_[leaf].tensor()).array.shape() : Shape{};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = static_cast<std::int64_t>(key_[first + axis]);
  return shape;
}

void Signature::list(const TensorList& list) {
  using detail::ListAccess;
  const bool is_mixed = !ListAccess::mixed(list).empty();
  if (is_mixed) mixed_list_at_ = std::min(mixed_list_at_, key_.size());
  key_.push_back(tagged(Tag::list, std::uint64_t{is_mixed}));
  const bool is_uneven = has_rows(ListAccess::extents(list));
  for (const Tensor* part : {&ListAccess::rows(list), &ListAccess::extents(list)}) {
    if (!add_leaf(part)) continue;
    leaves_.back().is_of_list = true;
    if (!has_rows(*part)) {
      key_.push_back(tagged(Tag::list));
      continue;
    }
    Shape shape = detail::raw_contents(*part).array.shape();
    std::fill_n(shape.begin(), is_uneven && part == &ListAccess::rows(list) ? shape.size() : 1, ir::kOpen);
    add_type(detail::raw_contents(*part), shape);
  }
  tensor(ListAccess::size(list));
}

void Signature::number(const void* address, NumberType type) {
  if (!add_leaf(address)) return;
  leaves_.back().number = type;
  key_.push_back(tagged(Tag::number));
}

void Signature::variable(const Variable& variable) {
  const Tensor& shared = detail::VariableAccess::tensor(variable);
  extent(&shared, sizeof shared);
  tensor(shared);
}

void Signature::extent(const void* address, std::size_t size) {
  extents_.push_back({reinterpret_cast<std::uintptr_t>(address), size});
}

void Signature::structure(const void* /*address*/, std::uint64_t value) {
  key_.push_back(tagged(Tag::structure));
  key_.push_back(value);
}

void Signature::text(const void* /*address*/, std::string_view text, staging::Rebind /*rebind*/) {
  key_.push_back(tagged(Tag::text, text.size()));
  const std::size_t start = key_.size();
  key_.resize(start + (text.size() + 7) / 8);
  std::ranges::copy(text, reinterpret_cast<char*>(key_.data() + start));
}

bool Signature::pointer(const staging::Pointer& pointer) {
  if (pointer.target == nullptr) {
    key_.push_back(tagged(Tag::pointer));
    return false;
  }
  // Objects may point to one another, so each target is entered once.
  const std::pair target(pointer.target, pointer.type);
  const auto position = static_cast<std::size_t>(std::ranges::find(targets_, target) - targets_.begin());
  key_.push_back(tagged(Tag::pointer, position + 1));
  if (position < targets_.size()) return false;
  targets_.push_back(target);
  return true;
}

}  // namespace graph::trace
