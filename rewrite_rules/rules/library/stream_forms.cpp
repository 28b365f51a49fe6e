#include "rules/library/stream_forms.h"

#include "analysis/library/library_calls.h"
#include "analysis/stream_messages.h"
#include "analysis/types.h"
#include "rules/emission/links.h"
#include "rules/emission/text.h"
#include "rules/expressions/literals.h"
#include "rules/names.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

const VarDecl* named_stream(const Twin& twin, const Expr* e) {
  const auto* name = dyn_cast<DeclRefExpr>(e);
  const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return is_text_stream(variable) && twin.locals.variables.contains(variable) ? variable : nullptr;
}

bool mentions(const Stmt* s, const VarDecl* variable) {
  bool found = false;
  visit_text(s, [&](const Stmt* node) {
    found = found || (isa<DeclRefExpr>(node) && cast<DeclRefExpr>(node)->getDecl() == variable);
    return !found;
  });
  return found;
}

}  // namespace

Message message_on_host(Twin& twin, llvm::ArrayRef<Stmt*> statements) {
  std::optional<StreamMessage> message = find_stream_message(twin.program, statements);
  if (!message) return {};
  const VarDecl* stream = message->stream;
  const std::size_t count = message->statements;
  std::vector<const Expr*>& operands = message->operands;
  const Stmt* last = statements[count - 1];
  const CallExpr* call = message->print;
  const bool throws = call == nullptr;
  const auto may_be_staged = [&](const Expr* each) {
    return twin.program.is_tensor(each->getType()) ||
           (role_of(twin.program, each->getType()) == Role::number && !folded(twin, each));
  };
  if (llvm::none_of(operands, may_be_staged) || !mentions(last, stream)) return {};
  // A host function may write nothing that the graph goes on to use.
  if (call != nullptr) {
    llvm::copy_if(call->arguments(), std::back_inserter(operands),
                  [&](const Expr* each) { return !mentions(each, stream); });
  }
  const auto writes = [&](const Expr* each) { return twin.unit.effects.of(each) == OperandEffects::Level::writes; };
  const auto uses_stream = [&](const Stmt* each) { return mentions(each, stream); };
  if (llvm::any_of(operands, writes) || llvm::any_of(statements.drop_front(count), uses_stream)) return {};
  const std::optional<std::string> function = link_statements(twin, statements.take_front(count), throws).function;
  if (!function) return {};
  const std::string start = start_traced_line(twin, last->getBeginLoc());
  if (throws) return {cat(start, "gl_::try_to_throw_from(", *function, ");"), 0};
  return {cat(start, "gl_::host_call(", *function, ", {});"), count};
}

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
