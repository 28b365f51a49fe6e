#include "analysis/function_targets.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/TypeOrdering.h>

#include "analysis/call_graph.h"
#include "analysis/library/library_calls.h"
#include "analysis/types.h"

namespace graphlift {
namespace {

using namespace clang;

QualType first_template_argument(QualType type) {
  return cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())->getTemplateArgs()[0].getAsType();
}

std::vector<const FunctionTarget*> select(const FunctionTargets& targets, QualType wrapper, bool is_followed) {
  std::vector<const FunctionTarget*> found;
  for (const FunctionTarget& target : targets.all) {
    if (target.wrapper == wrapper && target.obstacle.empty() == is_followed) found.push_back(&target);
  }
  return found;
}

/// Its constructors from a callable that the program uses. An assignment goes through one too.
std::vector<const FunctionDecl*> converting_constructors(QualType wrapper) {
  std::vector<const FunctionDecl*> found;
  for (const Decl* member : wrapper->getAsCXXRecordDecl()->decls()) {
    const auto* generic = dyn_cast<FunctionTemplateDecl>(member);
    if (generic == nullptr || !isa<CXXConstructorDecl>(generic->getTemplatedDecl())) continue;
    for (const FunctionDecl* each : generic->specializations()) {
      if (each->isUsed() && each->getNumParams() == 1) found.push_back(each);
    }
  }
  return found;
}

/// Whether another source file can make a target of it, which a call in this one may then be given.
bool is_offered(const Program& program, const FunctionDecl* function, QualType wrapper) {
  const ASTContext& context = program.context();
  const FunctionProtoType* wanted = signature_of_wrapper(wrapper);
  const auto* offered = function->getType()->getAs<FunctionProtoType>();
  const auto same = [&](QualType a, QualType b) { return context.hasSameType(a, b); };
  const bool is_shared =
      is_graph_function(function) || !program.sources().isInMainFile(function->getCanonicalDecl()->getLocation());
  return offered != nullptr && same(wanted->getReturnType(), offered->getReturnType()) &&
         std::ranges::equal(wanted->param_types(), offered->param_types(), same) && is_shared &&
         function->isExternallyVisible() && function->getAccess() != AS_private &&
         function->getAccess() != AS_protected && !function->isDeleted() && program.has_twin(function);
}

class TargetFinder {
 public:
  TargetFinder(const Program& program, QualType wrapper) : program_(program), wrapper_(wrapper) {}

  void add(QualType stored, llvm::ArrayRef<const FunctionDecl*> operations) {
    stored = program_.context()
                 .getAdjustedParameterType(stored.getNonReferenceType())
                 .getCanonicalType()
                 .getUnqualifiedType();
    if (!seen_.insert(stored).second) return;
    FunctionTarget target{.wrapper = wrapper_, .stored = stored};
    // Those of its copies are no part of a call.
    llvm::copy_if(operations, std::back_inserter(target.callees), [](const FunctionDecl* each) {
      const auto* constructor = dyn_cast<CXXConstructorDecl>(each);
      return !isa<CXXDestructorDecl>(each) && (constructor == nullptr || !constructor->isCopyOrMoveConstructor());
    });
    if (stored->isFunctionPointerType()) return add_pointers(target);
    const bool is_wrapped = standard_class(stored) == "reference_wrapper";
    const CXXRecordDecl* record = (is_wrapped ? first_template_argument(stored) : stored)->getAsCXXRecordDecl();
    if (record == nullptr || is_in_graph_code(record)) return;
    if (!program_.in_user_code(record) && (is_wrapped || !record->isEmpty() || !in_standard_library(record))) return;
    target.at = record->getLocation();
    keep(std::move(target));
  }

  void add_offered(const FunctionDecl* function) {
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    if (method != nullptr && (method->getParent()->isLambda() || method->getParent()->isLocalClass() != nullptr))
      return;
    if (function->isCXXInstanceMember()) {
      if (function->getOverloadedOperator() == OO_Call && !method->getParent()->isAbstract())
        add(type_of(method->getParent()), function);
      return;
    }
    // A friend that is defined in its class has no name to take the address of.
    if (function->getCanonicalDecl()->getFriendObjectKind() != Decl::FOK_None || function->isOverloadedOperator())
      return;
    const QualType pointer = program_.context().getPointerType(function->getType()).getCanonicalType();
    const auto is_same = [&](const FunctionTarget& each) {
      return each.function == function && each.stored == pointer;
    };
    if (llvm::none_of(found, is_same)) keep({wrapper_, pointer, function, {function}, function->getLocation()});
  }

  std::vector<FunctionTarget> found;

 private:
  /// A twin makes such a closure in its own way.
  bool is_in_graph_code(const CXXRecordDecl* record) const {
    const auto* outer = dyn_cast_or_null<FunctionDecl>(record->getParentFunctionOrMethod());
    return outer != nullptr && program_.call_graph().functions().contains(representative(outer));
  }

  void add_pointers(const FunctionTarget& pointer) {
    for (const FunctionDecl* function : program_.call_graph().targets_of_pointer(pointer.stored)) {
      const auto* method = dyn_cast<CXXMethodDecl>(function);
      if (method != nullptr &&
          (isLambdaCallOperator(method) ? is_in_graph_code(method->getParent())
                                        : !method->isStatic() || method->isLambdaStaticInvoker())) {
        continue;
      }
      FunctionTarget target = pointer;
      target.function = function;
      target.callees.push_back(function);
      target.at = function->getLocation();
      keep(std::move(target));
    }
  }

  void keep(FunctionTarget target) {
    for (const FunctionDecl* callee : target.callees) {
      if (program_.has_twin(callee) || behaviour_of(callee, program_) == Behaviour::pure) continue;
      target.obstacle = "the body of " + describe(callee) + " cannot be seen";
    }
    found.push_back(std::move(target));
  }

  const Program& program_;
  QualType wrapper_;
  llvm::DenseSet<QualType> seen_;
};

}  // namespace

std::vector<const FunctionTarget*> FunctionTargets::followed(QualType wrapper) const {
  return select(*this, wrapper.getCanonicalType().getUnqualifiedType(), true);
}

std::vector<const FunctionTarget*> FunctionTargets::left_out(QualType wrapper) const {
  return select(*this, wrapper.getCanonicalType().getUnqualifiedType(), false);
}

QualType called_wrapper(const Call& call) {
  const auto* site = dyn_cast_or_null<CallExpr>(call.site);
  if (call.kind != Call::Kind::written || site == nullptr || call.callee == nullptr) return {};
  const auto is_wrapper = [](QualType type) { return standard_class(type) == "function"; };
  if (const auto* method = dyn_cast<CXXMethodDecl>(call.callee);
      method != nullptr && is_wrapper(type_of(method->getParent()))) {
    return method->getOverloadedOperator() == OO_Call ? type_of(method->getParent()).getCanonicalType() : QualType();
  }
  // An algorithm or a transform takes one among other arguments.
  const bool may_call = site->getNumArgs() > 1 && call.callee->getOverloadedOperator() != OO_EqualEqual &&
                        (in_standard_library(call.callee) ? !isa<CXXMemberCallExpr>(site) : is_transform(call.callee));
  for (const Expr* argument : site->arguments()) {
    if (may_call && is_wrapper(argument->getType())) return argument->getType().getCanonicalType().getUnqualifiedType();
  }
  return {};
}

bool is_transform(const FunctionDecl* callee) {
  return llvm::is_contained(
      {"graph::grad", "graph::value_and_grad", "graph::jvp", "graph::vjp", "graph::jacobian", "graph::hessian",
       "graph::vmap", "graph::map_tensors", "graph::custom_gradient", "graph::checkpoint"},
      callee->getQualifiedNameAsString());
}

const FunctionProtoType* signature_of_wrapper(QualType wrapper) {
  return first_template_argument(wrapper)->castAs<FunctionProtoType>();
}

std::vector<FunctionTarget> find_function_targets(const Program& program, QualType wrapper) {
  TargetFinder finder(program, wrapper);
  for (const FunctionDecl* constructor : converting_constructors(wrapper)) {
    finder.add(constructor->getParamDecl(0)->getType(), program.call_graph().operations_behind(constructor));
  }
  finder.add(first_template_argument(wrapper), {});
  for (const DeclaratorDecl* declaration : program.declarations()) {
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    if (function != nullptr && is_offered(program, function, wrapper)) finder.add_offered(function);
  }
  return std::move(finder.found);
}

}  // namespace graphlift
