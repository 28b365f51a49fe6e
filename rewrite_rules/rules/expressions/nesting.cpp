#include "rules/expressions/nesting.h"

#include <llvm/Support/SaveAndRestore.h>

#include "rules/names.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

constexpr int kMaxPartDepth = 48;
constexpr int kMaxDepth = 250;

/// Clang counts parentheses and braces apart.
int depth_of(StringRef text) {
  int parentheses = 0, braces = 0, deepest = 0;
  bool in_string = false;
  for (const char *at = text.begin(), *end = text.end(); at < end; ++at) {
    if (*at == '"') in_string = !in_string;
    if (*at == '\\') ++at;
    if (in_string) continue;
    parentheses += *at == '(' ? 1 : *at == ')' ? -1 : 0;
    braces += *at == '{' ? 1 : *at == '}' ? -1 : 0;
    deepest = std::max({deepest, parentheses, braces});
  }
  return deepest;
}

/// A lambda's temporaries end with it, so its result must not refer to one.
bool is_self_contained(const Twin& twin, const Expr* e) {
  return e->isPRValue() && !isa<InitListExpr>(e) && !any_part(twin.program, e->getType(), [&](QualType part) {
           const Role role = role_of(twin.program, part);
           return role != Role::number && role != Role::carrier && graph_name(twin.program, part) != "Tensor";
         });
}

}  // namespace

Code with_shallow_nesting(Twin& twin, const Expr* e, llvm::function_ref<Code()> write) {
  // A member's initialiser may name parts that are declared further in.
  if (twin.position.default_user != nullptr || !is_self_contained(twin, e)) return write();
  std::vector<std::string> own_parts;
  const bool is_root = twin.hoisting.inner_parts == nullptr;
  const llvm::SaveAndRestore parts(twin.hoisting.inner_parts, is_root ? &own_parts : twin.hoisting.inner_parts);
  Code code = write();
  if (is_root ? own_parts.empty() : depth_of(code.text) <= kMaxPartDepth) return code;
  const std::string type = value_type_name(twin, e->getType());
  const std::string lambda = cat("[&]() -> ", code.staged ? cat("gl_::Staged<", type, '>') : type, " { ",
                                 llvm::join(own_parts, ""), "return ", code.text, "; }");
  if (is_root) return {cat('(', lambda, "())"), code.staged};
  const std::string name = cat("gl_inner_", twin.hoisting.inner_parts->size());
  twin.hoisting.inner_parts->push_back(cat("const auto ", name, " = ", lambda, "; "));
  return {name + "()", code.staged};
}

void require_shallow_nesting(Twin& twin, StringRef text) {
  if (depth_of(text) > kMaxDepth) twin.refuse(twin.function->getLocation(), Refusal::deep_expression);
}

}  // namespace graphlift::rules
