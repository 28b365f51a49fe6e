#include "rules/statements/branches.h"

#include <llvm/Support/SaveAndRestore.h>

#include "analysis/walk.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// The declarations in the parentheses of an `if` or `switch`, which leave the trace on the statement's line.
template <class Statement>
std::string header(Twin& twin, const Statement* s) {
  std::string text = statement(twin, s->getInit());
  text += statement(twin, s->getConditionVariableDeclStmt());
  return text.empty() ? text : text + start_traced_line(twin, s->getBeginLoc());
}

const IfStmt* next_in_chain(const IfStmt* s) {
  const auto* next = dyn_cast_or_null<IfStmt>(s->getElse());
  const bool is_simple = next != nullptr && !next->isConstexpr() && !next->isConsteval() &&
                         next->getInit() == nullptr && next->getConditionVariable() == nullptr;
  return is_simple ? next : nullptr;
}

std::string chain(Twin& twin, const IfStmt* first) {
  std::vector<std::string> arms;
  const Stmt* last = nullptr;
  for (const IfStmt* s = first; s != nullptr; s = next_in_chain(s)) {
    const std::string start = start_traced_line(twin, s->getBeginLoc());
    const std::string condition = number(twin, s->getCond());
    arms.push_back(cat("{[&] {", start, "return ", condition, "; }, ", code_lambda(twin, s->getThen()), '}'));
    last = s->getElse();
  }
  if (last != nullptr) arms.push_back(cat("{[] { return true; }, ", code_lambda(twin, last), '}'));
  return cat("if (gl_::if_chain({", commas(arms), "})) return true;");
}

std::string staged_if(Twin& twin, const IfStmt* s) {
  if (s->isConsteval()) return twin.refuse(s, Refusal::if_consteval).text;
  if (s->isConstexpr()) return statement(twin, s->getNondiscardedCase(twin.context).value_or(nullptr));
  if (next_in_chain(s) != nullptr) return chain(twin, s);
  std::vector<std::string> arguments{number(twin, s->getCond())};
  arguments.push_back(code_lambda(twin, s->getThen()));
  if (s->getElse() != nullptr) arguments.push_back(code_lambda(twin, s->getElse()));
  return cat("if (gl_::if_(", commas(arguments), ")) return true;");
}

/// The statements from one run of labels to the next.
struct Segment {
  std::vector<std::string> tests;
  bool is_default = false;
  std::vector<Stmt*> statements;
};

std::string label_test(Twin& twin, const CaseStmt* label) {
  const std::string low = number(twin, label->getLHS());
  if (label->getRHS() == nullptr) return cat("(gl_value == ", low, ')');
  return cat("((gl_value >= ", low, ") & (gl_value <= ", number(twin, label->getRHS()), "))");
}

const Stmt* without_attributes(const Stmt* s) {
  const auto* attributed = dyn_cast<AttributedStmt>(s);
  return attributed != nullptr ? attributed->getSubStmt() : s;
}

std::vector<Segment> segments_of(Twin& twin, const SwitchStmt* s) {
  // The first one is before any label, and never runs.
  std::vector<Segment> segments(1);
  const auto* block = dyn_cast<CompoundStmt>(s->getBody());
  for (const Stmt* each : block != nullptr ? std::vector<const Stmt*>(block->body_begin(), block->body_end())
                                           : std::vector{s->getBody()}) {
    each = without_attributes(each);
    if (isa<SwitchCase>(each)) segments.emplace_back();
    while (const auto* label = dyn_cast<SwitchCase>(each)) {
      if (const auto* value = dyn_cast<CaseStmt>(label)) {
        segments.back().tests.push_back(label_test(twin, value));
      } else {
        segments.back().is_default = true;
      }
      each = without_attributes(label->getSubStmt());
    }
    segments.back().statements.push_back(const_cast<Stmt*>(each));
  }
  return segments;
}

/// Each segment becomes a lambda, so a variable cannot be declared in one and used in another.
void refuse_shared_variables(Twin& twin, llvm::ArrayRef<Segment> segments) {
  llvm::DenseSet<const Decl*> earlier;
  for (const Segment& segment : segments) {
    for (const Stmt* s : segment.statements) {
      walk(s, twin.context, [&](const Stmt* node, SourceLocation at) {
        const auto* use = dyn_cast<DeclRefExpr>(node);
        if (use == nullptr || !earlier.contains(use->getDecl())) return;
        twin.refuse(at, Refusal::variable_of_earlier_case, quoted_name(use->getDecl()));
      });
    }
    for (const Stmt* s : segment.statements) {
      if (const auto* declared = dyn_cast<DeclStmt>(s)) earlier.insert(declared->decl_begin(), declared->decl_end());
    }
  }
}

}  // namespace

std::string if_statement(Twin& twin, const IfStmt* s) {
  const std::string declared = header(twin, s);
  const std::string text = staged_if(twin, s);
  return declared.empty() && !s->isConstexpr() ? text : cat('{', declared, text, '}');
}

std::string switch_statement(Twin& twin, const SwitchStmt* s) {
  const std::string declared = header(twin, s);
  const std::string value = number(twin, s->getCond());
  const std::vector<Segment> segments = segments_of(twin, s);
  refuse_shared_variables(twin, segments);
  std::vector<std::string> cases;
  for (const Segment& segment : segments) {
    if (segment.statements.empty()) continue;
    const Stmt* body = CompoundStmt::Create(twin.context, segment.statements, {}, {}, {});
    const std::string test = segment.tests.empty() ? "false" : llvm::join(segment.tests, " | ");
    cases.push_back(
        cat("{[&] { return ", test, "; }, ", code_lambda(twin, body), segment.is_default ? ", true}" : "}"));
  }
  return cat('{', declared, "const auto gl_value = ", value, "; if (gl_::switch_({", commas(cases),
             "})) return true; }");
}

}  // namespace graphlift::rules
