// `memset`, `memcpy` and `memmove` of flat elements.
#include <clang/AST/ExprCXX.h>

#include "analysis/library/arrays.h"
#include "rules/arrays/arrays.h"
#include "rules/emission/text.h"
#include "rules/library/operations.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/objects/tracking.h"

namespace graphlift::rules {

using namespace clang;

std::optional<Code> bytes_call(Twin& twin, const CallParts& parts) {
  if (!works_on_flat_bytes(parts.call) || twin.uses.unused != parts.call) return std::nullopt;
  const Expr* target = typed_pointer(parts.arguments[0]);
  if (!require_copyable(twin, target->getType()->getPointeeType(), target->getExprLoc())) return Code{};
  const StringRef name = callee_name(parts);
  const std::string first = placed(twin, target);
  const std::string second = name.ends_with("set") ? number_operand(twin, parts.arguments[1], twin.context.IntTy)
                                                   : placed(twin, typed_pointer(parts.arguments[1]));
  const std::string bytes = number_operand(twin, parts.arguments[2], twin.context.getSizeType());
  const char* form = name.ends_with("set") ? "set" : name.ends_with("cpy") ? "copy" : "move";
  return Code{cat("gl_::", form, "_bytes(", first, ", ", second, ", ", bytes, ')')};
}

}  // namespace graphlift::rules
