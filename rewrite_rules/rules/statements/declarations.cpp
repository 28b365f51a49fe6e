#include "rules/statements/declarations.h"

#include "analysis/clang_versions.h"
#include "analysis/walk.h"
#include "rules/arrays/ranges.h"
#include "rules/expressions/host_calls.h"
#include "rules/expressions/literals.h"
#include "rules/expressions/variables.h"
#include "rules/library/stream_forms.h"
#include "rules/library_types/library_types.h"
#include "rules/names.h"
#include "rules/objects/constructions.h"
#include "rules/objects/inspections.h"
#include "rules/objects/moves.h"
#include "rules/objects/tracking.h"
#include "rules/objects/walks.h"
#include "rules/specifiers.h"
#include "rules/statements/constant_objects.h"
#include "rules/statements/statics.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::string declarator(const VarDecl* variable) {
  const auto* decomposition = dyn_cast<DecompositionDecl>(variable);
  if (decomposition == nullptr) return local_name(variable);
  std::vector<std::string> names;
  for (const BindingDecl* binding : decomposition->bindings()) names.push_back(local_name(binding));
  return cat('[', commas(names), ']');
}

std::string held_variable(Twin& twin, const VarDecl* variable) {
  const QualType type = variable->getType();
  const Expr* initial = variable->getInit();
  if (std::optional<std::string> constant = constant_object(twin, variable)) return *constant;
  if (initial != nullptr) return held(twin, initial, type);
  require_copyable(twin, type, variable->getLocation());
  return cat("gl_::Held<", value_type_name(twin, type), ">(gl_::uninitialised)");
}

std::string definition(Twin& twin, const VarDecl* variable) {
  const QualType type = variable->getType();
  const Role role = role_of(twin.program, type);
  const QualType referent = type.getNonReferenceType();
  const bool is_deduced = isa<DecompositionDecl>(variable) || role_of(twin.program, referent) == Role::closure;
  const std::string spelt =
      is_deduced ? cat(referent.isConstant(twin.context) ? "const " : "", "auto") : type_name(twin, referent);

  const auto* decomposition = dyn_cast<DecompositionDecl>(variable);
  if (decomposition != nullptr && user_class(twin.program, referent) != nullptr &&
      llvm::any_of(decomposition->bindings(),
                   [](const BindingDecl* each) { return each->getHoldingVar() != nullptr; })) {
    twin.refuse(twin.position.place, Refusal::binding_through_get);
  }
  if (type->isReferenceType()) {
    if (role_of(twin.program, referent) != Role::closure) require_walkable(twin, referent, variable->getLocation());
    if (isa<DecompositionDecl>(variable)) require_fields(twin, referent, variable->getLocation());
    twin.uses.bound_to_reference = unwrapped(variable->getInit());
    const char* reference = type->isLValueReferenceType() && !is_deduced ? "& " : "&& ";
    const bool keeps_const = type->isLValueReferenceType() && is_deduced && referent.isConstant(twin.context);
    const std::string object = expression(twin, variable->getInit()).text;
    // A binding may stand for a reference member.
    const bool may_follow = decomposition != nullptr && user_class(twin.program, referent) != nullptr &&
                            unwrapped(variable->getInit())->isGLValue();
    return cat(spelt, keeps_const ? "& " : reference, declarator(variable), " = ",
               may_follow ? inspected(object) : object, ';');
  }
  // Its lambda may call it, and cannot capture a reference that is not bound yet.
  if (role == Role::carrier && holds_function(twin.program, type) && names_itself(variable)) {
    if (std_name(type) != "function") return twin.refuse(variable->getLocation(), Refusal::odd_function_target).text;
    const std::string name = value_type_name(twin, type);
    return cat(name, "&& ", declarator(variable), " = gl_::Held<", name, ">().object; gl_::whole(",
               declarator(variable), ") = ", held(twin, variable->getInit(), type), ';');
  }
  if (role == Role::tensor || role == Role::closure) {
    return cat(spelt, ' ', declarator(variable), " = ", expression(twin, variable->getInit()).text, ';');
  }
  if (graph_name(twin.program, type) == "Slice") {
    return cat(spelt, "&& ", declarator(variable), " = gl_::Held<::graph::Slice>().object; gl_::initialise(",
               declarator(variable), ", ", plain(twin, variable->getInit()), ");");
  }
  return cat(spelt, "&& ", declarator(variable), " = ", held_variable(twin, variable), ".object;");
}

std::string variable_declaration(Twin& twin, const DeclStmt* s, const VarDecl* variable) {
  twin.position.place = variable->getLocation();
  if (variable->isLocalExternDecl() || is_wide_time_constant(variable)) return "";
  require_plain_local(twin, variable);
  if (std::optional<std::string> text = variable->isStaticLocal() ? static_local(twin, s, variable) : std::nullopt) {
    return *text;
  }
  if (const std::optional<unsigned> tensors = twin.unit.host_code.host_lambda(twin.function, variable)) {
    twin.locals.variables.insert(variable);
    return cat("const auto ", variable->getName(), " = ", host_lambda(twin, variable, *tensors), ';');
  }
  if (std::optional<std::string> view = view_declaration(twin, variable)) return *view;
  std::vector<const ValueDecl*> declared{variable};
  if (const auto* decomposition = dyn_cast<DecompositionDecl>(variable)) {
    declared.assign(decomposition->bindings().begin(), decomposition->bindings().end());
  }
  twin.locals.variables.insert(variable);
  if (std::optional<std::string> stream = stream_declaration(twin, variable)) return *stream;
  std::string text = definition(twin, variable);
  if (variable->getType()->isReferenceType()) {
    twin.locals.variables.insert(declared.begin(), declared.end());
    for (const ValueDecl* each : declared) text += borrow(twin, each);
  } else {
    for (const ValueDecl* each : declared) text += introduce(twin, each);
  }
  return text;
}

/// A local type is declared again, bare: the twin spells out initialisers and enumerators, and methods have twins.
std::string local_type(Twin& twin, const TagDecl* tag) {
  if (!tag->isThisDeclarationADefinition()) return "";
  const std::string name =
      cat("gl_", tag->getIdentifier() != nullptr ? tag->getName() : "unnamed", '_', twin.locals.type_names.size());
  twin.locals.type_names[tag] = name;
  if (const auto* enumeration = dyn_cast<EnumDecl>(tag)) {
    return cat(enumeration->isScoped() ? "enum class " : "enum ", name, " : ",
               type_name(twin, enumeration->getIntegerType()), " {};");
  }
  const auto* record = cast<CXXRecordDecl>(tag);
  if (record->getNumBases() > 0 || record->isPolymorphic()) {
    return twin.refuse(tag->getLocation(), Refusal::derived_local_class).text;
  }
  if (record->isUnion() ||
      llvm::any_of(record->fields(), [](const FieldDecl* each) { return each->isAnonymousStructOrUnion(); })) {
    return twin.refuse(tag->getLocation(), Refusal::union_class, spelt_type(twin, type_of(record))).text;
  }
  require_fields(twin, type_of(record), tag->getLocation());
  std::string fields;
  for (const FieldDecl* each : record->fields())
    fields += cat(type_name(twin, each->getType()), ' ', each->getName(), "; ");
  return cat("struct ", name, " { ", fields,
             "void gl_walk(gl_::Walker& gl_walker) const { const gl_::Reach<> gl_reach; const auto& gl_self = *this; ",
             walk_statements(twin, record), "} };");
}

}  // namespace

std::string introduce(Twin& twin, const ValueDecl* local) {
  twin.locals.variables.insert(local);
  const QualType type = local->getType();
  if (type->isReferenceType()) return borrow(twin, local);
  const bool can_be_joined =
      local->getIdentifier() != nullptr &&
      any_part(twin.program, type, {.pointers = false}, [&](QualType part) { return twin.program.is_tensor(part); });
  return can_be_joined ? cat(" gl_::name(", local_name(local), ", ", quoted(local->getName()), ");") : "";
}

std::string declarations(Twin& twin, const DeclStmt* s) {
  std::vector<std::string> parts;
  for (const Decl* declaration : s->decls()) {
    if (const auto* variable = dyn_cast<VarDecl>(declaration)) parts.push_back(variable_declaration(twin, s, variable));
    if (const auto* tag = dyn_cast<TagDecl>(declaration)) parts.push_back(local_type(twin, tag));
    // Aliases, `using` and assertions have done their work in the syntax tree.
  }
  return llvm::join(parts, " ");
}

}  // namespace graphlift::rules
