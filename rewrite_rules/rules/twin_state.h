// What the rules tell one another while they write one twin.
#pragma once

#include <clang/AST/Expr.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <string>
#include <vector>

namespace graphlift::rules {

/// Where the code that is being written stands.
struct Position {
  /// Whether there is no object yet, only the members so far.
  bool is_before_object() const { return is_initialising || default_user != nullptr; }

  /// Where to report a problem with a type.
  clang::SourceLocation place;
  /// The line that the trace is at when it runs.
  unsigned line = 0;
  /// In a default argument or initialiser, the expression that uses it.
  const clang::Expr* default_user = nullptr;
  bool is_initialising = false;  ///< In a constructor's initialisers.
  /// Declarations in a statement's parentheses that have been written around it.
  llvm::SmallVector<const clang::Stmt*, 2> hoisted = {};
  int loops = 0;  ///< How many come before it.
  int depth = 0;  ///< How many statements are around it.
};

/// What has a name of its own in the twin.
struct Locals {
  llvm::DenseSet<const clang::ValueDecl*> variables;
  /// Captured by copy, and so a `Held` in the lambda being written.
  llvm::DenseSet<const clang::ValueDecl*> held_captures;
  /// References that have a `Borrow`.
  llvm::DenseSet<const clang::ValueDecl*> borrowed;
  /// The members of an object that is being made.
  llvm::DenseMap<const clang::ValueDecl*, std::string> member_parts;
  /// The twin's own local types, and its template parameters.
  llvm::DenseMap<const clang::TagDecl*, std::string> type_names;
  /// Expressions that the enclosing rule has computed another way.
  llvm::DenseMap<const clang::Expr*, std::string> substitutes;
};

/// What an enclosing rule knows of how an expression's value is used.
struct Uses {
  /// The expression being written whose value nothing uses.
  const clang::Expr* unused = nullptr;
  /// The expression being written that only a twin's reference is bound to, so that nothing is moved from it yet.
  const clang::Expr* bound_to_reference = nullptr;
  /// Calls of `begin` and `end` whose iterators go to a function that only reads.
  llvm::DenseSet<const clang::Expr*> read_only_calls;
  /// The temporaries with destructors that the full expression being written takes care of.
  llvm::SmallVector<const clang::Expr*, 2> kept_temporaries;
  /// The call being written whose result has a destructor that the enclosing rule will run.
  const clang::Expr* scoped_result = nullptr;
  /// Pointers whose targets are not read.
  llvm::DenseSet<const clang::Expr*> tested_pointers;
  /// In the arguments of a library function, which may read or write all that their iterators lead to.
  bool is_in_library_call = false;
};

/// What the rules have got to, since one that refuses may skip the parts of its construct.
struct Progress {
  llvm::DenseSet<const clang::Stmt*> written;
  unsigned refusals = 0;
};

struct OrderedOperands;

/// The parts of an expression that are written ahead of it.
struct Hoisting {
  /// See `evaluation_order.h`: whether the function has `gl_operands`, how many of its slots are taken, and by what.
  bool has_operand_slots = false;
  unsigned operand_slots = 0;
  OrderedOperands* ordered_operands = nullptr;
  /// See `nesting.h`: the declarations that go before the expression being written.
  std::vector<std::string>* inner_parts = nullptr;
};

}  // namespace graphlift::rules
