#include "rules/arithmetic.h"

#include "analysis/walk.h"
#include "rules/literals.h"
#include "rules/names.h"
#include "rules/precedence.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_number(const Twin& twin, const Expr* e) { return role_of(twin.program, e->getType()) == Role::number; }

Code refuse_operands(Twin& twin, const Expr* e, QualType type) {
  if (std::optional<std::string> constant = folded(twin, e)) return {*constant};
  if (type->isPointerType()) return twin.refuse(e, Refusal::pointer_arithmetic);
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

std::string in_order(BinaryOperatorKind op, const std::string& left, const std::string& right) {
  static const std::map<BinaryOperatorKind, const char*> kNames{
      {BO_Add, "add"},     {BO_Sub, "subtract"}, {BO_Mul, "multiply"},  {BO_Div, "divide"},   {BO_Rem, "remainder"},
      {BO_And, "bit_and"}, {BO_Or, "bit_or"},    {BO_Xor, "bit_xor"},   {BO_EQ, "equal"},     {BO_NE, "not_equal"},
      {BO_LT, "less"},     {BO_GT, "less"},      {BO_LE, "less_equal"}, {BO_GE, "less_equal"}};
  return cat('(', left, BinaryOperator::isComparisonOp(op) ? ").compare(" : ").then(", "gl_::Operator::", kNames.at(op),
             ", ", right, op == BO_GT || op == BO_GE ? ", true)" : ")");
}

Code on_numbers(Twin& twin, const BinaryOperator* e) {
  const Expr* lhs = e->getLHS();
  const Expr* rhs = e->getRHS();
  if (e->isShiftOp()) {
    const std::string left = number(twin, lhs);
    return {cat('(', left, ' ', e->getOpcodeStr(), ' ', right_operand(twin, e, lhs->getType()), ')'), true};
  }
  if (may_have_effects(twin, rhs) && may_have_effects(twin, lhs)) {
    const std::string left = number(twin, lhs);
    return {in_order(e->getOpcode(), left, number(twin, rhs)), true};
  }
  // Tracing also visits code that a run would skip, where the host must not divide by zero.
  const std::optional<llvm::APSInt> divisor =
      e->isMultiplicativeOp() ? rhs->getIntegerConstantExpr(twin.context) : std::nullopt;
  const bool may_trap = e->isMultiplicativeOp() && e->getOpcode() != BO_Mul && e->getType()->isIntegerType() &&
                        !(divisor && divisor->isStrictlyPositive());
  const Code left = may_trap ? Code{number(twin, lhs), true} : expression(twin, lhs);
  const Code right = expression(twin, rhs);
  return {infix(left.text, e->getOpcodeStr(), right.text), left.staged || right.staged};
}

}  // namespace

bool may_have_effects(const Twin& twin, const Expr* e) {
  // A long sum leans to the left, and its top operator speaks for the rest.
  if (const auto* binary = dyn_cast<BinaryOperator>(e->IgnoreParenImpCasts())) {
    return binary->isAssignmentOp() || may_have_effects(twin, binary->getRHS()) ||
           may_have_effects(twin, binary->getLHS());
  }
  bool found = false;
  walk(e, twin.context, [&](const Stmt* node, SourceLocation /*at*/) {
    const auto* call = dyn_cast<CallExpr>(node);
    const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    found = found || (callee != nullptr && twin.program.in_user_code(callee));
  });
  return found;
}

Code unary_operator(Twin& twin, const UnaryOperator* e) {
  const Expr* operand = e->getSubExpr();
  const StringRef sign = UnaryOperator::getOpcodeStr(e->getOpcode());
  if (e->getOpcode() == UO_Extension || (e->getOpcode() == UO_Plus && e->getType()->isPointerType()))
    return expression(twin, operand);
  if (e->getOpcode() == UO_Deref) return {cat("gl_::pointee(", plain(twin, operand), ')')};
  if (e->getOpcode() == UO_AddrOf && role_of(twin.program, e->getType()) == Role::host) {
    return {cat("&", expression(twin, operand).text)};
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
  if (e->isCommaOp()) {
    const std::string left = discarded(twin, e->getLHS());
    const Code right = expression(twin, e->getRHS());
    return {cat('(', left, ", ", right.text, ')'), right.staged};
  }
  const auto write = [&]() -> Code {
    if (e->isAssignmentOp()) return assignment(twin, e);
    if (is_number(twin, e->getLHS()) && is_number(twin, e->getRHS()) && is_number(twin, e)) return on_numbers(twin, e);
    if (!e->isEqualityOp() || !e->getLHS()->getType()->isPointerType()) {
      return refuse_operands(twin, e, (is_number(twin, e->getLHS()) ? e->getRHS() : e->getLHS())->getType());
    }
    const std::string left = plain(twin, e->getLHS());
    return {cat(left, ' ', e->getOpcodeStr(), ' ', plain(twin, e->getRHS()))};
  };
  const bool divides = llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign}, e->getOpcode());
  return divides && e->getType()->isIntegerType() ? on_own_line(twin, e, write) : write();
}

}  // namespace graphlift::rules
