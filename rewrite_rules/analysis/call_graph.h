#pragma once

#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "analysis/program.h"

namespace graphlift {

/// One way in which a function makes another run. A virtual or indirect call has one for each visible target.
struct Call {
  enum class Kind : std::uint8_t {
    written,     ///< `site` is the call or the construction, and holds the arguments.
    destructor,  ///< An object's life ends.
    callback,    ///< The library function called at `site` calls it, or its address is taken.
    lambda,      ///< The lambda is written here.
    hosted,      ///< The `host_call` at `site` runs it, as plain C++.
  };
  Kind kind;
  const clang::FunctionDecl* caller;
  /// Null for a call through a pointer that has no visible target.
  const clang::FunctionDecl* callee;
  const clang::Stmt* site;
  clang::SourceLocation at;
};

class CallFinder;

/// The functions that graph functions reach. Each is named by its `representative`.
class CallGraph {
 public:
  explicit CallGraph(const Program& program);
  CallGraph(const CallGraph&) = delete;
  CallGraph& operator=(const CallGraph&) = delete;
  ~CallGraph();

  /// The graph functions and all the user's code that they reach, callees first where there is no recursion.
  const llvm::SetVector<const clang::FunctionDecl*>& functions() const { return functions_; }
  /// Those, and then the user's code that only `host_call` reaches, of which nothing matters but what it writes.
  const llvm::SetVector<const clang::FunctionDecl*>& with_hosted() const { return with_hosted_; }
  bool has_host_calls() const { return has_host_calls_; }
  /// The calls of one of `with_hosted()`, to any origin, in source order.
  llvm::ArrayRef<Call> calls_in(const clang::FunctionDecl* function) const;
  /// The calls from graph code, without the hosted ones.
  llvm::ArrayRef<const Call*> calls_to(const clang::FunctionDecl* function) const;
  /// The calls that one expression or declaration makes.
  llvm::SmallVector<const Call*, 2> calls_at(const clang::FunctionDecl* caller, const clang::Stmt* site) const;
  /// The functions that the user wrote and that a library's function, or one that the compiler writes, may run:
  /// conversions, constructors, operators, `swap`, hashes, destructors and lambdas.
  llvm::SmallVector<const clang::FunctionDecl*, 4> operations_behind(const clang::FunctionDecl* callee) const;

  /// The functions of a pointer's type whose address the program takes, and the graph functions that it declares.
  llvm::SmallVector<const clang::FunctionDecl*, 4> targets_of_pointer(clang::QualType pointer) const;

 private:
  void add_reached_from(const clang::FunctionDecl* root, const Program& program);

  std::unique_ptr<CallFinder> finder_;
  std::unordered_map<const clang::FunctionDecl*, std::vector<Call>> calls_;
  llvm::DenseMap<const clang::FunctionDecl*, std::vector<const Call*>> callers_;
  llvm::DenseMap<std::pair<const clang::FunctionDecl*, const clang::Stmt*>, llvm::SmallVector<const Call*, 2>> sites_;
  llvm::SetVector<const clang::FunctionDecl*> functions_, with_hosted_;
  bool has_host_calls_ = false;
};

/// The function in whose body a lambda is written; null for other functions and for lambdas outside any.
const clang::FunctionDecl* enclosing_function(const clang::FunctionDecl* function);

/// The graph function whose own text `function` is: itself, or the one that the lambda is written in. Else null.
const clang::FunctionDecl* owning_graph_function(const clang::FunctionDecl* function);

}  // namespace graphlift
