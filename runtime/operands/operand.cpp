#include "operands/operand.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "ir/accelerator.h"
#include "ir/collective.h"
#include "operands/complex.h"
#include "operands/interceptor.h"
#include "operands/nan_check.h"
#include "operands/recorder.h"
#include "operands/sizes.h"

namespace graph::ops {
namespace {

using detail::Array;
using detail::DevicePlacement;

constexpr ir::Attributes kNone;
constinit thread_local bool mixes_devices = false;

void require_one_device(Op op, std::span<const Operand> operands, DevicePlacement placement) {
  const auto other =
      std::ranges::find_if(operands, [&](const Operand& x) { return clash(placement_of(x), placement); });
  if (other == operands.end() || mixes_devices) return;
  const Operand& first = *std::ranges::find(operands, placement, detail::placement_of);
  raise(ir::definition(op).name, ": ", type(*other), " is on ", device_of(placement_of(*other)), " and ", type(first),
        " is on ", device_of(placement), "; move one of them with to()");
}

Operand dispatch(Op op, std::span<Operand> operands, const ir::Attributes& attributes) {
  if (checks_nan()) [[unlikely]] {
    const WatchedPrimitive watched(op, operands);
    Operand result = dispatch(op, operands, attributes);
    watched.note(result);
    return result;
  }
  if (interceptor != nullptr) return interceptor->apply(op, operands, attributes);
  if (detail::recorder != nullptr) return detail::recorder->apply(op, operands, attributes);
  return compute(op, operands, attributes);
}

Operand evaluate(Op op, std::span<Operand> operands, const ir::Attributes& attributes, ir::Type* types, Array* room) {
  const DevicePlacement placement = detail::devices_in_use() ? detail::meet(operands) : DevicePlacement::own;
  const std::span arrays(room, operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    arrays[i] = std::move(operands[i].array);
    new (types + i) ir::Type{arrays[i].dtype(), arrays[i].shape()};
  }
  const ir::OpDef& definition = ir::definition(op);
  const ir::Type result = definition.infer({types, operands.size()}, attributes);
  if (definition.decomposition != nullptr) {
    for (std::size_t i = 0; i < operands.size(); ++i) operands[i].array = std::move(arrays[i]);
    return with_weakness(compute_decomposition(definition.decomposition, operands), false);
  }
  try {
    if (placement != DevicePlacement::own && device_of(placement) == cuda) {
      return {.array = detail::accelerator().evaluate(op, arrays, attributes, result), .placement = placement};
    }
    if (placement != DevicePlacement::own) detail::fetch_all(arrays);
    return {.array = definition.evaluate(arrays, attributes, result), .placement = placement};
  } catch (...) {
    // The first may be the only reference to a tensor that was to be changed in place.
    if (!operands.empty()) operands.front().array = std::move(arrays.front());
    throw;
  }
}

/// The narrow dtype that the op would have to compute in, if there is one.
std::optional<DType> narrow_dtype(Op op, std::span<const Operand> operands, const ir::Attributes& attributes) {
  DType found = attributes.dtype;
  for (const Operand& operand : operands) found = detail::is_narrow(dtype(operand)) ? dtype(operand) : found;
  return detail::is_narrow(found) && !ir::definition(op).takes_narrow_dtypes ? std::optional(found) : std::nullopt;
}

/// Whether the op meets complex numbers, and cannot take them as they are.
bool needs_parts(Op op, std::span<const Operand> operands, const ir::Attributes& attributes) {
  bool found = is_complex(attributes.dtype);
  for (const Operand& operand : operands) found = found || is_complex(dtype(operand));
  return found && (op == Op::cast || !(ir::definition(op).takes_narrow_dtypes || ir::definition(op).takes_complex));
}

void widen(std::span<Operand> operands) {
  for (Operand& operand : operands) operand = cast(operand, detail::computed_as(dtype(operand)));
}

Operand rounded(const Operand& result, DType narrow) {
  return dtype(result) == detail::computed_as(narrow) ? cast(result, narrow) : result;
}

[[gnu::noinline]] Operand apply_widened(Op op, std::span<const Operand> given, ir::Attributes attributes,
                                        DType narrow) {
  // A copy, so that a tensor that was to be changed in place survives a failure.
  std::vector operands(given.begin(), given.end());
  widen(operands);
  attributes.dtype = detail::computed_as(attributes.dtype);
  return rounded(apply_all(op, operands, attributes), narrow);
}

Operand rearranged(Op op, Operand x, const Dims& to) { return apply_shaped(op, {&x, 1}, to); }

class Computation final : public Interceptor {
  Operand apply(Op op, std::span<Operand> operands, const ir::Attributes& attributes) override {
    return compute(op, operands, attributes);
  }
};

}  // namespace

std::vector<Operand> Interceptor::apply_several(Op op, std::span<Operand> operands, const ir::Attributes& attributes) {
  return compute_several(op, operands, attributes);
}

constinit thread_local Interceptor* interceptor = nullptr;

DeviceMixing::DeviceMixing() : before_(std::exchange(mixes_devices, true)) {}

DeviceMixing::~DeviceMixing() { mixes_devices = before_; }

Operand apply_all(Op op, std::span<Operand> operands, const ir::Attributes& attributes) {
  if (needs_parts(op, operands, attributes)) return apply_to_parts(op, operands, attributes);
  if (const auto narrow = narrow_dtype(op, operands, attributes))
    return apply_widened(op, operands, attributes, *narrow);
  if (!detail::devices_in_use()) return dispatch(op, operands, attributes);
  const DevicePlacement placement = detail::meet(operands);
  require_one_device(op, operands, placement);
  Operand result = dispatch(op, operands, attributes);
  result.placement = placement;
  return result;
}

Operand apply_shaped(Op op, std::span<Operand> operands, const Dims& shape, ir::Attributes attributes) {
  attributes.shape = shape.erased();
  if (!is_open(shape)) return apply_all(op, operands, attributes);
  std::vector<Operand> with_sizes(std::move_iterator(operands.begin()), std::move_iterator(operands.end()));
  for (const Dim size : shape) {
    if (size.is_open()) with_sizes.push_back(value_of(size));
  }
  return apply_all(op, with_sizes, attributes);
}

std::vector<Operand> apply_several(Op op, std::span<Operand> operands, const ir::Attributes& attributes) {
  if (needs_parts(op, operands, attributes)) return {apply_to_parts(op, operands, attributes)};
  if (const auto narrow = narrow_dtype(op, operands, attributes)) {
    widen(operands);
    std::vector<Operand> results = apply_several(op, operands, attributes);
    for (Operand& result : results) result = rounded(result, *narrow);
    return results;
  }
  const DevicePlacement placement = detail::devices_in_use() ? detail::meet(operands) : DevicePlacement::own;
  if (detail::devices_in_use()) require_one_device(op, operands, placement);
  std::optional<WatchedPrimitive> watched;
  if (checks_nan()) watched.emplace(op, operands);
  std::vector<Operand> results = interceptor != nullptr ? interceptor->apply_several(op, operands, attributes)
                                 : detail::recorder != nullptr
                                     ? detail::recorder->apply_several(op, operands, attributes)
                                     : compute_several(op, operands, attributes);
  for (Operand& result : results) {
    result.placement = placement;
    if (watched) watched->note(result);
  }
  return results;
}

std::vector<Operand> compute_several(Op op, std::span<Operand> operands, const ir::Attributes& attributes) {
  const DevicePlacement placement = detail::devices_in_use() ? detail::meet(operands) : DevicePlacement::own;
  std::vector<Array> arrays;
  for (const Operand& operand : operands) arrays.push_back(operand.array);
  std::vector<Operand> results;
  if (ir::is_collective(op)) {
    const auto collective = ir::Collective::of(attributes);
    std::vector<Array> found(arrays.size() - collective.peers());
    ir::communicator(collective, arrays, found);
    for (Array& result : found) results.push_back(beside({std::move(result)}, operands[results.size()]));
    return results;
  }
  for (Array& result : ir::evaluate_several(op, arrays, attributes))
    results.push_back({.array = std::move(result), .placement = placement});
  return results;
}

Operand compute_decomposition(Operand (*decomposition)(std::span<const Operand>), std::span<const Operand> operands) {
  Computation computation;
  const Interception computing(&computation);
  Operand result = decomposition(operands);
  result.mark = {};
  return result;
}

std::vector<Operand> results_beside(const Operand& first) {
  std::vector<Operand> results;
  for (ir::Value* result : first.staged->node->results) results.push_back({{}, result});
  return results;
}

Operand without_gradient(Operand x) {
  x.mark = {};
  return is_known(x) || !is_floating(dtype(x)) ? x : detail::recorder->alias(x, /*stops_gradient=*/true);
}

Operand compute(Op op, std::span<Operand> operands, const ir::Attributes& attributes) {
  constexpr std::size_t kFew = 4;
  if (operands.size() <= kFew) {
    // Clearing room for the types would cost as much as a small kernel.
    alignas(ir::Type) std::array<std::byte, kFew * sizeof(ir::Type)> types;
    std::array<Array, kFew> arrays;
    return evaluate(op, operands, attributes, reinterpret_cast<ir::Type*>(types.data()), arrays.data());
  }
  std::vector<ir::Type> types(operands.size());
  std::vector<Array> arrays(operands.size());
  return evaluate(op, operands, attributes, types.data(), arrays.data());
}

Operand map(Op op, const Operand& x) { return apply(op, kNone, x); }

Operand map(Op op, const Operand& a, const Operand& b) { return apply(op, kNone, a, b); }

Operand select(const Operand& condition, const Operand& if_true, const Operand& if_false) {
  return apply(Op::select, kNone, condition, if_true, if_false);
}

Operand along(Op op, const Operand& x, int axis) { return apply(op, {.axis = axis}, x); }

Operand reduce_all(Op op, const Operand& x) { return rank(x) == 0 ? x : along(op, flatten(x), 0); }

Operand iota(Dim size, DType dtype) { return apply_shaped(Op::iota, {}, {size}, {.dtype = dtype}); }

Operand filled(int value, DType dtype, const Dims& shape) { return broadcast(constant(value, dtype), shape); }

Operand filled_beside(const Operand& model, int value, DType dtype, const Dims& shape) {
  return broadcast(beside(constant(value, dtype), model), shape);
}

Operand is_finite(const Operand& x) {
  if (!is_floating(dtype(x))) return filled_beside(x, 1, boolean, shape(x));
  if (is_complex(dtype(x))) return map(Op::bit_and, is_finite(real_part(x)), is_finite(imag_part(x)));
  return map(Op::less, map(Op::abs, x), constant(std::numeric_limits<double>::infinity(), dtype(x)));
}

Operand diagonal_offsets(Dim rows, Dim columns) {
  return map(Op::subtract, iota(columns, i64), insert_axis(iota(rows, i64), 1));
}

Operand cast(const Operand& x, DType to) { return dtype(x) == to ? x : apply(Op::cast, {.dtype = to}, x); }

Operand reshape(const Operand& x, const Dims& to) { return shape(x) == to ? x : rearranged(Op::reshape, x, to); }

Operand broadcast(const Operand& x, const Dims& to) {
  if (is_open(to)) return type(x).shape == to.erased() ? x : rearranged(Op::broadcast, x, to);
  return count(shape(x)) == count(to) ? reshape(x, to) : rearranged(Op::broadcast, x, to);
}

Operand resize(const Operand& x, const Dims& to) { return shape(x) == to ? x : rearranged(Op::resize, x, to); }

Operand flatten(const Operand& x) { return reshape(x, {count(shape(x))}); }

Operand insert_axis(const Operand& x, std::size_t axis) {
  Dims expanded = shape(x);
  expanded.insert(axis, 1);
  return reshape(x, expanded);
}

Operand transpose(const Operand& x, const Shape& axes) {
  return std::ranges::is_sorted(axes) ? x : apply(Op::transpose, {.axes = axes}, x);
}

void require_real(std::string_view op, const Operand& x) {
  if (is_complex(dtype(x))) raise(op, ": needs real numbers, but got ", type(x), "; take real, imag or abs first");
}

Operand scalar(const char* op, const char* role, const Operand& x) {
  require_sizes(are_equal(count(shape(x)), 1), op, ": ", role, " must have one element, but has shape ", shape(x));
  return with_weakness(reshape(x, {}), x.weak);
}

Array on_host(const char* op, const Operand& x) {
  if (!is_known(x)) {
    raise(op, ": the value of a tensor ", type(x), " is needed on the host, but is not known while tracing");
  }
  return x.array.on_host();
}

}  // namespace graph::ops
