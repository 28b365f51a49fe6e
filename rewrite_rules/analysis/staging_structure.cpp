// Where a tensor would choose what only the host can: a text, a variable, a map's keys.
#include "analysis/library/arrays.h"
#include "analysis/library/library_calls.h"
#include "analysis/staging_walk.h"

namespace graphlift {
namespace {

using namespace clang;

/// Behind conversions, and the constructors that only convert.
const Expr* source_of(const Expr* value) {
  value = value->IgnoreImplicit()->IgnoreParenCasts()->IgnoreImplicit();
  const auto* made = dyn_cast<CXXConstructExpr>(value);
  const bool converts =
      made != nullptr && made->getNumArgs() > 0 && (made->getNumArgs() == 1 || isa<CXXDefaultArgExpr>(made->getArg(1)));
  return converts ? source_of(made->getArg(0)) : value;
}

const ValueDecl* named_object(const Expr* e) {
  e = source_of(e);
  if (const auto* member = dyn_cast<MemberExpr>(e)) return member->getMemberDecl();
  const auto* name = dyn_cast<DeclRefExpr>(e);
  return name != nullptr ? name->getDecl() : nullptr;
}

bool is_text(QualType type) {
  return standard_class(type).starts_with("basic_string") ||
         (!type->isRecordType() && type->getPointeeOrArrayElementType()->isCharType() && !type->isCharType());
}

/// What a choice between two values of a type is, if the graph cannot make it. Else empty.
llvm::StringRef host_choice(QualType type, const Expr* a, const Expr* b, const Program& program) {
  if (a->getType()->isVoidType() || b->getType()->isVoidType()) return "";
  const bool names_two = named_object(a) != nullptr && named_object(b) != nullptr && named_object(a) != named_object(b);
  if (api_class(type, program) == "Variable") return names_two ? "the choice between two variables" : "";
  if (!is_text(type)) return "";
  const auto *first = dyn_cast<StringLiteral>(source_of(a)), *second = dyn_cast<StringLiteral>(source_of(b));
  const bool differ = first != nullptr && second != nullptr ? first->getBytes() != second->getBytes()
                                                            : names_two || (first != nullptr && named_object(b)) ||
                                                                  (second != nullptr && named_object(a));
  return differ ? "the choice between two texts" : "";
}

}  // namespace

void StagingWalk::note_choice(const ConditionalOperator* choice, Dependence chooser) {
  if (!chooser || chooser.mixed || printed_.contains(choice)) return;
  const QualType type = choice->getType();
  const Expr *first = choice->getTrueExpr(), *second = choice->getFalseExpr();
  llvm::StringRef role = host_choice(type, first, second, program_);
  const bool may_be_one_array = is_staged_position(type) && may_lie_in_array(first) && may_lie_in_array(second);
  if (type->isPointerType() && !is_text(type) && !may_be_one_array && !first->getType()->isVoidType() &&
      !second->getType()->isVoidType()) {
    role = "the choice between two pointers";
  }
  if (!role.empty()) activation_.host_uses.insert({choice->getQuestionLoc(), {role, chooser}});
}

void StagingWalk::note_printed(const Expr* argument) {
  const auto* choice = dyn_cast<ConditionalOperator>(argument->IgnoreImplicit()->IgnoreParenImpCasts());
  if (choice == nullptr) return;
  printed_.insert(choice);
  note_printed(choice->getTrueExpr());
  note_printed(choice->getFalseExpr());
}

void StagingWalk::note_result(const ReturnStmt* exit) {
  const Expr* value = exit->getRetValue();
  const Region* control = certain_control();
  if (value == nullptr || control == nullptr) return;
  if (first_staged_result_ == nullptr) {
    first_staged_result_ = value;
    return;
  }
  const llvm::StringRef role =
      host_choice(activation_.function->getReturnType(), first_staged_result_, value, program_);
  if (!role.empty()) activation_.host_uses.insert({exit->getReturnLoc(), {role, control->staged}});
}

void StagingWalk::note_insertion(const Expr* site) {
  const auto* subscript = dyn_cast<CXXOperatorCallExpr>(site);
  if (subscript == nullptr || subscript->getOperator() != OO_Subscript || !is_map(subscript->getArg(0)->getType()))
    return;
  const auto* name = dyn_cast<DeclRefExpr>(subscript->getArg(0)->IgnoreParenImpCasts());
  const Region* control = certain_control();
  if (name != nullptr && control != nullptr && fact({name->getDecl(), nullptr}).assigned == Fact::Assigned::no &&
      declared_.lookup(name->getDecl()) < control->first_variable) {
    activation_.staged_insertions.insert({site->getExprLoc(), {name->getDecl(), control->staged}});
  }
}

const StagingWalk::Region* StagingWalk::certain_control() const {
  const Region* outer = nullptr;
  for (const Region& region : regions_) {
    // A loop that the host ends at once decides nothing that would matter.
    const bool is_loop = region.kind == Region::Kind::loop || (outer != nullptr && outer->kind == Region::Kind::loop);
    if (region.host_can_skip && !is_loop && region.kind != Region::Kind::function) return nullptr;
    outer = &region;
  }
  const Region* control = staged_control();
  // A return under a host's condition makes the rest of the function staged on some calls only.
  const bool is_certain = control != nullptr && !control->staged.mixed &&
                          (control->kind != Region::Kind::function || first_staged_result_ != nullptr);
  return is_certain ? control : nullptr;
}

bool is_map(QualType type) { return llvm::is_contained({"map", "unordered_map"}, standard_class(type)); }

}  // namespace graphlift
