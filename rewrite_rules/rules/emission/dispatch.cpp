#include "rules/emission/dispatch.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>

#include "analysis/call_graph.h"
#include "analysis/traced.h"
#include "analysis/walk.h"
#include "rules/emission/identity.h"
#include "rules/emission/instances.h"
#include "rules/emission/lines.h"
#include "rules/emission/moved_text.h"
#include "rules/functions.h"
#include "rules/names.h"
#include "rules/objects/tracking.h"
#include "rules/parameters.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::optional<Refusal> obstacle(const Program& program, const FunctionDecl* function) {
  if (function->isConsteval()) return Refusal::annotated_consteval;
  if (function->isVariadic()) return Refusal::annotated_variadic;
  if (!isa_and_nonnull<CompoundStmt>(function->getBody()) || function->isDefaulted()) {
    return Refusal::annotated_without_body;
  }
  const auto shares = [](QualType part) {
    return is_smart_pointer(part) || is_iterator(part) || std_name(part) == "basic_string_view" ||
           (part->isPointerType() && part->getPointeeType()->isCharType());
  };
  if (any_part(program, function->getReturnType(), {.pointers = false}, shares) ||
      holds_function(program, function->getReturnType())) {
    return Refusal::shared_result;
  }
  return std::nullopt;
}

std::string result_name(Twin& twin, const FunctionDecl* function) {
  const QualType type = function->getReturnType();
  return type->isReferenceType() ? type_name(twin, type) : value_type_name(twin, type);
}

/// Whether only twins can make this instantiation's arguments.
bool takes_twins_closure(const Program& program, const FunctionDecl* function) {
  return function->isTemplateInstantiation() && llvm::any_of(function->parameters(), [&](const ParmVarDecl* each) {
           const QualType type = each->getType().getNonReferenceType();
           return role_of(program, type) == Role::closure;
         });
}

/// For `Base<Derived>` where `Derived` derives from it, that class, which its objects are taken to have.
std::optional<QualType> recurring_class(QualType type) {
  const auto* base = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (base == nullptr || base->isPolymorphic()) return std::nullopt;
  for (const TemplateArgument& argument : base->getTemplateArgs().asArray()) {
    const bool is_type = argument.getKind() == TemplateArgument::Type;
    const CXXRecordDecl* derived = is_type ? argument.getAsType()->getAsCXXRecordDecl() : nullptr;
    if (derived != nullptr && derived->hasDefinition() && derived->isDerivedFrom(base)) return argument.getAsType();
  }
  return std::nullopt;
}

/// An argument of `graph::trace` gives the graph inputs, used or not.
bool is_input_of_trace(const Program& program, QualType type) {
  const auto is_same = [&](QualType traced) { return program.context().hasSameUnqualifiedType(traced, type); };
  return llvm::any_of(traced_argument_types(program), is_same) && is_walkable(program, type);
}

/// The member of `gl_twins` that names the arguments of one instantiation and calls its twin.
class Entry {
 public:
  explicit Entry(Twin& owner) : twin_(owner), function_(owner.function) {}

  std::string write(const std::string& instance) {
    for (const auto& [variable, type] : implicit_parameters(function_)) {
      const std::string name = variable != nullptr ? local_name(variable) : "gl_self";
      add_root(name, variable != nullptr ? name : "this", type, variable, /*is_implicit=*/true);
      for_twin_.push_back(name);
    }
    for (const ParmVarDecl* parameter : function_->parameters()) add_parameter(parameter);
    twin_.position.place = function_->getLocation();
    const std::string result = result_name(twin_, function_);
    const SourceManager& sources = twin_.program.sources();
    return cat(line_directive(sources, sources.getExpansionLoc(twin_.position.place), true), "static void has_entry(",
               instance, "); static ", result, " enter(", instance, ", gl_::Function& gl_function", parameters_,
               ") { return gl_::call<", result, ">(gl_function, {", commas(roots_), "}, [&]() -> decltype(auto) { ",
               identification(twin_, function_), "return ", twin_.unit.twin_name(function_), '(', commas(for_twin_),
               "); }); }");
  }

 private:
  /// `reference` is the variable, if the twin takes it by reference.
  void add_root(const std::string& name, StringRef shown, QualType type, const ValueDecl* reference, bool is_implicit) {
    const bool is_unread = reference != nullptr && twin_.unit.host_code.is_unread(function_, reference) &&
                           (is_implicit || !is_input_of_trace(twin_.program, type));
    if (!is_unread) require_lasting(twin_, type, twin_.position.place);
    parameters_ += cat(", ", type_name(twin_, type), "& ", name);
    std::string object = name;
    const bool may_be_derived = !is_unread && (reference != nullptr || name == "gl_self");
    if (const std::optional<QualType> derived = may_be_derived ? recurring_class(type) : std::nullopt) {
      require_lasting(twin_, *derived, twin_.position.place);
      object = cat("static_cast<const ", value_type_name(twin_, *derived), "&>(", name, ')');
    }
    const bool is_own_list =
        reference == nullptr && !type.isConstQualified() && graph_name(twin_.program, type) == "TensorList";
    roots_.push_back(cat('{', quoted(shown), ", gl_::Object::", is_unread ? "unread(" : "of<gl_twins>(", object, "), ",
                         is_own_list ? "&" + name : "nullptr", is_implicit ? ", true}" : "}"));
  }

  void add_parameter(const ParmVarDecl* parameter) {
    const std::string name = local_name(parameter);
    const QualType type = parameter->getType();
    twin_.position.place = parameter->getLocation();
    add_root(name, parameter->getName(), type.getNonReferenceType(), type->isReferenceType() ? parameter : nullptr,
             /*is_implicit=*/false);
    if (is_read_in_place(parameter)) {
      for_twin_.push_back(cat("gl_::Held<", value_type_name(twin_, type), ">()"));
    } else if (is_held(role_of(twin_.program, type)) && !is_scoped(twin_.program, type)) {
      for_twin_.push_back(cat("gl_::in_place_of<", value_type_name(twin_, type), ">(", name, ')'));
    } else {
      for_twin_.push_back(
          type->isRValueReferenceType() || is_scoped(twin_.program, type) ? cat("::std::move(", name, ')') : name);
    }
  }

  Twin& twin_;
  const FunctionDecl* function_;
  std::string parameters_;
  std::vector<std::string> roots_, for_twin_;
};

/// The arguments as the original spells them. Nothing when an unnamed parameter cannot be given a name.
std::optional<std::string> original_arguments(Unit& unit, const FunctionDecl* function) {
  std::vector<std::string> names{"gl_function"};
  for (const auto& [variable, type] : implicit_parameters(function)) {
    names.push_back(variable != nullptr ? local_name(variable) : "*this");
  }
  for (const ParmVarDecl* parameter : pattern_of(function)->parameters()) {
    const std::string name = local_name(parameter);
    if (parameter->getName().empty() &&
        !unit.edits.insert(parameter->getLocation(), cat(' ', name, ' '), Edits::Role::name)) {
      return std::nullopt;
    }
    names.push_back(name + (parameter->isParameterPack() ? "..." : ""));
  }
  return commas(names);
}

/// The result type as the original spells it, for all the instantiations of one text.
std::string original_result(Twin& twin, llvm::ArrayRef<const FunctionDecl*> instances, unsigned place) {
  const FunctionDecl* pattern = pattern_of(instances.front());
  const QualType declared = pattern->getDeclaredReturnType();
  if (declared->isDependentType() && declared->getContainedDeducedType() == nullptr) {
    return declared.getAsString(twin.context.getPrintingPolicy());
  }
  const auto is_later = [&](QualType part) {
    const TagDecl* tag = part->getAsTagDecl();
    return tag != nullptr && twin.program.in_user_code(tag) &&
           twin.program.sources().isBeforeInTranslationUnit(pattern->getLocation(),
                                                            tag->getCanonicalDecl()->getLocation());
  };
  llvm::StringSet<> results;
  std::vector<std::string> cases;
  bool can_spell = true, can_choose = true;
  for (const FunctionDecl* each : instances) {
    can_spell &= !any_part(twin.program, each->getReturnType().getNonReferenceType(), {.fields = false}, is_later);
    results.insert(result_name(twin, each));
    const std::optional<std::string> instance = instance_of(twin, each, place, false).in_twin;
    can_choose &=
        instance && llvm::none_of(each->parameters(), [&](const ParmVarDecl* parameter) {
          return any_part(twin.program, parameter->getType().getNonReferenceType(), {.fields = false}, is_later);
        });
    cases.push_back(cat("gl_::Gives<", instance.value_or(""), ", ", result_name(twin, each), '>'));
  }
  if (can_spell && results.size() == 1) return results.begin()->getKey().str();
  if (!can_spell || !can_choose) {
    return twin.refuse(pattern->getLocation(), Refusal::undeduced_result).text;
  }
  return cat("gl_::ResultOf<", instance_of(twin, instances.front(), place, false).in_original, ", ", commas(cases),
             '>');
}

/// Whether a destructor may see the local that is returned. GCC makes that local the result itself only if every
/// `return` names it, so the body must not share a function with the dispatch.
bool needs_result_in_place(const Program& program, const FunctionDecl* function) {
  bool has_result = false, has_destructor = false;
  walk(function, [&](const Stmt* node, SourceLocation /*at*/) {
    const auto* declared = dyn_cast<DeclStmt>(node);
    const auto* local = declared != nullptr ? dyn_cast<VarDecl>(*declared->decl_begin()) : nullptr;
    has_result = has_result || (local != nullptr && local->isNRVOVariable());
    has_destructor = has_destructor || (local != nullptr && is_scoped(program, local->getType()));
  });
  return has_result && has_destructor;
}

bool is_constexpr(const FunctionDecl* function) {
  return function->isConstexprSpecified() && !isLambdaCallOperator(function);
}

/// Declares `gl_function` and `gl_visit`. C++20 allows no static in a `constexpr` function, so there a lambda has it.
std::string visit(const FunctionDecl* function, const PresumedLoc& line) {
  const std::string definition =
      cat('(', quoted(display_name(function)), ", ", quoted(line.getFilename()), ", ", line.getLine(),
          isLambdaCallOperator(function) ? ", ::graph::detail::type_info_of<struct gl_local*>());" : ");");
  const std::string declared =
      is_constexpr(function)
          ? cat(" gl_::Function* const gl_function = __builtin_is_constant_evaluated() ? nullptr : [] { static "
                "gl_::Function gl_own",
                definition, " return &gl_own; }();")
          : " static gl_::Function gl_function" + definition;
  return declared + " const gl_::Visit gl_visit(gl_function);";
}

void add_entry(Unit& unit, const FunctionDecl* function, unsigned place, llvm::StringSet<>& written) {
  Twin twin(unit, function);
  twin.position.place = function->getLocation();
  if (takes_twins_closure(unit.program, function)) return;
  const std::optional<std::string> instance = instance_of(twin, function, place, false).in_twin;
  if (!instance) {
    twin.refuse(twin.position.place, Refusal::odd_template_argument);
  } else if (written.insert(*instance).second) {
    unit.members += Entry(twin).write(*instance);
  }
}

/// `instances` are one function, or the instantiations of one template.
void add_dispatch(Unit& unit, llvm::ArrayRef<const FunctionDecl*> instances) {
  const FunctionDecl* function = instances.front();
  Twin twin(unit, function);
  const SourceLocation at = twin.position.place = function->getLocation();
  for (const FunctionDecl* each : instances) {
    if (const std::optional<Refusal> problem = obstacle(unit.program, each)) {
      Twin(unit, each).refuse(at, *problem);
      // Its body may have other faults.
      if (*problem != Refusal::annotated_without_body) unit.twin_name(each);
      return;
    }
  }
  // Only other twins call the twin of one: an object that the host makes or destroys is the host's business.
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(function)) {
    for (const FunctionDecl* each : instances) unit.twin_name(each);
    return;
  }

  const SourceManager& sources = unit.program.sources();
  const SourceLocation brace = function->getBody()->getBeginLoc();
  const PresumedLoc line = sources.getPresumedLoc(sources.getExpansionLoc(pattern_of(function)->getLocation()));
  const unsigned place = unit.number_of(brace);
  const std::string result = original_result(twin, instances, place);
  const bool wraps_body =
      llvm::any_of(instances, [&](const FunctionDecl* each) { return needs_result_in_place(unit.program, each); }) &&
      unit.edits.insert(function->getBody()->getEndLoc(), "}();", Edits::Role::opening);
  llvm::StringSet<> written;
  for (const FunctionDecl* each : instances) {
    Twin own(unit, each);
    if (wraps_body && !keep_function_name(own, each->getBody())) own.refuse(at, Refusal::unreachable_function_name);
    const std::optional<std::string> arguments = original_arguments(unit, each);
    const std::string dispatch =
        cat(visit(function, line), " if (gl_visit.runs_graph()) return gl_::enter<gl_twins, ",
            instance_of(twin, each, place, false).in_original, ", ", result, ">(", is_constexpr(function) ? "*" : "",
            arguments.value_or(""), ");", wraps_body ? cat(" return [&]() -> ", result, " {") : "");
    if (!arguments || !unit.edits.insert_after(brace, dispatch, Edits::Role::dispatch)) {
      twin.refuse(at, Refusal::function_in_macro);
      return;
    }
    add_entry(unit, each, place, written);
  }
}

}  // namespace

void add_dispatches(Unit& unit) {
  llvm::MapVector<SourceLocation, std::vector<const FunctionDecl*>> texts;
  for (const FunctionDecl* function : unit.program.graph_functions()) {
    // A lambda inside a graph function joins its graph. Its own body runs only when that one's does.
    const FunctionDecl* outer = enclosing_function(function);
    if (outer != nullptr && owning_graph_function(outer) != nullptr) continue;
    texts[function->getBody()->getBeginLoc()].push_back(function);
  }
  for (const auto& [brace, instances] : texts) add_dispatch(unit, instances);
}

}  // namespace graphlift::rules
