#include "trace/objects/tree_structure.h"

#include <cstring>
#include <limits>
#include <utility>

#include "core/raise.h"
#include "graph/staging/math.hpp"
#include "trace/arrays/texts.h"
#include "trace/objects/layout.h"
#include "trace/objects/optionals.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

constexpr std::int64_t kOffsetOfNull = std::numeric_limits<std::int64_t>::min();

/// Where a pointer points, if a run can say so and the host would need a trace for each place.
std::optional<Position> staged_position(Trace& trace, const void* pointer) {
  std::optional<Position> position = trace.arrays.find_stand_in(pointer);
  if (!position) return std::nullopt;
  position = position->fixed();
  if (trace.specialisations.is_for_saved_graph || position->index.scalar().origin.kind == Origin::Kind::tensor) {
    return position->may_be_null() ? position : std::nullopt;
  }
  return !position->is_known() || position->may_be_null() ? position : std::nullopt;
}

}  // namespace

TreeStructure::TreeStructure(Trace& trace, const staging::Copyable& source, const std::string& name,
                             std::vector<Contents>& values)
    : prototype_(source), capacities_(source.object) {
  const Layout layout(source.object);
  for (const Leaf& leaf : layout.leaves) {
    const State state = trace.moves.is_emptied(leaf.address) ? State{State::Kind::empty} : trace.states.at(leaf);
    if (state.kind == State::Kind::poisoned) trace.states.usable(state, "");
    const bool is_as_traced = layout.is_flag(leaf.address) && is_known_true(state);
    leaves_.push_back(state.has_value() && !is_as_traced ? std::optional(Form(trace, state, values)) : std::nullopt);
  }
  are_whole_ = layout.are_whole;
  for (const Layout::Whole& whole : layout.wholes) {
    const BufferValue value = trace.arrays.buffers.value_of(whole);
    // A saved graph gives each number as a result of its own.
    if (value.data.kind != State::Kind::value || trace.specialisations.is_for_saved_graph)
      trace.fallbacks.give_up(value.site);
    values.insert(values.end(), {value.data.contents, trace.states.usable(value.size, "").contents});
    for (const State& count : value.counts) values.push_back(trace.states.usable(count, "").contents);
  }
  // What the prototype holds of them would only be copied for nothing.
  for (const Layout::Whole& whole : Layout(prototype_.object()).wholes) {
    if (whole.assign != nullptr) whole.assign(const_cast<void*>(whole.container), nullptr, 0, 0);
  }
  for (const staging::Pointer& pointer : layout.pointers) {
    const std::optional<Position> position = staged_position(trace, pointer.target);
    const void* anchored = position ? trace.arrays.stand_in({position->storage}, 1) : pointer.target;
    const std::optional<std::size_t> anchor =
        pointer.rebind != nullptr ? trace.boundary.anchor(anchored) : std::nullopt;
    if (!anchor) {
      detail::raise(describe(name), " refers to a local or to an object that a tensor chooses, or holds a reference ",
                    "member or smart pointer; use a value, or a plain pointer to an object of the caller's");
    }
    anchors_.push_back(*anchor);
    have_offsets_.push_back(position.has_value());
    if (position)
      values.push_back(contents_of(staging::branchless(position->is_null, Integer(kOffsetOfNull), position->offset())));
  }
  for (const staging::TextView& view : Layout(prototype_.object()).views) {
    trace.caller.read_view(view);
    texts_.push_back(std::make_shared<const std::string>(view.text()));
    view.rebind(const_cast<void*>(view.address), texts_.back()->c_str());
  }
}

/// Visits the leaves and pointers in the order of a `Layout`, without listing them.
class TreeStructure::Filler final : public staging::Walker {
 public:
  Filler(const TreeStructure& structure, const void* copy, std::span<Array>& values,
         std::span<const void* const> anchored, detail::TapeMark mark)
      : form_(structure.leaves_.data()),
        anchor_(structure.anchors_.data()),
        has_offset_(structure.have_offsets_.begin()),
        is_whole_(structure.are_whole_.begin()),
        whole_text_(structure.are_whole_.size() == 1 && structure.prototype_.object().size == sizeof(std::string)
                        ? copy
                        : nullptr),
        values_(values),
        anchored_(anchored),
        mark_(mark) {}

  /// After the walk, since their values come last.
  void fill_wholes() {
    for (const staging::Sequence& whole : wholes_) {
      const Array data = take();
      const std::size_t count = take_count();
      if (whole.restore != nullptr) {
        const std::size_t front_or_rows = take_count();
        const Array rows = whole.kind == staging::Sequence::Kind::table ? take() : Array();
        whole.restore(const_cast<void*>(whole.container), data.data(),
                      {count, front_or_rows, rows ? rows.as<std::int64_t>() : nullptr});
      } else if (whole.assign != nullptr) {
        whole.assign(const_cast<void*>(whole.container), data.data(), count, data.bytes() / whole.element.size);
      } else if (count > 0) {
        std::memcpy(const_cast<void*>(whole.first), data.data(), count * whole.element.size);
      }
    }
  }

  /// After those.
  void add_offsets() {
    for (const staging::Pointer& pointer : offset_pointers_) {
      const std::int64_t offset = *take().as<std::int64_t>();
      pointer.rebind(const_cast<void*>(pointer.address),
                     offset == kOffsetOfNull ? nullptr : static_cast<const char*>(pointer.target) + offset);
    }
  }

  std::vector<staging::Optional> empty_optionals;

 private:
  void leave_optional(const staging::Optional& optional) override {
    bool has_value = true;
    fill({&has_value, staging::number_type<bool>()});
    if (!has_value) empty_optionals.push_back(optional);
  }

  bool sequence(const staging::Sequence& sequence) override {
    if (!*is_whole_++) return true;
    wholes_.push_back(sequence);
    return false;
  }

  bool scattered(const staging::Sequence& sequence) override { return this->sequence(sequence); }
  void text(const void* address, std::string_view /*text*/) override {
    if (address == whole_text_) wholes_.push_back(as_bytes(address));
  }

  Array take() { return std::exchange(values_, values_.subspan(1)).front().on_host(); }
  std::size_t take_count() { return static_cast<std::size_t>(*take().as<std::int64_t>()); }

  void fill(const Leaf& leaf) {
    const std::optional<Form>& form = *form_++;
    if (!form) return;
    Form::Taken taken = form->take(values_);
    leaf.overwrite(std::move(taken.array), taken.traits, {mark_.tape, mark_.entry + taken.position});
    mark_.entry += form->value_count();
  }

  void tensor(const Tensor& tensor) override { fill({&tensor, std::nullopt}); }
  void number(const void* address, NumberType type) override { fill({address, type}); }
  void variable(const Variable& variable) override { pointer(handle_as_pointer(variable)); }
  void structure(const void* /*address*/, std::uint64_t /*value*/) override {}
  bool pointer(const staging::Pointer& pointer) override {
    if (pointer.target == nullptr) return false;
    const void* target = anchored_[*anchor_++];
    if (*has_offset_++) {
      offset_pointers_.emplace_back(pointer).target = target;
    } else {
      pointer.rebind(const_cast<void*>(pointer.address), target);
    }
    return false;
  }

  const std::optional<Form>* form_;
  const std::size_t* anchor_;
  std::vector<bool>::const_iterator has_offset_, is_whole_;
  const void* whole_text_;  ///< The copy, if it may be a string that is one value.
  std::vector<staging::Pointer> offset_pointers_;
  std::vector<staging::Sequence> wholes_;
  std::span<Array>& values_;
  std::span<const void* const> anchored_;
  detail::TapeMark mark_;
};

EmptyOptionals TreeStructure::fill(const staging::Object& copy, std::span<Array>& values,
                                   std::span<const void* const> anchored, detail::TapeMark mark) const {
  capacities_.reserve_in(copy);
  Filler filler(*this, copy.address, values, anchored, mark);
  copy.walk(filler);
  filler.fill_wholes();
  filler.add_offsets();
  return EmptyOptionals(std::move(filler.empty_optionals));
}

}  // namespace graph::trace
