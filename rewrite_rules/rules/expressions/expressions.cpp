// Sends each kind of expression to its rule.
#include <llvm/Support/SaveAndRestore.h>

#include "analysis/library/arrays.h"
#include "analysis/library/library_types.h"
#include "rules/emission/moved_text.h"
#include "rules/expressions/arithmetic.h"
#include "rules/expressions/calls.h"
#include "rules/expressions/casts.h"
#include "rules/expressions/conditionals.h"
#include "rules/expressions/evaluation_order.h"
#include "rules/expressions/lambdas.h"
#include "rules/expressions/literals.h"
#include "rules/expressions/nesting.h"
#include "rules/expressions/orderings.h"
#include "rules/expressions/precedence.h"
#include "rules/expressions/unused_objects.h"
#include "rules/expressions/variables.h"
#include "rules/library/library_calls.h"
#include "rules/library/operations.h"
#include "rules/library/stream_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/objects/inspections.h"
#include "rules/objects/moves.h"
#include "rules/objects/scoped_objects.h"
#include "rules/objects/tracking.h"
#include "rules/objects/union_arrays.h"
#include "rules/skipped_parts.h"
#include "rules/statements/exits.h"
#include "rules/twin.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

Code temporary(Twin& twin, const MaterializeTemporaryExpr* e) {
  const Expr* value = e->getSubExpr();
  if (is_held(role_of(twin.program, e->getType()))) {
    // It may be a buffer. One that a reference prolongs is announced where that is used.
    const bool is_read =
        is_string(e->getType()) && e->getExtendingDecl() == nullptr && twin.uses.bound_to_reference != unwrapped(e);
    const std::string object = held(twin, value, e->getType()) + ".object";
    return {is_read ? inspected(object) : object};
  }
  const Code code = expression(twin, value);
  // `on_own_line` hands an element on by reference, which would not prolong its life.
  const bool is_prolonged_element =
      e->getExtendingDecl() != nullptr && graph_name(twin.program, e->getType()) == "Element";
  return is_prolonged_element ? Code{cat("::graph::Element(", code.text, ')')} : code;
}

Code written_elsewhere(Twin& twin, const Expr* user, const Expr* value) {
  // `__builtin_LINE()` needs to know where it is used.
  if (std::optional<std::string> constant = value->isPRValue() ? folded(twin, user) : std::nullopt) return {*constant};
  const llvm::SaveAndRestore using_default(twin.position.default_user,
                                           twin.position.default_user != nullptr ? twin.position.default_user : user);
  return expression(twin, value);
}

std::optional<Code> by_rule(Twin& twin, const Expr* e) {
  if (is_current_location(e)) return twin.refuse(e, Refusal::current_location);
  if (std::optional<Code> code = scoped_temporaries(twin, e)) return code;
  if (std::optional<Code> code = union_array(twin, e)) return code;
  if (std::optional<Code> code = library_type_expression(twin, e)) return code;
  if (const auto* paren = dyn_cast<ParenExpr>(e)) return expression(twin, paren->getSubExpr());
  if (const auto* full = dyn_cast<ExprWithCleanups>(e)) return expression(twin, full->getSubExpr());
  if (const auto* bound = dyn_cast<CXXBindTemporaryExpr>(e)) return expression(twin, bound->getSubExpr());
  if (const auto* constant = dyn_cast<ConstantExpr>(e)) return written_elsewhere(twin, e, constant->getSubExpr());
  if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(e)) return written_elsewhere(twin, e, argument->getExpr());
  if (const auto* initial = dyn_cast<CXXDefaultInitExpr>(e)) return written_elsewhere(twin, e, initial->getExpr());
  if (const auto* given = dyn_cast<SubstNonTypeTemplateParmExpr>(e);
      given != nullptr && (e->isGLValue() || e->getType()->isPointerType()))
    return expression(twin, given->getReplacement());
  if (std::optional<Code> code = three_way_comparison(twin, e)) return code;
  if (std::optional<Code> code = stream_form(twin, e)) return code;
  if (const auto* made = dyn_cast<MaterializeTemporaryExpr>(e)) return temporary(twin, made);
  if (const auto* text = dyn_cast<StringLiteral>(e)) return string_literal(twin, text);
  if (const auto* name = dyn_cast<PredefinedExpr>(e)) return function_name(twin, name);
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr>(e)) return Code{"nullptr"};
  if (const auto* reference = dyn_cast<DeclRefExpr>(e)) return variable(twin, reference);
  if (const auto* member = dyn_cast<MemberExpr>(e)) return field(twin, member);
  if (const auto* self = dyn_cast<CXXThisExpr>(e)) return this_pointer(twin, self);
  if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(e)) return array_element(twin, subscript);
  if (const auto* cast = dyn_cast<CastExpr>(e)) return conversion(twin, cast);
  if (const auto* unary = dyn_cast<UnaryOperator>(e)) return unary_operator(twin, unary);
  if (const auto* binary = dyn_cast<BinaryOperator>(e)) {
    return binary->isLogicalOp() ? short_circuit(twin, binary) : binary_operator(twin, binary);
  }
  if (const auto* choice = dyn_cast<ConditionalOperator>(e)) return conditional(twin, choice);
  if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(e)) return rewritten_comparison(twin, rewritten);
  if (const auto* invocation = dyn_cast<CallExpr>(e)) return call(twin, invocation);
  if (const auto* closure = dyn_cast<LambdaExpr>(e)) return lambda(twin, closure);
  if (const auto* thrown = dyn_cast<CXXThrowExpr>(e)) return throw_expression(twin, thrown);
  return construction(twin, e);
}

Code by_rule_or_value(Twin& twin, const Expr* e) {
  if (std::optional<Code> code = by_rule(twin, e)) return {as_operand(std::move(code->text)), code->staged};
  // Literals, `sizeof`, type traits, template parameters and their like.
  if (std::optional<std::string> constant = folded(twin, e)) return {*constant};
  return twin.refuse(e, Refusal::odd_expression, describe_construct(e));
}

}  // namespace

Code expression(Twin& twin, const Expr* e) {
  if (const auto found = twin.locals.substitutes.find(e); found != twin.locals.substitutes.end()) {
    const std::string text = found->second;
    return {!text.empty() && needs_inspection(twin, e) ? inspected(twin, e, e->getType(), text) : as_operand(text)};
  }
  const llvm::SaveAndRestore place(twin.position.place,
                                   e->getExprLoc().isValid() ? e->getExprLoc() : twin.position.place);
  const bool is_inspected = needs_inspection(twin, e);
  const auto by_its_rule = [&] {
    SkippedParts parts(twin, e);
    const Code code = by_rule_or_value(twin, e);
    parts.visit();
    return is_inspected && !code.staged ? Code{inspected(twin, e, e->getType(), code.text)} : code;
  };
  const auto in_order = [&] { return in_evaluation_order(twin, e, by_its_rule); };
  const auto whole = [&] { return after_unused_object(twin, e, in_order); };
  return as_ordered_operand(twin, e, e->isPRValue(), [&] { return with_shallow_nesting(twin, e, whole); });
}

std::string plain(const Code& code) { return code.staged ? cat("gl_::host(", code.text, ')') : code.text; }

std::string plain(Twin& twin, const Expr* e) { return plain(expression(twin, e)); }

std::string number(Twin& twin, const Expr* e) {
  const Code code = expression(twin, e);
  return code.staged ? code.text : cat("gl_::Number<", value_type_name(twin, e->getType()), ">(", code.text, ')');
}

std::string held(Twin& twin, const Expr* e, QualType type) {
  if (!require_copyable(twin, type, e->getExprLoc())) return "";
  if (is_expiring(twin, e) && !isa<ConditionalOperator>(unwrapped(e))) {
    std::string value = moved(twin, e);
    if (twin.context.hasSameUnqualifiedType(type, e->getType())) return value;
    return cat("gl_::hold<", value_type_name(twin, type), ">(", value, ')');
  }
  const std::optional<Code> chosen = conditional_value(twin, e);
  const Code code = chosen ? *chosen : expression(twin, e);
  const bool is_held_already = code.staged && (role_of(twin.program, type) == Role::carrier || is_string(type)) &&
                               twin.context.hasSameUnqualifiedType(type, e->getType());
  return is_held_already ? code.text : cat("gl_::hold<", value_type_name(twin, type), ">(", code.text, ')');
}

std::string as_tensor(Twin& twin, const Expr* e) {
  if (user_class(twin.program, e->getType()) != nullptr) {
    return plain(twin, resolve_conversion(twin, e, twin.program.tensor_type()));
  }
  if (is_complex(e->getType())) return complex_tensor(twin, e);
  if (role_of(twin.program, e->getType()) != Role::number) return cat("::graph::Tensor(", plain(twin, e), ')');
  return cat("gl_::tensor(", (e->isGLValue() ? read_number(twin, e) : expression(twin, e)).text, ')');
}

std::string discarded(Twin& twin, const Expr* e) {
  twin.uses.unused = unwrapped(e);
  if (const auto* choice = dyn_cast<ConditionalOperator>(unwrapped(e))) return discarded_conditional(twin, choice);
  const std::string text = without_parentheses(expression(twin, e).text);
  const auto* binary = dyn_cast<BinaryOperator>(unwrapped(e));
  const bool needs_no_cast = e->getType()->isVoidType() || isa<CXXOperatorCallExpr, UnaryOperator>(unwrapped(e)) ||
                             (binary != nullptr && binary->isAssignmentOp());
  return needs_no_cast ? text : cat("(void)(", text, ')');
}

Code on_own_line(Twin& twin, const Expr* e, llvm::function_ref<Code()> write) {
  const unsigned line = twin.line_of(e->getExprLoc());
  if (line != 0 && e == twin.uses.scoped_result) {  // It cannot be handed on.
    const Code code = write();
    return {cat("(gl_::line(", line, "), ", code.text, ')'), code.staged};
  }
  if (line == twin.position.line || line == 0 || twin.position.default_user != nullptr) return write();
  const llvm::SaveAndRestore moved(twin.position.line, line);
  const bool is_unused = twin.uses.unused == e && isa<CallExpr>(e);
  const Code code = write();
  if (e->getType()->isVoidType() || is_unused) return {cat("(gl_::line(", line, "), ", code.text, ')')};
  const bool in_place = e->isGLValue() || graph_name(twin.program, e->getType()) == "Element";
  return {cat("gl_::Line(", line, in_place ? ").in_place(" : ")(", code.text, ')'), code.staged};
}

const Expr* as_written(const Expr* e) {
  if (const auto* full = dyn_cast<ExprWithCleanups>(e)) return as_written(full->getSubExpr());
  if (const auto* bound = dyn_cast<CXXBindTemporaryExpr>(e)) return as_written(bound->getSubExpr());
  if (const auto* made = dyn_cast<MaterializeTemporaryExpr>(e)) return as_written(made->getSubExpr());
  const auto* cast = dyn_cast<ImplicitCastExpr>(e);
  return cast != nullptr && cast->getCastKind() == CK_NoOp ? as_written(cast->getSubExpr()) : e;
}

const Expr* unwrapped(const Expr* e) {
  const Expr* inner = as_written(e)->IgnoreParens();
  return inner == e ? e : unwrapped(inner);
}

}  // namespace graphlift::rules
