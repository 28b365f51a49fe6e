#include "rules/walks.h"

#include "rules/lines.h"
#include "rules/names.h"

namespace graphlift::rules {

using namespace clang;

std::string walk_statements(Twin& twin, const CXXRecordDecl* record) {
  std::string text;
  for (const CXXBaseSpecifier& base : record->bases()) {
    text += cat("gl_::walk<", value_type_name(twin, base.getType()), ">(gl_self, gl_walker); ");
  }
  for (const FieldDecl* field : record->fields()) {
    text += cat("gl_::walk_field(", quoted(field->getName()), ", gl_self.", field->getName(), ", gl_walker); ");
  }
  return text;
}

void write_walk(Unit& unit, const CXXRecordDecl* record) {
  Twin twin(unit, unit.walks.lookup(record));
  twin.place = record->getLocation();
  const SourceManager& sources = unit.program.sources();
  unit.members += cat(line_directive(sources, sources.getExpansionLoc(twin.place), true), "static void walk(const ",
                      type_name(twin, twin.context.getTagDeclType(record)),
                      "* gl_object, gl_::Walker& gl_walker) { const auto& gl_self = *gl_object; ",
                      walk_statements(twin, record), '}');
}

}  // namespace graphlift::rules
