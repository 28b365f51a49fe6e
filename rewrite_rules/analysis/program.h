#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>
#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace graphlift {

inline constexpr const char* kFunctionAttribute = "graph::function";
inline constexpr const char* kPureAttribute = "graph::pure";

/// Whether any declaration of the function, or of its template, has the attribute.
bool is_graph_function(const clang::FunctionDecl* function);
bool is_pure(const clang::FunctionDecl* function);

/// The one declaration that stands for a function: its definition, where there is one.
const clang::FunctionDecl* representative(const clang::FunctionDecl* function);

/// How a message names a function: `'Tracker::step'`, or `a lambda`.
std::string describe(const clang::FunctionDecl* function);

/// Where a callee comes from.
enum class Origin : std::uint8_t {
  user,       ///< Its body is visible, outside system headers and GraphLift's headers.
  graph_api,  ///< GraphLift's own headers.
  library,    ///< System headers, builtins, and trivial special members, which have no body.
  opaque,     ///< The user's, but only declared.
};

class CallGraph;

/// The user's code in one translation unit.
class Program {
 public:
  /// A system header that holds one of the `annotations` counts as the user's, or its functions would stay eager.
  Program(clang::ASTContext& context, llvm::ArrayRef<clang::SourceLocation> annotations);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  clang::ASTContext& context() const { return context_; }
  const clang::SourceManager& sources() const { return context_.getSourceManager(); }

  /// The annotated definitions: functions, methods, lambdas' call operators and instantiations of templates.
  const std::vector<const clang::FunctionDecl*>& graph_functions() const { return graph_functions_; }
  /// The annotated definitions that still depend on template parameters, instantiated or not.
  const std::vector<const clang::FunctionDecl*>& graph_templates() const { return graph_templates_; }
  /// Every function and variable that the user declares and that depends on no template parameter, but for locals.
  const std::vector<const clang::DeclaratorDecl*>& declarations() const { return declarations_; }

  Origin origin(const clang::FunctionDecl* function) const;
  bool in_graph_api(const clang::Decl* declaration) const;
  bool in_user_code(const clang::Decl* declaration) const;
  /// `graph::Tensor` or a class derived from it, such as `graph::Element`; references are looked through.
  bool is_tensor(clang::QualType type) const;

  const CallGraph& call_graph() const { return *call_graph_; }

 private:
  void collect(const clang::Decl* declaration);
  void collect_function(const clang::FunctionDecl* function);

  clang::ASTContext& context_;
  std::string api_folder_;
  const clang::CXXRecordDecl* tensor_;
  mutable llvm::DenseMap<clang::FileID, bool> api_files_;
  llvm::DenseSet<clang::FileID> annotated_files_;
  llvm::DenseSet<const clang::Decl*> collected_;
  std::vector<const clang::FunctionDecl*> graph_functions_, graph_templates_;
  std::vector<const clang::DeclaratorDecl*> declarations_;
  std::unique_ptr<CallGraph> call_graph_;
};

}  // namespace graphlift
