#include "rules/types.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/TypeOrdering.h>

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

std::string spelt(const Twin& twin, QualType type) {
  return cat('\'', type.getUnqualifiedType().getAsString(twin.context.getPrintingPolicy()), '\'');
}

/// What keeps the user's class from being walked field by field, or null.
const char* obstacle(const CXXRecordDecl* record) {
  if (!record->hasDefinition()) return "is only declared";
  if (record->isUnion()) return "is a union";
  if (record->isDynamicClass()) return "has virtual functions or bases";
  for (const FieldDecl* field : record->fields()) {
    if (field->isBitField()) return "has a bit-field";
    if (field->getType()->isReferenceType()) return "has a reference member";
  }
  return nullptr;
}

bool has_own_copy_or_destructor(const CXXRecordDecl* record) {
  if (record->getDestructor() != nullptr && record->getDestructor()->isUserProvided()) return true;
  if (record->needsImplicitCopyConstructor() && record->hasUserDeclaredMoveOperation()) return true;
  return llvm::any_of(record->methods(), [](const CXXMethodDecl* method) {
    const auto* constructor = dyn_cast<CXXConstructorDecl>(method);
    const bool copies = constructor != nullptr
                            ? constructor->isCopyOrMoveConstructor()
                            : method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator();
    return copies && (method->isUserProvided() || (constructor != nullptr && method->isDeleted()));
  });
}

bool any_part_once(const Program& program, QualType type, llvm::function_ref<bool(QualType)> test,
                   bool through_pointers, llvm::DenseSet<QualType>& seen) {
  if (!seen.insert(type.getCanonicalType()).second) return false;
  if (test(type)) return true;
  return (through_pointers || !type->isPointerType()) && llvm::any_of(part_types(program, type), [&](QualType part) {
           return any_part_once(program, part, test, through_pointers, seen);
         });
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
  if (type->isPointerType())
    return type->isObjectPointerType() && !type->isVoidPointerType() ? Role::host : Role::other;
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr) return Role::other;
  if (record->isLambda()) return Role::closure;
  if (user_class(program, type) != nullptr) return program.is_tensor(type) ? Role::other : Role::carrier;
  if (program.is_tensor(type) || graph_name(program, type) == "Range") return Role::tensor;
  if (is_text(type) || graph_name(program, type) == "Shape") return Role::host;
  const StringRef name = std_name(type);
  if (name == "vector") return template_types(type).front()->isBooleanType() ? Role::other : Role::carrier;
  return llvm::is_contained({"tuple", "pair", "array", "optional"}, name) ? Role::carrier : Role::other;
}

std::vector<QualType> part_types(const Program& program, QualType type) {
  if (type->isPointerType()) return {type->getPointeeType()};
  if (role_of(program, type) != Role::carrier) return {};
  if (const ArrayType* array = program.context().getAsArrayType(type)) return {array->getElementType()};
  const CXXRecordDecl* record = user_class(program, type);
  if (record == nullptr) return template_types(type);
  std::vector<QualType> types;
  if (!record->hasDefinition()) return types;
  for (const CXXBaseSpecifier& base : record->bases()) types.push_back(base.getType());
  for (const FieldDecl* field : record->getDefinition()->fields()) types.push_back(field->getType());
  return types;
}

bool any_part(const Program& program, QualType type, llvm::function_ref<bool(QualType)> test) {
  llvm::DenseSet<QualType> seen;
  return any_part_once(program, type, test, true, seen);
}

bool require_walkable(Twin& twin, QualType type, SourceLocation at) {
  return !any_part(twin.program, type, [&](QualType part) {
    const Role role = role_of(twin.program, part);
    if (role == Role::other || role == Role::closure) {
      const std::string where = part == type ? "" : " in " + spelt(twin, type);
      twin.refuse(at, cat("an object of type ", spelt(twin, part), where, " cannot be tracked in a graph function"),
                  "use tensors, numbers and strings, or tuples, arrays, vectors, optionals and structs of them");
      return true;
    }
    const CXXRecordDecl* record = user_class(twin.program, part);
    if (record == nullptr) return false;
    const char* problem = obstacle(record);
    if (problem == nullptr && !twin.type_names.contains(record) && record->isLocalClass() == nullptr) {
      if (!twin.unit.befriend(record)) problem = "has private members, and a macro or a forced include defines it";
      twin.unit.walks.insert({record->getDefinition(), twin.function});
    }
    if (problem != nullptr) {
      twin.refuse(at, cat(spelt(twin, part), ' ', problem, ", so its objects cannot be tracked in a graph function"),
                  "pass the tensors and numbers that are needed from it");
    }
    return problem != nullptr;
  });
}

bool require_copyable(Twin& twin, QualType type, SourceLocation at) {
  llvm::DenseSet<QualType> seen;
  const auto runs_user_code = [&](QualType part) {
    const CXXRecordDecl* record = user_class(twin.program, part);
    if (record == nullptr || !has_own_copy_or_destructor(record->getDefinition())) return false;
    twin.refuse(
        at, cat(spelt(twin, part), " has its own destructor or copy operations, which a graph function does not run"),
        "make the object outside and pass it by reference");
    return true;
  };
  return require_walkable(twin, type, at) && !any_part_once(twin.program, type, runs_user_code, false, seen);
}

}  // namespace graphlift::rules
