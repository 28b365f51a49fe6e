// The methods and constructors of Eigen's dense matrices, and their conversions to and from tensors.
#include <llvm/ADT/StringSwitch.h>

#include "analysis/operands.h"
#include "analysis/types.h"
#include "rules/expressions/variables.h"
#include "rules/library/library_calls.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/eigen.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool are_numbers(const Twin& twin, llvm::ArrayRef<const Expr*> operands) {
  return llvm::all_of(operands,
                      [&](const Expr* each) { return role_of(twin.program, each->getType()) == Role::number; });
}

/// A matrix that a method is called on, as an lvalue.
std::string matrix_object(Twin& twin, const Expr* object) {
  const Expr* e = eigen_operand(object);
  const bool is_temporary = e->isPRValue() && !e->getType()->isPointerType();
  return cat("gl_::lvalue(", is_temporary ? held(twin, e, e->getType()) + ".object" : accessed_object(twin, e), ')');
}

/// Sizes and coefficients.
std::optional<Code> access(Twin& twin, const CallParts& parts) {
  const StringRef name = callee_name(parts);
  const auto object = [&] { return matrix_object(twin, parts.object); };
  if (name == "rows" || name == "cols")
    return Code{cat("gl_::size_of_matrix(", object(), name == "rows" ? ").rows" : ").columns"), true};
  if (name == "size") return Code{cat("gl_::matrix_count(", object(), ')'), true};
  if (name == "data") return Code{cat("gl_::matrix_data(", object(), ')')};
  const std::size_t position = name.size() == 1 ? StringRef("xyzw").find(name) : StringRef::npos;
  const bool is_indexed = llvm::is_contained({OO_Call, OO_Subscript}, parts.callee->getOverloadedOperator()) ||
                          name == "coeff" || name == "coeffRef";
  if ((!is_indexed && position == StringRef::npos) || !are_numbers(twin, {parts.call})) return std::nullopt;
  const std::string matrix = object();
  const std::string text =
      cat("gl_::coefficient(", matrix, ", ", is_indexed ? matrix_indices(twin, parts.arguments) : cat(position), ')');
  return parts.call->isGLValue() ? Code{text} : Code{cat("gl_::get(", text, ')'), true};
}

std::optional<Code> setting(Twin& twin, const CallParts& parts, const DenseType& dense) {
  const StringRef name = callee_name(parts);
  if (!are_numbers(twin, parts.arguments)) return std::nullopt;
  const auto call = [&](StringRef function, llvm::ArrayRef<const Expr*> sizes, const std::string& value = "") {
    return Code{cat("gl_::", function, '(', matrix_object(twin, parts.object), ", {", matrix_indices(twin, sizes), '}',
                    value.empty() ? "" : ", ", value, ')')};
  };
  if (name == "setZero" || name == "setOnes")
    return call("fill_matrix", parts.arguments, name == "setZero" ? "0" : "1");
  if (name == "setIdentity") return call("set_identity", parts.arguments);
  if (name == "resize") return call("resize_matrix", parts.arguments);
  if (name == "normalize") return Code{cat("gl_::normalize_matrix(", matrix_object(twin, parts.object), ')')};
  if (name != "setConstant" && name != "fill") return std::nullopt;
  const std::string value = number_operand(twin, parts.arguments.back(), dense.scalar);
  const Code code = call("fill_matrix", llvm::ArrayRef(parts.arguments).drop_back(), value);
  return name == "fill" ? Code{cat("(void)", code.text)} : code;
}

std::optional<Code> assignment(Twin& twin, const CallParts& parts, QualType type) {
  const OverloadedOperatorKind op = parts.callee->getOverloadedOperator();
  if (!CXXOperatorCallExpr::isAssignmentOp(op)) return std::nullopt;
  const Expr* source = parts.arguments.front();
  const bool is_number = are_numbers(twin, {source});
  const std::string object = matrix_object(twin, parts.object);
  if (op == OO_Equal) {
    if (is_number) return std::nullopt;
    return Code{cat("gl_::whole(", object, ") = ", expression_value(twin, source, type, Destination::existing_object))};
  }
  const bool is_matrix_product = op == OO_StarEqual && !is_number && eigen_class(type) == "Matrix";
  const StringRef combine = llvm::StringSwitch<StringRef>(getOperatorSpelling(op))
                                .Case("+=", "sum")
                                .Case("-=", "difference")
                                .Case("*=", is_matrix_product ? "matrix_product" : "product")
                                .Case("/=", "quotient")
                                .Default("");
  if (combine.empty() || !has_real_coefficients(parts.object)) return std::nullopt;
  return Code{cat(
      "gl_::matrix_update(", object, ", gl_::dense::", combine, ") = ",
      expression_tensors(twin, {source}, is_matrix_product ? Destination::new_object : Destination::existing_object))};
}

/// `matrix << a, b, c` as a `gl_::Listing`, if it lists numbers.
std::optional<std::string> listing(Twin& twin, const Expr* e) {
  const auto* call = dyn_cast<CXXOperatorCallExpr>(eigen_operand(e));
  if (call == nullptr || call->getNumArgs() != 2 || !are_numbers(twin, {call->getArg(1)})) return std::nullopt;
  std::optional<std::string> before;
  if (call->getOperator() == OO_Comma) before = listing(twin, call->getArg(0));
  if (call->getOperator() == OO_LessLess && dense_type(eigen_operand_type(call->getArg(0))))
    before = cat("gl_::listing(", matrix_object(twin, call->getArg(0)), ')');
  if (!before) return std::nullopt;
  return cat(*before, ".next(", number_operand(twin, call->getArg(1), call->getArg(1)->getType()), ')');
}

/// The methods of any expression that give a number or a matrix.
std::optional<Code> evaluation(Twin& twin, const CallParts& parts) {
  const StringRef name = callee_name(parts);
  const QualType result = parts.call->getType();
  if (name == "eval" && dense_type(result)) {
    // That of a matrix is the matrix itself.
    if (parts.call->isGLValue()) return Code{matrix_object(twin, parts.object)};
    return Code{expression_value(twin, parts.object, result), true};
  }
  const StringRef function = llvm::StringSwitch<StringRef>(name)
                                 .Case("sum", "::graph::sum")
                                 .Case("dot", "gl_::dense::dot")
                                 .Case("norm", "gl_::dense::norm")
                                 .Case("squaredNorm", "gl_::dense::squared_norm")
                                 .Case("trace", "gl_::dense::trace")
                                 .Case("cross", "gl_::dense::cross")
                                 .Case("normalized", "gl_::dense::normalized")
                                 .Default("");
  const bool is_number = role_of(twin.program, result) == Role::number;
  if (function.empty() || !has_real_coefficients(parts.object) || (!is_number && !dense_type(result)))
    return std::nullopt;
  std::vector<const Expr*> operands{parts.object};
  llvm::append_range(operands, parts.arguments);
  return Code{cat(is_number ? "gl_::item<" : "gl_::to_matrix<", value_type_name(twin, result), ">(", function, '(',
                  expression_tensors(twin, operands), "))"),
              true};
}

std::optional<Code> method(Twin& twin, const CallParts& parts) {
  if (eigen_class(parts.call->getType()) == "CommaInitializer") {
    const std::optional<std::string> text = listing(twin, parts.call);
    return text ? std::optional(Code{*text}) : std::nullopt;
  }
  const QualType type = eigen_operand_type(parts.object);
  if (callee_name(parts) == "finished") {
    const std::optional<std::string> text = listing(twin, parts.object);
    return text ? std::optional(Code{*text + ".matrix"}) : std::nullopt;
  }
  if (std::optional<Code> code = evaluation(twin, parts)) return code;
  const std::optional<DenseType> dense = dense_type(type);
  if (!dense) return std::nullopt;
  if (std::optional<Code> code = access(twin, parts)) return code;
  if (std::optional<Code> code = setting(twin, parts, *dense)) return code;
  return assignment(twin, parts, type);
}

/// Whether Eigen takes an expression of this type for a vector.
bool is_vector(const Twin& twin, const CXXRecordDecl* dense_base) {
  for (const NamedDecl* found : dense_base->lookup(&twin.context.Idents.get("IsVectorAtCompileTime"))) {
    if (const auto* constant = dyn_cast<EnumConstantDecl>(found)) return constant->getInitVal() != 0;
  }
  return false;
}

Code from_eigen(Twin& twin, const Expr* source) {
  const Expr* e = eigen_operand(source);
  if (const std::optional<DenseType> dense = dense_type(e->getType())) {
    const std::string matrix = e->isLValue() ? read_operand(twin, e) : held(twin, e, e->getType());
    return {cat(dense->is_vector() ? "gl_::stored_tensor(" : "gl_::matrix_tensor(", matrix, ')')};
  }
  const std::string tensor = expression_tensors(twin, {source});
  return {is_vector(twin, source->getType()->getAsCXXRecordDecl()) ? cat("::graph::reshape(", tensor, ", {-1})")
                                                                   : tensor};
}

/// `{{1, 2}, {3, 4}}`.
std::optional<Code> from_rows(Twin& twin, const CXXStdInitializerListExpr* rows, QualType type,
                              const DenseType& dense) {
  std::vector<std::string> values;
  const llvm::ArrayRef<const Expr*> all = list_elements(rows);
  for (const Expr* each : all) {
    const auto* row = dyn_cast<CXXStdInitializerListExpr>(unwrapped(each));
    if (row == nullptr) return std::nullopt;
    for (const Expr* value : list_elements(row)) values.push_back(number_operand(twin, value, dense.scalar));
  }
  if (all.empty()) return std::nullopt;
  const std::string name = value_type_name(twin, type);
  // A column may be written as a row.
  const std::string sizes = dense.is_vector() ? cat(values.size()) : cat(all.size(), ", ", values.size() / all.size());
  return Code{
      cat("gl_::listed_matrix<", name, ">(gl_::matrix_size<", name, ">({", sizes, "}), {", commas(values), "})"), true};
}

std::optional<Code> from_numbers(Twin& twin, llvm::ArrayRef<const Expr*> numbers, QualType type,
                                 const DenseType& dense) {
  const std::string name = value_type_name(twin, type);
  if (numbers.empty() && !dense.is_fixed()) return Code{cat("gl_::Held<", name, ">()"), true};
  if (dense.has_count(std::ssize(numbers))) {
    std::vector<std::string> values;
    for (const Expr* each : numbers) values.push_back(number_operand(twin, each, dense.scalar));
    return Code{cat("gl_::listed_matrix<", name, ">(gl_::matrix_size<", name, ">({}), {", commas(values), "})"), true};
  }
  // One number fills an `Array` of fixed size.
  if (numbers.size() > 2 || (numbers.size() == 1 && dense.is_fixed())) return std::nullopt;
  return Code{
      cat("gl_::filled_matrix<", name, ">(gl_::matrix_size<", name, ">({", matrix_indices(twin, numbers), "}), {})"),
      true};
}

}  // namespace

std::optional<Code> eigen_call(Twin& twin, const CallParts& parts) {
  if (twin.program.in_graph_api(parts.callee)) {
    if (callee_name(parts) == "from_eigen") return from_eigen(twin, parts.arguments.front());
    if (callee_name(parts) != "to_eigen") return std::nullopt;
    const QualType type = parts.call->getType();
    if (!dense_type(type)) return twin.refuse(parts.call, Refusal::eigen_type, spelt_type(twin, type));
    return Code{cat("gl_::to_matrix<", value_type_name(twin, type), ">(",
                    library_argument(twin, parts.arguments.front(), true), ')'),
                true};
  }
  if (!in_eigen(parts.callee)) return std::nullopt;
  const auto* member = dyn_cast<CXXMethodDecl>(parts.callee);
  // These are as for any other object.
  const bool copies = member != nullptr && (member->isCopyAssignmentOperator() || member->isMoveAssignmentOperator());
  if (copies && dense_type(member->getFunctionObjectParameterType())) return std::nullopt;
  if (std::optional<Code> code = parts.object != nullptr ? method(twin, parts) : std::nullopt) return code;
  return twin.refuse(parts.call, Refusal::eigen_call, describe(parts.callee));
}

Code matrix_construction(Twin& twin, const CXXConstructExpr* e, llvm::ArrayRef<const Expr*> arguments) {
  const QualType type = e->getType();
  const DenseType dense = dense_type(type).value();
  std::optional<Code> code;
  if (are_numbers(twin, arguments)) {
    code = from_numbers(twin, arguments, type, dense);
  } else if (const auto* rows = dyn_cast<CXXStdInitializerListExpr>(unwrapped(arguments.front()))) {
    code = from_rows(twin, rows, type, dense);
  } else if (arguments.size() == 1 && !arguments.front()->getType()->isPointerType()) {
    code = Code{expression_value(twin, arguments.front(), type), true};
  }
  return code ? *code : twin.refuse(e, Refusal::eigen_call, describe(e->getConstructor()));
}

}  // namespace graphlift::rules
