// `std::reference_wrapper`, and the pair of references that `std::minmax` gives. Both are staged as pointers are.
#include "analysis/library/library_types.h"
#include "analysis/types.h"
#include "rules/expressions/variables.h"
#include "rules/library/element_operations.h"
#include "rules/library/staged_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/tracking.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_wrapper(const Program& program, QualType type) {
  if (std_name(type) != "reference_wrapper") return false;
  const Role role = role_of(program, type_argument(type, 0));
  return is_held(role) || role == Role::tensor;
}

/// A pair of `const` references to numbers, tensors or times. Nothing can be assigned to it, or through it.
bool is_pair_of_references(const Program& program, QualType type) {
  if (std_name(type) != "pair") return false;
  const QualType first = type_argument(type, 0), referent = first.getNonReferenceType();
  return first->isLValueReferenceType() && referent.isConstQualified() &&
         program.context().hasSameType(first, type_argument(type, 1)) &&
         (role_of(program, referent) == Role::number || graph_name(program, referent) == "Tensor" ||
          is_timed(referent));
}

/// An object that only a reference is bound to.
std::string referent(Twin& twin, const Expr* e) {
  twin.uses.bound_to_reference = unwrapped(e);
  return expression(twin, e).text;
}

std::optional<Code> minmax(Twin& twin, const CallParts& parts) {
  const Expr* comparison = parts.arguments.size() > 2 ? parts.arguments[2] : nullptr;
  if (comparison != nullptr && !is_callable(twin, comparison)) return std::nullopt;
  const QualType type = type_argument(parts.call->getType(), 0).getNonReferenceType();
  std::vector<std::string> arguments;
  for (const Expr* argument : llvm::ArrayRef(parts.arguments).take_front(2))
    arguments.push_back(referent(twin, argument));
  if (comparison != nullptr || runs_own_operations(twin, parts.callee)) {
    arguments.push_back(ordering(twin, type, comparison));
  }
  return Code{cat("gl_::minmax<", value_type_name(twin, type), ">(", commas(arguments), ')')};
}

std::optional<Code> wrapper_method(Twin& twin, const CallParts& parts, QualType type) {
  const bool calls = parts.callee->getOverloadedOperator() == OO_Call;
  if (!calls && callee_name(parts) != "get" && !isa<CXXConversionDecl>(parts.callee)) return std::nullopt;
  const std::string target = accessed_object(twin, parts.object) + ".get()";
  if (!calls) return Code{target};
  return expression(twin, resolve_call(twin, operand(twin, target, type_argument(type, 0)), parts.arguments));
}

}  // namespace

std::optional<LibraryType> reference_type(const Program& program, QualType type) {
  if (is_wrapper(program, type)) return LibraryType{Role::host, {type_argument(type, 0)}, true};
  if (!is_pair_of_references(program, type)) return std::nullopt;
  const QualType part = type_argument(type, 0).getNonReferenceType();
  return LibraryType{Role::host, {part, part}, true};
}

std::optional<Code> reference_call(Twin& twin, const CallParts& parts) {
  if (parts.object != nullptr) {
    const QualType type = object_type(twin, parts);
    return is_wrapper(twin.program, type) ? wrapper_method(twin, parts, type) : std::nullopt;
  }
  const StringRef name = callee_name(parts);
  const QualType result = parts.call->getType();
  if ((name == "ref" || name == "cref") && is_wrapper(twin.program, result)) {
    return Code{cat("::std::", name, '(', referent(twin, parts.arguments[0]), ')')};
  }
  if (!parts.call->isPRValue() || !is_pair_of_references(twin.program, result)) return std::nullopt;
  if (name == "minmax") return minmax(twin, parts);
  return twin.refuse(parts.call, Refusal::odd_construction, spelt_type(twin, result));
}

std::optional<Code> reference_construction(Twin& twin, const CXXConstructExpr* e) {
  const QualType type = e->getType();
  if (!reference_type(twin.program, type)) return std::nullopt;
  std::vector<std::string> referents;
  for (const Expr* argument : e->arguments()) {
    const bool is_bound = twin.context.hasSameUnqualifiedType(argument->getType(), part_types(twin.program, type)[0]);
    if (std_name(type) == "pair" && !is_bound) return twin.refuse(e, Refusal::odd_construction, spelt_type(twin, type));
    referents.push_back(is_bound ? referent(twin, argument) : expression(twin, argument).text);
  }
  return Code{cat(value_type_name(twin, type), '(', commas(referents), ')')};
}

}  // namespace graphlift::rules
