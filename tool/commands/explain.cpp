#include <llvm/Support/FormatVariadic.h>

#include "checks/refusals.h"
#include "driver/commands.h"
#include "driver/manual.h"
#include "support/files.h"
#include "support/misuse.h"

namespace graphlift {

int explain(const std::string& id) {
  std::string list;
  for (const llvm::StringRef each : refusal_ids())
    list += llvm::formatv("  {0,-26}{1}\n", each, rule_page(each).summary);
  if (id.empty()) {
    write_file("-", list);
    return kExitClean;
  }
  // As it is copied from a message, or typed in haste.
  std::string wanted = llvm::StringRef(id).trim("[]").str();
  if (!wanted.starts_with("graph-")) wanted.insert(0, "graph-");
  if (!llvm::is_contained(refusal_ids(), wanted)) {
    list.pop_back();
    throw Misuse("there is no refusal " + in_quotes(id) + ". These are the ids:\n" + list);
  }
  const RulePage page = rule_page(wanted);
  write_file("-", wanted + ": " + page.summary + "\n\n" + page.text);
  return kExitClean;
}

}  // namespace graphlift
