// Sends each kind of statement to its rule.
#include <llvm/Support/SaveAndRestore.h>

#include "rules/emission/lines.h"
#include "rules/library/stream_forms.h"
#include "rules/skipped_parts.h"
#include "rules/statements/branches.h"
#include "rules/statements/declarations.h"
#include "rules/statements/destructors.h"
#include "rules/statements/exits.h"
#include "rules/statements/loops.h"
#include "rules/twin.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// Each level costs the twin up to five brackets, and Clang accepts 256. The function's body is one more.
constexpr int kMaxNesting = 40;

std::string contents(Twin& twin, const Stmt* s) {
  const auto* block = dyn_cast_or_null<CompoundStmt>(s);
  if (block == nullptr) return statement(twin, s);
  std::string text;
  const std::vector<Stmt*> all = with_guards_apart(twin, {block->body_begin(), block->body_end()});
  for (llvm::ArrayRef<Stmt*> rest(all); !rest.empty(); rest = rest.drop_front()) {
    if (const VarDecl* variable = scoped_variable(twin, rest.front())) {
      text += scoped_block(twin, variable, rest.drop_front());
      break;
    }
    const Message message = message_on_host(twin, rest);
    text += message.text;
    if (message.statements > 0) {
      rest = rest.drop_front(message.statements - 1);
    } else {
      text += statement(twin, rest.front());
    }
  }
  return text + start_line(twin, block->getRBracLoc());
}

}  // namespace

std::string start_line(Twin& twin, SourceLocation at) {
  const SourceManager& sources = twin.program.sources();
  at = sources.getExpansionLoc(at);
  if (at.isInvalid()) return " ";
  constexpr unsigned kMaxIndent = 80;
  return line_directive(sources, at, false) +
         std::string(std::min(sources.getPresumedColumnNumber(at) - 1, kMaxIndent), ' ');
}

std::string start_traced_line(Twin& twin, SourceLocation at) {
  twin.position.line = twin.line_of(at);
  return cat(start_line(twin, at), "gl_::line(", twin.position.line, "); ");
}

std::string statement(Twin& twin, const Stmt* s) {
  if (s == nullptr || isa<NullStmt>(s) || llvm::is_contained(twin.position.hoisted, s)) return "";
  twin.position.place = s->getBeginLoc();
  if (const std::vector<Stmt*> declared = guarding_declarations(twin, s); !declared.empty()) {
    const llvm::SaveAndRestore outer(twin.position.hoisted);
    std::vector<Stmt*> block;
    for (Stmt* each : declared) {
      twin.position.hoisted.push_back(each);
      // The copy is written, and the statement's own is skipped.
      auto* declaration = dyn_cast<DeclStmt>(each);
      block.push_back(declaration != nullptr
                          ? new (twin.context)
                                DeclStmt(declaration->getDeclGroup(), each->getBeginLoc(), each->getEndLoc())
                          : static_cast<Stmt*>(new (twin.context) ParenExpr({}, {}, cast<Expr>(each))));
    }
    block.push_back(const_cast<Stmt*>(s));
    return statement(twin, CompoundStmt::Create(twin.context, block, {}, {}, {}));
  }
  if (const auto* attributed = dyn_cast<AttributedStmt>(s)) return statement(twin, attributed->getSubStmt());
  if (const auto* label = dyn_cast<LabelStmt>(s)) return statement(twin, label->getSubStmt());
  if (isa<CompoundStmt>(s)) {
    const std::string start = start_line(twin, s->getBeginLoc());
    return cat(start, '{', contents(twin, s), '}');
  }

  const std::string start = start_traced_line(twin, s->getBeginLoc());
  if (const auto* e = dyn_cast<Expr>(s)) return cat(start, discarded(twin, e), ';');
  SkippedParts parts(twin, s);
  if (const auto* declaration = dyn_cast<DeclStmt>(s)) {
    const std::string text = declarations(twin, declaration);
    parts.visit();
    return start + text;
  }
  if (const auto* branch = dyn_cast<IfStmt>(s)) return start + if_statement(twin, branch);
  if (const auto* cases = dyn_cast<SwitchStmt>(s)) return start + switch_statement(twin, cases);
  if (const auto* loop = dyn_cast<WhileStmt>(s)) return start + while_loop(twin, loop);
  if (const auto* loop = dyn_cast<DoStmt>(s)) return start + do_loop(twin, loop);
  if (const auto* loop = dyn_cast<ForStmt>(s)) return start + for_loop(twin, loop);
  if (const auto* loop = dyn_cast<CXXForRangeStmt>(s)) return start + range_loop(twin, loop);
  if (isa<BreakStmt, ContinueStmt, ReturnStmt>(s)) return start + exit_statement(twin, s);
  if (isa<SwitchCase>(s)) {
    return twin.refuse(s, Refusal::nested_case_label).text + statement(twin, cast<SwitchCase>(s)->getSubStmt());
  }
  // The checks refuse these, and say why.
  if (isa<GotoStmt, IndirectGotoStmt, AsmStmt, CoroutineBodyStmt>(s) && !twin.unit.refusals.empty()) return "";
  const Code refused = twin.refuse(s, Refusal::odd_statement, describe_construct(s));
  parts.visit();
  return refused.text;
}

std::string code_lambda(Twin& twin, const Stmt* s, const std::string& parameters, const std::string& prologue) {
  const llvm::SaveAndRestore nested(twin.position.depth, twin.position.depth + 1);
  const llvm::SaveAndRestore line(twin.position.line);
  if (twin.position.depth > kMaxNesting + 1 && s != nullptr) {
    return twin.refuse(s, Refusal::deep_nesting, cat(kMaxNesting)).text;
  }
  const std::string head = parameters.empty() ? "[&] {" : cat("[&](", parameters, ") {");
  return cat(head, prologue, contents(twin, s), " return false; }");
}

}  // namespace graphlift::rules
