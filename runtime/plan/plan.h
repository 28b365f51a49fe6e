// The plan: what a back end runs, in which order, and where each value lives. It says nothing of loops, lanes or
// threads, which each back end schedules for its own hardware.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ir/graph.h"
#include "plan/size.h"

namespace graph::plan {

/// Tensors of up to this many elements are kept in registers.
constexpr std::int64_t kRegisterElements = 8;
/// Every buffer of the arena starts at a multiple of this.
constexpr std::size_t kAlignment = 64;

inline bool is_open(const ir::Value* value) { return ir::is_open(value->type); }
/// These two throw `InternalError` for an open type. `Plan::count` takes any.
std::int64_t elements(const ir::Value* value);
inline std::size_t bytes(const ir::Value* value) {
  return static_cast<std::size_t>(elements(value)) * dtype_size(value->type.dtype);
}
inline bool is_tiny(const ir::Value* value) { return !is_open(value) && elements(value) <= kRegisterElements; }
inline bool is_empty(const ir::Value* value) { return !is_open(value) && elements(value) == 0; }

enum class Placement : std::uint8_t {
  empty,      ///< Has no elements.
  fused,      ///< Each reader computes the elements that it needs. So does a reader of a one-element constant.
  transient,  ///< A kernel's member that only later members read.
  stored,     ///< Lives in a buffer.
};

/// A `view` has no memory. A copy to it makes it stand for the source, and nothing else writes it. A `slot` holds
/// an array that is allocated when the run knows its size.
enum class Storage : std::uint8_t { registers, input, constant, result, arena, slot, view };

/// The home of one value, or of several that replace one another in place. One of `Graph::own_inputs` may have a
/// result's, which must then hold it at the start.
struct Buffer {
  Storage storage = Storage::arena;
  DType dtype = f32;
  std::size_t bytes = 0;
  /// Which input, constant, result or slot it is, or its offset in the arena.
  std::size_t position = 0;
  /// Some copy `trades_places` with it, so that is only where it starts out. A result must be back there in the end.
  bool trades_places = false;
};

struct ValuePlan {
  Placement placement = Placement::stored;
  std::size_t buffer = 0;
  std::size_t readers = 0;    ///< How many nodes use it, not counting the messages of checks.
  bool is_called = false;     ///< A library computes it.
  bool needs_checks = false;  ///< Its primitive has an open type, and so may not run before the checks ahead of it.
  std::vector<std::pair<Size, Size>> equal_sizes;  ///< What that primitive takes to be equal.

  // Of an open type.
  Sizes shape;
  std::optional<std::int64_t> most_elements;  ///< If all its dimensions have bounds.
  bool in_slot = false;                       ///< Otherwise the arena has room for that many.
};

/// The elements that a kernel visits, as a row-major box. Its reductions run along `axis`.
struct Space {
  Size outer = 1;
  Size axis = 1;
  Size inner = 1;
  bool reduces = false;

  Size size() const { return outer * axis * inner; }
  bool operator==(const Space&) const = default;
};

struct Read {
  const ir::Value* value = nullptr;
  /// Each element is read only at the point of the space with the same offset, so it may be overwritten there.
  bool aligned = false;
};

struct Move {
  const ir::Value* from = nullptr;
  const ir::Value* to = nullptr;
};

/// From one whole buffer to another.
struct Copy {
  std::size_t from = 0;
  std::size_t to = 0;
  bool is_last_use = false;    ///< A slot then hands its array over, where it would share it.
  bool trades_places = false;  ///< Nothing is copied: the two buffers swap addresses.
};

enum class StepKind : std::uint8_t {
  kernel,  ///< Computes `members` in one pass over `space`. At each point, every read comes before every write.
  matmul,
  write,   ///< Fills its result piece by piece: `update`, `scatter`, `scatter_add`, `concat`, `cumsum`.
  call,    ///< Left to the op's eager kernel.
  effect,  ///< `print`, `store` or `check`. A check runs its one region only when it fails, before it reports.
  stack,   ///< `push` or `pop`.
  block,
  branch,
  loop,
  jump,  ///< A terminator.
};

struct Step;
using Steps = std::vector<Step>;

struct Step {
  StepKind kind = StepKind::kernel;
  const ir::Node* node = nullptr;  ///< Of a kernel, its first member.
  std::vector<const ir::Node*> members;
  Space space;
  /// So little work that it is best done element by element, without a loop.
  bool tiny = false;
  /// The stored values that it reads, through any fused ones, and those that it computes.
  std::vector<Read> reads;
  std::vector<const ir::Value*> writes;
  /// Happen first, and all at once: the operands of a jump or a loop, or the tensor that a step changes.
  std::vector<Move> moves;
  /// What is left of the moves outside registers and not in place, in an order that is safe one after another.
  std::vector<Copy> copies;
  /// The buffers of slots that it is the last to read. Emptying them lets others that share an array change it.
  std::vector<std::size_t> releases;
  std::vector<Steps> regions;
};

struct Plan {
  std::unique_ptr<ir::Graph> graph;
  Steps steps;
  std::vector<ValuePlan> values;  ///< By `Value::id`.
  std::vector<Buffer> buffers;
  std::vector<const ir::Array*> constants;
  ir::Region exit;  ///< Its arguments stand for the graph's results. Every `finish` moves into them.
  std::size_t arena_bytes = 0;
  std::size_t slot_count = 0;

  ValuePlan& operator[](const ir::Value* value) { return values[value->id]; }
  const ValuePlan& operator[](const ir::Value* value) const { return values[value->id]; }
  bool is_fused(const ir::Value* value) const { return (*this)[value].placement == Placement::fused; }
  bool in_slot(const ir::Value* value) const { return (*this)[value].in_slot; }
  Sizes shape(const ir::Value* value) const;
  Size count(const ir::Value* value) const;
  /// For weighing costs: as many elements as it has, or usually has.
  double typical_count(const ir::Value* value) const;
  bool is_called(const ir::Node& node) const { return ir::is_primitive(node.op) && (*this)[node.result()].is_called; }
  bool is_stored(const ir::Value* value) const { return (*this)[value].placement == Placement::stored; }
};

/// Calls `visit(step)` for each step, and for a step's own regions right after it.
template <class StepList, class Visitor>
void for_each_step(StepList& steps, Visitor&& visit) {
  for (auto& step : steps) {
    visit(step);
    for (auto& nested : step.regions) for_each_step(nested, visit);
  }
}

/// What a back end can do beyond the least.
struct Options {
  bool moves_addresses = false;  ///< Allows `Copy::trades_places` and `Storage::view`.
  /// Lets light elementwise work on a shallow product's result be among that step's `members`, after the product.
  bool has_epilogues = false;
  /// Lets a `concat` of whole rows of stored tensors be fused into its readers.
  bool fuses_concats = false;
};

/// Plans a verified graph.
Plan make_plan(std::unique_ptr<ir::Graph> graph, const Options& options = {});

/// One line per step, with the place of each value that it writes.
std::string to_text(const Plan& plan);

}  // namespace graph::plan
