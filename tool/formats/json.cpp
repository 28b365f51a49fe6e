#include "formats/formats.h"

namespace graphlift {
namespace {

using llvm::json::Array;
using llvm::json::Object;

Object describe(const SourcePosition& place) {
  if (place.file.empty()) return {};
  return Object{{"file", unicode(shortened(place.file))}, {"line", place.line}, {"column", place.column}};
}

Object describe(const Remark& remark) {
  Array fixes;
  for (const Edit& edit : remark.fix) {
    Object fix = describe(edit.begin);
    fix["offset"] = edit.begin.offset;
    fix["length"] = edit.end.offset - edit.begin.offset;
    fix["text"] = unicode(edit.text);
    fixes.push_back(std::move(fix));
  }
  Object described = describe(remark.place);
  described["message"] = unicode(remark.message);
  described["fixes"] = std::move(fixes);
  return described;
}

}  // namespace

std::string as_json(const Results& results) {
  Array diagnostics;
  for (const Finding& finding : results.findings) {
    Array notes;
    for (const Remark& note : finding.notes) notes.push_back(describe(note));
    Object described = describe(finding);
    described["id"] = finding.id.empty() ? kCompilerErrorId : finding.id;
    described["notes"] = std::move(notes);
    diagnostics.push_back(std::move(described));
  }
  return indented(Object{{"version", 1}, {"files", results.outcomes.size()}, {"diagnostics", std::move(diagnostics)}});
}

}  // namespace graphlift
