#include <optional>

#include "analysis/library/library_calls.h"
#include "analysis/library/library_types.h"
#include "analysis/walk.h"
#include "analysis/writes.h"
#include "checks/checks.h"
#include "checks/fix_its.h"

namespace graphlift {
namespace {

using namespace clang;

std::optional<Refusal> refusal_for(Behaviour behaviour) {
  switch (behaviour) {
    case Behaviour::input_output:
      return Refusal::host_input_output;
    case Behaviour::clock:
      return Refusal::host_clock;
    case Behaviour::random:
      return Refusal::host_random;
    case Behaviour::threads:
      return Refusal::host_threads;
    case Behaviour::process:
      return Refusal::host_process;
    case Behaviour::eigen:
      return Refusal::eigen_call;
    case Behaviour::pure:
    case Behaviour::unknown:
      break;
  }
  return std::nullopt;
}

Refusal refusal_for(const Write& write) {
  const ValueDecl* name = write.innermost().name;
  const llvm::StringRef type = name != nullptr ? standard_class(name->getType()) : "";
  if (type.ends_with("stream")) return Refusal::host_stream;
  return type.ends_with("_engine") ? Refusal::host_random : Refusal::host_object;
}

const ValueDecl* standard_stream(const Stmt* node) {
  const auto* name = dyn_cast<DeclRefExpr>(node);
  const bool is_stream = name != nullptr && standard_class(name->getType()).ends_with("stream");
  return is_stream && in_standard_library(name->getDecl()) ? name->getDecl() : nullptr;
}

}  // namespace

void check_host_side_effect(const Program& program, const Writes& writes, Refusals& refusals) {
  FixIts fix_its(program);
  for (const FunctionDecl* function : program.call_graph().functions()) {
    for (const Call& call : program.call_graph().calls_in(function)) {
      // An object whose destructor has an effect is refused for its constructor.
      if (call.callee == nullptr || call.kind == Call::Kind::destructor) continue;
      if (program.origin(call.callee) == Origin::user) continue;
      if (const auto refusal = refusal_for(behaviour_of(call.callee, program))) {
        refusals.refuse(*refusal, function, call.at, describe(call.callee), {},
                        fix_its.print_instead(function, call.site));
      }
    }
    // A standard stream can also be reached in ways that are not followed, such as through its buffer.
    llvm::DenseSet<const Decl*> written;
    for (const Write& write : writes.in(function)) {
      if (write.kind == Write::Kind::structure) written.insert(write.place.declaration());
    }
    walk(function, [&](const Stmt* node, SourceLocation at) {
      if (const ValueDecl* stream = standard_stream(node); stream && !written.contains(stream->getCanonicalDecl())) {
        refusals.refuse(Refusal::host_stream, function, at, "'std::" + stream->getNameAsString() + "'");
      }
      if (isa<AtomicExpr>(node)) refusals.refuse(Refusal::host_threads, function, at, "this atomic operation");
    });
  }
  for (const Write* write : writes.escaping(Write::Kind::structure)) {
    // A chain of `<<` is one cause, however many lines it takes.
    if (const auto* insertion = as_insertion(write->site); insertion && as_insertion(insertion->getArg(0))) continue;
    const Write& cause = write->innermost();
    if (shares_member(cause.site)) continue;
    refusals.refuse_through(refusal_for(*write), write->function, write->calls(), cause.at, write->target(), {},
                            fix_its.print_instead(cause.function, cause.site));
  }
}

}  // namespace graphlift
