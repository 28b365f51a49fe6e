#include "rules/statements/loops.h"
#include "analysis/library/arrays.h"
#include "rules/arrays/arrays.h"
#include "rules/arrays/ranges.h"

#include <llvm/Support/SaveAndRestore.h>

#include "analysis/library/eigen.h"
#include "analysis/walk.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/objects/tracking.h"
#include "rules/statements/declarations.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::string site(Twin& twin) { return cat('{', twin.position.line, ", ", twin.position.loops++, '}'); }

std::string condition_lambda(Twin& twin, const Expr* condition) {
  return cat("[&] { return ", condition != nullptr ? number(twin, condition) : "true", "; }");
}

struct TestAndBody {
  std::string test, body;
};

/// A variable in the condition belongs to one trip, so such a test moves into the body.
template <class Loop>
TestAndBody test_and_body(Twin& twin, const Loop* s, const std::string& assignment = "") {
  const Stmt* variable = s->getConditionVariableDeclStmt();
  if (variable == nullptr) {
    std::string test = condition_lambda(twin, s->getCond());
    return {std::move(test), code_lambda(twin, s->getBody())};
  }
  const llvm::SaveAndRestore line(twin.position.line);
  std::string prologue = assignment.empty() ? statement(twin, variable) : assignment;
  prologue += cat(" if (gl_::if_(!", number(twin, s->getCond()), ", [] { return gl_::break_(); })) return true;");
  return {condition_lambda(twin, nullptr), code_lambda(twin, s->getBody(), "", prologue)};
}

bool step_uses_condition(const Twin& twin, const ForStmt* s) {
  bool found = false;
  walk(s->getInc(), twin.context, [&](const Stmt* node, SourceLocation /*at*/) {
    found = found || (isa<DeclRefExpr>(node) && cast<DeclRefExpr>(node)->getDecl() == s->getConditionVariable());
  });
  return found;
}

/// The `*begin` that the loop variable is made from.
const Expr* dereference(const Twin& twin, const CXXForRangeStmt* s) {
  const Expr* found = nullptr;
  walk(s->getLoopVariable()->getInit(), twin.context, [&](const Stmt* node, SourceLocation /*at*/) {
    const Expr* operand = nullptr;
    if (const auto* builtin = dyn_cast<UnaryOperator>(node)) operand = builtin->getSubExpr();
    if (const auto* overloaded = dyn_cast<CXXOperatorCallExpr>(node)) operand = overloaded->getArg(0);
    const auto* name = operand != nullptr ? dyn_cast<DeclRefExpr>(operand->IgnoreImpCasts()) : nullptr;
    if (name != nullptr && name->getDecl() == s->getBeginStmt()->getSingleDecl()) found = cast<Expr>(node);
  });
  return found;
}

std::string mark_positions(const Twin& twin, const Stmt* start) {
  std::string text;
  const auto* declared = dyn_cast_or_null<DeclStmt>(start);
  if (declared == nullptr) return text;
  for (const Decl* each : declared->decls()) {
    const auto* variable = dyn_cast<VarDecl>(each);
    if (variable != nullptr && variable->hasLocalStorage() && twin.locals.variables.contains(variable) &&
        (variable->getType()->isPointerType() || is_iterator(variable->getType()))) {
      text += cat(" gl_::ends_with_loop(__builtin_addressof(", local_name(variable), "));");
    }
  }
  return text;
}

/// A range of the user's own class is looped over as the standard spells it out.
std::string spelt_out(Twin& twin, const CXXForRangeStmt* s) {
  std::string start = statement(twin, s->getInit());
  for (const Stmt* each : {s->getRangeStmt(), s->getBeginStmt(), s->getEndStmt()}) start += statement(twin, each);
  start += mark_positions(twin, s->getBeginStmt()) + start_traced_line(twin, s->getBeginLoc());
  const std::string where = site(twin);
  const std::string test = condition_lambda(twin, s->getCond());
  const std::string step = discarded(twin, s->getInc());
  const std::string variable = statement(twin, s->getLoopVarStmt());
  return cat('{', start, "if (gl_::for_(", where, ", ", test, ", [&] { ", step, "; }, ",
             code_lambda(twin, s->getBody(), "", variable), ")) return true; }");
}

/// The whole loop is one expression, so that the temporaries of its view outlive it.
std::string view_loop(Twin& twin, const CXXForRangeStmt* s) {
  const std::string start = statement(twin, s->getInit());
  const std::string traced = start_traced_line(twin, s->getBeginLoc());
  const std::string where = site(twin);
  const Range range = range_of(twin, s->getRangeInit());
  // The variable is made of an object, where the view's own iterator may give a value.
  auto* variable = const_cast<VarDecl*>(s->getLoopVariable());
  Expr* const written = variable->getInit();
  const Expr* element = operand(twin, "gl_element", range.element->getType(), range.element->getValueKind());
  variable->setInit(const_cast<Expr*>(resolve_conversion(twin, element, variable->getType())));
  const std::string declared = statement(twin, s->getLoopVarStmt());
  variable->setInit(written);
  const std::string body =
      code_lambda(twin, s->getBody(), type_name(twin, element->getType()) + "& gl_element", declared);
  return cat('{', start, traced, "if (", algorithm("loop_over", {"gl_::Site" + where, range.text, body}),
             ") return true; }");
}

}  // namespace

std::string while_loop(Twin& twin, const WhileStmt* s) {
  const std::string where = site(twin);
  const auto [test, body] = test_and_body(twin, s);
  return cat("if (gl_::while_(", where, ", ", test, ", ", body, ")) return true;");
}

std::string do_loop(Twin& twin, const DoStmt* s) {
  const std::string where = site(twin);
  const std::string body = code_lambda(twin, s->getBody());
  return cat("if (gl_::do_(", where, ", ", body, ", ", condition_lambda(twin, s->getCond()), ")) return true;");
}

std::string for_loop(Twin& twin, const ForStmt* s) {
  std::string start = statement(twin, s->getInit());
  start += mark_positions(twin, s->getInit());
  // The step is outside the body, so such a variable is declared once and assigned on each trip.
  std::string assignment;
  if (const VarDecl* variable = s->getConditionVariable(); step_uses_condition(twin, s)) {
    const QualType type = variable->getType().getUnqualifiedType();
    const Role role = role_of(twin.program, type);
    if (role != Role::number && role != Role::tensor && !type->isPointerType())
      twin.refuse(s, Refusal::variable_in_for_condition);
    const std::string name = value_type_name(twin, type.getNonReferenceType());
    start += cat(' ', name, "&& ", local_name(variable), " = gl_::Held<", name, ">().object;",
                 introduce(twin, variable), mark_positions(twin, s->getConditionVariableDeclStmt()));
    assignment = cat(" gl_::whole(", local_name(variable),
                     ") = ", held(twin, variable->getInit(), type.getNonReferenceType()), ';');
  }
  twin.position.line = twin.line_of(s->getBeginLoc());
  const std::string where = site(twin);
  const std::string step = s->getInc() != nullptr ? discarded(twin, s->getInc()) + "; " : "";
  const auto [test, body] = test_and_body(twin, s, assignment);
  return cat('{', start, " if (gl_::for_(", where, ", ", test, ", [&] { ", step, "}, ", body, ")) return true; }");
}

std::string range_loop(Twin& twin, const CXXForRangeStmt* s) {
  const Expr* range = s->getRangeInit();
  const Expr* element = dereference(twin, s);
  const QualType type = range->getType();
  const auto* list = dyn_cast<CXXStdInitializerListExpr>(unwrapped(range));
  const Role role = role_of(twin.program, type);
  if (user_class(twin.program, type) != nullptr) return spelt_out(twin, s);
  if (is_staged_view(twin, range)) return view_loop(twin, s);
  if (element == nullptr || (role == Role::other && list == nullptr) ||
      std_name(element->getType()) == "_Bit_reference") {
    twin.refuse(range, Refusal::odd_range);
    // The body may have faults of its own.
    const VarDecl* variable = s->getLoopVariable();
    twin.locals.variables.insert(variable);
    if (const auto* decomposition = dyn_cast<DecompositionDecl>(variable))
      twin.locals.variables.insert(decomposition->bindings().begin(), decomposition->bindings().end());
    const bool is_known =
        s->getInit() == nullptr && role_of(twin.program, variable->getType().getNonReferenceType()) != Role::other;
    return is_known ? code_lambda(twin, s->getBody()) : "";
  }

  const std::string start = statement(twin, s->getInit());
  const std::string traced = start_traced_line(twin, s->getBeginLoc());
  const std::string where = site(twin);
  const bool is_seen = list == nullptr && is_seen_as_array(type) && !is_bits(type);
  const bool is_matrix = dense_type(type).has_value();
  const bool is_array = is_seen || is_matrix || (list == nullptr && is_staged_array(type));
  std::string object = list != nullptr ? held_list(twin, list) + ".object" : "";
  if (list == nullptr) object = is_array ? unannounced(twin, range) : expression(twin, range).text;
  const bool is_staged = role == Role::tensor;
  const std::string parameter =
      is_staged ? "::graph::Tensor" : type_name(twin, element->getType()) + (element->isGLValue() ? "&" : "");
  twin.locals.substitutes[element] = is_staged ? "::graph::Tensor(gl_element)" : "gl_element";
  const std::string variable = statement(twin, s->getLoopVarStmt());
  std::string over = is_staged ? "gl_range" : "gl_::intact(gl_range)";
  if (is_array) over = cat(is_seen ? "gl_::seen" : "gl_::items", "<gl_twins>(gl_range)");
  if (is_matrix) over = "gl_::items<gl_twins>(gl_::coefficients(gl_range).object)";
  return cat('{', start, traced, "auto&& gl_range = ", object,
             "; if (gl_::", is_staged || is_array ? "loop_over(" : "for_each_on_host(", where, ", ", over, ", ",
             code_lambda(twin, s->getBody(), parameter + " gl_element", variable), ")) return true; }");
}

}  // namespace graphlift::rules
