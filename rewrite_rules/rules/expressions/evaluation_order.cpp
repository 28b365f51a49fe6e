#include "rules/expressions/evaluation_order.h"

#include <llvm/Support/SaveAndRestore.h>

#include "analysis/walk.h"
#include "rules/names.h"
#include "rules/types.h"

namespace graphlift::rules {

using namespace clang;

/// The operands of the expression being written whose order can show.
struct OrderedOperands {
  struct Operand {
    const Expr* source;
    unsigned step;  ///< Those of one step are evaluated like the arguments of one call.
    unsigned slot = 0;
    /// For each time that a rule asked for it: its text, the text that keeps it, and the text that the rule got.
    struct Use {
      std::string text, keep, get;
    };
    std::vector<Use> uses = {};
  };
  std::vector<Operand> all;
};

namespace {

using Operand = OrderedOperands::Operand;
using Level = OperandEffects::Level;

std::vector<Operand> one_by_one(llvm::ArrayRef<const Expr*> sources) {
  std::vector<Operand> operands;
  for (const Expr* source : sources) operands.push_back({source, static_cast<unsigned>(operands.size())});
  return operands;
}

std::vector<Operand> as_arguments(const Expr* first, llvm::ArrayRef<const Expr*> arguments) {
  std::vector<Operand> operands;
  if (first != nullptr) operands.push_back({first, 0});
  for (const Expr* argument : arguments) operands.push_back({argument, 1});
  return operands;
}

/// Both compilers go from left to right, but GCC first rewrites `n + f()` to `f() + n`, and `-a + b` to `b - a`.
bool is_swapped_by_gcc(const BinaryOperator* e) {
  const Expr* left = e->getLHS()->IgnoreParens();
  const auto is_negation = [](const Expr* operand) {
    const auto* unary = dyn_cast<UnaryOperator>(operand->IgnoreParens());
    return unary != nullptr && unary->getOpcode() == UO_Minus;
  };
  if (e->getOpcode() == BO_Add && is_negation(left)) return !is_negation(e->getRHS());
  const auto* read = dyn_cast<ImplicitCastExpr>(left);
  const auto* name = read != nullptr ? dyn_cast<DeclRefExpr>(read->getSubExpr()->IgnoreParens()) : nullptr;
  const bool commutes = e->isComparisonOp() || e->isBitwiseOp() || e->getOpcode() == BO_Add || e->getOpcode() == BO_Mul;
  return commutes && name != nullptr && isa<VarDecl>(name->getDecl()) && !name->refersToEnclosingVariableOrCapture() &&
         !name->getDecl()->getType()->isReferenceType();
}

/// C++ wants the right side first, but in `a[i] = f()` GCC finds `a[i]` between the call's arguments and the call.
bool is_target_first_in_gcc(const Twin& twin, const BinaryOperator* e) {
  const auto* call = dyn_cast<CallExpr>(e->getRHS()->IgnoreParens());
  const auto writes = [&](const Expr* argument) { return twin.unit.effects.of(argument) == Level::writes; };
  return e->getOpcode() == BO_Assign && call != nullptr && !e->getLHS()->HasSideEffects(twin.context) &&
         llvm::none_of(call->arguments(), writes);
}

std::vector<Operand> operands_of_call(const CallExpr* call) {
  const llvm::ArrayRef<const Expr*> arguments(call->getArgs(), call->getNumArgs());
  if (const auto* member = dyn_cast<CXXMemberCallExpr>(call))
    return as_arguments(member->getImplicitObjectArgument(), arguments);
  const auto* written = dyn_cast<CXXOperatorCallExpr>(call);
  if (written == nullptr) return as_arguments(call->getDirectCallee() ? nullptr : call->getCallee(), arguments);
  if (written->isAssignmentOp()) return one_by_one({arguments[1], arguments[0]});
  const bool is_left_first = llvm::is_contained(
      {OO_Call, OO_Subscript, OO_LessLess, OO_GreaterGreater, OO_Comma, OO_AmpAmp, OO_PipePipe, OO_ArrowStar},
      written->getOperator());
  return is_left_first ? as_arguments(arguments.front(), arguments.drop_front()) : as_arguments(nullptr, arguments);
}

std::vector<Operand> operands_of(const Twin& twin, const Expr* e) {
  if (const auto* binary = dyn_cast<BinaryOperator>(e)) {
    if (is_target_first_in_gcc(twin, binary)) return as_arguments(nullptr, {binary->getRHS(), binary->getLHS()});
    // The twins of these keep their operator, and with it the order that C++ gives them.
    if (binary->isLogicalOp() || binary->isCommaOp() || binary->isAssignmentOp()) return {};
    const std::vector<const Expr*> sides{binary->getLHS(), binary->getRHS()};
    return is_swapped_by_gcc(binary) ? as_arguments(nullptr, sides) : one_by_one(sides);
  }
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(e)) return one_by_one({element->getLHS(), element->getRHS()});
  if (const auto* made = dyn_cast<CXXConstructExpr>(e)) {
    const llvm::ArrayRef<const Expr*> arguments(made->getArgs(), made->getNumArgs());
    return made->isListInitialization() ? one_by_one(arguments) : as_arguments(nullptr, arguments);
  }
  const auto* call = dyn_cast<CallExpr>(e);
  if (call == nullptr) return {};
  const bool keeps_form = call->getStmtClass() == Stmt::CallExprClass && call->getDirectCallee() != nullptr &&
                          twin.program.origin(call->getDirectCallee()) == Origin::user;
  return keeps_form ? std::vector<Operand>() : operands_of_call(call);
}

/// Empty where no order can show.
std::vector<Operand> ordered_operands(Twin& twin, const Expr* e) {
  std::vector<Operand> operands = operands_of(twin, e);
  if (operands.size() < 2) return {};
  const auto count_from = [&](Level level) {
    return llvm::count_if(operands, [&](const Operand& each) { return twin.unit.effects.of(each.source) >= level; });
  };
  // An op on tensors keeps its form, so which of two failures comes first needs no help there.
  const auto* call = dyn_cast<CallExpr>(e);
  const bool is_op = call != nullptr && call->getDirectCallee() && twin.program.in_graph_api(call->getDirectCallee());
  if (count_from(Level::writes) == 0 && (is_op || count_from(Level::throws) < 2)) return {};
  std::erase_if(operands, [&](const Operand& each) { return twin.unit.effects.of(each.source) == Level::none; });
  if (operands.size() < 2) operands.clear();
  return operands;
}

/// Rules look through parentheses, temporaries and implicit conversions.
bool stands_for(const Expr* e, const Expr* operand) {
  for (const Expr* outer = nullptr; operand != outer && operand != e;) {
    outer = operand;
    if (isa<ParenExpr, ImplicitCastExpr, MaterializeTemporaryExpr, CXXBindTemporaryExpr, FullExpr>(outer))
      operand = cast<Expr>(*outer->child_begin());
  }
  return operand == e;
}

const Operand::Use* only_use(const Operand& operand, StringRef text) {
  const auto is_used = [&](const Operand::Use& use) { return text.contains(use.get); };
  return llvm::count_if(operand.uses, is_used) == 1 ? &*llvm::find_if(operand.uses, is_used) : nullptr;
}

/// For a rule that takes an operand apart, and so has to evaluate them all where they stand.
std::string with_operands_in_place(std::string text, llvm::ArrayRef<Operand> operands) {
  for (const Operand& operand : operands) {
    for (const Operand::Use& use : operand.uses) {
      for (std::size_t at = 0; (at = text.find(use.get, at)) != std::string::npos; at += use.text.size())
        text.replace(at, use.get.size(), use.text);
    }
  }
  return text;
}

}  // namespace

Code in_evaluation_order(Twin& twin, const Expr* e, llvm::function_ref<Code()> write) {
  OrderedOperands operands{twin.hoisting.has_operand_slots ? ordered_operands(twin, e) : std::vector<Operand>()};
  if (operands.all.empty()) return write();
  const llvm::SaveAndRestore slots(twin.hoisting.operand_slots);
  for (Operand& operand : operands.all) operand.slot = twin.hoisting.operand_slots++;
  const llvm::SaveAndRestore own(twin.hoisting.ordered_operands, &operands);
  const auto write_in_order = [&]() -> Code {
    const Code code = write();
    std::map<unsigned, std::vector<std::string>> steps;
    for (const Operand& operand : operands.all) {
      const Operand::Use* use = only_use(operand, code.text);
      if (use == nullptr) return {with_operands_in_place(code.text, operands.all), code.staged};
      steps[operand.step].push_back(use->keep);
    }
    std::string text = "(";
    for (const auto& [step, kept] : steps) text += cat("gl_::evaluate(", commas(kept), "), ");
    return {cat(text, code.text, ')'), code.staged};
  };
  return isa<CallExpr, BinaryOperator>(e) ? on_own_line(twin, e, write_in_order) : write_in_order();
}

Code as_ordered_operand(Twin& twin, const Expr* e, bool is_value, llvm::function_ref<Code()> write) {
  if (twin.hoisting.ordered_operands == nullptr) return write();
  std::vector<Operand>& all = twin.hoisting.ordered_operands->all;
  const auto operand = llvm::find_if(all, [&](const Operand& each) { return stands_for(e, each.source); });
  if (operand == all.end()) return write();
  const llvm::SaveAndRestore<OrderedOperands*> inside(twin.hoisting.ordered_operands, nullptr);
  Code code = write();
  const Role role = role_of(twin.program, e->getType());
  const QualType type = is_value ? e->getType().getUnqualifiedType() : e->getType();
  const std::optional<std::string> name =
      role != Role::other && role != Role::closure ? try_type_name(twin, type) : std::nullopt;
  if (!name) return code;
  const std::string kept = code.staged ? cat("gl_::Staged<", *name, '>') : *name;
  // The text of a pointer's value may still name the variable.
  const bool is_read = is_value && !code.staged && type->isScalarType();
  const std::string value = is_read ? cat("static_cast<", kept, ">(", code.text, ')') : code.text;
  const Operand::Use use{
      code.text, cat("gl_operands.keep<", kept, ">(", operand->slot, ", ", value, ')'),
      cat("gl_operands.get<", kept, !is_value && e->isLValue() ? "&>(" : "&&>(", operand->slot, ')')};
  std::erase_if(operand->uses, [&](const Operand::Use& earlier) { return earlier.get == use.get; });
  operand->uses.push_back(use);
  return {use.get, code.staged};
}

std::string declare_operands(Twin& twin, const FunctionDecl* function) {
  twin.hoisting.has_operand_slots = false;
  walk(function, [&](const Stmt* node, SourceLocation /*at*/) {
    const auto* e = dyn_cast<Expr>(node);
    twin.hoisting.has_operand_slots =
        twin.hoisting.has_operand_slots || (e != nullptr && !ordered_operands(twin, e).empty());
  });
  return twin.hoisting.has_operand_slots ? " gl_::Operands gl_operands;" : "";
}

}  // namespace graphlift::rules
