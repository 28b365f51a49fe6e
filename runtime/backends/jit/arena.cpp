#include "backends/jit/arena.h"

#include <cstdint>
#include <string>
#include <utility>

#include "graph/error.hpp"

namespace graph::backends::jit {
namespace {

constexpr std::size_t kMaxKeptBytes = std::size_t{256} << 20;

/// Graphs may still run after a thread's objects are gone, from the destructors of static ones.
thread_local constinit bool thread_is_ending = false;

struct Spare {
  Spare() = default;
  Spare(const Spare&) = delete;
  Spare& operator=(const Spare&) = delete;
  ~Spare() { thread_is_ending = true; }

  detail::Array memory;
};

thread_local Spare spare;

}  // namespace

Arena::Arena(std::size_t bytes) {
  if (!thread_is_ending) memory_ = std::move(spare.memory);
  if (!memory_ || memory_.bytes() < bytes) {
    memory_ = {};
    try {
      memory_ = detail::Array(u8, {bytes});
    } catch (const Error&) {
      throw Error("out of memory for the " + std::to_string(bytes) + " bytes of a graph's intermediate tensors");
    }
  }
  data_ = memory_.mutable_data();
}

Arena::~Arena() {
  if (data_ != nullptr && !thread_is_ending && memory_.bytes() <= kMaxKeptBytes) spare.memory = std::move(memory_);
}

}  // namespace graph::backends::jit
