// What the footprint needs for arrays that a graph reads and writes where they lie.
#include <algorithm>

#include "trace/caller/readable.h"
#include "trace/hash.h"
#include "trace/trace.h"

namespace graph::trace {

std::vector<Extent> CallerMemory::extents_at(const void* address) {
  std::vector<Extent> extents;
  for (const Extent* each : live_extents(address, 1)) extents.push_back(*each);
  return extents;
}

bool CallerMemory::is_target(const void* address) {
  return std::ranges::any_of(live_extents(address, 1), [&](const Extent* each) {
    return each->start == address && (each->kind == Extent::Kind::target || each->kind == Extent::Kind::viewed_text);
  });
}

void CallerMemory::follow(const void* address) {
  const std::vector<Extent*> extents = live_extents(address, 1);
  const auto may_be_stale = [](const Extent* each) { return each->kind == Extent::Kind::target && !each->is_followed; };
  if (extents.empty() || !std::ranges::all_of(extents, may_be_stale)) return;
  trace_.fallbacks.require_reached();
  if (!is_readable(address)) {
    detail::raise(
        "this follows a pointer that is not valid when the call begins; if a host_call sets it, set it before the "
        "call");
  }
  if (!trace_.boundary.host_calls.empty()) {
    const Anchor at = extents.front()->anchor(address);
    order_.use(order_.add(Footprint::Readable{at}, producer(at)));
  }
  for (Extent* each : extents) each->is_followed = true;
}

void CallerMemory::extend(const void* pointer, const void* address, std::size_t size) {
  const std::optional<Extent> from = find(pointer, 1);
  if (!from) return;
  const Anchor at = from->anchor(address);
  const auto has_it = [&](const Extent* each) { return each->contains(address, size) && each->anchor(address) == at; };
  if (std::ranges::any_of(live_extents(address, size), has_it)) return;
  Extent reached = *from;
  reached.start = address;
  reached.size = size;
  reached.kind = Extent::Kind::target;
  reached.origin = at;
  reached.path = mix(from->path, number_of(address) - number_of(from->start));
  if (size % std::max<std::size_t>(from->size_of_each, 1) != 0) reached.walk_each = nullptr;
  enter(reached);
}

void CallerMemory::keep(const Anchor& anchor) {
  order_.use(producer(anchor));
  order_.need_until(producer(anchor), Footprint::kAlways);
}

const std::int64_t* CallerMemory::add_word(std::int64_t value, StepOrder::Id step, const Subject& subject) {
  std::deque<std::int64_t>& words = trace_.signature.words;
  if (words.size() <= footprint_.word_count) words.emplace_back();
  std::int64_t& word = words[footprint_.word_count++] = value;
  add_extent({{&word, sizeof word, Extent::Kind::shared}, {}, subject}, step, false);
  words_.insert(&word);
  return &word;
}

CallerMemory::OpenVector CallerMemory::read_length(const staging::Sequence& vector) {
  const auto [found, is_new] = open_vectors_.try_emplace(vector.container);
  OpenVector& open = found->second;
  if (is_new) {
    follow(vector.container);
    const Extent placement = find(vector.container, 1).value();
    const Subject subject = Location(placement, vector.container, 1).subject;
    const Anchor at = placement.anchor(vector.container);
    open.first = {producers_.size()};
    open.word = footprint_.word_count;
    const StepOrder::Id step =
        order_.add(Footprint::LengthRead{at, vector.walk, open.first.extent, open.word}, producer(at));
    add_extent({{vector.first, 0, Extent::Kind::owned}, {}, subject}, step, false);
    open.length = add_word(static_cast<std::int64_t>(vector.count), step, subject);
  }
  order_.use(producer(open.first));
  order_.need_until(producer(open.first), trace_.memory.tick());
  return open;
}

const std::int64_t* CallerMemory::locate(std::size_t extent) {
  const auto [found, is_new] = addresses_.try_emplace(extent);
  order_.use(producers_[extent]);
  order_.need_until(producers_[extent], Footprint::kAlways);
  if (!is_new) return found->second;
  const StepOrder::Id step =
      order_.add(Footprint::AddressRead{extent, producers_.size(), footprint_.word_count}, producers_[extent]);
  const auto address = static_cast<std::int64_t>(number_of(trace_.signature.extents[extent]));
  return found->second = add_word(address, step, Subject(footprint_.extent_subjects[extent]));
}

std::vector<CallerMemory::Use> CallerMemory::uses_after(std::uint64_t time) const {
  std::vector<Use> uses;
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    const Leaf& leaf = trace_.signature.leaves()[i];
    const bool is_written = leaves_[i].write_flag != nullptr;
    if (!leaf.number || words_.contains(leaf.address) || (!is_written && leaves_[i].last_read <= time)) continue;
    uses.push_back({leaf.address, leaf.number, {leaves_[i].at, leaf.size(), is_written}});
  }
  for (const Footprint::Disjoint::Span& text : texts_) {
    const auto viewed = text_reads_.find(text.at.extent);
    const bool is_viewed = viewed != text_reads_.end() && std::get<2>(viewed->second) > time;
    if (time != Footprint::kAlways) uses.push_back({trace_.signature.resolve(text.at), std::nullopt, text, is_viewed});
  }
  return uses;
}

}  // namespace graph::trace
