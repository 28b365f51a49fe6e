#include "inspection.h"

#include "checks/checks.h"
#include "following.h"
#include "rules/rewrite.h"

namespace graphlift {

std::vector<Refused> inspect(Program&& program) {
  follow_function_targets(program);
  Refusals refusals(program);
  run_checks(program, refusals);
  rules::rehearse(program, refusals);
  return refusals.errors();
}

}  // namespace graphlift
