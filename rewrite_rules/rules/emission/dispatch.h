/// The way from a graph function into its graph. The original body stays, and is what eager mode runs.
///
///   [[graph::function]] Tensor f(Tensor x) {
/// gains, on the same line,
///   static gl_::Function gl_function("f", "a.cpp", 3);
///   const gl_::Visit gl_visit(gl_function);
///   if (gl_visit.runs_graph()) return gl_::enter<gl_twins, gl_::Instance<0>, Tensor>(gl_function, x);
///
/// and `gl_twins` gains the `enter` that names the arguments and calls the twin.
#pragma once

#include "rules/unit.h"

namespace graphlift::rules {

void add_dispatches(Unit& unit);

}  // namespace graphlift::rules
