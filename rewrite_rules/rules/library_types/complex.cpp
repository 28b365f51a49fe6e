// `std::complex`, whose value is a `gl_::Complex` between one function and the next.
//
//   z * std::polar(1.0, phase)
// becomes
//   (gl_::complex_of(z) * gl_::complex_of(gl_::polar(1.0, gl_::get(phase)).held<Z>())).held<Z>()
#include "analysis/library/library_types.h"
#include "rules/expressions/variables.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// A `Complex` or a `Number`, of the precision `real`.
std::string value_of(Twin& twin, const Expr* e, QualType real) {
  const QualType type = e->getType()->isPointerType() ? e->getType()->getPointeeType() : e->getType();
  if (!is_complex(type)) return number_operand(twin, e, real);
  std::string text = cat("gl_::complex_of(", read_operand(twin, e), ')');
  if (twin.context.hasSameType(type_argument(type, 0), real)) return text;
  return cat(text, ".template as<", type_name(twin, real), ">()");
}

/// The same, with an imaginary zero for a real operand.
std::string complex_value_of(Twin& twin, const Expr* e, QualType real) {
  std::string text = value_of(twin, e, real);
  return e->getType()->isArithmeticType() ? cat("gl_::Complex<", type_name(twin, real), ">{", text, '}') : text;
}

Code result_of(Twin& twin, const std::string& value, QualType type) {
  return {is_complex(type) ? cat(value, ".template held<", value_type_name(twin, type), ">()") : value, true};
}

std::optional<Code> method(Twin& twin, const CallParts& parts) {
  const OverloadedOperatorKind op = parts.callee->getOverloadedOperator();
  const StringRef name = callee_name(parts);
  const QualType real = type_argument(object_type(twin, parts), 0);
  if (op == OO_Equal || (op == OO_None && name != "real" && name != "imag")) return std::nullopt;
  if (parts.arguments.empty()) return Code{cat(value_of(twin, parts.object, real), '.', name), true};
  const std::string target = cat("gl_::ComplexTarget(gl_::lvalue(", accessed_object(twin, parts.object), "))");
  const QualType given = parts.arguments[0]->getType();
  const std::string value = value_of(twin, parts.arguments[0], is_complex(given) ? type_argument(given, 0) : real);
  return Code{op == OO_None ? cat(target, '.', name, '(', value, ')')
                            : cat(target, ' ', getOperatorSpelling(op), ' ', value)};
}

std::string power(Twin& twin, const CallParts& parts, QualType real) {
  const std::string base = value_of(twin, parts.arguments[0], real);
  if (!parts.callee->getParamDecl(1)->getType()->isSpecificBuiltinType(BuiltinType::Int)) {
    return cat("gl_::complex_power(", base, ", ", value_of(twin, parts.arguments[1], real), ')');
  }
  const std::string exponent = number(twin, parts.arguments[1]);
  return cat("gl_::integer_power({", twin.position.line, ", ", twin.position.loops++, "}, ", base, ", ", exponent, ')');
}

std::optional<std::string> function_value(Twin& twin, const CallParts& parts, QualType real) {
  const StringRef name = callee_name(parts);
  const auto value = [&](std::size_t index) { return value_of(twin, parts.arguments[index], real); };
  if (const OverloadedOperatorKind op = parts.callee->getOverloadedOperator(); op != OO_None) {
    const std::string first = value(0);
    return parts.arguments.size() == 1 ? cat('(', getOperatorSpelling(op), first, ')')
                                       : cat('(', first, ' ', getOperatorSpelling(op), ' ', value(1), ')');
  }
  if (name == "pow") return power(twin, parts, real);
  if (name == "polar") {
    const std::string length = value(0);
    return cat("gl_::polar(", length, ", ", value(1), ')');
  }
  const auto only = [&] { return complex_value_of(twin, parts.arguments[0], real); };
  if (name == "real" || name == "imag") return cat(only(), '.', name);
  if (llvm::is_contained({"abs", "fabs", "arg", "norm", "conj", "proj", "log10"}, name)) {
    return cat(only(), '.', name == "fabs" ? "abs" : name, "()");
  }
  if (!llvm::is_contained({"sqrt", "exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan",
                           "asinh", "acosh", "atanh"},
                          name)) {
    return std::nullopt;
  }
  return cat(only(), ".call(\"c", name, "_real\", \"c", name, "_imag\")");
}

/// `std::norm(x)` and its like, which generic code also calls on a real number.
bool takes_real_as_complex(const Twin& twin, const CallParts& parts) {
  return parts.object == nullptr && llvm::is_contained({"real", "imag", "norm"}, callee_name(parts)) &&
         role_of(twin.program, parts.arguments[0]->getType()) == Role::number;
}

}  // namespace

std::optional<Code> complex_call(Twin& twin, const CallParts& parts) {
  const QualType result = parts.call->getType();
  if (isa<UserDefinedLiteral>(parts.call) && is_complex(result)) {
    const auto literals = constant_numbers(twin, parts.call, type_argument(result, 0));
    if (!literals) return std::nullopt;
    return result_of(
        twin, cat("gl_::Complex<", type_name(twin, type_argument(result, 0)), ">{", commas(*literals), '}'), result);
  }
  if (!computes_with(parts.callee, is_complex) && !takes_real_as_complex(twin, parts)) return std::nullopt;
  if (parts.object != nullptr) return method(twin, parts);
  QualType real = is_complex(result) ? type_argument(result, 0) : result;
  if (result->isBooleanType()) real = type_argument(parts.arguments[0]->getType(), 0);
  const std::optional<std::string> value = function_value(twin, parts, real);
  return value ? std::optional(result_of(twin, *value, result)) : std::nullopt;
}

std::string complex_tensor(Twin& twin, const Expr* e) {
  return cat("gl_::tensor(", value_of(twin, e, type_argument(e->getType(), 0)), ')');
}

Code complex_item(Twin& twin, const CallParts& parts) {
  const QualType result = parts.call->getType();
  return result_of(twin,
                   cat("gl_::complex_item<", type_name(twin, type_argument(result, 0)), ">(",
                       accessed_object(twin, parts.object), ')'),
                   result);
}

std::optional<Code> complex_construction(Twin& twin, const CXXConstructExpr* e) {
  if (!computes_with(e->getConstructor(), is_complex)) return std::nullopt;
  const QualType real = type_argument(e->getType(), 0);
  const std::string first = value_of(twin, e->getArg(0), real);
  if (e->getNumArgs() == 1) return result_of(twin, first, e->getType());
  return result_of(
      twin, cat("gl_::Complex<", type_name(twin, real), ">{", first, ", ", value_of(twin, e->getArg(1), real), '}'),
      e->getType());
}

}  // namespace graphlift::rules
