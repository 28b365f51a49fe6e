// Eigen's arithmetic. An expression is taken whole, by what turns it into a matrix, a number or a tensor.
#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringSwitch.h>

#include "analysis/library/library_types.h"
#include "analysis/operands.h"
#include "analysis/types.h"
#include "rules/library/element_operations.h"
#include "rules/library_types/eigen.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"

namespace graphlift::rules {
namespace {

using namespace clang;

const FunctionDecl* eigen_callee(const Expr* e) {
  const auto* call = dyn_cast<CallExpr>(e);
  return call != nullptr && in_eigen(call->getDirectCallee()) ? call->getDirectCallee() : nullptr;
}

/// A `Held` matrix, with its type.
struct Constant {
  std::string text;
  QualType type;
};

/// `Vector3d::Zero()` and its like.
std::optional<Constant> constant_matrix(Twin& twin, const Expr* e) {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(eigen_callee(e));
  const auto* base = method != nullptr ? dyn_cast<ClassTemplateSpecializationDecl>(method->getParent()) : nullptr;
  if (base == nullptr || !method->isStatic() || !llvm::is_contained({"DenseBase", "MatrixBase"}, base->getName()))
    return std::nullopt;
  const QualType type = base->getTemplateArgs()[0].getAsType();
  const std::optional<DenseType> dense = dense_type(type);
  if (!dense) return std::nullopt;
  const std::string name = method->getNameAsString(), matrix = value_type_name(twin, type);
  const llvm::ArrayRef<const Expr*> arguments = Operands(e).arguments;
  const auto made = [&](StringRef maker, llvm::ArrayRef<const Expr*> sizes, const std::string& value) {
    return Constant{cat("gl_::", maker, '<', matrix, ">(gl_::matrix_size<", matrix, ">({", matrix_indices(twin, sizes),
                        "})", value.empty() ? "" : ", ", value, ')'),
                    type};
  };
  if (name == "Identity") return made("identity_matrix", arguments, "");
  if (name == "Zero" || name == "Ones") return made("filled_matrix", arguments, name == "Zero" ? "0" : "1");
  if (name == "Constant")
    return made("filled_matrix", arguments.drop_back(), number_operand(twin, arguments.back(), dense->scalar));
  const StringRef unit = llvm::StringSwitch<StringRef>(name)
                             .Case("UnitX", "{1}")
                             .Case("UnitY", "{0, 1}")
                             .Case("UnitZ", "{0, 0, 1}")
                             .Case("UnitW", "{0, 0, 0, 1}")
                             .Default("");
  return unit.empty() || !dense->is_fixed() ? std::nullopt : std::optional(made("listed_matrix", {}, unit.str()));
}

class ExpressionWriter {
 public:
  explicit ExpressionWriter(Twin& twin) : twin_(twin) {}

  std::string tensor(const Expr* operand, Destination destination, QualType scalar = {}) {
    const Expr* e = eigen_operand(operand);
    const QualType type = eigen_operand_type(operand);
    if (role_of(twin_.program, type) == Role::number) {
      leaves_.push_back(e);
      return cat("gl_::tensor(", number_operand(twin_, operand, scalar.isNull() ? type : scalar), ')');
    }
    if (dense_type(type)) {
      leaves_.push_back(e);
      return cat("gl_::matrix_tensor(", read_operand(twin_, e), ')');
    }
    if (const std::optional<Constant> constant = constant_matrix(twin_, e)) {
      leaves_.push_back(e);
      return cat("gl_::matrix_tensor(", constant->text, ')');
    }
    const FunctionDecl* callee = eigen_callee(e);
    if (callee == nullptr) return twin_.refuse(e, Refusal::eigen_type, spelt_type(twin_, type)).text;
    const std::optional<std::string> text = operation(cast<CallExpr>(e), destination);
    return text ? *text : twin_.refuse(e, Refusal::eigen_call, describe(callee)).text;
  }

  /// One operand could change another after this has read it, and before Eigen would.
  void require_no_writes() const {
    for (const Expr* leaf : leaves_) {
      if (leaves_.size() > 1 && twin_.unit.effects.of(leaf) == OperandEffects::Level::writes)
        twin_.refuse(leaf, Refusal::eigen_operand_writes);
    }
  }

 private:
  /// The type of the result says what it computes, whichever operator or method made it.
  std::optional<std::string> operation(const CallExpr* call, Destination destination) {
    const Operands written(call);
    std::vector<const Expr*> operands(written.arguments.begin(), written.arguments.end());
    if (written.object != nullptr) operands.insert(operands.begin(), written.object);
    const QualType type = call->getType();
    const StringRef kind = eigen_class(type);
    const auto apply = [&](StringRef function, Destination within, QualType scalar = {}) {
      std::vector<std::string> texts;
      for (const Expr* each : operands) texts.push_back(tensor(each, within, scalar));
      return cat(function, '(', commas(texts), ')');
    };
    const std::string name = call->getDirectCallee()->getNameAsString();
    if (llvm::is_contained({"array", "matrix"}, name)) return apply("", destination);
    if (name == "transpose" && kind == "Transpose") {
      if (destination == Destination::existing_object) return twin_.refuse(call, Refusal::eigen_aliasing).text;
      return apply("::graph::transpose", destination);
    }
    // Eigen works out a product apart from its destination.
    if (kind == "Product" && name == "operator*" && has_real_coefficients(operands[0]))
      return apply("gl_::dense::matrix_product", Destination::new_object);
    if (kind != "CwiseBinaryOp" && kind != "CwiseUnaryOp") return std::nullopt;

    const QualType functor = type_argument(type, 0);
    const StringRef function = llvm::StringSwitch<StringRef>(eigen_class(functor))
                                   .Case("scalar_sum_op", "gl_::dense::sum")
                                   .Case("scalar_difference_op", "gl_::dense::difference")
                                   .Case("scalar_product_op", "gl_::dense::product")
                                   .Case("scalar_quotient_op", "gl_::dense::quotient")
                                   .Case("scalar_opposite_op", "-")
                                   .Case("scalar_abs_op", "::graph::abs")
                                   .Cases("scalar_abs2_op", "scalar_square_op", "::graph::square")
                                   .Case("scalar_cast_op", "::graph::astype")
                                   .Default("");
    if (function.empty() || operands.size() != (kind == "CwiseBinaryOp" ? 2 : 1)) return std::nullopt;
    const QualType scalar = type_argument(functor, name == "cast" ? 1 : 0);
    if (!scalar->isRealFloatingType() || role_of(twin_.program, scalar) != Role::number) return std::nullopt;
    if (name != "cast") return apply(function, destination, scalar);
    return cat(function, '(', tensor(operands[0], destination), ", ::graph::dtype_of<", type_name(twin_, scalar),
               ">())");
  }

  Twin& twin_;
  std::vector<const Expr*> leaves_;
};

}  // namespace

const Expr* eigen_operand(const Expr* e) {
  e = unwrapped(e);
  const auto* cast = dyn_cast<ImplicitCastExpr>(e);
  const bool is_to_base = cast != nullptr && llvm::is_contained({CK_DerivedToBase, CK_UncheckedDerivedToBase, CK_NoOp},
                                                                cast->getCastKind());
  return is_to_base ? eigen_operand(cast->getSubExpr()) : e;
}

QualType eigen_operand_type(const Expr* e) {
  const QualType type = eigen_operand(e)->getType();
  return type->isPointerType() ? type->getPointeeType() : type;
}

bool has_real_coefficients(const Expr* e) {
  // Each of Eigen's bases declares the type.
  const CXXRecordDecl* record =
      (e->getType()->isPointerType() ? e->getType()->getPointeeType() : e->getType())->getAsCXXRecordDecl();
  if (record == nullptr) return false;
  const auto* scalar = record->lookup(&record->getASTContext().Idents.get("Scalar")).find_first<TypedefNameDecl>();
  return scalar != nullptr && scalar->getUnderlyingType()->isRealFloatingType();
}

std::string matrix_indices(Twin& twin, llvm::ArrayRef<const Expr*> indices) {
  std::vector<std::string> texts;
  for (const Expr* index : indices) texts.push_back(number_operand(twin, index, twin.context.getPointerDiffType()));
  return commas(texts);
}

std::string expression_tensors(Twin& twin, llvm::ArrayRef<const Expr*> operands, Destination destination) {
  ExpressionWriter writer(twin);
  std::vector<std::string> texts;
  for (const Expr* operand : operands) texts.push_back(writer.tensor(operand, destination));
  writer.require_no_writes();
  return commas(texts);
}

std::string expression_value(Twin& twin, const Expr* e, QualType type, Destination destination) {
  if (const std::optional<Constant> constant = constant_matrix(twin, eigen_operand(e))) {
    // One of the same type keeps its numbers known to the host.
    if (twin.context.hasSameUnqualifiedType(constant->type, type)) return constant->text;
    return cat("gl_::to_matrix<", value_type_name(twin, type), ">(gl_::matrix_tensor(", constant->text, "))");
  }
  return cat("gl_::to_matrix<", value_type_name(twin, type), ">(", expression_tensors(twin, {e}, destination), ')');
}

}  // namespace graphlift::rules
