// The checks. Each is in the file of its name, and docs/refusals.md has its rule.
#pragma once

#include "analysis/program.h"
#include "checks/refusals.h"

namespace graphlift {

class Creations;
class Places;
class Staging;
class Writes;

/// Runs every check on the program's graph functions and on what they reach.
void run_checks(const Program& program, Refusals& refusals);

void check_missing_return(const Program& program, Refusals& refusals);
void check_hidden_side_effect(const Program& program, const Writes& writes, Refusals& refusals);
void check_host_side_effect(const Program& program, const Writes& writes, Refusals& refusals);
void check_host_call(const Program& program, const Writes& writes, Refusals& refusals);
void check_opaque_call(const Program& program, const Writes& writes, Refusals& refusals);
void check_lost_write(const Program& program, const Writes& writes, Refusals& refusals);
void check_host_mutation(const Staging& staging, Refusals& refusals);
void check_host_use(const Program& program, const Staging& staging, Refusals& refusals);
void check_variable_creation(const Program& program, const Creations& creations, Places& places, const Writes& writes,
                             const Staging& staging, Refusals& refusals);
void check_undefined_value(const Staging& staging, Refusals& refusals);
void check_recursion(const Staging& staging, Refusals& refusals);
void check_try_catch(const Program& program, Refusals& refusals);
void check_unsupported(const Program& program, Refusals& refusals);

}  // namespace graphlift
