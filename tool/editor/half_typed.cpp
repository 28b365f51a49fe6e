#include "editor/half_typed.h"

#include "analysis/call_graph.h"
#include "inspection.h"

namespace graphlift {
namespace {

using namespace clang;

/// The function whose text holds this one, through lambdas and local classes; or itself.
const FunctionDecl* outermost(const FunctionDecl* function) {
  while (const auto* outer = dyn_cast_or_null<FunctionDecl>(function->getParentFunctionOrMethod())) function = outer;
  return function;
}

/// Tells which functions the errors have damaged.
class Damage {
 public:
  Damage(const SourceManager& sources, llvm::ArrayRef<SourceLocation> errors) : sources_(sources), errors_(errors) {}

  bool reaches(const FunctionDecl* function) {
    is_unbounded_ = is_unbounded_ || function->isInvalidDecl();
    function = outermost(function);
    const auto [entry, is_new] = damaged_.try_emplace(function, false);
    if (!is_new) return entry->second;
    // An instantiation with errors may be left without a body.
    const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
    const Stmt* body = (pattern != nullptr ? pattern : function)->getBody();
    if (body == nullptr) return false;
    const CharSourceRange range = sources_.getExpansionRange(body->getSourceRange());
    for (const SourceLocation& at : errors_) {
      if (at.isValid() && sources_.isPointWithin(sources_.getExpansionLoc(at), range.getBegin(), range.getEnd())) {
        explained_.insert(&at);
        entry->second = true;
      }
    }
    return entry->second;
  }

  /// Whether each error is in the body of a function that was asked about, and so stays there.
  bool is_bounded() const { return !is_unbounded_ && explained_.size() == errors_.size(); }

 private:
  const SourceManager& sources_;
  llvm::ArrayRef<SourceLocation> errors_;
  llvm::DenseMap<const FunctionDecl*, bool> damaged_;
  llvm::DenseSet<const SourceLocation*> explained_;
  bool is_unbounded_ = false;
};

/// The functions that call, at any depth, one that the program leaves out.
llvm::DenseSet<const FunctionDecl*> callers_of_left_out(const Program& program) {
  llvm::DenseSet<const FunctionDecl*> callers;
  const auto is_affected = [&](const Call& call) {
    if (call.callee == nullptr || program.origin(call.callee) != Origin::user) return false;
    return program.leaves_out(call.callee) || callers.contains(outermost(call.callee));
  };
  for (bool grew = true; grew;) {
    grew = false;
    for (const FunctionDecl* function : program.call_graph().with_hosted()) {
      if (llvm::any_of(program.call_graph().calls_in(function), is_affected)) {
        grew = callers.insert(outermost(function)).second || grew;
      }
    }
  }
  return callers;
}

}  // namespace

std::vector<Refused> inspect_whole_functions(ASTContext& context, const Preprocessor& preprocessor, Extent extent,
                                             llvm::ArrayRef<SourceLocation> errors) {
  if (errors.empty()) return inspect(Program(context, preprocessor, std::move(extent)));
  Damage damage(context.getSourceManager(), errors);
  // With every function left out, no body is read before it is known to be safe.
  extent.leaves_out = [&](const FunctionDecl* function) {
    damage.reaches(function);
    return true;
  };
  const Program survey(context, preprocessor, extent);
  if (!damage.is_bounded()) return {};

  extent.leaves_out = [&](const FunctionDecl* function) { return damage.reaches(function); };
  const auto callers = callers_of_left_out(Program(context, preprocessor, extent));
  extent.leaves_out = [&](const FunctionDecl* function) {
    return damage.reaches(function) || callers.contains(outermost(function));
  };
  return inspect(Program(context, preprocessor, std::move(extent)));
}

}  // namespace graphlift
