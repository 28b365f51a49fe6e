// Methods of tuples, arrays, vectors, optionals, strings and shapes, and the assignment that the compiler writes for
// the user's classes.
#include "rules/constructions.h"
#include "rules/library_calls.h"
#include "rules/names.h"
#include "rules/staged_forms.h"
#include "rules/types.h"
#include "rules/variables.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// The object as the user wrote it, before its conversion to a base inside the library.
const Expr* written_object(const Twin& twin, const Expr* object) {
  const auto* cast = dyn_cast<ImplicitCastExpr>(object);
  if (cast == nullptr || user_class(twin.program, cast->getType()) != nullptr) return object;
  const bool is_to_base = cast->getCastKind() == CK_UncheckedDerivedToBase || cast->getCastKind() == CK_DerivedToBase;
  return is_to_base || cast->getCastKind() == CK_NoOp ? written_object(twin, cast->getSubExpr()) : object;
}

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
  const std::string object = accessed_object(twin, parts.object);
  const std::string value = list != nullptr ? cat("gl_::hold<", value_type_name(twin, type), ">(",
                                                  from_parts(twin, type, list_elements(list)).text, ')')
                                            : held(twin, source, type);
  return Code{cat("gl_::whole(", object, ") = ", value)};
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
  if (!parts.call->isGLValue()) return std::nullopt;
  if (name == "front" || name == "back") return Code{cat("gl_::filled(", object(), ").", name, "()")};
  if (name != "at" && op != OO_Subscript) return std::nullopt;
  const std::string container = object();
  const std::string index = plain(twin, parts.arguments.front());
  return Code{name == "at" ? cat(container, ".at(", index, ')') : cat("gl_::element(", container, ", ", index, ')')};
}

std::optional<Code> change(Twin& twin, const CallParts& parts, QualType type) {
  const StringRef name = callee_name(parts);
  const StringRef container = std_name(type);
  const auto object = [&] { return accessed_object(twin, parts.object); };
  if (container == "optional" && name == "reset") {
    return Code{cat("(void)(gl_::whole(", object(), ") = gl_::Held<", value_type_name(twin, type), ">())")};
  }
  if (container == "vector" && (name == "pop_back" || name == "clear"))
    return Code{cat("gl_::", name, '(', object(), ')')};
  if (parts.arguments.size() != 1 || (container != "vector" && container != "array")) return std::nullopt;

  const Expr* argument = unwrapped(parts.arguments.front());
  const QualType element = part_types(twin.program, type).front();
  // Capacity changes nothing that a graph can show.
  if (name == "reserve") return Code{cat("((void)", object(), ", (void)(", expression(twin, argument).text, "))")};
  if (name == "swap") return Code{cat("gl_::swap(", object(), ", ", expression(twin, argument).text, ')')};
  const bool converts = role_of(twin.program, element) != Role::carrier ||
                        twin.context.hasSameUnqualifiedType(element, argument->getType());
  if (name != "push_back" && name != "fill" && (name != "emplace_back" || !converts)) return std::nullopt;
  const std::string target = object();
  return Code{cat(name == "fill" ? "gl_::fill(" : "gl_::push_back(", target, ", ", held(twin, argument, element), ')')};
}

}  // namespace

std::optional<Code> container_form(Twin& twin, const CallParts& parts) {
  const QualType written = written_object(twin, parts.object)->getType();
  const QualType type = written->isPointerType() ? written->getPointeeType() : written;
  const Role role = role_of(twin.program, type);
  const bool is_users = user_class(twin.program, type) != nullptr;
  if ((role != Role::carrier && role != Role::host) || (is_users && parts.callee->isUserProvided()))
    return std::nullopt;
  if (parts.callee->getOverloadedOperator() == OO_Equal) return assignment(twin, parts, type);
  if (is_users) return std::nullopt;
  if (std::optional<Code> code = access(twin, parts, type)) return code;
  return change(twin, parts, type);
}

}  // namespace graphlift::rules
