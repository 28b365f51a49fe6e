#include "checks/fix_its.h"

#include <clang/AST/ASTLambda.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

#include <optional>

#include "analysis/creations.h"
#include "analysis/library/library_calls.h"

namespace graphlift {
namespace {

using namespace clang;

bool names_standard(const Expr* expression, llvm::StringRef name) {
  const auto* reference = dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts());
  return reference != nullptr && in_standard_library(reference->getDecl()) &&
         reference->getDecl()->getNameAsString() == name;
}

std::optional<std::string> literal_text(const Expr* expression) {
  // A macro's text may differ in another build.
  if (expression->getBeginLoc().isMacroID() || expression->getEndLoc().isMacroID()) return std::nullopt;
  expression = expression->IgnoreParenImpCasts();
  if (names_standard(expression, "endl")) return "\n";
  if (const auto* text = dyn_cast<StringLiteral>(expression); text && text->isOrdinary())
    return text->getString().str();
  const auto* character = dyn_cast<CharacterLiteral>(expression);
  if (character == nullptr || !character->getType()->isCharType()) return std::nullopt;
  return std::string(1, static_cast<char>(character->getValue()));
}

/// A line of output: values, with a text, perhaps empty, before, between and after them.
struct Line {
  std::vector<std::string> texts{""}, values;
};

/// `print` puts a space between its arguments and ends the line, so the texts must have just those to give up.
std::optional<std::string> as_print(const Line& line) {
  std::vector<std::string> arguments;
  for (std::size_t index = 0; index < line.texts.size(); ++index) {
    llvm::StringRef text = line.texts[index];
    const bool first = index == 0, last = index == line.values.size();
    if (last && !text.consume_back("\n")) return std::nullopt;
    if (text != (first || last ? "" : " ")) {
      if ((!first && !text.consume_front(" ")) || (!last && !text.consume_back(" "))) return std::nullopt;
      const auto needs_escape = [](unsigned char letter) { return letter < ' ' || letter == '"' || letter == '\\'; };
      if (llvm::any_of(text, needs_escape)) return std::nullopt;
      arguments.push_back('"' + text.str() + '"');
    }
    if (!last) arguments.push_back(line.values[index]);
  }
  return "graph::print(" + llvm::join(arguments, ", ") + ")";
}

/// The text of `puts("...")`, or of a `printf("...")` without conversions.
std::optional<Line> line_of_c_call(const CallExpr* call) {
  const FunctionDecl* callee = call->getDirectCallee();
  const auto text = callee != nullptr && call->getNumArgs() == 1 ? literal_text(call->getArg(0)) : std::nullopt;
  if (text && library_name(callee) == "puts") return Line{{*text + '\n'}, {}};
  if (text && library_name(callee) == "printf" && !llvm::is_contained(*text, '%')) return Line{{*text}, {}};
  return std::nullopt;
}

bool has_comment_or_directive(llvm::StringRef text) {
  const auto is_directive = [](llvm::StringRef line) { return line.ltrim().starts_with('#'); };
  return text.contains("//") || text.contains("/*") || llvm::any_of(llvm::split(text, '\n'), is_directive);
}

/// A header that does not use GraphLift itself may have includers that lack it.
bool can_call_print(SourceLocation at, const Program& program) {
  const SourceManager& sources = program.sources();
  const FileID file = sources.getFileID(at);
  const llvm::StringRef text = sources.getBufferData(file);
  if (file != sources.getMainFileID() && !text.contains("graph/graph.hpp") && !text.contains("graph::")) return false;
  ASTContext& context = program.context();
  const auto* api = context.getTranslationUnitDecl()->lookup(&context.Idents.get("graph")).find_first<NamespaceDecl>();
  return api != nullptr && llvm::any_of(api->lookup(&context.Idents.get("print")), [&](const NamedDecl* print) {
           return sources.isBeforeInTranslationUnit(print->getLocation(), at);
         });
}

bool is_in_method(const FunctionDecl* function) {
  while (function != nullptr && isLambdaCallOperator(function)) function = enclosing_function(function);
  return function != nullptr && function->isCXXInstanceMember();
}

}  // namespace

const CXXOperatorCallExpr* as_insertion(const Stmt* node) {
  const auto* call = dyn_cast_or_null<CXXOperatorCallExpr>(node);
  return call != nullptr && call->getOperator() == OO_LessLess ? call : nullptr;
}

Fixes FixIts::create_once(const Call& creation, const Writes& writes) {
  const FunctionDecl* function = creation.caller;
  const Stmt* statement = creation.site;
  const Stmt* above = parent(function, statement);
  while (isa_and_nonnull<Expr, DeclStmt>(above)) statement = std::exchange(above, parent(function, above));
  // Anywhere but in a block, a new `if` could capture an `else`.
  if (!isa_and_nonnull<CompoundStmt>(above) || statement->getBeginLoc().isMacroID()) return {};

  if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
    const auto* variable = declarations->isSingleDecl() ? dyn_cast<VarDecl>(declarations->getSingleDecl()) : nullptr;
    // In a method, one variable for all objects and one for each are both likely.
    if (variable == nullptr || api_class(variable->getType(), program_) != "Variable" || is_in_method(function))
      return {};
    return {FixItHint::CreateInsertion(statement->getBeginLoc(), "static ")};
  }
  const Expr* holder = filled_holder(statement, program_);
  if (holder == nullptr || holder->getType()->isPointerType()) return {};
  const auto lasts = [&](const Write* write) { return write->fills_holder && writes.outlives(write->place, function); };
  const std::string name = text_of(holder);
  if (name.empty() || holder->HasSideEffects(program_.context()) ||
      llvm::none_of(writes.at(function, statement), lasts)) {
    return {};
  }
  return {FixItHint::CreateInsertion(statement->getBeginLoc(), "if (!" + name + ") ")};
}

Fixes FixIts::print_instead(const FunctionDecl* function, const Stmt* site) {
  std::optional<Line> line;
  if (as_insertion(site) != nullptr) {
    while (as_insertion(parent(function, site)) != nullptr) site = parent(function, site);
    std::vector<const Expr*> items;
    const Expr* stream = cast<Expr>(site);
    for (; as_insertion(stream) != nullptr; stream = as_insertion(stream)->getArg(0)) {
      items.push_back(as_insertion(stream)->getArg(1));
    }
    if (!names_standard(stream, "cout")) return {};
    line.emplace();
    for (const Expr* item : llvm::reverse(items)) {
      if (const auto text = literal_text(item)) {
        line->texts.back() += *text;
        continue;
      }
      // `print` spells a `bool` as a word, and the order of a call's arguments is open.
      const QualType type = item->getType();
      const bool is_plain = program_.is_tensor(type) || standard_class(type) == "basic_string" ||
                            (type->isArithmeticType() && !type->isBooleanType());
      if (!is_plain || text_of(item).empty() || item->HasSideEffects(program_.context(), false)) return {};
      line->values.push_back(text_of(item));
      line->texts.emplace_back();
    }
  } else if (const auto* call = dyn_cast_or_null<CallExpr>(site)) {
    line = line_of_c_call(call);
  }
  const std::optional<std::string> replacement = line ? as_print(*line) : std::nullopt;
  if (!replacement || site->getBeginLoc().isMacroID() || site->getEndLoc().isMacroID()) return {};
  if (has_comment_or_directive(text_of(site)) || !can_call_print(site->getBeginLoc(), program_)) return {};
  const Stmt* above = parent(function, site);
  const auto* branch = dyn_cast_or_null<IfStmt>(above);
  const bool is_statement =
      isa_and_nonnull<CompoundStmt, CXXForRangeStmt>(above) || (branch != nullptr && branch->getCond() != site);
  return is_statement ? Fixes{FixItHint::CreateReplacement(site->getSourceRange(), *replacement)} : Fixes();
}

const Stmt* FixIts::parent(const FunctionDecl* function, const Stmt* node) {
  const ParentMap& parents = parents_.try_emplace(function, function->getBody()).first->second;
  do {
    node = parents.getParent(node);
  } while (isa_and_nonnull<ExprWithCleanups>(node));
  return node;
}

std::string FixIts::text_of(const Stmt* node) const {
  const CharSourceRange range = CharSourceRange::getTokenRange(node->getSourceRange());
  return Lexer::getSourceText(range, program_.sources(), program_.context().getLangOpts()).str();
}

}  // namespace graphlift
