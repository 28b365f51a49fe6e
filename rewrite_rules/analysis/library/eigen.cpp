#include "analysis/library/eigen.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

#include "analysis/types.h"

namespace graphlift {
namespace {

using namespace clang;

bool is_stored_as_it_is(QualType scalar) {
  const auto* builtin = scalar->getAs<BuiltinType>();
  return builtin != nullptr &&
         llvm::is_contained({BuiltinType::Bool, BuiltinType::UChar, BuiltinType::Int, BuiltinType::UInt,
                             BuiltinType::Long, BuiltinType::ULong, BuiltinType::LongLong, BuiltinType::ULongLong,
                             BuiltinType::Float, BuiltinType::Double},
                            builtin->getKind());
}

}  // namespace

llvm::StringRef eigen_class(QualType type) {
  const CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  return in_eigen(record) && record->getIdentifier() != nullptr ? record->getName() : "";
}

std::optional<DenseType> dense_type(QualType type) {
  if (type->isReferenceType() || !llvm::is_contained({"Matrix", "Array"}, eigen_class(type))) return std::nullopt;
  enum Argument : std::uint8_t { kScalar, kRows, kColumns, kOptions, kMostRows, kMostColumns, kCount };
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (instance == nullptr || instance->getTemplateArgs().size() != kCount) return std::nullopt;
  const auto number = [&](Argument which) { return instance->getTemplateArgs()[which].getAsIntegral().getExtValue(); };
  const DenseType dense{instance->getTemplateArgs()[kScalar].getAsType(), number(kRows), number(kColumns)};
  // One with a dynamic size below a fixed limit keeps its coefficients in its own bytes.
  const bool is_plain = dense.rows == number(kMostRows) && dense.columns == number(kMostColumns);
  if (!is_plain || dense.rows == 0 || dense.columns == 0 || !is_stored_as_it_is(dense.scalar)) return std::nullopt;
  return dense;
}

bool writes_coefficients(const CXXMethodDecl* method) {
  const OverloadedOperatorKind op = method->getOverloadedOperator();
  if (op != OO_None) return CXXOperatorCallExpr::isAssignmentOp(op) || op == OO_LessLess;
  const std::string name = method->getNameAsString();
  return name.starts_with("set") || llvm::is_contained({"fill", "normalize", "resize", "swap"}, name);
}

}  // namespace graphlift
