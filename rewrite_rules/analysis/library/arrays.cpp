#include "analysis/library/arrays.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

#include "analysis/library/algorithms.h"
#include "analysis/library/eigen.h"
#include "analysis/library/library_table.h"
#include "analysis/library/library_types.h"
#include "analysis/types.h"

namespace graphlift {
namespace {

using namespace clang;

bool is_character(QualType type) {
  return type->isSpecificBuiltinType(BuiltinType::Char_S) || type->isSpecificBuiltinType(BuiltinType::Char_U);
}

bool has_flat_parts(const CXXRecordDecl* record) {
  const auto is_flat_base = [](const CXXBaseSpecifier& base) {
    return base.getType()->getAsCXXRecordDecl()->isEmpty() || is_flat(base.getType());
  };
  const auto is_flat_field = [](const FieldDecl* field) {
    return !field->isBitField() && (is_flat(field->getType()) || is_character(field->getType()));
  };
  return !record->isEmpty() && llvm::all_of(record->bases(), is_flat_base) &&
         llvm::all_of(record->fields(), is_flat_field);
}

/// The standard container of that name, whose template argument at `allocator` is the usual one.
bool is_plain(QualType type, StringRef name, unsigned allocator) {
  return standard_class(type) == name && standard_class(type_argument(type, allocator)) == "allocator";
}

bool is_of_bytes(const FunctionDecl* function) {
  return function->isExternC() && function->getIdentifier() != nullptr &&
         llvm::is_contained({"memset", "memcpy", "memmove"}, function->getName());
}

}  // namespace

bool is_flat(QualType type) {
  if (type.isNull() || type.isVolatileQualified() || type->isReferenceType() || type->isIncompleteType()) return false;
  if (const auto* array = dyn_cast<ConstantArrayType>(type.getCanonicalType())) return is_flat(array->getElementType());
  if (type->isIntegralOrEnumerationType() || type->isRealFloatingType()) {
    return !is_character(type) && !type->isSpecificBuiltinType(BuiltinType::LongDouble);
  }
  if (const std::optional<DenseType> dense = dense_type(type)) return dense->is_fixed();
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || record->isLambda() || !record->hasTrivialCopyConstructor() ||
      !record->hasTrivialDestructor()) {
    return false;
  }
  if (is_complex(type) || is_timed(type) || is_word(type)) return true;
  const StringRef name = standard_class(type);
  if (name != "tuple") return (name.empty() || name == "array" || name == "pair") && has_flat_parts(record);
  const TemplateArgument& elements = cast<ClassTemplateSpecializationDecl>(record)->getTemplateArgs()[0];
  return llvm::all_of(elements.pack_elements(), [](const TemplateArgument& each) { return is_flat(each.getAsType()); });
}

bool is_word(QualType type) {
  if (standard_class(type) != "bitset") return false;
  const auto* instance = cast<ClassTemplateSpecializationDecl>(type.getNonReferenceType()->getAsCXXRecordDecl());
  return instance->getTemplateArgs()[0].getAsIntegral().getZExtValue() - 1 < 64;
}

QualType array_element_type(QualType container) {
  container = container.getNonReferenceType();
  if (container->isConstantArrayType()) return container->getAsArrayTypeUnsafe()->getElementType();
  const StringRef name = standard_class(container);
  if (!llvm::is_contained({"vector", "array", "span", "initializer_list"}, name)) return {};
  const QualType element = type_argument(container, 0);
  return name == "vector" && element->isBooleanType() ? QualType() : element;
}

bool is_span(QualType type) {
  return llvm::is_contained({"span", "initializer_list"}, standard_class(type)) &&
         !is_character(array_element_type(type));
}

bool is_staged_array(QualType type) { return is_span(type) || is_flat(array_element_type(type)); }

bool is_staged_iterator(QualType type) {
  type = type.getNonReferenceType();
  const StringRef name = standard_class(type);
  if (name == "reverse_iterator") return is_staged_position(type_argument(type, 0));
  return name == "__normal_iterator" && is_staged_array(type_argument(type, 1));
}

QualType iterated_type(QualType position) {
  return position->isPointerType() ? position->getPointeeType() : iterated_type(type_argument(position, 0));
}

bool is_staged_position(QualType type) {
  type = type.getNonReferenceType();
  return type->isPointerType() ? is_flat(type->getPointeeType()) : is_staged_iterator(type);
}

bool is_bits(QualType type) { return is_plain(type, "vector", 1) && type_argument(type, 0)->isBooleanType(); }

bool is_table(QualType type) {
  return is_plain(type, "vector", 1) && is_plain(type_argument(type, 0), "vector", 1) &&
         is_flat(type_argument(type_argument(type, 0), 0));
}

bool is_queue(QualType type) { return is_plain(type, "deque", 1) && is_flat(type_argument(type, 0)); }

bool is_string(QualType type) {
  return is_plain(type, "basic_string", 2) && is_character(type_argument(type, 0)) &&
         standard_class(type_argument(type, 1)) == "char_traits";
}

bool is_seen_as_array(QualType type) { return is_string(type) || is_bits(type) || is_table(type) || is_queue(type); }

const Expr* typed_pointer(const Expr* argument) {
  const auto* cast = dyn_cast<CastExpr>(argument->IgnoreParens());
  return cast != nullptr && cast->getType()->isVoidPointerType() && cast->getSubExpr()->getType()->isPointerType()
             ? typed_pointer(cast->getSubExpr())
             : argument;
}

bool works_on_flat_bytes(const CallExpr* call) {
  const FunctionDecl* callee = call->getDirectCallee();
  if (callee == nullptr || !is_of_bytes(callee) || call->getNumArgs() != 3) return false;
  const ASTContext& context = callee->getASTContext();
  const auto element = [&](unsigned position) {
    return context.getBaseElementType(typed_pointer(call->getArg(position))->getType()->getPointeeType());
  };
  return !element(0)->isVoidType() && is_flat(element(0)) && element(0).isTriviallyCopyableType(context) &&
         (!call->getArg(1)->getType()->isPointerType() || context.hasSameUnqualifiedType(element(0), element(1)));
}

bool takes_staged_index(const FunctionDecl* callee) {
  if (is_of_bytes(callee)) return true;
  if (!in_standard_library(callee)) return false;
  const StringRef result = standard_class(callee->getReturnType());
  if (!staged_algorithms(callee).empty() ||
      llvm::is_contained({"iota_view", "take_view", "drop_view", "reverse_view", "transform_view", "_Partial"}, result))
    return true;
  const std::string name = library_name(callee);
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  if (method == nullptr) {
    return llvm::is_contained({"next", "prev", "advance", "operator+"}, name) &&
           llvm::any_of(callee->parameters(),
                        [](const ParmVarDecl* each) { return is_staged_position(each->getType()); });
  }
  const QualType owner = method->getFunctionObjectParameterType();
  if (is_table(owner) && name == "operator[]") return true;
  if (is_word(owner))
    return name == "operator[]" || name == "test" || (name == "bitset" && callee->getNumParams() == 1);
  return is_span(owner) || is_staged_iterator(owner) ||
         (is_staged_array(owner) &&
          llvm::is_contained({"operator[]", "at", "vector", "resize", "reserve", "assign", "insert", "erase"}, name));
}

bool may_lie_in_array(const Expr* value) {
  value = value->IgnoreParenCasts();
  if (value->getType()->isNullPtrType() || isa<IntegerLiteral, GNUNullExpr>(value)) return false;
  const auto* address = dyn_cast<UnaryOperator>(value);
  return address == nullptr || address->getOpcode() != UO_AddrOf ||
         !isa<DeclRefExpr, MemberExpr>(address->getSubExpr()->IgnoreParens());
}

}  // namespace graphlift
