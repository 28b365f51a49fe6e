#pragma once

#include <clang/AST/Expr.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>

#include <deque>

#include "analysis/call_graph.h"
#include "analysis/completion.h"

namespace graphlift {

/// Whether a call is of the constructor that makes a `Variable` from a tensor. Copying a handle makes none.
bool is_creation(const Call& call, const Program& program);

/// The `optional` or smart pointer that a call gives an object to, where that may be or contain a `Variable`. Else
/// null.
const clang::Expr* filled_holder(const clang::Stmt* site, const Program& program);

/// Where variables are made, and which of that code is written to run only once.
class Creations {
 public:
  /// Code that makes a `Variable`: the initialiser of a static, or what runs only while a holder is empty.
  struct Once {
    /// The holders that the condition tests. None for a static.
    llvm::SmallVector<const clang::Expr*, 2> holders;
    const Once* outer;
  };

  explicit Creations(const Program& program);

  /// Whether a call makes a `Variable`, itself or at any depth.
  bool made_by(const Call& call) const;
  bool made_in(const clang::FunctionDecl* function, const clang::Stmt* code) const;
  const Once* once_around(const clang::FunctionDecl* function, const clang::Stmt* site) const {
    return sites_.lookup({function, site});
  }

 private:
  using Code = llvm::ArrayRef<const clang::Stmt*>;

  void find_once(const clang::FunctionDecl* function, const clang::Stmt* node);
  void add_guarded(const clang::FunctionDecl* function, const clang::Expr* condition, bool outcome, Code code);
  void add(const clang::FunctionDecl* function, llvm::SmallVector<const clang::Expr*, 2> holders, Code code);

  const Program& program_;
  Completion completion_;
  llvm::SetVector<const clang::FunctionDecl*> makers_;
  std::deque<Once> once_;
  llvm::DenseMap<std::pair<const clang::FunctionDecl*, const clang::Stmt*>, const Once*> sites_;
};

}  // namespace graphlift
