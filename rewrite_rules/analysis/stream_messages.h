// Text that a local string stream puts together only to throw or print it, which the host can do on each run.
#pragma once

#include <optional>
#include <vector>

#include "analysis/program.h"

namespace graphlift {

/// Whether it is a local string stream that starts empty.
bool is_text_stream(const clang::VarDecl* variable);

/// The declaration of such a stream, the statements that write to it, and a `throw` or a `print`.
struct StreamMessage {
  const clang::VarDecl* stream;
  std::vector<const clang::Expr*> operands = {};  ///< What is written.
  std::size_t statements = 1;
  const clang::CallExpr* print = nullptr;  ///< Null for a `throw`.
};

/// The one that the statements start with.
std::optional<StreamMessage> find_stream_message(const Program& program, llvm::ArrayRef<clang::Stmt*> statements);

bool is_in_stream_message(const Program& program, const clang::FunctionDecl* function, clang::SourceLocation at);

}  // namespace graphlift
