#include "core/cpus.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>

#include "core/launcher.h"

namespace graph::parallel {
namespace {

namespace fs = std::filesystem;

/// No limit is written as `max` or as -1.
std::optional<int> quota_in(const fs::path& group) {
  double allowed = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> allowed >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> allowed;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (allowed <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min<double>(std::ceil(allowed / period), CPU_SETSIZE));
}

int cpus_of(pid_t process) {
  cpu_set_t allowed;
  return sched_getaffinity(process, sizeof allowed, &allowed) == 0
             ? CPU_COUNT(&allowed)
             : static_cast<int>(std::thread::hardware_concurrency());
}

}  // namespace

std::optional<int> cpu_quota(const fs::path& membership, const fs::path& mount) {
  std::optional<int> tightest;
  std::ifstream lines(membership);
  for (std::string id, controllers, path;
       getline(lines, id, ':') && getline(lines, controllers, ':') && getline(lines, path);) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos) continue;
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      const std::optional<int> quota = quota_in(mount / controllers / group);
      if (quota && (!tightest || *quota < *tightest)) tightest = quota;
      if (group.empty()) break;
    }
  }
  return tightest;
}

int available_cpus() {
  const int own = cpus_of(getpid());
  const std::optional<detail::Launch> job = detail::launch();
  // The ranks of a job divide the CPUs of their launcher, which may also have bound each to some.
  const int all = job ? std::max(own, cpus_of(getppid())) : own;
  const int usable = std::min(all, cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup").value_or(all));
  return std::max(1, std::min(own, usable / (job ? std::max(job->size_on_machine, 1) : 1)));
}

}  // namespace graph::parallel
