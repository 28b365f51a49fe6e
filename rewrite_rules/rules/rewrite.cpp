#include "rules/rewrite.h"

#include "rules/emission/dispatch.h"
#include "rules/emission/lines.h"
#include "rules/emission/macro_checks.h"
#include "rules/emission/macro_shield.h"
#include "rules/emission/splice.h"
#include "rules/functions.h"
#include "rules/objects/walks.h"
#include "rules/unit.h"

namespace graphlift::rules {
namespace {

void apply_rules(Unit& unit) {
  add_dispatches(unit);
  // Writing one twin or walk asks for others.
  for (std::size_t next = 0; next < unit.twins.size(); ++next) write_twin(unit, unit.twins[next]);
  for (std::ptrdiff_t next = 0; next < std::ssize(unit.walks); ++next) {
    write_walk(unit, std::next(unit.walks.begin(), next)->first);
  }
  write_function_walks(unit);
}

/// Those in the definition of `GRAPH_END_TWINS`.
constexpr const char* kNamesAroundTwins = " graph staging T Twins object Walker walker walk Reach template class";

/// Were a forced include read as well, its guard would hide the rewritten copy and leave its functions eager.
constexpr const char* kForcedIncludeTrap = R"(#ifdef GRAPH_HEADERS
#error "this file holds the headers that -include named when it was transpiled; compile it without that flag"
#endif
)";

}  // namespace

std::optional<Rewritten> rewrite(const Program& program, const Includes& includes, const MacroUses& macros,
                                 const Expansions& expansions, Refusals& refusals) {
  Unit unit(program, refusals, &expansions);
  apply_rules(unit);
  if (!refusals.empty()) return std::nullopt;

  Rewritten result = splice(unit.edits, includes, program.preprocessor());
  add_macro_checks(unit, macros, result);
  result.has_twins = !unit.edits.empty() || !unit.exports.empty();
  if (!result.has_twins) return result.macro_checks.empty() ? std::nullopt : std::optional(result);
  const std::string twins = cat(unit.imports, "namespace {\nstruct gl_twins {", tidy_lines(unit.members),
                                "\n};\n}  // namespace\n", unit.exports);
  const MacroShield shield = shield_from_macros(twins + kNamesAroundTwins, program.preprocessor());
  result.text = cat(result.holds_forced_includes ? kForcedIncludeTrap : "", includes.library_settings(),
                    "#include <graph/staging.hpp>\nnamespace { struct gl_twins; }\n", result.text, "\n\n",
                    shield.before, "GRAPH_BEGIN_TWINS\n", twins, "GRAPH_END_TWINS(gl_twins)\n", shield.after);
  return result;
}

void rehearse(const Program& program, Refusals& refusals) {
  Unit unit(program, refusals);
  apply_rules(unit);
}

}  // namespace graphlift::rules
