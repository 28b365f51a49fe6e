#include "analysis/library/arrays.h"
#include "analysis/library/library_calls.h"
#include "analysis/staging_walk.h"
#include "analysis/walk.h"

namespace graphlift {
namespace {

using namespace clang;

bool is_default_constructed(const VarDecl* variable) {
  const Expr* initialiser = variable->getInit();
  const auto* construction =
      initialiser != nullptr ? dyn_cast<CXXConstructExpr>(initialiser->IgnoreImplicit()) : nullptr;
  return construction != nullptr && construction->getNumArgs() == 0;
}

/// Whether it takes a pointer, an object's dynamic type or a library's own loop for this callee to run.
bool host_picks_callee(const Call& call) {
  if (call.kind != Call::Kind::written) return call.kind == Call::Kind::callback;
  const auto* written = dyn_cast<CallExpr>(call.site);
  if (written == nullptr) return false;
  const FunctionDecl* named = written->getDirectCallee();
  if (named == nullptr) return true;
  const auto* method = dyn_cast<CXXMethodDecl>(named);
  const Expr* object = Operands(written).object;
  if (method == nullptr || !method->isVirtual() || object == nullptr) return false;
  return representative(named) != call.callee || !isa<CXXThisExpr>(object->IgnoreParenImpCasts());
}

}  // namespace

Dependence StagingWalk::evaluate(const Stmt* node) {
  if (node == nullptr || !path_.reachable) return {};
  const auto* expression = dyn_cast<Expr>(node);
  Changes changes;
  const Dependence value =
      isa<CallExpr, CXXConstructExpr>(node) ? evaluate_call(expression, changes) : evaluate_operator(node);
  for (const Call* call : program_.call_graph().calls_at(activation_.function, node)) {
    const bool runs = call->kind == Call::Kind::callback || call->kind == Call::Kind::destructor;
    if (runs && program_.origin(call->callee) == Origin::user) call_user(*call, {});
    if (is_creation(*call, program_) && path_.reachable) {
      const Region* control = staged_control();
      activation_.creations[call] = control != nullptr ? control->staged : Dependence();
    }
  }
  if (!isa<BinaryOperator, UnaryOperator>(node)) apply_writes(node);
  for (const auto& [key, staged] : changes) {
    if (!fact(key).staged) set(key, {.version = node, .staged = staged});
  }
  return expression != nullptr && !expression->getType().isNull() && is_number(expression->getType()) ? value
                                                                                                      : Dependence();
}

Dependence StagingWalk::evaluate_operator(const Stmt* node) {
  if (const auto* binary = dyn_cast<BinaryOperator>(node)) return evaluate_binary(binary);
  if (const auto* choice = dyn_cast<ConditionalOperator>(node)) {
    Dependence arms;
    const Dependence chooser = branch(
        choice->getCond(), choice, [&] { arms = evaluate(choice->getTrueExpr()); },
        [&] { arms = evaluate(choice->getFalseExpr()) | arms; });
    note_choice(choice, chooser);
    return chooser | Dependence{arms.source, true};
  }
  if (const auto* declarations = dyn_cast<DeclStmt>(node)) {
    for (const Decl* declaration : declarations->decls()) declare(dyn_cast<VarDecl>(declaration));
    return {};
  }
  if (const auto* block = dyn_cast<StmtExpr>(node)) {
    execute(block->getSubStmt());
    return {};
  }
  if (isa<DeclRefExpr, MemberExpr>(node)) {
    if (is_map(cast<Expr>(node)->getType())) read_tensor(cast<Expr>(node));
    if (const auto key = key_of(cast<Expr>(node))) return fact(*key).staged;
  }

  Dependence value;
  llvm::SmallVector<Dependence, 4> parts;
  const std::size_t earlier_uses = activation_.host_uses.size();
  for (const Stmt* child : evaluated_children(node, program_.context()))
    value = value | parts.emplace_back(evaluate(child));
  if (isa<InitListExpr, CXXParenListInitExpr>(node)) make_from_parts(cast<Expr>(node), parts);
  if (const auto* member = dyn_cast<MemberExpr>(node)) {
    for (const auto& [field, staged] : fields_of(member->getBase())) {
      if (field == member->getMemberDecl()) return staged;
    }
  }
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(node); element && value && !is_flat(element->getType())) {
    activation_.host_uses.insert({element->getExprLoc(), {"the index of an array", value}});
    return {};
  }
  const auto* unary = dyn_cast<UnaryOperator>(node);
  const auto* conversion = dyn_cast<ImplicitCastExpr>(node);
  if (unary != nullptr && unary->isIncrementDecrementOp()) assign(unary->getSubExpr(), unary, value);
  // This cast is how a tensor gets to a `const&` parameter, a const method or a `return`.
  if (conversion != nullptr && conversion->getCastKind() == CK_NoOp) read_tensor(conversion->getSubExpr());
  if (isa<CXXThrowExpr>(node)) {
    // The run makes the exception, from known values. The rules cannot arrange that inside a macro.
    while (node->getBeginLoc().isFileID() && activation_.host_uses.size() > earlier_uses)
      activation_.host_uses.pop_back();
    leave_by_throw();
  }
  return value;
}

Dependence StagingWalk::evaluate_binary(const BinaryOperator* binary) {
  Dependence right;
  const auto evaluate_right = [&] { right = evaluate(binary->getRHS()); };
  if (binary->isLogicalOp()) {
    const Dependence left = binary->getOpcode() == BO_LAnd ? branch(binary->getLHS(), binary, evaluate_right, [] {})
                                                           : branch(binary->getLHS(), binary, [] {}, evaluate_right);
    return {(left | right).source, !left || !right || left.mixed || right.mixed};
  }
  if (binary->isAssignmentOp()) evaluate_right();
  const Dependence left = evaluate(binary->getLHS());
  if (!binary->isAssignmentOp()) evaluate_right();
  const Dependence value = binary->getOpcode() == BO_Assign || binary->isCommaOp() ? right : left | right;
  if (value && binary->getType()->isPointerType() && !is_staged_position(binary->getType()) && !binary->isCommaOp()) {
    activation_.host_uses.insert({binary->getOperatorLoc(), {"the offset of a pointer", value}});
  }
  if (binary->isAssignmentOp()) assign(binary->getLHS(), binary, value);
  return value;
}

Dependence StagingWalk::evaluate_range(const CXXForRangeStmt* loop) {
  evaluate(loop->getRangeInit());
  if (const auto list = list_key(loop->getRangeInit())) return fact(*list).staged;
  const auto* call = dyn_cast<CallExpr>(loop->getRangeInit()->IgnoreUnlessSpelledInSource());
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || !program_.in_graph_api(callee) || library_name(callee) != "range") return {};
  for (const Expr* argument : call->arguments()) {
    const Expr* bound = argument->IgnoreUnlessSpelledInSource();
    if (program_.is_tensor(bound->getType()) || evaluate(bound)) return {bound->getExprLoc()};
  }
  return {};
}

Dependence StagingWalk::evaluate_call(const Expr* site, Changes& changes) {
  const Operands operands(site);
  if (const auto* written = dyn_cast<CallExpr>(site)) {
    const FunctionDecl* named = written->getDirectCallee();
    if (named == nullptr) evaluate(written->getCallee());
    if (named != nullptr && program_.in_graph_api(named) && library_name(named) == "print") {
      for (const Expr* argument : operands.arguments) note_printed(argument);
    }
  }
  note_insertion(site);
  evaluate(operands.object);
  llvm::SmallVector<Dependence, 4> arguments;
  for (const Expr* argument : operands.arguments) arguments.push_back(evaluate(argument));

  Dependence result;
  made_.erase(site);
  for (const Call* call : program_.call_graph().calls_at(activation_.function, site)) {
    if (call->kind != Call::Kind::written || call->callee == nullptr || !path_.reachable) continue;
    if (operands.object != nullptr && call->callee->getOverloadedOperator() != OO_Equal) read_tensor(operands.object);
    if (program_.origin(call->callee) != Origin::user) {
      result = result | call_library(*call, arguments, changes);
    } else if (const Activation* callee = call_user(*call, arguments)) {
      if (callee->result) result = {call->at};
      if (!host_picks_callee(*call)) take_outputs(*call, *callee, changes);
    }
    if (call->callee->isNoReturn() && !host_picks_callee(*call)) path_ = {};
  }
  return result;
}

const Activation* StagingWalk::call_user(const Call& call, llvm::ArrayRef<Dependence> arguments) {
  std::vector<Key> staged_inputs;
  Activation::Entry entry;
  for (const auto& [input, value] : passed_to(call, arguments)) {
    staged_inputs.push_back(input);
    entry.argument = entry.argument | value;
  }
  const Activation* callee = staging_.activate(call.callee, std::move(staged_inputs));
  if (callee == nullptr) return nullptr;
  // The first read is enough to report.
  for (const auto& [at, read] : callee->unassigned_reads) {
    if (llvm::is_contained(callee->staged_inputs, Key{read.variable, nullptr})) set({read.variable, nullptr}, {});
  }
  if (const Region* control = staged_control()) entry.condition = control->staged;
  entry.host_can_skip =
      host_picks_callee(call) || llvm::any_of(regions_, [](const Region& region) { return region.host_can_skip; });
  activation_.callees[{&call, callee}] = entry;
  return callee;
}

Dependence StagingWalk::call_library(const Call& call, llvm::ArrayRef<Dependence> arguments, Changes& changes) {
  const Operands operands(call.site);
  const Expr* object = operands.object;
  const std::string name = library_name(call.callee);
  if (arguments.size() == 2 && (name == "pair" || name == "make_pair"))
    make_from_parts(cast<Expr>(call.site), arguments);
  if (arguments.size() == 2 && (name == "swap" || name == "exchange")) {
    for (const unsigned index : {0, 1}) {
      const auto key = index == 0 || name == "swap" ? key_of(operands.arguments[index]) : std::nullopt;
      if (key && arguments[1 - index]) changes.emplace_back(*key, arguments[1 - index]);
    }
  }
  if (object != nullptr && program_.in_graph_api(call.callee)) {
    if (name == "item" || name == "operator bool") return {call.at};
    // A list's fact is that of its size.
    if (const auto list = list_key(object)) {
      if (name == "size" || name == "empty") return fact(*list).staged;
      if (name == "push_back" || name == "pop_back") changes.emplace_back(*list, fact(*list).staged);
      if (name == "clear") changes.emplace_back(*list, Dependence());
    }
    if (name == "to_vector") activation_.host_uses.insert({call.at, {}});
  }
  Dependence result;
  for (unsigned index = 0; index < arguments.size(); ++index) {
    if (!arguments[index]) continue;
    if (takes_staged_index(call.callee)) {
      result = result | arguments[index];
    } else if (const llvm::StringRef role = host_role(call.callee, index, program_); !role.empty()) {
      activation_.host_uses.insert({call.at, {role, arguments[index]}});
    } else if (program_.origin(call.callee) == Origin::library && !takes_staged_numbers(call.callee)) {
      if (!has_host_effect(call)) activation_.host_uses.insert({call.at, {"", arguments[index], call.callee}});
    } else if (index == 0 || name != "exchange") {
      result = result | arguments[index];
    }
  }
  return result;
}

bool StagingWalk::has_host_effect(const Call& call) const {
  return behaviour_of(call.callee, program_) != Behaviour::pure ||
         llvm::any_of(writes_.at(call.caller, call.site), [&](const Write* write) {
           return write->kind == Write::Kind::structure && writes_.outlives(write->place, call.caller);
         });
}

void StagingWalk::declare(const VarDecl* variable) {
  if (variable == nullptr) return;
  const Dependence value = variable->isConstexpr() ? Dependence() : evaluate(variable->getInit());
  if (!variable->hasLocalStorage() || !path_.reachable) return;
  declared_[variable] = next_variable_++;
  forget(variable, nullptr);
  if (has_own_value(variable)) set_fields(variable, fields_of(variable->getInit()), variable);
  const QualType type = variable->getType();
  const bool can_be_empty = program_.is_tensor(type) || is_map(type);
  const bool is_empty = can_be_empty && is_default_constructed(variable);
  if (is_empty && program_.is_tensor(type)) declared_empty_.emplace_back(variable, nullptr);
  if (is_empty || (value && has_own_value(variable))) {
    set({variable, nullptr}, {variable, value, is_empty ? Fact::Assigned::no : Fact::Assigned::yes});
  }
}

void StagingWalk::assign(const Expr* target, const Stmt* site, Dependence value) {
  const auto key = is_number(target->getType()) ? key_of(target) : std::nullopt;
  if (key) {
    set(*key, {.version = site, .staged = value});
  } else {
    apply_writes(site);
  }
}

void StagingWalk::read_tensor(const Expr* name) {
  const auto* variable = dyn_cast<DeclRefExpr>(name->IgnoreParens());
  if (variable == nullptr) return;
  const Key key{variable->getDecl(), nullptr};
  Fact known = fact(key);
  if (known.assigned == Fact::Assigned::yes) return;
  if (program_.is_tensor(variable->getType())) {
    if (known.assigned == Fact::Assigned::no) return;
    activation_.unassigned_reads.insert({variable->getLocation(), {variable->getDecl(), known.staged}});
  }
  // The first read is enough to report.
  known.assigned = Fact::Assigned::yes;
  set(key, known);
}

void StagingWalk::apply_writes(const Stmt* site) {
  if (!path_.reachable) return;
  for (const Write* write : writes_.at(activation_.function, site)) {
    const Decl* root = write->place.declaration();
    const Region* control = staged_control();
    if (control != nullptr && write->kind == Write::Kind::structure && !write->is_creation() &&
        !write->innermost().moves_position &&
        (write->place.depth > 0 || declared_.lookup(root) < control->first_variable)) {
      activation_.staged_mutations.insert({write, control->staged});
    }
    const VarDecl* variable = write->place.variable();
    if (write->kind == Write::Kind::value) {
      forget(root, site);
      if (variable != nullptr && is_number(variable->getType())) set({root, nullptr}, {.version = site, .staged = {}});
    }
  }
}

}  // namespace graphlift
