#include "analysis/types.h"

#include <clang/AST/DeclTemplate.h>

#include "analysis/library/eigen.h"

namespace graphlift {
namespace {

using namespace clang;

llvm::SmallVector<QualType, 4> type_arguments(const CXXRecordDecl* record) {
  llvm::SmallVector<QualType, 4> types;
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
  if (instance == nullptr) return types;
  for (const TemplateArgument& argument : instance->getTemplateArgs().asArray()) {
    const bool is_pack = argument.getKind() == TemplateArgument::Pack;
    for (const TemplateArgument& each : is_pack ? argument.pack_elements() : llvm::ArrayRef(argument)) {
      if (each.getKind() == TemplateArgument::Type) types.push_back(each.getAsType());
    }
  }
  return types;
}

llvm::StringRef outermost_namespace(const Decl* declaration) {
  llvm::StringRef outermost;
  for (const DeclContext* scope = declaration->getDeclContext(); scope != nullptr; scope = scope->getParent()) {
    if (const auto* name_space = dyn_cast<NamespaceDecl>(scope)) outermost = name_space->getName();
  }
  return outermost;
}

}  // namespace

bool is_number(QualType type) {
  type = type.getNonReferenceType();
  return type->isArithmeticType() || type->isEnumeralType();
}

bool in_standard_library(const Decl* declaration) {
  const llvm::StringRef outermost = outermost_namespace(declaration);
  return outermost == "std" || outermost == "__gnu_cxx" || outermost == "__gnu_debug";
}

bool in_eigen(const Decl* declaration) { return declaration != nullptr && outermost_namespace(declaration) == "Eigen"; }

llvm::StringRef standard_class(QualType type) {
  const CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  return record != nullptr && in_standard_library(record) ? record->getName() : "";
}

llvm::StringRef api_class(QualType type, const Program& program) {
  const CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  return record != nullptr && program.in_graph_api(record) ? record->getName() : "";
}

bool is_staged_whole(QualType type, const Program& program) {
  return program.is_tensor(type) || api_class(type, program) == "TensorList";
}

bool is_view(QualType type) {
  if (type->isPointerType()) return true;
  const llvm::StringRef name = standard_class(type);
  if (name == "tuple" || name == "pair") {
    return llvm::any_of(type_arguments(type.getNonReferenceType()->getAsCXXRecordDecl()),
                        [](QualType element) { return element->isReferenceType(); });
  }
  return name.contains_insensitive("iter") || name.ends_with("_view") || name.contains("shared_ptr") ||
         llvm::is_contained({"span", "subrange", "reference_wrapper", "weak_ptr", "initializer_list", "function",
                             "_Bit_reference", "__bit_reference"},
                            name);
}

bool is_function_adaptor(QualType type) {
  return llvm::is_contained({"_Bind", "_Bind_front", "_Not_fn", "_Mem_fn"}, standard_class(type));
}

llvm::SmallVector<QualType, 4> kept_types(QualType adaptor) {
  llvm::SmallVector<QualType, 4> types = type_arguments(adaptor->getAsCXXRecordDecl());
  if (standard_class(adaptor) != "_Bind") return types;
  const auto* signature = types.front()->castAs<FunctionProtoType>();
  types = {signature->getReturnType()};
  llvm::append_range(types, signature->param_types());
  return types;
}

std::optional<unsigned> placeholder_position(QualType kept) {
  if (standard_class(kept) != "_Placeholder") return std::nullopt;
  const auto* instance = cast<ClassTemplateSpecializationDecl>(kept->getAsCXXRecordDecl());
  return instance->getTemplateArgs()[0].getAsIntegral().getZExtValue() - 1;
}

bool Indirection::holds_pointers(QualType type) {
  if (type->isPointerType() || type->isReferenceType()) return is_writable(type->getPointeeType());
  if (const ArrayType* array = type->getAsArrayTypeUnsafe()) return holds_pointers(array->getElementType());
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || program_.in_graph_api(record) || dense_type(type)) return false;
  // The provisional answer ends the recursion in a linked structure.
  const auto [entry, is_new] = known_.try_emplace(record, false);
  if (!is_new) return entry->second;
  // `unique_ptr` owns its target, but does not pass `const` on to it.
  const bool holds = is_view(type) || standard_class(type) == "unique_ptr" || parts_hold_pointers(record);
  return known_[record] = holds;
}

bool Indirection::parts_hold_pointers(const CXXRecordDecl* record) {
  llvm::SmallVector<QualType, 4> parts;
  if (in_standard_library(record)) {
    parts = is_function_adaptor(type_of(record)) ? kept_types(type_of(record)) : type_arguments(record);
  } else {
    for (const FieldDecl* field : record->fields()) parts.push_back(field->getType());
    for (const CXXBaseSpecifier& base : record->bases()) parts.push_back(base.getType());
  }
  return llvm::any_of(parts, [&](QualType part) { return holds_pointers(part); });
}

bool Indirection::is_writable(QualType referred) {
  if (!referred.isConstant(program_.context()) || holds_pointers(referred)) return true;
  const CXXRecordDecl* record = referred->getAsCXXRecordDecl();
  // A derived class may add the pointers that its base lacks.
  return record != nullptr && record->hasDefinition() && (record->hasMutableFields() || record->isPolymorphic());
}

}  // namespace graphlift
