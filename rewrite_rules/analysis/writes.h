#pragma once

#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "analysis/places.h"

namespace graphlift {

/// A write that a function makes, itself or through a callee.
struct Write {
  enum class Kind : std::uint8_t {
    value,      ///< Of a tensor or number, or of an object whose structure may stay the same.
    structure,  ///< Of a size, a pointer, a text, a stream or other host state.
    invoked,    ///< No write: the `std::function` there is called. It travels to the callers in the same way.
  };
  Kind kind;
  Place place;
  /// The member or variable that the source names for it, if any.
  const clang::ValueDecl* name;
  const clang::FunctionDecl* function;
  const clang::Stmt* site;
  clang::SourceLocation at;
  /// The call that it is made through, and the same write as the callee sees it. Null where it is written out.
  const Call* call = nullptr;
  const Write* inner = nullptr;
  /// Whether a graph function further down the chain of calls has it in its own text.
  bool seen_below = false;

  /// The calls that lead from here to `innermost()`.
  std::vector<const Call*> calls() const;
  const Write& innermost() const;
  /// The target's quoted name, for a message.
  std::string target() const;
};

/// The variable that an expression is part of, or the member of it that is nearest to that variable or to `this`.
const clang::ValueDecl* name_in(const clang::Expr* expression);

/// What each function writes, through references, pointers, library calls and callees.
class Writes {
 public:
  explicit Writes(const Program& program);

  const std::deque<Write>& in(const clang::FunctionDecl* function) const { return functions_.at(function).all; }
  llvm::ArrayRef<const Write*> at(const clang::FunctionDecl* function, const clang::Stmt* site) const;
  bool outlives(Place place, const clang::FunctionDecl* function) const { return places_.outlives(place, function); }
  /// The writes of one kind that outlive a graph function, each as the graph function nearest to it sees it.
  std::vector<const Write*> escaping(Write::Kind kind) const;

 private:
  struct OfFunction {
    std::deque<Write> all;
    llvm::DenseMap<const clang::Stmt*, llvm::SmallVector<const Write*, 1>> by_site;
    /// One of each distinct write that callers can see.
    std::vector<const Write*> outward;
    std::set<std::tuple<Place, Write::Kind, const clang::ValueDecl*, bool>> distinct;
  };

  void find_own(const clang::FunctionDecl* function);
  void find_in_library_call(const Call& call);
  bool take_from_callee(const Call& call);
  void add(const Write& write, const PlaceSet& places);

  const Program& program_;
  Places places_;
  std::unordered_map<const clang::FunctionDecl*, OfFunction> functions_;
  /// How many of the callee's outward writes each call has taken.
  llvm::DenseMap<const Call*, std::size_t> taken_;
};

}  // namespace graphlift
