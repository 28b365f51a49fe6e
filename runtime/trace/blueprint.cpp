#include "trace/blueprint.h"

#include <utility>

#include "tensor/raise.h"
#include "trace/layout.h"
#include "trace/trace.h"

namespace graph::trace {

Blueprint::Blueprint(Trace& trace, const staging::Copyable& source, const std::string& name,
                     std::vector<Contents>& values)
    : prototype_(source) {
  const Layout layout(source.object);
  for (const Leaf& leaf : layout.leaves) {
    const State state = trace.state_at(leaf);
    if (state.kind == State::Kind::poisoned) trace.usable(state, "");
    const bool has_value = state.kind == State::Kind::value;
    leaves_.push_back(has_value ? std::optional(traits_of(state.contents)) : std::nullopt);
    if (has_value) values.push_back(state.contents);
  }
  for (const staging::Pointer& pointer : layout.pointers) {
    const std::optional<std::size_t> anchor = pointer.rebind != nullptr ? trace.anchor(pointer.target) : std::nullopt;
    if (!anchor) {
      detail::raise(describe(name), " refers to a local or to an object that a tensor chooses, or holds a reference ",
                    "member or smart pointer; use a value, or a plain pointer to an object of the caller's");
    }
    anchors_.push_back(*anchor);
  }
  for (const Layout::View& view : Layout(prototype_.object()).views) {
    texts_.push_back(std::make_shared<const std::string>(view.text));
    view.rebind(const_cast<void*>(view.address), texts_.back()->c_str());
  }
}

void Blueprint::fill(const staging::Object& copy, std::span<Array>& values, std::span<const void* const> anchored,
                     detail::TapeMark mark) const {
  const Layout layout(copy);
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    if (const std::optional<detail::Traits> traits = leaves_[i]) {
      layout.leaves[i].overwrite(std::move(values.front()), *traits, {mark.tape, mark.entry++});
      values = values.subspan(1);
    }
  }
  for (std::size_t i = 0; i < anchors_.size(); ++i) {
    layout.pointers[i].rebind(const_cast<void*>(layout.pointers[i].address), anchored[anchors_[i]]);
  }
}

}  // namespace graph::trace
