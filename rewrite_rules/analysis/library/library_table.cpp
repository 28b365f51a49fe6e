#include "analysis/library/library_table.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Path.h>

#include <array>
#include <vector>

#include "analysis/library/library_types.h"
#include "analysis/types.h"

namespace graphlift {
namespace {

using namespace clang;

/// What the names of an entry stand for.
enum class Scope : std::uint8_t {
  api,          ///< GraphLift's free functions.
  api_header,   ///< All the public functions of one of its headers.
  api_members,  ///< Its classes.
  function,     ///< Functions of C or of `std`, and builtins without their prefix.
  standard,     ///< Free functions of `std` alone.
  members,      ///< Classes and namespaces in `std`, or one member as `class::member`.
  header,       ///< All the functions of a C header.
};

/// An entry with its position in the table.
struct Listed {
  unsigned position;
  LibraryEntry entry;
};

bool matches(StringRef pattern, StringRef name) {
  const bool open_start = pattern.consume_front("*");
  const bool open_end = pattern.consume_back("*");
  if (open_start && open_end) return name.contains(pattern);
  return open_start ? name.ends_with(pattern) : name.starts_with(pattern);
}

/// The names of one scope.
struct Names {
  llvm::StringMap<Listed> exact;
  std::vector<std::pair<StringRef, Listed>> patterns;
};
using Table = std::array<Names, static_cast<std::size_t>(Scope::header) + 1>;

Table make_table() {
  Table table;
  unsigned position = 0;
  const auto add = [&](Scope scope, LibraryEntry entry, StringRef names) {
    Names& known = table.at(static_cast<std::size_t>(scope));
    for (const StringRef each : llvm::split(names, ' ')) {
      const auto [name, staged] = each.ends_with("=") ? std::pair(each, StringRef()) : each.split('=');
      entry.staged_name = staged.empty() ? name : staged;
      if (name.contains('*')) {
        known.patterns.emplace_back(name, Listed{position, entry});
      } else {
        known.exact.try_emplace(name, Listed{position, entry});
      }
    }
    ++position;
  };
#define GRAPHLIFT_LIBRARY(scope, behaviour, access, form, names) \
  add(Scope::scope, {Behaviour::behaviour, Access::access, Form::form, {}}, names);
#include "analysis/library/library.def"
#undef GRAPHLIFT_LIBRARY
  return table;
}

/// Keeps the first entry that any of a function's names fits.
class Search {
 public:
  void try_name(Scope scope, StringRef name) {
    static const Table kTable = make_table();
    const Names& names = kTable.at(static_cast<std::size_t>(scope));
    if (const auto exact = names.exact.find(name); exact != names.exact.end()) offer(exact->second);
    for (const auto& [pattern, listed] : names.patterns) {
      if (pattern.contains("::") == name.contains("::") && matches(pattern, name)) offer(listed);
    }
  }

  /// The classes and namespaces around the function. An inline namespace says nothing about what is in it.
  void try_owners(Scope scope, const FunctionDecl* callee, bool with_namespaces) {
    for (const DeclContext* owner = callee->getDeclContext(); owner != nullptr; owner = owner->getParent()) {
      const auto* named = dyn_cast<NamedDecl>(owner);
      if (named == nullptr || named->getIdentifier() == nullptr) continue;
      if (owner->isNamespace() && (!with_namespaces || named->getName().starts_with("_"))) continue;
      try_name(scope, named->getName());
      try_name(scope, (named->getName() + "::" + library_name(callee)).str());
    }
  }

  std::optional<LibraryEntry> found() const { return best_ != nullptr ? std::optional(best_->entry) : std::nullopt; }

 private:
  void offer(const Listed& listed) {
    if (best_ == nullptr || listed.position < best_->position) best_ = &listed;
  }

  const Listed* best_ = nullptr;
};

/// `sqrtf`, `popcountl` and their like.
std::optional<LibraryEntry> find_without_suffix(StringRef name) {
  if (!name.consume_back("f") && !name.consume_back("l")) return std::nullopt;
  Search search;
  search.try_name(Scope::function, name);
  const std::optional<LibraryEntry> entry = search.found();
  return entry && entry->form >= Form::host_math ? entry : std::nullopt;
}

/// The objects that `std::ranges` has in place of functions.
std::optional<StringRef> algorithm_object(const FunctionDecl* callee) {
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  if (method == nullptr || method->getOverloadedOperator() != OO_Call || !in_standard_library(method)) return {};
  StringRef name = method->getParent()->getName();
  return name.consume_front("__") && name.consume_back("_fn") ? std::optional(name) : std::nullopt;
}

/// A C++ overload of one of C's functions, such as `strchr`, has that function's symbol.
bool is_of_c(const FunctionDecl* callee) {
  return callee->getDeclContext()->getRedeclContext()->isTranslationUnit() &&
         (callee->isExternC() || callee->getBuiltinID() != 0 || callee->hasAttr<AsmLabelAttr>() ||
          StringRef(callee->getNameAsString()).starts_with("__"));
}

StringRef header_of(const FunctionDecl* callee) {
  const SourceManager& sources = callee->getASTContext().getSourceManager();
  return llvm::sys::path::filename(sources.getFilename(sources.getExpansionLoc(callee->getLocation())));
}

bool is_staged_type(QualType type, const ASTContext& context) {
  return type->isArithmeticType() && !type->isAnyComplexType() && context.getTypeSize(type) <= 64;
}

}  // namespace

std::string library_name(const FunctionDecl* callee) {
  if (const std::optional<StringRef> algorithm = algorithm_object(callee)) return algorithm->str();
  return callee->getNameAsString();
}

std::optional<LibraryEntry> find_api_function(const FunctionDecl* callee) {
  Search search;
  if (!isa<CXXMethodDecl>(callee)) search.try_name(Scope::api, callee->getNameAsString());
  search.try_owners(Scope::api_members, callee, false);
  if (!StringRef(callee->getQualifiedNameAsString()).contains("::detail::"))
    search.try_name(Scope::api_header, header_of(callee));
  return search.found();
}

std::optional<LibraryEntry> find_standard_function(const FunctionDecl* callee) {
  const bool is_standard = in_standard_library(callee);
  if (!is_standard && !is_of_c(callee)) return std::nullopt;
  const std::string spelt = library_name(callee);
  StringRef name = spelt;
  const bool is_builtin = name.consume_front("__builtin_");
  const bool is_algorithm = algorithm_object(callee).has_value();
  const bool is_free = is_algorithm || !isa<CXXMethodDecl>(callee);
  const ASTContext& context = callee->getASTContext();

  Search search;
  if (is_free) search.try_name(Scope::function, name);
  if (is_free && is_standard) search.try_name(Scope::standard, name);
  if (is_standard && !is_algorithm) search.try_owners(Scope::members, callee, true);
  if (!is_standard) search.try_name(Scope::header, header_of(callee));
  if (const std::optional<LibraryEntry> entry = search.found()) return entry;
  if (const std::optional<LibraryEntry> entry = is_free ? find_without_suffix(name) : std::nullopt) return entry;
  // The compiler knows which of its builtins depend on their arguments alone.
  if (is_builtin && callee->getBuiltinID() != 0 && context.BuiltinInfo.isConst(callee->getBuiltinID())) {
    return LibraryEntry{Behaviour::pure, Access::reads, Form::none, {}};
  }
  return std::nullopt;
}

std::optional<LibraryEntry> math_function(const FunctionDecl* callee) {
  const std::optional<LibraryEntry> entry = find_standard_function(callee);
  const ASTContext& context = callee->getASTContext();
  const auto is_staged = [&](const ParmVarDecl* parameter) { return is_staged_type(parameter->getType(), context); };
  const bool has_form = entry && entry->form >= Form::libm && is_staged_type(callee->getReturnType(), context) &&
                        llvm::all_of(callee->parameters(), is_staged);
  return has_form ? entry : std::nullopt;
}

bool takes_staged_numbers(const FunctionDecl* callee) {
  const Form form = find_standard_function(callee).value_or(LibraryEntry()).form;
  return in_eigen(callee) || form == Form::staged || form == Form::operation || math_function(callee) ||
         computes_with(callee, is_complex) || computes_with(callee, is_timed) || compares_optional(callee);
}

}  // namespace graphlift
