#include "rules/rewrite.h"

#include "rules/dispatch.h"
#include "rules/functions.h"
#include "rules/lines.h"
#include "rules/unit.h"
#include "rules/walks.h"

namespace graphlift::rules {

std::optional<std::string> rewrite(const Program& program, const Includes& includes, Refusals& refusals) {
  Unit unit(program, includes, refusals);
  add_dispatches(unit);
  // Writing one twin or walk asks for others.
  for (std::size_t next = 0; next < unit.twins.size(); ++next) write_twin(unit, unit.twins[next]);
  for (std::ptrdiff_t next = 0; next < std::ssize(unit.walks); ++next) {
    write_walk(unit, std::next(unit.walks.begin(), next)->first);
  }
  if (unit.edits.empty()) return std::nullopt;

  return cat("#include <graph/staging.hpp>\nnamespace { struct gl_twins; }\n", unit.edits.apply(),
             "\n\nGRAPH_BEGIN_TWINS\n", unit.imports, "namespace {\nstruct gl_twins {", tidy_lines(unit.members),
             "\n};\n}  // namespace\n", unit.exports, "GRAPH_END_TWINS(gl_twins)\n");
}

}  // namespace graphlift::rules
