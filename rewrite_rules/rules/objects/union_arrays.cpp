#include "rules/objects/union_arrays.h"

#include "rules/emission/text.h"
#include "rules/expressions/variables.h"
#include "rules/objects/fields.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// A member that is not tracked itself, and is or has an array.
const MemberExpr* as_untracked_array(const Twin& twin, const Expr* e) {
  const auto* member = dyn_cast<MemberExpr>(e->IgnoreParens());
  const auto* field = member != nullptr ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
  if (field == nullptr || field->isAnonymousStructOrUnion() || tracked_namesake(field) != nullptr) return nullptr;
  const auto is_array = [](QualType part) { return part->isArrayType() || std_name(part) == "array"; };
  return any_part(twin.program, field->getType(), is_array) ? member : nullptr;
}

const MemberExpr* decayed_array(const Twin& twin, const Expr* e) {
  const auto* decay = dyn_cast<ImplicitCastExpr>(e);
  const bool is_of_numbers = decay != nullptr && decay->getCastKind() == CK_ArrayToPointerDecay &&
                             e->getType()->getPointeeType()->isArithmeticType();
  return is_of_numbers ? as_untracked_array(twin, decay->getSubExpr()) : nullptr;
}

}  // namespace

std::optional<Code> union_array(Twin& twin, const Expr* e) {
  if (const MemberExpr* array = decayed_array(twin, e))
    return Code{cat("gl_::union_array(", field(twin, array).text, ')')};
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(e);
      element != nullptr && decayed_array(twin, element->getBase()) != nullptr) {
    // The parentheses hide the array from the rule.
    auto* pointer =
        new (twin.context) ParenExpr(e->getBeginLoc(), e->getEndLoc(), const_cast<Expr*>(element->getBase()));
    return expression(twin,
                      new (twin.context) ArraySubscriptExpr(pointer, const_cast<Expr*>(element->getIdx()), e->getType(),
                                                            VK_LValue, OK_Ordinary, e->getEndLoc()));
  }
  if (!isa<MemberExpr>(e) || as_untracked_array(twin, e) == nullptr) return std::nullopt;
  return twin.refuse(e, Refusal::mixed_union);
}

}  // namespace graphlift::rules
