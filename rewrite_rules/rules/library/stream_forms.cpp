#include "rules/library/stream_forms.h"

#include "analysis/library/library_calls.h"
#include "analysis/types.h"
#include "rules/emission/text.h"
#include "rules/names.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_text_stream(const VarDecl* variable) {
  if (variable == nullptr || !variable->isLocalVarDecl() || !variable->hasLocalStorage() || variable->isInitCapture() ||
      variable->getType()->isReferenceType() ||
      !llvm::is_contained({"basic_ostringstream", "basic_stringstream"}, standard_class(variable->getType()))) {
    return false;
  }
  const auto* made = dyn_cast<CXXConstructExpr>(unwrapped(variable->getInit()));
  return made != nullptr && made->getNumArgs() == 0;
}

const VarDecl* named_stream(const Twin& twin, const Expr* e) {
  const auto* name = dyn_cast<DeclRefExpr>(e);
  const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return is_text_stream(variable) && twin.locals.variables.contains(variable) ? variable : nullptr;
}

}  // namespace

std::optional<std::string> stream_declaration(Twin& twin, const VarDecl* variable) {
  if (!is_text_stream(variable)) return std::nullopt;
  return cat("auto&& ", local_name(variable), " = gl_::Held<gl_::TextStream<",
             value_type_name(twin, variable->getType()), ">>().object;");
}

std::optional<Code> stream_form(Twin& twin, const Expr* e) {
  if (const VarDecl* stream = named_stream(twin, e)) return Code{cat("gl_::mutated(", local_name(stream), ").stream")};
  if (const auto* call = dyn_cast<CXXMemberCallExpr>(e); call != nullptr && call->getMethodDecl() != nullptr) {
    const VarDecl* stream = named_stream(twin, call->getImplicitObjectArgument()->IgnoreParenImpCasts());
    if (stream == nullptr || call->getNumArgs() > 0 || call->getMethodDecl()->getNameAsString() != "str")
      return std::nullopt;
    return Code{local_name(stream) + ".stream.str()"};
  }
  const auto* insertion = dyn_cast<CXXOperatorCallExpr>(e);
  if (insertion == nullptr || insertion->getOperator() != OO_LessLess ||
      !standard_class(e->getType()).ends_with("stream"))
    return std::nullopt;
  const auto* name = dyn_cast<DeclRefExpr>(insertion->getArg(1)->IgnoreParenImpCasts());
  const auto* function = name != nullptr ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr;
  if (function == nullptr || library_entry(function, twin.program).form != Form::manipulator) return std::nullopt;
  return Code{cat(expression(twin, insertion->getArg(0)).text, " << ::std::", function->getName())};
}

}  // namespace graphlift::rules
