#pragma once

#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/PointerUnion.h>
#include <llvm/ADT/SmallVector.h>

#include <array>
#include <map>
#include <tuple>

#include "analysis/call_graph.h"
#include "analysis/types.h"

namespace graphlift {

/// Storage, named by where the way to it starts and by how many pointers and references that way follows.
/// An object, its fields and the elements that it owns are one place.
struct Place {
  /// Everything further away counts as this far, which keeps linked structures finite.
  static constexpr unsigned kMaxDepth = 3;

  /// A variable; a method, for its `this`; or the expression that makes a temporary.
  llvm::PointerUnion<const clang::Decl*, const clang::Expr*> root;
  unsigned depth = 0;
  /// For each pointer on the way, the member of the user's class that it is, where that is known.
  std::array<const clang::FieldDecl*, kMaxDepth> via = {};
  /// Among the places that an object points to, the member that does so. Null for any member.
  const clang::FieldDecl* held_in = nullptr;

  const clang::Decl* declaration() const { return root.dyn_cast<const clang::Decl*>(); }
  const clang::VarDecl* variable() const { return llvm::dyn_cast_or_null<clang::VarDecl>(declaration()); }
  /// The function whose local variable, parameter or `this` the root is; null for a static and a temporary.
  const clang::FunctionDecl* function() const;
  /// Whether it is reached through an argument or the object of `callee`.
  bool is_passed_to(const clang::FunctionDecl* callee) const;

  bool operator==(const Place& other) const = default;
  bool operator<(const Place& other) const {
    return std::tie(root, depth, via, held_in) < std::tie(other.root, other.depth, other.via, other.held_in);
  }
};

using PlaceSet = llvm::SmallVector<Place, 2>;

/// What each reference, pointer and view may stand for, whatever the order of the statements.
class Places {
 public:
  explicit Places(const Program& program);

  /// For an lvalue or xvalue, the places that it may be. For a prvalue, those that it may point to.
  PlaceSet of(const clang::Expr* expression, const clang::FunctionDecl* function);
  /// What a pointer or view points to; for any other object, the object, with the elements that it owns.
  PlaceSet elements_of(const clang::Expr* expression, const clang::FunctionDecl* function);
  /// What a place of the callee is to the caller.
  PlaceSet seen_by_caller(Place place, const Call& call);
  /// Whether a place is still there when a call of `function` has returned.
  bool outlives(Place place, const clang::FunctionDecl* function) const;

  /// The operand of a written call through which the callee reaches a place that is passed to it.
  static const clang::Expr* operand_for(Place place, const Call& call);

 private:
  void learn_from(const clang::FunctionDecl* function);
  void learn_from(const clang::Stmt* node, const clang::FunctionDecl* function);
  void learn_from(const Call& call);
  void initialise(const clang::VarDecl* variable, const clang::FunctionDecl* function);
  void store(const PlaceSet& holders, const PlaceSet& targets);

  PlaceSet find(const clang::Expr* expression, const clang::FunctionDecl* function);
  PlaceSet of_name(const clang::ValueDecl* name, const clang::FunctionDecl* function);
  PlaceSet of_operator(const clang::Expr* expression, const clang::FunctionDecl* function);
  PlaceSet of_braces(const clang::Expr* braces, const clang::FunctionDecl* function);
  PlaceSet of_result(const Call& call);
  PlaceSet of_library_result(const Call& call);
  /// What the pointers inside an expression's value point to.
  PlaceSet held_by(const clang::Expr* expression, const clang::FunctionDecl* function);
  /// With a `member`, only what that one points to.
  PlaceSet pointees(const PlaceSet& holders, const clang::FieldDecl* member = nullptr) const;
  /// What the user's objects point to that a library constructs at `site`, as for `emplace`.
  PlaceSet held_by_constructed(const clang::Stmt* site, const clang::FunctionDecl* function);
  PlaceSet passed_as(Place place, const Call& call);
  /// For a call of what `std::bind` or its like has made. No parameter stands for the callee's object.
  PlaceSet passed_by_adaptor(const clang::Expr* adaptor, const clang::ParmVarDecl* parameter, const Call& call);
  PlaceSet passed_to_callback(Place place, const Call& call);
  bool is_set_elsewhere(Place place) const;

  const Program& program_;
  Indirection indirection_;
  /// By root and depth alone.
  std::map<Place, PlaceSet> stored_;
  llvm::DenseMap<const clang::FunctionDecl*, PlaceSet> returned_;
  llvm::DenseMap<std::pair<const clang::Expr*, const clang::FunctionDecl*>, PlaceSet> found_;
  bool changed_ = false;
};

}  // namespace graphlift
