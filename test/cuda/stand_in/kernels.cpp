#include "cuda/stand_in/kernels.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <boost/context/detail/fcontext.hpp>
#include <cstring>
#include <span>

#include "cuda/stand_in/device.h"
#include "cuda/stand_in/memory.h"

namespace stand_in {
namespace {

namespace fibers = boost::context::detail;

constexpr unsigned kWarp = 32, kMostThreads = 4096;
/// Not a round number, so that the stacks' tops fall into different cache sets.
constexpr std::size_t kStackBytes = (std::size_t{256} << 10) + 832;
constexpr std::uint16_t kSeveralThreads = 0xffff;

enum class State : std::uint8_t { ready, at_barrier, at_grid_barrier, at_shuffle, done };

struct Thread {
  fibers::fcontext_t context = nullptr;
  State state = State::done;
  int line = 0;
  unsigned value = 0, lane = 0;
};

/// Time advances at each barrier and each block. Two threads race when they touch a byte at the same time, or from two
/// blocks with no grid barrier between, and one of them writes. So the order in which fibers run does not matter.
struct Machine {
  const KernelLaunch* launch = nullptr;
  const Setter* setter = nullptr;
  Region stacks, image, shared;
  std::array<Thread, kMostThreads> threads;
  Thread* block = nullptr;  ///< The first thread of the one that runs.
  std::uint16_t current = 0;
  fibers::fcontext_t scheduler = nullptr;
  std::uint32_t now = 0, launch_start = 0, block_start = 0;
  const char* fault = nullptr;
};

/// Never destroyed, since a static's destructor may launch a kernel.
Machine* machine = nullptr;

void suspend(State state) {
  machine->block[machine->current].state = state;
  machine->scheduler = fibers::jump_fcontext(machine->scheduler, nullptr).fctx;
}

/// The thread never runs again.
void fail(const char* fault) {
  machine->fault = fault;
  suspend(State::done);
}

void record(History& history, bool writes) {
  const Machine& m = *machine;
  const auto by_other_block = [&](std::uint32_t time) { return time >= m.launch_start && time < m.block_start; };
  if (by_other_block(history.written_at) || (writes && by_other_block(history.read_at))) fail("two blocks race");
  if ((history.written_at == m.now && history.writer != m.current) ||
      (writes && history.read_at == m.now && history.reader != m.current)) {
    fail("two threads of a block race: a barrier is missing");
  }
  if (writes) {
    history.written_at = m.now;
    history.writer = m.current;
  } else if (!by_other_block(history.read_at)) {
    history.reader = history.read_at == m.now && history.reader != m.current ? kSeveralThreads : m.current;
    history.read_at = m.now;
  }
}

void access(const void* address, unsigned long bytes, unsigned long alignment, bool writes) {
  if (machine->stacks.holds(address, bytes) || bytes == 0) return;
  Region* region = machine->shared.holds(address, bytes) ? &machine->shared : nullptr;
  if (region == nullptr && !writes && machine->image.holds(address, bytes)) return;
  if (region == nullptr) region = find_region(address, bytes);
  if (region == nullptr) return fail("a kernel touches memory outside the device's allocations");
  if ((reinterpret_cast<std::uintptr_t>(address) & (alignment - 1)) != 0) return fail("a misaligned access");
  if (region->histories.empty()) region->histories.resize(region->bytes);
  History* first = region->histories.data() + (static_cast<const char*>(address) - region->begin);
  for (unsigned long offset = 0; offset < bytes; offset += alignment >= 4 ? 4 : 1) record(first[offset], writes);
}

void barrier(int line) {
  machine->block[machine->current].line = line;
  suspend(State::at_barrier);
}

void grid_barrier(const unsigned* counter, int line) {
  if (!machine->launch->is_cooperative) fail("a grid barrier in a launch that is not cooperative");
  if (find_region(counter, sizeof *counter) == nullptr || *counter << 1U != 0)
    fail("a grid barrier's counter is not clear");
  machine->block[machine->current].line = line;
  suspend(State::at_grid_barrier);
}

unsigned shuffle(unsigned mask, unsigned value, unsigned lane) {
  if (mask != ~0U) fail("the stand-in shuffles only whole warps");
  Thread& thread = machine->block[machine->current];
  thread.value = value;
  thread.lane = lane % kWarp;
  suspend(State::at_shuffle);
  return thread.value;
}

void set_conditional(unsigned long long handle, unsigned value) {
  if (const char* fault = (*machine->setter)(handle, value)) fail(fault);
}

void start_thread(fibers::transfer_t from) {
  machine->scheduler = from.fctx;
  machine->launch->entry.run(machine->launch->parameter.data());
  suspend(State::done);
}

void require_of_kernel(bool holds, const char* otherwise) { require(holds, otherwise, CUDA_ERROR_LAUNCH_FAILED); }

/// Until each of its threads is at a barrier or done.
void run_warp(std::span<Thread> warp) {
  while (true) {
    for (Thread& thread : warp) {
      machine->current = static_cast<std::uint16_t>(&thread - machine->block);
      machine->launch->module->hooks->thread.x = machine->current;
      thread.context = fibers::jump_fcontext(thread.context, nullptr).fctx;
      require_of_kernel(machine->fault == nullptr, machine->fault);
    }
    const auto shuffling = std::ranges::count(warp, State::at_shuffle, &Thread::state);
    if (shuffling == 0) return;
    require_of_kernel(shuffling == kWarp, "not all of a warp reaches a shuffle");
    std::array<unsigned, kWarp> offered{};
    std::ranges::transform(warp, offered.begin(), &Thread::value);
    for (Thread& thread : warp) thread.value = offered[thread.lane];
  }
}

std::span<Thread> start_threads(std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    machine->threads[i] = {
        fibers::make_fcontext(machine->stacks.begin + (i + 1) * kStackBytes, kStackBytes, start_thread), State::ready};
  }
  return std::span(machine->threads).first(count);
}

bool keep_step(std::span<const Thread> threads) {
  return std::ranges::all_of(threads, [&](const Thread& each) {
    return each.state == threads[0].state && (each.state == State::done || each.line == threads[0].line);
  });
}

/// Until it is done, or at a grid barrier. Its shared memory does not last beyond that.
void run_block(std::span<Thread> threads) {
  machine->block = threads.data();
  machine->block_start = machine->now + 1;
  if (machine->shared.bytes > 0) std::memset(machine->shared.begin, kPoison, machine->shared.bytes);
  machine->shared.histories.clear();
  do {
    ++machine->now;
    for (std::size_t first = 0; first < threads.size(); first += kWarp) {
      run_warp(threads.subspan(first, std::min<std::size_t>(kWarp, threads.size() - first)));
    }
    require_of_kernel(keep_step(threads), "not all of a block reaches a barrier");
  } while (threads[0].state == State::at_barrier);
}

void run_together(const KernelLaunch& launch, Hooks& hooks) {
  require_of_kernel(launch.blocks * launch.threads <= kMostThreads, "the stand-in cannot hold so many threads at once");
  const std::span<Thread> all = start_threads(launch.blocks * launch.threads);
  while (all[0].state != State::done) {
    machine->launch_start = machine->now + 1;
    for (hooks.block.x = 0; hooks.block.x < launch.blocks; ++hooks.block.x)
      run_block(all.subspan(hooks.block.x * launch.threads, launch.threads));
    require_of_kernel(keep_step(all), "not all blocks reach a grid barrier");
  }
}

Region between(char* begin, const char* end) { return {begin, static_cast<std::size_t>(end - begin)}; }

}  // namespace

void run_kernel(const KernelLaunch& launch, const Setter& set) {
  require_of_kernel(launch.module->library != nullptr, "a kernel's module has been unloaded");
  if (controls().instead_of_work != nullptr)
    return controls().instead_of_work(launch.parameter.data(), launch.parameter.size());
  if (machine == nullptr) {
    constexpr std::size_t kBytes = kMostThreads * kStackBytes;
    void* stacks = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(stacks != MAP_FAILED, "the host has no room for the stand-in's threads", CUDA_ERROR_OUT_OF_MEMORY);
    machine = new Machine;
    machine->stacks = {static_cast<char*>(stacks), kBytes};
  }
  Hooks& hooks = *launch.module->hooks;
  hooks.access = access;
  hooks.barrier = barrier;
  hooks.grid_barrier = grid_barrier;
  hooks.shuffle = shuffle;
  hooks.set_conditional = set_conditional;
  hooks.threads = {launch.threads, 1, 1};
  hooks.blocks = {launch.blocks, 1, 1};
  machine->launch = &launch;
  machine->setter = &set;
  machine->fault = nullptr;
  machine->image = between(hooks.image_begin, hooks.image_end);
  machine->shared = between(hooks.shared_begin, hooks.shared_end);
  if (launch.is_cooperative) return run_together(launch, hooks);
  machine->launch_start = machine->now + 1;
  for (hooks.block.x = 0; hooks.block.x < launch.blocks; ++hooks.block.x) run_block(start_threads(launch.threads));
}

void make_cooperative(KernelLaunch& launch) {
  require(!lacks("cooperation"), "no cooperative launches", CUDA_ERROR_NOT_SUPPORTED);
  require(launch.blocks <= static_cast<unsigned>(controls().multiprocessors),
          "a cooperative launch of more blocks than the GPU holds", CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
  launch.is_cooperative = true;
}

}  // namespace stand_in
