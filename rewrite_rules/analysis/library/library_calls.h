// What is known about the functions whose bodies the analyses do not follow.
#pragma once

#include <clang/AST/Decl.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>

#include "analysis/library/library_table.h"
#include "analysis/operands.h"
#include "analysis/program.h"

namespace graphlift {

/// For a callee whose origin is not `user`.
Behaviour behaviour_of(const clang::FunctionDecl* callee, const Program& program);

/// What the table says of a callee; the defaults for one that it does not list.
LibraryEntry library_entry(const clang::FunctionDecl* callee, const Program& program);

/// Whether it is the constructor of a `Variable` from a tensor.
bool makes_variable(const clang::FunctionDecl* callee, const Program& program);

/// For `host_call`, `host_value` and `trace_time`, the position of the function, which is no graph code.
std::optional<unsigned> host_function_position(const clang::FunctionDecl* callee, const Program& program);

struct WrittenOperand {
  enum class Part : std::uint8_t {
    whole,     ///< It is assigned or swapped, so its type says what changes.
    shape,     ///< Its size or other host state changes.
    elements,  ///< What it holds or points to is assigned.
    state,     ///< A `Variable` gets a new tensor, or a `Generator` draws.
  };
  const clang::Expr* operand;
  Part part;
};

/// The operands that a call of a pure function writes.
llvm::SmallVector<WrittenOperand, 2> written_operands(const clang::FunctionDecl* callee, const Operands& operands,
                                                      const Program& program);

/// The argument of a library call that, whole or by elements, becomes a parameter of the function that it is given.
const clang::Expr* handed_to_callback(const clang::CallExpr* call, unsigned parameter);

/// What a number passed as this argument becomes when it has no staged form, such as "an index"; else empty.
llvm::StringRef host_role(const clang::FunctionDecl* callee, unsigned argument, const Program& program);

/// Whether it is the `x(...)` of a tensor.
bool indexes_tensor(const clang::FunctionDecl* callee, const Program& program);

}  // namespace graphlift
