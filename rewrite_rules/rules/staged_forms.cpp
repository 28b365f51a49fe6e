#include "rules/staged_forms.h"

namespace graphlift::rules {

llvm::StringRef callee_name(const CallParts& parts) {
  return parts.callee->getIdentifier() != nullptr ? parts.callee->getName() : "";
}

std::optional<Code> staged_form(Twin& twin, const CallParts& parts) {
  if (twin.program.in_graph_api(parts.callee)) {
    if (std::optional<Code> code = graph_form(twin, parts)) return code;
  }
  if (parts.object != nullptr) return container_form(twin, parts);
  if (twin.program.origin(parts.callee) != Origin::library) return std::nullopt;
  if (std::optional<Code> code = math_form(twin, parts)) return code;
  return utility_form(twin, parts);
}

}  // namespace graphlift::rules
