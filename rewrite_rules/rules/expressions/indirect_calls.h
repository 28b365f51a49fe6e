/// Virtual calls and calls through pointers. The host knows the target while tracing, and a dispatcher picks its twin.
///
///   layer.forward(x)
/// calls
///   static Tensor gl_dispatch_0(const Layer& gl_self, const Tensor& x) {
///     if (auto* gl_object = gl_::dispatched_as<const Dense>(gl_self)) return gl_forward_1(*gl_object, x);
///     gl_::fail_unseen_target();
///   }
#pragma once

#include "rules/expressions/calls.h"

namespace graphlift::rules {

/// Whether the call's target depends on its object's dynamic type.
bool is_dispatched(const CallParts& parts);

/// The name of a function that takes the object and the method's arguments.
std::string virtual_dispatcher(Twin& twin, const clang::CXXMethodDecl* method);

Code pointer_call(Twin& twin, const clang::CallExpr* e);

/// The pointer that the original's lambda converts to.
std::optional<std::string> lambda_address(Twin& twin, const clang::CXXMethodDecl* call);
/// A function as a value.
Code function_object(Twin& twin, const clang::FunctionDecl* function);

}  // namespace graphlift::rules
