#include "rules/library/element_operations.h"

#include <clang/AST/DeclTemplate.h>

#include "analysis/call_graph.h"
#include "analysis/types.h"
#include "rules/expressions/function_objects.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_tuple_like(QualType type) { return llvm::is_contained({"pair", "tuple"}, std_name(type)); }

/// A part of an operand, which is `const` or about to be moved from if the whole is.
const Expr* part_of(Twin& twin, const Expr* whole, const std::string& text, QualType type) {
  if (type->isReferenceType()) return operand(twin, text, type.getNonReferenceType());
  return operand(twin, text, whole->getType().isConstQualified() ? type.withConst() : type, whole->getValueKind());
}

const FunctionDecl* own_swap(const Twin& twin, const FunctionDecl* callee, QualType type) {
  for (const FunctionDecl* each : twin.program.call_graph().operations_behind(callee)) {
    if (each->getNameAsString() == "swap" && each->getNumParams() == 2 &&
        twin.context.hasSameUnqualifiedType(each->getParamDecl(0)->getType().getNonReferenceType(), type)) {
      return each;
    }
  }
  return nullptr;
}

/// The function of `f`, `&f` or a cast that picks one of its overloads.
const FunctionDecl* named_function(const Expr* e) {
  e = unwrapped(e)->IgnoreParenCasts();
  if (const auto* address = dyn_cast<UnaryOperator>(e); address != nullptr && address->getOpcode() == UO_AddrOf) {
    e = address->getSubExpr()->IgnoreParens();
  }
  const auto* name = dyn_cast<DeclRefExpr>(e);
  const auto* function = name != nullptr ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr;
  return function != nullptr && !function->isCXXInstanceMember() ? function : nullptr;
}

/// `std::plus<>` and its like.
bool is_stateless(QualType type) { return !standard_class(type).empty() && type->getAsCXXRecordDecl()->isEmpty(); }

}  // namespace

bool may_convert_by_own_code(const Twin& twin, QualType from, QualType to) {
  const auto has_own_class = [&](QualType type) {
    return any_part(twin.program, type, {.pointers = false},
                    [&](QualType part) { return user_class(twin.program, part.getNonReferenceType()) != nullptr; });
  };
  // These have constructors that take staged numbers or references, or that pick an alternative.
  const bool has_own_rule = any_part(twin.program, to, {.pointers = false},
                                     [&](QualType part) { return library_type(twin.program, part).has_value(); });
  return !twin.context.hasSameUnqualifiedType(from, to) && (has_own_class(from) || has_own_class(to) || has_own_rule);
}

std::string converted(Twin& twin, const Expr* value, QualType type) {
  if (is_function_object(type)) return make_function_object(twin, type, value);
  const QualType from = value->getType();
  if (!may_convert_by_own_code(twin, from, type)) {
    return held(twin, unwrapped(value)->isPRValue() ? unwrapped(value) : value, type);
  }
  if (!is_tuple_like(from) || !is_tuple_like(type) ||
      part_types(twin.program, from).size() != part_types(twin.program, type).size()) {
    return held(twin, resolve_construction(twin, type, {value}), type);
  }
  if (!require_copyable(twin, type, twin.position.place)) return "";
  return with_operands(twin, {value},
                       [&](Expressions source) { return assembling(twin, type, tuple_elements(twin, source[0])); });
}

std::string assembling(Twin& twin, QualType type, Expressions values) {
  const std::vector<QualType> types = part_types(twin.program, type);
  std::string text, parts;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string made = cat("auto gl_element", i, " = ", converted(twin, values[i], types[i]), "; ");
    // libstdc++ makes a tuple's last element first.
    text.insert(std_name(type) == "tuple" ? 0 : text.size(), made);
    parts += cat(", ::std::move(gl_element", i, ')');
  }
  return cat(text, "return gl_::Held<", value_type_name(twin, type), ">{gl_::parts", parts, "};");
}

const Expr* optional_value(Twin& twin, const Expr* optional) {
  return part_of(twin, optional, cat("gl_::value_in(", expression(twin, optional).text, ')'),
                 part_types(twin.program, optional->getType()).front());
}

std::string if_engaged(const std::string& optional, const std::string& engaged, const std::string& empty) {
  return cat("gl_::choose<void>(gl_::engaged(", optional, "), [&] { ", engaged, " }, [&] { ", empty, " });");
}

std::string converted_optional(Twin& twin, const Expr* other, QualType type) {
  if (!require_copyable(twin, type, twin.position.place)) return "";
  const std::string name = cat("gl_::Held<", value_type_name(twin, type), '>');
  return with_operands(twin, {other}, [&](Expressions source) {
    return cat("return gl_::choose<", value_type_name(twin, type), ">(gl_::engaged(", expression(twin, source[0]).text,
               "), [&] { return ", name, "{gl_::parts, ",
               converted(twin, optional_value(twin, source[0]), part_types(twin.program, type).front()),
               "}; }, [] { return ", name, "(); });");
  });
}

std::string emplaced(Twin& twin, const CallExpr* call, QualType type) {
  return emplaced(twin, Expressions(call->getArgs(), call->getNumArgs()), type);
}

std::string emplaced(Twin& twin, Expressions arguments, QualType type) {
  if (arguments.size() == 1 && twin.context.hasSameUnqualifiedType(type, arguments[0]->getType())) {
    return converted(twin, arguments[0], type);
  }
  return held(twin, resolve_construction(twin, type, arguments), type);
}

std::string assigned(Twin& twin, const Expr* target, const Expr* value) {
  return discarded(twin, resolve_operator(twin, BO_Assign, target, value)) + ';';
}

std::vector<const Expr*> tuple_elements(Twin& twin, const Expr* tuple) {
  const std::string object = cat("gl_::lvalue(", expression(twin, tuple).text, ')');
  std::vector<QualType> types = part_types(twin.program, tuple->getType());
  if (std_name(tuple->getType()) == "array") {
    const auto* array = cast<ClassTemplateSpecializationDecl>(tuple->getType()->getAsCXXRecordDecl());
    types.assign(array->getTemplateArgs()[1].getAsIntegral().getZExtValue(), QualType(types.front()));
  }
  std::vector<const Expr*> elements;
  for (const QualType type : types) {
    elements.push_back(part_of(twin, tuple, cat("::std::get<", elements.size(), ">(", object, ')'), type));
  }
  return elements;
}

std::string swapped(Twin& twin, const FunctionDecl* callee, const Expr* a, const Expr* b, bool by_name) {
  const QualType type = a->getType();
  if (const FunctionDecl* own = by_name ? own_swap(twin, callee, type) : nullptr) {
    return discarded(twin, resolve_call(twin, own, {a, b})) + ';';
  }
  const std::string first = expression(twin, a).text, second = expression(twin, b).text;
  const auto plainly = [&] {
    require_copyable(twin, type, twin.position.place);
    return cat("gl_::swap_objects(", first, ", ", second, ");");
  };
  if (!runs_own_operations(twin, callee)) return plainly();
  if (std_name(type) == "optional") {
    const std::string values = swapped(twin, callee, optional_value(twin, a), optional_value(twin, b), true);
    return if_engaged(first, if_engaged(second, values, plainly()), plainly());
  }
  if (std_name(type) == "array" || type->isArrayType()) {
    const Expr* element = operand(twin, "", part_types(twin.program, type).front());
    const auto body = [&](Expressions pair) { return swapped(twin, callee, pair[0], pair[1], true); };
    return cat("gl_::zip(::std::begin(", first, "), ::std::end(", first, "), ::std::begin(", second, "), ",
               operand_lambda(twin, "", {element, element}, body), ");");
  }
  if (!is_tuple_like(type)) return plainly();
  std::string text;
  for (const auto& [x, y] : llvm::zip(tuple_elements(twin, a), tuple_elements(twin, b))) {
    text += swapped(twin, callee, x, y, true);
  }
  return text;
}

bool is_callable(const Twin& twin, const Expr* function) {
  const QualType type = function->getType();
  const Role role = role_of(twin.program, type);
  return named_function(function) != nullptr || is_stateless(type) || type->isMemberPointerType() ||
         std_name(type) == "reference_wrapper" || role == Role::closure || is_function_object(type) ||
         user_class(twin.program, type) != nullptr || is_outside_closure(twin.program, type);
}

Callable callable(Twin& twin, const Expr* function, Ownership ownership) {
  const QualType type = function->getType();
  if (const FunctionDecl* named = named_function(function)) {
    return {"", new (twin.context) DeclRefExpr(twin.context, const_cast<FunctionDecl*>(named), false, named->getType(),
                                               VK_LValue, twin.position.place)};
  }
  if (is_stateless(type)) return {"", operand(twin, value_type_name(twin, type) + "()", type)};
  const Expr* written = as_written(function);
  if (is_outside_closure(twin.program, type)) {  // It cannot change, so a copy is as good as the original.
    const auto* copy = dyn_cast<CXXConstructExpr>(unwrapped(function));
    return {"", copy != nullptr ? copy->getArg(0) : written};
  }
  if (ownership == Ownership::borrow && written->isLValue()) {
    return {", &gl_function = " + expression(twin, written).text, operand(twin, "gl_function", type)};
  }
  const bool is_object = role_of(twin.program, type) == Role::carrier;
  return {", gl_function = " + (is_object ? held(twin, written, type) : expression(twin, written).text),
          operand(twin, is_object ? "gl_function.object" : "gl_function", type.getUnqualifiedType())};
}

std::string ordering(Twin& twin, QualType element, const Expr* comparison) {
  const Callable given = comparison != nullptr ? callable(twin, comparison, Ownership::copy) : Callable{"", nullptr};
  const Expr* like = operand(twin, "", element);
  return operand_lambda(twin, given.capture, {like, like}, [&](Expressions pair) {
    const Expr* result = comparison != nullptr ? resolve_call(twin, given.function, pair)
                                               : resolve_operator(twin, BO_LT, pair[0], pair[1]);
    return cat("return ", number(twin, resolve_condition(twin, result)), ';');
  });
}

}  // namespace graphlift::rules
