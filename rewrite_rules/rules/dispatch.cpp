#include "rules/dispatch.h"

#include <clang/AST/ASTLambda.h>

#include "analysis/call_graph.h"
#include "rules/functions.h"
#include "rules/lines.h"
#include "rules/names.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

struct Obstacle {
  const char* what;
  const char* instead;
};

std::optional<Obstacle> obstacle(const Program& program, const FunctionDecl* function) {
  constexpr const char* kWrap = "call it from a plain function that has the annotation";
  if (function->getTemplateInstantiationPattern() != nullptr)
    return Obstacle{"a template cannot be a graph function", kWrap};
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(function)) {
    return Obstacle{"a constructor or destructor cannot be a graph function", "annotate a method that it calls"};
  }
  if (function->isConstexprSpecified() || function->isConsteval()) {
    return Obstacle{"a graph function cannot be 'constexpr'", "drop 'constexpr'"};
  }
  if (function->isVariadic()) return Obstacle{"a graph function cannot take '...'", "pass a vector"};
  if (!isa_and_nonnull<CompoundStmt>(function->getBody()) || function->isDefaulted()) {
    return Obstacle{"a graph function needs a plain body in braces", kWrap};
  }
  const auto refers = [](QualType part) {
    return part->isReferenceType() || part->isPointerType() || std_name(part) == "basic_string_view";
  };
  if (any_part(program, function->getReturnType(), refers)) {
    return Obstacle{"a graph function cannot return a reference, a pointer or a view", "return the value"};
  }
  return std::nullopt;
}

/// The lists that the dispatch and its `enter` are written from.
struct Arguments {
  void add(Twin& twin, const std::string& in_original, const std::string& name, StringRef shown, QualType type) {
    passed.push_back(in_original);
    parameters.push_back(cat(type_name(twin, type), "& ", name));
    roots.push_back(cat('{', quoted(shown), ", ", name, '}'));
  }

  std::vector<std::string> passed{"gl_function"}, parameters, roots, for_twin;
};

/// Returns false when an unnamed parameter cannot be given a name.
bool add_parameter(Twin& twin, const ParmVarDecl* parameter, Arguments& arguments) {
  const std::string name = local_name(parameter);
  const QualType type = parameter->getType();
  twin.place = parameter->getLocation();
  require_walkable(twin, type.getNonReferenceType(), twin.place);
  arguments.add(twin, name, name, parameter->getName(), type.getNonReferenceType());
  if (is_held(role_of(twin.program, type))) {
    arguments.for_twin.push_back(cat("gl_::hold<", value_type_name(twin, type), ">(", name, ')'));
  } else {
    arguments.for_twin.push_back(type->isRValueReferenceType() ? cat("::std::move(", name, ')') : name);
  }
  return parameter->getIdentifier() != nullptr || twin.unit.edits.insert(parameter->getLocation(), cat(' ', name, ' '));
}

}  // namespace

void add_dispatch(Unit& unit, const FunctionDecl* function) {
  // A lambda inside a graph function joins its graph. Its own body runs only when that one's does.
  const FunctionDecl* outer = enclosing_function(function);
  if (outer != nullptr && owning_graph_function(outer) != nullptr) return;

  Twin twin(unit, function);
  const SourceLocation at = twin.place = function->getLocation();
  if (const std::optional<Obstacle> problem = obstacle(unit.program, function)) {
    twin.refuse(at, problem->what, problem->instead);
    return;
  }
  const std::string result =
      function->getReturnType()->isVoidType() ? "void" : value_type_name(twin, function->getReturnType());

  Arguments arguments;
  for (const auto& [variable, type] : implicit_parameters(function)) {
    const std::string name = variable != nullptr ? local_name(variable) : "gl_self";
    require_walkable(twin, type, at);
    arguments.add(twin, variable != nullptr ? name : "*this", name, variable != nullptr ? name : "this", type);
    arguments.for_twin.push_back(name);
  }
  bool is_editable = true;
  for (const ParmVarDecl* parameter : function->parameters())
    is_editable = add_parameter(twin, parameter, arguments) && is_editable;

  const SourceManager& sources = unit.program.sources();
  const PresumedLoc place = sources.getPresumedLoc(sources.getExpansionLoc(at));
  const int entry = unit.entries++;
  const std::string dispatch =
      cat(" static gl_::Function gl_function(", quoted(display_name(function)), ", ", quoted(place.getFilename()), ", ",
          place.getLine(), "); if (gl_::as_graph()) return gl_::enter<gl_twins, ", entry, ", ", result, ">(",
          commas(arguments.passed), ");");
  const SourceLocation inside =
      Lexer::getLocForEndOfToken(function->getBody()->getBeginLoc(), 0, sources, twin.context.getLangOpts());
  if (!is_editable || function->getBody()->getBeginLoc().isMacroID() || !unit.edits.insert(inside, dispatch)) {
    twin.refuse(at, "a graph function that a macro or a forced include defines cannot be rewritten",
                "write its head and braces in a source file, or in a header that one includes");
    return;
  }

  arguments.parameters.insert(arguments.parameters.begin(), cat("gl_::Entry<", entry, ">, gl_::Function& gl_function"));
  unit.members +=
      cat(line_directive(sources, sources.getExpansionLoc(at), true), "static ", result, " enter(",
          commas(arguments.parameters), ") { return gl_::call<", result, ">(gl_function, {", commas(arguments.roots),
          "}, [&] { return ", unit.twin_name(function), '(', commas(arguments.for_twin), "); }); }");
}

}  // namespace graphlift::rules
