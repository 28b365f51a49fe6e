// Which array an address lies in, and what backs that array.
#include <algorithm>

#include "core/raise.h"
#include "trace/caller/idle_walker.h"
#include "trace/control/recursion.h"
#include "trace/hash.h"
#include "trace/numbers.h"
#include "trace/objects/layout.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

using Backing = Storage::Backing;
using staging::Sequence;

/// An array of the caller's with no more numbers than this is as quick to take in as inputs.
constexpr std::size_t kFewInputs = 8;

bool contains(const void* start, std::size_t bytes, const void* address) {
  return number_of(address) - number_of(start) < bytes;
}

std::size_t bytes_of(const Sequence& sequence) { return sequence.count * sequence.element.size; }

/// Finds the outermost flat array around an address, or inside that the outermost one that could be a buffer.
class ArrayFinder final : public IdleWalker {
 public:
  /// In the caller's objects it reads only the structure on the way.
  ArrayFinder(Arrays& arrays, const void* address, bool is_local)
      : arrays_(arrays), address_(address), is_local_(is_local) {}

  void enter(const void* first, std::size_t size_of_each, staging::Walk walk_each) {
    const std::size_t index = (number_of(address_) - number_of(first)) / size_of_each;
    walk_each(static_cast<const char*>(first) + index * size_of_each, *this);
  }

  std::optional<Sequence> found;

 private:
  void list(const TensorList& /*list*/) override {}
  bool field(const char* /*name*/, const void* address, std::size_t size) override {
    return is_local_ || contains(address, size, address_);
  }
  bool sequence(const Sequence& each) override {
    if (!contains(each.first, bytes_of(each), address_)) return false;
    const Packing* packing = arrays_.packing_of(each.element);
    if (packing == nullptr) return true;
    const bool is_whole = packing->uniform || !is_local_;
    if (!found || (is_whole && each.count * packing->numbers.size() > Arrays::kFewNumbers)) found = each;
    return !is_whole;
  }
  bool elements(const staging::Elements& each) override {
    if (each.are_leaves || each.storage == staging::Elements::Storage::around) return false;
    if (!contains(each.first, each.count * each.size_of_each, address_)) return is_local_;
    enter(each.first, each.size_of_each, each.walk_each);
    return false;
  }

  Arrays& arrays_;
  const void* address_;
  bool is_local_;
};

Position at_address(Storage storage, const void* address) {
  const std::int64_t bias = static_cast<const char*>(address) - storage.start;
  return {std::make_shared<const Storage>(std::move(storage)), 0, 0, bias};
}

/// The rows of a matrix share one, so that they fall back together.
std::uint64_t site_in(const Extent& extent, const void* address, const Packing& packing) {
  const Subject subject = Location(extent, address, 1).subject;
  return Fallbacks::site_of(mix(mix(number_of(subject.root), number_of(subject.field)), packing.size));
}

/// The storage of an array that lies in this extent of the caller's.
Storage placed_in(const Trace& trace, const Extent& extent, Storage storage) {
  storage.site = site_in(extent, storage.start, *storage.packing);
  storage.anchor = extent.anchor(storage.start);
  const bool is_large = storage.bytes / storage.packing->size * storage.packing->numbers.size() > kFewInputs;
  if (!extent.is_constant)
    storage.backing = is_large && trace.fallbacks.accesses_memory(storage.site) ? Backing::memory : Backing::cells;
  return storage;
}

}  // namespace

const Packing* Arrays::packing_of(const staging::ArrayElement& element) {
  const auto [found, is_new] = packings_.try_emplace(element.walk);
  if (is_new) found->second = Packing::of(element);
  return found->second ? &*found->second : nullptr;
}

Integer Arrays::length_of(const Storage& storage) {
  if (storage.buffer && storage.vector != nullptr) return buffers.size_of(*storage.buffer);
  if (!storage.length) return integer(storage.bytes / storage.packing->size);
  return Integer(staging::convert(*storage.length, staging::number_type<std::int64_t>()));
}

Position Arrays::start_of_local(const Sequence& sequence) {
  const Packing* packing = packing_of(sequence.element);
  Storage storage{static_cast<const char*>(sequence.first), bytes_of(sequence), packing, Backing::cells,
                  Buffers::site_of(sequence, *packing)};
  if (buffers.is_in_use(sequence)) {
    storage.buffer = buffers.cells_of(sequence);
    // Nothing writes an object that is no variable.
    storage.backing = storage.buffer ? Backing::buffer : Backing::table;
    if (storage.buffer && sequence.assign != nullptr) storage.vector = sequence.container;
  } else if (packing->uniform) {
    storage.buffer_site = storage.site;
  }
  return at_address(std::move(storage), sequence.first);
}

std::optional<Position> Arrays::in_local_array(const void* address) {
  const auto search = [&](const LocalRecord& local) {
    ArrayFinder finder(*this, address, /*is_local=*/true);
    local.held.object.walk(finder);
    return finder.found;
  };
  const auto has_it = [&](const LocalRecord& local) {
    return contains(local.held.object.address, local.held.object.size, address);
  };
  const auto holder = std::find_if(trace_.locals.rbegin(), trace_.locals.rend(), has_it);
  std::optional<Sequence> found = holder != trace_.locals.rend() ? search(*holder) : std::nullopt;
  for (auto each = trace_.locals.rbegin(); holder == trace_.locals.rend() && !found && each != holder; ++each) {
    found = search(*each);
  }
  if (!found) return std::nullopt;
  return start_of_local(*found).shifted(static_cast<const char*>(address) - static_cast<const char*>(found->first));
}

std::optional<Position> Arrays::in_callers_array(const void* address, const Packing* pointee) {
  std::vector<Extent> extents = trace_.caller.extents_at(address);
  if (extents.empty()) return std::nullopt;
  std::ranges::sort(extents, std::ranges::greater(),
                    [](const Extent& each) { return std::pair(each.size, each.origin); });
  // A pointer from outside may be one past the end of its array, where another one starts.
  const auto target = std::ranges::find_if(extents, [&](const Extent& each) {
    return pointee != nullptr && each.kind == Extent::Kind::target && each.start == address &&
           each.size == pointee->size;
  });
  for (const Extent& extent : extents) {
    Storage storage{static_cast<const char*>(extent.start), extent.size, packing_of(extent.element), Backing::table, 0};
    if (extent.is_constant && extent.walk_each == nullptr) return at_address(std::move(storage), address);
    if (storage.packing == nullptr && extent.walk_each != nullptr) {
      ArrayFinder finder(*this, address, /*is_local=*/false);
      finder.enter(extent.start, extent.size_of_each, extent.walk_each);
      if (finder.found) {
        storage = {static_cast<const char*>(finder.found->first), bytes_of(*finder.found),
                   packing_of(finder.found->element), Backing::table, 0};
      }
    }
    if (storage.packing == nullptr || (target != extents.end() && storage.start == address)) continue;
    return at_address(placed_in(trace_, extent, std::move(storage)), address);
  }
  if (pointee == nullptr) return std::nullopt;
  const Extent& nearest = target != extents.end() ? *target : extents.back();
  const std::uint64_t site = site_in(nearest, address, *pointee);
  const Backing backing = trace_.fallbacks.accesses_memory(site) ? Backing::memory : Backing::cells;
  return at_address({.start = static_cast<const char*>(address),
                     .bytes = 0,
                     .packing = pointee,
                     .backing = backing,
                     .site = site,
                     .is_outside = true,
                     .anchor = trace_.caller.anchor(address).value()},
                    address);
}

std::optional<Position> Arrays::start_of(const Sequence& sequence) {
  const Packing* packing = packing_of(sequence.element);
  if (packing == nullptr) return std::nullopt;
  if (sequence.assign == nullptr) {
    std::optional<Position> start = find_stand_in(sequence.first);
    if (!start) start = in_callers_array(sequence.first, nullptr);
    if (!start) start = in_local_array(sequence.first);
    if (start) return start->fixed();
    Storage own{static_cast<const char*>(sequence.first), bytes_of(sequence), packing, Backing::table, 0};
    // The target of a pointer parameter has no walk to find the array by. All else is a constant, or a temporary.
    if (const std::vector<Extent> extents = trace_.caller.extents_at(sequence.first); !extents.empty()) {
      trace_.caller.follow(sequence.first);
      own = placed_in(trace_, extents.front(), std::move(own));
    }
    return at_address(std::move(own), sequence.first);
  }
  trace_.moves.require_containers({&sequence.container, 1});
  const std::vector<Extent> extents = trace_.caller.extents_at(sequence.container);
  if (extents.empty()) return start_of_local(sequence);
  Storage storage{static_cast<const char*>(sequence.first), bytes_of(sequence), packing, Backing::cells,
                  site_in(extents.front(), sequence.container, *packing)};
  if (extents.front().is_constant) storage.backing = Backing::table;
  if (storage.backing == Backing::table || sequence.count == 0 || !trace_.fallbacks.accesses_memory(storage.site)) {
    trace_.caller.read({sequence.container, 1, sequence.walk}, Depth::shallow);
    if (sequence.count > 0) storage.anchor = trace_.caller.anchor(sequence.first).value();
    return at_address(std::move(storage), sequence.first);
  }
  const CallerMemory::OpenVector open = trace_.caller.read_length(sequence);
  storage.backing = Backing::memory;
  storage.vector = sequence.container;
  storage.anchor = open.first;
  storage.length = staging::get(*open.length).scalar();
  // As for a tensor, a size that keeps changing is left open.
  if (trace_.fallbacks.keeps_changing()) trace_.sizes.note_list_size(storage.length->staged);
  return at_address(std::move(storage), sequence.first);
}

std::optional<Position> Arrays::past_end(const void* pointer) {
  const void* last = static_cast<const char*>(pointer) - 1;
  std::optional<Position> position = in_callers_array(last, nullptr);
  if (!position) position = in_local_array(last);
  if (!position || static_cast<std::size_t>(position->bias) + 1 != position->storage->bytes) return std::nullopt;
  return position->shifted(1);
}

Position Arrays::position_of(const void* pointer, const Packing& packing) {
  pointer = own_address(trace_, pointer);
  if (const std::optional<Position> position = find_stand_in(pointer)) return position->fixed();
  if (std::optional<Position> position = in_callers_array(pointer, &packing)) return *position;
  if (std::optional<Position> position = in_local_array(pointer)) return *position;
  // A library function gives such a pointer as it is.
  const auto holds_it = [&](const LocalRecord& local) {
    return contains(local.held.object.address, local.held.object.size, pointer);
  };
  if (std::ranges::none_of(trace_.locals, holds_it)) {
    if (std::optional<Position> end = past_end(pointer)) return *end;
  }
  // Neighbouring members of one type, as in `(&x)[i]`.
  Storage storage{static_cast<const char*>(pointer), packing.size, &packing, Backing::cells,
                  Fallbacks::site_of(packing.size)};
  for (const LocalRecord& local : trace_.locals) {
    if (packing.numbers.size() > 1 || !contains(local.held.object.address, local.held.object.size, pointer)) continue;
    const std::vector<Leaf> numbers = Layout(local.held.object).numbers;
    const auto has_number = [&](const char* address) {
      return std::ranges::any_of(numbers, [&](const Leaf& each) {
        return each.address == address && each.number == packing.numbers.begin()->second;
      });
    };
    for (; has_number(storage.start - packing.size); storage.bytes += packing.size) storage.start -= packing.size;
    while (has_number(storage.start + storage.bytes)) storage.bytes += packing.size;
  }
  return at_address(std::move(storage), pointer);
}

std::optional<Position> Arrays::indirect(const void* address) {
  if (const std::optional<Position> position = find_stand_in(address)) return position->fixed();
  const LearntFallbacks& learnt = trace_.specialisations.fallbacks;
  const auto shared = learnt.in_memory.find(address);
  if (shared != learnt.in_memory.end() && trace_.fallbacks.accesses_memory(shared->second)) {
    if (const std::optional<Anchor> anchor = trace_.caller.anchor(address)) {
      Storage number{static_cast<const char*>(address), 0, nullptr, Backing::memory, shared->second};
      number.anchor = *anchor;
      return at_address(std::move(number), address);
    }
  }
  if (!buffers.are_in_use() || trace_.memory.find(address) || !trace_.caller.extents_at(address).empty())
    return std::nullopt;
  const std::optional<Position> position = in_local_array(address);
  return position && position->storage->buffer ? position : std::nullopt;
}

}  // namespace graph::trace
