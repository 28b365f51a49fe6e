#include "backends/jit/map.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <chrono>
#include <cstring>

#include "backends/jit/executable.h"
#include "backends/jit/lifetime.h"
#include "backends/jit/slot.h"
#include "core/parallel_for.h"
#include "ir/copy.h"
#include "passes/optimise.h"

namespace graph::backends::jit {
namespace {

/// Less work than this is over before a second thread could help.
constexpr double kSecondsWorthSharing = 20e-6;
/// A row that takes less is quicker to compute than to pass through a table.
constexpr double kSecondsWorthLookingUp = 10e-9;
constexpr double kDoubt = 1.02;
/// Fetching an input may take this part of a job's time, at about 10 GB/s, if it fits a second-level cache.
constexpr double kFetchedBytesPerSecond = 1e9;
constexpr std::size_t kMostFetchedBytes = std::size_t{384} << 10, kLineBytes = 64;

/// A piece's only effects are its checks, and a failed one just ends it.
class NoHost final : public Host {
  bool perform(const ir::Node& /*node*/, std::span<const Array> /*values*/, std::span<Array> /*results*/) override {
    return false;
  }
};

struct Job {
  void run(std::int64_t first) {
    const std::int64_t end = std::min(first + length, count);
    const Array from = Array::scalar(first), to = Array::scalar(end);
    llvm::SmallVector<const Array*, 16> inputs{&from, &to};
    for (const Array& each : shared) inputs.push_back(&each);
    llvm::SmallVector<Array, 8> results(tables.size());
    NoHost host;
    if (!piece.run_reading(inputs, results, host)) return fail(first);
    for (const auto [table, rows] : llvm::zip(tables, results)) {
      const std::size_t row = rows.bytes() / static_cast<std::size_t>(rows.shape().front());
      if (row > 0) std::memcpy(static_cast<char*>(table) + first * row, rows.data(), (end - first) * row);
    }
  }

  /// Rows often look up a vector that another core has just written. Reading it in order is far quicker than waiting
  /// for each line in turn.
  void fetch_inputs() const {
    std::size_t left = fetched_bytes;
    for (const Array& each : shared) {
      if (each.bytes() > left) continue;
      left -= each.bytes();
      for (std::size_t at = 0; at < each.bytes(); at += kLineBytes) __builtin_prefetch(each.as<char>() + at, 0, 2);
    }
  }

  void fail(std::int64_t first) {
    for (std::int64_t seen = filled; first < seen && !filled.compare_exchange_weak(seen, first);) {
    }
  }

  const Executable& piece;
  std::int64_t count, length;
  std::span<void* const> tables;
  llvm::SmallVector<Array, 16> shared{};
  std::atomic<std::int64_t> filled{count};
  std::size_t fetched_bytes = 0;
  std::uint64_t number = 0;  ///< Tells it from the jobs before it.
};

void run_pieces(void* context, std::int64_t begin, std::int64_t end) noexcept {
  Job& job = *static_cast<Job*>(context);
  if (thread_local std::uint64_t last = 0; std::exchange(last, job.number) != job.number) job.fetch_inputs();
  for (std::int64_t first = begin * job.length; first < end * job.length && first < job.filled; first += job.length) {
    try {
      job.run(first);
    } catch (const std::exception&) {
      // The loop's own code meets the same error, if it gets that far.
      job.fail(first);
    }
  }
}

std::unique_ptr<Executable> compile_piece(const ir::Graph& callee) {
  const std::vector<ir::Node*>& nodes = callee.body.nodes;
  std::unique_ptr<ir::Graph> graph = ir::extract(std::span(nodes).first(nodes.size() - 1), callee.body.arguments,
                                                 nodes.back()->operands, nodes.back()->location);
  graph->checks_its_sizes = callee.checks_its_sizes;
  passes::optimise(*graph);
  return make_executable(std::move(graph), RunningAhead::never);
}

}  // namespace

void Map::run(const plan::Plan& plan, void* const* values) {
  const auto number = [&](std::size_t position) -> std::int64_t& {
    return *static_cast<std::int64_t*>(values[position]);
  };
  const std::size_t operands = node_.operands.size();
  number(operands) = 0;
  const auto rows = static_cast<double>(number(0));
  const double each = seconds_per_row_.load(std::memory_order_relaxed);
  const bool shares = parallel::thread_count() > 1 && each * rows > kSecondsWorthSharing;
  if (*static_cast<const bool*>(values[2]) && (!shares || each < kSecondsWorthLookingUp)) {
    // Later rows may take longer, so it tries again in a while.
    seconds_per_row_.store(std::min(each * kDoubt, 1.0), std::memory_order_relaxed);
    return;
  }
  std::call_once(compiled_, [&] {
    if (!llvm_is_gone()) piece_ = compile_piece(*node_.callee->body);
  });
  if (!piece_) return;
  Job job{*piece_, number(0), number(1), {values + operands + 1, node_.results.size() - 1}};
  for (std::size_t i = 3; i < operands; ++i) {
    const ir::Value* operand = node_.operands[i];
    job.shared.push_back(plan.in_slot(operand) ? static_cast<Slot*>(values[i])->share()
                                               : Array::borrowing(operand->type.dtype, operand->type.shape, values[i]));
  }
  if (static std::atomic<std::uint64_t> jobs; shares) {
    job.number = ++jobs;
    job.fetched_bytes = std::min(kMostFetchedBytes, static_cast<std::size_t>(each * rows * kFetchedBytesPerSecond));
  }
  const std::int64_t pieces = (job.count + job.length - 1) / job.length;
  const auto start = std::chrono::steady_clock::now();
  shares ? parallel::run_pieces(pieces, run_pieces, &job) : run_pieces(&job, 0, pieces);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  seconds_per_row_.store(taken.count() / rows, std::memory_order_relaxed);
  number(operands) = job.filled;
}

}  // namespace graph::backends::jit
