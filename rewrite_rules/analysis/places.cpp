#include "analysis/places.h"

#include <clang/AST/ASTLambda.h>

#include "analysis/library/library_calls.h"
#include "analysis/operands.h"
#include "analysis/walk.h"

namespace graphlift {
namespace {

using namespace clang;

bool add(PlaceSet& set, const PlaceSet& more) {
  const std::size_t before = set.size();
  for (const Place place : more) {
    if (!llvm::is_contained(set, place)) set.push_back(place);
  }
  return set.size() != before;
}

/// A field of the user's that is itself a pointer, a reference or a view. Null for any other.
const FieldDecl* as_pointer_member(const ValueDecl* member) {
  const auto* field = dyn_cast_or_null<FieldDecl>(member);
  if (field == nullptr || field->getParent()->isUnion() || in_standard_library(field)) return nullptr;
  return field->getType()->isReferenceType() || is_view(field->getType()) ? field : nullptr;
}

/// The member that an lvalue of a pointer or view spells.
const FieldDecl* pointer_member(const Expr* pointer) {
  pointer = pointer->IgnoreParenImpCasts();
  const auto* name = dyn_cast<DeclRefExpr>(pointer);
  const auto* binding = name != nullptr ? dyn_cast<BindingDecl>(name->getDecl()) : nullptr;
  const auto* member = dyn_cast_or_null<MemberExpr>(binding != nullptr ? binding->getBinding() : pointer);
  if (member == nullptr || member->getMemberDecl()->getType()->isReferenceType()) return nullptr;
  return as_pointer_member(member->getMemberDecl());
}

PlaceSet held_in(const FieldDecl* member, const PlaceSet& targets) {
  PlaceSet marked;
  for (Place target : targets) {
    target.held_in = member;
    add(marked, {target});
  }
  return marked;
}

/// An object that is no pointer itself keeps what its own members hold apart.
PlaceSet stored_in(const ValueDecl* member, const PlaceSet& targets) {
  const FieldDecl* pointer = as_pointer_member(member);
  return pointer != nullptr ? held_in(pointer, targets) : targets;
}

PlaceSet through(const FieldDecl* member, PlaceSet targets) {
  if (member == nullptr) return targets;
  llvm::erase_if(targets, [&](Place target) { return target.held_in != nullptr && target.held_in != member; });
  return held_in(nullptr, targets);
}

Place object_of(const FunctionDecl* method) { return {method, 1}; }

/// The innermost lambda around a use in `function` that has its own copy of the variable.
const FunctionDecl* lambda_with_copy(const ValueDecl* variable, const FunctionDecl* function) {
  for (; function != nullptr && isLambdaCallOperator(function); function = enclosing_function(function)) {
    for (const LambdaCapture& capture : cast<CXXMethodDecl>(function)->getParent()->captures()) {
      if (!capture.capturesVariable() || capture.getCapturedVar() != variable) continue;
      if (capture.getCaptureKind() == LCK_ByCopy) return function;
    }
  }
  return nullptr;
}

QualType without_pointer(QualType type) { return type->isPointerType() ? type->getPointeeType() : type; }

bool is_same_or_derived(QualType derived, QualType base, const ASTContext& context) {
  const CXXRecordDecl* derived_class = derived->getAsCXXRecordDecl();
  const CXXRecordDecl* base_class = base->getAsCXXRecordDecl();
  return context.hasSameUnqualifiedType(derived, base) ||
         (derived_class && base_class && derived_class->hasDefinition() && derived_class->isDerivedFrom(base_class));
}

}  // namespace

const FunctionDecl* Place::function() const {
  const VarDecl* named = variable();
  if (named == nullptr) return dyn_cast_or_null<FunctionDecl>(declaration());
  return named->hasGlobalStorage() ? nullptr : dyn_cast<FunctionDecl>(named->getDeclContext());
}

bool Place::is_passed_to(const FunctionDecl* callee) const {
  return depth > 0 && function() == callee && (variable() == nullptr || isa<ParmVarDecl>(variable()));
}

Places::Places(const Program& program) : program_(program), indirection_(program) {
  do {
    changed_ = false;
    found_.clear();
    for (const FunctionDecl* function : program.call_graph().with_hosted()) learn_from(function);
  } while (changed_);
}

void Places::learn_from(const FunctionDecl* function) {
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
    for (const CXXCtorInitializer* member : constructor->inits()) {
      const FieldDecl* field = member->getAnyMember();
      if (field != nullptr && !indirection_.holds_pointers(field->getType())) continue;
      store({object_of(function)}, stored_in(field, of(member->getInit(), function)));
    }
  }
  walk(function, [&](const Stmt* node, SourceLocation) { learn_from(node, function); });
  for (const Call& call : program_.call_graph().calls_in(function)) {
    if (call.kind == Call::Kind::written && call.callee != nullptr) learn_from(call);
  }
}

void Places::learn_from(const Stmt* node, const FunctionDecl* function) {
  if (const auto* declarations = dyn_cast<DeclStmt>(node)) {
    for (const Decl* declaration : declarations->decls()) initialise(dyn_cast<VarDecl>(declaration), function);
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(node)) {
    for (const LambdaCapture& capture : lambda->captures()) {
      if (lambda->isInitCapture(&capture)) initialise(dyn_cast<VarDecl>(capture.getCapturedVar()), function);
    }
  } else if (const auto* exit = dyn_cast<ReturnStmt>(node); exit && exit->getRetValue()) {
    const PlaceSet returned = of(exit->getRetValue(), function);
    changed_ |= add(returned_[function], returned);
  } else if (const auto* assignment = dyn_cast<BinaryOperator>(node);
             assignment && assignment->getOpcode() == BO_Assign) {
    store(of(assignment->getLHS(), function),
          stored_in(pointer_member(assignment->getLHS()), of(assignment->getRHS(), function)));
  }
}

void Places::learn_from(const Call& call) {
  const Operands operands(call.site);
  if (program_.origin(call.callee) == Origin::user) {
    PlaceSet passed{object_of(call.callee)};
    for (const ParmVarDecl* parameter : call.callee->parameters()) passed.push_back({parameter, 1});
    for (const Place holder : passed) {
      const auto found = stored_.find(holder);
      if (found == stored_.end()) continue;
      for (const Place target : PlaceSet(found->second))
        store(seen_by_caller(holder, call), seen_by_caller(target, call));
    }
    return;
  }
  for (const auto [written, part] : written_operands(call.callee, operands, program_)) {
    const QualType type = written->isGLValue() ? written->getType() : without_pointer(written->getType());
    if (part == WrittenOperand::Part::elements || !indirection_.holds_pointers(type)) continue;
    store(of(written, call.caller), held_by_constructed(call.site, call.caller));
    for (const Expr* argument : operands.arguments) {
      store(of(written, call.caller),
            stored_in(written->isGLValue() ? pointer_member(written) : nullptr, held_by(argument, call.caller)));
    }
  }
}

void Places::initialise(const VarDecl* variable, const FunctionDecl* function) {
  if (variable == nullptr || variable->getInit() == nullptr) return;
  store({{variable->getCanonicalDecl(), 0}}, of(variable->getInit(), function));
  if (const auto* decomposition = dyn_cast<DecompositionDecl>(variable)) {
    for (const BindingDecl* binding : decomposition->bindings()) initialise(binding->getHoldingVar(), function);
  }
}

void Places::store(const PlaceSet& holders, const PlaceSet& targets) {
  if (targets.empty()) return;
  for (const Place holder : holders) changed_ |= add(stored_[{holder.root, holder.depth}], targets);
}

bool Places::is_set_elsewhere(Place place) const {
  if (place.declaration() == nullptr) return false;
  const VarDecl* variable = place.variable();
  if (variable == nullptr || variable->hasGlobalStorage() || isa<ParmVarDecl>(variable)) return true;
  return !variable->isInitCapture() && !program_.call_graph().with_hosted().contains(place.function());
}

PlaceSet Places::pointees(const PlaceSet& holders, const FieldDecl* member) const {
  PlaceSet targets;
  for (const Place holder : holders) {
    const auto found = stored_.find({holder.root, holder.depth});
    if (found != stored_.end()) add(targets, through(member, found->second));
    if (!is_set_elsewhere(holder)) continue;
    Place further{holder.root, holder.depth, holder.via};
    if (further.depth < Place::kMaxDepth) further.via.at(further.depth++) = member;
    add(targets, {further});
  }
  return targets;
}

bool Places::outlives(Place place, const FunctionDecl* function) const {
  if (place.declaration() == nullptr) return false;
  const FunctionDecl* owner = place.function();
  // What a constructor or destructor does to its own object is part of that object's life.
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(function) && place.declaration() == function && place.depth == 1)
    return false;
  if (owner == function) return place.is_passed_to(function);
  for (const FunctionDecl* outer = function; outer != nullptr; outer = enclosing_function(outer)) {
    if (outer == owner) return true;
  }
  return owner == nullptr || (is_set_elsewhere(place) && !program_.call_graph().with_hosted().contains(owner));
}

PlaceSet Places::of(const Expr* expression, const FunctionDecl* function) {
  if (const auto known = found_.find({expression, function}); known != found_.end()) return known->second;
  PlaceSet places = find(expression, function);
  if (expression->isGLValue() || is_view(expression->getType())) places = held_in(nullptr, places);
  found_[{expression, function}] = places;
  return places;
}

PlaceSet Places::held_by(const Expr* expression, const FunctionDecl* function) {
  const QualType type = expression->getType();
  // A container copies what is in the list.
  if (standard_class(type) == "initializer_list") return pointees(elements_of(expression, function));
  if (!expression->isGLValue()) return of(expression, function);
  if (!indirection_.holds_pointers(type)) return {};
  return is_view(type) ? elements_of(expression, function) : pointees(of(expression, function));
}

PlaceSet Places::elements_of(const Expr* expression, const FunctionDecl* function) {
  // A base class may not be a view by name, so the type as written decides.
  const bool indirect = is_view(expression->getType()) || is_view(expression->IgnoreParenImpCasts()->getType());
  const PlaceSet places = of(expression, function);
  return indirect && expression->isGLValue() ? held_in(nullptr, pointees(places, pointer_member(expression))) : places;
}

PlaceSet Places::find(const Expr* expression, const FunctionDecl* function) {
  if (isa<CXXThisExpr>(expression)) {
    const auto has_copy = [](const FunctionDecl* lambda) {
      return llvm::any_of(cast<CXXMethodDecl>(lambda)->getParent()->captures(),
                          [](const LambdaCapture& capture) { return capture.getCaptureKind() == LCK_StarThis; });
    };
    while (function != nullptr && isLambdaCallOperator(function) && !has_copy(function))
      function = enclosing_function(function);
    return function != nullptr ? PlaceSet{object_of(function)} : PlaceSet();
  }
  if (!expression->isGLValue() && !indirection_.holds_pointers(expression->getType())) return {};
  if (const auto* name = dyn_cast<DeclRefExpr>(expression)) return of_name(name->getDecl(), function);
  if (const auto* member = dyn_cast<MemberExpr>(expression)) {
    if (isa<VarDecl>(member->getMemberDecl())) return of_name(member->getMemberDecl(), function);
    const PlaceSet object = of(member->getBase(), function);
    const ValueDecl* field = member->getMemberDecl();
    return field->getType()->isReferenceType() ? pointees(object, as_pointer_member(field)) : object;
  }
  if (isa<MaterializeTemporaryExpr, CXXNewExpr>(expression)) {
    const auto* allocation = dyn_cast<CXXNewExpr>(expression);
    const Expr* value =
        allocation != nullptr ? allocation->getInitializer() : cast<MaterializeTemporaryExpr>(expression)->getSubExpr();
    if (value != nullptr) store({{expression, 0}}, of(value, function));
    return {{expression, 0}};
  }
  if (isa<CXXInheritedCtorInitExpr>(expression)) return held_by_constructed(expression, function);
  if (!isa<CallExpr, CXXConstructExpr>(expression)) return of_operator(expression, function);
  PlaceSet places;
  for (const Call* call : program_.call_graph().calls_at(function, expression)) {
    if (call->kind == Call::Kind::written && call->callee != nullptr) add(places, of_result(*call));
  }
  return places;
}

PlaceSet Places::of_name(const ValueDecl* name, const FunctionDecl* function) {
  PlaceSet places;
  if (const auto* binding = dyn_cast<BindingDecl>(name); binding && binding->getBinding()) {
    places = of(binding->getBinding(), function);
  } else if (const auto* variable = dyn_cast<VarDecl>(name)) {
    places = {{variable->getCanonicalDecl(), 0}};
    if (variable->getType()->isReferenceType()) places = pointees(places);
  }
  const FunctionDecl* lambda = lambda_with_copy(name, function);
  if (lambda == nullptr) return places;
  if (indirection_.holds_pointers(name->getType().getNonReferenceType())) store({object_of(lambda)}, pointees(places));
  return {object_of(lambda)};
}

PlaceSet Places::of_operator(const Expr* expression, const FunctionDecl* function) {
  if (const auto* conversion = dyn_cast<CastExpr>(expression);
      conversion && conversion->getCastKind() == CK_LValueToRValue) {
    return held_by(conversion->getSubExpr(), function);
  }
  if (const auto* unary = dyn_cast<UnaryOperator>(expression); unary && unary->isPostfix()) {
    return held_by(unary->getSubExpr(), function);
  }
  if (const auto* binary = dyn_cast<BinaryOperator>(expression); binary && !binary->isAdditiveOp()) {
    return of(binary->isCommaOp() ? binary->getRHS() : binary->getLHS(), function);
  }
  if (const auto* opaque = dyn_cast<OpaqueValueExpr>(expression); opaque && opaque->getSourceExpr()) {
    return of(opaque->getSourceExpr(), function);
  }
  // A lambda's body names what it captures, so the closure need not lead there.
  if (isa<LambdaExpr>(expression)) return {};
  if (isa<InitListExpr, CXXParenListInitExpr>(expression)) return of_braces(expression, function);
  PlaceSet places;
  for (const Stmt* child : evaluated_children(expression, program_.context())) {
    if (const auto* part = dyn_cast<Expr>(child)) add(places, of(part, function));
  }
  return places;
}

PlaceSet Places::of_braces(const Expr* braces, const FunctionDecl* function) {
  const auto* list = dyn_cast<InitListExpr>(braces);
  const CXXRecordDecl* record =
      list != nullptr && list->isTransparent() ? nullptr : braces->getType()->getAsCXXRecordDecl();
  llvm::SmallVector<const FieldDecl*, 4> members(record != nullptr ? record->getNumBases() : 0, nullptr);
  if (record != nullptr) {
    llvm::copy_if(record->fields(), std::back_inserter(members),
                  [](const FieldDecl* each) { return !each->isUnnamedBitField(); });
  }
  PlaceSet places;
  for (const auto [index, child] : llvm::enumerate(evaluated_children(braces, program_.context()))) {
    const auto* part = cast<Expr>(child);
    if (part->isGLValue() && !indirection_.is_writable(part->getType())) continue;
    add(places, stored_in(index < members.size() ? members[index] : nullptr, of(part, function)));
  }
  return places;
}

PlaceSet Places::of_result(const Call& call) {
  if (program_.origin(call.callee) != Origin::user) return of_library_result(call);
  PlaceSet inside = returned_.lookup(call.callee);
  if (isa<CXXConstructorDecl>(call.callee)) inside = pointees({object_of(call.callee)});
  PlaceSet places;
  for (const Place place : inside) add(places, seen_by_caller(place, call));
  return places;
}

PlaceSet Places::of_library_result(const Call& call) {
  const auto* result = cast<Expr>(call.site);
  const Operands operands(result);
  // The algorithms of `std::ranges` are objects too, but their results come from their arguments.
  const bool on_object = operands.object != nullptr && (call.callee->getOverloadedOperator() != OO_Call ||
                                                        in_eigen(call.callee) || program_.in_graph_api(call.callee));
  const llvm::ArrayRef<const Expr*> sources = on_object ? llvm::ArrayRef(operands.object) : operands.arguments;
  PlaceSet places;
  if (result->isGLValue()) {
    // `++i`, `out << x` and `std::max(a, b)` give back an operand.
    for (const Expr* source : sources) {
      const QualType type = on_object ? without_pointer(source->getType()) : source->getType();
      if ((on_object || source->isGLValue()) && is_same_or_derived(type, result->getType(), program_.context())) {
        add(places, of(source, call.caller));
      }
    }
    if (!places.empty()) return places;
  }
  if (library_name(call.callee).ends_with("_shared")) {
    for (const Expr* source : sources) store({{result, 0}}, held_by(source, call.caller));
    store({{result, 0}}, held_by_constructed(result, call.caller));
    return {{result, 0}};
  }
  const bool borrows =
      result->isGLValue() || (is_view(result->getType()) && standard_class(result->getType()) != "function");
  // `std::copy` and its like give back a position in their output.
  const auto written = written_operands(call.callee, operands, program_);
  if (borrows && !on_object && !written.empty() && written.back().part == WrittenOperand::Part::elements) {
    return elements_of(written.back().operand, call.caller);
  }
  if (!borrows) places = held_by_constructed(result, call.caller);
  for (const Expr* source : sources) {
    if (!borrows) {
      add(places, held_by(source, call.caller));
    } else if (on_object || !source->isGLValue() || indirection_.is_writable(source->getType())) {
      add(places, elements_of(source, call.caller));
    }
  }
  return places;
}

const Expr* Places::operand_for(Place place, const Call& call) {
  if (call.kind != Call::Kind::written || !place.is_passed_to(call.callee)) return nullptr;
  const Operands operands(call.site);
  const auto* parameter = dyn_cast_or_null<ParmVarDecl>(place.variable());
  if (parameter == nullptr) return operands.object;
  const unsigned index = parameter->getFunctionScopeIndex();
  return index < operands.arguments.size() ? operands.arguments[index] : nullptr;
}

PlaceSet Places::seen_by_caller(Place place, const Call& call) {
  if (!place.is_passed_to(call.callee)) return place.function() == call.callee ? PlaceSet() : PlaceSet{place};
  PlaceSet places = through(place.via[0], passed_as(place, call));
  for (unsigned depth = 1; depth < place.depth; ++depth) places = pointees(places, place.via.at(depth));
  return held_in(place.held_in, places);
}

PlaceSet Places::passed_as(Place place, const Call& call) {
  if (const Expr* operand = operand_for(place, call)) return of(operand, call.caller);
  PlaceSet places;
  if (call.kind == Call::Kind::destructor) {
    if (call.site == nullptr) return {object_of(call.caller)};
    if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(call.site)) {
      places = {{temporary, 0}};
      store(places, of(temporary, call.caller));
    } else if (const auto* declarations = dyn_cast<DeclStmt>(call.site)) {
      for (const Decl* declaration : declarations->decls()) {
        if (declaration->getLocation() == call.at) places.push_back({declaration, 0});
      }
    }
  } else if (call.kind == Call::Kind::hosted && place.variable() == nullptr) {
    const auto* runner = cast<CallExpr>(call.site);
    places = of(runner->getArg(host_function_position(runner->getDirectCallee(), program_).value_or(0)), call.caller);
  } else if (call.kind == Call::Kind::callback && !call.callee->isDefaulted()) {
    places = passed_to_callback(place, call);
  }
  return places;
}

PlaceSet Places::passed_by_adaptor(const Expr* adaptor, const ParmVarDecl* parameter, const Call& call) {
  const llvm::SmallVector<QualType, 4> kept = kept_types(adaptor->getType());
  // A pointer to a method takes its object first. Any other function is its own object.
  const unsigned first = kept.front()->isMemberPointerType() ? 1 : 0;
  const unsigned index = first + (parameter != nullptr ? parameter->getFunctionScopeIndex() + 1 : 0);
  const std::optional<unsigned> given = index < kept.size() ? placeholder_position(kept[index]) : index - kept.size();
  if (!given) return index > 0 && is_view(kept[index]) ? held_by(adaptor, call.caller) : PlaceSet();
  const llvm::ArrayRef<const Expr*> arguments = Operands(call.site).arguments;
  return *given < arguments.size() ? elements_of(arguments[*given], call.caller) : PlaceSet();
}

PlaceSet Places::passed_to_callback(Place place, const Call& call) {
  const llvm::ArrayRef<const Expr*> arguments = Operands(call.site).arguments;
  const auto* parameter = cast_or_null<ParmVarDecl>(place.variable());
  const Expr* adaptor = Operands(call.site).object;
  if (adaptor != nullptr && is_function_adaptor(adaptor->IgnoreParenImpCasts()->getType()))
    return passed_by_adaptor(adaptor->IgnoreParenImpCasts(), parameter, call);
  const auto* site = dyn_cast_or_null<CallExpr>(call.site);
  if (site != nullptr && site->getDirectCallee() != nullptr && library_name(site->getDirectCallee()) == "invoke" &&
      arguments.front()->getType()->isMemberFunctionPointerType()) {
    const unsigned index = parameter != nullptr ? parameter->getFunctionScopeIndex() + 2 : 1;
    return index < arguments.size() ? elements_of(arguments[index], call.caller) : PlaceSet();
  }
  if (parameter == nullptr) {
    // An algorithm calls its own copy of a function object.
    const auto is_called = [&](const Expr* argument) {
      return call.callee->getOverloadedOperator() == OO_Call &&
             argument->getType()->getAsCXXRecordDecl() == call.callee->getParent();
    };
    const auto* object = llvm::find_if(arguments, is_called);
    if (object == arguments.end()) return {};
    const FunctionDecl* runner = site != nullptr ? site->getDirectCallee() : nullptr;
    if (runner != nullptr && llvm::is_contained({"invoke", "apply"}, library_name(runner))) {
      return of(*object, call.caller);
    }
    store({{*object, 0}}, held_by(*object, call.caller));
    return {{*object, 0}};
  }
  const unsigned index = parameter->getFunctionScopeIndex();
  if (isa<CXXInheritedCtorInitExpr>(call.site)) return pointees({{call.caller->getParamDecl(index), 0}});
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(call.callee)) {
    // `emplace` and its like forward their last arguments.
    const std::size_t count = constructor->getNumParams();
    const std::size_t position = index + (arguments.size() > count ? arguments.size() - count : 0);
    if (position >= arguments.size()) return {};
    const Expr* argument = arguments[position];
    const QualType type = parameter->getType();
    if (!is_same_or_derived(argument->getType(), type.getNonReferenceType(), program_.context())) return {};
    return type->isReferenceType() ? of(argument, call.caller) : held_by(argument, call.caller);
  }
  const Expr* source = site != nullptr ? handed_to_callback(site, index) : nullptr;
  return source != nullptr ? elements_of(source, call.caller) : PlaceSet();
}

PlaceSet Places::held_by_constructed(const Stmt* site, const FunctionDecl* function) {
  PlaceSet places;
  for (const Call* call : program_.call_graph().calls_at(function, site)) {
    const bool constructs = call->kind == Call::Kind::callback && isa<CXXConstructorDecl>(call->callee);
    if (constructs && program_.origin(call->callee) == Origin::user) add(places, of_result(*call));
  }
  return places;
}

}  // namespace graphlift
