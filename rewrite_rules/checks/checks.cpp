#include "checks/checks.h"

namespace graphlift {

void run_checks(const Program& /*program*/, Refusals& /*refusals*/) {}

}  // namespace graphlift
