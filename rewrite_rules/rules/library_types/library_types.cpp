#include "rules/library_types/library_types.h"

#include "analysis/library/arrays.h"
#include "analysis/library/library_types.h"
#include "analysis/types.h"
#include "rules/arrays/arrays.h"
#include "rules/arrays/range_functions.h"
#include "rules/arrays/subranges.h"
#include "rules/expressions/casts.h"
#include "rules/expressions/conditionals.h"
#include "rules/expressions/literals.h"
#include "rules/library/operations.h"
#include "rules/library_types/eigen.h"
#include "rules/names.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// The function objects of <functional>, and `std::monostate`.
bool is_stateless(QualType type) {
  static const llvm::StringSet<> kNames{
      "plus",   "minus",      "multiplies", "divides",       "modulus",     "negate",     "equal_to",    "not_equal_to",
      "less",   "less_equal", "greater",    "greater_equal", "logical_and", "logical_or", "logical_not", "bit_and",
      "bit_or", "bit_xor",    "bit_not",    "identity",      "hash",        "monostate"};
  return kNames.contains(standard_class(type));
}

bool add_numbers(Twin& twin, const APValue& value, QualType number, std::vector<std::string>& literals) {
  if (value.isStruct()) {
    return value.getStructNumFields() == 1 && add_numbers(twin, value.getStructField(0), number, literals);
  }
  if (value.isComplexFloat()) {
    return add_numbers(twin, APValue(value.getComplexFloatReal()), number, literals) &&
           add_numbers(twin, APValue(value.getComplexFloatImag()), number, literals);
  }
  const std::optional<std::string> literal = number_literal(twin, value, number);
  if (literal) literals.push_back(cat("gl_::Number<", value_type_name(twin, number), ">(", *literal, ')'));
  return literal.has_value();
}

}  // namespace

std::optional<LibraryType> library_type(const Program& program, QualType type) {
  if (type->isMemberPointerType()) return LibraryType{Role::host};
  if (const std::optional<DenseType> dense = dense_type(type)) return LibraryType{Role::carrier, {dense->scalar}};
  if (type->isReferenceType() || standard_class(type).empty()) return std::nullopt;
  if (is_complex(type)) return LibraryType{Role::carrier, {type_argument(type, 0)}};
  if (is_timed(type)) return LibraryType{Role::carrier, {tick_type(type)}};
  if (is_span(type)) return LibraryType{Role::carrier, {array_element_type(type)}, true};
  if (is_staged_iterator(type)) return LibraryType{Role::host, {iterated_type(type)}, true};
  if (is_subrange(type)) return LibraryType{Role::carrier, {type_argument(type, 0)}};
  if (is_stateless(type)) return LibraryType{Role::carrier};
  if (is_function_adaptor(type)) return LibraryType{Role::closure};
  if (is_owner(type)) return LibraryType{Role::carrier, {type_argument(type, 0)}, true};
  if (std::optional<LibraryType> found = variant_type(type)) return found;
  if (std::optional<LibraryType> found = reference_type(program, type)) return found;
  return container_type(program, type);
}

std::optional<Code> library_type_call(Twin& twin, const CallParts& parts) {
  if (!in_standard_library(parts.callee)) return std::nullopt;
  for (const auto family :
       {text_call, bitset_call, array_call, position_call, subrange_call, range_function_call, function_adaptor_call,
        optional_call, complex_call, duration_call, variant_call, container_call, reference_call, owner_call}) {
    if (std::optional<Code> code = family(twin, parts)) return code;
  }
  return std::nullopt;
}

std::optional<Code> library_type_construction(Twin& twin, const CXXConstructExpr* e,
                                              llvm::ArrayRef<const Expr*> arguments) {
  const QualType type = e->getType();
  if (!library_type(twin.program, type)) return optional_construction(twin, e);
  if (dense_type(type) && !e->getConstructor()->isCopyOrMoveConstructor())
    return matrix_construction(twin, e, arguments);
  for (const auto family : {complex_construction, duration_construction, variant_construction, reference_construction,
                            owner_construction, bitset_construction}) {
    if (std::optional<Code> code = e->getConstructor()->isCopyOrMoveConstructor() ? std::nullopt : family(twin, e)) {
      return code;
    }
  }
  return container_construction(twin, e, arguments);
}

std::optional<Code> library_type_expression(Twin& twin, const Expr* e) {
  if (std::optional<Code> code = position_expression(twin, e)) return code;
  if (std::optional<Code> code = array_expression(twin, e)) return code;
  if (std::optional<Code> code = text_expression(twin, e)) return code;
  const auto* braces = dyn_cast<InitListExpr>(e);
  if (braces != nullptr && !braces->isTransparent() && is_stateless(e->getType())) {
    return Code{cat("gl_::Held<", value_type_name(twin, e->getType()), ">()"), true};
  }
  if (const auto* comparison = dyn_cast<CXXRewrittenBinaryOperator>(e)) {
    const std::optional<Code> code = duration_comparison(twin, comparison);
    return code ? code : optional_comparison(twin, comparison);
  }
  if (std::optional<Code> code = overload_set_expression(twin, e)) return code;
  return member_pointer_expression(twin, e);
}

bool may_hold_staged_value(const Program& program, QualType type) {
  const Role role = role_of(program, type);
  return role == Role::number || role == Role::carrier ||
         (role == Role::host && (is_bits(type) || is_string(type) || is_word(type)));
}

std::string returned(Twin& twin, const Expr* call, QualType result) {
  if (result->isVoidType()) return discarded(twin, call) + "; return;";
  if (!twin.context.hasSameUnqualifiedType(call->getType(), result.getNonReferenceType())) {
    call = resolve_conversion(twin, call, result);
  }
  if (result->isReferenceType()) return cat("return gl_::lvalue(", expression(twin, call).text, ");");
  if (twin.program.is_tensor(result))
    return cat("return ", value_type_name(twin, result), '(', plain(twin, call), ");");
  return cat("return gl_::staged(", held(twin, call, result), ".object);");
}

std::string number_operand(Twin& twin, const Expr* e, QualType type) {
  const Code code = e->isGLValue() ? read_number(twin, e) : expression(twin, e);
  std::string text =
      code.staged ? code.text : cat("gl_::Number<", value_type_name(twin, e->getType()), ">(", code.text, ')');
  if (twin.context.hasSameUnqualifiedType(e->getType(), type)) return text;
  return cat("gl_::cast<", value_type_name(twin, type), ">(", text, ')');
}

std::string read_operand(Twin& twin, const Expr* e) {
  if (e->getType()->isPointerType()) return cat("gl_::pointee(", plain(twin, e), ')');
  const std::optional<Code> chosen = conditional_value(twin, e);
  return (chosen ? *chosen : expression(twin, e)).text;
}

std::optional<std::vector<std::string>> constant_numbers(Twin& twin, const Expr* e, QualType number) {
  Expr::EvalResult result;
  std::vector<std::string> literals;
  if (e->isValueDependent() || e->HasSideEffects(twin.context, false) || !e->EvaluateAsRValue(result, twin.context) ||
      result.HasSideEffects || !add_numbers(twin, result.Val, number, literals)) {
    return std::nullopt;
  }
  return literals;
}

}  // namespace graphlift::rules
