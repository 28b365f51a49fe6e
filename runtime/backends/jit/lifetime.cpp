#include "backends/jit/lifetime.h"

#include <cxxabi.h>

#include <atomic>
#include <mutex>
#include <new>

namespace graph::backends::jit {
namespace {

std::atomic<bool> is_gone;
thread_local bool is_withdrawing = false;

void note_exit(void* /*unused*/) {
  if (!is_withdrawing) is_gone = true;
}

}  // namespace

// Exit handlers run latest first, so this one must be later than all of LLVM's. Unlike `atexit`, the C++ ABI's
// functions can withdraw the one before, which keeps the list from growing with each graph.
void watch_llvm_statics() {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  void* const owner = &is_gone;
  is_withdrawing = true;
  abi::__cxa_finalize(owner);
  is_withdrawing = false;
  if (abi::__cxa_atexit(note_exit, nullptr, owner) != 0) throw std::bad_alloc();
}

bool llvm_is_gone() { return is_gone; }

}  // namespace graph::backends::jit
