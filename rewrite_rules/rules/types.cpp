#include "rules/types.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/TypeOrdering.h>

#include "analysis/call_graph.h"
#include "analysis/types.h"
#include "rules/library_types/library_types.h"
#include "rules/objects/fields.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_text(QualType type) {
  const StringRef name = std_name(type);
  if (name != "basic_string" && name != "basic_string_view") return false;
  return cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())
      ->getTemplateArgs()[0]
      .getAsType()
      ->isCharType();
}

std::vector<QualType> template_types(QualType type) {
  std::vector<QualType> types;
  const TemplateArgumentList& arguments =
      cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())->getTemplateArgs();
  if (arguments[0].getKind() == TemplateArgument::Pack) {
    for (const TemplateArgument& element : arguments[0].pack_elements()) types.push_back(element.getAsType());
  } else {
    types.push_back(arguments[0].getAsType());
    if (std_name(type) == "pair") types.push_back(arguments[1].getAsType());
  }
  return types;
}

Role role_of_standard_class(QualType type) {
  const StringRef name = std_name(type);
  if (is_text(type) || is_iterator(type)) return Role::host;
  if (name == "function" || is_ordering(type)) return Role::carrier;
  if (is_smart_pointer(type)) return template_types(type).front()->isArrayType() ? Role::other : Role::host;
  if (name == "vector") return template_types(type).front()->isBooleanType() ? Role::host : Role::carrier;
  const bool is_carrier = llvm::is_contained({"tuple", "pair", "array", "deque", "optional"}, name) ||
                          standard_class(type) == "min_max_result";
  return is_carrier ? Role::carrier : Role::other;
}

/// Whether its parts are other objects.
bool refers(const Program& program, QualType type) {
  const std::optional<LibraryType> library = library_type(program, type);
  return library ? library->refers : type->isPointerType() || is_smart_pointer(type);
}

bool any_part_once(const Program& program, QualType type, Through through, llvm::function_ref<bool(QualType)> test,
                   llvm::DenseSet<QualType>& seen) {
  if (!seen.insert(type.getCanonicalType()).second) return false;
  if (test(type)) return true;
  if (!through.pointers && refers(program, type)) return false;
  const CXXRecordDecl* record = through.fields ? nullptr : user_class(program, type);
  return llvm::any_of(record != nullptr ? walked_bases(program, record) : part_types(program, type),
                      [&](QualType part) { return any_part_once(program, part, through, test, seen); });
}

QualType as_pointer_if_reference(const FieldDecl* field) {
  const QualType type = field->getType();
  return type->isReferenceType() ? field->getASTContext().getPointerType(type.getNonReferenceType()) : type;
}

}  // namespace

StringRef std_name(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->isInStdNamespace() && record->getIdentifier() != nullptr ? record->getName() : "";
}

StringRef graph_name(const Program& program, QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && program.in_graph_api(record) && record->getIdentifier() != nullptr ? record->getName()
                                                                                                 : "";
}

const CXXRecordDecl* user_class(const Program& program, QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && !record->isLambda() && program.in_user_code(record) ? record : nullptr;
}

Role role_of(const Program& program, QualType type) {
  if (type.isVolatileQualified() || type->isReferenceType()) return Role::other;
  if (type->isIntegralOrEnumerationType() || type->isRealFloatingType()) {
    const bool is_odd = type->isBitIntType() || type->isIncompleteType() || program.context().getTypeSize(type) > 64 ||
                        (type->isRealFloatingType() && program.context().getTypeSize(type) < 32);
    return is_odd ? Role::other : Role::number;
  }
  if (type->isConstantArrayType()) return Role::carrier;
  if (type->isPointerType()) return type->isVoidPointerType() ? Role::other : Role::host;
  if (const std::optional<LibraryType> library = library_type(program, type)) return library->role;
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr) return Role::other;
  if (record->isLambda()) return is_outside_closure(program, type) ? Role::carrier : Role::closure;
  if (is_lambda_owner(program, type) || is_overload_set(program, type)) return Role::closure;
  if (user_class(program, type) != nullptr) return program.is_tensor(type) ? Role::other : Role::carrier;
  const StringRef name = graph_name(program, type);
  if (program.is_tensor(type) || name == "Range" || name == "Generator" || name == "TensorList") return Role::tensor;
  if (llvm::is_contained({"Shape", "PerAxis", "Slice", "Variable"}, name)) return Role::host;
  return role_of_standard_class(type);
}

bool is_iterator(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || record->getIdentifier() == nullptr || !in_standard_library(record)) return false;
  return llvm::is_contained({"__normal_iterator", "_Deque_iterator", "_Rb_tree_iterator", "_Rb_tree_const_iterator",
                             "_Node_iterator", "_Node_const_iterator", "_List_iterator", "_List_const_iterator",
                             "_Fwd_list_iterator", "_Fwd_list_const_iterator"},
                            record->getName()) ||
         (std_name(type) == "reverse_iterator" && is_iterator(template_types(type).front()));
}

bool is_ordering(QualType type) {
  return llvm::is_contained({"strong_ordering", "weak_ordering", "partial_ordering"}, std_name(type));
}

bool holds_function(const Program& program, QualType type) {
  return any_part(program, type, {.pointers = false}, [&](QualType part) {
    return std_name(part) == "function" || role_of(program, part) == Role::closure;
  });
}

bool is_smart_pointer(QualType type) { return llvm::is_contained({"unique_ptr", "shared_ptr"}, std_name(type)); }

bool is_handle(const Program& program, QualType type) {
  if (!type->isPointerType())
    return refers(program, type) || is_iterator(type) || graph_name(program, type) == "Variable";
  return !type->getPointeeType()->isCharType() || !type->getPointeeType().isConstQualified();
}

bool is_lambda_owner(const Program& program, QualType type) {
  const CXXRecordDecl* record = user_class(program, type);
  if (record == nullptr || !record->hasDefinition() || record->getNumBases() > 0) return false;
  return llvm::any_of(record->fields(), [&](const FieldDecl* field) {
    const QualType member = field->getType().getNonReferenceType();
    return member->isRecordType() && member->getAsCXXRecordDecl()->isLambda() && !is_outside_closure(program, member);
  });
}

bool is_outside_closure(const Program& program, QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->isLambda() || !program.in_user_code(record)) return false;
  const auto* outer = dyn_cast_or_null<FunctionDecl>(record->getParentFunctionOrMethod());
  return outer == nullptr || !program.call_graph().functions().contains(representative(outer));
}

std::vector<QualType> capture_types(const CXXRecordDecl* closure) {
  std::vector<QualType> types;
  for (const FieldDecl* field : closure->fields()) types.push_back(as_pointer_if_reference(field).getUnqualifiedType());
  return types;
}

std::vector<QualType> walked_bases(const Program& program, const CXXRecordDecl* record) {
  std::vector<QualType> types;
  if (!record->hasDefinition()) return types;
  for (const CXXBaseSpecifier& base : record->bases()) {
    const QualType type = base.getType();
    const bool is_blank = type->getAsCXXRecordDecl()->isEmpty() || std_name(type) == "enable_shared_from_this";
    if (!is_blank || user_class(program, type) != nullptr) types.push_back(type);
  }
  return types;
}

std::vector<QualType> part_types(const Program& program, QualType type) {
  if (type->isObjectPointerType()) return {type->getPointeeType()};
  if (std::optional<LibraryType> library = library_type(program, type)) return std::move(library->parts);
  if (is_smart_pointer(type)) return template_types(type);
  if (role_of(program, type) != Role::carrier || std_name(type) == "function" || is_ordering(type)) return {};
  if (const ArrayType* array = program.context().getAsArrayType(type)) return {array->getElementType()};
  if (is_outside_closure(program, type)) return capture_types(type->getAsCXXRecordDecl());
  const CXXRecordDecl* record = user_class(program, type);
  if (record == nullptr) return template_types(type);
  std::vector<QualType> types = walked_bases(program, record);
  if (!record->hasDefinition()) return types;
  for (const FieldDecl* field : tracked_fields(record->getDefinition()))
    types.push_back(as_pointer_if_reference(field));
  return types;
}

bool any_part(const Program& program, QualType type, Through through, llvm::function_ref<bool(QualType)> test) {
  llvm::DenseSet<QualType> seen;
  return any_part_once(program, type, through, test, seen);
}

}  // namespace graphlift::rules
