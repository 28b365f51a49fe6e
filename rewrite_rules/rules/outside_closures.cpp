#include "rules/outside_closures.h"

#include "rules/names.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_pointer(const LambdaCapture& capture) { return capture.getCaptureKind() != LCK_ByCopy; }

/// Nothing where a second copy of the capture would not be the same as the first.
std::optional<std::string> duplicate(const LambdaCapture& capture, const CXXMethodDecl* call) {
  if (capture.getCaptureKind() == LCK_This) return "this";
  if (!capture.capturesVariable()) return std::nullopt;
  const ValueDecl* variable = capture.getCapturedVar();
  if (variable->isInitCapture() && variable->getDeclContext() == call) return std::nullopt;
  if (is_pointer(capture)) return cat("&", variable->getName());
  const bool stays = call->isConst() && !variable->getType().getNonReferenceType()->isArrayType();
  return stays ? std::optional(variable->getName().str()) : std::nullopt;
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
  if (!twin.unit.edits.wrap(text, cat("gl_::outside<", site, ">("), duplicates + ')')) return std::nullopt;
  return name + '>';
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
