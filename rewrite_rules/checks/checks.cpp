#include "checks/checks.h"

#include "analysis/staging.h"
#include "analysis/writes.h"

namespace graphlift {

void run_checks(const Program& program, Refusals& refusals) {
  Places places(program);
  const Creations creations(program);
  const Writes writes(program, places, creations);
  const Staging staging(program, writes);
  check_missing_return(program, refusals);
  check_hidden_side_effect(program, writes, refusals);
  check_host_side_effect(program, writes, refusals);
  check_host_call(program, writes, refusals);
  check_opaque_call(program, writes, refusals);
  check_lost_write(program, writes, refusals);
  check_host_mutation(staging, refusals);
  check_host_use(program, staging, refusals);
  check_variable_creation(program, creations, places, writes, staging, refusals);
  check_undefined_value(staging, refusals);
  check_recursion(staging, refusals);
  check_try_catch(program, refusals);
  check_unsupported(program, refusals);
}

}  // namespace graphlift
