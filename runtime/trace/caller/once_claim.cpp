#include "trace/caller/once_claim.h"

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "core/raise.h"

namespace graph::trace {
namespace {

struct Claims {
  std::mutex mutex;
  std::condition_variable changed;
};

/// Never freed: a graph function may be called from the destructor of any static.
Claims& claims() {
  static auto* const kClaims = new Claims;
  return *kClaims;
}

constinit thread_local char this_thread = 0;  ///< Its address tells threads apart.

}  // namespace

bool is_set(staging::OnceFlag& flag) { return std::atomic_ref(flag.is_set); }

std::optional<OnceClaim> OnceClaim::try_take(staging::OnceFlag& flag, bool calls_host_first) {
  const std::scoped_lock lock(claims().mutex);
  if (is_set(flag) || flag.owner != nullptr) return std::nullopt;
  flag.owner = &this_thread;
  flag.owner_calls_host_first = calls_host_first;
  claims().changed.notify_all();
  return OnceClaim(flag);
}

bool OnceClaim::wait_for(const staging::OnceFlag& flag) {
  std::unique_lock lock(claims().mutex);
  claims().changed.wait(
      lock, [&] { return flag.owner == nullptr || flag.owner == &this_thread || flag.owner_calls_host_first; });
  return flag.owner == nullptr;
}

void OnceClaim::release(bool is_initialised) {
  if (flag_ == nullptr) return;
  const std::scoped_lock lock(claims().mutex);
  std::atomic_ref(flag_->is_set) = is_initialised;
  std::exchange(flag_, nullptr)->owner = nullptr;
  claims().changed.notify_all();
}

}  // namespace graph::trace

namespace graph::staging {

void initialise_once(OnceFlag& flag, Callback<void> initialise) {
  while (!trace::is_set(flag)) {
    if (auto claim = trace::OnceClaim::try_take(flag, /*calls_host_first=*/false)) {
      initialise();
      claim->release(true);
    } else if (!trace::OnceClaim::wait_for(flag)) {
      detail::raise("a static local", trace::kClaimedBeforeHostCall);
    }
  }
}

}  // namespace graph::staging
