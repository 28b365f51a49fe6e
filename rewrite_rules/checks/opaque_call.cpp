#include "analysis/function_targets.h"
#include "analysis/library/library_calls.h"
#include "analysis/writes.h"
#include "checks/checks.h"

namespace graphlift {
namespace {

using namespace clang;

/// What the graph functions reach without passing through a `[[graph::pure]]` function, which vouches for its callees.
llvm::SetVector<const FunctionDecl*> functions_not_vouched_for(const Program& program) {
  llvm::SetVector<const FunctionDecl*> reached(program.graph_functions().begin(), program.graph_functions().end());
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Call& call : program.call_graph().calls_in(reached[next])) {
      if (call.kind == Call::Kind::hosted) continue;
      if (program.call_graph().functions().contains(call.callee) && !is_pure(call.callee)) reached.insert(call.callee);
    }
  }
  return reached;
}

}  // namespace

void check_opaque_call(const Program& program, const Writes& writes, Refusals& refusals) {
  for (const FunctionDecl* function : functions_not_vouched_for(program)) {
    for (const Call& call : program.call_graph().calls_in(function)) {
      if (call.callee == nullptr) {
        refusals.refuse(Refusal::opaque_target, function, call.at, "the pointer");
        continue;
      }
      const Origin origin = program.origin(call.callee);
      if (origin == Origin::user || behaviour_of(call.callee, program) != Behaviour::unknown) continue;
      // A constructor or a destructor changes its object, so it cannot be pure.
      const Refusal unseen =
          isa<CXXConstructorDecl, CXXDestructorDecl>(call.callee) ? Refusal::opaque_constructor : Refusal::opaque_call;
      refusals.refuse(origin == Origin::opaque ? unseen : Refusal::unknown_library_call, function, call.at,
                      describe(call.callee));
    }
  }
  const FunctionTargets& targets = program.function_targets();
  for (const Write* use : writes.escaping(Write::Kind::invoked)) {
    const QualType wrapper =
        type_of(cast<CXXMethodDecl>(cast<CallExpr>(use->innermost().site)->getDirectCallee())->getParent());
    if (!targets.is_complete || !targets.followed(wrapper).empty()) continue;
    std::vector<Note> notes;
    for (const FunctionTarget* target : targets.left_out(wrapper))
      notes.push_back({target->at, "this target cannot be followed: " + target->obstacle});
    refusals.refuse_through(Refusal::opaque_target, use->function, use->calls(), use->innermost().at, use->target(),
                            std::move(notes));
  }
}

}  // namespace graphlift
