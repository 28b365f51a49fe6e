#pragma once

#include <clang/AST/TypeOrdering.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>

#include <optional>
#include <string>

#include "analysis/program.h"
#include "checks/refusals.h"
#include "rules/emission/edits.h"
#include "rules/emission/text.h"
#include "rules/expressions/operand_effects.h"
#include "rules/host_code.h"

namespace graphlift::rules {

/// The rewriting of one translation unit.
///
/// Every twin is a static member of one class, `gl_twins`, at the end of the file and in an unnamed namespace. There
/// all types and globals have been declared, twins can call one another in any order, one `friend` line opens a class
/// to all of them, and no linker can swap one for another file's.
class Unit {
 public:
  Unit(const Program& analysed, Refusals& sink, const Expansions* expansions = nullptr)
      : program(analysed),
        refusals(sink),
        edits(analysed.context(), expansions),
        host_code(analysed),
        effects(analysed) {}

  /// The name of the function's twin, which is written in due course.
  std::string twin_name(const clang::FunctionDecl* function);

  /// Lets the twins use the class's private members, if it has any. Returns false when it cannot be edited.
  [[nodiscard]] bool befriend(const clang::CXXRecordDecl* record);

  /// Tells a place in the user's text from the others.
  unsigned number_of(clang::SourceLocation at) { return places_.try_emplace(at, places_.size()).first->second; }

  const Program& program;
  Refusals& refusals;
  Edits edits;
  HostCode host_code;
  OperandEffects effects;

  llvm::SetVector<const clang::FunctionDecl*> twins;
  /// The user's classes whose objects are staged, each with a function that does so.
  llvm::MapVector<const clang::CXXRecordDecl*, const clang::FunctionDecl*> walks;
  /// The same for the `std::function` types.
  llvm::MapVector<clang::QualType, const clang::FunctionDecl*> function_walks;
  llvm::DenseSet<const clang::FieldDecl*> used_fields;
  /// The static locals that twins use where they are.
  llvm::DenseSet<const clang::VarDecl*> shared_statics;
  /// Whether graph code may move or swap a container, once that has been asked.
  std::optional<bool> moves_buffers;
  /// The names of those of virtual and indirect calls, by their text.
  llvm::StringMap<std::string> dispatchers;

  std::string members;  ///< Of `gl_twins`.
  std::string imports;  ///< Declarations of the twins of graph functions that other files define.
  std::string exports;  ///< Definitions of this file's, for them.

 private:
  llvm::DenseMap<const clang::FunctionDecl*, std::string> names_;
  llvm::StringMap<int> uses_of_name_;
  llvm::DenseMap<clang::SourceLocation, unsigned> places_;
};

}  // namespace graphlift::rules
