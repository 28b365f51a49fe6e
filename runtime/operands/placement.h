// Which device a value is on. The rules are the same for eager and staged values, so a trace decides as eager code
// does.
#pragma once

#include <algorithm>
#include <atomic>
#include <span>

#include "graph/detail/contents.hpp"

namespace graph::detail {

extern constinit std::atomic<bool> has_left_cpu;

/// False until the program first asks for another device. So far every home is `own`, and nothing here is needed.
inline bool devices_in_use() { return has_left_cpu.load(std::memory_order_relaxed); }

/// What `GRAPH_DEVICE` names. Throws for an unknown name.
Device default_device();

/// Never `own`.
Home home_of(const Contents& x);
Device device_of(Home home);

constexpr bool is_firm(Home home) { return home >= Home::cpu; }
constexpr bool clash(Home a, Home b) { return is_firm(a) && is_firm(b) && a != b; }
/// Where an op on both runs.
constexpr Home meet(Home a, Home b) { return std::max(a, b); }
Home meet(std::span<const Contents> operands);

/// The one home that a tensor with these contents has: a scalar follows others, and anything else stays where it is.
Home settled_home(const Contents& x);
/// Moves known elements to the memory of their settled home. A scalar may stay on the host, which hands it to kernels.
void move_home(Contents& x);

/// Replaces a device's arrays by copies on the host.
void fetch_all(std::span<Array> arrays);

/// `x`, placed as `model` is.
inline Contents beside(Contents x, const Contents& model) {
  if (devices_in_use()) x.home = home_of(model);
  return x;
}

/// Throws when the device cannot be used.
Contents moved_to(Contents x, Device device);

}  // namespace graph::detail
