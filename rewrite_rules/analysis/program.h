#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace clang {
class Sema;
}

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
  user,       ///< Its body is visible and is converted: see `Program::in_user_code` and `can_convert`.
  graph_api,  ///< GraphLift's own headers.
  library,    ///< System headers, builtins, and trivial special members, which have no body.
  opaque,     ///< The user's, but only declared, or `[[graph::pure]]` and beyond what can be converted.
};

/// Whether the compiler found the header in a system folder, or it says that it is a system header. One that only
/// inherits that from its includer is not: CMake's precompiled headers pass it on to the user's own.
bool is_library_file(clang::FileID file, const clang::Preprocessor& preprocessor);

/// Which parts of a translation unit to look at.
struct Extent {
  /// A library's header that holds one of these counts as the user's, or its graph functions would stay eager.
  std::vector<clang::SourceLocation> annotations;
  /// Where the search for the user's code starts.
  std::vector<const clang::Decl*> declarations;
  /// The functions whose bodies are not to be read, such as those that are still being typed.
  std::function<bool(const clang::FunctionDecl*)> leaves_out = [](const clang::FunctionDecl*) { return false; };
  clang::Sema* sema = nullptr;
};

Extent whole_unit(const clang::ASTContext& context, std::vector<clang::SourceLocation> annotations);

class CallGraph;
struct FunctionTargets;

/// The user's code in one translation unit.
class Program {
 public:
  Program(clang::ASTContext& context, const clang::Preprocessor& preprocessor, Extent extent);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  clang::ASTContext& context() const { return context_; }
  const clang::Preprocessor& preprocessor() const { return preprocessor_; }
  const clang::SourceManager& sources() const { return context_.getSourceManager(); }

  /// The annotated definitions: functions, methods, lambdas' call operators and instantiations of templates.
  const std::vector<const clang::FunctionDecl*>& graph_functions() const { return graph_functions_; }
  /// The annotated definitions that still depend on template parameters, instantiated or not.
  const std::vector<const clang::FunctionDecl*>& graph_templates() const { return graph_templates_; }
  /// Every function and variable that the user declares and that depends on no template parameter, but for locals.
  /// Of other libraries, only the virtual methods.
  const std::vector<const clang::DeclaratorDecl*>& declarations() const { return declarations_; }

  Origin origin(const clang::FunctionDecl* function) const;
  bool in_graph_api(const clang::Decl* declaration) const;
  /// Whether it is converted and tracked from its text: the program's own, or another library's but for C's.
  bool in_user_code(const clang::Decl* declaration) const;
  /// Whether it belongs to a library other than the compiler's, the standard one, GraphLift and Eigen.
  bool in_other_library(const clang::Decl* declaration) const;
  /// Whether it is a function or lambda of such a library that the table does not list, whose body is then converted.
  bool can_convert(const clang::FunctionDecl* function) const;
  /// Whether it is such a function whose body an editor has not parsed.
  bool is_skipped(const clang::FunctionDecl* function) const;
  /// Whether a call of it goes to a twin, of this source file or of another.
  bool has_twin(const clang::FunctionDecl* function) const;
  /// Null in an editor, which only looks for refusals.
  clang::Sema* sema() const { return extent_.sema; }
  bool leaves_out(const clang::FunctionDecl* function) const { return extent_.leaves_out(function); }
  /// `graph::Tensor` or a class derived from it, such as `graph::Element`; references are looked through.
  bool is_tensor(clang::QualType type) const;
  clang::QualType tensor_type() const;

  const CallGraph& call_graph() const { return *call_graph_; }
  const FunctionTargets& function_targets() const { return *function_targets_; }
  /// Finds the call graph again, with these as what a `std::function` from outside may call.
  void follow(const FunctionTargets& targets);

 private:
  bool in_own_code(const clang::Decl* declaration) const;
  bool in_toolchain(const clang::Decl* declaration) const;
  void collect(const clang::Decl* declaration);
  void collect_virtual_methods(const clang::Decl* declaration);
  void collect_function(const clang::FunctionDecl* function);
  bool wraps_unconverted_code(const clang::FunctionDecl* function) const;

  clang::ASTContext& context_;
  const clang::Preprocessor& preprocessor_;
  Extent extent_;
  std::string api_folder_, c_folder_;
  const clang::CXXRecordDecl* tensor_;
  mutable llvm::DenseMap<clang::FileID, bool> api_files_;
  mutable llvm::DenseMap<const clang::FunctionDecl*, bool> wrappers_;
  llvm::DenseSet<clang::FileID> annotated_files_;
  llvm::DenseSet<const clang::Decl*> collected_;
  std::vector<const clang::FunctionDecl*> graph_functions_, graph_templates_;
  std::vector<const clang::DeclaratorDecl*> declarations_;
  std::unique_ptr<FunctionTargets> function_targets_;
  std::unique_ptr<CallGraph> call_graph_;
};

}  // namespace graphlift
