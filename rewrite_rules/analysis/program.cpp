#include "analysis/program.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/HeaderSearch.h>
#include <llvm/Support/Path.h>

#include "analysis/call_graph.h"
#include "analysis/clang_versions.h"
#include "analysis/function_targets.h"
#include "analysis/library/library_table.h"
#include "analysis/traced.h"
#include "analysis/types.h"
#include "analysis/walk.h"

namespace graphlift {
namespace {

using namespace clang;

bool declared_with(const FunctionDecl* function, llvm::StringRef attribute) {
  return function != nullptr && llvm::any_of(function->redecls(), [&](const FunctionDecl* declaration) {
           return llvm::any_of(declaration->specific_attrs<AnnotateAttr>(),
                               [&](const AnnotateAttr* found) { return found->getAnnotation() == attribute; });
         });
}

bool has_attribute(const FunctionDecl* function, llvm::StringRef attribute) {
  return declared_with(function, attribute) || declared_with(function->getTemplateInstantiationPattern(), attribute);
}

const CXXRecordDecl* find_api_class(ASTContext& context, llvm::StringRef name) {
  const auto* scope =
      context.getTranslationUnitDecl()->lookup(&context.Idents.get("graph")).find_first<NamespaceDecl>();
  const auto* found = scope != nullptr ? scope->lookup(&context.Idents.get(name)).find_first<CXXRecordDecl>() : nullptr;
  return found != nullptr ? found->getDefinition() : nullptr;
}

FileID file_of(SourceLocation at, const SourceManager& sources) {
  return sources.getFileID(sources.getExpansionLoc(at));
}

llvm::StringRef folder_of(FileID file, const SourceManager& sources) {
  const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  return entry ? sources.getFileManager().getCanonicalName(entry->getDir()) : "";
}

bool is_within(llvm::StringRef folder, llvm::StringRef root) {
  return !root.empty() && folder.consume_front(root) && (folder.empty() || llvm::sys::path::is_separator(folder[0]));
}

/// Whether a call through a class of the standard library, such as `std::exception`, can reach its methods.
bool has_standard_interface(const CXXRecordDecl* record) {
  return !record->forallBases(
      [](const CXXRecordDecl* base) { return !in_standard_library(base) || !base->isPolymorphic(); });
}

}  // namespace

bool is_graph_function(const FunctionDecl* function) { return has_attribute(function, kFunctionAttribute); }
bool is_pure(const FunctionDecl* function) { return has_attribute(function, kPureAttribute); }

const FunctionDecl* representative(const FunctionDecl* function) {
  const FunctionDecl* definition = nullptr;
  return function->hasBody(definition) ? definition : function->getCanonicalDecl();
}

std::string describe(const FunctionDecl* function) {
  if (isLambdaCallOperator(function)) return "a lambda";
  std::string name = isa<CXXConstructorDecl>(function) ? cast<CXXMethodDecl>(function)->getParent()->getNameAsString()
                                                       : function->getNameAsString();
  if (const auto* owner = dyn_cast<CXXRecordDecl>(function->getDeclContext()); owner && owner->getIdentifier()) {
    name = owner->getNameAsString() + "::" + name;
  }
  return "'" + name + "'";
}

bool is_library_file(FileID file, const Preprocessor& preprocessor) {
  const SourceManager& sources = preprocessor.getSourceManager();
  if (file == sources.getMainFileID()) return false;
  const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  return !entry || SrcMgr::isSystem(preprocessor.getHeaderSearchInfo().getFileDirFlavor(*entry));
}

Extent whole_unit(const ASTContext& context, std::vector<SourceLocation> annotations) {
  const TranslationUnitDecl* unit = context.getTranslationUnitDecl();
  return {std::move(annotations), {unit->decls_begin(), unit->decls_end()}};
}

Program::Program(ASTContext& context, const Preprocessor& preprocessor, Extent extent)
    : context_(context),
      preprocessor_(preprocessor),
      extent_(std::move(extent)),
      tensor_(find_api_class(context, "Tensor")),
      function_targets_(std::make_unique<FunctionTargets>()) {
  // Users may have a namespace `graph` too, so GraphLift's headers are known by their folder.
  if (const CXXRecordDecl* landmark = find_api_class(context, "InternalError")) {
    api_folder_ = folder_of(file_of(landmark->getLocation(), sources()), sources());
  }
  if (const auto* landmark =
          context.getTranslationUnitDecl()->lookup(&context.Idents.get("div_t")).find_first<TypeDecl>()) {
    c_folder_ = folder_of(file_of(landmark->getLocation(), sources()), sources());
  }
  for (const SourceLocation at : extent_.annotations) annotated_files_.insert(file_of(at, sources()));
  for (const Decl* declaration : extent_.declarations) collect(declaration);
  if (annotate_traced_functions(*this)) {
    collected_.clear();
    for (auto* functions : {&graph_functions_, &graph_templates_}) functions->clear();
    declarations_.clear();
    for (const Decl* declaration : extent_.declarations) collect(declaration);
  }
  call_graph_ = std::make_unique<CallGraph>(*this);
}

Program::~Program() = default;

bool Program::in_graph_api(const Decl* declaration) const {
  if (api_folder_.empty() || declaration->getLocation().isInvalid()) return false;
  const FileID file = file_of(declaration->getLocation(), sources());
  const auto [entry, is_new] = api_files_.try_emplace(file, false);
  if (is_new && file != sources().getMainFileID()) {
    // The API's plain structs are built and read like the user's own.
    const StringRef name = llvm::sys::path::filename(sources().getFilename(sources().getLocForStartOfFile(file)));
    entry->second = is_within(folder_of(file, sources()), api_folder_) && name != "aggregates.hpp";
  }
  return entry->second;
}

bool Program::in_own_code(const Decl* declaration) const {
  const SourceLocation at = declaration->getLocation();
  if (at.isInvalid() || in_graph_api(declaration) || in_eigen(declaration)) return false;
  if (!sources().isInSystemHeader(at)) return true;
  const FileID file = file_of(at, sources());
  return annotated_files_.contains(file) || !is_library_file(file, preprocessor_);
}

/// C's library, and what the compiler and the standard library keep under reserved names.
bool Program::in_toolchain(const Decl* declaration) const {
  const Decl* outermost = declaration;
  while (!outermost->getDeclContext()->getRedeclContext()->isTranslationUnit())
    outermost = cast<Decl>(outermost->getDeclContext());
  const auto* named = dyn_cast<NamedDecl>(outermost);
  if (named != nullptr && named->getIdentifier() != nullptr && named->getName().starts_with("_")) return true;
  if (isa<NamespaceDecl>(outermost)) return false;
  if (const auto* function = dyn_cast<FunctionDecl>(outermost); function != nullptr && !can_convert(function))
    return true;
  return outermost->getDeclContext()->isExternCContext() &&
         is_within(folder_of(file_of(outermost->getLocation(), sources()), sources()), c_folder_);
}

bool Program::in_user_code(const Decl* declaration) const {
  return in_own_code(declaration) || (in_other_library(declaration) && !in_toolchain(declaration));
}

bool Program::in_other_library(const Decl* declaration) const {
  return declaration->getLocation().isValid() && !in_own_code(declaration) && !in_graph_api(declaration) &&
         !in_standard_library(declaration) && !in_eigen(declaration);
}

bool Program::can_convert(const FunctionDecl* function) const {
  return in_other_library(function) && !function->isImplicit() && function->getBuiltinID() == 0 &&
         !function->isReservedGlobalPlacementOperator() && !find_standard_function(function);
}

bool Program::is_skipped(const FunctionDecl* function) const {
  // Nor has it looked for the overriders in a library.
  if (sema() == nullptr && function->isPureVirtual()) return can_convert(function) && !in_toolchain(function);
  const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
  const FunctionDecl* definition = nullptr;
  return (pattern != nullptr ? pattern : function)->isDefined(definition) && definition->hasSkippedBody() &&
         can_convert(function);
}

bool Program::has_twin(const FunctionDecl* function) const {
  const Origin from = origin(function);
  return from == Origin::user || (from == Origin::opaque && is_graph_function(function)) || is_skipped(function);
}

/// Whether a `[[graph::pure]]` function of host values uses what has no twin, so that it can only be run as it is.
bool Program::wraps_unconverted_code(const FunctionDecl* function) const {
  const auto [known, is_new] = wrappers_.try_emplace(function, false);
  if (!is_new) return known->second;
  bool wraps = false, has_tensors = false;
  walk(function, [&](const Stmt* node, SourceLocation /*at*/) {
    const auto* e = dyn_cast<Expr>(node);
    if (e == nullptr || e->getType().isNull()) return;
    has_tensors = has_tensors || is_tensor(e->getType());
    const CXXRecordDecl* record = e->getType()->getAsCXXRecordDecl();
    const auto* call = dyn_cast<CallExpr>(e);
    const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    wraps = wraps || (record != nullptr && (in_eigen(record) || in_other_library(record))) ||
            (callee != nullptr && !is_pure(callee) && !is_graph_function(callee) && origin(callee) == Origin::opaque);
  });
  return wrappers_[function] = wraps && !has_tensors;
}

Origin Program::origin(const FunctionDecl* function) const {
  function = representative(function);
  if (function->getBody() != nullptr && can_convert(function)) return Origin::user;
  if (function->hasBody() && in_user_code(function)) {
    const bool is_wrapper = is_pure(function) && !is_graph_function(function) && wraps_unconverted_code(function);
    return is_wrapper ? Origin::opaque : Origin::user;
  }
  const FunctionDecl* first = function->getCanonicalDecl();
  if (in_graph_api(function) || in_graph_api(first)) return Origin::graph_api;
  const bool provided = function->getBuiltinID() != 0 || function->isImplicit() || function->isDefaulted();
  return provided || !in_own_code(function) || !in_own_code(first) ? Origin::library : Origin::opaque;
}

bool Program::is_tensor(QualType type) const {
  const CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  if (tensor_ == nullptr || record == nullptr || !record->hasDefinition()) return false;
  return record->getDefinition() == tensor_ || record->isDerivedFrom(tensor_);
}

void Program::follow(const FunctionTargets& targets) {
  *function_targets_ = targets;
  call_graph_ = std::make_unique<CallGraph>(*this);
}

QualType Program::tensor_type() const { return type_of(tensor_); }

// Closure types and local classes are members of their function, so no statement needs a visit.
void Program::collect(const Decl* declaration) {
  if (declaration == nullptr) return;
  if (!in_own_code(declaration)) return collect_virtual_methods(declaration);
  if (!collected_.insert(declaration).second) return;
  const auto collect_all = [&](const auto& declarations) {
    for (const Decl* each : declarations) collect(each);
  };
  if (const auto* function = dyn_cast<FunctionDecl>(declaration)) {
    collect_function(function);
  } else if (const auto* variable = dyn_cast<VarDecl>(declaration)) {
    if (variable->isFileVarDecl() && !variable->isTemplated()) declarations_.push_back(variable);
  } else if (const auto* befriended = dyn_cast<FriendDecl>(declaration)) {
    collect(befriended->getFriendDecl());
  } else if (const auto* functions = dyn_cast<FunctionTemplateDecl>(declaration)) {
    collect(functions->getTemplatedDecl());
    for (const FunctionDecl* instance : functions->specializations()) collect(representative(instance));
  } else if (const auto* classes = dyn_cast<ClassTemplateDecl>(declaration)) {
    collect(classes->getTemplatedDecl());
    collect_all(classes->specializations());
  } else if (const auto* partial = dyn_cast<ClassTemplatePartialSpecializationDecl>(declaration)) {
    collect_all(partial->getSpecializedTemplate()->specializations());
  }
  if (const auto* scope = dyn_cast<DeclContext>(declaration)) collect_all(scope->decls());
}

// The rest of a library matters only where graph code names it, so a large one costs little.
void Program::collect_virtual_methods(const Decl* declaration) {
  if (!isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl, ClassTemplateDecl>(declaration)) return;
  const auto* space = dyn_cast<NamespaceDecl>(declaration);
  if (space != nullptr && (space->isStdNamespace() || space->getName() == "Eigen")) return;
  if (!in_user_code(declaration) || !collected_.insert(declaration).second) return;
  if (const auto* classes = dyn_cast<ClassTemplateDecl>(declaration)) {
    for (const Decl* each : classes->specializations()) collect_virtual_methods(each);
    return;
  }
  const auto* record = dyn_cast<CXXRecordDecl>(declaration);
  if (record != nullptr && (record->isDependentContext() || !record->isThisDeclarationADefinition())) return;
  for (const Decl* each : cast<DeclContext>(declaration)->decls()) collect_virtual_methods(each);
  if (record == nullptr || !record->isPolymorphic() || has_standard_interface(record)) return;
  for (const CXXMethodDecl* method : record->methods()) {
    if (method->isVirtual()) collect_function(representative(method));
  }
}

void Program::collect_function(const FunctionDecl* function) {
  if (function != representative(function)) {
    collect(representative(function));
    return;
  }
  if (leaves_out(function)) return;
  const bool dependent = function->isDependentContext();
  if (!dependent) declarations_.push_back(function);
  if (function->hasBody() && is_graph_function(function)) {
    (dependent ? graph_templates_ : graph_functions_).push_back(function);
  }
}

}  // namespace graphlift
