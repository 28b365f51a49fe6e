#include "editor/preamble.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExternalASTSource.h>
#include <llvm/Support/Path.h>

#include <array>

#include "analysis/program.h"

namespace graphlift {
namespace {

using namespace clang;

constexpr StringRef kRecord = "__graphlift_preamble", kHeader = "header", kAnnotation = "annotation", kError = "error";
/// Its message follows.
constexpr StringRef kMisspelling = "misspelling:";

/// The parts of the standard library that construct or call the user's code, and whose bodies are not `constexpr`.
bool runs_users_code(StringRef path) {
  const StringRef name = llvm::sys::path::stem(path);
  const auto has = [&](StringRef part) { return name.contains(part); };
  return name == "invoke" || llvm::any_of(std::array{"_ptr", "alloc", "function", "map", "tree", "hashtable"}, has);
}

}  // namespace

bool NeededBodies::contains(const Decl* function) {
  const SourceManager& sources = preprocessor_.getSourceManager();
  const SourceLocation at = sources.getExpansionLoc(function->getLocation());
  const auto [entry, is_new] = files_.try_emplace(sources.getFileID(at));
  if (is_new) {
    const StringRef text = sources.getBufferData(entry->first);
    entry->second = !is_library_file(entry->first, preprocessor_) || text.contains(kFunctionAttribute) ||
                    text.contains("namespace graph") || runs_users_code(sources.getFilename(at));
  }
  return entry->second;
}

void store_in_preamble(ASTContext& context, const Preprocessor& preprocessor, const Sightings& seen) {
  TranslationUnitDecl* unit = context.getTranslationUnitDecl();
  auto* record = TypedefDecl::Create(context, unit, {}, {}, &context.Idents.get(kRecord),
                                     context.getTrivialTypeSourceInfo(context.VoidTy));
  record->setImplicit();
  const auto add = [&](StringRef kind, SourceLocation at) {
    record->addAttr(AnnotateAttr::CreateImplicit(context, kind, nullptr, 0, at));
  };
  for (const SourceLocation at : seen.annotations) add(kAnnotation, at);
  for (const SourceLocation at : seen.errors) add(kError, at);
  for (const Misspelling& each : seen.misspellings) add(kMisspelling.str() + each.message, each.at);

  const SourceManager& sources = context.getSourceManager();
  llvm::SetVector<FileID> headers;
  for (unsigned index = 1; index < sources.local_sloc_entry_size(); ++index) {
    const SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(index);
    if (!entry.isFile()) continue;
    const FileID file = sources.getFileID(SourceLocation::getFromRawEncoding(entry.getOffset()));
    if (!is_library_file(file, preprocessor)) headers.insert(file);
  }
  for (const SourceLocation at : seen.annotations) headers.insert(sources.getFileID(sources.getExpansionLoc(at)));
  for (const FileID file : headers) add(kHeader, sources.getLocForStartOfFile(file));
  unit->addDecl(record);
}

std::vector<const Decl*> load_from_preamble(ASTContext& context, Sightings& seen) {
  const auto* record = context.getTranslationUnitDecl()->lookup(&context.Idents.get(kRecord)).find_first<TypedefDecl>();
  if (record == nullptr || context.getExternalSource() == nullptr) return {};
  const SourceManager& sources = context.getSourceManager();
  std::vector<const Decl*> declarations;
  for (const AnnotateAttr* item : record->specific_attrs<AnnotateAttr>()) {
    if (item->getAnnotation() == kHeader) {
      const FileID file = sources.getFileID(item->getLocation());
      llvm::SmallVector<Decl*> found;
      context.getExternalSource()->FindFileRegionDecls(file, 0, sources.getFileIDSize(file), found);
      llvm::append_range(declarations, found);
    } else if (StringRef message = item->getAnnotation(); message.consume_front(kMisspelling)) {
      seen.misspellings.push_back({item->getLocation(), message.str()});
    } else {
      (item->getAnnotation() == kError ? seen.errors : seen.annotations).push_back(item->getLocation());
    }
  }
  return declarations;
}

}  // namespace graphlift
