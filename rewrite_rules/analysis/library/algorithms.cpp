#include "analysis/library/algorithms.h"

#include <clang/AST/DeclCXX.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

#include "analysis/library/arrays.h"
#include "analysis/library/library_table.h"
#include "analysis/types.h"

namespace graphlift {

llvm::SmallVector<Algorithm, 2> algorithm_rows(const clang::FunctionDecl* callee) {
  static constexpr std::array kRows{
#define GRAPHLIFT_ALGORITHM(names, form, steps, result) Algorithm{names, form, steps, Algorithm::Result::result},
#include "analysis/library/algorithms.def"
#undef GRAPHLIFT_ALGORITHM
  };
  llvm::SmallVector<Algorithm, 2> rows;
  const bool is_method = llvm::isa<clang::CXXMethodDecl>(callee) && !callee->isOverloadedOperator();
  if (!in_standard_library(callee) || is_method || callee->getNumParams() == 0) return rows;
  const std::string name = library_name(callee);
  const std::string qualified = llvm::isa<clang::CXXMethodDecl>(callee) ? "ranges::" + name : name;
  llvm::copy_if(kRows, std::back_inserter(rows), [&](const Algorithm& row) {
    return llvm::is_contained(llvm::split(row.names, ' '), name) || row.names == qualified;
  });
  return rows;
}

llvm::SmallVector<Algorithm, 2> staged_algorithms(const clang::FunctionDecl* callee) {
  if (callee->getNumParams() == 0) return {};
  const clang::QualType first = callee->getParamDecl(0)->getType();
  if (!is_staged_position(first) && !is_flat(array_element_type(first)) && !standard_class(first).ends_with("_view") &&
      standard_class(first) != "subrange")
    return {};
  return algorithm_rows(callee);
}

}  // namespace graphlift
