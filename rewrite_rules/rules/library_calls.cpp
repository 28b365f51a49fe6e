#include "rules/library_calls.h"

#include <llvm/Support/SaveAndRestore.h>

#include "analysis/walk.h"
#include "rules/casts.h"
#include "rules/conditionals.h"
#include "rules/constructions.h"
#include "rules/lambdas.h"
#include "rules/names.h"
#include "rules/precedence.h"
#include "rules/tracking.h"
#include "rules/tuple_comparisons.h"
#include "rules/types.h"
#include "rules/variables.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_iterator_source(const Expr* e) {
  const auto* call = dyn_cast<CallExpr>(unwrapped(e));
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee != nullptr && callee->getIdentifier() != nullptr &&
         llvm::is_contained({"begin", "end", "cbegin", "cend", "rbegin", "rend"}, callee->getName());
}

/// Algorithms that write through none of the iterators and references that they are given.
bool only_reads(const FunctionDecl* callee) {
  static const llvm::StringSet<> kReaders{"accumulate",  "binary_search", "count",         "distance",    "equal",
                                          "find",        "inner_product", "is_sorted",     "lower_bound", "max_element",
                                          "min_element", "reduce",        "upper_bound",   "value_or",    "cbegin",
                                          "cend",        "tuple_cat",     "make_optional", "find_if",     "all_of",
                                          "any_of",      "none_of",       "count_if"};
  return isa<CXXConstructorDecl>(callee) ||
         (callee->getIdentifier() != nullptr && kReaders.contains(callee->getName()));
}

/// A library function would run the user's operators, constructors and lambdas unconverted.
bool reaches_user_code(Twin& twin, const Expr* argument) {
  const QualType type = argument->getType();
  const auto is_code = [](QualType part) {
    const CXXRecordDecl* record = part->getAsCXXRecordDecl();
    return std_name(part) == "function" || part->isFunctionType() || part->isFunctionPointerType() ||
           (record != nullptr && record->isLambda());
  };
  const auto is_users = [&](QualType part) { return is_code(part) || user_class(twin.program, part) != nullptr; };
  if (!any_part(twin.program, type, is_users)) return false;
  twin.refuse(argument, is_code(type) ? Refusal::function_to_library : Refusal::class_to_library);
  return true;
}

/// Whether the function only moves, compares or dereferences iterators.
bool only_steps(const CallParts& parts) {
  const Expr* first = parts.object != nullptr ? parts.object : parts.arguments.empty() ? nullptr : parts.arguments[0];
  return first != nullptr && is_iterator(first->getType()) &&
         (parts.callee->isOverloadedOperator() ||
          llvm::is_contained({"distance", "next", "prev", "advance", "base"}, parts.callee->getNameAsString()));
}

/// A function learns of a container's staged numbers through its `begin()` and `end()`, which a kept iterator bypasses.
void refuse_kept_iterators(Twin& twin, llvm::ArrayRef<const Expr*> arguments) {
  for (const Expr* argument : arguments) {
    walk(argument, twin.context, [&](const Stmt* node, SourceLocation at) {
      const auto* e = dyn_cast<Expr>(node);
      const auto* call = dyn_cast<CallExpr>(node);
      const bool is_kept = isa<DeclRefExpr>(node) || (call != nullptr && call->getDirectCallee() != nullptr &&
                                                      twin.program.in_user_code(call->getDirectCallee()));
      if (is_kept && is_iterator(e->getType()) && is_iterator(argument->getType())) {
        twin.refuse(at, Refusal::kept_iterator);
      }
    });
  }
}

/// A predicate or comparison for an algorithm that works on the host. It may not write the elements, whose bytes the
/// algorithm reads.
std::optional<std::string> host_callback(Twin& twin, const CallParts& parts, const Expr* argument) {
  const FunctionDecl* target = callable_target(twin, argument);
  const auto writes = [](const ParmVarDecl* each) {
    return !each->getType()->getPointeeType().isNull() && !each->getType()->getPointeeType().isConstQualified();
  };
  if (target == nullptr || parts.object != nullptr || llvm::any_of(target->parameters(), writes) ||
      !is_iterator_source(parts.arguments.front()) || role_of(twin.program, target->getReturnType()) != Role::number) {
    return std::nullopt;
  }
  return cat("gl_::on_host(", adapted(twin, argument), ')');
}

std::string pointer_argument(Twin& twin, const Expr* argument) {
  const QualType pointee = argument->getType()->getPointeeType();
  const auto* call = dyn_cast<CallExpr>(unwrapped(argument));
  const bool is_from_library =
      call != nullptr && call->getDirectCallee() != nullptr && !twin.program.in_user_code(call->getDirectCallee());
  if (!is_from_library && !(pointee->isCharType() && pointee.isConstQualified())) {
    twin.refuse(argument, Refusal::pointer_to_library);
  }
  return plain(twin, argument);
}

std::vector<std::string> library_arguments(Twin& twin, llvm::ArrayRef<const Expr*> arguments, bool reads) {
  std::vector<std::string> texts;
  for (const Expr* argument : arguments) {
    if (isa<CXXDefaultArgExpr>(argument)) break;
    texts.push_back(reaches_user_code(twin, argument) ? "" : library_argument(twin, argument, reads));
  }
  return texts;
}

std::string operator_call(OverloadedOperatorKind op, std::vector<std::string> operands) {
  const std::string first = operands.front();
  operands.erase(operands.begin());
  const char* sign = getOperatorSpelling(op);
  if (op == OO_Call) return cat(first, '(', commas(operands), ')');
  if (op == OO_Subscript) return cat(first, '[', operands.front(), ']');
  if (op == OO_Arrow) return cat(first, ".operator->()");
  if (operands.empty()) return sign + first;
  if (op == OO_PlusPlus || op == OO_MinusMinus) return first + sign;
  return infix(first, sign, operands.front());
}

std::string template_arguments(Twin& twin, llvm::ArrayRef<TemplateArgumentLoc> written, const FunctionDecl* callee) {
  const TemplateArgumentList* all = callee->getTemplateSpecializationArgs();
  if (written.empty() || all == nullptr) return "";
  std::vector<TemplateArgument> flat;
  for (const TemplateArgument& argument : all->asArray()) {
    if (argument.getKind() == TemplateArgument::Pack) {
      llvm::append_range(flat, argument.pack_elements());
    } else {
      flat.push_back(argument);
    }
  }
  if (std::optional<std::string> text = try_template_arguments(twin, llvm::ArrayRef(flat).take_front(written.size())))
    return *text;
  return twin.refuse(twin.place, Refusal::odd_library_template_arguments).text;
}

}  // namespace

std::string library_argument(Twin& twin, const Expr* argument, bool only_reads) {
  const Expr* inner = unwrapped(argument);
  if (const auto* list = dyn_cast<CXXStdInitializerListExpr>(inner)) {
    return cat('{', commas(library_arguments(twin, list_elements(list), true)), '}');
  }
  if (only_reads && is_iterator_source(inner)) twin.read_only_calls.insert(inner);
  if (argument->getType()->isPointerType() && argument->isPRValue()) return pointer_argument(twin, argument);
  if (as_written(argument)->isPRValue()) return plain(twin, as_written(argument));

  const bool is_const = argument->getType().isConstant(twin.context);
  const Role role = role_of(twin.program, argument->getType());
  if (std::optional<Code> chosen = is_const ? conditional_value(twin, argument) : std::nullopt) return plain(*chosen);
  if (role == Role::number && is_const) return plain(read_number(twin, argument));
  std::string text = expression(twin, argument).text;
  if (!is_held(role) || isa<StringLiteral>(inner) ||
      !require_walkable(twin, argument->getType(), argument->getExprLoc()))
    return text;
  return cat(is_const || only_reads || argument->isXValue() ? "gl_::synced(" : "gl_::mutated(", text, ')');
}

std::string library_callee(Twin& twin, const CallParts& parts) {
  const Expr* written = parts.call->getCallee()->IgnoreParenImpCasts();
  std::string arguments;
  if (const auto* name = dyn_cast<DeclRefExpr>(written))
    arguments = template_arguments(twin, name->template_arguments(), parts.callee);
  if (const auto* name = dyn_cast<MemberExpr>(written))
    arguments = template_arguments(twin, name->template_arguments(), parts.callee);
  if (parts.object != nullptr)
    return cat(arguments.empty() ? "" : "template ", parts.callee->getNameAsString(), arguments);
  if (StringRef(parts.callee->getNameAsString()).starts_with("__builtin")) return parts.callee->getNameAsString();
  // `std::abs` is several headers' functions together.
  const auto* name = dyn_cast<DeclRefExpr>(written);
  const std::optional<std::string> qualified =
      try_qualified_name(twin, name != nullptr ? name->getFoundDecl() : parts.callee);
  if (qualified && parts.callee->getFriendObjectKind() != Decl::FOK_Undeclared) return *qualified + arguments;
  return parts.callee->getNameAsString() + arguments;
}

Code library_call(Twin& twin, const CallParts& parts) {
  const std::string name = parts.callee->getNameAsString();
  if (parts.object != nullptr &&
      llvm::is_contained({"use_count", "unique", "capacity", "bucket_count", "load_factor"}, name)) {
    return twin.refuse(parts.call, Refusal::differs_in_trace, cat('\'', name, '\''));
  }
  const bool reads = only_reads(parts.callee) || twin.read_only_calls.contains(parts.call);
  if (parts.call->isPRValue() && !parts.call->getType()->isPointerType() && reaches_user_code(twin, parts.call))
    return {};
  const bool takes_iterators = !only_steps(parts) && llvm::any_of(parts.arguments, [](const Expr* each) {
    return is_iterator(each->getType());
  });
  // A container's method is given a position in that container first.
  const bool has_position =
      parts.object != nullptr && llvm::is_contained({"erase", "insert", "emplace"}, parts.callee->getNameAsString());
  if (takes_iterators) refuse_kept_iterators(twin, llvm::ArrayRef(parts.arguments).drop_front(has_position ? 1 : 0));
  const llvm::SaveAndRestore inside(twin.is_in_library_call, twin.is_in_library_call || takes_iterators);
  const std::optional<std::string> callback =
      parts.arguments.empty() ? std::nullopt : host_callback(twin, parts, parts.arguments.back());
  std::vector<std::string> arguments =
      library_arguments(twin, llvm::ArrayRef(parts.arguments).drop_back(callback ? 1 : 0), reads);
  if (callback) arguments.push_back(*callback);
  std::string object;
  if (parts.object != nullptr && parts.object->getType()->isPointerType()) {
    const QualType type = parts.object->getType()->getPointeeType();
    object = accessed_object(twin, parts.object);
    if (is_held(role_of(twin.program, type)))
      object = cat(type.isConstQualified() || reads ? "gl_::synced(" : "gl_::mutated(", object, ')');
  } else if (parts.object != nullptr) {
    object = library_arguments(twin, {parts.object}, reads).front();
  }

  if (const auto* written = dyn_cast<CXXOperatorCallExpr>(parts.call)) {
    if (parts.object != nullptr) arguments.insert(arguments.begin(), object);
    return {operator_call(written->getOperator(), std::move(arguments))};
  }
  if (isa<CXXConversionDecl>(parts.callee)) {
    return {cat("static_cast<", type_name(twin, parts.callee->getReturnType()), ">(", object, ')')};
  }
  return {cat(object, object.empty() ? "" : ".", library_callee(twin, parts), '(', commas(arguments), ')')};
}

Code library_construction(Twin& twin, const CXXConstructExpr* e, llvm::ArrayRef<const Expr*> arguments) {
  if (reaches_user_code(twin, e)) return {};
  const bool takes_iterators = !is_iterator(e->getType());
  if (takes_iterators) refuse_kept_iterators(twin, arguments);
  const llvm::SaveAndRestore inside(twin.is_in_library_call, twin.is_in_library_call || takes_iterators);
  const std::string texts = commas(library_arguments(twin, arguments, true));
  // The compiler makes the same conversion, and messages about it stay short.
  if (graph_name(twin.program, e->getType()) == "HostInt") return {texts};
  if (e->getConstructor()->isCopyOrMoveConstructor() && !try_type_name(twin, e->getType())) return {texts};
  const std::string name = value_type_name(twin, e->getType());
  return {e->isStdInitListInitialization() ? name + texts : cat(name, '(', texts, ')')};
}

Code rewritten_comparison(Twin& twin, const CXXRewrittenBinaryOperator* e) {
  const CXXRewrittenBinaryOperator::DecomposedForm form = e->getDecomposedForm();
  if (e->getOperator() == BO_EQ || e->getOperator() == BO_NE) {
    const Code equal = expression(twin, form.InnerBinOp);
    return {cat(e->getOperator() == BO_NE ? "!(" : "(", equal.text, ')'), equal.staged};
  }
  if (std::optional<Code> code =
          e->getOperator() != BO_Cmp ? tuple_comparison(twin, e->getOperator(), form.LHS, form.RHS) : std::nullopt)
    return *code;
  const std::vector<std::string> operands = library_arguments(twin, {form.LHS, form.RHS}, true);
  return {cat('(', operands[0], ' ', e->getOpcodeStr(), ' ', operands[1], ')')};
}

}  // namespace graphlift::rules
