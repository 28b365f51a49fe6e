#pragma once

#include <clang/AST/Decl.h>
#include <clang/Basic/Diagnostic.h>
#include <llvm/ADT/MapVector.h>

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/call_graph.h"

namespace graphlift {

enum class Refusal : std::uint8_t {
#define GRAPHLIFT_REFUSAL(name, id, what, instead) name,
#include "checks/diagnostics.def"
#undef GRAPHLIFT_REFUSAL
};

using Fixes = std::vector<clang::FixItHint>;

struct Note {
  clang::SourceLocation at;
  std::string text;
  Fixes fixes = {};
};

inline Note tensor_condition(clang::SourceLocation at) { return {at, "the condition depends on this tensor value"}; }

/// One error as the user sees it.
struct Refused {
  llvm::StringRef id;
  clang::SourceLocation at;
  std::string text;
  Fixes fixes;
  std::vector<Note> notes;
};

/// Every id, once.
std::vector<llvm::StringRef> refusal_ids();

/// Sends the errors to Clang's diagnostics, each with its id at the end.
void emit(llvm::ArrayRef<Refused> errors, clang::DiagnosticsEngine& diagnostics);

/// Collects the reasons to refuse a program, and reports each on the lines of the graph functions that reach it.
class Refusals {
 public:
  explicit Refusals(const Program& program) : program_(program) {}

  /// `where` is the function that `at` is in: a graph function, a helper that one reaches, or a lambda of either.
  void refuse(Refusal refusal, const clang::FunctionDecl* where, clang::SourceLocation at,
              const std::string& subject = "", std::vector<Note> notes = {}, Fixes fixes = {});

  /// For a cause that only some calls bring about. `calls` leads from `where` to the function that `at` is in.
  void refuse_through(Refusal refusal, const clang::FunctionDecl* where, std::vector<const Call*> calls,
                      clang::SourceLocation at, const std::string& subject, std::vector<Note> notes = {},
                      Fixes fixes = {});

  /// For the rules. One that only follows from a check's refusal is not reported; see `Consequences`.
  void unsupported(Refusal refusal, const clang::FunctionDecl* where, clang::SourceLocation at,
                   const std::string& subject);

  bool empty() const { return causes_.empty(); }

  /// In source order.
  std::vector<Refused> errors() const;

  struct Cause {
    llvm::StringRef id;
    clang::SourceLocation at;
    std::string what, instead;
    std::vector<Note> notes;
    std::vector<const Call*> calls;
    Fixes fixes;
    bool from_rules = false;
  };
  using Causes = llvm::MapVector<const clang::FunctionDecl*, std::vector<Cause>>;

 private:
  const Program& program_;
  Causes causes_;
};

}  // namespace graphlift
