#include "rules/arrays/ranges.h"

#include <clang/AST/ExprCXX.h>

#include "analysis/library/arrays.h"
#include "analysis/library/library_types.h"
#include "analysis/types.h"
#include "rules/arrays/arrays.h"
#include "rules/arrays/subranges.h"
#include "rules/emission/text.h"
#include "rules/expressions/variables.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// `source | std::views::name(setting)` or `std::views::name(source, setting)`.
struct Adaptor {
  StringRef name;
  const Expr* source = nullptr;
  const Expr* setting = nullptr;
};

/// `reverse` for the object `std::views::reverse`, and else empty.
StringRef adaptor_name(const Expr* e) {
  e = unwrapped(e);
  if (const auto* copy = dyn_cast<CXXConstructExpr>(e); copy != nullptr && copy->getNumArgs() == 1)
    return adaptor_name(copy->getArg(0));
  const auto* name = dyn_cast<DeclRefExpr>(e->IgnoreImpCasts());
  const auto* scope = name != nullptr ? dyn_cast<NamespaceDecl>(name->getDecl()->getDeclContext()) : nullptr;
  return scope != nullptr && scope->getName() == "views" && in_standard_library(scope) ? name->getDecl()->getName()
                                                                                       : "";
}

Adaptor take_apart(const Expr* e) {
  const auto* call = dyn_cast<CXXOperatorCallExpr>(unwrapped(e));
  if (call == nullptr || call->getNumArgs() < 2) return {};
  if (call->getOperator() == OO_Call)
    return {adaptor_name(call->getArg(0)), call->getArg(1), call->getNumArgs() == 3 ? call->getArg(2) : nullptr};
  if (call->getOperator() != OO_Pipe) return {};
  const auto* partial = dyn_cast<CXXOperatorCallExpr>(unwrapped(call->getArg(1)));
  if (partial == nullptr) return {adaptor_name(call->getArg(1)), call->getArg(0)};
  if (partial->getOperator() != OO_Call || partial->getNumArgs() != 2) return {};
  return {adaptor_name(partial->getArg(0)), call->getArg(0), partial->getArg(1)};
}

/// The local that the expression names, if that is a view which no lambda has captured.
const VarDecl* named_view(const Expr* e) {
  const auto* name = dyn_cast<DeclRefExpr>(unwrapped(e)->IgnoreUnlessSpelledInSource());
  const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable != nullptr && !name->refersToEnclosingVariableOrCapture() ? variable : nullptr;
}

/// The array that a view is made of. Null for `iota`.
const Expr* viewed_array(const Expr* e) {
  if (!array_element_type(e->getType()).isNull()) return e;
  if (const VarDecl* kept = named_view(e)) return viewed_array(kept->getInit());
  const Adaptor adaptor = take_apart(e);
  return adaptor.name == "iota" || adaptor.source == nullptr ? nullptr : viewed_array(adaptor.source);
}

bool is_kept_view(const Twin& twin, const VarDecl* variable) {
  if (variable == nullptr || !variable->isLocalVarDecl() || !variable->hasLocalStorage() || variable->isInitCapture() ||
      !variable->hasInit() || !standard_class(variable->getType()).ends_with("_view") ||
      take_apart(variable->getInit()).name.empty() || !is_staged_view(twin, variable->getInit())) {
    return false;
  }
  // Nothing would keep a temporary array.
  const Expr* array = viewed_array(variable->getInit());
  return array == nullptr ||
         (array->isLValue() && unwrapped(array)->isLValue() && !array->HasSideEffects(twin.context, false));
}

/// The vector that such a view follows, whose size could change under it. Else null.
const Expr* followed_vector(const VarDecl* view) {
  const Expr* array = viewed_array(view->getInit());
  return array != nullptr && standard_class(array->getType()) == "vector" ? array : nullptr;
}

/// The variable of a view that another is made of. Else null.
const VarDecl* inner_view(const Expr* e) {
  const Expr* source = take_apart(e).source;
  if (source == nullptr || take_apart(e).name == "iota" || !array_element_type(source->getType()).isNull())
    return nullptr;
  return named_view(source) != nullptr ? named_view(source) : inner_view(source);
}

}  // namespace

std::optional<std::string> view_declaration(Twin& twin, const VarDecl* variable) {
  if (!is_kept_view(twin, variable)) return std::nullopt;
  const std::string name = local_name(variable);
  std::string text = cat("const auto ", name, " = ", range_of(twin, variable->getInit()).text, ';');
  const Expr* vector = followed_vector(variable);
  if (vector == nullptr) return text;
  const VarDecl* inner = inner_view(variable->getInit());
  return cat(text, " const auto& gl_under_", name, " = ",
             inner != nullptr ? "gl_under_" + local_name(inner) : algorithm("watched", {items_of(twin, vector)}), ';');
}

std::string algorithm(StringRef function, ArrayRef<std::string> arguments) {
  return cat("gl_::algorithms::", function, '(', commas(arguments), ')');
}

bool is_function_for_algorithm(const Twin& twin, const Expr* function) {
  return is_callable(twin, function) || function->getType()->isMemberPointerType() ||
         function->getType()->isFunctionPointerType();
}

bool is_staged_view(const Twin& twin, const Expr* e) {
  if (is_subrange(e->getType()) || is_kept_view(twin, named_view(e))) return true;
  const auto [name, source, setting] = take_apart(e);
  if (name == "iota") {
    return source->getType()->isIntegerType() && (setting == nullptr || setting->getType()->isIntegerType());
  }
  const bool is_known =
      name == "reverse" || name == "all" ||
      (setting != nullptr && (name == "take" || name == "drop") && setting->getType()->isIntegerType()) ||
      (setting != nullptr && name == "transform" && is_function_for_algorithm(twin, setting));
  if (!is_known) return false;
  const QualType element = array_element_type(source->getType());
  return element.isNull() ? is_staged_view(twin, source) : !element->isCharType() || is_flat(element);
}

Range range_like(Twin& twin, std::string text, QualType position) {
  return {std::move(text), operand(twin, "", iterated_type(position.getNonReferenceType()))};
}

Range range_of(Twin& twin, const Expr* e) {
  if (is_subrange(e->getType()))
    return range_like(twin, algorithm("all", {unannounced(twin, e)}), type_argument(e->getType(), 0));
  if (const QualType type = e->getType(); !array_element_type(type).isNull()) {
    const bool is_const =
        standard_class(type) == "initializer_list" || (!is_span(type) && type.isConstant(twin.context));
    const QualType element = array_element_type(type);
    return {algorithm("all", {items_of(twin, e)}), operand(twin, "", is_const ? element.withConst() : element)};
  }
  if (const VarDecl* kept = named_view(e)) {
    const std::string own = local_name(kept);
    return {followed_vector(kept) != nullptr ? cat("gl_under_", own, ".unchanged(", own, ')') : own,
            range_of(twin, kept->getInit()).element, false};
  }
  const auto [name, source, setting] = take_apart(e);
  if (name == "iota") {
    const QualType type = source->getType().getUnqualifiedType();
    const std::string first = number_operand(twin, source, type);
    std::vector bounds{first};
    if (setting != nullptr) bounds.push_back(number_operand(twin, setting, type));
    return {algorithm("iota", bounds), operand(twin, "", type, VK_XValue), false};
  }
  Range inner = range_of(twin, source);
  if (name == "all") return inner;
  if (name == "transform") return transformed(twin, {inner}, setting, nullptr);
  std::vector arguments{inner.text};
  if (setting != nullptr) arguments.push_back(offset_of(twin, setting));
  return {algorithm(cat(name, "_view"), arguments), inner.element, false};
}

std::string returning(Twin& twin, const Expr* value, QualType type) {
  type = type.getUnqualifiedType();
  return cat("return ", held(twin, resolve_conversion(twin, value, type), type), ';');
}

Range transformed(Twin& twin, ArrayRef<Range> ranges, const Expr* function, const Expr* projection) {
  Functions functions(twin);
  function = functions.keep(function);
  projection = functions.keep(projection);
  std::vector<const Expr*> elements;
  std::vector<std::string> arguments;
  for (const Range& range : ranges) {
    elements.push_back(range.element);
    arguments.push_back(range.text);
  }
  const Expr* element = nullptr;
  arguments.push_back(functions.lambda(elements, [&](Expressions each) {
    const Expr* first = functions.project(projection, each[0]);
    const Expr* result =
        each.size() == 1 ? resolve_call(twin, function, {first}) : functions.apply(function, BO_Mul, first, each[1]);
    // What is returned by reference from a value that the view made would not outlive it.
    const bool refers = result->isLValue() && each[0]->isLValue();
    element = operand(twin, "", refers ? result->getType() : result->getType().getUnqualifiedType(),
                      refers ? VK_LValue : VK_XValue);
    if (!refers) return cat("return ", held(twin, result, element->getType()), ';');
    return cat("return gl_::Referent<", type_name(twin, result->getType()), ">{", expression(twin, result).text, "};");
  }));
  return {algorithm("transform_view", arguments), element, false};
}

const Expr* Functions::keep(const Expr* function) {
  if (function == nullptr) return nullptr;
  const std::string name = cat("gl_function", count_++);
  if (!is_callable(twin_, function)) {
    captures_ += cat(", ", name, " = ", plain(twin_, function));
    return operand(twin_, name, function->getType().getUnqualifiedType());
  }
  const Callable given = callable(twin_, function, Ownership::copy);
  if (given.capture.empty()) return given.function;
  constexpr StringRef kUsual = "gl_function";
  captures_ += cat(", ", name, StringRef(given.capture).split(kUsual).second);
  const std::string object = twin_.locals.substitutes.lookup(given.function);
  return operand(twin_, cat(name, StringRef(object).drop_front(kUsual.size())), given.function->getType());
}

const Expr* Functions::project(const Expr* projection, const Expr* operand) {
  return projection != nullptr ? resolve_call(twin_, projection, {operand}) : operand;
}

const Expr* Functions::apply(const Expr* function, BinaryOperatorKind op, const Expr* a, const Expr* b) {
  return function != nullptr ? resolve_call(twin_, function, {a, b}) : resolve_operator(twin_, op, a, b);
}

}  // namespace graphlift::rules
