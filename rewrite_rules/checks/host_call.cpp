#include "analysis/writes.h"
#include "checks/checks.h"

namespace graphlift {
namespace {

using namespace clang;

/// Whether the source names a variable that is written whole, and not some unknown part of an object.
bool is_whole(const Write& write, const Program& program) {
  const VarDecl* root = write.place.variable();
  if (root == nullptr) return false;
  const QualType type =
      root->getType()->getPointeeType().isNull() ? root->getType() : root->getType()->getPointeeType();
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return (write.name != nullptr && write.name->getCanonicalDecl() == root) || !record || !program.in_user_code(record);
}

/// For two accesses to one place. What cannot be told apart is taken to differ.
bool surely_overlap(const Write& write, const Write& use, const Program& program) {
  if (write.field == nullptr) return is_whole(write, program);
  if (use.field != write.field) return use.name == write.field;
  // `train.count` is not `test.count`.
  const auto names_part = [](const Write& each) {
    return isa_and_nonnull<FieldDecl>(each.name) && each.name != each.field;
  };
  return write.name == use.name || !names_part(write) || !names_part(use);
}

}  // namespace

void check_host_call(const Program& program, const Writes& writes, Refusals& refusals) {
  if (!program.call_graph().has_host_calls()) return;
  llvm::DenseSet<const Write*> refused;
  for (const FunctionDecl* function : program.call_graph().functions()) {
    std::map<Place, std::vector<const Write*>> uses;
    for (const Write& use : writes.in(function)) {
      // The graph function's use of a standard stream is refused as it is.
      if (use.place.variable() != nullptr && in_standard_library(use.place.variable())) continue;
      if (use.kind != Write::Kind::hosted) uses[use.place].push_back(&use);
    }
    for (const Write& write : writes.in(function)) {
      if (write.kind != Write::Kind::hosted) continue;
      if (refused.contains(write.inner)) {
        refused.insert(&write);
        continue;
      }
      const std::vector<const Write*>& nearby = uses[write.place];
      const auto use = llvm::find_if(nearby, [&](const Write* each) { return surely_overlap(write, *each, program); });
      if (use == nearby.end()) continue;
      refused.insert(&write);
      const std::string target = write.field != nullptr ? "'" + write.field->getNameAsString() + "'" : write.target();
      refusals.refuse_through(Refusal::host_call_write, function, write.calls(), write.innermost().at, target,
                              {{(*use)->innermost().at, "the graph function uses " + target + " here"}});
    }
  }
}

}  // namespace graphlift
