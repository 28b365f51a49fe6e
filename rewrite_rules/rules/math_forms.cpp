// <cmath>, and `abs` of <cstdlib>.
#include <llvm/ADT/StringMap.h>

#include "rules/names.h"
#include "rules/staged_forms.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// What the `libm` primitive computes.
const llvm::StringSet<> kLibm{
    "acos",  "acosh", "asin",      "asinh", "atan", "atanh",     "cbrt",   "ceil",  "cos",   "cosh",     "erf",
    "erfc",  "exp",   "exp2",      "expm1", "fabs", "floor",     "lgamma", "log",   "log10", "log1p",    "log2",
    "logb",  "rint",  "nearbyint", "round", "sin",  "sinh",      "sqrt",   "tan",   "tanh",  "tgamma",   "trunc",
    "atan2", "fdim",  "copysign",  "fmax",  "fmin", "nextafter", "fmod",   "hypot", "pow",   "remainder"};
/// Those that `graph/staging/library.hpp` composes, under the same name.
const llvm::StringSet<> kComposed{"isnan", "isinf", "isfinite", "isnormal", "signbit", "fma", "lerp"};
/// Those that round and then convert to an integer.
const llvm::StringMap<const char*> kRounding{
    {"lround", "round"}, {"llround", "round"}, {"lrint", "rint"}, {"llrint", "rint"}};
const llvm::StringMap<const char*> kComparisons{
    {"isgreater", ">"}, {"isgreaterequal", ">="}, {"isless", "<"}, {"islessequal", "<="}};

bool is_known(StringRef name) {
  return kLibm.contains(name) || kComposed.contains(name) || kRounding.contains(name) || kComparisons.contains(name) ||
         llvm::is_contained({"abs", "labs", "llabs", "ldexp", "scalbn"}, name);
}

/// `float` when every argument is one. Integers count as `double`.
QualType working_type(const Twin& twin, llvm::ArrayRef<const Expr*> arguments) {
  const auto is_float = [](const Expr* e) { return e->getType()->isSpecificBuiltinType(BuiltinType::Float); };
  return llvm::all_of(arguments, is_float) ? twin.context.FloatTy : twin.context.DoubleTy;
}

}  // namespace

std::optional<Code> math_form(Twin& twin, const CallParts& parts) {
  StringRef name = callee_name(parts);
  name.consume_front("__builtin_");
  if (!is_known(name)) name.consume_back("f");
  const auto is_number = [&](const Expr* e) {
    return e->isPRValue() && role_of(twin.program, e->getType()) == Role::number;
  };
  if (!is_known(name) || !is_number(parts.call) || !llvm::all_of(parts.arguments, is_number)) return std::nullopt;

  const bool scales = name == "ldexp" || name == "scalbn";
  const QualType result = parts.call->getType();
  const QualType type =
      name.ends_with("abs") ? result : working_type(twin, llvm::ArrayRef(parts.arguments).drop_back(scales ? 1 : 0));
  std::vector<std::string> operands;
  for (const Expr* argument : parts.arguments) {
    const std::string text = number(twin, argument);
    const bool stays = twin.context.hasSameUnqualifiedType(argument->getType(), type) || (scales && !operands.empty());
    operands.push_back(stays ? text : cat("gl_::cast<", type_name(twin, type), ">(", text, ')'));
  }

  std::string text;
  if (name.ends_with("abs")) {
    text = cat("gl_::abs(", operands.front(), ')');
  } else if (kComparisons.contains(name)) {
    text = cat("((", operands[0], ") ", kComparisons.lookup(name), " (", operands[1], "))");
  } else if (scales || kComposed.contains(name) || operands.size() == 3) {
    text = cat("gl_::", scales ? "ldexp" : name, '(', commas(operands), ')');
  } else {
    text = cat("gl_::math(", quoted(kRounding.contains(name) ? kRounding.lookup(name) : name), ", ", commas(operands),
               ')');
  }
  const bool converts = result->isIntegerType() && !result->isBooleanType() && !name.ends_with("abs");
  return Code{converts ? cat("gl_::cast<", value_type_name(twin, result), ">(", text, ')') : text, true};
}

}  // namespace graphlift::rules
