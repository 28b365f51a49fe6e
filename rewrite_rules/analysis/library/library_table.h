// The table of library functions, `library.def`, and how to find a function in it.
#pragma once

#include <clang/AST/Decl.h>

#include <cstdint>
#include <optional>
#include <string>

namespace graphlift {

enum class Behaviour : std::uint8_t {
  pure,  ///< Reads and writes nothing but its operands.
  input_output,
  clock,
  random,
  threads,
  process,  ///< Reads or changes the state of the whole process, or ends it.
  eigen,    ///< Gives one of Eigen's maps, which a graph cannot hold.
  unknown,
};

/// What a function writes through its operands, beyond its object and the parameters that are declared `T&`.
enum class Access : std::uint8_t {
  declared,  ///< Nothing more, but it may be handed iterators that write.
  reads,     ///< Nothing at all, whatever it is given.
  forwards,  ///< Nothing: it takes a reference only to hand it on.
  first,     ///< The elements of its first range.
  last,      ///< Those of its last range.
  all,       ///< Those of every range.
};

/// How the rules write a call.
enum class Form : std::uint8_t {
  none,         ///< Its numbers must be known to the host.
  staged,       ///< It has a form that computes with, stores or hands on staged numbers.
  operation,    ///< A function object that stands for an operator, which is applied in its place.
  orders,       ///< As `none`. It compares elements with `<`, unless it is given a comparison last.
  manipulator,  ///< As `none`. It changes only the stream that it is written to.
  host_math,    ///< As `none`. This and the rest are functions from numbers to a number.
  libm,         ///< The `libm` primitive computes it.
  floating,     ///< `graph/staging/math.hpp` composes it, for arguments of one floating type.
  scaling,      ///< The same, but the last argument stays an integer.
  absolute,     ///< The same, in the type of its result.
  as_given,     ///< The same, for arguments of the types that they have.
};

struct LibraryEntry {
  Behaviour behaviour = Behaviour::unknown;
  Access access = Access::declared;
  Form form = Form::none;
  /// The name of the staged form of a function of numbers.
  llvm::StringRef staged_name;
};

/// For a function of C or of the standard library.
std::optional<LibraryEntry> find_standard_function(const clang::FunctionDecl* callee);
/// For one of GraphLift's.
std::optional<LibraryEntry> find_api_function(const clang::FunctionDecl* callee);

/// The unqualified name, with `sort` also for the call operator of `std::ranges::sort`.
std::string library_name(const clang::FunctionDecl* callee);

/// The entry of a function from numbers to a number that has a staged form. Its result is converted to the function's
/// type.
std::optional<LibraryEntry> math_function(const clang::FunctionDecl* callee);

/// Whether a library function computes with, stores or hands on a number that is not known while tracing.
bool takes_staged_numbers(const clang::FunctionDecl* callee);

}  // namespace graphlift
