// clangd parses a file's leading includes once, as its *preamble*, and only the rest again after each edit.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/Lex/Preprocessor.h>

#include <vector>

#include "attributes.h"

namespace graphlift {

/// What one parse saw that the syntax tree does not show.
struct Sightings {
  std::vector<clang::SourceLocation> annotations, errors;
  std::vector<Misspelling> misspellings;
};

/// Whether the analysis may read this function's body, which clangd would skip in a preamble.
class NeededBodies {
 public:
  explicit NeededBodies(const clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}
  bool contains(const clang::Decl* function);

 private:
  const clang::Preprocessor& preprocessor_;
  llvm::DenseMap<clang::FileID, bool> files_;
};

/// Stores the sightings and the list of the user's headers in the preamble, as attributes of a hidden declaration.
void store_in_preamble(clang::ASTContext& context, const clang::Preprocessor& preprocessor, const Sightings& seen);

/// Adds the preamble's sightings to `seen`, and returns the declarations of the user's headers there. Walking the whole
/// translation unit for them would load the standard library's too, which takes longer than the parse.
std::vector<const clang::Decl*> load_from_preamble(clang::ASTContext& context, Sightings& seen);

}  // namespace graphlift
