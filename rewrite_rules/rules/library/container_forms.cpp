// Methods of tuples, containers, optionals, strings and shapes, and the assignment that the compiler writes for
// the user's classes.
#include "analysis/library/eigen.h"
#include "analysis/memberwise.h"
#include "rules/expressions/conditionals.h"
#include "rules/expressions/variables.h"
#include "rules/library/element_operations.h"
#include "rules/library/library_calls.h"
#include "rules/library/staged_forms.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/objects/moves.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::string intact(const std::string& container) { return cat("gl_::intact(", container, ')'); }

bool is_tuple_like(QualType type) { return llvm::is_contained({"pair", "tuple"}, std_name(type)); }

/// Assigns a pair or a tuple element by element, and so runs the elements' own operators.
std::string each_assigned(Twin& twin, Expressions targets, const Expr* source) {
  std::string text;
  for (const auto& [target, value] : llvm::zip(targets, tuple_elements(twin, source))) {
    // Only `std::ignore` is const.
    if (!target->getType().isConstQualified()) text += assigned(twin, target, value);
  }
  return text;
}

/// An assignment that converts, or assigns an element, by the user's code.
std::optional<Code> own_assignment(Twin& twin, const CallParts& parts, QualType type) {
  const Expr* source = parts.arguments.front();
  const bool is_optional = std_name(type) == "optional";
  const TemplateArgumentList* deduced = parts.callee->getTemplateSpecializationArgs();
  if (deduced == nullptr || !(is_optional || (is_tuple_like(type) && is_tuple_like(source->getType())))) {
    return std::nullopt;
  }
  const Expr* object = operand(twin, accessed_object(twin, parts.object), type);
  return Code{with_operands(twin, {source, object}, [&](Expressions operands) {
    const std::string target = expression(twin, operands[1]).text, from = expression(twin, operands[0]).text;
    if (!is_optional) {
      return cat(each_assigned(twin, tuple_elements(twin, operands[1]), operands[0]), " return (", target, ");");
    }
    const QualType given = deduced->get(0).getAsType().getNonReferenceType();
    const bool unwraps = !twin.context.hasSameUnqualifiedType(given, source->getType());
    const Expr* value = operands[0];
    if (unwraps) {
      value = operand(twin, from + ".value()", source->getType().isConstQualified() ? given.withConst() : given,
                      value->getValueKind());
    }
    const QualType element = part_types(twin.program, type).front();
    const std::string name = cat("gl_::Held<", value_type_name(twin, type), '>');
    const std::string to_value = assigned(twin, operand(twin, target + ".value()", element), value);
    const std::string fills =
        if_engaged(target, to_value,
                   cat("gl_::whole(", target, ") = ", name, "{gl_::parts, ", converted(twin, value, element), "};"));
    return cat(unwraps ? if_engaged(from, fills, cat("gl_::whole(", target, ") = ", name, "();")) : fills, " return (",
               target, ");");
  })};
}

std::optional<Code> tied_assignment(Twin& twin, const CallParts& parts) {
  const auto* tie = dyn_cast<CallExpr>(unwrapped(parts.object));
  const FunctionDecl* callee = tie != nullptr ? tie->getDirectCallee() : nullptr;
  if (callee == nullptr || !callee->isInStdNamespace() || callee->getNameAsString() != "tie") return std::nullopt;
  if (runs_own_operations(twin, parts.callee) && is_tuple_like(parts.arguments.front()->getType())) {
    std::vector<const Expr*> all{parts.arguments.front()};
    llvm::append_range(all, tie->arguments());
    return Code{with_operands(
        twin, all, [&](Expressions operands) { return each_assigned(twin, operands.drop_front(), operands[0]); })};
  }
  std::vector<std::string> targets;
  for (const Expr* target : tie->arguments()) {
    if (!target->getType().isConstQualified()) require_copyable(twin, target->getType(), target->getExprLoc());
    targets.push_back(expression(twin, target).text);
  }
  const Expr* source = unwrapped(parts.arguments.front());
  return Code{cat("gl_::tie(", commas(targets), ") = ", held(twin, source, source->getType()))};
}

std::optional<Code> assignment(Twin& twin, const CallParts& parts, QualType type) {
  if (std::optional<Code> tied = tied_assignment(twin, parts)) return tied;
  if (!twin.program.in_user_code(parts.callee) && runs_own_operations(twin, parts.callee)) {
    if (std::optional<Code> own = own_assignment(twin, parts, type)) return own;
  }
  const Expr* source = unwrapped(parts.arguments.front());
  const auto* list = dyn_cast<CXXStdInitializerListExpr>(source);
  if (role_of(twin.program, type) == Role::host && (list != nullptr || source->getType()->isCharType()))
    return std::nullopt;
  if (list != nullptr && !llvm::is_contained({"vector", "deque"}, std_name(type))) return std::nullopt;
  const bool is_unused = twin.uses.unused == parts.call;
  const auto is_exchanged = [](QualType part) { return dense_type(part) && !dense_type(part)->is_fixed(); };
  // Eigen's move assignment is a swap.
  if (const Expr* given = parts.arguments.front(); is_expiring(twin, given) &&
                                                   twin.context.hasSameUnqualifiedType(given->getType(), type) &&
                                                   any_part(twin.program, type, {.pointers = false}, is_exchanged) &&
                                                   require_copyable(twin, type, twin.position.place)) {
    const std::string object = accessed_object(twin, parts.object), other = move_source(twin, given, false);
    return Code{dense_type(type) ? cat("gl_::exchanging(", object, ") = ", other)
                                 : cat("gl_::replaced(", object, ") = gl_::spent(", other, ')')};
  }
  const std::string value = list != nullptr ? cat("gl_::hold<", value_type_name(twin, type), ">(",
                                                  from_parts(twin, type, list_elements(list)).text, ')')
                                            : converted(twin, parts.arguments.front(), type);
  const auto assign = [](const std::string& object) { return cat("(void)(gl_::whole(", object, ") = gl_value)"); };
  if (const auto chosen = is_unused ? on_each_side(twin, parts.object, "void", assign) : std::nullopt) {
    return Code{cat("[&](const auto& gl_value) { ", *chosen, "; }(", value, ')')};
  }
  const bool moves = parts.callee->getParamDecl(0)->getType()->isRValueReferenceType();
  return Code{cat(moves ? "gl_::replaced(" : "gl_::whole(", accessed_object(twin, parts.object), ") = ", value)};
}

/// Methods that read structure alone, or hand out an element where it lies.
std::optional<Code> access(Twin& twin, const CallParts& parts, QualType type) {
  const StringRef name = callee_name(parts);
  const OverloadedOperatorKind op = parts.callee->getOverloadedOperator();
  const auto object = [&] { return accessed_object(twin, parts.object); };
  if (llvm::is_contained({"size", "empty", "length"}, name)) return Code{cat(intact(object()), '.', name, "()")};
  // A `std::vector<bool>` that is not `const` hands out a proxy, which can write unless it is known to be only read.
  const bool is_bit = parts.call->getType()->isBooleanType() || twin.uses.read_only_calls.contains(parts.call);
  if (is_iterator(type) || (!parts.call->isGLValue() && !is_bit)) return std::nullopt;
  if (name == "front" || name == "back") return Code{cat("gl_::filled(", object(), ").", name, "()")};
  if (name != "at" && op != OO_Subscript) return std::nullopt;
  const std::string container = object();
  const std::string index = plain(twin, parts.arguments.front());
  return Code{name == "at" ? cat(intact(container), ".at(", index, ')')
                           : cat("gl_::element(", container, ", ", index, ')')};
}

/// A map's keys are known to the host, so finding one needs none of its values.
std::optional<Code> lookup(Twin& twin, const CallParts& parts, QualType type) {
  const StringRef name = callee_name(parts);
  const auto is_users = [&](QualType part) { return user_class(twin.program, part) != nullptr; };
  const bool is_subscript = parts.callee->getOverloadedOperator() == OO_Subscript &&
                            !any_part(twin.program, type, {.pointers = false}, is_users);
  if (!is_subscript && !llvm::is_contained({"size", "empty", "at", "contains", "count", "find"}, name)) {
    return std::nullopt;
  }
  const std::string map = accessed_object(twin, parts.object);
  const std::string key = parts.arguments.empty() ? "" : library_argument(twin, parts.arguments.front(), true);
  return Code{is_subscript ? cat("gl_::entry(", map, ", ", key, ')') : cat(intact(map), '.', name, '(', key, ')')};
}

std::optional<Code> exchange_with(Twin& twin, const CallParts& parts, QualType type) {
  const Expr* object = operand(twin, accessed_object(twin, parts.object), type);
  const Expr* other = parts.arguments.front();
  return Code{with_operands(twin, {object, other},
                            [&](Expressions pair) { return swapped(twin, parts.callee, pair[0], pair[1], false); })};
}

std::optional<Code> change(Twin& twin, const CallParts& parts, QualType type) {
  const StringRef name = callee_name(parts);
  if (role_of(twin.program, type) != Role::carrier) return std::nullopt;
  const StringRef container = std_name(type);
  const bool is_sequence = container == "vector" || container == "deque";
  const auto object = [&] { return accessed_object(twin, parts.object); };
  const auto element = [&] { return part_types(twin.program, type).front(); };
  if (container == "optional" && name == "reset") {
    return Code{cat("(void)(gl_::whole(", object(), ") = gl_::Held<", value_type_name(twin, type), ">())")};
  }
  if (container == "optional" && name == "emplace") {
    return Code{cat("(gl_::whole(", object(), ") = gl_::Held<", value_type_name(twin, type), ">(gl_::parts, ",
                    emplaced(twin, parts.call, element()), ")).value()")};
  }
  if (is_sequence && name == "pop_back") return Code{cat("gl_::pop_back(", object(), ')')};
  const bool appends = is_sequence && (name == "push_back" || name == "emplace_back");
  if (!appends && !(container == "vector" && name == "reserve") && name != "fill") return std::nullopt;

  const std::string target = object();
  if (name == "reserve") return Code{cat("gl_::reserve(", target, ", ", plain(twin, parts.arguments.front()), ')')};
  return Code{
      cat(appends ? "gl_::push_back(" : "gl_::fill(", target, ", ", emplaced(twin, parts.call, element()), ')')};
}

}  // namespace

std::optional<Code> container_form(Twin& twin, const CallParts& parts) {
  const QualType type = object_type(twin, parts);
  const Role role = role_of(twin.program, type);
  const bool is_users = user_class(twin.program, type) != nullptr;
  const bool is_written =
      parts.callee->isUserProvided() && (is_scoped(twin.program, type) || !is_memberwise(twin.program, parts.callee));
  const bool is_own = is_users && (is_written || parts.callee->getOverloadedOperator() != OO_Equal);
  if ((role != Role::carrier && role != Role::host) || is_own || is_outside_closure(twin.program, type))
    return std::nullopt;
  if (parts.callee->getOverloadedOperator() == OO_Equal) return assignment(twin, parts, type);
  // The twin's own code reads and writes elements where they lie.
  if (!twin.uses.is_in_library_call && is_iterator(parts.call->getType()) && parts.arguments.empty() &&
      !is_iterator(type)) {
    return Code{cat(intact(accessed_object(twin, parts.object)), '.', callee_name(parts), "()")};
  }
  const bool is_standard = !std_name(type).empty();
  if (is_standard && callee_name(parts) == "swap" && !is_smart_pointer(type)) return exchange_with(twin, parts, type);
  if (is_standard && callee_name(parts) == "clear") {
    return Code{cat("gl_::clear(", accessed_object(twin, parts.object), ')')};
  }
  if (std_name(type).ends_with("map")) return lookup(twin, parts, type);
  if (std::optional<Code> code = access(twin, parts, type)) return code;
  return change(twin, parts, type);
}

}  // namespace graphlift::rules
