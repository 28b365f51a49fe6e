#include "rules/tracking.h"

#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::string spelt(const Twin& twin, QualType type) {
  return cat('\'', type.getUnqualifiedType().getAsString(twin.context.getPrintingPolicy()), '\'');
}

/// What keeps the user's class from being walked field by field, or null.
const char* obstacle(const CXXRecordDecl* record) {
  if (!record->hasDefinition()) return "is only declared";
  if (record->isUnion()) return "is a union";
  if (record->getNumVBases() > 0) return "has a virtual base";
  if (record->isPolymorphic() && !record->getASTContext().getLangOpts().RTTI) return "is polymorphic under -fno-rtti";
  return nullptr;
}

bool has_no_walk(Role role) { return role == Role::other || role == Role::closure; }

}  // namespace

bool is_walkable(const Program& program, QualType type) {
  return !any_part(program, type, {.fields = false}, [&](QualType part) {
    const CXXRecordDecl* record = user_class(program, part);
    return has_no_walk(role_of(program, part)) || is_iterator(part) ||
           (record != nullptr && obstacle(record) != nullptr);
  });
}

bool require_walkable(Twin& twin, QualType type, SourceLocation at) {
  return !any_part(twin.program, type, {.fields = false}, [&](QualType part) {
    if (has_no_walk(role_of(twin.program, part))) {
      const std::string where = part == type ? "" : " in " + spelt(twin, type);
      twin.refuse(at, cat("an object of type ", spelt(twin, part), where, " cannot be tracked in a graph function"),
                  graph_name(twin.program, part) == "IndexIterator"
                      ? "use a range-for, or count with an index"
                      : "use tensors, numbers and strings, or tuples, vectors, maps, optionals and structs of them");
      return true;
    }
    const CXXRecordDecl* record = user_class(twin.program, part);
    if (record == nullptr) return false;
    const char* problem = obstacle(record);
    if (problem == nullptr && !twin.type_names.contains(record) && record->isLocalClass() == nullptr) {
      if (!twin.unit.befriend(record)) problem = "has private members, and a macro defines it";
      twin.unit.walks.insert({record->getDefinition(), twin.function});
    }
    if (problem != nullptr) {
      twin.refuse(at, cat(spelt(twin, part), ' ', problem, ", so its objects cannot be tracked in a graph function"),
                  "pass the tensors and numbers that are needed from it");
    }
    return problem != nullptr;
  });
}

bool require_lasting(Twin& twin, QualType type, SourceLocation at) {
  if (!any_part(twin.program, type, {.fields = false}, is_iterator)) return require_walkable(twin, type, at);
  twin.refuse(at, "an iterator can be only a local variable of a graph function", "pass the container and an index");
  return false;
}

bool require_field(Twin& twin, const FieldDecl* field, SourceLocation at) {
  if (field->isBitField() || field->getIdentifier() == nullptr) {
    twin.refuse(at, "a bit-field or an unnamed member cannot be tracked in a graph function", "use a plain member");
    return false;
  }
  twin.unit.used_fields.insert(field);
  return require_lasting(twin, field->getType().getNonReferenceType(), at);
}

bool require_fields(Twin& twin, QualType type, SourceLocation at) {
  const CXXRecordDecl* record = user_class(twin.program, type);
  if (record == nullptr || !record->hasDefinition()) return true;
  return llvm::all_of(record->bases(), [&](const auto& base) { return require_fields(twin, base.getType(), at); }) &&
         llvm::all_of(record->fields(), [&](const FieldDecl* field) { return require_field(twin, field, at); });
}

bool require_copyable(Twin& twin, QualType type, SourceLocation at) {
  const auto cannot_be_copied = [&](QualType part) {
    if (std_name(part) == "unique_ptr") {
      twin.refuse(at, "a graph function cannot make or move a 'std::unique_ptr'",
                  "make it outside and pass a reference");
      return true;
    }
    if (is_scoped(twin.program, part)) {
      twin.refuse(at,
                  cat(spelt(twin, part),
                      " has its own destructor or copy operations, so a graph function can "
                      "make it only as a plain local variable, and cannot copy it"),
                  "declare a variable of it in a block, and pass that by reference");
      return true;
    }
    return !require_fields(twin, part, at);
  };
  return require_walkable(twin, type, at) && !any_part(twin.program, type, {.pointers = false}, cannot_be_copied);
}

const CXXDestructorDecl* own_destructor(const CXXRecordDecl* record) {
  const CXXDestructorDecl* destructor = record->getDestructor();
  if (destructor == nullptr || !destructor->isUserProvided()) return nullptr;
  const auto* body = dyn_cast_or_null<CompoundStmt>(destructor->getBody());
  return body != nullptr && body->body_empty() ? nullptr : destructor;
}

bool is_scoped(const Program& program, QualType type) {
  const CXXRecordDecl* record = user_class(program, type);
  if (record == nullptr || !record->hasDefinition()) return false;
  record = record->getDefinition();
  if (own_destructor(record) != nullptr) return true;
  if (record->needsImplicitCopyConstructor() && record->hasUserDeclaredMoveOperation()) return true;
  return llvm::any_of(record->methods(), [](const CXXMethodDecl* method) {
    const auto* constructor = dyn_cast<CXXConstructorDecl>(method);
    const bool copies = constructor != nullptr
                            ? constructor->isCopyOrMoveConstructor()
                            : method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator();
    return copies && (method->isUserProvided() || (constructor != nullptr && method->isDeleted()));
  });
}

}  // namespace graphlift::rules
