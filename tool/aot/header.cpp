#include "aot/header.h"

#include <clang/Basic/CharInfo.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "formats/file.h"

namespace graphlift::aot {
namespace {

using namespace graph;
using detail::concatenate;

/// Text from a file, which can neither end a comment nor form a trigraph or a line splice there.
std::string in_comment(std::string_view text) {
  std::string shown = io::printable(text);
  std::ranges::replace_if(shown, [](char c) { return c == '*' || c == '?' || c == '\\'; }, '_');
  return shown;
}

/// A complex number is two floats, and a 16-bit float is its bits.
std::string c_type(DType dtype) {
  if (dtype == boolean) return "bool";
  if (const DType part = detail::real_dtype(dtype); part == f32 || part == f64) return part == f32 ? "float" : "double";
  return concatenate(is_signed_integer(dtype) ? "int" : "uint", 8 * dtype_size(dtype), "_t");
}

/// A keyword of C or C++, or a macro of their compilers or libraries.
bool is_reserved(const std::string& name) {
  static const std::set<std::string_view> kNames{
#define KEYWORD(name, flags) #name,
#define CXX_KEYWORD_OPERATOR(name, token) #name,
#include <clang/Basic/TokenKinds.def>
      "complex", "errno", "imaginary", "linux", "math_errhandling", "noreturn", "stderr", "stdin", "stdout", "unix"};
  return kNames.contains(name);
}

/// Lower-case identifiers, since the macros of a program that includes the header are mostly in upper case.
class ParameterNames {
 public:
  std::string operator()(std::string_view wanted) {
    std::string name;
    for (const char c : wanted.substr(0, kLongest)) name += clang::isAlphanumeric(c) ? clang::toLowercase(c) : '_';
    if (name.empty() || !clang::isLetter(name.front())) name.insert(0, "in");
    if (name.ends_with("_t") || is_reserved(name)) name += '_';
    const std::string stem = name;
    for (int number = 2; !taken_.insert(name).second; ++number) name = concatenate(stem, number);
    return name;
  }

 private:
  static constexpr std::size_t kLongest = 60;

  std::set<std::string> taken_{"state"};
};

}  // namespace

bool is_identifier(std::string_view name) { return clang::isValidAsciiIdentifier(name); }

std::string write_header(const std::string& name, const saved::Model& model, const ir::Graph& graph,
                         const std::vector<Variable>& variables, std::int64_t state_bytes,
                         const llvm::TargetMachine& machine) {
  std::ostringstream out;
  out << "/* Written by `graphlift compile` from the graph of " << in_comment(graph.name) << ", for "
      << in_comment(machine.getTargetTriple().getArchName()) << " (" << machine.getTargetCPU().str() << "). */\n"
      << "#ifndef GRAPHLIFT_COMPILED_" << name << "\n#define GRAPHLIFT_COMPILED_" << name << "\n\n"
      << "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n\n"
      << "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
      << "/* The bytes of a state, a multiple of 64. It holds the working memory"
      << (variables.empty() ? "." : ", and these variables:");
  for (const Variable& variable : variables)
    out << "\n     " << in_comment(variable.name) << ": " << ir::type_of(variable.initial);
  out << " */\n#define " << llvm::StringRef(name).upper() << "_STATE_SIZE " << state_bytes << '\n'
      << "size_t " << name << "_state_size(void);\n\n"
      << "/* Gives the variables their saved values. `state` is aligned to 64 bytes. */\n"
      << "void " << name << "_init(void* state);\n\n"
      << "/* Takes row-major elements, and returns 0 for success. One thread at a time may use a state. */\n"
      << "int " << name << "_run(\n    void* state";
  ParameterNames named;
  std::vector<std::string> outputs;
  for (const saved::Port& port : model.outputs) outputs.push_back(named(port.name));
  for (const auto [port, input] : llvm::zip(model.inputs, graph.body.arguments))
    out << ",\n    const " << c_type(input->type.dtype) << "* " << named(port.name) << " /* " << input->type << " */";
  for (const auto [output, type] : llvm::zip(outputs, graph.result_types))
    out << ",\n    " << c_type(type.dtype) << "* " << output << " /* " << type << " */";
  out << ");\n\n/* The text of a status, with the source line of the check that failed. */\n"
      << "const char* " << name << "_error(int status);\n\n"
      << "#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
  return out.str();
}

}  // namespace graphlift::aot
