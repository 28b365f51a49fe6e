#include "trace/objects/capacities.h"

#include <algorithm>
#include <string>

#include "graph/staging/control.hpp"
#include "trace/caller/idle_walker.h"

namespace graph::trace {
namespace {

using Reserve = void (*)(void* container, std::size_t capacity);

/// Visits each container before its elements.
class Containers final : public IdleWalker {
 public:
  /// The capacity is zero where a copy would have enough.
  using Visit = staging::Callback<void, void*, std::size_t, Reserve>;

  static void each_in(const staging::Object& object, Visit visit) {
    Containers walker(visit);
    object.walk(walker);
  }

 private:
  explicit Containers(Visit visit) : visit_(visit) {}

  bool elements(const staging::Elements& each) override { return !each.are_leaves; }
  void buffer(const staging::Buffer& buffer) override {
    visit_(const_cast<void*>(buffer.container), buffer.capacity, buffer.reserve);
  }
  void text(const void* address, std::string_view text) override {
    const std::size_t capacity = static_cast<const std::string*>(address)->capacity();
    visit_(const_cast<void*>(address), capacity > std::max(text.size(), std::string().capacity()) ? capacity : 0,
           [](void* string, std::size_t wanted) { static_cast<std::string*>(string)->reserve(wanted); });
  }

  Visit visit_;
};

}  // namespace

Capacities::Capacities(const staging::Object& object) {
  Containers::each_in(
      object, [&](void* /*container*/, std::size_t capacity, Reserve /*reserve*/) { capacities_.push_back(capacity); });
  while (!capacities_.empty() && capacities_.back() == 0) capacities_.pop_back();
}

void Capacities::reserve_in(const staging::Object& copy) const {
  if (empty()) return;
  std::size_t position = 0;
  Containers::each_in(copy, [&](void* container, std::size_t /*capacity*/, Reserve reserve) {
    if (position < capacities_.size() && capacities_[position] > 0 && reserve != nullptr)
      reserve(container, capacities_[position]);
    ++position;
  });
}

}  // namespace graph::trace
