/// The twin of a function. What it takes by value and contains numbers is held, a method takes its object first, and an
/// instantiation of a template is a function like any other.
///
///   double halve(double x) { ... }
/// becomes
///   static gl_::Number<double> gl_halve_1(gl_::Held<double> gl_x) {
///     double&& x = std::move(gl_x.object);
///     static const char gl_name[] = "halve";
///     gl_::Frame<double> gl_frame(gl_name, "a.cpp", 3);
///     return gl_frame.run([&] { ... });
///   }
#pragma once

#include <string>
#include <vector>

#include "rules/twin.h"

namespace graphlift::rules {

void write_twin(Unit& unit, const clang::FunctionDecl* function);

struct Signature {
  std::string result;
  std::vector<std::string> parameters;  ///< With their names.
};

Signature signature_of(Twin& twin, const clang::FunctionDecl* function);
/// The start of a body, up to the declaration of `gl_frame`.
std::string prologue_of(Twin& twin, const clang::FunctionDecl* function);
std::string body_of(Twin& twin, const clang::FunctionDecl* function);

/// Arguments that pass a signature's parameters on.
std::vector<std::string> forwarded(llvm::ArrayRef<std::string> parameters);

/// Whether a twin returns a `Number` or a `Held` for this type.
bool is_staged_result(const Program& program, clang::QualType type);

/// What a twin of the function takes by reference before its parameters: the object of a method, or the captures of an
/// annotated lambda. The object is null.
std::vector<std::pair<const clang::ValueDecl*, clang::QualType>> implicit_parameters(
    const clang::FunctionDecl* function);

/// The qualified name, without template arguments.
std::string display_name(const clang::FunctionDecl* function);

}  // namespace graphlift::rules
