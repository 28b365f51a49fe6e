#include "rules/objects/tracking.h"

#include <tuple>

#include "analysis/memberwise.h"
#include "analysis/types.h"
#include "rules/library_types/library_types.h"
#include "rules/objects/fields.h"
#include "rules/objects/walks.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// What keeps the user's class from being walked field by field.
std::optional<Refusal> obstacle(const CXXRecordDecl* record) {
  if (!record->hasDefinition()) return Refusal::incomplete_class;
  if (record->isUnion() && (record->field_empty() || !llvm::all_of(record->fields(), has_one_type)))
    return Refusal::union_class;
  if (record->getNumVBases() > 0) return Refusal::virtual_base;
  if (record->isPolymorphic() && !record->getASTContext().getLangOpts().RTTI) return Refusal::no_rtti;
  return std::nullopt;
}

bool has_no_walk(Role role) { return role == Role::other || role == Role::closure; }

/// A twin may use the copy operation that the compiler adds beside the user's only one. That is deprecated, and the
/// warning is the user's to get only if their own code does so too.
void allow_implicit_copy(Twin& twin, const CXXRecordDecl* record) {
  if (record->hasUserDeclaredCopyConstructor() == record->hasUserDeclaredCopyAssignment()) return;
  const CXXMethodDecl* written = nullptr;
  for (const CXXMethodDecl* method : record->methods()) {
    const auto* constructor = dyn_cast<CXXConstructorDecl>(method);
    if (constructor != nullptr ? !constructor->isCopyConstructor() : !method->isCopyAssignmentOperator()) continue;
    if (method->isImplicit() && method->isUsed()) return;
    if (!method->isImplicit() && written == nullptr) written = method;
  }
  if (written == nullptr || written->getLocation().isMacroID() ||
      twin.program.sources().isInSystemHeader(written->getLocation()))
    return;
  std::ignore = twin.unit.edits.wrap(written->getLocation(), "GRAPH_BEGIN_COPYING ", " GRAPH_END_COPYING ");
}

}  // namespace

bool is_walkable(const Program& program, QualType type) {
  return !any_part(program, type, {.fields = false}, [&](QualType part) {
    const CXXRecordDecl* record = user_class(program, part);
    return has_no_walk(role_of(program, part)) || is_iterator(part) || (record != nullptr && obstacle(record));
  });
}

bool require_walkable(Twin& twin, QualType type, SourceLocation at) {
  return !any_part(twin.program, type, {.fields = false}, [&](QualType part) {
    if (has_no_walk(role_of(twin.program, part))) {
      if (in_eigen(part->getAsTagDecl())) {
        twin.refuse(at, Refusal::eigen_type, spelt_type(twin, part));
        return true;
      }
      const bool counts = graph_name(twin.program, part) == "IndexIterator";
      twin.refuse(at, counts ? Refusal::index_iterator : Refusal::untracked_type,
                  spelt_type(twin, part) + (part == type ? "" : " in " + spelt_type(twin, type)));
      return true;
    }
    if (std_name(part) == "function") require_function_walk(twin, part);
    const CXXRecordDecl* record = user_class(twin.program, part);
    if (record == nullptr) return false;
    std::optional<Refusal> problem = obstacle(record);
    if (!problem && !twin.locals.type_names.contains(record) && record->isLocalClass() == nullptr) {
      if (!twin.unit.befriend(record)) problem = Refusal::private_class_in_macro;
      twin.unit.walks.insert({record->getDefinition(), twin.function});
    }
    if (problem) twin.refuse(at, *problem, spelt_type(twin, part));
    return problem.has_value();
  });
}

bool require_lasting(Twin& twin, QualType type, SourceLocation at) {
  if (!any_part(twin.program, type, {.fields = false}, is_iterator)) return require_walkable(twin, type, at);
  twin.refuse(at, Refusal::lasting_iterator);
  return false;
}

bool require_field(Twin& twin, const FieldDecl* field, SourceLocation at) {
  if (field->isBitField() || !has_one_type(field)) {
    twin.refuse(at, field->isBitField() ? Refusal::bit_field : Refusal::mixed_union);
    return false;
  }
  // A later member of a union only names the numbers of the first.
  if (const RecordDecl* parent = field->getParent(); parent->isUnion() && field->getFieldIndex() > 0) {
    if (!require_field(twin, *parent->field_begin(), at)) return false;
  }
  if (field->isAnonymousStructOrUnion()) {
    // A copy takes the bytes of every member along.
    const auto fits = [&](const FieldDecl* each) { return require_field(twin, each, at); };
    const RecordDecl* inner = field->getType()->getAsRecordDecl();
    return llvm::all_of(tracked_fields(field), fits) &&
           llvm::all_of(inner->fields(), [&](const FieldDecl* each) { return has_one_type(each) || fits(each); });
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
  // The runtime can copy such a pointer with its object, but not as a part of something else.
  if (is_owner(type)) {
    const QualType object = part_types(twin.program, type).front();
    if (!is_owner(object)) return require_copyable(twin, object, at);
  }
  const auto cannot_be_copied = [&](QualType part) {
    if (std_name(part) == "unique_ptr") {
      twin.refuse(at, Refusal::made_unique_ptr);
      return true;
    }
    if (is_scoped(twin.program, part)) {
      twin.refuse(at, Refusal::copied_scoped_object, spelt_type(twin, part));
      return true;
    }
    const CXXRecordDecl* record = user_class(twin.program, part);
    if (record != nullptr && record->hasDefinition()) allow_implicit_copy(twin, record->getDefinition());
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
  const auto has_scoped_part = [&](QualType part) { return is_scoped(program, part); };
  if (own_destructor(record) != nullptr || llvm::any_of(part_types(program, type), has_scoped_part)) return true;
  if (record->needsImplicitCopyConstructor() && record->hasUserDeclaredMoveOperation()) return true;
  return llvm::any_of(record->methods(), [&](const CXXMethodDecl* method) {
    const auto* constructor = dyn_cast<CXXConstructorDecl>(method);
    const bool copies = constructor != nullptr
                            ? constructor->isCopyOrMoveConstructor()
                            : method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator();
    return copies && ((method->isUserProvided() && !is_memberwise(program, method)) ||
                      (constructor != nullptr && method->isDeleted()));
  });
}

}  // namespace graphlift::rules
