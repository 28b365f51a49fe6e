#include "checks/consequences.h"

#include <llvm/ADT/SetVector.h>

#include <map>

#include "analysis/call_graph.h"
#include "analysis/types.h"
#include "analysis/walk.h"

namespace graphlift {
namespace {

using namespace clang;

using ObjectVisitor = llvm::function_ref<void(const ValueDecl*, SourceLocation)>;

/// Visits each declaration and use of a variable or a member.
void visit_objects(const FunctionDecl* function, ObjectVisitor visit) {
  for (const ParmVarDecl* parameter : function->parameters()) visit(parameter, parameter->getLocation());
  walk(function, [&](const Stmt* node, SourceLocation at) {
    if (const auto* name = dyn_cast<DeclRefExpr>(node)) visit(name->getDecl(), at);
    if (const auto* member = dyn_cast<MemberExpr>(node)) visit(member->getMemberDecl(), at);
    if (const auto* declarations = dyn_cast<DeclStmt>(node)) {
      for (const Decl* each : declarations->decls()) {
        if (const auto* variable = dyn_cast<VarDecl>(each)) visit(variable, variable->getLocation());
      }
    }
  });
}

/// Only a library's classes and C's handles are refused wherever they appear.
bool can_be_refused(const ValueDecl* object, const Program& program) {
  QualType type = object->getType().getNonReferenceType();
  if (type->isPointerType()) type = type->getPointeeType();
  return !isa<FunctionDecl>(object) && !is_number(type) && !program.is_tensor(type);
}

}  // namespace

Consequences::Consequences(const Program& program, const Refusals::Causes& causes) : program_(program) {
  llvm::SetVector<const FunctionDecl*> refused;
  for (const auto& [where, in_function] : causes) {
    for (const Refusals::Cause& cause : in_function) {
      if (cause.from_rules) continue;
      const FunctionDecl* function = cause.calls.empty() ? where : cause.calls.back()->callee;
      lines_.insert(line_of(function, cause.at));
      refused.insert(function);
    }
  }
  for (const FunctionDecl* function : refused) add_whole_statements(function);
  // A stream may be handed down through several calls.
  std::set<Line> suspects = lines_;
  for (std::size_t next = 0; next < refused.size(); ++next) {
    for (const Call* call : program.call_graph().calls_to(refused[next])) {
      suspects.insert(line_of(call->caller, call->at));
      refused.insert(call->caller);
    }
  }
  if (!lines_.empty()) add_lines_with_same_objects(std::move(suspects));
}

Consequences::Line Consequences::line_of(const FunctionDecl* function, SourceLocation at) const {
  while (const FunctionDecl* outer = enclosing_function(function)) function = outer;
  return {function, program_.sources().getExpansionLineNumber(at)};
}

void Consequences::add_whole_statements(const FunctionDecl* function) {
  walk(function, [&](const Stmt* node, SourceLocation /*at*/) {
    if (!isa<CallExpr, DeclStmt>(node)) return;
    Line line = line_of(function, node->getBeginLoc());
    const Line last = line_of(function, node->getEndLoc());
    const auto refused = lines_.lower_bound(line);
    if (line.second == 0 || refused == lines_.end() || last < *refused) return;
    for (; line.second <= last.second; ++line.second) lines_.insert(line);
  });
}

void Consequences::add_lines_with_same_objects(std::set<Line> suspects) {
  std::map<Line, std::vector<const ValueDecl*>> objects_on;
  llvm::DenseMap<const ValueDecl*, std::vector<Line>> lines_of;
  for (const FunctionDecl* function : program_.call_graph().functions()) {
    visit_objects(function, [&](const ValueDecl* object, SourceLocation at) {
      if (!can_be_refused(object, program_)) return;
      objects_on[line_of(function, at)].push_back(object);
      lines_of[object].push_back(line_of(function, at));
    });
  }
  std::vector<Line> pending(suspects.begin(), suspects.end());
  while (!pending.empty()) {
    const Line line = pending.back();
    pending.pop_back();
    for (const ValueDecl* object : objects_on[line]) {
      for (const Line& other : std::exchange(lines_of[object], {})) {
        lines_.insert(other);
        if (suspects.insert(other).second) pending.push_back(other);
      }
    }
  }
}

}  // namespace graphlift
