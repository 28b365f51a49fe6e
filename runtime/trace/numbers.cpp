// C++'s arithmetic on staged numbers, in terms of the primitives.
#include "trace/numbers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "core/raise.h"
#include "graph/error.hpp"
#include "graph/staging/math.hpp"
#include "kernels/domain.h"
#include "operands/access.h"
#include "operands/sizes.h"
#include "operands/splits.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

Contents contents_of(const Scalar& number) {
  return number.staged != nullptr ? Contents{{}, number.staged} : Contents{number_array(number.bits, number.type)};
}

Scalar apply(ir::Op op, std::initializer_list<Scalar> operands, NumberType type,
             const ir::Attributes& attributes = {}) {
  std::vector<Contents> contents;
  Origin origin;
  for (const Scalar& operand : operands) {
    contents.push_back(contents_of(operand));
    origin = join(origin, operand.origin);
  }
  return scalar_of(State::of(Trace::current().apply(op, contents, attributes), origin), type);
}

}  // namespace

State state_of(const Scalar& number) { return State::of(contents_of(number), number.origin); }

Scalar scalar_of(const State& state, NumberType type) {
  if (state.kind == State::Kind::unset) return {type};
  const Contents& contents = Trace::current().states.usable(state, "").contents;
  if (contents.staged != nullptr) return {type, 0, contents.staged, state.origin};
  return {type, number_bits(contents.array, type)};
}

Scalar select(const Scalar& condition, const Scalar& a, const Scalar& b) {
  return apply(ir::Op::select, {condition, a, b}, a.type);
}

}  // namespace graph::trace

namespace graph::staging {
namespace {

using ir::Op;
using trace::apply;
using trace::Trace;

constexpr NumberType kBool = number_type<bool>(), kInt = number_type<int>();

constexpr std::array kPrimitiveOf{
    Op::add,    Op::subtract,   Op::multiply,   Op::divide,      Op::remainder, Op::bit_and,
    Op::bit_or, Op::bit_xor,    Op::shift_left, Op::shift_right, Op::equal,     Op::not_equal,
    Op::less,   Op::less_equal, Op::negate,     Op::bit_not,     Op::abs,
};
static_assert(kPrimitiveOf.size() == static_cast<std::size_t>(Operator::abs) + 1);

/// C functions that are primitives of their own, which back ends can inline.
constexpr std::array<std::pair<std::string_view, Op>, 12> kPrimitiveFunctions{{
    {"floor", Op::floor},
    {"ceil", Op::ceil},
    {"round", Op::round},
    {"sqrt", Op::sqrt},
    {"exp", Op::exp},
    {"log", Op::log},
    {"log1p", Op::log1p},
    {"sin", Op::sin},
    {"cos", Op::cos},
    {"tanh", Op::tanh},
    {"erf", Op::erf},
    {"fmod", Op::remainder},
}};

}  // namespace

const MathCodes kMathCodes{FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL, FP_NORMAL, FP_ILOGBNAN, FP_ILOGB0};

Scalar compute(Operator op, const Scalar& x) {
  return apply(kPrimitiveOf.at(static_cast<std::size_t>(op)), {x}, x.type);
}

Scalar compute(Operator op, const Scalar& a, const Scalar& b) {
  if ((op == Operator::divide || op == Operator::remainder) && !is_floating(b.type.dtype)) {
    const Scalar is_valid = compute(Operator::not_equal, b, {b.type});
    Trace::current().check(trace::state_of(is_valid).contents, {"integer division by zero"}, {});
  }
  const bool compares = op >= Operator::equal && op <= Operator::less_equal;
  return apply(kPrimitiveOf.at(static_cast<std::size_t>(op)), {a, b}, compares ? kBool : a.type);
}

Scalar compute(const char* function, const Scalar& a, const Scalar* b) {
  const auto* found = std::ranges::find(kPrimitiveFunctions, function, &std::pair<std::string_view, Op>::first);
  const bool is_primitive = found != kPrimitiveFunctions.end();
  const Op op = is_primitive ? found->second : Op::libm;
  const ir::Attributes attributes{.function = is_primitive ? std::string_view() : function};
  return b != nullptr ? apply(op, {a, *b}, a.type, attributes) : apply(op, {a}, a.type, attributes);
}

Scalar fused_multiply_add(const Scalar& a, const Scalar& b, const Scalar& c) {
  return apply(Op::libm, {a, b, c}, a.type, {.function = "fma"});
}

Scalar select_scalar(const Scalar& condition, const Scalar& a, const Scalar& b) {
  return trace::select(condition, a, b);
}

Scalar convert(const Scalar& x, NumberType type) {
  if (x.type == type) return x;
  const bool is_narrow = type.bytes < dtype_size(type.dtype);
  Scalar result = x;
  const NumberType wide = is_narrow ? kInt : type;
  if (x.type.dtype != type.dtype) {
    result = apply(Op::cast, {x}, wide, {.dtype = type.dtype});
  } else {
    result = trace::scalar_of(trace::state_of(x), wide);
  }
  if (!is_narrow) return result;
  const unsigned bits = 8U * type.bytes;
  if (!type.is_signed) return apply(Op::bit_and, {result, {kInt, (1U << bits) - 1}}, type);
  const Scalar unused{kInt, 32 - bits};
  return apply(Op::shift_right, {apply(Op::shift_left, {result, unused}, kInt), unused}, type);
}

Scalar load(const void* address, NumberType type) {
  return trace::scalar_of(Trace::current().states.at({address, type}), type);
}

void store(void* address, const Scalar& x) { Trace::current().states.set({address, x.type}, trace::state_of(x)); }

std::uint64_t demand(const Scalar& x) {
  if (x.staged == nullptr) return x.bits;
  Trace& trace = Trace::current();
  if (x.origin.kind == Origin::Kind::argument) {
    // A guard holds of every call, whether or not it gets here.
    trace.fallbacks.require_reached();
    // A branch on a size is guarded by its outcome, and so leaves the size open.
    if (x.type != kBool) trace.sizes.fix_those_behind(x.staged);
    return trace::number_bits(trace.guards.require(x.staged, trace.signature.leaves()), x.type);
  }
  if (x.origin.kind == Origin::Kind::loop) trace.specialisations.unroll(x.origin.loop, trace::Unrolling::whole);
  detail::raise(
      "a value that depends on a tensor is needed on the host here (as a shape, an axis, a container's index "
      "or a library function's argument); use tensor ops and tensor indexing instead");
}

Scalar only_element(const Tensor& x, NumberType type, const char* op) {
  if (ops::is_split(x)) {
    const auto converted = [&](const Tensor& each) { return weak_tensor(only_element(each, type, op)); };
    const bool is_scalar = ops::rank(ops::splits().read(x).widest()) == 0;
    return only_element(is_scalar ? astype(x, type.dtype) : ops::map_cases(x, converted), type, op);
  }
  detail::Contents contents = ops::without_gradient(detail::read(x, op));
  const ir::NamedType tensor = ops::named_type(contents);
  ops::require_sizes(ops::are_equal(ops::count(tensor.shape), 1), op,
                     ": the tensor must have one element, but has shape ", tensor.shape);
  if (type.dtype != boolean) ops::require_real(op, contents);
  contents =
      ops::cast(ops::reshape(contents, {}), is_complex(tensor.dtype) ? boolean : detail::computed_as(tensor.dtype));
  NumberType element{};
  kernels::with_dtype_in<ir::kAnyDType>(ops::dtype(contents), [&]<class T>(T) { element = number_type<T>(); });
  return convert(trace::scalar_of(trace::State::of(std::move(contents), trace::kTensorOrigin), element), type);
}

Tensor weak_tensor(const Scalar& x) {
  detail::Contents contents = trace::state_of(x).contents;
  contents.weak = true;
  return detail::make_tensor(std::move(contents));
}

}  // namespace graph::staging
