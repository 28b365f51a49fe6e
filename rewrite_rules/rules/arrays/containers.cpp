// Vectors, arrays and spans.
#include <clang/AST/ExprCXX.h>

#include "analysis/library/arrays.h"
#include "analysis/types.h"
#include "rules/arrays/arrays.h"
#include "rules/arrays/ranges.h"
#include "rules/emission/text.h"
#include "rules/expressions/conditionals.h"
#include "rules/library/element_operations.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::string length_of(Twin& twin, const Expr* integer) {
  return number_operand(twin, integer, twin.context.getSizeType());
}

/// A value-initialised element, if making one stands for making many.
std::optional<std::string> default_element(Twin& twin, QualType type) {
  const bool has_own_code = any_part(twin.program, type, [&](QualType part) {
    const CXXRecordDecl* record = user_class(twin.program, part);
    return record != nullptr && (record->hasInClassInitializer() || record->hasUserProvidedDefaultConstructor());
  });
  const auto may_differ = [&](QualType part) {
    const CXXRecordDecl* record = user_class(twin.program, part);
    const auto has_effect = [&](const Expr* e) {
      return e != nullptr && twin.unit.effects.of(e) >= OperandEffects::Level::throws;
    };
    return record != nullptr &&
           (llvm::any_of(record->fields(),
                         [&](const FieldDecl* each) { return has_effect(each->getInClassInitializer()); }) ||
            (record->hasUserProvidedDefaultConstructor() && has_effect(resolve_construction(twin, part, {}))));
  };
  if (has_own_code && any_part(twin.program, type, may_differ)) return std::nullopt;
  return member_value(twin, type, nullptr);
}

/// The arguments of `resize` and of the constructor like it.
std::optional<std::string> count_and_value(Twin& twin, QualType vector, Expressions arguments) {
  arguments = arguments.take_until([](const Expr* each) { return isa<CXXDefaultArgExpr>(each); });
  const QualType element = array_element_type(vector);
  if (arguments.empty() || arguments.size() > 2 || !arguments[0]->getType()->isIntegerType() ||
      !require_copyable(twin, vector, twin.position.place) ||
      (arguments.size() == 2 && !twin.context.hasSameUnqualifiedType(arguments[1]->getType(), element))) {
    return std::nullopt;
  }
  if (arguments.size() == 1) {
    const std::optional<std::string> value = default_element(twin, element);
    return value ? std::optional(cat(length_of(twin, arguments[0]), ", ", *value)) : std::nullopt;
  }
  const std::string count = length_of(twin, arguments[0]);
  return cat(count, ", ", converted(twin, arguments[1], element));
}

/// A copy reads its source's size itself, and may leave that open.
std::nullopt_t copy_unannounced(Twin& twin, const Expr* source) {
  twin.uses.bound_to_reference = unwrapped(source);
  return std::nullopt;
}

std::optional<Code> make_span(Twin& twin, const CXXConstructExpr* e) {
  if (e->getNumArgs() == 0 || e->getConstructor()->isCopyOrMoveConstructor()) return std::nullopt;
  if (!require_copyable(twin, e->getType(), e->getExprLoc())) return Code{};
  const std::string name = value_type_name(twin, e->getType());
  const Expr* first = e->getArg(0);
  if (e->getNumArgs() == 1) {
    if (array_element_type(first->getType()).isNull()) return std::nullopt;
    return Code{cat(items_of(twin, first), ".template whole<", name, ">()"), true};
  }
  if (!first->getType()->isPointerType() && !is_iterator(first->getType())) return std::nullopt;
  const std::string start = placed(twin, first);
  const Expr* second = e->getArg(1);
  if (second->getType()->isIntegerType())
    return Code{cat("gl_::span_of<", name, ">(", start, ".position, ", length_of(twin, second), ')'), true};
  return Code{cat("gl_::span_between<", name, ">(", start, ".position, ", plain(twin, second), ')'), true};
}

std::optional<Code> part_of_span(Twin& twin, const CallParts& parts) {
  const std::string span = items_of(twin, parts.object);
  std::vector<std::string> arguments;
  if (const TemplateArgumentList* fixed = parts.callee->getTemplateSpecializationArgs()) {
    for (const TemplateArgument& each : fixed->asArray())
      arguments.push_back(cat(each.getAsIntegral().getZExtValue(), "UL"));
  }
  for (const Expr* argument : parts.arguments) arguments.push_back(length_of(twin, argument));
  const std::string result = value_type_name(twin, parts.call->getType());
  return Code{cat(span, ".template ", callee_name(parts), '<', result, ">(", commas(arguments), ')'), true};
}

std::optional<Code> change_of_vector(Twin& twin, const CallParts& parts, QualType type) {
  const StringRef name = callee_name(parts);
  const auto call = [&](StringRef method,
                        llvm::function_ref<std::optional<std::string>()> write) -> std::optional<Code> {
    const std::string vector = items_of(twin, parts.object);
    const std::optional<std::string> arguments = write();
    return arguments ? std::optional(Code{cat(vector, '.', method, '(', *arguments, ')')}) : std::nullopt;
  };
  if (cast<CXXMethodDecl>(parts.callee)->isCopyAssignmentOperator() && !runs_own_operations(twin, parts.callee))
    return copy_unannounced(twin, parts.arguments[0]);
  if (std::optional<Code> code = vector_edit(twin, parts, type)) return code;
  if (name == "pop_back" || name == "clear") return call(name, [] { return ""; });
  if (name == "reserve") return call(name, [&] { return length_of(twin, parts.arguments[0]); });
  if (name == "resize" || name == "assign")
    return call(name == "resize" && parts.arguments.size() == 1 ? "resize_by_default" : name,
                [&] { return count_and_value(twin, type, parts.arguments); });
  if (name != "push_back" && name != "emplace_back") return std::nullopt;
  return call("push_back", [&] { return emplaced(twin, parts.call, array_element_type(type)); });
}

/// What both a method and the free function of that name give.
std::optional<Code> property(Twin& twin, const CallParts& parts, const Expr* container, QualType type) {
  StringRef name = callee_name(parts);
  if (llvm::is_contained({"size", "empty", "size_bytes", "ssize"}, name)) {
    const std::string value = cat(items_of(twin, container), '.', name == "ssize" ? "size" : name, "()");
    return Code{name == "ssize" ? cat("gl_::cast<::std::ptrdiff_t>(", value, ')') : value, true};
  }
  name.consume_front("c");
  name.consume_front("r");
  if (name != "begin" && name != "end" && name != "data") return std::nullopt;
  // A library function is given the elements' own addresses.
  if (twin.uses.is_in_library_call) {
    return is_span(type) ? std::optional(twin.refuse(container, Refusal::pointer_to_library)) : std::nullopt;
  }
  return Code{cat(items_of(twin, container), ".template ", name == "end" ? "end" : "begin", '<',
                  value_type_name(twin, parts.call->getType()), ">()")};
}

}  // namespace

std::string unannounced(Twin& twin, const Expr* container) {
  const QualType written = container->getType();
  require_walkable(twin, written, container->getExprLoc());
  if (written->isPointerType()) return cat("gl_::pointee(", plain(twin, container), ')');
  if (container->isPRValue()) return held(twin, container, written) + ".object";
  twin.uses.bound_to_reference = unwrapped(container);
  return expression(twin, container).text;
}

std::string items_of(Twin& twin, const Expr* container) {
  return cat("gl_::items<gl_twins>(", unannounced(twin, container), ')');
}

std::string addressed(QualType type, const std::string& object) {
  const bool may_stand_in = (type->isCharType() && !is_flat(type)) || standard_class(type) == "vector";
  return may_stand_in ? cat("gl_::addressed(", object, ')') : object;
}

std::optional<Code> array_expression(Twin& twin, const Expr* e) {
  if (const auto* list = dyn_cast<CXXStdInitializerListExpr>(e); list != nullptr && is_span(e->getType())) {
    const auto* array = dyn_cast<MaterializeTemporaryExpr>(list->getSubExpr());
    // The twin's array ends with its expression.
    if (array == nullptr || array->getExtendingDecl() != nullptr) return std::nullopt;
    return Code{cat("gl_::list_of(", held_list(twin, list), ".object)"), true};
  }
  const auto* made = dyn_cast<CXXConstructExpr>(e);
  if (made == nullptr) return std::nullopt;
  if (!is_staged_array(e->getType())) return sequence_construction(twin, made);
  if (is_span(e->getType())) return make_span(twin, made);
  if (standard_class(e->getType()) != "vector") return std::nullopt;
  if (made->getConstructor()->isCopyConstructor() && !runs_own_operations(twin, made->getConstructor()))
    return copy_unannounced(twin, made->getArg(0));
  if (std::optional<Code> code = vector_of_range(twin, made)) return code;
  const std::optional<std::string> arguments =
      count_and_value(twin, e->getType(), {made->getArgs(), made->getNumArgs()});
  if (!arguments) return std::nullopt;
  return Code{cat("gl_::sized_vector<", value_type_name(twin, e->getType()), ">(", *arguments, ')'), true};
}

std::optional<Code> array_call(Twin& twin, const CallParts& parts) {
  if (std::optional<Code> code = algorithm_call(twin, parts)) return code;
  if (std::optional<Code> code = sequence_call(twin, parts)) return code;
  if (parts.object == nullptr) {
    if (std::optional<Code> code = equal_arrays(twin, parts)) return code;
    const bool is_own = parts.arguments.size() == 1 && is_staged_array(parts.arguments[0]->getType());
    return is_own ? property(twin, parts, parts.arguments[0], parts.arguments[0]->getType()) : std::nullopt;
  }
  const QualType type = cast<CXXMethodDecl>(parts.callee)->getFunctionObjectParameterType();
  if (!is_staged_array(type)) return std::nullopt;
  const StringRef name = callee_name(parts);
  if (name == "front" || name == "back") return Code{cat(items_of(twin, parts.object), '.', name, "()")};
  if (name == "at" || parts.callee->getOverloadedOperator() == OO_Subscript) {
    const std::string array = items_of(twin, parts.object), index = offset_of(twin, parts.arguments[0]);
    return Code{name == "at" ? cat(array, ".at(", index, ')') : cat(array, '[', index, ']')};
  }
  if (std::optional<Code> code = property(twin, parts, parts.object, type)) return code;
  if (name == "fill" && !runs_own_operations(twin, parts.callee)) {
    const std::string array = algorithm("all", {items_of(twin, parts.object)});
    return Code{"(void)" + algorithm(name, {array, converted(twin, parts.arguments[0], array_element_type(type))})};
  }
  if (is_span(type) && llvm::is_contained({"first", "last", "subspan"}, name)) return part_of_span(twin, parts);
  return standard_class(type) == "vector" ? change_of_vector(twin, parts, type.getUnqualifiedType()) : std::nullopt;
}

}  // namespace graphlift::rules
