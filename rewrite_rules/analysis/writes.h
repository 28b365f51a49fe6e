#pragma once

#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "analysis/creations.h"
#include "analysis/places.h"

namespace graphlift {

/// A write that a function makes, itself or through a callee.
struct Write {
  enum class Kind : std::uint8_t {
    value,      ///< Of a tensor or number, or of an object whose structure may stay the same.
    structure,  ///< Of a size, a pointer, a text, a stream or other host state.
    state,      ///< Of a `Variable`'s tensor or a `Generator`'s position, which any graph code may make.
    hosted,     ///< Any of those, by a function that `host_call` runs.
    invoked,    ///< No write: the `std::function` there is called. It travels to the callers in the same way.
    read,       ///< No write either. Reads are listed only in a program with host calls.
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
  /// The innermost member that the source names for it, if any.
  const clang::FieldDecl* field = nullptr;
  /// Whether it is in code that `Creations` finds to run once, at any step of the chain.
  bool once = false;
  /// Whether it gives an object to an `optional` or smart pointer, and whether its operands make a `Variable`.
  bool fills_holder = false, stores_creation = false;
  /// Whether it may only move a pointer, an iterator or a span within its array, which staged control allows.
  bool moves_position = false;

  /// Whether the rule for making variables is the one to accept or refuse it.
  bool is_creation() const { return once ? fills_holder : stores_creation; }
  /// The calls that lead from here to `innermost()`.
  std::vector<const Call*> calls() const;
  const Write& innermost() const;
  /// The target's quoted name, for a message.
  std::string target() const;
};

/// The variable that an expression is part of, or the member of it that is nearest to that variable or to `this`.
const clang::ValueDecl* name_in(const clang::Expr* expression);

/// The member that is farthest from it.
const clang::FieldDecl* field_in(const clang::Expr* expression);

/// What each function writes, through references, pointers, library calls and callees.
class Writes {
 public:
  Writes(const Program& program, Places& places, const Creations& creations);

  const std::deque<Write>& in(const clang::FunctionDecl* function) const { return functions_.at(function).all; }
  /// Those into temporaries that a reference keeps alive, which `in` leaves out.
  llvm::ArrayRef<Write> to_named_temporaries(const clang::FunctionDecl* function) const {
    return functions_.at(function).to_named_temporaries;
  }
  llvm::ArrayRef<const Write*> at(const clang::FunctionDecl* function, const clang::Stmt* site) const;
  bool outlives(Place place, const clang::FunctionDecl* function) const { return places_.outlives(place, function); }
  /// The writes of one kind that outlive a graph function, each as the graph function nearest to it sees it.
  std::vector<const Write*> escaping(Write::Kind kind) const;

 private:
  struct OfFunction {
    std::deque<Write> all;
    std::vector<Write> to_named_temporaries;
    llvm::DenseMap<const clang::Stmt*, llvm::SmallVector<const Write*, 1>> by_site;
    /// One of each distinct write that callers can see.
    std::vector<const Write*> outward;
    std::set<std::tuple<Place, Write::Kind, const clang::ValueDecl*, const clang::FieldDecl*, unsigned>> distinct;
  };

  void find_own(const clang::FunctionDecl* function);
  void find_in_library_call(const Call& call);
  void find_reads(const clang::FunctionDecl* function);
  bool take_from_callee(const Call& call);
  void add(const Write& write, const PlaceSet& places);

  const Program& program_;
  Places& places_;
  const Creations& creations_;
  std::unordered_map<const clang::FunctionDecl*, OfFunction> functions_;
  /// How many of the callee's outward writes each call has taken.
  llvm::DenseMap<const Call*, std::size_t> taken_;
};

}  // namespace graphlift
