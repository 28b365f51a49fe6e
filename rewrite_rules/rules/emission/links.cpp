#include "rules/emission/links.h"

#include <clang/Lex/Lexer.h>
#include "analysis/walk.h"
#include "rules/emission/instances.h"
#include "rules/emission/moved_text.h"
#include "rules/expressions/function_objects.h"
#include "rules/expressions/variables.h"
#include "rules/names.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// What an expression takes from the function around it.
struct Needs {
  llvm::SetVector<const ValueDecl*> locals;
  bool self = false;
};

Needs needs_of(Twin& twin, const Stmt* function) {
  Needs needs;
  llvm::DenseSet<const Decl*> own;
  walk(function, twin.context, [&](const Stmt* node, SourceLocation /*at*/) {
    needs.self = needs.self || isa<CXXThisExpr>(node);
    const auto* name = dyn_cast<DeclRefExpr>(node);
    const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (const auto* declared = dyn_cast<DeclStmt>(node)) own.insert(declared->decl_begin(), declared->decl_end());
    if (name != nullptr && twin.locals.variables.contains(name->getDecl()) && !own.contains(name->getDecl()) &&
        (variable == nullptr || !variable->isStaticLocal())) {
      needs.locals.insert(name->getDecl());
    }
  });
  return needs;
}

/// The original's declarations do not run in a graph, and a static that the twin uses is kept elsewhere.
const VarDecl* unready_static(const Twin& twin, const Stmt* e) {
  const VarDecl* found = nullptr;
  visit_text(e, [&](const Stmt* node) {
    const auto* name = dyn_cast<DeclRefExpr>(node);
    const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (variable != nullptr && variable->isStaticLocal() && twin.locals.variables.contains(variable) &&
        !is_constant(twin, variable) && !twin.unit.shared_statics.contains(variable)) {
      found = variable;
    }
    return found == nullptr;
  });
  return found;
}

bool is_lambda(QualType type) { return type->isRecordType() && type->getAsCXXRecordDecl()->isLambda(); }

std::optional<Link> obstacle(const Twin& twin, const ValueDecl* local) {
  const QualType type = local->getType().getNonReferenceType();
  if (local_name(local) != local->getName()) {
    return Link{{}, Refusal::pack_for_host};
  }
  const bool is_twins =
      role_of(twin.program, type) == Role::closure || (is_function_object(type) && !is_callers_function(twin, local));
  if (is_twins || (is_lambda(type) && !local->getType()->isReferenceType())) {
    return Link{{}, Refusal::function_for_host, quoted_name(local)};
  }
  return std::nullopt;
}

std::string capture(const Twin& twin, const ValueDecl* local) {
  const QualType type = local->getType().getNonReferenceType();
  // Asking for a copy of what a reference names would make every field of its class an input of the graph.
  const auto is_users = [&](QualType part) {
    return user_class(twin.program, part) != nullptr || is_lambda(part) || std_name(part) == "unique_ptr";
  };
  const bool has_function = any_part(twin.program, type, {.fields = false}, is_function_object);
  const bool is_copied = has_function ? false
                         : local->getType()->isReferenceType()
                             ? is_walkable(twin.program, type) && !any_part(twin.program, type, is_users)
                             : is_walkable(twin.program, type) && !is_scoped(twin.program, type);
  return cat('{', quoted(local->getName()), is_copied ? ", gl_::Copyable::of(" : ", {gl_::Object::unread(",
             local_object(twin, local), is_copied ? ")}" : ")}}");
}

/// How the text becomes the body of a factory.
struct Wrapping {
  SourceRange range;
  StringRef result;  ///< After the factory's parameters.
  StringRef before, after;
  StringRef use;  ///< After the call of `linked`.
};

Link link_text(Twin& twin, const Stmt* e, std::optional<unsigned> tensors, const Wrapping& wrapping) {
  if (const VarDecl* variable = unready_static(twin, e)) {
    return {{}, Refusal::static_for_host, quoted_name(variable)};
  }
  if (!keep_function_name(twin, e)) return {{}, Refusal::unreachable_function_name};
  const Needs needs = needs_of(twin, e);
  std::vector<std::string> parameters, captures;
  std::string arguments, names;
  for (const ValueDecl* local : needs.locals) {
    if (std::optional<Link> problem = obstacle(twin, local)) return *problem;
    if (!keep_declared_type(twin, local, e)) return {{}, Refusal::hidden_decltype, quoted_name(local)};
    const std::string parameter = cat(isa<Expr>(e) ? "gl_capture" : "gl_outer", parameters.size());
    parameters.push_back(cat("decltype((", local->getName(), ")) ", parameter));
    names += cat("auto& ", local->getName(), " = ", parameter, "; ");
    arguments += cat(", ", local->getName());
    captures.push_back(capture(twin, local));
  }
  if (needs.self) captures.emplace_back(R"({"this", {gl_::Object::unread(gl_self)}})");

  const Instance place = instance_of(twin, twin.current, twin.unit.number_of(wrapping.range.getBegin()), true);
  const std::string before =
      cat("gl_::linked<", place.in_original, ", ", tensors ? cat(*tensors) : "gl_::kThrown",
          needs.self ? ">([this](" : ">([](", commas(parameters), ')', wrapping.result, " { ",
          names.empty() ? "" : cat("GRAPH_BEGIN_SHADOWING ", names, "GRAPH_END_SHADOWING "), wrapping.before);
  const bool is_in_place = !twin.position.is_before_object();
  if (!is_in_place || !place.in_twin ||
      !twin.unit.edits.wrap(wrapping.range, before, cat(wrapping.after, " }", arguments, ')', wrapping.use))) {
    return {{}, Refusal::unreachable_host_function};
  }
  return {cat("gl_::HostFunction{gl_::run_linked<", *place.in_twin, ">, {", commas(captures), "}}")};
}

}  // namespace

Link link(Twin& twin, const Expr* e, std::optional<unsigned> tensors) {
  return link_text(twin, e, tensors, {e->getSourceRange(), tensors ? " -> decltype(auto)" : "", "return (", ");", ""});
}

Link link_statements(Twin& twin, llvm::ArrayRef<Stmt*> statements, bool throws) {
  const SourceLocation first = statements.front()->getBeginLoc(), last = statements.back()->getEndLoc();
  const std::optional<Token> end = Lexer::findNextToken(last, twin.program.sources(), twin.context.getLangOpts());
  if (first.isMacroID() || last.isMacroID() || !end || end->isNot(tok::semi))
    return {{}, Refusal::unreachable_host_function};
  const Stmt* block = CompoundStmt::Create(twin.context, statements, {}, first, last);
  const SourceRange range(first, end->getLocation());
  if (throws) return link_text(twin, block, std::nullopt, {range, " -> int", "", "", "; __builtin_unreachable();"});
  return link_text(twin, block, 0, {range, "", "return [&] { ", " };", "();"});
}

std::string with_values(Twin& twin, llvm::ArrayRef<const Expr*> arguments, const std::string& statement) {
  std::string text = cat("gl_::with_values([](auto&... gl_values) { ", statement, "; }");
  for (const Expr* argument : arguments) {
    const QualType type = argument->getType();
    const bool decays = type->isFunctionType() || (type->isArrayType() && isa<StringLiteral>(unwrapped(argument)));
    text += cat(", ", held(twin, argument, decays ? twin.context.getAdjustedParameterType(type) : type), ".object");
  }
  return text + ')';
}

}  // namespace graphlift::rules
