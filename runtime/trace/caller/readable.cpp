#include "trace/caller/readable.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstring>

namespace graph::trace {
namespace {

/// No page is smaller.
constexpr std::uintptr_t kPage = 4096;

std::uintptr_t offset_in_page(const void* address) { return reinterpret_cast<std::uintptr_t>(address) % kPage; }

}  // namespace

bool is_readable(const void* address) {
  const char* page = static_cast<const char*>(address) - offset_in_page(address);
  const int before = errno;
  // The kernel reads the set of signals before it rejects what to do with them.
  constexpr int kNoAction = -1, kSetBytes = 8;
  const bool faults =
      page == nullptr || (syscall(SYS_rt_sigprocmask, kNoAction, page, nullptr, kSetBytes) != 0 && errno == EFAULT);
  errno = before;
  return !faults;
}

bool is_next_readable(const void* address) { return offset_in_page(address) != 0 || is_readable(address); }

std::size_t readable_text(const char* text) {
  std::size_t size = 0;
  while (is_readable(text + size)) {
    const std::size_t left = kPage - offset_in_page(text + size), length = strnlen(text + size, left);
    if (length < left) return size + length + 1;
    size += left;
  }
  return size;
}

}  // namespace graph::trace
