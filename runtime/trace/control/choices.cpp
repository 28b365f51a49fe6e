#include "trace/control/choices.h"

#include <algorithm>
#include <memory>

#include "graph/staging/bytes.hpp"
#include "graph/staging/frame.hpp"
#include "trace/control/branches.h"
#include "trace/hash.h"
#include "trace/numbers.h"

namespace graph::trace {
namespace {

Scalar is_chosen(const Choice& choice, std::size_t candidate) {
  return compute(staging::Operator::equal, choice.which, {choice.which.type, candidate});
}

/// Runs `visit` on the candidate that is chosen, under a staged branch for each.
void for_chosen(Trace& trace, const Choice& choice, std::size_t first, staging::Callback<void, const void*> visit) {
  const auto here = [&] {
    visit(choice.candidates[first]);
    return false;
  };
  if (first + 1 == choice.candidates.size()) {
    here();
    return;
  }
  branch(trace, is_chosen(choice, first), here, [&] {
    for_chosen(trace, choice, first + 1, visit);
    return false;
  });
}

const void* stand_in(Cell& cell, const Scalar& which, std::span<const void* const> candidates) {
  cell.choice = std::make_unique<Choice>(Choice{which, {candidates.begin(), candidates.end()}});
  return cell.address;
}

using Bits = staging::Number<std::uint64_t>;

Bits bits_of(const Scalar& number) { return Bits(staging::convert(number, staging::number_type<std::uint64_t>())); }

State read_overlay(const Choice& parts, NumberType unit, NumberType type) {
  const std::uint64_t width = std::uint64_t{8} * unit.bytes, mask = ~std::uint64_t{0} >> (64 - width);
  Bits whole = 0;
  for (std::size_t i = 0; i < parts.candidates.size(); ++i)
    whole = whole | (bits_of(staging::load(parts.candidates[i], unit)) & mask) << (i * width);
  return state_of(staging::convert(whole.scalar(), type));
}

void write_overlay(const Choice& parts, NumberType unit, const Scalar& value) {
  for (std::size_t i = 0; i < parts.candidates.size(); ++i) {
    const Bits part = bits_of(value) >> (i * 8 * unit.bytes);
    staging::store(const_cast<void*>(parts.candidates[i]), staging::convert(part.scalar(), unit));
  }
}

/// Of an object that has cells: in an array of its own, unless it stands for one of several.
std::optional<Position> position_among_cells(Trace& trace, const void* object, const Packing& packing) {
  const std::optional<Position> position = trace.arrays.indirect(object);
  if (!position) {
    return Position{std::make_shared<const Storage>(
        Storage{static_cast<const char*>(object), packing.size, &packing, Storage::Backing::cells, 0})};
  }
  const Storage& storage = *position->storage;
  const bool fits =
      storage.backing == Storage::Backing::cells && storage.has_addresses() && storage.packing == &packing;
  return fits ? position : std::nullopt;
}

/// Their arrays as one, if they lie side by side in one local or one object of the caller's.
std::optional<Storage> as_neighbours(Trace& trace, std::vector<Position> objects) {
  std::ranges::sort(objects, {}, [](const Position& each) { return each.storage->start; });
  Storage all = *objects.front().storage;
  for (const Position& each : objects) {
    const std::size_t offset = number_of(each.storage->start) - number_of(all.start);
    if (offset > all.bytes || offset % all.packing->size != 0) return std::nullopt;
    all.bytes = std::max(all.bytes, offset + each.storage->bytes);
  }
  const auto is_in_extent = [&](const Extent& each) { return each.contains(all.start, all.bytes); };
  const auto is_in_local = [&](const LocalRecord& each) {
    const staging::Object& local = each.held.object;
    return all.bytes <= local.size && number_of(all.start) - number_of(local.address) <= local.size - all.bytes;
  };
  if (std::ranges::none_of(trace.caller.extents_at(all.start), is_in_extent) &&
      std::ranges::none_of(trace.locals, is_in_local))
    return std::nullopt;
  return Storage{all.start, all.bytes, all.packing, all.backing, Fallbacks::site_of(mix(all.packing->size, all.bytes))};
}

/// The object that is chosen as an element with a staged index, if that can be had.
const void* chosen_neighbour(Trace& trace, const Scalar& which, std::span<const void* const> candidates,
                             const Packing& packing) {
  std::vector<Position> objects;
  for (const void* candidate : candidates) {
    const std::optional<Position> position = position_among_cells(trace, candidate, packing);
    if (!position) return nullptr;
    objects.push_back(*position);
  }
  const std::optional<Storage> all = as_neighbours(trace, objects);
  if (!all || !trace.fallbacks.stages_array(all->site)) return nullptr;
  const auto index_of = [&](std::size_t i) {
    return objects[i].shifted(objects[i].storage->start - all->start).offset() / integer(packing.size);
  };
  Integer index = index_of(0);
  for (std::size_t i = 1; i < objects.size(); ++i) {
    const staging::Number<bool> is_this(compute(staging::Operator::equal, which, {which.type, i}));
    index = staging::branchless(is_this, index_of(i), index);
  }
  return trace.arrays.element_at(Position{std::make_shared<const Storage>(*all)}.moved(index, packing.size),
                                 packing.size);
}

}  // namespace

State read_choice(Trace& trace, const Cell& cell) {
  const Choice& choice = *cell.choice;
  if (choice.unit && cell.number) return read_overlay(choice, *choice.unit, *cell.number);
  const auto may_be_absent = [&](const void* candidate) {
    const std::optional<Position> position = trace.arrays.find_stand_in(candidate);
    return position && position->moving;
  };
  // Only the path that chose such an element has checked that it is there.
  if (cell.number && std::ranges::any_of(choice.candidates, may_be_absent)) {
    const CellPtr chosen =
        trace.memory.create(&trace.stand_ins.numbers.emplace_back(), cell.number, {}, trace.memory.tick());
    for_chosen(trace, choice, 0,
               [&](const void* candidate) { trace.states.write(chosen, trace.states.at({candidate, cell.number})); });
    return chosen->state;
  }
  if (cell.number) {
    Scalar chosen = staging::load(choice.candidates.back(), *cell.number);
    for (std::size_t i = choice.candidates.size() - 1; i-- > 0;) {
      chosen = select(is_chosen(choice, i), staging::load(choice.candidates[i], *cell.number), chosen);
    }
    return state_of(chosen);
  }
  Tensor chosen;
  staging::name(chosen, "the chosen tensor");
  for_chosen(trace, choice, 0, [&](const void* candidate) { chosen = *static_cast<const Tensor*>(candidate); });
  return trace.states.at({&chosen, std::nullopt});
}

void write_choice(Trace& trace, const Cell& cell, const State& state) {
  if (cell.choice->unit && cell.number)
    return write_overlay(*cell.choice, *cell.choice->unit, scalar_of(state, *cell.number));
  for_chosen(trace, *cell.choice, 0, [&](const void* candidate) { trace.states.set({candidate, cell.number}, state); });
}

}  // namespace graph::trace

namespace graph::staging {

Number<unsigned> add_candidate(std::vector<const void*>& candidates, const void* object, std::size_t size,
                               const void* slot) {
  trace::Trace& trace = trace::Trace::current();
  const trace::CellPtr cell = trace.memory.find(object);
  if (!cell || !cell->choice || cell->choice->unit) {
    object = trace.arrays.outliving(object, size, trace.memory.find(slot)->birth);
    const auto position = static_cast<unsigned>(std::ranges::find(candidates, object) - candidates.begin());
    if (position == candidates.size()) candidates.push_back(object);
    return position;
  }
  // The stand-in's own selector may not be visible where the outer one is used.
  const trace::Choice& inner = *cell->choice;
  Scalar position = add_candidate(candidates, inner.candidates.back(), size, slot).scalar();
  for (std::size_t i = inner.candidates.size() - 1; i-- > 0;) {
    position = trace::select(trace::is_chosen(inner, i),
                             add_candidate(candidates, inner.candidates[i], size, slot).scalar(), position);
  }
  return Number<unsigned>(position);
}

const Tensor* either_tensor(const Scalar& which, std::span<const void* const> candidates) {
  if (which.staged == nullptr) return static_cast<const Tensor*>(candidates[which.bits]);
  trace::Trace& trace = trace::Trace::current();
  const Tensor& tensor = trace.stand_ins.tensors.emplace_back();
  return static_cast<const Tensor*>(trace::stand_in(*trace.memory.find(&tensor), which, candidates));
}

const TensorList* either_list(const Scalar& which, std::span<const void* const> candidates) {
  if (which.staged == nullptr) return static_cast<const TensorList*>(candidates[which.bits]);
  trace::Trace& trace = trace::Trace::current();
  const TensorList& list = trace.stand_ins.lists.emplace_back();
  using Access = detail::ListAccess;
  for (const auto part :
       {Access::rows<const TensorList>, Access::extents<const TensorList>, Access::size<const TensorList>}) {
    std::vector<const void*> parts;
    for (const void* candidate : candidates) parts.push_back(&part(*static_cast<const TensorList*>(candidate)));
    trace::stand_in(*trace.memory.find(&part(list)), which, parts);
  }
  return &list;
}

const void* either_object(const Scalar& which, std::span<const void* const> candidates, ArrayElement element) {
  trace::Trace& trace = trace::Trace::current();
  const bool may_stay_staged =
      which.staged != nullptr && which.origin.kind != Origin::Kind::tensor && trace.fallbacks.keeps_changing();
  const trace::Packing* packing = may_stay_staged ? trace.arrays.packing_of(element) : nullptr;
  const void* chosen = packing != nullptr ? trace::chosen_neighbour(trace, which, candidates, *packing) : nullptr;
  return chosen != nullptr ? chosen : candidates[demand(which)];
}

const void* overlay(const void* address, NumberType type, NumberType unit) {
  trace::Trace& trace = trace::Trace::current();
  auto parts = std::make_unique<trace::Choice>(trace::Choice{{}, {}, unit});
  for (std::size_t offset = 0; offset < type.bytes; offset += unit.bytes)
    parts->candidates.push_back(static_cast<const char*>(address) + offset);
  const std::uint64_t& number = trace.stand_ins.numbers.emplace_back();
  trace.memory.create(&number, type, {}, trace.memory.tick())->choice = std::move(parts);
  return &number;
}

const void* either_number(const Scalar& which, std::span<const void* const> candidates, NumberType type) {
  if (which.staged == nullptr) return candidates[which.bits];
  trace::Trace& trace = trace::Trace::current();
  const std::uint64_t& number = trace.stand_ins.numbers.emplace_back();
  return trace::stand_in(*trace.memory.create(&number, type, {}, trace.memory.tick()), which, candidates);
}

}  // namespace graph::staging
