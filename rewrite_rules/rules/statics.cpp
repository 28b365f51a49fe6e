#include "rules/statics.h"

#include <llvm/Support/xxhash.h>

#include "analysis/call_graph.h"
#include "analysis/walk.h"
#include "rules/functions.h"
#include "rules/instances.h"
#include "rules/names.h"
#include "rules/tracking.h"
#include "rules/types.h"
#include "rules/variables.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_unchanging(const Twin& twin, const VarDecl* variable);

/// Whether the initialiser reads nothing that can change, and runs none of the user's code.
bool is_independent(const Twin& twin, const VarDecl* variable) {
  bool independent = true;
  walk(variable->getInit(), twin.context, [&](const Stmt* node, SourceLocation /*at*/) {
    const auto* name = dyn_cast<DeclRefExpr>(node);
    const auto* call = dyn_cast<CallExpr>(node);
    const auto* made = dyn_cast<CXXConstructExpr>(node);
    if (const auto* read = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr) {
      const bool is_tag = !twin.program.in_user_code(read) && read->getType().isConstQualified();
      independent &=
          is_tag || is_constant(twin, read) || (read != variable && read->isStaticLocal() && is_unchanging(twin, read));
    } else if (call != nullptr) {
      independent &= call->getDirectCallee() != nullptr && !call->getType()->isVoidType() &&
                     !twin.program.in_user_code(call->getDirectCallee());
    } else if (made != nullptr) {
      independent &= !twin.program.in_user_code(made->getConstructor()) || made->getConstructor()->isTrivial();
    }
    independent &= !isa<LambdaExpr, CXXThisExpr>(node) && (name == nullptr || !isa<BindingDecl>(name->getDecl()));
  });
  return independent;
}

bool is_unchanging(const Twin& twin, const VarDecl* variable) {
  if (is_constant(twin, variable)) return true;
  const auto can_change = [&](QualType part) {
    const CXXRecordDecl* record = part->getAsCXXRecordDecl();
    return is_handle(twin.program, part) ||
           (record != nullptr && record->hasDefinition() && record->hasMutableFields());
  };
  return variable->getType().isConstant(twin.context) && !any_part(twin.program, variable->getType(), can_change) &&
         is_independent(twin, variable);
}

const FunctionDecl* outermost(const FunctionDecl* function) {
  const auto* outer = dyn_cast_or_null<FunctionDecl>(function->getParentFunctionOrMethod());
  return outer != nullptr ? outermost(outer) : function;
}

/// The same in every source file that includes the function.
std::uint64_t place_of(const Twin& twin, const VarDecl* variable) {
  const unsigned offset = twin.program.sources().getFileOffset(variable->getLocation());
  return llvm::xxh3_64bits(cat(display_name(twin.current), ' ', variable->getName(), ' ', offset));
}

}  // namespace

std::optional<std::string> static_local(Twin& twin, const DeclStmt* s, const VarDecl* variable) {
  if (is_unchanging(twin, variable)) return std::nullopt;
  const bool needs_no_run = !variable->hasInit() || variable->hasConstantInitialization();
  if (needs_no_run && twin.unit.host_code.is_unread(twin.function, variable)) return "";

  const std::string name = variable->getName().str();
  const auto refuse = [&](Refusal refusal) {
    return twin.refuse(variable->getLocation(), refusal, quoted_name(variable)).text;
  };
  twin.locals.insert(variable);
  const QualType type = variable->getType();

  if (variable->getTLSKind() != VarDecl::TLS_None) return refuse(Refusal::thread_local_static);
  if (type->isReferenceType() || type->isArrayType() || name.empty() || !s->isSingleDecl()) {
    return refuse(Refusal::odd_static);
  }

  // Source files that do not reach an inline helper would keep the static that this one moves.
  const FunctionDecl* outer = outermost(twin.current);
  const SourceManager& sources = twin.program.sources();
  const bool is_shared = outer->isExternallyVisible() && (outer->isInlined() || outer->isTemplateInstantiation()) &&
                         !sources.isInMainFile(variable->getLocation());
  if (is_shared && !is_graph_function(outer)) {
    return refuse(Refusal::static_in_header);
  }
  const Instance place = instance_of(twin, twin.current, place_of(twin, variable), !is_shared);
  if (!place.in_twin || !twin.unit.edits.wrap(s->getSourceRange(),
                                              cat("static auto& ", name, " = gl_::original_static<", place.in_original,
                                                  ">([&]() -> auto& { "),
                                              cat(" return ", name, "; });"))) {
    return refuse(Refusal::unreachable_static);
  }

  require_lasting(twin, type, variable->getLocation());
  const std::string value = value_type_name(twin, type);
  const std::string initial =
      variable->hasInit() ? held(twin, variable->getInit(), type) : cat("gl_::Held<", value, ">()");
  return cat(type_name(twin, type), "& ", name, " = gl_::static_local<gl_twins, ", value, ", ", *place.in_twin, ">(",
             quoted(name), is_independent(twin, variable) ? ", true" : ", false", ", [&] { return ", initial, "; });");
}

}  // namespace graphlift::rules
