#include "trace/caller/held_optionals.h"

#include <cxxabi.h>

#include <exception>
#include <iterator>
#include <memory>
#include <ranges>
#include <utility>

namespace graph::trace {

bool* HeldOptionals::hold(const staging::Optional& optional, void* value) {
  auto before = held_.before_begin();
  while (std::next(before) != held_.end() && std::next(before)->optional.type->size < optional.type->size) ++before;
  Held& held = *held_.insert_after(before, {optional, optional.is_engaged});
  if (!optional.is_engaged) {
    found_empty_.push_back(optional.flag());
    optional.type->take(optional.address, value);
  }
  return &held.has_value;
}

bool HeldOptionals::show_to(staging::Callback<void> host) {
  std::vector<std::pair<Held*, std::unique_ptr<void, void (*)(void*)>>> aside;
  for (Held& held : held_) {
    const staging::Optional::Type& type = *held.optional.type;
    aside.emplace_back(
        &held, std::unique_ptr<void, void (*)(void*)>(held.has_value ? nullptr : type.make_empty(), type.destroy));
  }
  for (const auto& [held, value] : aside) {
    if (held->has_value) continue;
    held->optional.type->take(value.get(), held->optional.address);
    held->optional.type->reset(held->optional.address);
  }
  std::exception_ptr thrown;
  try {
    host();
  } catch (const abi::__forced_unwind&) {
    // A cancelled thread must go on unwinding. The host's optionals stay as they are now.
    held_.clear();
    throw;
  } catch (...) {
    thrown = std::current_exception();
  }
  for (const auto& [held, value] : std::views::reverse(aside)) {
    if (*static_cast<const bool*>(held->optional.flag()) != held->has_value) {
      // The run ends here. Those that are not yet restored stay as the host has left them.
      while (&held_.front() != held) held_.pop_front();
      held_.pop_front();
      return false;
    }
    if (!held->has_value) held->optional.type->take(held->optional.address, value.get());
  }
  if (thrown) std::rethrow_exception(thrown);
  return true;
}

void HeldOptionals::release() {
  for (; !held_.empty(); held_.pop_front()) {
    if (const Held& held = held_.front(); !held.has_value) held.optional.type->reset(held.optional.address);
  }
  found_empty_.clear();
}

}  // namespace graph::trace
