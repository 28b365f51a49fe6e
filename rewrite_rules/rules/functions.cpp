#include "rules/functions.h"

#include <clang/AST/Mangle.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/xxhash.h>

#include "rules/emission/lines.h"
#include "rules/expressions/evaluation_order.h"
#include "rules/expressions/lambdas.h"
#include "rules/expressions/nesting.h"
#include "rules/names.h"
#include "rules/objects/constructors.h"
#include "rules/objects/moves.h"
#include "rules/objects/scoped_objects.h"
#include "rules/objects/tracking.h"
#include "rules/parameters.h"
#include "rules/specifiers.h"
#include "rules/statements/declarations.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

std::string parameter_type(Twin& twin, const ParmVarDecl* parameter) {
  const QualType type = parameter->getType();
  const QualType value = type.getNonReferenceType();
  twin.position.place = parameter->getLocation();
  if (role_of(twin.program, value) == Role::closure) {
    return try_type_name(twin, type).value_or(type->isReferenceType() ? "auto&&" : "auto");
  }
  if (type->isReferenceType()) {
    const auto* function = cast<FunctionDecl>(parameter->getDeclContext());
    if (!value->isFunctionType() && !twin.unit.host_code.takes_unread(function, parameter->getFunctionScopeIndex())) {
      require_walkable(twin, value, twin.position.place);
    }
    return type_name(twin, type);
  }
  if (is_scoped(twin.program, type)) {
    require_walkable(twin, type, twin.position.place);
    return type_name(twin, type) + "&&";
  }
  require_copyable(twin, type, twin.position.place);
  return is_held(role_of(twin.program, type)) ? cat("gl_::Held<", value_type_name(twin, type), '>')
                                              : type_name(twin, type);
}

bool is_held_parameter(const Twin& twin, const ParmVarDecl* parameter) {
  return is_held(role_of(twin.program, parameter->getType())) && !is_scoped(twin.program, parameter->getType());
}

/// What the function's frame is instantiated with.
std::string result_type(Twin& twin, const FunctionDecl* function) {
  const QualType type = function->getReturnType();
  twin.position.place = function->getLocation();
  if (type->isReferenceType()) return type_name(twin, type.getNonReferenceType()) + "&";
  if (returns_scoped(twin.program, function)) return "void";
  if (is_twins_lambda(twin.program, type)) return named_lambda_type(twin, type);
  if (!type->isVoidType()) require_copyable(twin, type, twin.position.place);
  return value_type_name(twin, type);
}

/// Types that are local to a caller have no name here, so the twin is a template over them.
std::string template_head(Twin& twin, llvm::ArrayRef<QualType> parameter_types) {
  std::vector<std::string> names;
  for (const QualType type : parameter_types) {
    any_part(twin.program, type.getNonReferenceType(), [&](QualType part) {
      const TagDecl* tag = part->getAsTagDecl();
      if (tag != nullptr && twin.program.in_user_code(tag) && !try_type_name(twin, part)) {
        names.push_back("class " + (twin.locals.type_names[tag] = cat("gl_Type", names.size())));
      }
      return false;
    });
  }
  return names.empty() ? "" : cat("template <", commas(names), "> ");
}

/// The name under which source files share a graph function's twin. A linker shows it when the defining file was not
/// transpiled.
std::string shared_name(const Twin& twin) {
  const std::string symbol = ASTNameGenerator(twin.context).getName(twin.function);
  const NamedDecl* named = twin.function;
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(named)) named = cast<CXXMethodDecl>(named)->getParent();
  const StringRef name = named->getIdentifier() != nullptr ? named->getName() : "operator";
  return cat("gl_transpiled_", name, '_', llvm::utohexstr(llvm::xxh3_64bits(symbol), true));
}

std::string forwarded_call(const std::string& callee, llvm::ArrayRef<std::string> parameters) {
  return cat("{ return ::", callee, '(', commas(forwarded(parameters)), "); }");
}

/// A parameter whose structure may change is copied into the body, so that the trace sees it end with the function.
std::string own_copies(Twin& twin, const FunctionDecl* function) {
  const auto has_structure = [&](QualType part) {
    return role_of(twin.program, part) == Role::host ||
           llvm::is_contained({"vector", "deque", "map", "unordered_map", "optional"}, std_name(part));
  };
  std::string text;
  for (const ParmVarDecl* parameter : function->parameters()) {
    const QualType type = parameter->getType();
    if (!is_held_parameter(twin, parameter) || type.isConstQualified() || is_read_in_place(parameter) ||
        !any_part(twin.program, type, {.pointers = false}, has_structure)) {
      continue;
    }
    const std::string name = local_name(parameter), spelt = type_name(twin, type);
    text +=
        cat(' ', spelt, "&& ", name, " = gl_::taken(gl_held_", name, ".object).object;", introduce(twin, parameter));
  }
  return text;
}

bool is_exported(const FunctionDecl* function) {
  const bool is_defined_once = function->isTemplateInstantiation()
                                   ? function->getTemplateSpecializationKind() == TSK_ExplicitInstantiationDefinition
                                   : !function->isInlined();
  // A weak one's twin would be found even where the linker has chosen another body.
  return is_graph_function(function) && function->isExternallyVisible() && is_defined_once && !function->isWeak();
}

}  // namespace

std::vector<std::string> forwarded(llvm::ArrayRef<std::string> parameters) {
  std::vector<std::string> arguments;
  for (const StringRef parameter : parameters) {
    const StringRef name = parameter.rsplit(' ').second;
    arguments.push_back(cat("static_cast<decltype(", name, ")&&>(", name, ')'));
  }
  return arguments;
}

bool is_staged_result(const Program& program, QualType type) {
  return !type->isVoidType() && !type->isReferenceType() && !program.is_tensor(type);
}

std::string display_name(const FunctionDecl* function) {
  std::string name = isLambdaCallOperator(function) ? "lambda" : function->getNameAsString();
  for (const DeclContext* outer = function->getDeclContext(); outer != nullptr; outer = outer->getParent()) {
    const auto* named = dyn_cast<NamedDecl>(outer);
    if (named != nullptr && named->getIdentifier() != nullptr) name = cat(named->getName(), "::", name);
  }
  return name;
}

std::vector<std::pair<const ValueDecl*, QualType>> implicit_parameters(const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  if (method == nullptr || !method->isImplicitObjectMemberFunction()) return {};
  const CXXRecordDecl* record = method->getParent();
  if (!record->isLambda()) return {{nullptr, method->getFunctionObjectParameterType()}};

  std::vector<std::pair<const ValueDecl*, QualType>> parameters;
  for (const auto& [capture, field] : llvm::zip(record->captures(), record->fields())) {
    QualType type = field->getType();
    if (type->isReferenceType() || capture.getCaptureKind() == LCK_This) {
      type = type->getPointeeType();
    } else if (method->isConst()) {
      type.addConst();
    }
    parameters.emplace_back(capture.capturesVariable() ? capture.getCapturedVar() : nullptr, type);
  }
  return parameters;
}

Signature signature_of(Twin& twin, const FunctionDecl* function) {
  const QualType type = function->getReturnType();
  Signature signature{result_type(twin, function), {}};
  if (returns_scoped(twin.program, function)) {
    signature.result = cat("gl_::Owned<", value_type_name(twin, type), '>');
  } else if (is_staged_result(twin.program, type)) {
    const bool is_number = role_of(twin.program, type) == Role::number;
    signature.result = cat(is_number ? "gl_::Number<" : "gl_::Held<", signature.result, '>');
  }
  for (const ParmVarDecl* parameter : function->parameters()) {
    const char* prefix = is_held_parameter(twin, parameter) ? " gl_held_" : " ";
    signature.parameters.push_back(cat(parameter_type(twin, parameter), prefix, local_name(parameter)));
  }
  return signature;
}

std::string prologue_of(Twin& twin, const FunctionDecl* function) {
  std::string text = "{" + borrow_this(twin, function);
  for (const ParmVarDecl* parameter : function->parameters()) {
    if (is_held_parameter(twin, parameter)) {
      std::string object = cat("gl_held_", local_name(parameter), ".object");
      if (is_read_in_place(parameter)) {
        const std::size_t position = implicit_parameters(function).size() + parameter->getFunctionScopeIndex();
        object = cat("gl_::read_in_place(", object, ", ", position, ')');
      }
      text += cat(' ', type_name(twin, parameter->getType()), "& ", local_name(parameter), " = ", object, ';');
    }
    text += introduce(twin, parameter);
  }
  const SourceManager& sources = twin.program.sources();
  const PresumedLoc place = sources.getPresumedLoc(sources.getExpansionLoc(function->getLocation()));
  // The address of its name tells a recursion from a call of a namesake, and equal literals would share one.
  return cat(text, " static const char gl_name[] = ", quoted(display_name(function)), "; gl_::Frame<",
             result_type(twin, function), "> gl_frame(gl_name, ", quoted(place.getFilename()), ", ", place.getLine(),
             ");", exception_guard(function), declare_operands(twin, function));
}

std::string body_of(Twin& twin, const FunctionDecl* function) {
  const llvm::SaveAndRestore line(twin.position.line);
  const llvm::SaveAndRestore current(twin.current, function);
  const llvm::SaveAndRestore own_code(twin.uses.is_in_library_call, false);
  const llvm::SaveAndRestore slots(twin.hoisting.has_operand_slots);
  const llvm::SaveAndRestore<std::vector<std::string>*> own_parts(twin.hoisting.inner_parts, nullptr);
  const std::string prologue = prologue_of(twin, function);
  const std::string run =
      cat("gl_frame.run(", code_lambda(twin, function->getBody(), "", own_copies(twin, function)), ");");
  if (!returns_scoped(twin.program, function)) return cat(prologue, " return ", run, " }");
  return cat(prologue, " gl_::Returned<", value_type_name(twin, function->getReturnType()), "> gl_result; ", run,
             " return gl_result.take(); }");
}

void write_twin(Unit& unit, const FunctionDecl* function) {
  Twin twin(unit, function);
  twin.position.place = function->getLocation();
  require_fixed_body(twin, function);
  auto implicit = implicit_parameters(function);
  std::vector<QualType> types;
  for (const auto& [variable, type] : implicit) types.push_back(type);
  for (const ParmVarDecl* parameter : function->parameters()) types.push_back(parameter->getType());
  const SourceManager& sources = unit.program.sources();
  const std::string twin_template = template_head(twin, types);
  const std::string head =
      cat(line_directive(sources, sources.getExpansionLoc(function->getLocation()), true), twin_template, "static ");
  const auto* constructor = dyn_cast<CXXConstructorDecl>(function);
  Signature signature =
      constructor != nullptr ? constructor_signature(twin, constructor) : signature_of(twin, function);
  if (constructor != nullptr) implicit.clear();
  for (const auto& [variable, type] : llvm::reverse(implicit)) {
    if (variable == nullptr ? !is_lambda_owner(unit.program, type) : !unit.host_code.is_unread(function, variable)) {
      require_walkable(twin, type, function->getLocation());
    }
    signature.parameters.insert(
        signature.parameters.begin(),
        cat(type_name(twin, type), "& ", variable != nullptr ? local_name(variable) : "gl_self"));
    if (variable != nullptr) twin.locals.variables.insert(variable);
  }

  const std::string name = unit.twin_name(function);
  const std::string parameters = cat('(', commas(signature.parameters), ')');
  std::string body;
  if (function->hasBody()) {
    body = constructor != nullptr ? constructor_body(twin, constructor) : body_of(twin, function);
    require_shallow_nesting(twin, body);
    if (twin_template.empty()) body.insert(1, recursion_entry(twin, signature.parameters));
    if (is_exported(function)) {
      unit.exports += cat(R"([[gnu::visibility("default")]] )", signature.result, ' ', shared_name(twin), parameters,
                          ' ', forwarded_call("gl_twins::" + name, signature.parameters), '\n');
    }
  } else {
    unit.imports += cat(signature.result, ' ', shared_name(twin), parameters, ";\n");
    body = forwarded_call(shared_name(twin), signature.parameters);
  }
  unit.members += cat(head, signature.result, ' ', name, parameters, ' ', body);
}

}  // namespace graphlift::rules
