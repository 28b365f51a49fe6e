#include <clang/AST/ASTLambda.h>

#include "analysis/staging_walk.h"

namespace graphlift {
namespace {

using namespace clang;

const FieldDecl* field_at(const RecordDecl* record, std::size_t position) {
  for (const FieldDecl* field : record->fields()) {
    if (!field->isUnnamedBitField() && position-- == 0) return field;
  }
  return nullptr;
}

std::optional<Key> key_of_binding(const BindingDecl* binding) {
  const auto* whole = dyn_cast_or_null<DecompositionDecl>(binding->getDecomposedDecl());
  if (whole == nullptr || !has_own_value(whole)) return std::nullopt;
  const FieldDecl* field = nullptr;
  if (standard_class(whole->getType()) == "pair") {
    field = field_at(whole->getType().getNonReferenceType()->getAsRecordDecl(),
                     whole->bindings().front() == binding ? 0 : 1);
  } else if (const auto* member = dyn_cast_or_null<MemberExpr>(binding->getBinding())) {
    field = dyn_cast<FieldDecl>(member->getMemberDecl());
  }
  if (field == nullptr || field->getType()->isReferenceType()) return std::nullopt;
  return Key{whole, field};
}

/// The expression that makes or names an object, behind the copies of it.
const Expr* original(const Expr* object) {
  object = object->IgnoreParenCasts();
  if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(object)) return original(temporary->getSubExpr());
  if (const auto* call = dyn_cast<CallExpr>(object); call && call->isCallToStdMove()) return original(call->getArg(0));
  const auto* copy = dyn_cast<CXXConstructExpr>(object);
  const bool is_plain_copy =
      copy != nullptr && copy->getConstructor()->isCopyOrMoveConstructor() && copy->getConstructor()->isDefaulted();
  return is_plain_copy ? original(copy->getArg(0)) : object;
}

}  // namespace

bool has_own_value(const VarDecl* variable) {
  if (!variable->getType()->isReferenceType() || isa<ParmVarDecl>(variable)) return true;
  const auto* initialiser = dyn_cast_or_null<ExprWithCleanups>(variable->getInit());
  return initialiser != nullptr && isa<MaterializeTemporaryExpr>(initialiser->getSubExpr());
}

std::optional<Key> StagingWalk::key_of(const Expr* expression) const {
  expression = expression->IgnoreParens();
  if (const auto* member = dyn_cast<MemberExpr>(expression)) {
    const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl());
    const Decl* root = root_of(member->getBase());
    if (root == nullptr || field == nullptr || field->getType()->isReferenceType()) return std::nullopt;
    return Key{root, field};
  }
  const auto* name = dyn_cast<DeclRefExpr>(expression);
  if (name == nullptr) return std::nullopt;
  if (const auto* binding = dyn_cast<BindingDecl>(name->getDecl())) return key_of_binding(binding);
  const auto* variable = dyn_cast<VarDecl>(name->getDecl());
  if (variable == nullptr || !has_own_value(variable)) return std::nullopt;
  return Key{variable->getCanonicalDecl(), nullptr};
}

std::optional<Key> StagingWalk::list_key(const Expr* expression) const {
  const bool is_list = api_class(expression->getType(), program_) == "TensorList";
  return is_list ? key_of(expression->IgnoreParenImpCasts()) : std::nullopt;
}

const Decl* StagingWalk::root_of(const Expr* object) const {
  object = object->IgnoreParenImpCasts();
  if (isa<CXXThisExpr>(object)) return isLambdaCallOperator(activation_.function) ? nullptr : activation_.function;
  const auto key = object->getType()->isRecordType() && isa<DeclRefExpr>(object) ? key_of(object) : std::nullopt;
  return key && key->second == nullptr ? key->first : nullptr;
}

StagedFields StagingWalk::fields_of(const Expr* object) const {
  if (object == nullptr) return {};
  object = original(object);
  const Decl* root = root_of(object);
  if (root == nullptr) return made_.lookup(object);
  StagedFields fields;
  for (auto slot = slots_.lower_bound({root, nullptr}); slot != slots_.end() && slot->first.first == root; ++slot) {
    const Dependence staged = path_.get(slot->second).staged;
    if (staged && slot->first.second != nullptr) fields.emplace_back(slot->first.second, staged);
  }
  // The order of addresses differs from run to run.
  llvm::sort(fields, [](const auto& a, const auto& b) { return a.first->getLocation() < b.first->getLocation(); });
  return fields;
}

void StagingWalk::make_from_parts(const Expr* object, llvm::ArrayRef<Dependence> parts) {
  const CXXRecordDecl* record = object->getType()->getAsCXXRecordDecl();
  made_.erase(object);
  if (record == nullptr || record->isUnion()) return;
  const bool has_bases = isa<InitListExpr, CXXParenListInitExpr>(object);
  parts = parts.drop_front(std::min<std::size_t>(has_bases ? record->getNumBases() : 0, parts.size()));
  for (std::size_t position = 0; position < parts.size(); ++position) {
    const FieldDecl* field = parts[position] ? field_at(record, position) : nullptr;
    if (field != nullptr && field->getType()->isScalarType()) made_[object].emplace_back(field, parts[position]);
  }
}

void StagingWalk::set_fields(const Decl* root, const StagedFields& fields, const void* version) {
  for (const auto& [field, staged] : fields) set({root, field}, {.version = version, .staged = staged});
}

StagingWalk::Changes StagingWalk::passed_to(const Call& call, llvm::ArrayRef<Dependence> arguments) const {
  Changes passed;
  const auto pass_fields = [&](const Decl* root, const Expr* object) {
    for (const auto& [field, staged] : fields_of(object)) passed.push_back({{root, field}, staged});
  };
  const Operands operands(call.kind == Call::Kind::written ? call.site : nullptr);
  pass_fields(call.callee, operands.object);
  for (const auto [parameter, argument, value] : llvm::zip(call.callee->parameters(), operands.arguments, arguments)) {
    if (value && is_number(parameter->getType())) passed.push_back({{parameter, nullptr}, value});
    if (parameter->getType().getNonReferenceType()->isRecordType()) pass_fields(parameter, argument);
  }
  if (!isLambdaCallOperator(call.callee)) return passed;
  for (const LambdaCapture& capture : cast<CXXMethodDecl>(call.callee)->getParent()->captures()) {
    const auto* variable = capture.capturesVariable() ? dyn_cast<VarDecl>(capture.getCapturedVar()) : nullptr;
    if (variable == nullptr) continue;
    if (const Fact known = fact({variable, nullptr}); known.assigned == Fact::Assigned::on_some_staged_paths &&
                                                      program_.is_tensor(variable->getType()) &&
                                                      capture.getCaptureKind() == LCK_ByRef) {
      passed.push_back({{variable, nullptr}, known.staged});
    }
    if (!is_number(variable->getType())) continue;
    // A copy may be older than the variable's present value.
    const bool is_current = capture.getCaptureKind() == LCK_ByRef || variable->getType().isConstQualified();
    const Dependence value = fact({variable, nullptr}).staged;
    if (is_current && value) passed.push_back({{variable, nullptr}, value});
  }
  return passed;
}

void StagingWalk::take_outputs(const Call& call, const Activation& callee, Changes& changes) {
  const auto* site = cast<Expr>(call.site);
  const Dependence staged{call.at};
  for (const FieldDecl* field : callee.result_fields) made_[site].emplace_back(field, staged);
  for (const auto& [root, field] : callee.staged_outputs) {
    const auto* parameter = dyn_cast<ParmVarDecl>(root);
    const bool is_own_parameter = parameter != nullptr && parameter->getDeclContext() == call.callee;
    if (root != call.callee && !is_own_parameter) {
      changes.push_back({{root, field}, staged});
    } else if (root == call.callee && isa<CXXConstructorDecl>(root)) {
      made_[site].emplace_back(field, staged);
    } else if (const Expr* operand = Places::operand_for({root, 1}, call); operand && field) {
      if (const Decl* object = root_of(operand)) changes.push_back({{object, field}, staged});
    } else if (const auto key = operand != nullptr ? key_of(operand) : std::nullopt) {
      changes.emplace_back(*key, staged);
    }
  }
}

void StagingWalk::find_outputs() {
  const FunctionDecl* function = activation_.function;
  llvm::DenseSet<const Decl*> shared{function};
  for (const ParmVarDecl* parameter : function->parameters()) {
    if (parameter->getType()->isLValueReferenceType()) shared.insert(parameter);
  }
  if (isLambdaCallOperator(function)) {
    for (const LambdaCapture& capture : cast<CXXMethodDecl>(function)->getParent()->captures()) {
      if (capture.capturesVariable() && capture.getCaptureKind() == LCK_ByRef) shared.insert(capture.getCapturedVar());
    }
  }
  for (const auto& [key, slot] : slots_) {
    const auto* number = key.second != nullptr ? key.second : dyn_cast<ValueDecl>(key.first);
    if (shared.contains(key.first) && path_.get(slot).staged && is_number(number->getType())) {
      activation_.staged_outputs.push_back(key);
    }
  }
}

void StagingWalk::forget(const Decl* root, const Stmt* site) {
  for (auto slot = slots_.lower_bound({root, nullptr}); slot != slots_.end() && slot->first.first == root; ++slot) {
    path_.set(slot->second, {.version = site, .staged = {}, .vague = site != nullptr && slot->first.second != nullptr});
  }
}

Fact StagingWalk::fact(Key key) const {
  const auto slot = slots_.find(key);
  return slot != slots_.end() ? path_.get(slot->second) : Fact();
}

void StagingWalk::set(Key key, const Fact& value) {
  if (path_.reachable) path_.set(slots_.try_emplace(key, slots_.size()).first->second, value);
}

}  // namespace graphlift
