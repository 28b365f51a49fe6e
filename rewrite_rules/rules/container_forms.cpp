// Methods of tuples, containers, optionals, strings and shapes, and the assignment that the compiler writes for
// the user's classes.
#include "rules/conditionals.h"
#include "rules/constructions.h"
#include "rules/constructors.h"
#include "rules/library_calls.h"
#include "rules/names.h"
#include "rules/staged_forms.h"
#include "rules/tracking.h"
#include "rules/types.h"
#include "rules/variables.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::optional<Code> tied_assignment(Twin& twin, const CallParts& parts) {
  const auto* tie = dyn_cast<CallExpr>(unwrapped(parts.object));
  const FunctionDecl* callee = tie != nullptr ? tie->getDirectCallee() : nullptr;
  if (callee == nullptr || !callee->isInStdNamespace() || callee->getNameAsString() != "tie") return std::nullopt;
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
  const Expr* source = unwrapped(parts.arguments.front());
  const auto* list = dyn_cast<CXXStdInitializerListExpr>(source);
  if (role_of(twin.program, type) == Role::host && (list != nullptr || source->getType()->isCharType()))
    return std::nullopt;
  if (list != nullptr && std_name(type) != "vector") return std::nullopt;
  const bool is_unused = twin.unused == parts.call;
  const std::string value = list != nullptr ? cat("gl_::hold<", value_type_name(twin, type), ">(",
                                                  from_parts(twin, type, list_elements(list)).text, ')')
                                            : held(twin, source, type);
  const auto assign = [](const std::string& object) { return cat("(void)(gl_::whole(", object, ") = gl_value)"); };
  if (const auto chosen = is_unused ? on_each_side(twin, parts.object, "void", assign) : std::nullopt) {
    return Code{cat("[&](const auto& gl_value) { ", *chosen, "; }(", value, ')')};
  }
  return Code{cat("gl_::whole(", accessed_object(twin, parts.object), ") = ", value)};
}

/// Methods that read structure alone, or hand out an element where it lies.
std::optional<Code> access(Twin& twin, const CallParts& parts, QualType type) {
  const StringRef name = callee_name(parts);
  const OverloadedOperatorKind op = parts.callee->getOverloadedOperator();
  const bool is_optional = std_name(type) == "optional";
  const auto object = [&] { return accessed_object(twin, parts.object); };
  if (llvm::is_contained({"size", "empty", "length", "has_value", "value"}, name))
    return Code{cat(object(), '.', name, "()")};
  if (is_optional && op == OO_Star) return Code{object() + ".value()"};
  if (is_optional && op == OO_Arrow) return Code{cat("(&gl_::lvalue(", object(), ".value()))")};
  if (is_optional && isa<CXXConversionDecl>(parts.callee)) return Code{object() + ".has_value()"};
  if (is_iterator(type) || (!parts.call->isGLValue() && !parts.call->getType()->isBooleanType())) return std::nullopt;
  if (name == "front" || name == "back") return Code{cat("gl_::filled(", object(), ").", name, "()")};
  if (name != "at" && op != OO_Subscript) return std::nullopt;
  const std::string container = object();
  const std::string index = plain(twin, parts.arguments.front());
  return Code{name == "at" ? cat(container, ".at(", index, ')') : cat("gl_::element(", container, ", ", index, ')')};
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
  return Code{is_subscript ? cat("gl_::entry(", map, ", ", key, ')') : cat(map, '.', name, '(', key, ')')};
}

/// `mask[i]` as a value, which a `std::vector<bool>` that is not `const` gives through a proxy.
std::optional<Code> bit(Twin& twin, const CallParts& parts) {
  const auto* element = dyn_cast<CXXOperatorCallExpr>(unwrapped(parts.object));
  if (!isa<CXXConversionDecl>(parts.callee) || element == nullptr || element->getOperator() != OO_Subscript) {
    return std::nullopt;
  }
  const std::string vector = expression(twin, element->getArg(0)).text;
  return Code{cat("gl_::element(::std::as_const(gl_::lvalue(", vector, ")), ", plain(twin, element->getArg(1)), ')')};
}

std::optional<Code> change(Twin& twin, const CallParts& parts, QualType type) {
  const StringRef name = callee_name(parts);
  if (role_of(twin.program, type) != Role::carrier) return std::nullopt;
  const StringRef container = std_name(type);
  const auto object = [&] { return accessed_object(twin, parts.object); };
  if (container == "optional" && name == "reset") {
    return Code{cat("(void)(gl_::whole(", object(), ") = gl_::Held<", value_type_name(twin, type), ">())")};
  }
  if ((container == "optional" && name == "emplace") || (container == "vector" && name == "emplace_back")) {
    const std::optional<std::string> value = emplaced(twin, parts.call, part_types(twin.program, type).front());
    if (!value) return std::nullopt;
    if (container == "vector") return Code{cat("gl_::push_back(", object(), ", ", *value, ')')};
    return Code{cat("(gl_::whole(", object(), ") = gl_::Held<", value_type_name(twin, type), ">(gl_::parts, ", *value,
                    ")).value()")};
  }
  if (container == "vector" && (name == "pop_back" || name == "clear"))
    return Code{cat("gl_::", name, '(', object(), ')')};
  if (parts.arguments.size() != 1 || (container != "vector" && container != "array")) return std::nullopt;

  const Expr* argument = unwrapped(parts.arguments.front());
  const QualType element = part_types(twin.program, type).front();
  // Capacity changes nothing that a graph can show.
  if (name == "reserve") return Code{cat("((void)", object(), ", (void)(", expression(twin, argument).text, "))")};
  if (name == "swap" && require_copyable(twin, type, twin.place))
    return Code{cat("gl_::swap(", object(), ", ", expression(twin, argument).text, ')')};
  if (name != "push_back" && name != "fill") return std::nullopt;
  const std::string target = object();
  return Code{cat(name == "fill" ? "gl_::fill(" : "gl_::push_back(", target, ", ", held(twin, argument, element), ')')};
}

}  // namespace

std::optional<Code> container_form(Twin& twin, const CallParts& parts) {
  const QualType type = object_type(twin, parts);
  if (std_name(type) == "_Bit_reference") return bit(twin, parts);
  const Role role = role_of(twin.program, type);
  const bool is_users = user_class(twin.program, type) != nullptr;
  const bool is_own = is_users && (parts.callee->isUserProvided() || parts.callee->getOverloadedOperator() != OO_Equal);
  if ((role != Role::carrier && role != Role::host) || is_own || is_outside_closure(twin.program, type))
    return std::nullopt;
  if (parts.callee->getOverloadedOperator() == OO_Equal) return assignment(twin, parts, type);
  // The twin's own code reads and writes elements where they lie.
  if (!twin.is_in_library_call && is_iterator(parts.call->getType()) && parts.arguments.empty() && !is_iterator(type)) {
    return Code{cat(accessed_object(twin, parts.object), '.', callee_name(parts), "()")};
  }
  if (std_name(type).ends_with("map")) return lookup(twin, parts, type);
  if (std::optional<Code> code = access(twin, parts, type)) return code;
  return change(twin, parts, type);
}

}  // namespace graphlift::rules
