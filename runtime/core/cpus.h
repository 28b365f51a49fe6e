#pragma once

#include <filesystem>
#include <optional>

namespace graph::parallel {

/// The CPUs' worth of time, rounded up, that the tightest of a process's control groups allows it. `membership` is a
/// file like `/proc/self/cgroup`, and `mount` a folder like `/sys/fs/cgroup`, of version 1 or 2.
std::optional<int> cpu_quota(const std::filesystem::path& membership, const std::filesystem::path& mount);

/// How many threads this process can keep running, by its affinity and its quota.
int available_cpus();

}  // namespace graph::parallel
