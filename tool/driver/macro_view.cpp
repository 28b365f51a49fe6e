#include "driver/macro_view.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>

#include <vector>

#include "rules/emission/macro_uses.h"

namespace graphlift {
namespace {

/// The other compiler's macros are defined under this prefix, so that Clang lexes their values.
constexpr llvm::StringLiteral kAliasPrefix = "__graphlift_predefined_";

using rules::describes_compiler;

/// Exchanges the two compilers' definitions wherever the preprocessor passes between user and system code.
class MacroSwitch : public clang::PPCallbacks {
 public:
  MacroSwitch(clang::Preprocessor& preprocessor, const MacroView& view) : preprocessor_(preprocessor), view_(view) {}

  void FileChanged(clang::SourceLocation location, FileChangeReason, clang::SrcMgr::CharacteristicKind kind,
                   clang::FileID) override {
    // The source is entered once before the predefined macros are read, and again after them.
    if (preprocessor_.getPredefinesFileID().isInvalid()) return;
    const clang::SourceManager& sources = preprocessor_.getSourceManager();
    const clang::FileID file = sources.getFileID(sources.getExpansionLoc(location));
    const bool is_user_header = !clang::SrcMgr::isSystem(kind) && file != preprocessor_.getPredefinesFileID();
    const bool is_user_code = file == sources.getMainFileID() || (view_.covers_headers && is_user_header);
    if (is_user_code == in_user_code_) return;
    in_user_code_ = is_user_code;
    if (hidden_.empty()) find_differences();
    for (Hidden& macro : hidden_) exchange(macro, location);
  }

 private:
  /// A definition that is out of sight for now; null where the macro is undefined.
  struct Hidden {
    clang::IdentifierInfo* name;
    clang::MacroInfo* definition;
  };

  void find_differences() {
    for (const auto& macro : preprocessor_.macros()) {
      const llvm::StringRef name = macro.first->getName();
      if (describes_compiler(name) && !view_.predefined.contains(name.str())) {
        hidden_.push_back({preprocessor_.getIdentifierInfo(name), nullptr});
      }
    }
    for (const auto& [name, value] : view_.predefined) {
      if (preprocessor_.isMacroDefined(name) && !describes_compiler(name)) continue;
      const clang::IdentifierInfo* alias = preprocessor_.getIdentifierInfo(kAliasPrefix.str() + name);
      hidden_.push_back({preprocessor_.getIdentifierInfo(name), preprocessor_.getMacroInfo(alias)});
    }
  }

  void exchange(Hidden& macro, clang::SourceLocation location) {
    clang::MacroInfo* visible = preprocessor_.getMacroInfo(macro.name);
    if (macro.definition) {
      preprocessor_.appendDefMacroDirective(macro.name, macro.definition, location);
    } else if (visible) {
      preprocessor_.appendMacroDirective(
          macro.name, new (preprocessor_.getPreprocessorAllocator()) clang::UndefMacroDirective(location));
    }
    macro.definition = visible;
  }

  clang::Preprocessor& preprocessor_;
  const MacroView& view_;
  std::vector<Hidden> hidden_;
  bool in_user_code_ = false;
};

class MacroViewAction : public clang::WrapperFrontendAction {
 public:
  MacroViewAction(std::unique_ptr<clang::FrontendAction> action, const MacroView& view)
      : WrapperFrontendAction(std::move(action)), view_(view) {}

 private:
  bool BeginSourceFileAction(clang::CompilerInstance& compiler) override {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    std::string aliases;
    for (const auto& [name, value] : view_.predefined) {
      aliases += llvm::Twine("#define " + kAliasPrefix + name + " " + value + "\n").str();
    }
    preprocessor.setPredefines(aliases + preprocessor.getPredefines());
    preprocessor.addPPCallbacks(std::make_unique<MacroSwitch>(preprocessor, view_));
    return WrapperFrontendAction::BeginSourceFileAction(compiler);
  }

  const MacroView& view_;
};

}  // namespace

std::unique_ptr<clang::FrontendAction> with_macro_view(std::unique_ptr<clang::FrontendAction> action,
                                                       const MacroView& view) {
  if (view.predefined.empty()) return action;
  return std::make_unique<MacroViewAction>(std::move(action), view);
}

}  // namespace graphlift
