#include "rules/objects/walks.h"

#include "analysis/clang_versions.h"
#include "analysis/traced.h"
#include "rules/emission/lines.h"
#include "rules/expressions/function_objects.h"
#include "rules/names.h"
#include "rules/objects/fields.h"
#include "rules/objects/tracking.h"
#include "rules/types.h"

namespace graphlift::rules {
namespace {

using namespace clang;

/// The twins of other source files may use any field that they can.
void use_all_walkable_fields(Twin& twin, const CXXRecordDecl* record) {
  for (const FieldDecl* field : tracked_fields(record)) {
    const QualType type = field->getType().getNonReferenceType();
    if (!field->isBitField() && has_one_type(field) && is_walkable(twin.program, type) &&
        !holds_function(twin.program, type) && try_type_name(twin, type)) {
      require_field(twin, field, field->getLocation());
    }
  }
}

/// Each tensor and number in an argument of `graph::trace` is an input, used or not.
bool is_in_traced_argument(const Program& program, const CXXRecordDecl* record) {
  return llvm::any_of(traced_argument_types(program), [&](QualType type) {
    return any_part(program, type,
                    [&](QualType part) { return declaresSameEntity(user_class(program, part), record); });
  });
}

std::string dynamic_walk(Twin& twin, const CXXRecordDecl* record, const std::string& name) {
  std::vector<std::string> arguments{"gl_twins"};
  for (const CXXRecordDecl* each : dynamic_types(twin, record)) {
    arguments.push_back(type_name(twin, type_of(each)));
  }
  return cat(" static void walk_dynamic(const ", name, "* gl_object, gl_::Walker& gl_walker) { gl_::walk_as_one_of<",
             commas(arguments), ">(*gl_object, gl_walker); }");
}

}  // namespace

std::vector<const CXXRecordDecl*> dynamic_types(Twin& twin, const CXXRecordDecl* record) {
  // A polymorphic class always declares a method, if only its destructor.
  llvm::SetVector<const CXXRecordDecl*> derived;
  for (const DeclaratorDecl* declaration : twin.program.declarations()) {
    const auto* method = dyn_cast<CXXMethodDecl>(declaration);
    const CXXRecordDecl* owner = method != nullptr ? method->getParent() : nullptr;
    if (owner != nullptr && owner->isPolymorphic() && !owner->isAbstract() &&
        (declaresSameEntity(owner, record) || owner->isDerivedFrom(record))) {
      derived.insert(owner);
    }
  }
  derived.remove_if([&](const CXXRecordDecl* each) {
    const QualType type = type_of(each);
    return each->isLocalClass() != nullptr || !is_walkable(twin.program, type) || !try_type_name(twin, type) ||
           !require_walkable(twin, type, twin.position.place);
  });
  return {derived.begin(), derived.end()};
}

std::string walk_statements(Twin& twin, const CXXRecordDecl* record) {
  std::string text;
  for (const QualType base : walked_bases(twin.program, record)) {
    const std::string name = value_type_name(twin, base);
    text += user_class(twin.program, base) != nullptr
                ? cat("walk(gl_reach, static_cast<const ", name, "*>(__builtin_addressof(gl_self)), gl_walker); ")
                : cat("gl_::walk(gl_reach, static_cast<const ", name, "&>(gl_self), gl_walker); ");
  }
  for (const FieldDecl* field : tracked_fields(record)) {
    if (!twin.unit.used_fields.contains(field)) continue;
    const bool is_reference = field->getType()->isReferenceType();
    text += cat(is_reference ? "gl_::walk_reference" : "gl_::walk_field", "(gl_reach, ", quoted(field->getName()),
                is_reference ? ", __builtin_addressof(gl_self)" : "", ", gl_self.", field->getName(), ", gl_walker); ");
  }
  return text;
}

void require_function_walk(Twin& twin, QualType type) {
  type = type.getCanonicalType().getUnqualifiedType();
  if (twin.unit.function_walks.insert({type, twin.function}).second) target_types(twin, type);
}

void write_function_walks(Unit& unit) {
  const auto add = [&](StringRef parameters, const std::string& type, std::vector<std::string> targets) {
    targets.insert(targets.begin(), "gl_twins");
    unit.members +=
        cat("\ntemplate <class gl_Twins", parameters, "> static void walk(gl_::Reach<gl_Twins> gl_reach, const ", type,
            "* gl_object, gl_::Walker& gl_walker) { gl_::walk_function<", commas(targets),
            ">(gl_reach, *gl_object, gl_walker); }");
  };
  for (const auto& [type, user] : unit.function_walks) {
    Twin twin(unit, user);
    if (const std::vector<std::string> targets = target_types(twin, type); !targets.empty())
      add("", type_name(twin, type), targets);
  }
  // The others may have a local class in their signature.
  if (!unit.function_walks.empty()) add(", class gl_Signature", "::std::function<gl_Signature>", {});
}

void write_walk(Unit& unit, const CXXRecordDecl* record) {
  Twin twin(unit, unit.walks.lookup(record));
  twin.position.place = record->getLocation();
  if (!unit.imports.empty() || is_in_traced_argument(unit.program, record)) use_all_walkable_fields(twin, record);
  const SourceManager& sources = unit.program.sources();
  const std::string name = type_name(twin, type_of(record));
  unit.members += cat(line_directive(sources, sources.getExpansionLoc(twin.position.place), true),
                      "template <class gl_Twins> static void walk(gl_::Reach<gl_Twins> gl_reach, const ", name,
                      "* gl_object, gl_::Walker& gl_walker) { const auto& gl_self = *gl_object; ",
                      walk_statements(twin, record), '}');
  if (record->isPolymorphic()) unit.members += dynamic_walk(twin, record, name);
}

}  // namespace graphlift::rules
