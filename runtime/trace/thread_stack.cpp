#include "trace/thread_stack.h"

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <new>
#include <utility>

namespace graph::trace {
namespace {

constexpr std::size_t kAmple = std::size_t{4} << 20U, kOwnSize = std::size_t{32} << 20U, kGuardSize = 1U << 16U;

struct Bounds {
  void* lowest = nullptr;
  std::size_t size = 0;
};

Bounds& current_bounds() {
  thread_local Bounds bounds = [] {
    Bounds own;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return own;
    pthread_attr_getstack(&attributes, &own.lowest, &own.size);
    pthread_attr_destroy(&attributes);
    return own;
  }();
  return bounds;
}

struct Task {
  staging::Callback<void> action;
  std::exception_ptr failure{};
};

/// `makecontext` passes no pointers.
thread_local Task* starting = nullptr;

void run_starting_task() {
  Task& task = *starting;
  try {
    task.action();
  } catch (...) {
    task.failure = std::current_exception();
  }
}

void on_own_stack(staging::Callback<void> action) {
  void* memory =
      mmap(nullptr, kOwnSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  const std::shared_ptr<void> mapping(memory, [](void* start) { munmap(start, kOwnSize); });
  mprotect(memory, kGuardSize, PROT_NONE);

  ucontext_t caller, callee;
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = memory, .ss_flags = 0, .ss_size = kOwnSize};
  callee.uc_link = &caller;
  makecontext(&callee, run_starting_task, 0);
  Task task{action};
  starting = &task;
  const Bounds outer = std::exchange(current_bounds(), {memory, kOwnSize});
  swapcontext(&caller, &callee);
  current_bounds() = outer;
  starting = nullptr;
  if (task.failure) std::rethrow_exception(task.failure);
}

}  // namespace

std::size_t stack_left() {
  const Bounds& bounds = current_bounds();
  const std::uintptr_t left =
      reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - reinterpret_cast<std::uintptr_t>(bounds.lowest);
  return left < bounds.size ? left : 0;
}

void with_ample_stack(staging::Callback<void> action) {
  struct NoCancellation {
    NoCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before); }
    NoCancellation(const NoCancellation&) = delete;
    NoCancellation& operator=(const NoCancellation&) = delete;
    ~NoCancellation() { pthread_setcancelstate(before, nullptr); }
    int before = 0;
  } const no_cancellation;
  stack_left() >= kAmple ? action() : on_own_stack(action);
}

}  // namespace graph::trace
