#include "rules/library/library_calls.h"

#include <llvm/Support/SaveAndRestore.h>

#include "analysis/library/arrays.h"
#include "analysis/library/library_calls.h"
#include "analysis/types.h"
#include "analysis/walk.h"
#include "rules/arrays/subranges.h"
#include "rules/expressions/arithmetic.h"
#include "rules/expressions/casts.h"
#include "rules/expressions/conditionals.h"
#include "rules/expressions/precedence.h"
#include "rules/expressions/variables.h"
#include "rules/library/element_operations.h"
#include "rules/library/staged_forms.h"
#include "rules/library/tuple_comparisons.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/objects/moves.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_iterator_source(const Expr* e) {
  const auto* call = dyn_cast<CallExpr>(unwrapped(e));
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee != nullptr && callee->getIdentifier() != nullptr &&
         llvm::is_contained({"begin", "end", "cbegin", "cend", "rbegin", "rend"}, callee->getName());
}

bool is_bit_proxy(QualType type) { return std_name(type) == "_Bit_reference"; }

/// Notes that nothing is written through an iterator or a proxy, so that making it changes no container.
void mark_read_only(Twin& twin, const Expr* argument) {
  const auto* call = dyn_cast<CallExpr>(unwrapped(argument));
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || twin.program.origin(callee) != Origin::library) return;
  const bool steps = llvm::is_contained({"operator+", "operator-", "next", "prev"}, callee->getNameAsString());
  if (is_iterator_source(call) || is_bit_proxy(call->getType())) twin.uses.read_only_calls.insert(call);
  if (steps || callee->getOverloadedOperator() == OO_Star) mark_read_only(twin, call->getArg(0));
}

/// A library function would run the user's operators, constructors and lambdas unconverted.
bool reaches_user_code(Twin& twin, const Expr* argument) {
  const QualType type = argument->getType();
  // GraphLift's own structs have no code, but its functions read all their fields.
  const CXXRecordDecl* whole = user_class(twin.program, type);
  if (whole != nullptr && StringRef(whole->getQualifiedNameAsString()).starts_with("graph::"))
    return !require_copyable(twin, type.getUnqualifiedType(), argument->getExprLoc());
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
      const auto has_iterator = [&] { return any_part(twin.program, e->getType(), {.pointers = false}, is_iterator); };
      if (is_kept && has_iterator() && is_iterator(argument->getType())) {
        twin.refuse(at, Refusal::kept_iterator);
      }
    });
  }
}

/// The comparison for an algorithm that orders numbers, where `<`, or the function object given, is the user's code.
std::optional<std::string> own_order(Twin& twin, const CallParts& parts, const Expr* comparison) {
  if (library_entry(parts.callee, twin.program).form != Form::orders || parts.object != nullptr ||
      !runs_own_operations(twin, parts.callee)) {
    return std::nullopt;
  }
  const QualType element =
      resolve_operator(twin, UO_Deref, operand(twin, "", parts.arguments[0]->getType()))->getType();
  const auto is_alike = [&](const Expr* each) {
    return each == comparison || twin.context.hasSameUnqualifiedType(each->getType(), element) ||
           twin.context.hasSameType(each->getType(), parts.arguments[0]->getType());
  };
  const bool is_resolved = twin.program.sema() != nullptr;
  if (is_resolved && (role_of(twin.program, element) != Role::number || !llvm::all_of(parts.arguments, is_alike))) {
    return std::nullopt;
  }
  return cat("gl_::on_host(", ordering(twin, element.withConst(), comparison), ')');
}

/// A predicate or comparison for an algorithm that works on the host. It may not write the elements, whose bytes the
/// algorithm reads.
std::optional<std::string> host_callback(Twin& twin, const CallParts& parts, const Expr* argument) {
  const FunctionDecl* target = callable_target(twin, argument);
  if (target == nullptr && parts.arguments.size() > 2 && is_callable(twin, argument))
    return own_order(twin, parts, argument);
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
  const llvm::SaveAndRestore inside(twin.uses.is_in_library_call, twin.uses.is_in_library_call || is_from_library);
  return plain(twin, argument);
}

/// With `is_borrowed`, the result may refer to an argument, so a number cannot be passed as a copy.
std::vector<std::string> library_arguments(Twin& twin, llvm::ArrayRef<const Expr*> arguments, bool reads,
                                           bool is_borrowed = false, bool is_offered = false) {
  std::vector<std::string> texts;
  for (const Expr* argument : arguments) {
    if (isa<CXXDefaultArgExpr>(argument)) break;
    if (is_borrowed && argument->isLValue() && argument->getType().isConstQualified() &&
        role_of(twin.program, argument->getType()) == Role::number) {
      texts.push_back(cat("gl_::synced(gl_::lvalue(", expression(twin, argument).text, "))"));
      continue;
    }
    texts.push_back(reaches_user_code(twin, argument) ? "" : library_argument(twin, argument, reads, is_offered));
  }
  return texts;
}

/// The arguments of a tensor's `x(...)`. Numbers become tensors, and so stay staged.
std::vector<std::string> indices(Twin& twin, llvm::ArrayRef<const Expr*> arguments) {
  std::vector<std::string> texts;
  for (const Expr* each : arguments) {
    const bool converts =
        role_of(twin.program, each->getType()) == Role::number || user_class(twin.program, each->getType()) != nullptr;
    texts.push_back(converts ? as_tensor(twin, each) : library_argument(twin, each, true));
  }
  return texts;
}

/// A string's function that takes a pointer and a length reads past a NUL, where the caller's text would be taken to
/// end.
void announce_counted_text(Twin& twin, const FunctionDecl* callee, llvm::ArrayRef<const Expr*> arguments,
                           std::vector<std::string>& texts) {
  if (!isa<CXXMethodDecl>(callee) || texts.size() < 2 || texts.size() > callee->getNumParams()) return;
  const std::size_t last = texts.size() - 1;
  if (!llvm::is_contained({"__n", "__n2", "__len"}, callee->getParamDecl(last)->getName())) return;
  for (std::size_t i = 0; i < last; ++i) {
    const QualType pointee = callee->getParamDecl(i)->getType()->getPointeeType();
    const bool is_text = callee->getParamDecl(i)->getType()->isPointerType() && pointee->isCharType();
    if (!is_text || isa<StringLiteral>(arguments[i]->IgnoreParenImpCasts())) continue;
    if (may_have_effects(twin, arguments[i])) twin.refuse(arguments[i], Refusal::unnamed_counted_text);
    texts[last] = cat("gl_::read_text(", texts[i], ", ", texts[last], ')');
  }
}

std::string library_object(Twin& twin, const Expr* object, bool reads) {
  if (!object->getType()->isPointerType()) return library_arguments(twin, {object}, reads).front();
  const QualType type = object->getType()->getPointeeType();
  std::string text = accessed_object(twin, object);
  if (!is_held(role_of(twin.program, type))) return text;
  return cat(type.isConstQualified() || reads ? "gl_::synced(" : "gl_::mutated(", text, ')');
}

/// Whether the call changes none of its operands. One that changes only its output has its input marked.
bool only_reads(Twin& twin, const CallParts& parts) {
  const Access access = library_entry(parts.callee, twin.program).access;
  if (access == Access::last && parts.arguments.size() > 2 && parts.object == nullptr) {
    for (const Expr* source : llvm::ArrayRef(parts.arguments).take_front(2)) mark_read_only(twin, source);
  }
  const auto* method = dyn_cast<CXXMethodDecl>(parts.callee);
  const bool reads_bit = method != nullptr && method->isConst() && method->getOverloadedOperator() != OO_Equal &&
                         is_bit_proxy(method->getFunctionObjectParameterType());
  return access == Access::reads || reads_bit || twin.uses.read_only_calls.contains(parts.call);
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
  return twin.refuse(twin.position.place, Refusal::odd_library_template_arguments).text;
}

}  // namespace

std::string library_argument(Twin& twin, const Expr* argument, bool only_reads, bool is_offered) {
  const Expr* inner = unwrapped(argument);
  if (const auto* list = dyn_cast<CXXStdInitializerListExpr>(inner)) {
    return cat('{', commas(library_arguments(twin, list_elements(list), true)), '}');
  }
  if (is_span(argument->getType()) || is_subrange(argument->getType()))
    return twin.refuse(argument, Refusal::pointer_to_library).text;
  if (only_reads) mark_read_only(twin, inner);
  if (is_staged_iterator(argument->getType()) && as_written(argument)->isPRValue())
    return cat("gl_::on_host_position(", plain(twin, as_written(argument)), ')');
  if (argument->getType()->isPointerType() && argument->isPRValue()) return pointer_argument(twin, argument);
  if (as_written(argument)->isPRValue() && !argument->getType()->isArrayType())
    return plain(twin, as_written(argument));

  if (is_expiring(twin, argument) && graph_name(twin.program, argument->getType()) == "Tensor") {
    return moved(twin, argument, is_offered) + ".object";
  }
  if (is_expiring(twin, argument) && is_held(role_of(twin.program, argument->getType()))) {
    if (!require_copyable(twin, argument->getType(), argument->getExprLoc())) return "";
    return cat("gl_::Expiring(", move_source(twin, argument, is_offered), ").get()");
  }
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
  if (parts.call->isPRValue() && !parts.call->getType()->isPointerType() && reaches_user_code(twin, parts.call))
    return {};
  const bool reads = only_reads(twin, parts);
  const bool takes_iterators = !only_steps(parts) && llvm::any_of(parts.arguments, [](const Expr* each) {
    return is_iterator(each->getType()) || is_staged_iterator(each->getType());
  });
  // A container's method is given a position in that container first.
  const bool has_position = parts.object != nullptr && llvm::is_contained({"erase", "insert", "emplace"}, name);
  if (takes_iterators) refuse_kept_iterators(twin, llvm::ArrayRef(parts.arguments).drop_front(has_position ? 1 : 0));
  const llvm::SaveAndRestore inside(twin.uses.is_in_library_call, twin.uses.is_in_library_call || takes_iterators);

  std::optional<std::string> callback =
      parts.arguments.empty() ? std::nullopt : host_callback(twin, parts, parts.arguments.back());
  const bool is_borrowed = twin.program.origin(parts.callee) == Origin::library && !takes_iterators &&
                           (parts.call->isGLValue() || is_view(parts.call->getType()));
  std::vector<std::string> arguments =
      indexes_tensor(parts.callee, twin.program)
          ? indices(twin, parts.arguments)
          : library_arguments(twin, llvm::ArrayRef(parts.arguments).drop_back(callback ? 1 : 0), reads, is_borrowed,
                              name == "try_emplace");
  announce_counted_text(twin, parts.callee, parts.arguments, arguments);
  const std::string object = parts.object != nullptr ? library_object(twin, parts.object, reads) : "";
  if (llvm::is_contained(arguments, "") || (parts.object != nullptr && object.empty())) return {};
  if (!callback) callback = own_order(twin, parts, nullptr);
  if (callback) arguments.push_back(*callback);
  require_converted(twin, parts.call, parts.callee, callback.value_or(""));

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
  if (graph_name(twin.program, e->getType()).ends_with("Bound")) return window_bound(twin, arguments.front());
  if (reaches_user_code(twin, e)) return {};
  const bool takes_iterators = !is_iterator(e->getType());
  if (takes_iterators) refuse_kept_iterators(twin, arguments);
  const llvm::SaveAndRestore inside(twin.uses.is_in_library_call, twin.uses.is_in_library_call || takes_iterators);
  // Whatever is given a span or an inserter may write through it.
  std::vector<std::string> each = library_arguments(twin, arguments, !is_view(e->getType()));
  announce_counted_text(twin, e->getConstructor(), arguments, each);
  if (!llvm::is_contained(each, "")) require_converted(twin, e, e->getConstructor(), "");
  const std::string texts = commas(each);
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
  const auto* inner = dyn_cast<CallExpr>(unwrapped(form.InnerBinOp));
  if (const FunctionDecl* callee =
          inner != nullptr && !llvm::is_contained(operands, "") ? inner->getDirectCallee() : nullptr) {
    if (twin.program.in_user_code(callee)) return twin.refuse(e, Refusal::unconverted_operation, describe(callee));
    require_converted(twin, e, callee, "");
  }
  return {cat('(', operands[0], ' ', e->getOpcodeStr(), ' ', operands[1], ')')};
}

}  // namespace graphlift::rules
