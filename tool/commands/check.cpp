#include <llvm/Support/raw_ostream.h>

#include "driver/commands.h"
#include "driver/fixes.h"
#include "driver/survey.h"
#include "formats/formats.h"

namespace graphlift {
namespace {

/// Checks again after each round of fixes, since one may uncover another, and what is left must have its new place.
Results fix_and_check(const Survey& survey, bool prints) {
  constexpr int kMaxRounds = 8;
  std::map<std::filesystem::path, std::size_t> fixed;
  Results results = survey.run(false);
  for (int round = 0; round < kMaxRounds; ++round) {
    const auto applied = apply_fixes(results.findings);
    if (applied.empty()) break;
    for (const auto& [file, count] : applied) fixed[file] += count;
    results = survey.run(false);
  }
  for (const auto& [file, count] : fixed) {
    llvm::errs() << "graphlift: " << counted(count, "fix-it") << " applied to " << shortened(file).native() << '\n';
  }
  for (const Finding& finding : results.findings) llvm::errs() << (prints ? finding.text : "");
  return results;
}

}  // namespace

int check(const Request& request, bool applies_fixes) {
  const Survey survey(request);
  const bool prints = request.format == Format::text;
  const Results results = applies_fixes ? fix_and_check(survey, prints) : survey.run(prints);
  if (request.format == Format::json) write_file("-", as_json(results));
  if (request.format == Format::sarif) write_file("-", as_sarif(results));
  const std::size_t fixable =
      llvm::count_if(results.findings, [](const Finding& each) { return !fixes_of(each).empty(); });
  if (prints) survey.print_summary(results, fixable > 0 ? "; --fix can mend " + std::to_string(fixable) : "");
  return results.exit_status();
}

}  // namespace graphlift
