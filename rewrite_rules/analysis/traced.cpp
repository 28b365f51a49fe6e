#include "analysis/traced.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/SetVector.h>

#include "analysis/operands.h"
#include "analysis/types.h"
#include "analysis/walk.h"
#include "analysis/writes.h"

namespace graphlift {
namespace {

using namespace clang;

std::vector<const FunctionDecl*> instances_of_trace(const Program& program) {
  ASTContext& context = program.context();
  const DeclContext* scope = context.getTranslationUnitDecl();
  for (const char* name : {"graph", "values"}) {
    if (scope != nullptr) scope = scope->lookup(&context.Idents.get(name)).find_first<NamespaceDecl>();
  }
  const auto* trace =
      scope != nullptr ? scope->lookup(&context.Idents.get("trace")).find_first<FunctionTemplateDecl>() : nullptr;
  if (trace == nullptr || !program.in_graph_api(trace)) return {};
  std::vector<const FunctionDecl*> instances;
  llvm::copy_if(trace->specializations(), std::back_inserter(instances),
                [](const FunctionDecl* instance) { return instance->isReferenced(); });
  return instances;
}

/// What a pointer, a `std::function` or the result of `std::bind` or `std::ref` is made from. Else null.
const Expr* wrapped_function(const Expr* e) {
  if (!e->getType()->isFunctionPointerType() && !e->getType()->isFunctionType() && standard_class(e->getType()).empty())
    return nullptr;
  if (const auto* name = dyn_cast<DeclRefExpr>(e)) {
    const auto* variable = dyn_cast<VarDecl>(name->getDecl());
    return variable != nullptr && !isa<ParmVarDecl>(variable) ? variable->getAnyInitializer() : nullptr;
  }
  if (const auto* conversion = dyn_cast<CastExpr>(e)) return conversion->getSubExpr();
  if (const auto* made = dyn_cast<CXXConstructExpr>(e)) return made->getNumArgs() > 0 ? made->getArg(0) : nullptr;
  const auto* call = dyn_cast<CallExpr>(e);
  const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee != nullptr && callee->isInStdNamespace() && call->getNumArgs() > 0 ? call->getArg(0) : nullptr;
}

const Expr* origin_of(const Expr* argument) {
  llvm::DenseSet<const Expr*> seen;
  for (const Expr* inner = argument; inner != nullptr && seen.insert(inner).second;
       inner = wrapped_function(argument)) {
    argument = inner->IgnoreUnlessSpelledInSource();
  }
  return argument;
}

/// The function of `f` or `&f`, or the `operator()` of a class that has only one.
const FunctionDecl* named_function(const Expr* argument, ASTContext& context) {
  if (const CXXRecordDecl* record = argument->getType()->getAsCXXRecordDecl()) {
    const auto operators = record->lookup(context.DeclarationNames.getCXXOperatorName(OO_Call));
    return operators.isSingleResult() ? operators.front()->getAsFunction() : nullptr;
  }
  if (const auto* address = dyn_cast<UnaryOperator>(argument);
      address != nullptr && address->getOpcode() == UO_AddrOf) {
    argument = address->getSubExpr()->IgnoreParens();
  }
  const auto* name = dyn_cast<DeclRefExpr>(argument);
  return name != nullptr ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr;
}

bool annotate(const Program& program, const FunctionDecl* function) {
  if (function == nullptr || is_graph_function(function) || program.origin(function) != Origin::user) return false;
  // One text serves all the instantiations of a template.
  if (const FunctionDecl* pattern = function->getTemplateInstantiationPattern()) function = pattern;
  const_cast<FunctionDecl*>(function)->addAttr(
      AnnotateAttr::CreateImplicit(program.context(), kFunctionAttribute, nullptr, 0));
  return true;
}

}  // namespace

bool annotate_traced_functions(const Program& program) {
  const std::vector<const FunctionDecl*> instances = instances_of_trace(program);
  if (instances.empty()) return false;
  std::vector<const FunctionDecl*> functions;
  std::vector<const CallExpr*> calls;
  const auto visit = [&](const Stmt* node, SourceLocation /*at*/) {
    if (const auto* lambda = dyn_cast<LambdaExpr>(node)) {
      const FunctionTemplateDecl* generic = lambda->getDependentCallOperator();
      if (generic == nullptr) return functions.push_back(lambda->getCallOperator());
      llvm::append_range(functions, generic->specializations());
    }
    if (const auto* call = dyn_cast<CallExpr>(node); call != nullptr && call->getDirectCallee() != nullptr)
      calls.push_back(call);
  };
  for (const DeclaratorDecl* declaration : program.declarations()) {
    if (const auto* function = dyn_cast<FunctionDecl>(declaration)) {
      functions.push_back(function);
    } else if (const Expr* initialiser = cast<VarDecl>(declaration)->getInit()) {
      walk(initialiser, program.context(), visit);
    }
  }
  while (!functions.empty()) {
    const FunctionDecl* function = functions.back();
    functions.pop_back();
    if (function->hasBody()) walk(function, visit);
  }
  // A parameter that is traced stands for what each caller passes.
  llvm::SetVector<const ParmVarDecl*> traced;
  for (const FunctionDecl* instance : instances) traced.insert(instance->getParamDecl(0));
  bool found = false;
  for (std::size_t i = 0; i < traced.size(); ++i) {
    const ParmVarDecl* parameter = traced[i];
    for (const CallExpr* call : calls) {
      const llvm::ArrayRef<const Expr*> arguments = Operands(call).arguments;
      if (!declaresSameEntity(call->getDirectCallee(), cast<Decl>(parameter->getDeclContext())) ||
          parameter->getFunctionScopeIndex() >= arguments.size()) {
        continue;
      }
      const Expr* source = origin_of(arguments[parameter->getFunctionScopeIndex()]);
      found |= annotate(program, named_function(source, program.context()));
      if (const auto* outer = dyn_cast_or_null<ParmVarDecl>(name_in(source))) traced.insert(outer);
    }
  }
  return found;
}

std::vector<QualType> traced_argument_types(const Program& program) {
  std::vector<QualType> types;
  for (const FunctionDecl* instance : instances_of_trace(program)) {
    for (const ParmVarDecl* parameter : instance->parameters().drop_front()) {
      types.push_back(parameter->getType().getNonReferenceType());
    }
  }
  return types;
}

}  // namespace graphlift
