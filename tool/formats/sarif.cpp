// SARIF 2.1.0, as code-scanning services read it.
#include <llvm/ADT/StringExtras.h>

#include "checks/refusals.h"
#include "driver/fixes.h"
#include "driver/manual.h"
#include "formats/formats.h"
#include "support/installation.h"

namespace graphlift {
namespace {

using llvm::json::Array;
using llvm::json::Object;

std::string uri_of(const std::filesystem::path& path) {
  std::string uri = path.is_absolute() ? "file://" : "";
  for (const char byte : path.native()) {
    const bool is_plain = llvm::isAlnum(byte) || llvm::StringRef("/-._~").contains(byte);
    uri += is_plain ? std::string(1, byte) : '%' + llvm::toHex(llvm::StringRef(&byte, 1));
  }
  return uri;
}

Object artifact(const std::filesystem::path& file) {
  const std::filesystem::path path = shortened(file);
  Object described{{"uri", uri_of(path)}};
  if (path.is_relative()) described["uriBaseId"] = "SRCROOT";
  return described;
}

Object message(const std::string& text) { return Object{{"text", unicode(text)}}; }

Object region(const SourcePosition& begin) {
  return Object{{"startLine", begin.line}, {"startColumn", begin.character}};
}

Object location(const SourcePosition& place) {
  if (place.file.empty()) return {};
  return Object{{"physicalLocation", Object{{"artifactLocation", artifact(place.file)}, {"region", region(place)}}}};
}

Object fix(const std::vector<Edit>& edits) {
  std::map<std::filesystem::path, Array> replacements;
  for (const Edit& edit : edits) {
    Object deleted = region(edit.begin);
    deleted["endLine"] = edit.end.line;
    deleted["endColumn"] = edit.end.character;
    replacements[edit.begin.file].push_back(
        Object{{"deletedRegion", std::move(deleted)}, {"insertedContent", message(edit.text)}});
  }
  Array changes;
  for (auto& [file, each] : replacements) {
    changes.push_back(Object{{"artifactLocation", artifact(file)}, {"replacements", std::move(each)}});
  }
  return Object{{"artifactChanges", std::move(changes)}};
}

Object result(const Finding& finding) {
  Array related;
  for (const Remark& note : finding.notes) {
    Object described = location(note.place);
    described["id"] = related.size();
    described["message"] = message(note.message);
    related.push_back(std::move(described));
  }
  Object described{{"ruleId", finding.id.empty() ? kCompilerErrorId : finding.id},
                   {"level", "error"},
                   {"message", message(finding.message)},
                   {"locations", Array{location(finding.place)}},
                   {"relatedLocations", std::move(related)}};
  if (const std::vector<Edit> edits = fixes_of(finding); !edits.empty()) described["fixes"] = Array{fix(edits)};
  return described;
}

Array rules() {
  Array all;
  for (const llvm::StringRef id : refusal_ids()) {
    const RulePage page = rule_page(id);
    all.push_back(Object{{"id", id},
                         {"shortDescription", message(page.summary)},
                         {"help", Object{{"text", page.text}, {"markdown", page.markdown}}}});
  }
  all.push_back(Object{{"id", kCompilerErrorId}, {"shortDescription", message("The source does not compile")}});
  return all;
}

}  // namespace

std::string as_sarif(const Results& results) {
  Array all;
  for (const Finding& finding : results.findings) all.push_back(result(finding));
  Object run{
      {"tool", Object{{"driver", Object{{"name", "graphlift"}, {"version", own_version()}, {"rules", rules()}}}}},
      {"originalUriBaseIds", Object{{"SRCROOT", Object{{"uri", uri_of(std::filesystem::current_path() / "")}}}}},
      {"columnKind", "unicodeCodePoints"},
      {"results", std::move(all)}};
  return indented(Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                         {"version", "2.1.0"},
                         {"runs", Array{std::move(run)}}});
}

}  // namespace graphlift
