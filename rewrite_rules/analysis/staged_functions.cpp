#include "analysis/staged_functions.h"

#include <clang/AST/DeclCXX.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include "analysis/library.h"
#include "analysis/types.h"

namespace graphlift {
namespace {

using namespace clang;
using Form = MathFunction::Form;

llvm::StringMap<MathFunction> make_math_table() {
  llvm::StringMap<MathFunction> table;
  // `a=b` gives `a` the staged form of `b`.
  const auto add = [&](Form form, llvm::StringRef entries) {
    for (const llvm::StringRef entry : llvm::split(entries, ' ')) {
      const auto [name, staged] = entry.split('=');
      table.try_emplace(name, MathFunction{form, staged.empty() ? name : staged});
    }
  };
  add(Form::libm,
      "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fdim floor fmax fmin "
      "fmod lgamma log log10 log1p log2 logb nearbyint nextafter pow remainder rint round sin sinh sqrt tan tanh "
      "tgamma trunc lround=round llround=round lrint=rint llrint=rint");
  add(Form::floating,
      "exp10 fma fpclassify hypot ilogb isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan "
      "isnormal isunordered lerp signbit");
  add(Form::scaling, "ldexp scalbn=ldexp scalbln=ldexp");
  add(Form::absolute, "abs fabs=abs labs=abs llabs=abs");
  add(Form::as_given,
      "bit_ceil bit_floor bit_width countl_one countl_zero countr_one countr_zero has_single_bit popcount rotl rotr "
      "cmp_equal cmp_greater cmp_greater_equal cmp_less cmp_less_equal cmp_not_equal midpoint "
      "popcountl=popcount popcountll=popcount clz=countl_zero clzl=countl_zero clzll=countl_zero ctz=countr_zero "
      "ctzl=countr_zero ctzll=countr_zero");
  return table;
}

bool is_staged_type(QualType type, const ASTContext& context) {
  return type->isArithmeticType() && !type->isAnyComplexType() && context.getTypeSize(type) <= 64;
}

}  // namespace

std::optional<MathFunction> math_function(const FunctionDecl* callee) {
  static const llvm::StringMap<MathFunction> kMath = make_math_table();
  const bool is_c = callee->getDeclContext()->getRedeclContext()->isTranslationUnit();
  if (callee->getIdentifier() == nullptr || !(is_c || callee->isInStdNamespace())) return std::nullopt;
  llvm::StringRef name = callee->getName();
  name.consume_front("__builtin_");
  if (!kMath.contains(name)) name.consume_back("f");
  const auto found = kMath.find(name);
  const ASTContext& context = callee->getASTContext();
  const auto is_staged = [&](const ParmVarDecl* parameter) { return is_staged_type(parameter->getType(), context); };
  if (found == kMath.end() || !is_staged_type(callee->getReturnType(), context) ||
      !llvm::all_of(callee->parameters(), is_staged)) {
    return std::nullopt;
  }
  return found->second;
}

bool takes_staged_numbers(const FunctionDecl* callee) {
  static const llvm::StringSet<> kFunctions{
      "__builtin_expect", "accumulate",  "addressof",  "as_const",    "clamp", "exchange", "fill", "forward", "invoke",
      "make_pair",        "make_shared", "make_tuple", "make_unique", "max",   "min",      "move", "swap",    "tie"};
  static const llvm::StringSet<> kMethods{"emplace_back", "fill", "operator=", "push_back", "reserve"};
  static const llvm::StringSet<> kConstructors{"optional", "pair", "tuple", "vector"};
  const std::string name = library_name(callee);
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  if (method == nullptr) return math_function(callee) || kFunctions.contains(name);
  const llvm::StringRef owner = method->getParent()->getName();
  if (isa<CXXConstructorDecl>(method)) return kConstructors.contains(owner);
  if (name == "emplace") return owner == "optional";
  if (name == "operator()") return owner == "function";
  return kMethods.contains(name) && owner != "basic_string";
}

}  // namespace graphlift
