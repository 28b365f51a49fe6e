#include "rules/expressions/arithmetic.h"

#include "rules/arrays/arrays.h"
#include "rules/expressions/literals.h"
#include "rules/expressions/precedence.h"
#include "rules/names.h"
#include "rules/objects/inspections.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_number(const Twin& twin, const Expr* e) { return role_of(twin.program, e->getType()) == Role::number; }

Code refuse_operands(Twin& twin, const Expr* e, QualType type) {
  if (std::optional<std::string> constant = folded(twin, e)) return {*constant};
  return twin.refuse(e, Refusal::odd_arithmetic, spelt_type(twin, type));
}

/// The right operand, as a `Number` of the type that the operator computes in.
std::string right_operand(Twin& twin, const BinaryOperator* e, QualType type) {
  std::string text = number(twin, e->getRHS());
  if (twin.context.hasSameUnqualifiedType(type, e->getRHS()->getType())) return text;
  return cat("gl_::cast<", value_type_name(twin, type), ">(", text, ')');
}

Code assignment(Twin& twin, const BinaryOperator* e) {
  const Expr* target = e->getLHS();
  const std::string left = expression(twin, target).text;
  if (e->getOpcode() == BO_Assign && target->getType()->isPointerType()) {
    return {cat("gl_::whole(", left, ") = ", held(twin, e->getRHS(), target->getType()))};
  }
  const auto* compound = dyn_cast<CompoundAssignOperator>(e);
  const QualType type = compound != nullptr ? compound->getComputationResultType() : target->getType();
  if (!is_number(twin, target) || role_of(twin.program, type) != Role::number) return refuse_operands(twin, e, type);
  return {cat("gl_::at(", left, ") ", e->getOpcodeStr(), ' ', right_operand(twin, e, type))};
}

/// Beside a staged operand, a plain one is a `Number` too. Else an operator template of the user's could fit better.
std::string beside(Twin& twin, const Expr* e, const Code& code, const Code& other) {
  return code.staged || !other.staged ? code.text
                                      : cat("gl_::Number<", value_type_name(twin, e->getType()), ">(", code.text, ')');
}

Code on_numbers(Twin& twin, const BinaryOperator* e) {
  const Expr* lhs = e->getLHS();
  const Expr* rhs = e->getRHS();
  if (e->isShiftOp()) {
    const std::string left = number(twin, lhs);
    return {cat('(', left, ' ', e->getOpcodeStr(), ' ', right_operand(twin, e, lhs->getType()), ')'), true};
  }

  // Tracing also visits code that a run would skip, where the host must not divide by zero.
  const std::optional<llvm::APSInt> divisor =
      e->isMultiplicativeOp() ? rhs->getIntegerConstantExpr(twin.context) : std::nullopt;
  const bool may_trap = e->isMultiplicativeOp() && e->getOpcode() != BO_Mul && e->getType()->isIntegerType() &&
                        !(divisor && divisor->isStrictlyPositive());
  const Code left = may_trap ? Code{number(twin, lhs), true} : expression(twin, lhs);
  const Code right = expression(twin, rhs);
  return {infix(beside(twin, lhs, left, right), e->getOpcodeStr(), beside(twin, rhs, right, left)),
          left.staged || right.staged};
}

}  // namespace

bool may_have_effects(const Twin& twin, const Expr* e) {
  return twin.unit.effects.of(e) >= OperandEffects::Level::throws;
}

Code unary_operator(Twin& twin, const UnaryOperator* e) {
  const Expr* operand = e->getSubExpr();
  const StringRef sign = UnaryOperator::getOpcodeStr(e->getOpcode());
  if (e->getOpcode() == UO_Extension || (e->getOpcode() == UO_Plus && e->getType()->isPointerType()))
    return expression(twin, operand);
  if (e->getOpcode() == UO_Deref) return {cat("gl_::pointee(", plain(twin, operand), ')')};
  if (e->getOpcode() == UO_AddrOf && role_of(twin.program, e->getType()) == Role::host) {
    twin.uses.bound_to_reference = operand->IgnoreParens();
    return {cat("__builtin_addressof(", addressed(operand->getType(), expression(twin, operand).text), ')')};
  }
  if (e->getOpcode() == UO_AddrOf) return twin.refuse(e, Refusal::odd_pointer);
  if (!is_number(twin, operand) || e->getOpcode() == UO_Real || e->getOpcode() == UO_Imag) {
    return refuse_operands(twin, e, operand->getType());
  }
  const Code code = expression(twin, operand);
  if (e->isPostfix()) return {cat("gl_::at(", code.text, ')', sign), true};
  if (e->isPrefix()) return {cat(sign, "gl_::at(", code.text, ')')};
  return {cat(sign, code.text), code.staged};
}

Code binary_operator(Twin& twin, const BinaryOperator* e) {
  if (e->getOpcode() == BO_Cmp) return twin.refuse(e, Refusal::odd_expression, "the built-in '<=>'");
  if (e->isCommaOp()) {
    const std::string left = discarded(twin, e->getLHS());
    const Code right = expression(twin, e->getRHS());
    return {cat("((void)(", left, "), ", right.text, ')'), right.staged};
  }
  const auto write = [&]() -> Code {
    if (e->isAssignmentOp()) return assignment(twin, e);
    if (is_number(twin, e->getLHS()) && is_number(twin, e->getRHS()) && is_number(twin, e)) return on_numbers(twin, e);
    if (!e->isEqualityOp() || !e->getLHS()->getType()->isPointerType()) {
      return refuse_operands(twin, e, (is_number(twin, e->getLHS()) ? e->getRHS() : e->getLHS())->getType());
    }
    const std::string left = tested_pointer(twin, e->getLHS());
    const std::string right = tested_pointer(twin, e->getRHS());
    if (!e->getLHS()->getType()->isObjectPointerType()) return {cat(left, ' ', e->getOpcodeStr(), ' ', right)};
    return {cat(e->getOpcode() == BO_NE ? "!" : "", "gl_::compared(", left, ").equals(", right, ')')};
  };
  const bool divides = llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign}, e->getOpcode());
  return divides && e->getType()->isIntegerType() ? on_own_line(twin, e, write) : write();
}

}  // namespace graphlift::rules
