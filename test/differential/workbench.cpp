#include "differential/workbench.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "passes/patterns.h"

namespace graph::test {
namespace {

using ir::Op;
using ir::Value;

template <class T>
T random_element(Dice& dice, Grain grain, bool extremes) {
  using Limits = std::numeric_limits<T>;
  const bool extreme = extremes && dice.percent(6);
  if constexpr (std::is_same_v<T, bool>) {
    return dice.percent(50);
  } else if constexpr (std::is_floating_point_v<T>) {
    if (extreme) return dice.one_of({Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(), -T{0}});
    if (grain != Grain::any) return static_cast<T>(dice.between(-32, 32)) / 4;
    const auto exponent = static_cast<int>(extremes ? dice.between(-50, 50) : dice.between(-24, -18));
    return std::ldexp(static_cast<T>(dice.between(-9'999'999, 9'999'999)), exponent);
  } else {
    if (extreme) return dice.one_of({Limits::min(), Limits::max(), static_cast<T>(-1), static_cast<T>(dice.bits())});
    return static_cast<T>(dice.between(Limits::is_signed ? -9 : 0, 12));
  }
}

}  // namespace

ir::Array random_array(Dice& dice, const ir::Type& type, Grain grain, bool extremes) {
  ir::Array array(type.dtype, type.shape);
  detail::with_dtype(type.dtype, [&]<class T>(T) {
    std::generate_n(array.as_mutable<T>(), array.size(), [&] { return random_element<T>(dice, grain, extremes); });
  });
  return array;
}

// A graph draws on a few dimensions and dtypes, so that its values often fit each other.
Workbench::Workbench(std::uint64_t seed) : dice_(seed), extremes_(dice_.percent(30)) {
  const std::size_t size_class = dice_.below(100);
  const std::int64_t near_vector_width = dice_.one_of({9, 12, 15, 16, 17, 24, 31, 33, 64, 67, 130});
  if (size_class < 10) {
    dimensions_ = {1, 2, dice_.between(2, 4)};
  } else if (size_class < 18) {
    dimensions_ = {0, 1, dice_.between(2, 9), near_vector_width};
  } else if (size_class < 45) {
    dimensions_ = {dice_.between(1, 4), dice_.between(2, 9), near_vector_width};
  } else if (size_class < 65) {
    dimensions_ = {dice_.one_of({4, 6, 10, 12}), near_vector_width};
  } else if (size_class < 86) {
    dimensions_ = {near_vector_width};
  } else {
    // Past the sizes at which back ends block their products, flush their sums and use threads.
    max_elements_ = 150'000;
    dimensions_ = {near_vector_width, dice_.percent(70) ? dice_.between(257, 380) : dice_.between(9'000, 16'000)};
  }
  dtypes_ = {dice_.one_of({f32, f32, f64, i32}), static_cast<DType>(dice_.below(8))};
}

std::vector<ir::Array> Workbench::random_inputs() {
  std::vector<ir::Array> inputs;
  for (const Value* input : graph().body.arguments) {
    inputs.push_back(random_array(dice_, input->type, grain_of(input), extremes_));
  }
  return inputs;
}

DType Workbench::random_dtype() {
  return dice_.percent(80) ? dice_.among(dtypes_) : static_cast<DType>(dice_.below(8));
}

Shape Workbench::random_shape(std::size_t min_rank) {
  const std::size_t rank = std::max(min_rank, dice_.one_of<std::size_t>({0, 1, 1, 2, 2, 2, 2, 3, 3, 4}));
  Shape shape;
  std::int64_t bound = 1;
  while (shape.size() < rank) {
    const std::int64_t dimension = random_dimension();
    shape.push_back(bound * dimension <= max_elements_ ? dimension : 1);
    bound *= std::max<std::int64_t>(shape.back(), 1);
  }
  return shape;
}

Value* Workbench::find(const std::function<bool(const ir::Type&)>& fits) {
  Values candidates;
  std::ranges::copy_if(visible_, std::back_inserter(candidates), [&](const Value* value) { return fits(value->type); });
  if (candidates.empty()) return nullptr;
  Value* found = dice_.percent(60) ? candidates.back() : dice_.among(candidates);
  used_.insert(found);
  return found;
}

Value* Workbench::fresh(const ir::Type& type) {
  const Grain grain = dice_.percent(75) ? Grain::coarse : Grain::any;
  Value* value = nullptr;
  if (dice_.percent(75)) {
    value = input(type.dtype, type.shape);
  } else if (dice_.percent(50)) {
    value = constant(random_array(dice_, type, grain, extremes_));
  } else {
    value = op(Op::broadcast, {number(type.dtype, dice_.one_of({0, 0, 1, 2}))}, {.shape = type.shape});
  }
  used_.insert(value);
  return offer(value, grain);
}

Value* Workbench::pick(std::size_t min_rank) {
  const auto fits = [&](const ir::Type& type) {
    return type.shape.size() >= min_rank && type.shape.elements() <= max_elements_;
  };
  // Reductions and conditions leave many scalars, which would otherwise crowd out the tensors.
  if (dice_.percent(70)) min_rank = std::max<std::size_t>(min_rank, 1);
  Value* found = dice_.percent(94) ? find(fits) : nullptr;
  return found != nullptr ? found : fresh({random_dtype(), random_shape(min_rank)});
}

Value* Workbench::pick_if(bool (*accepts)(DType), std::size_t min_rank) {
  Value* value = pick(min_rank);
  DType dtype = value->type.dtype;
  while (!accepts(dtype)) dtype = random_dtype();
  return dtype == value->type.dtype ? value : cast(value, dtype);
}

Value* Workbench::value_of(const ir::Type& type) {
  if (dice_.percent(5)) return fresh(type);
  if (Value* same = find([&](const ir::Type& other) { return other == type; })) return same;
  Value* alike = find([&](const ir::Type& other) { return other.shape.elements() == type.shape.elements(); });
  if (alike == nullptr || dice_.percent(40)) return fresh(type);
  return cast(op(Op::reshape, {alike}, {.shape = type.shape}), type.dtype);
}

Value* Workbench::partner(DType dtype, const Shape& shape) {
  if (dice_.percent(20)) {
    Value* plain = number(dtype, is_floating(dtype) && dice_.percent(15) ? -0.0 : dice_.one_of({0, 1, 1, 2, 3}));
    grains_[plain] = Grain::coarse;
    return plain;
  }
  Shape other = shape;
  if (dice_.percent(35)) {
    while (!other.empty() && dice_.percent(40)) other.erase(0);
    for (std::int64_t& dimension : other) {
      if (dimension == 1 && shape.elements() <= 16 && other.elements() <= 16) {
        dimension = dice_.between(1, 9);
      } else if (dice_.percent(35)) {
        dimension = 1;
      }
    }
  }
  return value_of({dtype, other});
}

Value* Workbench::number(DType dtype, double value) { return constant(passes::number_of(dtype, value)); }

Value* Workbench::condition() {
  if (dice_.percent(8)) return scalar(dice_.percent(50));
  if (dice_.percent(35)) return value_of({boolean, {}});
  Value* x = pick();
  x = op(Op::reshape, {x}, {.shape = {x->type.shape.elements()}});
  x = op(Op::gather, {x, indices({}, x->type.shape[0])});
  const Op comparison = dice_.one_of({Op::less, Op::less_equal, Op::not_equal});
  Value* holds = offer(op(comparison, {x, number(x->type.dtype, dice_.one_of({0, 1, 2}))}));
  used_.insert(holds);
  return holds;
}

Value* Workbench::indices(const Shape& shape, std::int64_t size) {
  if (dice_.percent(35)) {
    ir::Array known(i64, shape);
    std::generate_n(known.as_mutable<std::int64_t>(), known.size(), [&] { return dice_.between(-1, size); });
    return constant(known);
  }
  Value* any = value_of({i64, shape});
  return dice_.percent(50) ? any : op(Op::remainder, {op(Op::abs, {any}), index(size)});
}

Value* Workbench::clamp(Value* value, double low, double high) {
  Value* raised = op(Op::maximum, {value, number(value->type.dtype, low)});
  return op(Op::minimum, {raised, number(value->type.dtype, high)});
}

Grain Workbench::grain_of(const Value* value) const {
  const auto known = grains_.find(value);
  return known != grains_.end() ? known->second : Grain::any;
}

Value* Workbench::coarsen(Value* value, Grain grain) {
  if (!is_floating(value->type.dtype) || grain_of(value) <= grain) return value;
  return op(dice_.one_of({Op::round, Op::floor, Op::ceil}), {clamp(value, -8, 8)});
}

Value* Workbench::offer(Value* value, Grain grain) {
  grains_[value] = is_floating(value->type.dtype) ? grain : Grain::any;
  return visible_.emplace_back(value);
}

void Workbench::print_approximate(Value* value) { approximate_lines_.insert(print("about", {value})->location.line); }

Values Workbench::unused_since(std::size_t mark) const {
  Values unused(visible_.begin() + static_cast<std::ptrdiff_t>(mark), visible_.end());
  std::erase_if(unused, [&](const Value* value) { return used_.contains(value); });
  return unused;
}

}  // namespace graph::test
