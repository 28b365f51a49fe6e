#include "rules/rewrite.h"

#include "rules/dispatch.h"
#include "rules/functions.h"
#include "rules/lines.h"
#include "rules/unit.h"
#include "rules/walks.h"

namespace graphlift::rules {

std::optional<std::string> rewrite(const Program& program, const Includes& includes, Refusals& refusals) {
  Unit unit(program, includes, refusals);
  for (const clang::FunctionDecl* function : program.graph_functions()) add_dispatch(unit, function);
  // Writing one twin or walk asks for others.
  for (unsigned twins = 0, walks = 0; twins < unit.twins.size() || walks < unit.walks.size();) {
    if (twins < unit.twins.size()) {
      write_twin(unit, unit.twins[twins++]);
    } else {
      write_walk(unit, std::next(unit.walks.begin(), walks++)->first);
    }
  }
  if (unit.members.empty()) return std::nullopt;

  return cat("#include <graph/staging.hpp>\nnamespace { struct gl_twins; }\n", unit.edits.apply(),
             "\n\nGRAPH_BEGIN_TWINS\n", unit.imports, "namespace {\nstruct gl_twins {", tidy_lines(unit.members),
             "\n};\n}  // namespace\n", unit.exports, "GRAPH_END_TWINS(gl_twins)\n");
}

}  // namespace graphlift::rules
