#include "rules/expressions/outside_closures.h"

#include "analysis/function_targets.h"
#include "rules/emission/instances.h"
#include "rules/emission/moved_text.h"
#include "rules/names.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_pointer(const LambdaCapture& capture) {
  return capture.getCaptureKind() == LCK_ByRef || capture.getCaptureKind() == LCK_This;
}

/// Nothing where a second copy of the capture would not be the same as the first.
std::optional<std::string> duplicate(const LambdaCapture& capture, const CXXMethodDecl* call) {
  if (capture.getCaptureKind() == LCK_This) return "this";
  if (!capture.capturesVariable()) return std::nullopt;
  const ValueDecl* variable = capture.getCapturedVar();
  if (variable->isInitCapture() && variable->getDeclContext() == call) return std::nullopt;
  if (is_pointer(capture)) return cat("__builtin_addressof(", variable->getName(), ')');
  const bool stays = call->isConst() && !variable->getType().getNonReferenceType()->isArrayType();
  return stays ? std::optional(variable->getName().str()) : std::nullopt;
}

/// Whether a second copy of some capture would show: it could change apart from the first, or run the user's code.
bool needs_one_copy(const Twin& twin, const CXXRecordDecl* closure) {
  return any_part(twin.program, type_of(closure), {.pointers = false}, [&](QualType part) {
    const CXXRecordDecl* record = user_class(twin.program, part);
    return record != nullptr && record->hasDefinition() &&
           (record->hasMutableFields() || is_scoped(twin.program, part));
  });
}

/// Whether it would show only in a `use_count`, or in an address that the lambda returns.
bool prefers_one_copy(const Twin& twin, const CXXRecordDecl* closure) {
  const QualType result = closure->getLambdaCallOperator()->getReturnType();
  const auto is_lambda = [&](QualType type) { return is_outside_closure(twin.program, type); };
  return !llvm::all_of(closure->captures(), is_pointer) && llvm::none_of(capture_types(closure), is_lambda) &&
         (result->isReferenceType() || result->isPointerType() ||
          any_part(twin.program, type_of(closure), {.pointers = false}, is_smart_pointer));
}

/// Turns the captures by copy into references to the parameters of a factory. Returns the text before the lambda.
std::optional<std::string> capture_by_reference(Twin& twin, const CXXRecordDecl* closure) {
  Edits& edits = twin.unit.edits;
  std::vector<std::string> parameters;
  std::string implicit;
  for (const auto& [capture, type] : llvm::zip(closure->captures(), capture_types(closure))) {
    const std::string parameter = cat("gl_capture", parameters.size());
    parameters.push_back(is_pointer(capture) ? "const void*"
                                             : cat("const gl_::Declared<decltype(", capture.getCapturedVar()->getName(),
                                                   ")>& ", parameter));
    if (is_pointer(capture)) continue;
    const ValueDecl* variable = capture.getCapturedVar();
    if (capture.isImplicit()) implicit += cat(", &", variable->getName(), " = ", parameter);
    // The wrapper has only what twins see of another lambda.
    if (is_outside_closure(twin.program, type) ||
        !keep_declared_type(twin, variable, closure->getLambdaCallOperator()->getBody()) ||
        (capture.isExplicit() && !edits.wrap(capture.getLocation(), "&", " = " + parameter))) {
      return std::nullopt;
    }
  }
  const std::optional<Token> first =
      Lexer::findNextToken(closure->getLocation(), twin.program.sources(), twin.context.getLangOpts());
  if (!implicit.empty() && (!first || !edits.insert_after(first->getLocation(), implicit, Edits::Role::closing)))
    return std::nullopt;
  return cat("[&](", commas(parameters), ") { GRAPH_BEGIN_SHADOWING return ");
}

}  // namespace

std::optional<std::string> outside_closure_name(Twin& twin, const CXXRecordDecl* closure) {
  const CXXMethodDecl* call = closure->getLambdaCallOperator();
  const auto* outer = dyn_cast_or_null<FunctionDecl>(closure->getParentFunctionOrMethod());
  // The lambdas of a template's instantiations would share one name.
  if (call->getBody() == nullptr || (outer != nullptr && outer->isTemplateInstantiation())) return std::nullopt;

  const unsigned site = twin.unit.number_of(closure->getLocation());
  std::string name = cat("gl_::Captures<", site), duplicates;
  for (const auto& [capture, type] : llvm::zip(closure->captures(), capture_types(closure))) {
    const std::optional<std::string> copy = duplicate(capture, call);
    const std::optional<std::string> spelt = try_type_name(twin, type);
    if (!copy || !spelt) return std::nullopt;
    duplicates += ", " + *copy;
    name += ", " + *spelt;
  }
  const SourceRange text(closure->getLocation(), call->getBody()->getEndLoc());
  const bool is_shared = needs_one_copy(twin, closure) || prefers_one_copy(twin, closure);
  const std::optional<std::string> factory = is_shared ? capture_by_reference(twin, closure) : "";
  const bool is_target = llvm::any_of(twin.program.function_targets().all, [&](const FunctionTarget& each) {
    return each.obstacle.empty() && each.stored->getAsCXXRecordDecl() == closure;
  });
  if (!factory ||
      !twin.unit.edits.wrap(text,
                            cat(is_target ? "gl_::findable(" : "", is_shared ? "gl_::outside_once<" : "gl_::outside<",
                                site, ">(", *factory),
                            cat(is_shared ? "; GRAPH_END_SHADOWING }" : "", duplicates, is_target ? "))" : ")"))) {
    return std::nullopt;
  }
  return name + '>';
}

std::optional<std::string> bare_closure_name(Twin& twin, const CXXRecordDecl* closure) {
  const CXXMethodDecl* call = closure->getLambdaCallOperator();
  const auto* outer = dyn_cast_or_null<FunctionDecl>(closure->getParentFunctionOrMethod());
  const auto* owner = dyn_cast<CXXRecordDecl>(closure->getDeclContext());
  const auto cannot_be_copied = [&](const LambdaCapture& capture) { return !duplicate(capture, call); };
  const bool needs_it =
      (outer != nullptr && outer->isTemplateInstantiation()) || llvm::any_of(closure->captures(), cannot_be_copied);
  // Compilers may order the captures that are not listed differently.
  const bool is_in_order = closure->capture_size() <= 1 || closure->getLambdaCaptureDefault() == LCD_None;
  if (!needs_it || !is_in_order || (owner != nullptr && owner->getTemplateInstantiationPattern() != nullptr))
    return std::nullopt;
  const Instance place = instance_of(twin, outer, twin.unit.number_of(closure->getLocation()), true);
  if (!place.in_twin) return std::nullopt;
  std::vector<std::string> arguments{*place.in_twin};
  for (const QualType type : capture_types(closure)) {
    const auto is_lambda = [](QualType part) { return part->isRecordType() && part->getAsCXXRecordDecl()->isLambda(); };
    const std::optional<std::string> name =
        any_part(twin.program, type, is_lambda) ? std::nullopt : try_type_name(twin, type);
    if (!name) return std::nullopt;
    arguments.push_back(*name);
  }
  const Stmt* body = pattern_of(call)->getBody();
  if (body == nullptr || !twin.unit.edits.wrap({closure->getLocation(), body->getEndLoc()},
                                               cat("gl_::findable_at<", place.in_original, ">("), ")"))
    return std::nullopt;
  return cat("gl_::BareClosure<", commas(arguments), '>');
}

std::vector<std::string> captured_objects(Twin& twin, const CXXRecordDecl* closure, const Expr* object) {
  if (closure->capture_size() == 0) return {};
  if (object->HasSideEffects(twin.context)) {
    twin.refuse(object, Refusal::unnamed_outside_lambda);
  }
  const std::string captures = expression(twin, object).text + ".gl_captures";
  std::vector<std::string> objects;
  for (const LambdaCapture& capture : closure->captures()) {
    objects.push_back(cat(is_pointer(capture) ? "*" : "", "::std::get<", objects.size(), ">(", captures, ')'));
  }
  return objects;
}

}  // namespace graphlift::rules
