// Pointers, and the iterators of arrays.
#include <clang/AST/ExprCXX.h>

#include "analysis/library/arrays.h"
#include "analysis/library/library_table.h"
#include "analysis/types.h"
#include "rules/arrays/arrays.h"
#include "rules/arrays/ranges.h"
#include "rules/emission/text.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/inspections.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_data_pointer(const Expr* e) {
  return e->getType()->isObjectPointerType() && !e->getType()->isVoidPointerType();
}

bool is_position(const Expr* e) { return is_data_pointer(e) || is_staged_iterator(e->getType()); }

/// A vector or an array whose elements need no promotion to be compared.
bool is_of_numbers(Twin& twin, const Expr* e) {
  const QualType element = array_element_type(e->getType());
  return is_flat(element) && element->isBuiltinType() && !twin.context.isPromotableIntegerType(element) &&
         twin.unit.effects.of(e) < OperandEffects::Level::writes;
}

bool is_from_library(const Expr* e) {
  const auto* call = dyn_cast<CallExpr>(unwrapped(e));
  return call != nullptr && call->getDirectCallee() != nullptr && in_standard_library(call->getDirectCallee());
}

std::string stepping(Twin& twin, const Expr* variable) {
  require_walkable(twin, variable->getType(), variable->getExprLoc());
  return cat("gl_::stepping(", expression(twin, variable).text, ')');
}

/// Any binary operator with a position on one side, but for plain assignment.
std::optional<Code> operation(Twin& twin, BinaryOperatorKind op, const Expr* left, const Expr* right) {
  const StringRef sign = BinaryOperator::getOpcodeStr(op);
  if (op == BO_AddAssign || op == BO_SubAssign) {
    const std::string variable = stepping(twin, left);
    return Code{cat('(', variable, ' ', sign, ' ', offset_of(twin, right), ')')};
  }
  if (op == BO_Add && !is_position(left)) std::swap(left, right);
  if (!BinaryOperator::isAdditiveOp(op) && (!BinaryOperator::isComparisonOp(op) || op == BO_Cmp)) return std::nullopt;
  const bool only_tests = BinaryOperator::isComparisonOp(op) || is_position(right);
  for (const Expr* side : {left, right}) {
    if (only_tests) twin.uses.tested_pointers.insert(side->IgnoreParenImpCasts());
  }
  const std::string first = placed(twin, left);
  if (!only_tests) return Code{cat('(', first, ' ', sign, ' ', offset_of(twin, right), ')')};
  const std::string second = plain(twin, right);
  if (BinaryOperator::isEqualityOp(op)) return Code{cat(op == BO_NE ? "!" : "", first, ".equals(", second, ')'), true};
  const std::string difference = cat(first, ".minus(", second, ')');
  return Code{op == BO_Sub ? difference : cat('(', difference, ' ', sign, " gl_::Offset(0))"), true};
}

std::optional<Code> pointer_operator(Twin& twin, const BinaryOperator* e) {
  if (!is_data_pointer(e->getLHS()) && !(e->getOpcode() == BO_Add && is_data_pointer(e->getRHS()))) return std::nullopt;
  if (e->isEqualityOp() && !may_point_to_stand_in(twin, e->getLHS()->getType())) return std::nullopt;
  return operation(twin, e->getOpcode(), e->getLHS(), e->getRHS());
}

std::optional<Code> subscript(Twin& twin, const ArraySubscriptExpr* e) {
  const auto* decay = dyn_cast<ImplicitCastExpr>(e->getBase());
  const bool is_array = decay != nullptr && decay->getCastKind() == CK_ArrayToPointerDecay &&
                        !decay->getSubExpr()->getType()->isIncompleteArrayType();
  if (!is_array && !is_data_pointer(e->getBase())) return std::nullopt;
  if (is_array &&
      (!is_staged_array(decay->getSubExpr()->getType()) || e->getIdx()->isIntegerConstantExpr(twin.context)))
    return std::nullopt;
  const std::string base = is_array ? items_of(twin, decay->getSubExpr()) : placed(twin, e->getBase());
  return Code{cat(base, '[', offset_of(twin, e->getIdx()), ']')};
}

std::optional<Code> unary(Twin& twin, const UnaryOperator* e) {
  const Expr* operand = e->getSubExpr();
  // The element need not exist: it may be the one past the end.
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(operand->IgnoreParens());
      element && e->getOpcode() == UO_AddrOf)
    return operation(twin, BO_Add, element->getBase(), element->getIdx());
  if (!e->isIncrementDecrementOp() || !is_data_pointer(operand)) return std::nullopt;
  const StringRef sign = UnaryOperator::getOpcodeStr(e->getOpcode());
  return Code{e->isPrefix() ? cat(sign, stepping(twin, operand)) : cat(stepping(twin, operand), sign)};
}

std::optional<Code> iterator_operator(Twin& twin, const CallParts& parts, llvm::ArrayRef<const Expr*> operands) {
  const OverloadedOperatorKind op = parts.callee->getOverloadedOperator();
  if (op == OO_PlusPlus || op == OO_MinusMinus) {
    const std::string variable = stepping(twin, operands[0]);
    return Code{operands.size() == 1 ? getOperatorSpelling(op) + variable : variable + getOperatorSpelling(op)};
  }
  if (op == OO_Star || op == OO_Arrow || op == OO_Subscript) {
    const std::string position = placed(twin, operands[0]);
    const std::string element = cat(position, '[', op == OO_Subscript ? offset_of(twin, operands[1]) : "0", ']');
    return Code{op == OO_Arrow ? cat("__builtin_addressof(", element, ')') : element};
  }
  if (operands.size() != 2 || op == OO_Call) return std::nullopt;
  return operation(twin, BinaryOperator::getOverloadedOpcode(op), operands[0], operands[1]);
}

}  // namespace

bool may_point_to_stand_in(const Twin& twin, QualType pointer) {
  if (!pointer->isObjectPointerType() || pointer->isVoidPointerType()) return false;
  const QualType target = pointer->getPointeeType();
  const CXXRecordDecl* record = target->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  const bool may_be_flat =
      is_flat(target) || (record != nullptr && record->hasDefinition() && record->hasTrivialCopyConstructor());
  return may_be_flat && is_walkable(twin.program, target);
}

std::string offset_of(Twin& twin, const Expr* integer) {
  return number_operand(twin, integer, twin.context.getPointerDiffType());
}

std::string placed(Twin& twin, const Expr* position) {
  require_walkable(twin, position->getType(), position->getExprLoc());
  return cat("gl_::placed(", plain(twin, position), ')');
}

std::optional<Code> position_expression(Twin& twin, const Expr* e) {
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(e)) return subscript(twin, element);
  if (const auto* binary = dyn_cast<BinaryOperator>(e)) return pointer_operator(twin, binary);
  if (const auto* operation = dyn_cast<UnaryOperator>(e)) return unary(twin, operation);
  if (twin.uses.is_in_library_call) return std::nullopt;
  if (const auto* comparison = dyn_cast<CXXRewrittenBinaryOperator>(e)) {
    const CXXRewrittenBinaryOperator::DecomposedForm form = comparison->getDecomposedForm();
    if (BinaryOperator::isRelationalOp(form.Opcode) && is_of_numbers(twin, form.LHS) && is_of_numbers(twin, form.RHS) &&
        is_from_library(form.InnerBinOp)) {
      const std::string left = range_of(twin, form.LHS).text;
      const std::string compare =
          cat("[](const auto& gl_a, const auto& gl_b) { return gl_a ", comparison->getOpcodeStr(), " gl_b; }");
      return Code{algorithm("in_order", {left, range_of(twin, form.RHS).text, compare}), true};
    }
    if (!is_staged_iterator(form.LHS->getType()) || !is_staged_iterator(form.RHS->getType())) return std::nullopt;
    return operation(twin, form.Opcode, form.LHS, form.RHS);
  }
  const auto* made = dyn_cast<CXXConstructExpr>(e);
  if (made == nullptr || made->getNumArgs() != 1 || !is_staged_iterator(e->getType()) || !is_position(made->getArg(0)))
    return std::nullopt;
  return Code{cat(value_type_name(twin, e->getType()), '(', placed(twin, made->getArg(0)), ".position)")};
}

std::optional<Code> position_call(Twin& twin, const CallParts& parts) {
  std::vector<const Expr*> operands = parts.arguments;
  // Those of `std::ranges` are objects.
  const std::string name = library_name(parts.callee);
  const bool is_of_ranges =
      parts.object != nullptr && llvm::is_contained({"next", "prev", "distance", "advance"}, name);
  if (is_of_ranges && operands.size() == 1 && name != "distance") {
    if (!is_position(operands[0]) || twin.uses.is_in_library_call) return std::nullopt;
    return Code{cat('(', placed(twin, operands[0]), name == "next" ? " + 1)" : " - 1)")};
  }
  if (is_of_ranges && is_position(operands.back()) != (name == "distance")) return std::nullopt;
  const bool is_method = parts.object != nullptr && !is_of_ranges;
  if (is_method) operands.insert(operands.begin(), parts.object);
  if (twin.uses.is_in_library_call || operands.empty()) return std::nullopt;
  if (parts.callee->isOverloadedOperator() && !is_of_ranges) {
    const bool is_own = is_staged_iterator(operands.front()->getType()) ||
                        (parts.object == nullptr && is_staged_iterator(operands.back()->getType()));
    return is_own ? iterator_operator(twin, parts, operands) : std::nullopt;
  }
  if (!is_position(operands[0]) || (is_method && is_data_pointer(operands[0]))) return std::nullopt;
  if (is_method) {
    return name == "base" ? std::optional(Code{placed(twin, operands[0]) + ".position.base()"}) : std::nullopt;
  }
  if (name == "to_address") return Code{cat("gl_::pointer_in(", placed(twin, operands[0]), ".position)")};
  if (name == "make_reverse_iterator" && is_staged_iterator(parts.call->getType()))
    return Code{cat(value_type_name(twin, parts.call->getType()), '(', placed(twin, operands[0]), ".position)")};
  if (operands.size() != 2) return std::nullopt;
  if (name == "next" || name == "prev")
    return operation(twin, name == "next" ? BO_Add : BO_Sub, operands[0], operands[1]);
  if (name == "distance") return operation(twin, BO_Sub, operands[1], operands[0]);
  if (name != "advance") return std::nullopt;
  return Code{cat("(void)", operation(twin, BO_AddAssign, operands[0], operands[1])->text)};
}

}  // namespace graphlift::rules
