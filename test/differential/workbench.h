// The values that a random graph has so far, and ways to come by one of a wanted type.
//
// Elementwise arithmetic must give the same bits on every back end. They may round differently only where they reorder
// a sum or use their own `exp`. One such difference could flip a branch, so the graphs are made to have none: floats
// are only summed when they are coarse enough for that to be exact, and what a function like `exp` gives is only
// printed.
#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "differential/dice.h"
#include "support/graph_builder.h"

namespace graph::test {

/// What is known of a float tensor's finite elements.
enum class Grain : std::uint8_t {
  coarse,   ///< Quarters up to 8, so products are exact.
  product,  ///< Sixteenths up to 64, so long sums are exact.
  any,
};

/// Elements of that grain, or any integers. With `extremes`, some are NaN, infinite or at an end of the dtype's range.
ir::Array random_array(Dice& dice, const ir::Type& type, Grain grain, bool extremes);

class Workbench : public GraphBuilder {
 public:
  explicit Workbench(std::uint64_t seed);

  Dice& dice() { return dice_; }
  std::int64_t max_elements() const { return max_elements_; }
  std::vector<ir::Array> random_inputs();

  DType random_dtype();
  std::int64_t random_dimension() { return dice_.among(dimensions_); }
  Shape random_shape(std::size_t min_rank = 0);

  /// A visible value, most often a recent one, with at least that many axes.
  ir::Value* pick(std::size_t min_rank = 0);
  /// The same, cast if its dtype is not accepted.
  ir::Value* pick_if(bool (*accepts)(DType), std::size_t min_rank = 0);
  ir::Value* value_of(const ir::Type& type);
  /// A value of that dtype that broadcasts with `shape`.
  ir::Value* partner(DType dtype, const Shape& shape);
  ir::Value* number(DType dtype, double value);
  ir::Value* condition();
  /// Mostly within an axis of `size`, and sometimes outside.
  ir::Value* indices(const Shape& shape, std::int64_t size);

  ir::Value* cast(ir::Value* value, DType dtype) { return op(ir::Op::cast, {value}, {.dtype = dtype}); }
  ir::Value* clamp(ir::Value* value, double low, double high);
  Grain grain_of(const ir::Value* value) const;
  /// The value, rounded if it is a float of finer grain.
  ir::Value* coarsen(ir::Value* value, Grain grain = Grain::coarse);

  /// Lets later nodes pick the value.
  ir::Value* offer(ir::Value* value, Grain grain = Grain::any);
  /// Prints a value that may differ by rounding.
  void print_approximate(ir::Value* value);
  bool is_approximate(int line) const { return approximate_lines_.contains(line); }

  /// Values offered after a mark are those of the region that starts there.
  std::size_t mark() const { return visible_.size(); }
  Values unused_since(std::size_t mark) const;
  void hide_since(std::size_t mark) { visible_.resize(mark); }

 private:
  ir::Value* find(const std::function<bool(const ir::Type&)>& fits);
  ir::Value* fresh(const ir::Type& type);

  Dice dice_;
  bool extremes_;
  std::int64_t max_elements_ = 5'000;
  std::vector<std::int64_t> dimensions_;
  std::vector<DType> dtypes_;
  Values visible_;
  std::unordered_set<const ir::Value*> used_;
  std::unordered_map<const ir::Value*, Grain> grains_;
  std::unordered_set<int> approximate_lines_;
};

}  // namespace graph::test
