#include "trace/outline.h"

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <set>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "tensor/access.h"
#include "tensor/format.h"
#include "tensor/placement.h"
#include "tensor/raise.h"

namespace graph::trace {
namespace {

using detail::concatenate;

/// What a fact is about.
struct Subject {
  const char* root = "";
  const char* field = nullptr;
  const char* aspect = "";

  std::string text() const {
    return field != nullptr ? concatenate(aspect, '\'', field, "' in '", root, '\'')
                            : concatenate(aspect, '\'', root, '\'');
  }
};

/// Puts into words what a `Signature` puts into its key.
class Survey final : private staging::Walker {
 public:
  Survey(const TracedCall& traced, std::span<const staging::Root> arguments) : open_sizes_(traced.open_sizes) {
    for (const staging::Root& argument : arguments) add(argument);
    for (const staging::Root& global : traced.globals) add(global);
  }

  Signature signature;
  std::vector<std::string> facts;
  std::vector<Subject> subjects;  ///< Of each fact.
  std::unordered_map<const void*, Subject> leaves;

 private:
  void add(const staging::Root& root) {
    signature.add(root.object);
    current_ = {root.name};
    root.object.walk(*this);
  }

  void state(std::string fact, const char* aspect = "") {
    facts.push_back(std::move(fact));
    subjects.push_back({current_.root, current_.field, aspect});
  }

  void state_leaf(const void* address, std::string fact) {
    const auto [first, is_new] = leaves.try_emplace(address, current_);
    state(is_new ? std::move(fact) : "an alias of " + first->second.text());
  }

  /// With a question mark for each size that the trace does not depend on. A list's rows lose their first axis.
  std::string type_text(const Tensor& tensor) const {
    const detail::Contents& contents = detail::raw_contents(tensor);
    const std::size_t leaf = signature.position_of(&tensor);
    if (!contents.array || leaf == signature.leaves().size()) return "empty";
    Shape shape = signature.keyed_shape(leaf);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (find_size(open_sizes_, leaf, axis) != nullptr) shape[axis] = ir::kOpen;
    }
    const bool is_of_list = signature.leaves()[leaf].is_of_list;
    if (is_of_list && shape.empty()) return "a new list";
    if (is_of_list) shape.erase(0);
    const std::string place = contents.home == detail::Home::own ? "" : concatenate(" on ", device_of(contents.home));
    return concatenate(is_of_list ? "a list of " : "", contents.weak ? "weak " : "", contents.array.dtype(), shape,
                       place);
  }

  void tensor(const Tensor& tensor) override { state_leaf(&tensor, type_text(tensor)); }
  void list(const TensorList& list) override {
    state_leaf(&detail::ListAccess::size(list), type_text(detail::ListAccess::rows(list)));
  }
  void number(const void* address, staging::NumberType /*type*/) override { state_leaf(address, "a number"); }
  void structure(const void* /*address*/, std::uint64_t value) override {
    state(std::to_string(value), "the size or structure of ");
  }
  void variable(const Variable& variable) override { tensor(detail::VariableAccess::tensor(variable)); }
  void text(const void* /*address*/, std::string_view text, staging::Rebind /*rebind*/) override {
    state(concatenate(std::quoted(text)));
  }
  bool pointer(const staging::Pointer& pointer) override {
    const bool is_new = pointer.target != nullptr && followed_.emplace(pointer.target, pointer.type).second;
    state(is_new ? "an object" : pointer.target != nullptr ? "an alias" : "null", "the target of ");
    return is_new;
  }
  void field(const char* name) override { current_.field = name; }

  std::span<const OpenSize> open_sizes_;
  Subject current_;
  std::set<std::pair<const void*, const void*>> followed_;
};

std::string number_text(const Leaf& leaf) {
  std::ostringstream text;
  text << std::boolalpha << std::setprecision(leaf.number->dtype == f32 ? 7 : 15);
  detail::write_array(text, leaf.contents());
  return text.str();
}

}  // namespace

Outline::Outline(const TracedCall& traced, std::span<const staging::Root> arguments) {
  Survey survey(traced, arguments);
  facts_ = std::move(survey.facts);
  for (const Leaf& leaf : survey.signature.leaves()) {
    std::uint64_t& bytes = numbers_.emplace_back();
    if (leaf.number) std::memcpy(&bytes, leaf.address, leaf.number->bytes);
  }
}

/// A guard may read many numbers, of which few have changed. Putting back the traced values of the first few leaves
/// satisfies every guard at some count, and the leaf that tips it has both changed and made a difference.
std::size_t Outline::leaf_that_breaks(const Guards& guards, std::span<const Leaf> leaves) const {
  std::size_t too_few = 0, enough = leaves.size();
  while (enough - too_few > 1) {
    const std::size_t count = (too_few + enough) / 2;
    std::vector<Leaf> mixed(leaves.begin(), leaves.end());
    for (std::size_t i = 0; i < count; ++i) {
      if (mixed[i].number) mixed[i].address = &numbers_[i];
    }
    (guards.violation(mixed) ? too_few : enough) = count;
  }
  return too_few;
}

Mismatch Outline::mismatch_with(const TracedCall& traced, std::span<const staging::Root> arguments) const {
  const Survey now(traced, arguments);
  const auto [before, after] = std::ranges::mismatch(facts_, now.facts);
  if (before != facts_.end() && after != now.facts.end()) {
    const Subject& subject = now.subjects[after - now.facts.begin()];
    return {subject.root, concatenate(subject.text(), " changed from ", *before, " to ", *after)};
  }

  const std::span<const Leaf> leaves = now.signature.leaves();
  const bool has_key = traced.key.size() == now.signature.key().size() && traced.admits(now.signature.key());
  if (!has_key && !traced.open_sizes.empty()) return {"", "sizes that were equal now differ"};
  const auto broken = has_key && leaves.size() == numbers_.size() ? traced.guards.violation(leaves) : std::nullopt;
  if (broken && !leaves[*broken].number) {
    const Subject& subject = now.leaves.at(leaves[*broken].address);
    return {subject.root, concatenate("the host needs the size of ", subject.text(), ", which has changed")};
  }
  if (broken) {
    const std::size_t position = leaf_that_breaks(traced.guards, leaves);
    const Leaf& leaf = leaves[position];
    if (const auto subject = now.leaves.find(leaf.address); leaf.number && subject != now.leaves.end()) {
      return {subject->second.root,
              concatenate("the host needs the value of ", subject->second.text(), ", which changed from ",
                          number_text({&numbers_[position], leaf.number}), " to ", number_text(leaf)),
              true};
    }
  }
  return {"", "the objects that it reaches refer to one another in a different way"};
}

}  // namespace graph::trace
