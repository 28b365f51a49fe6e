#pragma once

#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallPtrSet.h>

#include <deque>
#include <map>
#include <optional>

#include "analysis/operands.h"
#include "analysis/staging.h"

namespace graphlift {

using StagedFields = llvm::SmallVector<std::pair<const clang::FieldDecl*, Dependence>, 2>;

/// A reference to another variable has no facts of its own, as they would go stale when that one is written.
bool has_own_value(const clang::VarDecl* variable);

bool is_map(clang::QualType type);

/// Follows one activation's statements in order, as the tracer will, and fills in what it finds.
/// staging_control.cpp has the control flow, staging_values.cpp the expressions and calls, staging_objects.cpp the
/// variables and fields that they name and share, and staging_structure.cpp the choices that only the host can make.
class StagingWalk {
 public:
  StagingWalk(const Program& program, const Writes& writes, Staging& staging, Activation& activation)
      : program_(program), writes_(writes), staging_(staging), activation_(activation) {}
  void run();

 private:
  /// A stretch of code that a condition or a jump can skip the rest of.
  struct Region {
    enum class Kind : std::uint8_t { branch, function, loop, trip, choice };
    Kind kind;
    /// Variables with a lower number in `declared_` outlive it.
    unsigned first_variable;
    Dependence staged;
    bool host_can_skip = false;
    /// The paths that have jumped to its end.
    Arrivals arrivals;
    /// For a `switch`, the path that jumps to its labels.
    Path entry;
    /// For a loop, the tensors that are still empty at a `break` which a tensor alone decides on.
    llvm::MapVector<Key, Dependence> empty_at_break;
  };
  struct Loop {
    const clang::Stmt *statement, *init, *condition_variable;
    const clang::Expr *condition, *increment;
    const clang::Stmt* body;
  };
  /// What earlier passes have learnt about a loop. It is kept, so that nested loops do not multiply the passes.
  struct Trips {
    std::map<unsigned, Fact> carried;
    Dependence condition, exit;
    std::optional<bool> first_test_is_staged;
  };

  /// Numbers with why each is staged.
  using Changes = llvm::SmallVector<std::pair<Key, Dependence>, 2>;

  void execute(const clang::Stmt* statement);
  void execute_if(const clang::IfStmt* branch);
  void execute_switch(const clang::SwitchStmt* choice);
  void execute_try(const clang::CXXTryStmt* attempt);
  void execute_loop(const Loop& loop);
  /// One pass. Gives the path on which the condition fails, and leaves the path that repeats in `path_`.
  Path execute_trip(const Loop& loop, Trips& trips);
  Path test(const Loop& loop, Trips& trips);
  bool remember_carried(const Path& head, Trips& trips) const;
  Dependence branch(const clang::Expr* condition, const void* merge_point, llvm::function_ref<void()> if_true,
                    llvm::function_ref<void()> if_false);
  void jump(const clang::Stmt* statement, Region::Kind target, Region::Kind alternative);
  void leave_by_throw();
  Region& enter(Region::Kind kind, Dependence condition = {}, bool host_can_skip = false);
  /// Closes the innermost region, merging the paths that jumped to its end.
  Dependence leave(const void* merge_point);
  const Region* staged_control() const;
  void note_break();

  /// The same, unless a host value may decide instead.
  const Region* certain_control() const;
  void note_choice(const clang::ConditionalOperator* choice, Dependence chooser);
  /// `print` takes any choice, by choosing between whole lines.
  void note_printed(const clang::Expr* argument);
  void note_result(const clang::ReturnStmt* exit);
  /// Refuses `map[key]` under staged control, on a map that nothing has used since it was declared empty.
  void note_insertion(const clang::Expr* site);

  Dependence evaluate(const clang::Stmt* node);
  Dependence evaluate_operator(const clang::Stmt* node);
  Dependence evaluate_binary(const clang::BinaryOperator* binary);
  Dependence evaluate_range(const clang::CXXForRangeStmt* loop);
  Dependence evaluate_call(const clang::Expr* site, Changes& changes);
  /// Null past the limits of the analysis.
  const Activation* call_user(const Call& call, llvm::ArrayRef<Dependence> arguments);
  Dependence call_library(const Call& call, llvm::ArrayRef<Dependence> arguments, Changes& changes);
  /// Such a call is refused whatever its arguments are.
  bool has_host_effect(const Call& call) const;
  void declare(const clang::VarDecl* variable);
  void assign(const clang::Expr* target, const clang::Stmt* site, Dependence value);
  void read_tensor(const clang::Expr* name);
  void apply_writes(const clang::Stmt* site);

  std::optional<Key> key_of(const clang::Expr* expression) const;
  /// Nothing unless it names a `TensorList`.
  std::optional<Key> list_key(const clang::Expr* expression) const;
  /// The variable that an object is, or the method for `this`. Null for any other.
  const clang::Decl* root_of(const clang::Expr* object) const;
  /// For an object that has been evaluated.
  StagedFields fields_of(const clang::Expr* object) const;
  void make_from_parts(const clang::Expr* object, llvm::ArrayRef<Dependence> parts);
  void set_fields(const clang::Decl* root, const StagedFields& fields, const void* version);
  /// The staged numbers that a call passes, as the callee names them.
  Changes passed_to(const Call& call, llvm::ArrayRef<Dependence> arguments) const;
  void take_outputs(const Call& call, const Activation& callee, Changes& changes);
  void find_outputs();
  void forget(const clang::Decl* root, const clang::Stmt* site);
  Fact fact(Key key) const;
  void set(Key key, const Fact& value);

  const Program& program_;
  const Writes& writes_;
  Staging& staging_;
  Activation& activation_;

  Path path_;
  std::deque<Region> regions_;
  std::map<const clang::Stmt*, Trips> trips_;
  std::map<Key, unsigned> slots_;
  /// The staged fields of the objects that braces and calls have made.
  llvm::DenseMap<const clang::Expr*, StagedFields> made_;
  llvm::DenseMap<const clang::Decl*, unsigned> declared_;
  unsigned next_variable_ = 1;
  llvm::SmallPtrSet<const clang::Stmt*, 4> returns_, printed_;
  const clang::Expr* first_staged_result_ = nullptr;
  std::vector<Key> declared_empty_;
};

}  // namespace graphlift
