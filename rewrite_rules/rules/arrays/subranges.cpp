#include "rules/arrays/subranges.h"

#include "analysis/library/arrays.h"
#include "analysis/library/library_types.h"
#include "analysis/types.h"
#include "rules/arrays/arrays.h"
#include "rules/arrays/ranges.h"
#include "rules/emission/text.h"
#include "rules/library/staged_forms.h"
#include "rules/names.h"
#include "rules/types.h"

namespace graphlift::rules {

using namespace clang;

bool is_subrange(QualType type) {
  return !type->isReferenceType() && standard_class(type) == "subrange" && is_staged_position(type_argument(type, 0)) &&
         type_argument(type, 0).getCanonicalType() == type_argument(type, 1).getCanonicalType();
}

std::optional<Code> subrange_call(Twin& twin, const CallParts& parts) {
  const Expr* object = parts.object != nullptr ? parts.object->IgnoreParenImpCasts() : nullptr;
  if (object == nullptr || !is_subrange(object->getType()) || parts.callee->isDefaulted()) return std::nullopt;
  if (twin.uses.is_in_library_call) return twin.refuse(parts.call, Refusal::kept_iterator);
  const StringRef name = callee_name(parts);
  const std::string range = algorithm("all", {unannounced(twin, object)});
  if (name == "begin") return Code{range + ".at(0)"};
  if (name == "end") return Code{cat("[](const auto& gl_all) { return gl_all.at(gl_all.size()); }(", range, ')')};
  if (name == "size") return Code{cat("gl_::cast<::std::size_t>(", range, ".size())"), true};
  if (name == "empty") return Code{cat('(', range, ".size() == 0)"), true};
  return twin.refuse(parts.call, Refusal::pointer_to_library);
}

}  // namespace graphlift::rules
