#include "rules/arrays/range_functions.h"

#include "analysis/library/arrays.h"
#include "analysis/types.h"
#include "rules/arrays/arrays.h"
#include "rules/arrays/ranges.h"
#include "rules/emission/text.h"
#include "rules/names.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// `size` for a call of the object `std::ranges::size`, and empty for a call of any object that is not the library's.
StringRef function_name(const CallParts& parts) {
  const auto* name = parts.object != nullptr ? dyn_cast<DeclRefExpr>(parts.object->IgnoreParenImpCasts()) : nullptr;
  const bool is_own =
      name != nullptr && parts.callee->getOverloadedOperator() == OO_Call && in_standard_library(name->getDecl());
  return is_own ? name->getDecl()->getName() : "";
}

std::optional<Code> property(Twin& twin, StringRef name, const CallParts& parts) {
  const std::string type = try_type_name(twin, parts.call->getType()).value_or("");
  const auto array = [&] { return items_of(twin, parts.arguments[0]); };
  if (name == "empty") return Code{array() + ".empty()", true};
  if (name == "size" || name == "ssize") return Code{cat("gl_::cast<", type, ">(", array(), ".size())"), true};
  name.consume_front("c");
  name.consume_front("r");
  if (!llvm::is_contained({"begin", "end", "data"}, name) || !is_staged_position(parts.call->getType()))
    return std::nullopt;
  return Code{cat(array(), ".template ", name == "end" ? "end" : "begin", '<', type, ">()")};
}

}  // namespace

std::optional<Code> range_function_call(Twin& twin, const CallParts& parts) {
  const StringRef name = function_name(parts);
  const Expressions arguments =
      Expressions(parts.arguments).take_until([](const Expr* each) { return isa<CXXDefaultArgExpr>(each); });
  if (name.empty() || arguments.empty() || twin.uses.is_in_library_call || runs_own_operations(twin, parts.callee))
    return std::nullopt;
  if (arguments.size() == 1 && is_staged_array(arguments[0]->getType())) return property(twin, name, parts);
  if (name == "iter_swap" && is_staged_position(arguments[0]->getType()) &&
      is_staged_position(arguments[1]->getType())) {
    const std::string first = algorithm("counted", {placed(twin, arguments[0]), "1"});
    return Code{"(void)" + algorithm("swap_ranges", {first, algorithm("from", {placed(twin, arguments[1])})})};
  }
  const auto is_number = [&](const Expr* each) { return role_of(twin.program, each->getType()) == Role::number; };
  const bool chooses = llvm::is_contained({"min", "max", "clamp"}, name) && llvm::all_of(arguments, is_number);
  if (!chooses && (name != "swap" || !is_flat(arguments[0]->getType()))) return std::nullopt;
  std::vector<std::string> texts;
  for (const Expr* each : arguments) texts.push_back(expression(twin, each).text);
  return Code{cat("gl_::", chooses ? name : "swap_objects", '(', commas(texts), ')')};
}

}  // namespace graphlift::rules
