// Reads and writes of the caller's arrays where they lie. They are effects, in program order, so arrays may overlap in
// any way. The caller's other numbers are read before a run and written after it, and must therefore lie apart from
// them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "trace/arrays/position.h"
#include "trace/caller/footprint.h"

namespace graph::trace {

class Trace;

class MemoryAccesses {
 public:
  explicit MemoryAccesses(Trace& trace) : trace_(trace) {}

  Scalar read(const Position& position, NumberType type);
  /// A 1-d tensor.
  Contents read(const Position& position, NumberType type, const Integer& count);
  /// One number, or a 1-d tensor.
  void write(const Position& position, const Contents& numbers, NumberType type);

  /// Where a position in the caller's memory is in each call.
  Integer address_of(const Position& position);
  /// A pointer from outside is indexed, which only the CPU can do, and only within the program.
  void note_unknown_extent();

  bool is_empty() const { return reaches_.empty(); }
  /// Once the graph is complete. Restarts the trace unless the accesses can stand.
  void finish(Device device);
  /// After that: whether the trace cannot serve a call that an eager gradient goes through.
  bool bars_gradients() const { return bars_gradients_; }
  /// Restarts the trace without any.
  [[noreturn]] void give_up();

 private:
  /// All that the accesses through one storage may touch.
  struct Reach {
    std::shared_ptr<const Storage> storage;
    std::size_t bytes;
    std::vector<NumberType> types{};
    bool is_written = false;
  };

  ir::Node* add(ir::Op op, const Position& position, NumberType type, ir::Value* last);
  void keep_apart();

  Trace& trace_;
  std::map<std::pair<Anchor, bool>, Reach> reaches_;  ///< By their start, and whether they are outside.
  std::optional<std::uint64_t> first_write_;          ///< On the trace's clock.
  std::optional<std::string> unknown_extent_;         ///< The error for a graph on a device.
  bool bars_gradients_ = false;
};

}  // namespace graph::trace
