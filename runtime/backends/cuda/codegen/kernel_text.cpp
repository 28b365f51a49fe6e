#include "backends/cuda/codegen/kernel_text.h"

#include <map>
#include <set>

#include "backends/cuda/codegen/barriers.h"
#include "backends/cuda/codegen/text.h"

namespace graph::backends::gpu {
namespace {

using Kind = Instruction::Kind;

/// A block may declare 48 KB.
constexpr std::size_t kMostSharedBytes = std::size_t{40} << 10;

constexpr const char* kBlockBarrier = "__syncthreads();\n";

Footprint variables_of(const Launch& launch) {
  Footprint all;
  for (const Instruction& each : launch.code) {
    all.used.insert(each.footprint.used.begin(), each.footprint.used.end());
    all.assigned.insert(each.footprint.assigned.begin(), each.footprint.assigned.end());
  }
  return all;
}

class Writer {
 public:
  Writer(const Launches& launches, Places& places, bool tells_host, bool serves_many_sizes)
      : launches_(launches),
        places_(places),
        tells_host_(tells_host),
        serves_many_sizes_(serves_many_sizes),
        is_alone_(launches.size() == 1) {
    if (!is_alone_) position_ = text("*(int*)(arena + ", places.add_to_arena(sizeof(int)).begin, ')');
    for_each_launch(launches, [&](const Launch& launch) {
      if (launch.grid.is_cooperative && grid_barrier_.empty())
        grid_barrier_ = text("grid_barrier((u32*)(arena + ", places.add_to_arena(sizeof(int)).begin, "));\n");
      for (const std::size_t variable : variables_of(launch).used) ++users_[variable];
      const std::set<int> own = labels_in(launch);
      for (const Instruction& each : launch.code) {
        if (each.kind == Kind::jump && !own.contains(each.label)) far_targets_.insert(each.label);
      }
    });
  }

  KernelText write() && {
    std::string kernels;
    for_each_launch(launches_, [&](const Launch& launch) {
      if (launch.kind != Launch::Kind::block && launch.kind != Launch::Kind::wide) return;
      kernels += text("extern \"C\" __global__ void __launch_bounds__(",
                      serves_many_sizes_ ? kBlockThreads : launch.grid.threads, ") ", kernel_name(launch.kernel),
                      "(Frame frame) {\nchar* const arena = arena_of(frame);\nconst Team team = whole_grid(",
                      launch.grid.is_cooperative ? "gridDim.x" : text(launch.grid.blocks), ", ", launch.grid.threads,
                      ");\n", launch.kind == Launch::Kind::wide ? wide_body(launch) : block_body(launch), "}\n\n");
    });
    const std::size_t bytes = places_.arena_bytes();
    const bool is_shared = is_alone_ && grid_barrier_.empty() && bytes > 0 && bytes <= kMostSharedBytes;
    const std::string arena = is_shared ? text("__shared__ __align__(16) char room[",
                                               serves_many_sizes_ ? kMostSharedBytes : bytes, "];\nreturn room;\n")
                                        : "return frame.arena;\n";
    return {text("namespace graph::backends::gpu {\n#define kScratch ", places_.scratch_offset(),
                 "\n__forceinline__ char* arena_of(const Frame& frame) {\n", arena, "}\n\n", kernels, "}\n"),
            is_shared ? 0 : bytes};
  }

 private:
  static std::set<int> labels_in(const Launch& launch) {
    std::set<int> labels;
    for (const Instruction& each : launch.code) {
      if (each.kind == Kind::label || each.kind == Kind::loop_start) labels.insert(each.label);
    }
    return labels;
  }

  /// A variable that only one kernel touches is assigned there before it is used, on every launch.
  bool is_kept(std::size_t variable) const { return users_.at(variable) > 1; }

  std::string declarations(const Launch& launch) const {
    std::string source;
    for (const std::size_t variable : variables_of(launch).used) source += places_.declaration(variable);
    return source;
  }

  std::string loads(const Launch& launch) {
    std::string source;
    for (const std::size_t variable : variables_of(launch).used) {
      if (is_kept(variable)) source += places_.load_from_home(variable);
    }
    return source;
  }

  std::string wide_body(const Launch& launch) {
    return text("if (", position_, " != ", launch.label, ") return;\n", declarations(launch), loads(launch),
                launch.code[0].text);
  }

  std::string decision(const Launch& launch) const {
    if (!launch.decides || tells_host_) return "";
    return text("cudaGraphSetConditional(frame.condition, position == ", *launch.decides, ");\n");
  }

  /// Goes to the instruction at the run's position, or returns if that is in another kernel.
  std::string entrance(const Launch& launch) {
    std::string is_elsewhere = text("position != ", launch.label), jumps;
    for (const int label : labels_in(launch)) {
      if (!far_targets_.contains(label)) continue;
      is_elsewhere += text(" && position != ", label);
      jumps += text("if (position == ", label, ") goto L", label, ";\n");
    }
    return text("position = ", position_, ";\nif (", is_elsewhere, ") {\nif (team.first == 0) {\n", decision(launch),
                "}\nreturn;\n}\n", loads(launch), barrier_for_all(launch), jumps);
  }

  std::string barrier_for_all(const Launch& launch) const {
    return launch.grid.is_cooperative ? grid_barrier_ : kBlockBarrier;
  }

  std::string instructions(const Launch& launch) const {
    const std::set<int> own = labels_in(launch);
    Barriers barriers(launch.grid.is_cooperative);
    std::string source;
    for (const Instruction& each : launch.code) {
      if (each.kind == Kind::loop_end) continue;
      if (const Barrier needed = barriers.needed_before(each); needed != Barrier::none)
        source += needed == Barrier::all ? barrier_for_all(launch) : kBlockBarrier;
      if (each.kind == Kind::jump) {
        if (!each.text.empty()) source += text("if (", each.text, ") ");
        source += own.contains(each.label) ? text("goto L", each.label, ";\n")
                                           : text("{ position = ", each.label, "; goto done; }\n");
      } else if (each.kind == Kind::label || each.kind == Kind::loop_start) {
        source += text('L', each.label, ":;\n");
      } else if (each.kind == Kind::narrow && launch.grid.is_cooperative) {
        source += text("if (blockIdx.x == 0) {\nconst Team team = first_block(", launch.grid.threads, ");\n", each.text,
                       "}\n");
      } else {
        source += text("{\n", each.text, "}\n");
      }
    }
    return source;
  }

  std::string block_body(const Launch& launch) {
    std::string source = "int position;\n" + declarations(launch);
    if (&launch != &launches_.front()) source += entrance(launch);
    source += text(instructions(launch), "position = ", launch.next, ";\ndone:\n",
                   is_alone_ ? "" : barrier_for_all(launch), "if (team.first != 0) return;\n");
    for (const std::size_t variable : variables_of(launch).assigned) {
      if (is_kept(variable)) source += places_.store_at_home(variable);
    }
    if (!is_alone_) source += position_ + " = position;\n";
    return text(source, tells_host_ ? "" : "if (position < 0) ", "frame.mailbox[", Mailbox::kPosition,
                "] = position;\n", decision(launch));
  }

  const Launches& launches_;
  Places& places_;
  bool tells_host_, serves_many_sizes_, is_alone_;
  std::string position_, grid_barrier_;
  std::map<std::size_t, int> users_;  ///< How many kernels touch each variable.
  std::set<int> far_targets_;         ///< Labels that other kernels jump to.
};

}  // namespace

KernelText write_kernels(const Launches& launches, Places& places, bool tells_host, bool serves_many_sizes) {
  return Writer(launches, places, tells_host, serves_many_sizes).write();
}

std::string kernel_name(std::size_t kernel) { return text("kernel", kernel); }

}  // namespace graph::backends::gpu
