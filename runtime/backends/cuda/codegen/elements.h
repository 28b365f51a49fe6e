#pragma once

#include <string>
#include <unordered_map>

#include "backends/cuda/codegen/places.h"
#include "backends/cuda/codegen/statements.h"

namespace graph::backends::gpu {

/// Writes the source that reads or computes single elements of a plan's values, through all that is fused into them.
/// Its functions add statements, and return the name of what they found.
class Elements {
 public:
  explicit Elements(const Places& places) : places_(places) {}

  /// The point is in any shape with as many elements as the value.
  std::string read(const ir::Value* value, const Point& point);
  std::string read(const ir::Value* value, const std::string& offset);
  /// Computes a kernel's member, and has later reads take it from there.
  void bind(const ir::Node& member, const Point& point);
  /// The point of an operand that broadcasts to the point's shape.
  std::string read_broadcast(const ir::Value* value, const Point& point);
  /// An index or a start, clamped to `last`.
  std::string read_position(const ir::Value* positions, const Point& point, std::int64_t last);
  /// Where a point of the window of a `slice` or an `update` is in the whole.
  Point in_whole(const ir::Node& node, const Shape& whole, const Point& point);

  /// The statements so far.
  std::string take();
  /// The source of a function from an offset `i` to what the statements so far found.
  std::string take_function(const std::string& found);
  /// The source of a function from an offset to the value's element there.
  std::string loader(const ir::Value* value) { return take_function(read(value, "i")); }

  Statements statements;
  Footprint footprint;

 private:
  std::string compute(const ir::Node& node, const Point& point);
  std::string compute_elementwise(const ir::Node& node, const Point& point);
  std::string compute_pad(const ir::Node& node, const Point& point);
  std::string compute_gather(const ir::Node& node, const Point& point);

  const Places& places_;
  std::unordered_map<const ir::Value*, std::string> bound_;
};

}  // namespace graph::backends::gpu
