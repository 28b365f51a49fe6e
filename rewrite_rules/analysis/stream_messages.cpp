#include "analysis/stream_messages.h"

#include "analysis/types.h"
#include "analysis/walk.h"

namespace graphlift {
namespace {

using namespace clang;

/// What `stream << a << b` writes. Nothing for another statement.
std::optional<std::vector<const Expr*>> written_to(const VarDecl* stream, const Stmt* s) {
  const auto* e = dyn_cast<Expr>(s);
  std::vector<const Expr*> operands;
  while (e != nullptr) {
    e = e->IgnoreImplicit()->IgnoreParenImpCasts();
    if (const auto* name = dyn_cast<DeclRefExpr>(e); name != nullptr && name->getDecl() == stream) return operands;
    const auto* insertion = dyn_cast<CXXOperatorCallExpr>(e);
    if (insertion == nullptr || insertion->getOperator() != OO_LessLess) break;
    operands.push_back(insertion->getArg(1));
    e = insertion->getArg(0);
  }
  return std::nullopt;
}

}  // namespace

bool is_text_stream(const VarDecl* variable) {
  if (variable == nullptr || !variable->isLocalVarDecl() || !variable->hasLocalStorage() || variable->isInitCapture() ||
      variable->getType()->isReferenceType() ||
      !llvm::is_contained({"basic_ostringstream", "basic_stringstream"}, standard_class(variable->getType()))) {
    return false;
  }
  const auto* made = dyn_cast<CXXConstructExpr>(variable->getInit()->IgnoreImplicit());
  return made != nullptr && made->getNumArgs() == 0;
}

std::optional<StreamMessage> find_stream_message(const Program& program, llvm::ArrayRef<Stmt*> statements) {
  const auto* declared = dyn_cast<DeclStmt>(statements.front());
  StreamMessage message{declared != nullptr && declared->isSingleDecl() ? dyn_cast<VarDecl>(declared->getSingleDecl())
                                                                        : nullptr};
  if (!is_text_stream(message.stream)) return std::nullopt;
  for (const Stmt* s : statements.drop_front()) {
    ++message.statements;
    if (const std::optional<std::vector<const Expr*>> written = written_to(message.stream, s)) {
      llvm::append_range(message.operands, *written);
      continue;
    }
    const Expr* last = isa<Expr>(s) ? cast<Expr>(s)->IgnoreImplicit() : nullptr;
    message.print = dyn_cast_or_null<CallExpr>(last);
    const FunctionDecl* callee = message.print != nullptr ? message.print->getDirectCallee() : nullptr;
    const bool prints = callee != nullptr && callee->getNameAsString() == "print" && program.in_graph_api(callee);
    if (prints || isa_and_nonnull<CXXThrowExpr>(last)) return message;
    break;
  }
  return std::nullopt;
}

bool is_in_stream_message(const Program& program, const FunctionDecl* function, SourceLocation at) {
  bool found = false;
  walk(function, [&](const Stmt* node, SourceLocation /*at*/) {
    const auto* block = dyn_cast<CompoundStmt>(node);
    if (block == nullptr) return;
    for (llvm::ArrayRef<Stmt*> rest(block->body_begin(), block->body_end()); !rest.empty(); rest = rest.drop_front()) {
      const std::optional<StreamMessage> message = find_stream_message(program, rest);
      found = found || (message && program.sources().isPointWithin(at, rest.front()->getBeginLoc(),
                                                                   rest[message->statements - 1]->getEndLoc()));
    }
  });
  return found;
}

}  // namespace graphlift
