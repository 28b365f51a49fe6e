#include "trace/cache.h"

#include <algorithm>
#include <iostream>

#include "tensor/raise.h"
#include "trace/report.h"

namespace graph::staging {
namespace {

using trace::Signature;
using trace::TracedCall;

/// `signature` holds the arguments, and gains the globals that the trace reached.
bool serves(const TracedCall& call, Signature& signature) {
  if (!std::ranges::equal(std::span(call.key).first(call.argument_key_size), signature.key())) return false;
  for (const Root& global : call.globals) signature.add(global.object);
  return std::ranges::equal(call.key, signature.key()) && !call.guards.violation(signature.leaves());
}

/// Says which argument or global keeps an earlier trace from serving this call.
std::string difference(const TracedCall& earlier, std::span<const Root> arguments) {
  std::vector<Root> roots(arguments.begin(), arguments.end());
  roots.insert(roots.end(), earlier.globals.begin(), earlier.globals.end());
  Signature signature;
  std::vector<const char*> root_of_leaf;
  for (const Root& root : roots) {
    signature.add(root.object);
    root_of_leaf.resize(signature.leaves().size(), root.name);
    if (std::ranges::mismatch(signature.key(), earlier.key).in1 != signature.key().end()) {
      return detail::concatenate("the dtype, shape or structure of '", root.name, "' keeps changing");
    }
  }
  const std::optional<std::size_t> leaf = earlier.guards.violation(signature.leaves());
  return detail::concatenate("the value of '", leaf ? root_of_leaf[*leaf] : "?",
                             "' keeps changing, and the host needs it; pass it as a tensor if you can");
}

}  // namespace

Function::Cache& Function::cache() {
  Cache* cache = cache_.load(std::memory_order_acquire);
  if (cache != nullptr) return *cache;
  // Never freed: a graph function may be called from the destructor of any static.
  auto made = std::make_unique<Cache>(definition);
  if (!cache_.compare_exchange_strong(cache, made.get(), std::memory_order_acq_rel)) return *cache;
  trace::add_to_report(*made);
  return *made.release();
}

std::shared_ptr<const TracedCall> Function::Cache::find(Signature& signature) {
  const Signature::Mark arguments = signature.mark();
  for (auto call = traces_.begin(); call != traces_.end(); ++call) {
    if (serves(**call, signature)) {
      std::rotate(traces_.begin(), call, call + 1);
      return traces_.front();
    }
    signature.truncate(arguments);
  }
  return nullptr;
}

std::shared_ptr<const TracedCall> Function::Cache::find_or_trace(std::span<const Root> arguments, trace::Twin twin,
                                                                 Signature& signature) {
  for (const Root& argument : arguments) signature.add(argument.object);
  std::unique_lock lock(mutex_);
  ++statistics_.calls;
  if (auto found = find(signature)) return found;
  lock.unlock();

  const std::scoped_lock only_tracer(tracing_);
  lock.lock();
  if (auto found = find(signature)) return found;
  lock.unlock();
  backends::Backend& backend = backend_ != nullptr ? *backend_ : backends::default_backend();
  std::shared_ptr<const TracedCall> call = trace::trace_call(function_, arguments, twin, signature, backend);

  lock.lock();
  if (++statistics_.traces == kTracesBeforeWarning) warn_of_retracing(arguments);
  statistics_.nodes = std::max<std::uint64_t>(statistics_.nodes, call->nodes);
  statistics_.backend = backend.name();
  if (traces_.size() == kCapacity) traces_.pop_back();
  traces_.insert(traces_.begin(), call);
  return call;
}

void Function::Cache::warn_of_retracing(std::span<const Root> arguments) const {
  std::cerr << detail::concatenate(function_.file, ':', function_.line, ": warning: ", name_, " has been traced ",
                                   kTracesBeforeWarning, " times: ", difference(*traces_.front(), arguments), '\n');
}

Function::Cache::Statistics Function::Cache::statistics() const {
  const std::scoped_lock lock(mutex_);
  return statistics_;
}

}  // namespace graph::staging
