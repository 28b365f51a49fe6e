#include "trace/arrays/choices.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "operands/operand.h"
#include "operands/placement.h"
#include "trace/control/branches.h"
#include "trace/numbers.h"

namespace graph::trace {
namespace {

/// The values of a position's index at which a number of the type may lie.
class Candidates {
 public:
  Candidates(const Position& position, NumberType type) : position_(position), type_(type) {
    if (position.is_known()) return;
    const auto low = static_cast<std::int64_t>(position.low);
    const auto high = static_cast<std::int64_t>(position.high != 0 ? position.high : position.storage->bytes);
    first = -floor_of(position.bias - low);
    count = std::max<std::int64_t>(floor_of(high - type.bytes - position.bias) - first + 1, 0);
  }

  /// Null where the element has something else.
  const void* address(std::int64_t i) const {
    const std::int64_t offset = position_.bias + (first + i) * position_.scale;
    const Packing* packing = position_.storage->packing;
    const bool is_there = packing == nullptr || packing->has_number_at(static_cast<std::size_t>(offset), type_);
    return is_there ? position_.storage->start + offset : nullptr;
  }

  Scalar is_chosen(std::int64_t i) const { return (position_.index == first + i).scalar(); }

  /// The chosen one of a 1-d tensor with a number for each candidate.
  Scalar pick(const Contents& numbers, Origin origin) const {
    const Contents which = contents_of(first == 0 ? position_.index : position_.index - first);
    return scalar_of(State::of(ops::apply(ir::Op::gather, {}, numbers, which), origin), type_);
  }

  void require_few() const {
    if (count <= kMostChoices) return;
    detail::raise("a tensor decides on this index, and the graph would have to choose among ", count,
                  " separate numbers here; keep them in a tensor");
  }

  std::int64_t first = 0, count = 1;

 private:
  std::int64_t floor_of(std::int64_t bytes) const {
    return bytes / position_.scale - (bytes % position_.scale < 0 ? 1 : 0);
  }

  const Position& position_;
  NumberType type_;
};

/// The host could get around a loop's counter by unrolling, but first has to give up this way of indexing.
Origin origin_of_choice(const Position& position) {
  const Origin index = position.index.scalar().origin;
  return index.kind == Origin::Kind::loop ? Trace::current().arrays.origin_at(position) : index;
}

}  // namespace

Contents unplaced(Contents numbers) {
  if (detail::devices_in_use()) numbers.placement = detail::DevicePlacement::nowhere;
  return numbers;
}

Contents packed(std::span<const Scalar> numbers, NumberType type) {
  if (std::ranges::none_of(numbers, &Scalar::staged)) {
    Array known(type.dtype, {std::ssize(numbers)});
    const std::size_t size = dtype_size(type.dtype);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      std::memcpy(known.as_mutable<char>() + i * size, number_array(numbers[i].bits, type).data(), size);
    }
    return unplaced({std::move(known)});
  }
  std::vector<Contents> parts;
  for (const Scalar& number : numbers) parts.push_back(ops::reshape(state_of(number).contents, {1}));
  return parts.size() == 1 ? parts.front() : ops::apply_all(ir::Op::concat, parts, {.axis = 0});
}

Scalar read_from_table(const Position& position, NumberType type) {
  const Candidates candidates(position, type);
  std::vector numbers(static_cast<std::size_t>(candidates.count), Scalar{type});
  for (std::int64_t i = 0; i < candidates.count; ++i) {
    if (const void* address = candidates.address(i)) std::memcpy(&numbers[i].bits, address, type.bytes);
  }
  return candidates.pick(packed(numbers, type), position.index.scalar().origin);
}

Scalar read_chosen(const Position& position, NumberType type) {
  const Candidates candidates(position, type);
  candidates.require_few();
  std::vector numbers(static_cast<std::size_t>(candidates.count), Scalar{type});
  Origin origin = origin_of_choice(position);
  for (std::int64_t i = 0; i < candidates.count; ++i) {
    if (const void* address = candidates.address(i)) numbers[i] = staging::load(address, type);
    origin = join(origin, numbers[i].origin);
  }
  if (numbers.empty() || numbers.size() > Arrays::kFewNumbers) return candidates.pick(packed(numbers, type), origin);
  Scalar chosen = numbers.back();
  for (std::int64_t i = candidates.count - 1; i-- > 0;) chosen = select(candidates.is_chosen(i), numbers[i], chosen);
  if (chosen.staged != nullptr) chosen.origin = origin;
  return chosen;
}

void write_chosen(const Position& position, const Scalar& value) {
  Trace& trace = Trace::current();
  const Candidates candidates(position, value.type);
  candidates.require_few();
  const bool is_callers = trace.caller.has(position.storage->start);
  for (std::int64_t i = 0; i < candidates.count; ++i) {
    void* address = const_cast<void*>(candidates.address(i));
    if (address == nullptr) continue;
    Scalar is_chosen = candidates.is_chosen(i);
    if (is_chosen.staged != nullptr) is_chosen.origin = origin_of_choice(position);
    const auto store = [&] {
      staging::store(address, value);
      return false;
    };
    // A run stores only what it has written.
    if (is_callers) {
      branch(trace, is_chosen, store, [] { return false; });
    } else {
      staging::store(address, select(is_chosen, value, staging::load(address, value.type)));
    }
  }
}

}  // namespace graph::trace
