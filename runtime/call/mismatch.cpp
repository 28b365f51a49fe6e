#include "call/mismatch.h"

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <utility>
#include <vector>

#include "core/format.h"
#include "core/raise.h"
#include "operands/access.h"
#include "operands/placement.h"

namespace graph::trace {
namespace {

using detail::concatenate;

Mismatch other_aliases() { return {"", "the objects that it reaches refer to one another in a different way"}; }

Mismatch change(const Subject& subject, const char* aspect, const std::string& before, const std::string& after) {
  return {subject.root, concatenate(aspect, subject.text(), " changed from ", before, " to ", after)};
}

/// With a question mark for each size that the trace does not depend on. A list's rows lose their first axis.
std::string type_text(DType dtype, detail::Traits traits, Shape shape, bool is_of_list) {
  if (is_of_list) shape.erase(0);
  const std::string place =
      traits.placement == detail::DevicePlacement::own ? "" : concatenate(" on ", device_of(traits.placement));
  return concatenate(is_of_list ? "a list of " : "", traits.weak ? "weak " : "", dtype, shape, place);
}

std::string number_text(const Leaf& leaf) {
  std::ostringstream text;
  text << std::boolalpha << std::setprecision(leaf.number->dtype == f32 ? 7 : 15);
  detail::write_array(text, leaf.contents());
  return text.str();
}

/// One part of a key, in words.
struct Fact {
  /// Takes it from the front.
  explicit Fact(std::span<const std::uint64_t>& key) {
    const auto tag = static_cast<KeyTag>(key[0]);
    const std::uint64_t value = key[1];
    key = key.subspan(2);
    if (tag == KeyTag::text) {
      text = concatenate(std::quoted(std::string(reinterpret_cast<const char*>(key.data()), value)));
      key = key.subspan((value + sizeof value - 1) / sizeof value);
    } else if (tag == KeyTag::pointer) {
      aspect = "the target of ";
      text = value != 0 ? "an object" : "null";
    } else {
      aspect = "the size or structure of ";
      text = std::to_string(value);
    }
  }

  const char* aspect = "";
  std::string text;
};

class Explainer {
 public:
  Explainer(const TracedCall& traced, const Signature& signature, const SizeHistory& history)
      : traced_(traced), footprint_(traced.footprint), signature_(signature), history_(history) {}

  Mismatch operator()(const Footprint::StructureRead& step) const {
    struct Sink {
      void word(std::uint64_t value) {
        key.push_back(value);
        subjects.push_back(subject);
      }
      void extent(const FoundExtent& /*found*/) {}
      void list(const TensorList& /*list*/) {}
      void field(const char* name) { subject.field = name; }
      static bool goes_on() { return true; }

      Subject subject;
      std::vector<std::uint64_t> key{};
      std::vector<Subject> subjects{};  ///< Of each word.
    } now{step.subject};
    StructureReader reader(now, step.depth);
    step.walk(signature_.resolve(step.at), reader);
    for (std::span<const std::uint64_t> old_key = step.key, new_key = now.key; !old_key.empty() && !new_key.empty();) {
      const Subject& subject = now.subjects[now.key.size() - new_key.size()];
      const Fact before(old_key), after(new_key);
      if (before.text != after.text) return change(subject, after.aspect, before.text, after.text);
    }
    return other_aliases();
  }

  Mismatch operator()(const Footprint::TensorRead& step) const {
    const Leaf& leaf = signature_.leaves()[step.leaf];
    const Contents& now = detail::raw_contents(leaf.tensor());
    const char* blank = leaf.is_of_list ? "a new list" : "empty";
    Shape shape = now.array.shape();
    const bool is_blank = !now.array || (leaf.is_of_list && shape.front() == 0);
    bool opens = false;
    for (std::size_t axis = 0; axis < shape.size() && shape.size() == step.shape.size(); ++axis) {
      if (step.shape[axis] == ir::kOpen) shape[axis] = ir::kOpen;
      opens = opens || (shape[axis] != step.shape[axis] && history_.keeps_changing(step.path, now.array.shape(), axis));
    }
    Mismatch found = change(footprint_.leaf_subjects[step.leaf], "",
                            step.is_blank ? blank : type_text(step.dtype, step.traits, step.shape, leaf.is_of_list),
                            is_blank ? blank : type_text(now.array.dtype(), traits_of(now), shape, leaf.is_of_list));
    if (opens) found.how += "; sizes that keep changing are left open if they can be";
    return found;
  }

  Mismatch operator()(const Footprint::GuardsHold& step) const {
    const std::span<const Leaf> leaves = signature_.leaves();
    const std::size_t broken = Guards::Checker(traced_.guards).violation(leaves, step.count).value_or(0);
    if (!leaves[broken].number) {
      const Subject& subject = footprint_.leaf_subjects[broken];
      return {subject.root, concatenate("the host needs the size of ", subject.text(), ", which has changed")};
    }
    const Guards::Step& read = read_that_breaks(step.count);
    const Leaf& leaf = leaves[read.leaf.value()];
    const Subject& subject = footprint_.leaf_subjects[read.leaf.value()];
    return {subject.root,
            concatenate("the host needs the value of ", subject.text(), ", which changed from ",
                        number_text({read.traced.data(), leaf.number}), " to ", number_text(leaf)),
            true};
  }

  Mismatch operator()(const Footprint::LengthRead& step) const {
    const Subject& subject = footprint_.extent_subjects[step.extent];
    return {subject.root, concatenate(subject.text(), " is empty now")};
  }

  Mismatch operator()(const Footprint::TextRead& step) const {
    return {subject_of(step.at).root, concatenate("the text of ", subject_of(step.at).text(), " changed")};
  }
  Mismatch operator()(const Footprint::Alias& step) const {
    return {subject_of(step.one).root,
            concatenate(subject_of(step.one).text(), " is no longer an alias of ", subject_of(step.other).text())};
  }
  Mismatch operator()(const Footprint::Disjoint& step) const {
    const auto [one, other] = find_overlap(step, signature_).value();
    const Subject &earlier = subject_of(std::min(one, other)), &later = subject_of(std::max(one, other));
    return {later.root, concatenate(later.text(), " has become an alias of ", earlier.text())};
  }
  Mismatch operator()(const Footprint::EqualSizes& /*step*/) const { return {"", "sizes that were equal now differ"}; }
  Mismatch operator()(const Footprint::Readable& /*step*/) const { return {"", "a pointer is not valid"}; }
  Mismatch operator()(const Footprint::SameLocale& /*step*/) const { return {"", "the global locale changed"}; }
  Mismatch operator()(const Footprint::Creation& step) const {
    return {"", concatenate(subject_of(step.holder).text(), " is initialised now")};
  }
  Mismatch operator()(const auto& /*step*/) const { return other_aliases(); }

 private:
  const Subject& subject_of(const Anchor& at) const { return footprint_.extent_subjects[at.extent]; }

  /// A guard may read many numbers, of which few have changed. Putting back the traced values of the first few
  /// satisfies every guard at some count, and the number that tips it has both changed and made a difference.
  const Guards::Step& read_that_breaks(std::size_t guard_count) const {
    std::vector<const Guards::Step*> reads;
    for (const Guards::Step& step : traced_.guards.steps()) {
      if (step.op == ir::Op::constant && step.leaf && signature_.leaves()[*step.leaf].number) reads.push_back(&step);
    }
    std::size_t too_few = 0, enough = reads.size();
    while (enough - too_few > 1) {
      const std::size_t count = (too_few + enough) / 2;
      std::vector<Leaf> mixed = signature_.bound_leaves;
      for (const Guards::Step* read : std::span(reads).first(count)) {
        mixed[read->leaf.value()].address = read->traced.data();
      }
      (Guards::Checker(traced_.guards).violation(mixed, guard_count) ? too_few : enough) = count;
    }
    return *reads[too_few];
  }

  const TracedCall& traced_;
  const Footprint& footprint_;
  const Signature& signature_;
  const SizeHistory& history_;
};

}  // namespace

Mismatch find_mismatch(const TracedCall& traced, std::span<const staging::Root> arguments, const SizeHistory& history) {
  Signature signature;
  const Footprint::Step* failed = traced.footprint.match(arguments, traced.guards, signature);
  return failed != nullptr ? std::visit(Explainer(traced, signature, history), *failed) : other_aliases();
}

}  // namespace graph::trace
