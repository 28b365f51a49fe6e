#include "rules/emission/instances.h"

#include <clang/AST/DeclTemplate.h>

#include "analysis/clang_versions.h"
#include "rules/names.h"

namespace graphlift::rules {
namespace {

using namespace clang;

class Arguments {
 public:
  // A twin of its own knows no local types, whose names in the twin are not the original's.
  explicit Arguments(Twin& owner) : twin_(owner.unit, owner.function) { twin_.position.place = owner.position.place; }

  void add_function(const FunctionDecl* function) {
    const FunctionDecl* pattern = pattern_of(function);
    if (pattern == function) return;
    const auto* owner = dyn_cast<CXXRecordDecl>(function->getDeclContext());
    if (owner == nullptr) owner = dyn_cast<CXXRecordDecl>(function->getLexicalDeclContext());  // A friend's.
    if (owner != nullptr && owner->isLocalClass() == nullptr && !owner->isLambda()) {
      original.push_back(owner->getName().str());
      add_type(type_of(owner));
    }
    const FunctionTemplateDecl* generic = pattern->getDescribedFunctionTemplate();
    if (generic == nullptr) return;
    bool has_auto = false;
    for (const auto& [parameter, argument] :
         llvm::zip(*generic->getTemplateParameters(), function->getTemplateSpecializationArgs()->asArray())) {
      has_auto = has_auto || parameter->isImplicit();
      if (parameter->isImplicit()) continue;
      std::string name = parameter->getName().str();
      if (name.empty() && !can_tell_instances_apart(parameter)) continue;
      if (name.empty())
        name = give_name(parameter,
                         cat("gl_template_", generic->getTemplateParameters()->getDepth(), '_', index_of(parameter)));
      original.push_back(cat(isa<TemplateTypeParmDecl>(parameter) ? name : cat("gl_::Value<", name, '>'),
                             parameter->isParameterPack() ? "..." : ""));
      add_argument(argument);
    }
    if (has_auto) add_parameter_types(pattern, function);
  }

  std::vector<std::string> original, in_twin;
  bool has_names = true;

 private:
  /// The other unnamed ones only constrain the template.
  static bool can_tell_instances_apart(const NamedDecl* parameter) {
    if (const auto* type = dyn_cast<TemplateTypeParmDecl>(parameter)) return !type->hasDefaultArgument();
    const auto* value = dyn_cast<NonTypeTemplateParmDecl>(parameter);
    return value != nullptr && value->getType()->isIntegralOrEnumerationType();
  }

  static unsigned index_of(const NamedDecl* parameter) {
    const auto* type = dyn_cast<TemplateTypeParmDecl>(parameter);
    return type != nullptr ? type->getIndex() : cast<NonTypeTemplateParmDecl>(parameter)->getIndex();
  }

  std::string give_name(const NamedDecl* parameter, const std::string& name) {
    has_names = twin_.unit.edits.insert(parameter->getLocation(), cat(' ', name, ' '), Edits::Role::name) && has_names;
    return name;
  }

  void add_type(QualType type) {
    const std::optional<std::string> name = try_type_name(twin_, type);
    has_names = has_names && name;
    in_twin.push_back(name.value_or(""));
  }

  void add_argument(const TemplateArgument& argument) {
    if (argument.getKind() == TemplateArgument::Pack) {
      for (const TemplateArgument& element : argument.pack_elements()) add_argument(element);
    } else if (argument.getKind() == TemplateArgument::Type) {
      add_type(argument.getAsType());
    } else if (argument.getKind() == TemplateArgument::Integral) {
      add_type(argument.getIntegralType());
      in_twin.back() =
          cat("gl_::Value<static_cast<", in_twin.back(), ">(", llvm::toString(argument.getAsIntegral(), 10), ")>");
    } else if (const std::optional<std::string> address = try_address(twin_, argument)) {
      in_twin.push_back(cat("gl_::Value<", *address, '>'));
    } else {
      has_names = false;
    }
  }

  /// The template parameter of an `auto` has no name.
  void add_parameter_types(const FunctionDecl* pattern, const FunctionDecl* function) {
    for (const ParmVarDecl* parameter : pattern->parameters()) {
      const std::string name =
          parameter->getName().empty() ? give_name(parameter, local_name(parameter)) : parameter->getName().str();
      original.push_back(cat("decltype(", name, parameter->isParameterPack() ? ")..." : ")"));
    }
    for (const ParmVarDecl* parameter : function->parameters()) add_type(parameter->getType());
  }

  Twin twin_;
};

}  // namespace

const FunctionDecl* pattern_of(const FunctionDecl* function) {
  const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
  return pattern != nullptr ? pattern : function;
}

Instance instance_of(Twin& twin, const FunctionDecl* function, std::uint64_t place, bool is_per_file) {
  Arguments arguments(twin);
  for (; function != nullptr; function = dyn_cast_or_null<FunctionDecl>(function->getParentFunctionOrMethod())) {
    arguments.add_function(function);
  }
  const auto spelt = [&](std::vector<std::string> list) {
    list.insert(list.begin(), cat(place, is_per_file ? "U, gl_twins" : "U"));
    return cat("gl_::Instance<", commas(list), '>');
  };
  return {spelt(arguments.original), arguments.has_names ? std::optional(spelt(arguments.in_twin)) : std::nullopt};
}

}  // namespace graphlift::rules
