#include "backends/cuda/codegen/launches.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace graph::backends::gpu {
namespace {

using Kind = Instruction::Kind;

/// Fewer kernels than this find out for themselves that a branch passed them, sooner than a conditional node would.
constexpr std::size_t kLeastGuardedKernels = 3;

/// The time to compile a kernel grows much faster than its length, so a longer stretch becomes several.
constexpr std::size_t kMostWeight = 1000;

std::size_t weight_of(std::span<const Instruction> code) {
  constexpr std::size_t kPassWeight = 5;
  return code.size() + (kPassWeight - 1) * std::ranges::count(code, Kind::narrow, &Instruction::kind);
}

class Cutter {
 public:
  Cutter(const Listing& listing, bool splits_loops)
      : code_(listing.instructions), splits_loops_(splits_loops), next_label_(listing.label_count) {
    for (std::size_t at = 0; at < code_.size(); ++at) {
      // For a loop's head, that is its end: a jump there passes the rest of the body.
      if (code_[at].kind == Kind::label || code_[at].kind == Kind::loop_end) landings_[code_[at].label] = at;
    }
  }

  /// The instructions from `first` to before `last`, at the position `label`.
  Launches cut(std::size_t first, std::size_t last, int label) {
    Launches launches;
    for (std::size_t start = first;;) {
      const std::size_t end = end_of_block(start, last);
      launches.push_back(block(start, end, label));
      if (end == last) return launches;
      launches.back().next = label = next_label_++;
      start = end;
      if (code_[end].is_launched()) start = add_run(launches, {first, last}, end, label);
      if (starts_split_loop(end)) start = add_loop(launches, end);
    }
  }

 private:
  struct Level {
    std::size_t first, last;
  };

  bool starts_split_loop(std::size_t at) const {
    if (code_[at].kind != Kind::loop_start) return false;
    const auto body = code_.subspan(at, landings_.at(code_[at].label) - at);
    return splits_loops_ || std::ranges::any_of(body, &Instruction::is_launched) || weight_of(body) > kMostWeight;
  }

  std::size_t end_of_block(std::size_t start, std::size_t last) const {
    std::size_t end = start, weight = 0;
    while (end < last && !code_[end].is_launched() && !starts_split_loop(end) && weight < kMostWeight) {
      const std::size_t next = code_[end].kind == Kind::loop_start ? landings_.at(code_[end].label) + 1 : end + 1;
      weight += weight_of(code_.subspan(end, next - end));
      end = next;
    }
    return end;
  }

  Launch block(std::size_t start, std::size_t end, int label) {
    Launch made{.code = code_.subspan(start, end - start), .label = label, .kernel = kernels_++};
    for (const Instruction& each : made.code) {
      if (each.kind == Kind::narrow) made.grid.threads = std::max(made.grid.threads, each.grid.threads);
    }
    return made;
  }

  std::size_t add_loop(Launches& launches, std::size_t start) {
    const int head = code_[start].label;
    const std::size_t end = landings_.at(head);
    launches.back().next = head;
    launches.back().decides = head;
    Launches body = cut(start + 1, end, head);
    body.back().decides = head;
    launches.push_back({.kind = Launch::Kind::loop, .label = head, .body = std::move(body)});
    return end + 1;
  }

  /// Whether a jump at this level passes an instruction, and lands no later than `bound`.
  bool can_be_passed(Level level, std::size_t at, std::size_t bound) const {
    return std::ranges::any_of(code_.subspan(level.first, at - level.first), [&](const Instruction& each) {
      return each.kind == Kind::jump && each.label >= 0 && landings_.at(each.label) > at &&
             landings_.at(each.label) <= bound;
    });
  }

  /// Consecutive launched instructions, which all run at one position.
  std::size_t add_run(Launches& launches, Level level, std::size_t start, int label) {
    Launches run;
    std::size_t end = start;
    for (; code_[end].is_launched(); ++end) {
      Launch& made = run.emplace_back(Launch{.code = code_.subspan(end, 1), .label = label, .grid = code_[end].grid});
      made.kind = code_[end].kind == Kind::product ? Launch::Kind::product : Launch::Kind::pause;
      if (code_[end].kind != Kind::wide) continue;
      made.kind = Launch::Kind::wide;
      made.kernel = kernels_++;
    }
    const auto has = [&](Launch::Kind kind) { return std::ranges::find(run, kind, &Launch::kind) != run.end(); };
    // cuBLAS does not look at the position. After a failure it may run, since nothing reads the arena any more.
    const bool is_guarded = has(Launch::Kind::pause) ||
                            (has(Launch::Kind::product) && can_be_passed(level, start, code_.size())) ||
                            (run.size() >= kLeastGuardedKernels && can_be_passed(level, start, level.last));
    if (is_guarded) {
      launches.back().decides = label;
      launches.push_back({.kind = Launch::Kind::when, .label = label, .body = std::move(run)});
    } else {
      launches.insert(launches.end(), run.begin(), run.end());
    }
    return end;
  }

  std::span<const Instruction> code_;
  bool splits_loops_;
  int next_label_;
  std::size_t kernels_ = 0;
  std::map<int, std::size_t> landings_;
};

}  // namespace

Launches cut_into_launches(const Listing& listing, bool splits_loops) {
  // No kernel before the first could have set a position, so it starts at none.
  return Cutter(listing, splits_loops).cut(0, listing.instructions.size(), kUnreachable);
}

}  // namespace graph::backends::gpu
