#include "call/cache.h"

#include <algorithm>
#include <atomic>
#include <iostream>
#include <utility>

#include "call/capture.h"
#include "call/log.h"
#include "call/report.h"
#include "core/fork_delay.h"
#include "core/raise.h"
#include "operands/interceptor.h"
#include "profile/profiled_call.h"
#include "trace/specialisations.h"
#include "trace/thread_stack.h"

namespace graph::staging {

using trace::Signature;
using trace::TracedCall;

namespace {

/// Then tracing again would leave the same sizes open.
bool is_open_on_request(const TracedCall& call) {
  return std::ranges::any_of(call.open_sizes, &trace::OpenSize::is_asked_for);
}

}  // namespace

Function::Cache& Function::cache() {
  const std::atomic_ref<Cache*> shared(cache_);
  Cache* cache = shared.load(std::memory_order_acquire);
  if (cache != nullptr) return *cache;
  // Never freed: a graph function may be called from the destructor of any static.
  auto made = std::make_unique<Cache>(definition);
  if (!shared.compare_exchange_strong(cache, made.get(), std::memory_order_acq_rel)) return *cache;
  trace::add_to_report(*made);
  return *made.release();
}

const Shortcut* Function::shortcut(std::initializer_list<Root> arguments) {
  Cache* cache = std::atomic_ref(cache_).load(std::memory_order_acquire);
  if (cache == nullptr || trace::capture != nullptr || ops::interceptor != nullptr || detail::devices_in_use()) {
    return nullptr;
  }
  return cache->find_direct(arguments);
}

Function::Cache::Cache(const Definition& function)
    : function_(function), name_(function.name), counts_calls_(trace::is_reporting()) {}

[[gnu::always_inline]] inline const trace::DirectCall* Function::Cache::find_direct(std::span<const Root> arguments) {
  const TracedCall* published = published_.load(std::memory_order_acquire);
  if (published == nullptr || !published->direct || !published->flat || !published->flat->match(arguments)) {
    return nullptr;
  }
  count_call();
  return &*published->direct;
}

std::shared_ptr<const TracedCall> Function::Cache::find(std::span<const Root> arguments, Signature& signature,
                                                        bool open) {
  for (auto traced = traces_.begin(); traced != traces_.end(); ++traced) {
    if ((*traced)->open_sizes.empty() == open || !(*traced)->serves(arguments, signature)) continue;
    std::rotate(traces_.begin(), traced, traced + 1);
    publish_front();
    return traces_.front();
  }
  return nullptr;
}

void Function::Cache::publish_front() {
  const std::shared_ptr<const TracedCall>& call = traces_.front();
  const auto is_resident = [&] { return std::ranges::find(residents_, call) != residents_.end(); };
  if (call->open_sizes.empty() && residents_.size() < kMaxResidents && !is_resident()) residents_.push_back(call);
  is_list_step_.store(call->is_list_step, std::memory_order_relaxed);
  published_.store(is_resident() ? call.get() : nullptr, std::memory_order_release);
}

const TracedCall& Function::Cache::find_or_trace(std::span<const Root> arguments, const trace::Twin& twin,
                                                 Signature& signature, std::shared_ptr<const TracedCall>& owner) {
  count_call();
  const TracedCall* published = published_.load(std::memory_order_acquire);
  if (published != nullptr && published->serves(arguments, signature)) return *published;
  return *(owner = search_or_trace(arguments, twin, signature));
}

std::shared_ptr<const TracedCall> Function::Cache::search_or_trace(std::span<const Root> arguments, trace::Twin twin,
                                                                   Signature& signature) {
  const parallel::ForkDelay delay;
  std::unique_lock lock(mutex_);
  if (auto found = find(arguments, signature, /*open=*/false)) return found;
  bool repeats = false;
  if (auto found = find(arguments, signature, /*open=*/true)) {
    repeats = !is_open_on_request(*found) && repeats_.count(found->footprint, signature);
    if (!repeats) return found;
    signature.clear();
  }
  lock.unlock();

  const std::scoped_lock only_tracer(tracing_);
  lock.lock();
  if (auto found = find(arguments, signature, /*open=*/false)) return found;
  if (auto found = repeats ? nullptr : find(arguments, signature, /*open=*/true)) return found;
  const std::shared_ptr<const TracedCall> latest = traces_.empty() || repeats ? nullptr : traces_.front();
  trace::Specialisations specialisations;
  specialisations.fixed_sizes = fixed_sizes_;
  specialisations.fallbacks.earlier_traces = statistics_.traces;
  specialisations.bounds = bounds_;
  specialisations.bounds.start_trace();
  for (std::size_t i = 0; i < traces_.size() && !repeats; ++i) specialisations.history.add(traces_[i]->footprint);
  lock.unlock();

  trace::Mismatch mismatch{"", attempts_ == 0 ? "first call" : "the last one failed"};
  if (repeats) mismatch.how = "these sizes keep coming, and get code of their own";
  if (latest) mismatch = trace::find_mismatch(*latest, arguments, specialisations.history);
  trace::log_trace(function_, ++attempts_, mismatch.how);
  const auto began = profile::Clock::now();
  std::shared_ptr<const TracedCall> call;
  trace::with_ample_stack(
      [&] { call = trace::trace_call(function_, arguments, twin, signature, specialisations, backend_); });
  if (Visit::ProfiledCall* profiled = Visit::ProfiledCall::of(function_))
    profiled->note_trace(mismatch.root, mismatch.how, began);
  fixed_sizes_ = std::move(specialisations.fixed_sizes);
  bounds_ = std::move(specialisations.bounds);
  if (latest && mismatches_.size() + 1 < kTracesBeforeWarning) {
    mismatches_.push_back(mismatch);
    if (mismatches_.size() + 1 == kTracesBeforeWarning) warn_of_retracing();
  }

  lock.lock();
  ++statistics_.traces;
  statistics_.nodes = std::max<std::uint64_t>(statistics_.nodes, call->nodes);
  statistics_.backend = call->backend;
  if (traces_.size() == kCapacity) traces_.pop_back();
  traces_.insert(traces_.begin(), call);
  publish_front();
  return call;
}

void Function::Cache::warn_of_retracing() const {
  const auto times = [this](const trace::Mismatch& mismatch) {
    return std::ranges::count(mismatches_, mismatch.root, &trace::Mismatch::root);
  };
  const trace::Mismatch& usual = *std::ranges::max_element(mismatches_, {}, times);
  std::cerr << detail::concatenate(function_.file, ':', function_.line, ": warning: ", name_, " has been traced ",
                                   kTracesBeforeWarning, " times",
                                   usual.root.empty() ? "" : ", and '" + usual.root + "' keeps changing", ": ",
                                   usual.how, usual.is_of_value ? "; pass it as a tensor if you can\n" : "\n");
}

Function::Cache::Statistics Function::Cache::statistics() const {
  const std::scoped_lock lock(mutex_);
  Statistics all = statistics_;
  all.calls = calls_;
  if (!traces_.empty()) all.route = traces_.front()->executable->route();
  return all;
}

}  // namespace graph::staging
