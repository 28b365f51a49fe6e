// The tensors and numbers of the caller's that a trace uses.
#include <algorithm>
#include <iterator>
#include <tuple>

#include "core/raise.h"
#include "operands/access.h"
#include "trace/caller/caller_memory.h"
#include "trace/hash.h"
#include "trace/objects/layout.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

using detail::ListAccess;

bool has_rows(const Tensor& part) { return detail::raw_contents(part).array.shape().front() > 0; }

}  // namespace

void fail_to_share_bytes() {
  detail::raise("these bytes are also used as another type or as text, which a graph cannot follow; pass a copy");
}

bool CallerMemory::search_for(const Leaf& leaf) {
  for (std::size_t i = 0; i < map_.size(); ++i) {
    const Extent extent = map_[i];
    if (extent.walk_each == nullptr || extent.kind == FoundExtent::Kind::owned) continue;
    read({extent.start, extent.size, extent.walk_each}, Depth::whole);
    if (add_leaf(leaf)) return true;
  }
  return false;
}

bool CallerMemory::add_leaf(const Leaf& leaf) {
  const std::optional<Extent> placement = find(leaf.address, leaf.size());
  if (placement && placement->kind == FoundExtent::Kind::viewed_text)
    read_text(static_cast<const char*>(leaf.address), leaf.size());
  if (!placement || (leaf.number && (placement->is_constant || placement->is_text()))) return false;
  follow(leaf.address);
  std::vector<Leaf>& bound = trace_.signature.bound_leaves;
  const std::uintptr_t start = number_of(leaf.address);
  if (const auto later = leaves_by_address_.lower_bound(start + leaf.size()); later != leaves_by_address_.begin()) {
    const auto [other, position] = *std::prev(later);
    if (other + bound[position].size() > start) fail_to_share_bytes();
  }

  const Location location(*placement, leaf.address, leaf.size());
  const Anchor at = placement->anchor(leaf.address);
  if (location.list != nullptr) read(staging::Object::of(*location.list), Depth::shallow);
  const TensorList* list = lists_.contains(leaf.address) ? lists_.at(leaf.address) : nullptr;
  leaves_by_address_.emplace(start, leaves_.size());
  leaves_.push_back({at, mix(placement->path, static_cast<std::uint64_t>(at.offset)), StepOrder::kNone, list});
  bound.push_back({leaf.address, leaf.number, list != nullptr && leaf.address != &ListAccess::size(*list)});
  const Subject& subject = footprint_.leaf_subjects.emplace_back(location.subject);

  const CellPtr& cell = trace_.memory.create(leaf.address, leaf.number, {State::Kind::input}, 0);
  cell->leaf = bound.size() - 1;
  if (!leaf.number) {
    cell->name = subject.field != nullptr ? detail::concatenate(subject.root, '.', subject.field) : subject.root;
  }
  return true;
}

void CallerMemory::require_constant(const Leaf& number) {
  if (locals_.is_on_stack(number.address) || find(number.address, number.size()) || locals_.contain(number.address) ||
      is_read_only(number.address) || is_in_sanitizer_frame(number.address)) {
    return;
  }
  detail::raise(
      "this number is not reached from an argument or a global, so its value would be frozen into the graph; pass it "
      "as an argument");
}

Shape CallerMemory::input_shape(std::size_t leaf) {
  const Leaf own = trace_.signature.leaves()[leaf];
  Shape shape = own.contents().shape();
  if (!own.is_of_list) return shape;
  const TensorList& list = *leaves_[leaf].list;
  const bool is_rows = own.address == &ListAccess::rows(list);
  // Whether the rows differ in shape is part of their type.
  if (is_rows) trace_.states.read_as_input(ListAccess::extents(list));
  std::fill_n(shape.begin(), is_rows && has_rows(ListAccess::extents(list)) ? shape.size() : 1, ir::kOpen);
  return shape;
}

void CallerMemory::require_type(std::size_t leaf, const std::optional<Shape>& shape) {
  const Leaf& own = trace_.signature.leaves()[leaf];
  if (own.number) return;
  Footprint::TensorRead step{leaf, leaves_[leaf].path, !shape};
  if (shape) {
    const Contents& contents = detail::raw_contents(own.tensor());
    step.dtype = contents.array.dtype();
    step.traits = traits_of(contents);
    step.shape = *shape;
    step.traced_shape = contents.array.shape();
  }
  leaves_[leaf].type_read = order_.add(step, producer(leaves_[leaf].at));
}

void CallerMemory::note_first_read(std::size_t leaf) {
  // A flag often says that a member is not in use, and may be empty or another thread's. Few traces are spent on that.
  const bool is_state =
      footprint_.leaf_subjects[leaf].field != nullptr || footprint_.extents[leaves_[leaf].at.extent] != nullptr;
  if (is_state && trace_.specialisations.fallbacks.earlier_traces < 2) trace_.fallbacks.require_reached();
}

void CallerMemory::note_read(std::size_t leaf) {
  leaves_[leaf].last_read = trace_.memory.tick();
  order_.use(producer(leaves_[leaf].at));
  order_.use(leaves_[leaf].type_read);
}

const CellPtr& CallerMemory::note_write(std::size_t leaf) {
  CellPtr& flag = leaves_[leaf].write_flag;
  if (flag) return flag;
  const Leaf& own = trace_.signature.leaves()[leaf];
  if (std::ranges::any_of(map_.overlapping(own.address, own.size()), &Extent::is_text)) fail_to_share_bytes();
  return flag = trace_.memory.create(&flag, staging::number_type<bool>(), State::of({Array::scalar(false)}), 0);
}

void CallerMemory::note_move(const Layout& source) {
  for (const Leaf& leaf : source.leaves) {
    const CellPtr& cell = trace_.memory.find(leaf.address);
    if (cell && cell->leaf) leaves_[*cell->leaf].is_moved = true;
  }
  moves_structure_ = moves_structure_ || !source.nodes.empty();
}

void CallerMemory::require_unwritten(const void* text, std::size_t size) const {
  const auto end = leaves_by_address_.lower_bound(number_of(text) + size);
  for (auto leaf = leaves_by_address_.lower_bound(number_of(text)); leaf != end; ++leaf) {
    if (leaves_[leaf->second].write_flag) fail_to_share_bytes();
  }
}

Footprint::Disjoint CallerMemory::disjoint_spans() const {
  using Span = Footprint::Disjoint::Span;
  std::vector<Span> spans;
  for (const auto [address, leaf] : leaves_by_address_) {
    const Span own{leaves_[leaf].at, trace_.signature.leaves()[leaf].size(),
                   leaves_[leaf].write_flag || leaves_[leaf].is_moved};
    Span* last = spans.empty() ? nullptr : &spans.back();
    const bool continues = last != nullptr && last->is_written == own.is_written &&
                           own.at == Anchor{last->at.extent, last->at.offset + static_cast<std::ptrdiff_t>(last->size)};
    continues ? void(last->size += own.size) : spans.push_back(own);
  }
  spans.insert(spans.end(), texts_.begin(), texts_.end());
  const auto read_only = std::ranges::partition(spans, &Span::is_written);
  const auto is_elsewhere = [&](const Span& span) { return span.at.extent != spans.front().at.extent; };
  if (read_only.size() == spans.size() || std::ranges::none_of(spans, is_elsewhere)) return {};
  return {std::move(spans)};
}

}  // namespace graph::trace
