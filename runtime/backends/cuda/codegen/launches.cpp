#include "backends/cuda/codegen/launches.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "backends/cuda/codegen/text.h"

namespace graph::backends::gpu {
namespace {

using Kind = Instruction::Kind;

/// Fewer kernels than this find out for themselves that a branch passed them, sooner than a conditional node would.
constexpr std::size_t kLeastGuardedKernels = 3;

/// The time to compile a kernel grows much faster than its length, so a longer stretch becomes several.
constexpr std::size_t kMostWeight = 1000;

std::size_t weight_of(std::span<const Instruction> code) {
  constexpr std::size_t kPassWeight = 5;
  const auto is_pass = [](const Instruction& each) { return each.kind == Kind::narrow || each.kind == Kind::wide; };
  return code.size() + (kPassWeight - 1) * std::ranges::count_if(code, is_pass);
}

bool has(std::span<const Instruction> code, Kind kind) {
  return std::ranges::find(code, kind, &Instruction::kind) != code.end();
}

class Cutter {
 public:
  Cutter(const Listing& listing, Cutting cutting)
      : code_(listing.instructions), cutting_(cutting), next_label_(listing.label_count) {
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
      if (is_launched(code_[end])) start = add_run(launches, {first, last}, end, label);
      if (starts_split_loop(end)) start = add_loop(launches, end);
    }
  }

 private:
  struct Level {
    std::size_t first, last;
  };

  bool is_launched(const Instruction& each) const {
    return each.is_launched() && !(cutting_.cooperates && each.kind == Kind::wide);
  }

  /// One instruction, or the whole of a loop.
  std::span<const Instruction> item_at(std::size_t at) const {
    return code_.subspan(at, code_[at].kind == Kind::loop_start ? landings_.at(code_[at].label) + 1 - at : 1);
  }

  /// A loop whose work one block does. In a cooperative kernel each of its trips would wait for the whole GPU.
  bool has_narrow_loop(std::span<const Instruction> code) const {
    return std::ranges::any_of(code, [&](const Instruction& each) {
      const auto item = item_at(static_cast<std::size_t>(&each - code_.data()));
      return each.kind == Kind::loop_start && has(item, Kind::narrow) && !has(item, Kind::wide);
    });
  }

  bool starts_split_loop(std::size_t at) const {
    if (code_[at].kind != Kind::loop_start) return false;
    const auto body = item_at(at);
    return cutting_.splits_loops || weight_of(body) > kMostWeight ||
           std::ranges::any_of(body, [&](const Instruction& each) { return is_launched(each); }) ||
           (has(body, Kind::wide) && has_narrow_loop(body));
  }

  std::size_t end_of_block(std::size_t start, std::size_t last) const {
    std::size_t end = start, weight = 0;
    bool is_wide = false, loops_narrowly = false;
    while (end < last && !is_launched(code_[end]) && !starts_split_loop(end) && weight < kMostWeight) {
      const auto item = item_at(end);
      is_wide = is_wide || has(item, Kind::wide);
      loops_narrowly = loops_narrowly || has_narrow_loop(item);
      if (is_wide && loops_narrowly) break;
      weight += weight_of(item);
      end += item.size();
    }
    return end;
  }

  /// Wide work between two products needs no control flow around it, and so no cooperative kernel.
  std::size_t end_of_run(std::size_t start) const {
    std::size_t end = start;
    for (std::size_t at = start; code_[at].is_launched(); ++at) {
      if (is_launched(code_[at])) end = at + 1;
    }
    return end;
  }

  Launch block(std::size_t start, std::size_t end, int label) {
    Launch made{.code = code_.subspan(start, end - start), .label = label, .kernel = kernels_++};
    for (const Instruction& each : made.code) {
      if (each.kind == Kind::narrow) made.grid.threads = std::max(made.grid.threads, each.grid.threads);
      if (each.kind == Kind::wide) made.grid.blocks = std::max(made.grid.blocks, each.grid.blocks);
    }
    if (has(made.code, Kind::wide)) made.grid = {made.grid.blocks, kBlockThreads, true};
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
    for (const std::size_t stop = end_of_run(start); end < stop; ++end) {
      Launch& made = run.emplace_back(Launch{.code = code_.subspan(end, 1), .label = label, .grid = code_[end].grid});
      made.kind = code_[end].kind == Kind::product ? Launch::Kind::product : Launch::Kind::pause;
      if (code_[end].kind != Kind::wide) continue;
      made.kind = Launch::Kind::wide;
      made.kernel = kernels_++;
    }
    const auto runs = [&](Launch::Kind kind) { return std::ranges::find(run, kind, &Launch::kind) != run.end(); };
    // cuBLAS does not look at the position. After a failure it may run, since nothing reads the arena any more.
    const bool is_guarded = runs(Launch::Kind::pause) ||
                            (runs(Launch::Kind::product) && can_be_passed(level, start, code_.size())) ||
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
  Cutting cutting_;
  int next_label_;
  std::size_t kernels_ = 0;
  std::map<int, std::size_t> landings_;
};

}  // namespace

Launches cut_into_launches(const Listing& listing, Cutting cutting) {
  // No kernel before the first could have set a position, so it starts at none.
  return Cutter(listing, cutting).cut(0, listing.instructions.size(), kUnreachable);
}

std::string to_text(const Launches& launches, int depth) {
  std::string lines;
  const std::string margin(2 * static_cast<std::size_t>(depth), ' ');
  for (const Launch& each : launches) {
    if (each.is_conditional()) {
      lines += text(margin, each.kind == Launch::Kind::loop ? "while" : "if", " {\n", to_text(each.body, depth + 1),
                    margin, "}\n");
    } else if (each.kind == Launch::Kind::product) {
      const Product& product = each.code[0].product.product;
      lines += text(margin, "cublas: ", product.batch, " of ", dtype_name(product.dtype), '[', product.rows, ", ",
                    product.depth, "] by [", product.depth, ", ", product.columns, "]\n");
    } else if (each.kind == Launch::Kind::pause) {
      lines += margin + "host\n";
    } else {
      lines += text(margin, each.grid.is_cooperative ? "cooperative kernel: " : "kernel: ", each.grid.blocks,
                    " blocks of ", each.grid.threads, '\n');
    }
    for (const Instruction& pass : each.code) {
      if (pass.kind != Kind::wide) continue;
      lines += text(margin, "  pass: ", pass.points, " elements, for up to ", pass.grid.blocks, " blocks\n");
    }
  }
  return lines;
}

}  // namespace graph::backends::gpu
