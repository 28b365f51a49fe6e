#include "trace/objects/locals.h"

#include <link.h>

#include <algorithm>
#include <iterator>
#include <ranges>
#include <span>

#include "trace/caller/extent_map.h"
#include "trace/trace.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] void* __asan_get_current_fake_stack();
extern "C" [[gnu::weak]] void* __asan_addr_is_in_fake_stack(void* stack, void* address, void** begin, void** end);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace graph::trace {

bool Locals::is_on_stack(const void* address) const {
  return number_of(address) >= number_of(__builtin_frame_address(0)) && number_of(address) < trace_.calls.first_frame;
}

bool Locals::contain(const void* address) { return is_on_stack(address) || hold(address); }

bool Locals::hold(const void* address) {
  const auto later = buffers_.upper_bound(number_of(address));
  if (later != buffers_.begin() && number_of(address) < std::prev(later)->second) return true;
  return std::ranges::any_of(std::views::reverse(trace_.locals), [&](const LocalRecord& holder) {
    const staging::Object& local = holder.held.object;
    return number_of(address) - number_of(local.address) < local.size || add_buffers(local, address);
  });
}

void Locals::add(const staging::Object& object) {
  if (contain(object.address)) return;
  buffers_[number_of(object.address)] = number_of(object.address) + object.size;
  add_buffers(object, nullptr);
}

bool Locals::add_buffers(const staging::Object& object, const void* address) {
  struct Sink {
    void word(std::uint64_t /*value*/) {}
    void list(const TensorList& /*list*/) {}
    void field(const char* /*name*/) {}
    static bool goes_on() { return true; }
    void extent(const FoundExtent& each) {
      if (each.kind != FoundExtent::Kind::owned && each.kind != FoundExtent::Kind::owned_text) return;
      buffers[number_of(each.start)] = number_of(each.start) + each.size;
      is_found = is_found || address - number_of(each.start) < each.size;
    }

    std::map<std::uintptr_t, std::uintptr_t>& buffers;
    std::uintptr_t address;
    bool is_found = false;
  } sink{buffers_, number_of(address)};
  StructureReader reader(sink, Depth::whole);
  object.walk(reader);
  return sink.is_found;
}

bool is_in_sanitizer_frame(const void* address) {
  return __asan_get_current_fake_stack != nullptr &&
         __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), const_cast<void*>(address), nullptr, nullptr) !=
             nullptr;
}

bool is_read_only(const void* address) {
  const auto has_it = [](dl_phdr_info* object, std::size_t /*size*/, void* sought) -> int {
    return std::ranges::any_of(std::span(object->dlpi_phdr, object->dlpi_phnum), [&](const ElfW(Phdr) & segment) {
      const bool is_constant =
          segment.p_type == PT_GNU_RELRO || (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0);
      return is_constant && number_of(sought) - (object->dlpi_addr + segment.p_vaddr) < segment.p_memsz;
    });
  };
  return dl_iterate_phdr(has_it, const_cast<void*>(address)) != 0;
}

}  // namespace graph::trace
