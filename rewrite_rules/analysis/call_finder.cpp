#include "analysis/call_finder.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

#include "analysis/function_targets.h"
#include "analysis/library/library_calls.h"
#include "analysis/memberwise.h"
#include "analysis/operands.h"
#include "analysis/types.h"
#include "analysis/walk.h"

namespace graphlift {
namespace {

using namespace clang;

const FunctionDecl* function_named_by(const Stmt* node) {
  const auto* name = dyn_cast<DeclRefExpr>(node);
  return name != nullptr ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr;
}

/// Lists the calls that the text spells, before virtual calls, pointers and libraries are followed.
class NamedCalls {
 public:
  explicit NamedCalls(const FunctionDecl* caller) : caller_(caller) {}

  static std::vector<Call> in(const FunctionDecl* function) {
    NamedCalls found(function);
    walk(function, [&](const Stmt* node, SourceLocation at) { found.visit(node, at); });
    if (const auto* destructor = dyn_cast<CXXDestructorDecl>(function)) found.destroy_parts(destructor->getParent());
    return std::move(found.calls);
  }

  /// Those that fill the static members which the function names, as `std::visit` does its table of functions.
  static std::vector<Call> in_tables_of(const FunctionDecl* function) {
    NamedCalls found(function);
    const auto variable_in = [](const Stmt* node) {
      const auto* name = dyn_cast_or_null<DeclRefExpr>(node);
      return name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    };
    walk(function, [&](const Stmt* node, SourceLocation /*at*/) {
      const VarDecl* table = variable_in(node);
      if (table != nullptr && table->isConstexpr() && table->getType()->isReferenceType() && table->hasInit()) {
        table = variable_in(table->getInit()->IgnoreParenImpCasts());
      }
      if (table == nullptr || !table->isStaticDataMember() || !table->getType()->isRecordType()) return;
      walk(table->getAnyInitializer(), function->getASTContext(),
           [&](const Stmt* part, SourceLocation at) { found.visit(part, at); });
    });
    return std::move(found.calls);
  }

  void visit(const Stmt* node, SourceLocation at) {
    if (const auto* call = dyn_cast<CallExpr>(node)) {
      visit_call(call, at);
    } else if (const auto* construction = dyn_cast<CXXConstructExpr>(node)) {
      add(Call::Kind::written, construction->getConstructor(), node, at);
    } else if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(node)) {
      add(Call::Kind::callback, inherited->getConstructor(), node, at);
    } else if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(node)) {
      destroy(temporary->getType(), node, at);
    } else if (const auto* deletion = dyn_cast<CXXDeleteExpr>(node)) {
      destroy(deletion->getDestroyedType(), node, at);
    } else if (const auto* declarations = dyn_cast<DeclStmt>(node)) {
      for (const Decl* declaration : declarations->decls()) {
        const auto* variable = dyn_cast<VarDecl>(declaration);
        if (variable && variable->hasLocalStorage()) destroy(variable->getType(), node, variable->getLocation());
      }
    } else if (const auto* lambda = dyn_cast<LambdaExpr>(node)) {
      add_lambda(Call::Kind::lambda, lambda->getLambdaClass(), node, at);
    } else if (const FunctionDecl* named = function_named_by(node); named && !accounted_for_.contains(node)) {
      add(Call::Kind::callback, named, node, at);
    }
  }

  std::vector<Call> calls;

 private:
  void add(Call::Kind kind, const FunctionDecl* callee, const Stmt* site, SourceLocation at) {
    calls.push_back({kind, caller_, callee != nullptr ? representative(callee) : nullptr, site, at});
  }

  void visit_call(const CallExpr* call, SourceLocation at) {
    if (isa<CXXPseudoDestructorExpr>(call->getCallee()->IgnoreParens())) return;
    accounted_for_.insert(call->getCallee()->IgnoreParenImpCasts());
    // A function that is passed on belongs to this call, whose other arguments it may be given.
    for (const Expr* argument : call->arguments()) {
      const Expr* name = argument->IgnoreParenImpCasts();
      if (const auto* address = dyn_cast<UnaryOperator>(name); address && name->getType()->isFunctionPointerType()) {
        name = address->getSubExpr()->IgnoreParenImpCasts();
      }
      if (const FunctionDecl* passed = function_named_by(name)) {
        add(Call::Kind::callback, passed, call, at);
        accounted_for_.insert(name);
      }
    }
    const auto* conversion = dyn_cast_or_null<CXXConversionDecl>(call->getDirectCallee());
    if (conversion != nullptr && conversion->getParent()->isLambda()) {
      add_lambda(Call::Kind::callback, conversion->getParent(), call, at);
    } else {
      add(Call::Kind::written, call->getDirectCallee(), call, at);
    }
  }

  void add_lambda(Call::Kind kind, const CXXRecordDecl* closure, const Stmt* site, SourceLocation at) {
    const FunctionTemplateDecl* generic = closure->getDependentLambdaCallOperator();
    if (generic == nullptr) {
      add(kind, closure->getLambdaCallOperator(), site, at);
      return;
    }
    for (const FunctionDecl* instance : generic->specializations()) {
      if (instance->hasBody()) add(kind, instance, site, at);
    }
  }

  void destroy(QualType type, const Stmt* site, SourceLocation at) {
    const CXXRecordDecl* record = type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (record == nullptr || !record->hasDefinition() || record->hasTrivialDestructor()) return;
    if (const CXXDestructorDecl* destructor = record->getDestructor())
      add(Call::Kind::destructor, destructor, site, at);
  }

  void destroy_parts(const CXXRecordDecl* record) {
    if (record->isUnion()) return;
    for (const FieldDecl* field : record->fields()) destroy(field->getType(), nullptr, field->getLocation());
    for (const CXXBaseSpecifier& base : record->bases()) destroy(base.getType(), nullptr, base.getBeginLoc());
  }

  const FunctionDecl* caller_;
  llvm::DenseSet<const Stmt*> accounted_for_;
};

/// Counts of references and handlers of failure, which libraries use inside pure functions too, are left out.
bool reaches_outside(const FunctionDecl* library_function, const Program& program) {
  const Behaviour behaviour = behaviour_of(library_function, program);
  // Another library's function that a template finds for its types. The standard library's own calls of C are known.
  if (behaviour == Behaviour::unknown && !library_function->isExternC() && !library_function->isImplicit() &&
      !library_function->isReservedGlobalPlacementOperator() && program.in_other_library(library_function)) {
    return true;
  }
  return behaviour == Behaviour::input_output || behaviour == Behaviour::clock || behaviour == Behaviour::random;
}

/// The object of a call that dispatches on its dynamic type, or null.
const Expr* dispatched_object(const Call& call) {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
  if (method == nullptr || !method->isVirtual() || call.site == nullptr) return nullptr;
  if (const auto* deletion = dyn_cast<CXXDeleteExpr>(call.site)) return deletion->getArgument();
  if (call.kind != Call::Kind::written) return nullptr;
  if (const auto* overloaded = dyn_cast<CXXOperatorCallExpr>(call.site)) return overloaded->getArg(0);
  const auto* member = dyn_cast<MemberExpr>(cast<CallExpr>(call.site)->getCallee()->IgnoreParens());
  return member != nullptr && !member->hasQualifier() ? member->getBase() : nullptr;
}

/// The type of the pointer to a method that `std::invoke`, or what `std::bind` or its like has made, calls. Else null.
QualType invoked_method(const CallExpr* call) {
  const Operands operands(call);
  const QualType object = operands.object != nullptr ? operands.object->IgnoreParenImpCasts()->getType() : QualType();
  QualType function;
  if (!object.isNull() && is_function_adaptor(object) && call->getDirectCallee()->getOverloadedOperator() == OO_Call)
    function = kept_types(object).front();
  if (call->getDirectCallee()->isInStdNamespace() && call->getDirectCallee()->getNameAsString() == "invoke")
    function = operands.arguments.front()->getType();
  return !function.isNull() && function->isMemberFunctionPointerType() ? function : QualType();
}

llvm::DenseSet<const CXXRecordDecl*> find_host_function_types(const Program& program) {
  llvm::DenseSet<const CXXRecordDecl*> types;
  ASTContext& context = program.context();
  const auto* api = context.getTranslationUnitDecl()->lookup(&context.Idents.get("graph")).find_first<NamespaceDecl>();
  if (api == nullptr) return types;
  for (const char* name : {"host_call", "host_value", "trace_time"}) {
    for (const NamedDecl* found : api->lookup(&context.Idents.get(name))) {
      const auto* runner = dyn_cast<FunctionTemplateDecl>(found);
      if (runner == nullptr || !program.in_graph_api(runner)) continue;
      for (const FunctionDecl* instance : runner->specializations()) {
        const unsigned position = host_function_position(instance, program).value_or(0);
        types.insert(instance->getParamDecl(position)->getType().getNonReferenceType()->getAsCXXRecordDecl());
      }
    }
  }
  return types;
}

}  // namespace

CallFinder::CallFinder(const Program& program)
    : program_(program), host_function_types_(find_host_function_types(program)) {
  for (const DeclaratorDecl* declaration : program.declarations()) {
    const auto* method = dyn_cast<CXXMethodDecl>(declaration);
    if (method == nullptr) continue;
    for (const CXXMethodDecl* base : method->overridden_methods()) overriders_[representative(base)].push_back(method);
  }
}

std::vector<Call> CallFinder::calls_in(const FunctionDecl* function) {
  std::vector<Call> calls;
  for (const Call& named : NamedCalls::in(function)) {
    // Such a lambda is graph code only if graph code also calls it.
    if (named.kind == Call::Kind::lambda &&
        host_function_types_.contains(cast<CXXMethodDecl>(named.callee)->getParent())) {
      continue;
    }
    const auto* written = dyn_cast_or_null<CallExpr>(named.site);
    const FunctionDecl* runner = written != nullptr ? written->getDirectCallee() : nullptr;
    const auto add = [&](Call::Kind kind, const FunctionDecl* callee) {
      if (kind == Call::Kind::callback && host_function_position(runner, program_)) {
        if (runner->getName() == "trace_time" || program_.origin(callee) != Origin::user) return;
        kind = Call::Kind::hosted;
      }
      calls.push_back({kind, function, callee, named.site, named.at});
    };
    for (const FunctionDecl* callback : indirect_callbacks(named)) add(Call::Kind::callback, callback);
    for (const FunctionDecl* target : targets_of(named)) {
      add(named.kind, target);
      if (target == nullptr || program_.origin(target) == Origin::user) continue;
      for (const FunctionDecl* callback : callbacks_of(target)) add(Call::Kind::callback, callback);
    }
  }
  return calls;
}

CallFinder::Functions CallFinder::targets_of(const Call& call) {
  Functions targets;
  if (call.callee == nullptr) {
    const Expr* pointer = cast<CallExpr>(call.site)->getCallee();
    targets =
        targets_of_pointer(pointer->hasPlaceholderType() ? Expr::findBoundMemberType(pointer) : pointer->getType());
  } else if (const Expr* object = dispatched_object(call)) {
    const auto* method = cast<CXXMethodDecl>(call.callee);
    if (const CXXMethodDecl* only = method->getDevirtualizedMethod(object, /*IsAppleKext=*/false)) {
      targets.insert(representative(only));
    } else {
      if (!method->isPureVirtual()) targets.insert(method);
      add_overriders(method, object->getBestDynamicClassType(), targets);
    }
  }
  if (targets.empty()) targets.insert(call.callee);
  return targets;
}

void CallFinder::add_overriders(const CXXMethodDecl* method, const CXXRecordDecl* object, Functions& targets) const {
  const auto found = overriders_.find(method);
  if (found == overriders_.end()) return;
  for (const CXXMethodDecl* overrider : found->second) {
    const bool possible = object == nullptr || overrider->getParent()->isDerivedFrom(object);
    if (possible && !overrider->isPureVirtual() && !targets.insert(overrider)) continue;
    add_overriders(overrider, object, targets);
  }
}

CallFinder::Functions CallFinder::indirect_callbacks(const Call& call) {
  Functions callbacks;
  if (const QualType wrapper = called_wrapper(call); !wrapper.isNull()) {
    for (const FunctionTarget* target : program_.function_targets().followed(wrapper))
      callbacks.set_union(target->callees);
  }
  const auto* site = dyn_cast_or_null<CallExpr>(call.site);
  if (call.kind != Call::Kind::written || site == nullptr || call.callee == nullptr) return callbacks;
  if (const QualType method = site->getDirectCallee() != nullptr ? invoked_method(site) : QualType();
      !method.isNull()) {
    const auto is_no_method = [](const FunctionDecl* each) {
      return !each->isCXXInstanceMember() || isLambdaCallOperator(each);
    };
    Functions methods = targets_of_pointer(method->getPointeeType());
    methods.remove_if(is_no_method);
    return methods;
  }
  if (!is_transform(call.callee)) return callbacks;
  for (const Expr* argument : site->arguments()) {
    const Expr* function = argument->IgnoreParenImpCasts();
    const QualType type = function->getType();
    if (type->isFunctionPointerType() && !isa<UnaryOperator, CastExpr>(function))
      callbacks.set_union(targets_of_pointer(type));
    if (type->isFunctionType() && function_named_by(function) == nullptr)
      callbacks.set_union(targets_of_pointer(program_.context().getPointerType(type)));
  }
  return callbacks;
}

CallFinder::Functions CallFinder::targets_of_pointer(QualType type, bool with_graph_functions) {
  const ASTContext& context = program_.context();
  if (!address_taken_) {
    NamedCalls all(nullptr);
    const auto visit = [&](const Stmt* node, SourceLocation at) { all.visit(node, at); };
    for (const DeclaratorDecl* declaration : program_.declarations()) {
      if (const auto* function = dyn_cast<FunctionDecl>(declaration)) walk(function, visit);
      if (const auto* variable = dyn_cast<VarDecl>(declaration)) walk(variable->getInit(), context, visit);
    }
    address_taken_.emplace();
    for (const Call& call : all.calls) {
      if (call.kind == Call::Kind::callback) address_taken_->insert(call.callee);
    }
  }
  Functions candidates = *address_taken_;
  for (const DeclaratorDecl* declaration : program_.declarations()) {
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    if (with_graph_functions && function != nullptr && !isa<CXXMethodDecl>(function) && is_graph_function(function))
      candidates.insert(function);
  }
  if (!type.isNull() && type->isPointerType()) {
    type = type->getPointeeType();
    candidates.remove_if(
        [](const FunctionDecl* each) { return each->isCXXInstanceMember() && !isLambdaCallOperator(each); });
  }
  const auto* wanted = type.isNull() ? nullptr : type->getAs<FunctionProtoType>();
  const auto same = [&](QualType a, QualType b) { return context.hasSameType(a, b); };
  Functions targets;
  for (const FunctionDecl* candidate : candidates) {
    const auto* offered = candidate->getType()->getAs<FunctionProtoType>();
    if (wanted != nullptr && offered != nullptr && same(wanted->getReturnType(), offered->getReturnType()) &&
        std::ranges::equal(wanted->param_types(), offered->param_types(), same)) {
      targets.insert(candidate);
    }
  }
  return targets;
}

CallFinder::Functions CallFinder::operations_behind(const FunctionDecl* callee) {
  Functions operations, generated;
  generated.insert(representative(callee));
  for (std::size_t next = 0; next < generated.size(); ++next) {
    for (const FunctionDecl* each : callbacks_of(generated[next])) {
      const Origin origin = program_.origin(each);
      if (origin != Origin::user && origin != Origin::opaque) continue;
      if (is_memberwise(program_, each)) continue;
      const auto* body = dyn_cast_or_null<CompoundStmt>(each->getBody());
      const bool is_generated = (each->isDefaulted() || each->isImplicit()) &&
                                !llvm::is_contained({OO_EqualEqual, OO_Spaceship}, each->getOverloadedOperator());
      const bool does_nothing = isa<CXXDestructorDecl>(each) && body != nullptr && body->body_empty();
      (is_generated || does_nothing ? generated : operations).insert(each);
    }
  }
  return operations;
}

const CallFinder::Functions& CallFinder::callbacks_of(const FunctionDecl* library_function) {
  const auto [entry, is_new] = callbacks_.try_emplace(library_function);
  Functions& callbacks = entry->second;
  Functions reached;
  if (is_new) reached.insert(library_function);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const FunctionDecl* callee : named_by(reached[next])) {
      if (callee->isReplaceableGlobalAllocationFunction()) continue;
      const Origin origin = program_.origin(callee);
      const bool matters = origin == Origin::user || origin == Origin::opaque || reaches_outside(callee, program_) ||
                           makes_variable(callee, program_);
      (matters ? callbacks : reached).insert(callee);
    }
  }
  return callbacks;
}

const CallFinder::Functions& CallFinder::named_by(const FunctionDecl* library_function) {
  const auto [entry, is_new] = named_.try_emplace(library_function);
  // Only what was instantiated or generated for this program can name the user's functions.
  const bool is_generated =
      library_function->isDefaulted() || library_function->isImplicit() || isa<CXXDestructorDecl>(library_function);
  // Those of Eigen's functions that graph code may call work on plain numbers.
  if (is_new && !in_eigen(library_function) && (library_function->isTemplateInstantiation() || is_generated)) {
    std::vector<Call> calls = NamedCalls::in(library_function);
    llvm::append_range(calls, NamedCalls::in_tables_of(library_function));
    for (const Call& call : calls) {
      // A generic lambda has a body for each of its callers, and only those that this function calls matter.
      if (call.callee != nullptr && call.kind != Call::Kind::lambda) entry->second.set_union(targets_of(call));
    }
  }
  return entry->second;
}

}  // namespace graphlift
