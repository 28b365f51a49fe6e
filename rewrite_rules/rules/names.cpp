#include "rules/names.h"

#include <clang/AST/DeclTemplate.h>

#include "analysis/clang_versions.h"
#include "rules/expressions/outside_closures.h"
#include "rules/library_types/library_types.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// What goes before the name of a member of `context`.
std::optional<std::string> qualifier(Twin& twin, const DeclContext* context) {
  if (context->isTranslationUnit()) return "::";
  if (context->isFunctionOrMethod()) return std::nullopt;
  if (const auto* tag = dyn_cast<TagDecl>(context)) {
    if (isa<EnumDecl>(tag) && tag->getIdentifier() == nullptr) return qualifier(twin, context->getParent());
    const auto* record = dyn_cast<CXXRecordDecl>(tag);
    if (record != nullptr && !twin.locals.type_names.contains(tag) && !twin.unit.befriend(record)) return std::nullopt;
    const std::optional<std::string> name = try_type_name(twin, type_of(tag));
    return name ? std::optional(*name + "::") : std::nullopt;
  }
  std::optional<std::string> outer = qualifier(twin, context->getParent());
  const auto* space = dyn_cast<NamespaceDecl>(context);
  // The standard library's inline namespaces differ between its builds.
  if (!outer || space == nullptr || space->isAnonymousNamespace() ||
      (space->isInline() && !twin.program.in_user_code(space))) {
    return outer;
  }
  return cat(*outer, space->getName(), "::");
}

/// `struct { int n; } counts[2];` is named by way of that member.
std::optional<std::string> member_type_name(Twin& twin, const TagDecl* tag) {
  const auto* owner = dyn_cast<CXXRecordDecl>(tag->getDeclContext());
  if (owner == nullptr || twin.locals.type_names.contains(owner)) return std::nullopt;
  for (const FieldDecl* field : owner->fields()) {
    if (field->getIdentifier() == nullptr ||
        !declaresSameEntity(field->getType()->getBaseElementTypeUnsafe()->getAsTagDecl(), tag))
      continue;
    const std::optional<std::string> member = try_qualified_name(twin, field);
    return member ? std::optional(cat("::std::remove_cv_t<::std::remove_all_extents_t<decltype(", *member, ")>>"))
                  : std::nullopt;
  }
  return std::nullopt;
}

std::optional<std::string> tag_name(Twin& twin, const TagDecl* tag) {
  if (const auto local = twin.locals.type_names.find(tag); local != twin.locals.type_names.end()) return local->second;
  if (is_outside_closure(twin.program, type_of(tag))) {
    return outside_closure_name(twin, cast<CXXRecordDecl>(tag));
  }
  if (const TypedefNameDecl* alias = tag->getTypedefNameForAnonDecl()) return try_qualified_name(twin, alias);
  if (tag->getIdentifier() == nullptr) return member_type_name(twin, tag);
  std::optional<std::string> name = try_qualified_name(twin, tag);
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(tag);
  if (!name || instance == nullptr) return name;

  llvm::ArrayRef<TemplateArgument> arguments = instance->getTemplateArgs().asArray();
  const StringRef standard = std_name(type_of(tag));
  const auto is_default = [](const TemplateArgument& argument) {
    return llvm::is_contained({"allocator", "char_traits"}, std_name(argument.getAsType()));
  };
  if (llvm::is_contained({"vector", "basic_string", "basic_string_view"}, standard)) {
    while (arguments.size() > 1 && is_default(arguments.back())) arguments = arguments.drop_back();
  }
  const std::optional<std::string> list = try_template_arguments(twin, arguments);
  if (!list) return std::nullopt;
  return *name + (list->empty() ? "<>" : *list);
}

bool add_template_argument(Twin& twin, const TemplateArgument& argument, std::vector<std::string>& spelt) {
  if (argument.getKind() == TemplateArgument::Pack) {
    return llvm::all_of(argument.pack_elements(),
                        [&](const TemplateArgument& element) { return add_template_argument(twin, element, spelt); });
  }
  std::optional<std::string> text;
  if (argument.getKind() == TemplateArgument::Type) {
    // What twins see of such a closure is not its type.
    const auto is_wrapped = [&](QualType part) { return is_outside_closure(twin.program, part); };
    if (any_part(twin.program, argument.getAsType().getNonReferenceType(), {.fields = false}, is_wrapped)) return false;
    text = try_type_name(twin, argument.getAsType());
  } else if (argument.getKind() == TemplateArgument::Integral) {
    const llvm::APSInt value = argument.getAsIntegral();
    // GCC warns of a literal that no signed type has room for, as that of `std::dynamic_extent`.
    text = llvm::toString(value, 10) + (value.isUnsigned() && value.getActiveBits() == 64 ? "U" : "");
    if (const QualType type = argument.getIntegralType(); type->isEnumeralType()) {
      const std::optional<std::string> name = try_type_name(twin, type);
      text = name ? std::optional(cat("static_cast<", *name, ">(", *text, ')')) : std::nullopt;
    }
  }
  if (!text) text = try_address(twin, argument);
  if (text) spelt.push_back(*text);
  return text.has_value();
}

/// The elements of `...xs = pack` share one name.
std::string capture_name(const ValueDecl* variable) {
  std::vector<const ValueDecl*> namesakes;
  for (const LambdaCapture& capture : cast<CXXMethodDecl>(variable->getDeclContext())->getParent()->captures()) {
    if (capture.capturesVariable() && capture.getCapturedVar()->getDeclName() == variable->getDeclName())
      namesakes.push_back(capture.getCapturedVar());
  }
  if (namesakes.size() <= 1) return variable->getNameAsString();
  return cat("gl_capture", llvm::find(namesakes, variable) - namesakes.begin(), '_', variable->getName());
}

}  // namespace

std::optional<std::string> try_template_arguments(Twin& twin, llvm::ArrayRef<TemplateArgument> arguments) {
  std::vector<std::string> spelt;
  for (const TemplateArgument& argument : arguments) {
    if (!add_template_argument(twin, argument, spelt)) return std::nullopt;
  }
  return spelt.empty() ? "" : cat('<', commas(spelt), '>');
}

std::optional<std::string> try_address(Twin& twin, const TemplateArgument& argument) {
  if (argument.getKind() != TemplateArgument::Declaration) return std::nullopt;
  const ValueDecl* target = argument.getAsDecl();
  const auto* function = dyn_cast<FunctionDecl>(target);
  const QualType parameter = argument.getParamTypeForDecl();
  if (target->isCXXInstanceMember() || (function == nullptr && !parameter->isPointerType())) return std::nullopt;
  const TemplateArgumentList* list = function != nullptr ? function->getTemplateSpecializationArgs() : nullptr;
  const std::optional<std::string> name = try_qualified_name(twin, target);
  const std::optional<std::string> arguments =
      try_template_arguments(twin, list != nullptr ? list->asArray() : llvm::ArrayRef<TemplateArgument>());
  const std::optional<std::string> type = try_type_name(twin, parameter);
  if (!name || !arguments || !type || isa<VarTemplateSpecializationDecl>(target)) return std::nullopt;
  const bool takes_address = parameter->isPointerType() && !target->getType()->isArrayType();
  return cat("static_cast<", *type, ">(", takes_address ? "&" : "", *name, *arguments, ')');
}

std::optional<std::string> try_qualified_name(Twin& twin, const NamedDecl* declaration) {
  const std::optional<std::string> prefix = qualifier(twin, declaration->getDeclContext());
  return prefix ? std::optional(*prefix + declaration->getNameAsString()) : std::nullopt;
}

std::optional<std::string> try_type_name(Twin& twin, QualType type) {
  type = type.getCanonicalType();
  const auto around = [&](StringRef before, QualType inner, const std::string& after) -> std::optional<std::string> {
    const std::optional<std::string> name = try_type_name(twin, inner);
    return name ? std::optional(cat(before, *name, after)) : std::nullopt;
  };
  if (const ConstantArrayType* array = twin.context.getAsConstantArrayType(type)) {
    return around("gl_::Type<", array->getElementType(), cat('[', array->getZExtSize(), "]>"));
  }
  if (type.isLocalConstQualified()) {
    const QualType bare = type.getLocalUnqualifiedType();
    return type->isPointerType() ? around("", bare, " const") : around("const ", bare, "");
  }
  if (type->isPointerType()) return around("", type->getPointeeType(), "*");
  if (type->isReferenceType()) return around("", type->getPointeeType(), type->isLValueReferenceType() ? "&" : "&&");
  if (const auto* function = type->getAs<FunctionProtoType>(); function != nullptr && !function->isVariadic()) {
    std::vector<std::string> parameters;
    for (const QualType parameter : function->param_types())
      parameters.push_back(try_type_name(twin, parameter).value_or(""));
    if (llvm::is_contained(parameters, "")) return std::nullopt;
    return around("gl_::Type<", function->getReturnType(),
                  cat('(', commas(parameters), function->isNothrow() ? ") noexcept>" : ")>"));
  }
  if (type->isMemberPointerType()) return member_pointer_name(twin, type);
  if (type->isNullPtrType()) return "decltype(nullptr)";
  if (type->isBuiltinType()) return type.getAsString(twin.context.getPrintingPolicy());
  if (const TagDecl* tag = type->getAsTagDecl()) return tag_name(twin, tag);
  return std::nullopt;
}

std::string type_name(Twin& twin, QualType type) {
  if (std::optional<std::string> name = try_type_name(twin, type)) return *name;
  if (is_outside_closure(twin.program, type.getNonReferenceType())) {
    return twin.refuse(twin.position.place, Refusal::unreachable_lambda).text;
  }

  return twin.refuse(twin.position.place, Refusal::unnamed_type, spelt_type(twin, type)).text;
}

std::string local_name(const ValueDecl* variable) {
  const auto* parameter = dyn_cast<ParmVarDecl>(variable);
  if (parameter == nullptr) return variable->isInitCapture() ? capture_name(variable) : variable->getNameAsString();
  const auto* function = dyn_cast<FunctionDecl>(parameter->getDeclContext());
  const auto is_namesake = [&](const ParmVarDecl* other) { return other->getName() == parameter->getName(); };
  // The elements of an expanded pack share its name.
  const bool is_own = !parameter->getName().empty() &&
                      (function == nullptr || llvm::count_if(function->parameters(), is_namesake) <= 1);
  return is_own ? parameter->getName().str()
                : cat("gl_parameter", parameter->getFunctionScopeIndex(), parameter->getName().empty() ? "" : "_",
                      parameter->getName());
}

}  // namespace graphlift::rules
