#include "attributes.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>

#include <array>

#include "analysis/program.h"

namespace graphlift {
namespace {

using namespace clang;

template <const char* const& Name>
class FunctionAttribute : public ParsedAttrInfo {
 public:
  FunctionAttribute() { Spellings = kSpellings; }

  bool diagAppertainsToDecl(Sema& sema, const ParsedAttr& attribute, const Decl* declaration) const override {
    return isa<FunctionDecl>(declaration) || misplaced(sema, attribute);
  }
  bool diagAppertainsToStmt(Sema& sema, const ParsedAttr& attribute, const Stmt* /*statement*/) const override {
    return misplaced(sema, attribute);
  }
  AttrHandling handleDeclAttribute(Sema& sema, Decl* declaration, const ParsedAttr& attribute) const override {
    declaration->addAttr(AnnotateAttr::Create(sema.Context, Name, nullptr, 0, attribute.getRange()));
    return AttributeApplied;
  }

 private:
  static bool misplaced(Sema& sema, const ParsedAttr& attribute) {
    DiagnosticsEngine& diagnostics = sema.getDiagnostics();
    const unsigned id = diagnostics.getCustomDiagID(
        DiagnosticsEngine::Error,
        "[[%0]] applies only to functions; write it before a function's return type, or after a lambda's captures");
    diagnostics.Report(attribute.getLoc(), id) << Name;
    return false;
  }

  static constexpr std::array<Spelling, 1> kSpellings{{{ParsedAttr::AS_CXX11, Name}}};
};

class FeatureTests : public PPCallbacks {
 public:
  explicit FeatureTests(Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void MacroExpands(const Token& name, const MacroDefinition& /*macro*/, SourceRange /*range*/,
                    const MacroArgs* /*arguments*/) override {
    if (name.getIdentifierInfo() != test_) return;
    const SourceManager& sources = preprocessor_.getSourceManager();
    // The test may be wrapped in a macro.
    const auto [file, offset] = sources.getDecomposedExpansionLoc(name.getLocation());
    const llvm::StringRef written =
        sources.getBufferData(file).substr(offset).take_until([](char c) { return c == ')' || c == '\n'; });
    if (written.split('(').second.trim() != kFunctionAttribute) return;
    DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
    diagnostics.Report(
        name.getLocation(),
        diagnostics.getCustomDiagID(DiagnosticsEngine::Error,
                                    "no compiler knows [[graph::function]], so this test would leave functions eager; "
                                    "write the attribute in any case, or test __has_include(<graph/graph.hpp>)"));
  }

 private:
  Preprocessor& preprocessor_;
  const IdentifierInfo* test_ = preprocessor_.getIdentifierInfo("__has_cpp_attribute");
};

}  // namespace

void register_attributes() {
  static const ParsedAttrInfoRegistry::Add<FunctionAttribute<kFunctionAttribute>> kFunction("graph-function", "");
  static const ParsedAttrInfoRegistry::Add<FunctionAttribute<kPureAttribute>> kPure("graph-pure", "");
}

void refuse_feature_tests(Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<FeatureTests>(preprocessor));
}

void AttributeSpelling::watch(Preprocessor& preprocessor) {
  refuse_feature_tests(preprocessor);
  preprocessor.setTokenWatcher([this](const Token& token) { see(token); });
}

void AttributeSpelling::see(const Token& token) {
  if (depth_ == 0) {
    if (after_bracket_ && token.is(tok::l_square)) {
      depth_ = 1;
      used_scope_ = {};
    }
    after_bracket_ = depth_ == 0 && token.is(tok::l_square);
  } else if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) {
    if (depth_++ == 1) finish_attribute(true);
  } else if (token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace)) {
    if (--depth_ == 0) finish_attribute(false);
  } else if (depth_ > 1 || token.isAnnotation()) {
    return;
  } else if (token.is(tok::comma)) {
    finish_attribute(false);
  } else if (token.is(tok::coloncolon)) {
    scope_ = std::exchange(name_, {});
  } else if (token.is(tok::colon)) {
    used_scope_ = std::exchange(name_, {});
  } else if (const IdentifierInfo* identifier = token.getIdentifierInfo()) {
    name_ = identifier->getName();
    if (scope_.empty()) at_ = token.getLocation();
  }
}

void AttributeSpelling::finish_attribute(bool has_arguments) {
  const llvm::StringRef scope = scope_.empty() ? used_scope_ : scope_;
  const llvm::StringRef name = std::exchange(name_, {});
  scope_ = {};
  const bool near_scope = scope.empty() || scope == "graphlift" || scope.edit_distance_insensitive("graph") <= 2;
  const bool meant_as_ours = scope.equals_insensitive("graph") || (near_scope && name.equals_insensitive("function"));
  if (name.empty() || !meant_as_ours) return;

  const std::string written = scope.empty() ? name.str() : (scope + "::" + name).str();
  if (written != kPureAttribute) annotations_.push_back(at_);
  if (written != kFunctionAttribute && written != kPureAttribute) {
    report("unknown attribute [[" + written + "]]; write [[graph::function]] or [[graph::pure]]");
  } else if (has_arguments) {
    report("[[" + written + "]] takes no arguments");
  }
}

void AttributeSpelling::report(const std::string& message) {
  misspellings_.push_back({at_, message});
  diagnostics_.Report(at_, diagnostics_.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << message;
}

}  // namespace graphlift
