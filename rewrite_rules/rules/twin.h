// A twin is a function written again so that running it builds a graph. The rules, one construct a file, turn each
// statement and expression into calls of `graph::staging` (`gl_`), and refuse what they have no case for.
//
// They write from the syntax tree, with every name qualified. Editing the user's text would not do: macros hold
// control flow, and conversions, default arguments and instantiations have no text of their own.
#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringSet.h>

#include <string>

#include "rules/twin_state.h"
#include "rules/unit.h"

namespace graphlift::rules {

/// An expression of the twin. A glvalue keeps its type. A prvalue is *plain*, with its type too, or *staged*: a
/// `Number<T>` or, for an object that may contain numbers, a `Held<T>`.
struct Code {
  std::string text;
  bool staged = false;
};

/// The function whose twin is being written. Its parts, in `twin_state.h`, hold what the rules tell one another.
class Twin {
 public:
  Twin(Unit& owner, const clang::FunctionDecl* original)
      : unit(owner), program(owner.program), context(program.context()), function(original), current(original) {}

  /// Reports an entry of `checks/unsupported.def`, once for each line or type, and returns a placeholder.
  Code refuse(clang::SourceLocation at, Refusal refusal, const std::string& subject = "");
  Code refuse(const clang::Stmt* at, Refusal refusal, const std::string& subject = "");

  unsigned line_of(clang::SourceLocation at) const;

  Unit& unit;
  const Program& program;
  clang::ASTContext& context;
  const clang::FunctionDecl* function;
  /// That, or the lambda in it whose body is being written.
  const clang::FunctionDecl* current;

  Position position;
  Locals locals;
  Uses uses;
  Hoisting hoisting;
  Progress progress;

 private:
  llvm::StringSet<> reasons_;
};

// Subjects of refusals, as the user would write or call them.

std::string spelt_type(const Twin& twin, clang::QualType type);
std::string quoted_name(const clang::NamedDecl* declaration);
std::string describe_construct(const clang::Stmt* s);

// `expressions.cpp`

/// Its text can be the operand of any operator; see `precedence.h`.
Code expression(Twin& twin, const clang::Expr* e);
/// As a value of its own type, which for a staged one means that the host needs it.
std::string plain(Twin& twin, const clang::Expr* e);
std::string plain(const Code& code);
/// A number prvalue, as a `Number`.
std::string number(Twin& twin, const clang::Expr* e);
/// Converted to `type`, as a `Held`.
std::string held(Twin& twin, const clang::Expr* e, clang::QualType type);
/// A number, tensor or variable that a library template would convert, as a `Tensor`.
std::string as_tensor(Twin& twin, const clang::Expr* e);
/// For its side effects.
std::string discarded(Twin& twin, const clang::Expr* e);
/// An operation that can fail or make nodes. It gets its own line when that is not its statement's.
Code on_own_line(Twin& twin, const clang::Expr* e, llvm::function_ref<Code()> write);
/// Without the nodes that only manage temporaries or add `const`. It may stand as an operand where `e` did.
const clang::Expr* as_written(const clang::Expr* e);
/// Without parentheses too, for looking at.
const clang::Expr* unwrapped(const clang::Expr* e);

// `statements.cpp`

std::string statement(Twin& twin, const clang::Stmt* s);
/// A lambda that runs the statement and returns whether all its paths have left.
std::string code_lambda(Twin& twin, const clang::Stmt* s, const std::string& parameters = "",
                        const std::string& prologue = "");
/// Starts the generated line for what is written at `at`.
std::string start_line(Twin& twin, clang::SourceLocation at);
/// Also moves the trace to that line.
std::string start_traced_line(Twin& twin, clang::SourceLocation at);

}  // namespace graphlift::rules
