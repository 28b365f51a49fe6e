// ONNX leaves open much that our primitives define, so most take a few nodes.
#include <bit>
#include <limits>
#include <map>
#include <numbers>

#include "core/raise.h"
#include "formats/onnx/builder.h"
#include "ir/text.h"

namespace graph::onnx {
namespace {

using ir::Op;

class Elementwise {
 public:
  Elementwise(Builder& builder, const Use& use)
      : b_(builder), use_(use), dtype_(use.dtype()), x_(use.operands.front()), y_(use.operands.back()) {}

  Name add() {
    const Op op = use_.node.op;
    if (op == Op::select) return b_.choose(x_, use_.operands[1], y_, dtype_);
    if (op == Op::cast) return cast(use_.node.result()->type.dtype);
    if (op == Op::bitcast || op == Op::real || op == Op::imag || op == Op::complex) refuse(use_.node, ir::op_name(op));
    if (ir::definition(op).compares) return compare(op);
    if (is_floating(dtype_)) return of_floats(op);
    return dtype_ == boolean ? of_booleans(op) : of_integers(op);
  }

 private:
  /// Of one operand, which it converts.
  Elementwise(Builder& builder, const Use& use, DType dtype)
      : b_(builder), use_(use), dtype_(dtype), x_(builder.cast(use.operands.front(), dtype)), y_(x_) {}

  template <class T>
  Name number(T value) {
    return b_.scalar(value, dtype_);
  }
  Name choose(const Name& mask, const Name& a, const Name& b) { return b_.choose(mask, a, b, dtype_); }
  Name is_zero(const Name& x) { return b_("Not", {b_.cast(x, boolean)}); }

  /// An `i64` that orders as the integer or boolean does.
  Name ordered(const Name& x) {
    if (dtype_ != u64) return b_.cast(x, i64);
    return b_("BitwiseXor", {b_.cast(x, i64), b_.scalar(std::numeric_limits<std::int64_t>::min(), i64)});
  }

  Name compare(Op op) {
    const bool is_plain = is_floating(dtype_) || is_signed_integer(dtype_);
    const Names operands = is_plain ? Names{x_, y_} : Names{ordered(x_), ordered(y_)};
    if (op == Op::less || op == Op::less_equal) return b_(op == Op::less ? "Less" : "LessOrEqual", operands);
    const Name equal = b_("Equal", operands);
    return op == Op::equal ? equal : b_("Not", {equal});
  }

  Name cast(DType to) {
    if (!is_floating(dtype_) || !is_integer(to)) return b_.cast(x_, to);
    if (const DType wide = detail::computed_as(dtype_); wide != dtype_) return Elementwise(b_, use_, wide).cast(to);
    const std::uint64_t most = ~std::uint64_t{0} >> (64 - detail::definition_of(to).digits);
    const std::int64_t least = is_signed_integer(to) ? ~static_cast<std::int64_t>(most) : 0;
    const Name is_high = b_("GreaterOrEqual", {x_, number(most)}), is_low = b_("LessOrEqual", {x_, number(least)});
    const Name safe = choose(b_("Or", {b_("IsNaN", {x_}), b_("Or", {is_high, is_low})}), number(0), x_);
    return b_.choose(is_high, b_.scalar(most, to), b_.choose(is_low, b_.scalar(least, to), b_.cast(safe, to), to), to);
  }

  Name of_floats(Op op) {
    static const std::map<Op, const char*> kSame{
        {Op::negate, "Neg"}, {Op::abs, "Abs"},     {Op::floor, "Floor"},  {Op::ceil, "Ceil"},    {Op::sqrt, "Sqrt"},
        {Op::exp, "Exp"},    {Op::log, "Log"},     {Op::sin, "Sin"},      {Op::cos, "Cos"},      {Op::tanh, "Tanh"},
        {Op::erf, "Erf"},    {Op::add, "Add"},     {Op::subtract, "Sub"}, {Op::multiply, "Mul"}, {Op::divide, "Div"},
        {Op::power, "Pow"},  {Op::minimum, "Min"}, {Op::maximum, "Max"}};
    if (const auto same = kSame.find(op); same != kSame.end()) return b_(same->second, use_.operands);
    if (op == Op::remainder) return b_("Mod", use_.operands, {attribute("fmod", 1)});
    if (op == Op::round) return round();
    if (op == Op::log1p) return log1p();
    if (op != Op::libm) ir::fail_for_lack_of_entry("the ONNX export", op);
    return of_c_library(use_.node.attributes.function);
  }

  /// ONNX rounds halves to the even neighbour.
  Name round() {
    const Name size = b_("Abs", {x_}), below = b_("Floor", {size});
    const Name whole =
        choose(b_("GreaterOrEqual", {b_("Sub", {size, below}), number(0.5)}), b_("Add", {below, number(1)}), below);
    return choose(b_("Less", {x_, number(0)}), b_("Neg", {whole}), whole);
  }

  /// The quotient makes up for what the sum lost.
  Name log1p() {
    const Name sum = b_("Add", {x_, number(1)}), kept = b_("Sub", {sum, number(1)}), log = b_("Log", {sum});
    return choose(is_zero(kept), x_, choose(b_("Equal", {kept, x_}), log, b_("Mul", {log, b_("Div", {x_, kept})})));
  }

  /// As in `log1p`, the quotient makes up for the rounding of `exp`.
  Name expm1() {
    const Name power = b_("Exp", {x_}), less = b_("Sub", {power, number(1)});
    const Name exact = choose(is_zero(less), x_, b_("Mul", {less, b_("Div", {x_, b_("Log", {power})})}));
    return choose(b_("Less", {b_("Abs", {x_}), number(1)}), exact, less);
  }

  /// The reciprocal tells -0 from 0.
  Name is_negative(const Name& x) {
    return b_("Or", {b_("Less", {x, number(0)}), b_("Less", {b_("Div", {number(1), x}), number(0)})});
  }
  Name with_sign_of(const Name& size, const Name& sign) {
    return b_("Mul", {size, choose(is_negative(sign), number(-1), number(1))});
  }

  /// The larger magnitude of the two operands, and the smaller over it. Two zeros give 0, and two infinities 1.
  std::pair<Name, Name> size_and_ratio() {
    const Name a = b_("Abs", {x_}), b = b_("Abs", {y_}), is_less = b_("Less", {a, b}), size = choose(is_less, b, a);
    const Name tie = choose(is_zero(a), number(0), number(1));
    return {size, choose(b_("Equal", {a, b}), tie, b_("Div", {choose(is_less, a, b), size}))};
  }

  Name hypot() {
    const auto [size, ratio] = size_and_ratio();
    return b_("Mul", {size, b_("Sqrt", {b_("Add", {number(1), b_("Mul", {ratio, ratio})})})});
  }

  /// The first operand is the rise, and the second the run.
  Name atan2() {
    const Name flat = b_("Atan", {size_and_ratio().second}), is_steep = b_("Less", {b_("Abs", {y_}), b_("Abs", {x_})});
    const Name acute = choose(is_steep, b_("Sub", {number(std::numbers::pi / 2), flat}), flat);
    return with_sign_of(choose(is_negative(y_), b_("Sub", {number(std::numbers::pi), acute}), acute), x_);
  }

  Name of_c_library(std::string_view function) {
    static const std::map<std::string_view, Op> kOwn{
        {"fabs", Op::abs},  {"floor", Op::floor}, {"ceil", Op::ceil},   {"round", Op::round},   {"sqrt", Op::sqrt},
        {"exp", Op::exp},   {"log", Op::log},     {"log1p", Op::log1p}, {"sin", Op::sin},       {"cos", Op::cos},
        {"tanh", Op::tanh}, {"erf", Op::erf},     {"pow", Op::power},   {"fmod", Op::remainder}};
    if (const auto own = kOwn.find(function); own != kOwn.end()) return of_floats(own->second);
    if (function == "exp10") return b_("Pow", {number(10), x_});
    if (function == "expm1") return expm1();
    if (function == "log2") return b_("Div", {b_("Log", {x_}), number(std::numbers::ln2)});
    if (function == "log10") return b_("Div", {b_("Log", {x_}), number(std::numbers::ln10)});
    if (function == "hypot") return hypot();
    if (function == "atan2") return atan2();
    if (function == "copysign") return with_sign_of(b_("Abs", {x_}), y_);
    if (function == "fma") return b_("Add", {b_("Mul", {x_, use_.operands[1]}), y_});
    for (const std::string_view same : {"tan", "asin", "acos", "atan", "sinh", "cosh", "asinh", "acosh", "atanh"}) {
      if (function == same) return b_(static_cast<char>(same[0] - 'a' + 'A') + std::string(same.substr(1)), {x_});
    }
    refuse(use_.node, std::string(function));
  }

  Name of_booleans(Op op) {
    if (op == Op::bit_not) return b_("Not", {x_});
    if (op == Op::bit_xor) return b_("Xor", use_.operands);
    return b_(op == Op::minimum || op == Op::bit_and ? "And" : "Or", use_.operands);
  }

  /// In `i64`, which wraps alike, for the dtypes that runtimes tend to leave out.
  Name wrapping(const char* op, const Name& a, const Name& b) {
    if (is_signed_integer(dtype_)) return b_(op, {a, b});
    return b_.cast(b_(op, {b_.cast(a, i64), b_.cast(b, i64)}), dtype_);
  }

  Name of_integers(Op op) {
    static const std::map<Op, const char*> kBits{{Op::bit_not, "BitwiseNot"},
                                                 {Op::bit_and, "BitwiseAnd"},
                                                 {Op::bit_or, "BitwiseOr"},
                                                 {Op::bit_xor, "BitwiseXor"}};
    if (const auto same = kBits.find(op); same != kBits.end()) return b_(same->second, use_.operands);
    switch (op) {
      case Op::negate:
        return wrapping("Sub", number(0), x_);
      case Op::abs:
        return is_signed_integer(dtype_) ? b_("Abs", {x_}) : x_;
      case Op::add:
      case Op::subtract:
        return wrapping(op == Op::add ? "Add" : "Sub", x_, y_);
      case Op::multiply:
        return wrapping("Mul", x_, y_);
      case Op::divide:
        return quotient();
      case Op::remainder:
        return choose(is_zero(y_), number(0), wrapping("Sub", x_, wrapping("Mul", quotient(), y_)));
      case Op::minimum:
      case Op::maximum:
        return op == Op::minimum ? choose(compare(Op::less), x_, y_) : choose(compare(Op::less), y_, x_);
      case Op::power:
        return power();
      case Op::shift_left:
      case Op::shift_right:
        return shift(op == Op::shift_left);
      default:
        ir::fail_for_lack_of_entry("the ONNX export", op);
    }
  }

  /// A CPU traps on a divisor of 0, and of -1 under the lowest number.
  Name quotient() {
    const Name by_zero = is_zero(y_);
    if (!is_signed_integer(dtype_)) {
      const Name divisor = choose(by_zero, number(1), y_);
      return choose(by_zero, number(0), dtype_ == u64 ? b_("Div", {x_, divisor}) : wrapping("Div", x_, divisor));
    }
    const Name negates = b_("Equal", {y_, number(-1)});
    const Name usual = b_("Div", {x_, choose(b_("Or", {by_zero, negates}), number(1), y_)});
    return choose(by_zero, number(0), choose(negates, wrapping("Sub", number(0), x_), usual));
  }

  /// By squaring, since runtimes compute `Pow` in floats. A known exponent takes only as many steps as it has bits.
  Name power() {
    const ir::Node* exponent = use_.node.operands[1]->node;
    const bool is_known = exponent != nullptr && exponent->op == Op::constant && exponent->constant.size() == 1;
    int steps = 8 * static_cast<int>(dtype_size(dtype_));
    if (is_known) {
      steps = detail::with_dtype(dtype_, [&]<class T>(T) {
        return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(*exponent->constant.as<T>()) | 1U));
      });
    }
    const Name bits = b_.cast(y_, u64);
    Name result = number(1), base = x_;
    for (int step = 0; step < steps; ++step, base = wrapping("Mul", base, base)) {
      const Name is_set = b_.cast(b_("BitwiseAnd", {bits, b_.scalar(std::uint64_t{1} << step, u64)}), boolean);
      result = choose(is_set, wrapping("Mul", result, base), result);
    }
    if (!is_signed_integer(dtype_)) return result;
    const Name vanishes =
        b_("And", {b_("Less", {y_, number(0)}), b_("Not", {b_("Equal", {b_("Abs", {x_}), number(1)})})});
    return choose(vanishes, number(0), result);
  }

  /// ONNX shifts only unsigned numbers, by less than their width. A negative one goes right as its complement.
  Name shift(bool goes_left) {
    const Name count = b_.cast(y_, i64);
    const Name fits = b_("And", {b_("GreaterOrEqual", {count, b_.scalar(0, i64)}),
                                 b_("Less", {count, b_.scalar(8 * dtype_size(dtype_), i64)})});
    const bool keeps_sign = !goes_left && is_signed_integer(dtype_);
    const Name flip = keeps_sign ? choose(b_("Less", {x_, number(0)}), number(-1), number(0)) : number(0);
    const Name safe_count = b_.cast(b_.choose(fits, count, b_.scalar(0, i64), i64), u64);
    const Name shifted = b_("BitShift", {b_.cast(b_("BitwiseXor", {x_, flip}), u64), safe_count},
                            {text_attribute("direction", goes_left ? "LEFT" : "RIGHT")});
    return b_("BitwiseXor", {choose(fits, b_.cast(shifted, dtype_), number(0)), flip});
  }

  Builder& b_;
  const Use& use_;
  DType dtype_;
  Name x_, y_;
};

}  // namespace

Name add_elementwise(Builder& b, const Use& use) { return Elementwise(b, use).add(); }

}  // namespace graph::onnx
