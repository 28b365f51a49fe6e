#include "trace/caller/footprint.h"

#include <algorithm>
#include <utility>

#include "core/raise.h"
#include "operands/access.h"
#include "trace/caller/readable.h"
#include "trace/objects/layout.h"

namespace graph::trace {
namespace {

/// Compares a structure with a step's key as it is read. `take` gets each extent and its position.
template <class Take>
bool has_key(const Footprint::StructureRead& step, const void* address, const Signature& signature, const Take& take) {
  struct Sink {
    void word(std::uint64_t value) {
      agrees = agrees && words < step.key.size() && step.key[words] == value;
      ++words;
    }
    void extent(const FoundExtent& found) {
      agrees = agrees && extents < step.extent_count && take(step.first_extent + extents, found.start);
      ++extents;
    }
    void list(const TensorList& /*list*/) {}
    void field(const char* /*name*/) {}
    bool goes_on() const { return agrees; }

    const Footprint::StructureRead& step;
    const Take& take;
    std::size_t words = 0, extents = 0;
    bool agrees = true;
  } sink{step, take};
  StructureReader reader(sink, step.depth, signature.optionals.found_empty());
  step.walk(address, reader);
  return sink.agrees && sink.words == step.key.size();
}

bool has_text(const Footprint::TextRead& step, const Signature& signature) {
  // Byte by byte, since this call's text may end sooner.
  const auto* text = static_cast<const char*>(signature.resolve(step.at));
  for (const char byte : step.bytes) {
    if (!is_next_readable(text) || byte != *text) return false;
    ++text;
  }
  return !(step.ends_with_memory && is_next_readable(text));
}

/// Each call that makes an object makes its variables anew. Where the traced one shared a variable instead, an alias
/// then fails to hold.
Copy with_new_variables(const Copy& traced) {
  Copy made = traced.duplicate();
  for (const Variable* variable : Layout(made.object()).variables) {
    *const_cast<Variable*>(variable) = detail::VariableAccess::blank();
  }
  return made;
}

class Matcher {
 public:
  Matcher(const Guards& guards, Signature& signature) : guards_(guards), signature_(signature) {}

  bool operator()(const Footprint::Bind& step) const {
    for (const auto& each : step.leaves) {
      signature_.bound_leaves[each.leaf] = {signature_.resolve(each.at), each.number, each.is_of_list};
    }
    return true;
  }
  bool operator()(const Footprint::StructureRead& step) const {
    return has_key(step, signature_.resolve(step.at), signature_, [&](std::size_t extent, const void* start) {
      signature_.extents[extent] = start;
      return true;
    });
  }
  bool operator()(const Footprint::TensorRead& step) const { return fits(step, signature_.leaves()[step.leaf]); }
  bool operator()(const Footprint::TextRead& step) const { return has_text(step, signature_); }
  bool operator()(const Footprint::GuardsHold& step) { return !guards_.violation(signature_.leaves(), step.count); }
  bool operator()(const Footprint::Alias& step) const {
    return signature_.resolve(step.one) == signature_.resolve(step.other);
  }
  bool operator()(const Footprint::Distinct& step) const {
    if (step.addresses.size() == 2)
      return signature_.resolve(step.addresses[0]) != signature_.resolve(step.addresses[1]);
    std::vector<const void*> addresses;
    addresses.reserve(step.addresses.size());
    for (const Anchor& anchor : step.addresses) addresses.push_back(signature_.resolve(anchor));
    std::ranges::sort(addresses);
    return std::ranges::adjacent_find(addresses) == addresses.end();
  }
  bool operator()(const Footprint::Ascending& step) const {
    const auto address = [&](const Anchor& anchor) { return signature_.resolve(anchor); };
    return std::ranges::adjacent_find(step.addresses, std::ranges::greater_equal(), address) == step.addresses.end();
  }
  bool operator()(const Footprint::Creation& step) const {
    auto claim = step.once != nullptr ? OnceClaim::try_take(*step.once, step.follows_host_call) : std::nullopt;
    if (step.once != nullptr && !claim) return false;
    void* holder = const_cast<void*>(signature_.resolve(step.holder));
    const Signature::Filled filled =
        signature_.fill(holder, step.filling, with_new_variables(step.value).address(), std::move(claim));
    signature_.extents[step.first_extent] = filled.made.address;
    signature_.extents[step.first_extent + 1] = filled.is_confirmed;
    return true;
  }
  bool operator()(const Footprint::Hold& step) const {
    void* address = const_cast<char*>(static_cast<const char*>(signature_.resolve(step.flag))) - step.type->flag_offset;
    const std::optional<Copy> spare = step.prototype ? std::optional(step.prototype->duplicate()) : std::nullopt;
    void* value = spare ? Layout(spare->object()).optionals[step.position].address : nullptr;
    signature_.bound_leaves[step.leaf].address = signature_.optionals.hold({address, step.type, !spare}, value);
    return true;
  }

  bool operator()(const Footprint::Readable& step) const { return is_readable(signature_.resolve(step.at)); }
  bool operator()(const Footprint::SameLocale& step) const { return step.traced == std::locale(); }
  bool operator()(const Footprint::EqualSizes& step) const {
    return size_of(step.leaf, step.axis) == size_of(step.other_leaf, step.other_axis);
  }
  bool operator()(const Footprint::Disjoint& step) const { return !find_overlap(step, signature_); }

  bool operator()(const Footprint::LengthRead& step) const {
    const staging::Sequence vector = sequence_in(step.walk, signature_.resolve(step.at));
    signature_.extents[step.extent] = vector.first;
    set_word(step.extent + 1, step.word, vector.count);
    return vector.count > 0;
  }

  bool operator()(const Footprint::AddressRead& step) const {
    set_word(step.extent, step.word, reinterpret_cast<std::uintptr_t>(signature_.extents[step.of]));
    return true;
  }

  bool operator()(const Footprint::Apart& step) const {
    const auto start = [&](const Anchor& at) { return reinterpret_cast<std::uintptr_t>(signature_.resolve(at)); };
    return std::ranges::none_of(step.arrays, [&](const Footprint::Apart::Array& array) {
      const auto times = static_cast<std::size_t>(array.length ? signature_.words[*array.length] : 1);
      const std::uintptr_t first = start(array.span.at), end = first + array.span.size * times;
      return std::ranges::any_of(step.others, [&](const Footprint::Disjoint::Span& other) {
        return (array.span.is_written || other.is_written) && start(other.at) < end &&
               first < start(other.at) + other.size;
      });
    });
  }

 private:
  void set_word(std::size_t extent, std::size_t word, std::size_t value) const {
    signature_.extents[extent] = &(signature_.words[word] = static_cast<std::int64_t>(value));
  }

  std::int64_t size_of(std::size_t leaf, std::size_t axis) const {
    return detail::raw_contents(signature_.leaves()[leaf].tensor()).array.shape()[axis];
  }

  Guards::Checker guards_;
  Signature& signature_;
};

}  // namespace

std::string Subject::text() const {
  return field != nullptr ? detail::concatenate('\'', field, "' in '", root, '\'')
                          : detail::concatenate('\'', root, '\'');
}

bool fits(const Footprint::TensorRead& read, const Leaf& leaf) {
  const Contents& contents = detail::raw_contents(leaf.tensor());
  if (!contents.array || (leaf.is_of_list && contents.array.shape().front() == 0)) return read.is_blank;
  const Shape& shape = contents.array.shape();
  if (read.is_blank || contents.array.dtype() != read.dtype || traits_of(contents) != read.traits) return false;
  return std::ranges::equal(
      read.shape, shape, [](std::int64_t needed, std::int64_t size) { return needed == size || needed == ir::kOpen; });
}

std::optional<std::pair<Anchor, Anchor>> find_overlap(const Footprint::Disjoint& step, const Signature& signature) {
  using Span = Footprint::Disjoint::Span;
  constexpr std::size_t kFewSpans = 24;
  const auto start = [&](const Span* span) { return reinterpret_cast<std::uintptr_t>(signature.resolve(span->at)); };
  const auto end = [&](const Span* span) { return start(span) + span->size; };
  if (step.spans.size() <= kFewSpans) {
    const Span* const last = step.spans.data() + step.spans.size();
    for (const Span* written = step.spans.data(); written != last && written->is_written; ++written) {
      for (const Span* other = written + 1; other != last; ++other) {
        if (start(written) < end(other) && start(other) < end(written)) return {{written->at, other->at}};
      }
    }
    return std::nullopt;
  }
  std::vector<const Span*> sorted;
  sorted.reserve(step.spans.size());
  for (const Span& span : step.spans) sorted.push_back(&span);
  std::ranges::sort(sorted, {}, start);
  const Span *furthest = nullptr, *furthest_written = nullptr;
  for (const Span* span : sorted) {
    const Span* rival = span->is_written ? furthest : furthest_written;
    if (rival != nullptr && end(rival) > start(span)) return {{rival->at, span->at}};
    if (furthest == nullptr || end(span) > end(furthest)) furthest = span;
    if (span->is_written) furthest_written = span;
  }
  return std::nullopt;
}

const Footprint::Step* Footprint::match(std::span<const staging::Root> arguments, const Guards& guards,
                                        Signature& signature) const {
  signature.clear();
  signature.extents.assign(extents.begin(), extents.end());
  signature.bound_leaves.resize(leaf_subjects.size());
  if (word_count > 0 && signature.words.size() < word_count) signature.words.resize(word_count);
  for (std::size_t i = 0; i < arguments.size(); ++i) signature.extents[i] = arguments[i].object.address;
  Matcher matcher(guards, signature);
  for (const Step& step : steps) {
    if (!std::visit(matcher, step)) return &step;
  }
  return nullptr;
}

bool Footprint::is_unchanged_for(std::uint64_t time, const Signature& signature) const {
  return std::ranges::all_of(steps, [&](const Step& step) {
    if (const auto* text = std::get_if<TextRead>(&step))
      return text->needed_until <= time || has_text(*text, signature);
    if (const auto* length = std::get_if<LengthRead>(&step)) {
      const staging::Sequence vector = sequence_in(length->walk, signature.resolve(length->at));
      return length->needed_until <= time || (vector.first == signature.extents[length->extent] &&
                                              std::cmp_equal(vector.count, signature.words[length->word]));
    }
    if (const auto* locale = std::get_if<SameLocale>(&step)) return locale->traced == std::locale();
    const auto* read = std::get_if<StructureRead>(&step);
    return read == nullptr || read->needed_until <= time ||
           has_key(*read, signature.resolve(read->at), signature,
                   [&](std::size_t extent, const void* start) { return signature.extents[extent] == start; });
  });
}

std::vector<std::uint64_t> Footprint::structure_needed_after(std::uint64_t time, const Signature& signature) const {
  struct Sink {
    void word(std::uint64_t value) { words.push_back(value); }
    void extent(const FoundExtent& found) { words.push_back(reinterpret_cast<std::uintptr_t>(found.start)); }
    void list(const TensorList& /*list*/) {}
    void field(const char* /*name*/) {}
    static bool goes_on() { return true; }

    std::vector<std::uint64_t> words;
  } sink;
  std::vector<const void*> found = signature.extents;
  for (const Step& step : steps) {
    const auto* read = std::get_if<StructureRead>(&step);
    if (read == nullptr || read->needed_until <= time) continue;
    const auto forget_extents = [&] {
      std::ranges::fill(std::span(found).subspan(read->first_extent, read->extent_count), nullptr);
    };
    if (found[read->at.extent] == nullptr) {
      forget_extents();
      continue;
    }
    const void* address = static_cast<const char*>(found[read->at.extent]) + read->at.offset;
    StructureReader reader(sink, read->depth, signature.optionals.found_empty());
    read->walk(address, reader);
    const auto take = [&](std::size_t extent, const void* start) {
      found[extent] = start;
      return true;
    };
    if (!has_key(*read, address, signature, take)) forget_extents();
  }
  return std::move(sink.words);
}

}  // namespace graph::trace
