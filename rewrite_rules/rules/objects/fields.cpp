#include "rules/objects/fields.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>

namespace graphlift::rules {
namespace {

using namespace clang;

/// The field that an anonymous class is of the class around it.
const FieldDecl* field_of(const RecordDecl* anonymous) {
  const auto* outer = dyn_cast<RecordDecl>(anonymous->getDeclContext());
  if (outer == nullptr || !anonymous->isAnonymousStructOrUnion()) return nullptr;
  const auto found = llvm::find_if(
      outer->fields(), [&](const FieldDecl* each) { return each->getType()->getAsRecordDecl() == anonymous; });
  return found != outer->field_end() ? *found : nullptr;
}

/// In bits, from the start of the class that has a name.
std::uint64_t offset_of(const FieldDecl* field) {
  const FieldDecl* outer = field_of(field->getParent());
  return field->getASTContext().getFieldOffset(field) + (outer != nullptr ? offset_of(outer) : 0);
}

/// The type of all the numbers that an object is made of, without gaps. Null if there is none.
QualType only_number(QualType type, const ASTContext& context) {
  type = context.getBaseElementType(type).getCanonicalType().getUnqualifiedType();
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr) return type->isArithmeticType() ? type : QualType();
  QualType found;
  std::uint64_t size = 0;
  for (const FieldDecl* field : record->fields()) {
    const QualType own = field->isBitField() ? QualType() : only_number(field->getType(), context);
    if (own.isNull() || (!found.isNull() && found != own)) return {};
    found = own;
    size += context.getTypeSize(field->getType());
  }
  const bool is_dense = record->isUnion() || size == context.getTypeSize(type);
  return is_dense && record->getNumBases() == 0 ? found : QualType();
}

}  // namespace

std::vector<const FieldDecl*> tracked_fields(const FieldDecl* field) {
  return field->isAnonymousStructOrUnion() ? tracked_fields(field->getType()->getAsRecordDecl()) : std::vector{field};
}

std::vector<const FieldDecl*> tracked_fields(const RecordDecl* record) {
  std::vector<const FieldDecl*> fields;
  for (const FieldDecl* field : record->fields()) {
    llvm::append_range(fields, tracked_fields(field));
    if (record->isUnion()) break;
  }
  return fields;
}

bool may_have_namesakes(const FieldDecl* field) {
  return field->getParent()->isAnonymousStructOrUnion() || field->getParent()->isUnion();
}

QualType overlaid_number(const FieldDecl* field) {
  if (!field->getParent()->isUnion() || field->isBitField()) return {};
  const ASTContext& context = field->getASTContext();
  const QualType type = field->getType(), first = field->getParent()->field_begin()->getType();
  const QualType unit = field->getParent()->field_begin()->isBitField() ? QualType() : only_number(first, context);
  const auto is_integer = [](QualType each) {
    return each->isBuiltinType() && each->isIntegerType() && !each->isBooleanType();
  };
  const bool overlays = !unit.isNull() && is_integer(unit) && is_integer(type) &&
                        !context.hasSameUnqualifiedType(unit, type) &&
                        context.getTypeSize(unit) <= context.getTypeSize(type) &&
                        context.getTypeSize(type) <= std::min<std::uint64_t>(context.getTypeSize(first), 64);
  return overlays ? unit : QualType();
}

bool has_one_type(const FieldDecl* field) {
  const RecordDecl* parent = field->getParent();
  if (!may_have_namesakes(field)) return true;
  const FieldDecl* outer = field_of(parent);
  if (parent->isAnonymousStructOrUnion() && (outer == nullptr || !has_one_type(outer))) return false;
  if (!parent->isUnion() || !overlaid_number(field).isNull()) return true;
  const ASTContext& context = field->getASTContext();
  const QualType first = parent->field_begin()->getType(), number = only_number(first, context);
  return !number.isNull() && number == only_number(field->getType(), context) &&
         context.getTypeSize(field->getType()) <= context.getTypeSize(first);
}

const FieldDecl* tracked_namesake(const FieldDecl* member) {
  if (!may_have_namesakes(member)) return member;
  const RecordDecl* named = member->getParent();
  while (const FieldDecl* outer = field_of(named)) named = outer->getParent();
  for (const FieldDecl* field : tracked_fields(named)) {
    if (offset_of(field) == offset_of(member) &&
        member->getASTContext().hasSameType(field->getType(), member->getType()))
      return field;
  }
  return nullptr;
}

}  // namespace graphlift::rules
