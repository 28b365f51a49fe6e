/// `host_call`, `host_value` and `trace_time`. `graph/staging/host.hpp` shows what the original becomes.
///
///   host_call([&](const Tensor& t) { log.push_back(t); }, x)
/// becomes, in the twin,
///   gl_::host_call(gl_::HostFunction{gl_::run_linked<Place>, {{"log", ...}}}, {x})
#pragma once

#include "rules/expressions/calls.h"

namespace graphlift::rules {

Code host_call(Twin& twin, const CallParts& parts);

/// The value of a local lambda that only those two are given.
std::string host_lambda(Twin& twin, const clang::VarDecl* variable, unsigned tensors);

}  // namespace graphlift::rules
