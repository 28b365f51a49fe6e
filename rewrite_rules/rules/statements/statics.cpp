#include "rules/statements/statics.h"

#include <llvm/Support/xxhash.h>

#include <clang/Lex/Lexer.h>
#include "analysis/call_graph.h"
#include "analysis/walk.h"
#include "analysis/writes.h"
#include "rules/emission/instances.h"
#include "rules/emission/moved_text.h"
#include "rules/expressions/variables.h"
#include "rules/functions.h"
#include "rules/names.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

bool is_unchanging(const Twin& twin, const VarDecl* variable);

/// Whether the initialiser reads nothing that can change, and runs none of the user's code.
bool is_independent(const Twin& twin, const VarDecl* variable) {
  bool independent = true;
  walk(variable->getInit(), twin.context, [&](const Stmt* node, SourceLocation /*at*/) {
    const auto* name = dyn_cast<DeclRefExpr>(node);
    const auto* call = dyn_cast<CallExpr>(node);
    const auto* made = dyn_cast<CXXConstructExpr>(node);
    if (const auto* read = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr) {
      const bool is_tag = !twin.program.in_user_code(read) && read->getType().isConstQualified();
      independent &=
          is_tag || is_constant(twin, read) || (read != variable && read->isStaticLocal() && is_unchanging(twin, read));
    } else if (call != nullptr) {
      independent &= call->getDirectCallee() != nullptr && !call->getType()->isVoidType() &&
                     !twin.program.in_user_code(call->getDirectCallee());
    } else if (made != nullptr) {
      independent &= !twin.program.in_user_code(made->getConstructor()) || made->getConstructor()->isTrivial();
    }
    independent &= !isa<LambdaExpr, CXXThisExpr>(node) && (name == nullptr || !isa<BindingDecl>(name->getDecl()));
  });
  return independent;
}

bool is_unchanging(const Twin& twin, const VarDecl* variable) {
  if (is_constant(twin, variable)) return true;
  const auto can_change = [&](QualType part) {
    const CXXRecordDecl* record = part->getAsCXXRecordDecl();
    return is_handle(twin.program, part) ||
           (record != nullptr && record->hasDefinition() && record->hasMutableFields());
  };
  return variable->getType().isConstant(twin.context) && !any_part(twin.program, variable->getType(), can_change) &&
         is_independent(twin, variable);
}

const FunctionDecl* outermost(const FunctionDecl* function) {
  const auto* outer = dyn_cast_or_null<FunctionDecl>(function->getParentFunctionOrMethod());
  return outer != nullptr ? outermost(outer) : function;
}

bool is_in_header_function(const Twin& twin, const VarDecl* variable) {
  const FunctionDecl* outer = outermost(twin.current);
  return outer->isExternallyVisible() && (outer->isInlined() || outer->isTemplateInstantiation()) &&
         !twin.program.sources().isInMainFile(variable->getLocation());
}

/// Source files that do not reach such a helper would keep the static that this one moves.
bool is_in_shared_helper(const Twin& twin, const VarDecl* variable) {
  return is_in_header_function(twin, variable) && !is_graph_function(outermost(twin.current));
}

bool is_trivial_default(const Expr* initial) {
  const auto* made = dyn_cast<CXXConstructExpr>(initial);
  return made != nullptr && made->getNumArgs() == 0 && made->getConstructor()->isTrivial();
}

/// The same in every source file that includes the function.
std::uint64_t place_of(const Twin& twin, const VarDecl* variable) {
  const unsigned offset = twin.program.sources().getFileOffset(variable->getLocation());
  return llvm::xxh3_64bits(cat(display_name(twin.current), ' ', variable->getName(), ' ', offset));
}

/// Whether the variable may be reached by its address, or after its function has returned.
bool may_escape(const Twin& twin, const VarDecl* variable) {
  const auto refers = [&](QualType part) {
    return part->isReferenceType() || part->isPointerType() || holds_function(twin.program, part) ||
           is_iterator(part) || std_name(part) == "basic_string_view";
  };
  bool escapes = any_part(twin.program, twin.current->getReturnType(), refers);
  visit_text(twin.current->getBody(), [&](const Stmt* node) {
    const auto* address = dyn_cast<UnaryOperator>(node);
    escapes = escapes ||
              (address != nullptr && address->getOpcode() == UO_AddrOf && name_in(address->getSubExpr()) == variable);
    return !escapes;
  });
  return escapes;
}

bool is_in_block(const Twin& twin, const DeclStmt* s) {
  bool found = false;
  walk(twin.current, [&](const Stmt* node, SourceLocation /*at*/) {
    const auto* block = dyn_cast<CompoundStmt>(node);
    found = found || (block != nullptr && llvm::is_contained(block->body(), s));
  });
  return found;
}

/// Whether it has its first value before the program starts, and nothing to run at the end.
bool needs_no_code(const Twin& twin, const VarDecl* variable) {
  return variable->needsDestruction(twin.context) == QualType::DK_none && variable->getIdentifier() != nullptr &&
         (!variable->hasInit() || variable->hasConstantInitialization() || is_trivial_default(variable->getInit()));
}

Instance place_in_file(Twin& twin, const VarDecl* variable) {
  return instance_of(twin, twin.current, twin.unit.number_of(variable->getLocation()), true);
}

/// The twin's name for the original's own object. Nothing where that cannot be had.
std::optional<std::string> shared_in_place(Twin& twin, const DeclStmt* s, const VarDecl* variable) {
  const auto can_be_shared = [&](const Decl* each) {
    return isa<VarDecl>(each) && needs_no_code(twin, cast<VarDecl>(each));
  };
  const QualType type = variable->getType().getNonReferenceType();
  const Instance place = place_in_file(twin, variable);
  const std::optional<std::string> name = try_type_name(twin, type);
  if (!llvm::all_of(s->decls(), can_be_shared) || !place.in_twin || !name || !is_in_block(twin, s)) return std::nullopt;
  std::string sharing;
  for (const Decl* each : s->decls()) {
    sharing += cat(" gl_::share<", place_in_file(twin, cast<VarDecl>(each)).in_original,
                   ">([] { return __builtin_addressof(", cast<VarDecl>(each)->getName(), "); });");
  }
  if (!twin.unit.edits.insert_after(s->getEndLoc(), sharing, Edits::Role::sharing)) return std::nullopt;
  twin.locals.variables.insert(variable);
  twin.unit.shared_statics.insert(variable);
  require_lasting(twin, type, variable->getLocation());
  const std::string object = cat("*gl_::shared<", *place.in_twin, ", ", *name, "*>()");
  return cat(*name, "& ", variable->getName(), " = gl_::global<gl_twins>(", quoted(variable->getName()), ", ", object,
             ");");
}

/// A copy that outlives the twin, in a slot that the original does not use.
std::optional<std::string> own_constant(Twin& twin, const VarDecl* variable) {
  const QualType type = variable->getType();
  if (type->isReferenceType() || !variable->hasInit() || holds_function(twin.program, type)) return std::nullopt;
  twin.locals.variables.insert(variable);
  require_lasting(twin, type, variable->getLocation());
  return cat(type_name(twin, type), "& ", variable->getName(), " = gl_::static_constant<gl_twins, ",
             value_type_name(twin, type), ">(", quoted(variable->getName()), ", [&] { return ",
             held(twin, variable->getInit(), type), "; });");
}

/// Puts text around one variable's part of a declaration, which it splits at the commas. Each later part starts with a
/// variable that is not used, since insertions cannot take a comma away.
bool wrap_declarator(Twin& twin, const DeclStmt* s, const VarDecl* variable, const std::string& before,
                     const std::string& after) {
  Edits& edits = twin.unit.edits;
  if (s->isSingleDecl()) return edits.wrap(s->getSourceRange(), before, cat(' ', after, ';'));
  const llvm::ArrayRef<Decl*> all(s->decl_begin(), s->decl_end());
  const auto* first = dyn_cast<VarDecl>(all.front());
  if (first == nullptr) return false;
  const auto split_after = [&](const Decl* earlier, const std::string& text, Edits::Role role) {
    const std::optional<Token> comma =
        Lexer::findNextToken(earlier->getEndLoc(), twin.program.sources(), twin.context.getLangOpts());
    return comma && comma->is(tok::comma) && edits.insert(comma->getLocation(), text, role) &&
           edits.insert(comma->getLocation(), "; ", Edits::Role::sharing) &&
           edits.insert(comma->getLocation(),
                        cat("[[maybe_unused]] static gl_::Specified<decltype(", first->getName(), ")> *gl_after_",
                            cast<VarDecl>(earlier)->getName(), " = nullptr"),
                        Edits::Role::prefix);
  };
  const auto* position = llvm::find(all, variable);
  return (variable == first ? edits.insert(s->getBeginLoc(), before, Edits::Role::opening)
                            : split_after(position[-1], before, Edits::Role::opening)) &&
         (variable == all.back() ? edits.insert_after(s->getEndLoc(), cat(' ', after, ';'), Edits::Role::closing)
                                 : split_after(variable, "; " + after, Edits::Role::closing));
}

/// Whether a later part of the declaration can be given the type that the first one starts with.
bool can_be_split(const DeclStmt* s) {
  const auto* first = dyn_cast<VarDecl>(*s->decl_begin());
  const auto is_plain = [](QualType type) {
    return !type->isReferenceType() && !type->getBaseElementTypeUnsafe()->isPointerType();
  };
  const auto is_alias_of_array = [](QualType type) {
    return type->isArrayType() && type->getAs<TypedefType>() != nullptr;
  };
  return s->isSingleDecl() || (first != nullptr && is_plain(first->getType()) && !is_alias_of_array(first->getType()));
}

/// For a static local that is made by its first call, which may be the original's or the twin's.
std::string moved_to_slot(Twin& twin, const DeclStmt* s, const VarDecl* variable) {
  const std::string name = variable->getName().str();
  const auto refuse = [&](Refusal refusal) {
    return twin.refuse(variable->getLocation(), refusal, quoted_name(variable)).text;
  };
  twin.locals.variables.insert(variable);
  const QualType type = variable->getType();

  if (type->isReferenceType() || holds_function(twin.program, type) || name.empty() || !can_be_split(s) ||
      names_itself(variable)) {
    return refuse(Refusal::odd_static);
  }

  if (is_in_shared_helper(twin, variable)) return refuse(Refusal::static_in_header);
  if (!keep_declared_type(twin, variable, twin.current->getBody())) return refuse(Refusal::hidden_decltype);
  if (!keep_function_name(twin, s)) return refuse(Refusal::unreachable_function_name);
  const char* suffix = type->isArrayType() ? "_array" : "";
  const Instance place =
      instance_of(twin, twin.current, place_of(twin, variable), !is_in_header_function(twin, variable));
  if (!place.in_twin || !twin.unit.edits.insert(variable->getLocation(), "gl_", Edits::Role::prefix) ||
      !wrap_declarator(
          twin, s, variable,
          cat("static auto& ", name, " = gl_::original_static", suffix, '<', place.in_original, ">([&]() -> auto& { "),
          cat("return gl_", name, "; })"))) {
    return refuse(Refusal::unreachable_static);
  }

  require_lasting(twin, type, variable->getLocation());
  const std::string value = value_type_name(twin, type);
  const std::string initial =
      variable->hasInit() ? held(twin, variable->getInit(), type) : cat("gl_::Held<", value, ">()");
  return cat(type_name(twin, type), "& ", name, " = gl_::static_local", suffix, "<gl_twins, ", value, ", ",
             *place.in_twin, ">(", quoted(name), is_independent(twin, variable) ? ", true" : ", false",
             ", [&] { return ", initial, "; });");
}

}  // namespace

bool names_itself(const VarDecl* variable) {
  bool found = false;
  visit_text(variable->getInit(), [&](const Stmt* node) {
    found = found || (isa<DeclRefExpr>(node) && cast<DeclRefExpr>(node)->getDecl() == variable);
    return !found;
  });
  return found;
}

std::optional<std::string> static_local(Twin& twin, const DeclStmt* s, const VarDecl* variable) {
  const bool can_be_local = is_unchanging(twin, variable);
  if (can_be_local && !may_escape(twin, variable)) return std::nullopt;
  const bool needs_no_run = !variable->hasInit() || variable->hasConstantInitialization();
  if (needs_no_run && twin.unit.host_code.is_unread(twin.function, variable)) return "";
  if (variable->getTLSKind() != VarDecl::TLS_None) {
    if (can_be_local) return std::nullopt;
    twin.locals.variables.insert(variable);
    return twin.refuse(variable->getLocation(), Refusal::thread_local_static, quoted_name(variable)).text;
  }
  if (std::optional<std::string> text = shared_in_place(twin, s, variable)) return text;
  // Moving a constant would take it out of constant expressions, so the twin has its own.
  if (can_be_local && (variable->isUsableInConstantExpressions(twin.context) || is_in_shared_helper(twin, variable) ||
                       variable->getType()->isArrayType())) {
    return own_constant(twin, variable);
  }
  return moved_to_slot(twin, s, variable);
}

}  // namespace graphlift::rules
