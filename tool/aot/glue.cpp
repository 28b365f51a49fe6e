#include "aot/glue.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "aot/refusal.h"
#include "aot/routines.h"
#include "aot/stacks.h"
#include "aot/state.h"
#include "backends/jit/slot.h"

namespace graphlift::aot {
namespace {

using namespace graph;
using backends::jit::Slot;
using detail::concatenate;
using ir::Node;
using ir::Op;

/// Code reaches its constants by 32-bit offsets.
constexpr std::size_t kMostDataBytes = std::size_t{1} << 30;

std::string address(const Part& part) { return concatenate("(state + ", part.offset, "L)"); }

std::string copying(const std::string& to, const std::string& from, std::int64_t bytes) {
  return concatenate("__builtin_memcpy(", to, ", ", from, ", ", bytes, "L);\n");
}

std::int64_t bytes_of(const ir::Value* value) { return static_cast<std::int64_t>(plan::bytes(value)); }

std::string text_of(const Node& check) {
  const std::string text = ir::format(check.effect.message, {});
  return text.starts_with(concatenate(check.location.file, ':')) ? text : line_of(check.location) + text;
}

class Writer {
 public:
  Writer(const saved::Model& model, const std::vector<Variable>& variables, const backends::jit::Generated& generated)
      : model_(model),
        variables_(variables),
        generated_(generated),
        plan_(generated.plan),
        bounds_(find_bounds(*plan_.graph, loops_that_save(*plan_.graph))) {}

  Glue write() && {
    require_bounded_sizes(plan_, bounds_);
    for (const Variable& variable : variables_) homes_.push_back(layout_.add(variable.initial.bytes()));
    // In the order of `Status`.
    for (const char* text : {"success", "the graph is malformed: a run of it cannot go on",
                             "a run needs more working memory than was planned for it"}) {
      status_for(text);
    }
    for (const Node* node : generated_.callbacks) glue_.callbacks.push_back(callback_for(*node));
    write_init();
    write_run();
    write_error();
    const Part scratch = layout_.add(std::max(scratch_bytes_, 1.0));
    glue_.state_bytes = layout_.bytes();
    out_ << "unsigned long " << kPublic << "state_size() { return " << glue_.state_bytes << "UL; }\n";
    write_allocate();
    glue_.text = preamble(scratch) + out_.str() + "}\n";
    return std::move(glue_);
  }

 private:
  std::string preamble(const Part& scratch) const {
    std::ostringstream text;
    text << "using namespace graphlift::freestanding;\nconstexpr Size kScratch = " << scratch.offset << ";\n";
    text << "static_assert(sizeof(Slot) == " << sizeof(Slot)
         << " && __builtin_offsetof(Slot, sizes) == " << offsetof(Slot, sizes) << ");\nextern \"C\" {\n";
    for (std::size_t i = 0; i < glue_.data.size(); ++i) text << "extern const char " << kData << i << "[];\n";
    return text.str();
  }

  std::string add_data(std::string_view bytes) {
    data_bytes_ += bytes.size();
    if (data_bytes_ > kMostDataBytes)
      detail::raise("compile: an object holds at most 1 GiB of constants and variables; pass the largest as inputs");
    glue_.data.emplace_back(bytes);
    return concatenate(kData, glue_.data.size() - 1);
  }
  std::string add_data(const ir::Array& array) { return add_data({array.as<char>(), array.bytes()}); }

  int status_for(const std::string& text) {
    const auto [status, is_new] = statuses_.try_emplace(text, std::ssize(statuses_));
    if (is_new) texts_.push_back(add_data(text + '\0'));
    return status->second;
  }

  /// Equal callbacks share a function.
  std::size_t function_for(const std::string& body, const char* attribute) {
    const auto [function, is_new] = functions_.try_emplace(body, functions_.size());
    if (is_new) {
      out_ << "[[gnu::" << attribute << "]] unsigned char " << kCallback << function->second
           << "(Run* run, void* const* values, int status) {\n"
           << "char* const state = run->state;\nconst Scratch scratch(state + kScratch);\n"
           << body << "}\n";
    }
    return function->second;
  }

  Glue::Callback callback_for(const Node& node) {
    if (node.op == Op::check) {
      const char* attribute = node.effect.destinations.empty() ? "always_inline" : "cold";
      return {function_for(writes_of(node) + "return run->fail(status);\n", attribute), status_for(text_of(node))};
    }
    if (node.op == Op::store) return {function_for(writes_of(node) + "return true;\n", "noinline")};
    if (ir::uses_stack(node.op)) {
      return {function_for(concatenate("return ", node.op == Op::push ? "push" : "pop", "_open(run, ", node.stack,
                                       ", as_slot(values[0]));\n"),
                           "always_inline")};
    }
    const RoutineCall call = call_routine(plan_, bounds_, node, generated_.target.vector_bytes);
    scratch_bytes_ = std::max(scratch_bytes_, call.scratch_bytes);
    return {function_for(call.text + "return true;\n", "noinline")};
  }

  /// What the function had written to its variables by then.
  std::string writes_of(const Node& effect) const {
    const std::size_t count = effect.effect.destinations.size();
    if (count == 0) return "";
    std::size_t position = effect.operands.size() - count - (effect.op == Op::check ? 1 : 0);
    std::string text = "Move moves[] = {";
    for (const ir::Destination& destination : effect.effect.destinations) {
      const Part& home = homes_[destination.leaf];
      text += concatenate('{', address(home), ", values[", position++, "], ", home.bytes, "},");
    }
    return concatenate(text, "};\nmove_all(moves, ", count, ");\n");
  }

  void write_init() {
    out_ << "void " << kPublic << "init(char* state) {\n";
    for (const auto [variable, home] : llvm::zip(variables_, homes_)) {
      const std::string_view bytes(variable.initial.as<char>(), variable.initial.bytes());
      if (bytes.find_first_not_of('\0') == std::string_view::npos) {
        out_ << "__builtin_memset(" << address(home) << ", 0, " << home.bytes << "L);\n";
      } else {
        out_ << copying(address(home), add_data(bytes), home.bytes);
      }
    }
    out_ << "}\n";
  }

  /// Kernels take it that no result overlaps an input. An output that does is computed in the state.
  std::string place_output(std::size_t position, std::string& epilogue) {
    const ir::Value* result = plan_.exit.arguments[position];
    std::string given = concatenate("out", position), own = concatenate("result", position);
    std::string overlaps;
    for (std::size_t i = 0; i < model_.inputs.size() && !plan::is_tiny(result); ++i) {
      overlaps += concatenate("overlap(in", i, ", ", bytes_of(plan_.graph->body.arguments[i]), "L, ", given, ", ",
                              bytes_of(result), "L) | ");
    }
    if (overlaps.empty()) return given;
    out_ << "void* const " << own << " = " << overlaps << "false ? " << address(layout_.add(bytes_of(result))) << " : "
         << given << ";\n";
    epilogue += concatenate("if (", own, " != ", given, ") ", copying(given, own, bytes_of(result)));
    return own;
  }

  /// The result whose buffer must hold a variable at the start.
  std::optional<std::size_t> result_holding(std::size_t variable) const {
    const ir::Value* argument = plan_.graph->body.arguments[model_.inputs.size() + variable];
    const plan::Buffer& buffer = plan_.buffers[plan_[argument].buffer];
    const bool is_own = llvm::is_contained(plan_.graph->own_inputs, model_.inputs.size() + variable);
    return is_own && buffer.storage == plan::Storage::result ? std::optional(buffer.position) : std::nullopt;
  }

  /// Writes the table of inputs and results, and returns what follows a run that succeeds.
  std::string write_tensors() {
    std::vector<std::string> arguments, results;
    std::string epilogue;
    while (arguments.size() < model_.inputs.size()) arguments.push_back(concatenate("in", arguments.size()));
    for (const auto [variable, home] : llvm::zip(variables_, homes_)) {
      arguments.push_back(address(variable.is_stored_early ? layout_.add(home.bytes) : home));
      if (variable.is_stored_early) out_ << copying(arguments.back(), address(home), home.bytes);
    }
    while (results.size() < model_.outputs.size()) results.push_back(place_output(results.size(), epilogue));
    for (const std::size_t variable : model_.written) {
      const Part& home = homes_[variable];
      const bool is_in_place = result_holding(variable) == results.size();
      results.push_back(address(is_in_place ? home : layout_.add(home.bytes)));
      if (!is_in_place) epilogue += copying(address(home), results.back(), home.bytes);
    }
    for (const auto [variable, home] : llvm::enumerate(homes_)) {
      const std::optional<std::size_t> result = result_holding(variable);
      if (result && results[*result] != address(home)) out_ << copying(results[*result], address(home), home.bytes);
    }
    out_ << "void* const tensors[] = {";
    for (const std::string& each : llvm::concat<std::string>(arguments, results)) out_ << each << ", ";
    out_ << "nullptr};\n";
    return epilogue;
  }

  /// No address outlives a run, so a state can be copied.
  void write_slots_and_stacks() {
    const std::vector<Part> slots = layout_.add_slots(plan_, bounds_),
                            stacks = layout_.add_stacks(*plan_.graph, bounds_);
    out_ << "Slot* const slots = reinterpret_cast<Slot*>" << address(layout_.add(slots.size() * sizeof(Slot))) << ";\n";
    for (const auto [i, part] : llvm::enumerate(slots))
      out_ << "slots[" << i << "] = {" << address(part) << ", 1, {}, 0, " << part.bytes << "};\n";
    out_ << "Run run{state, reinterpret_cast<Stack*>" << address(layout_.add(stacks.size() * 3 * sizeof(void*)))
         << "};\n";
    for (const auto [i, part] : llvm::enumerate(stacks)) {
      out_ << "run.stacks[" << i << "] = {" << address(part) << ", " << address(part) << ", " << address(part) << " + "
           << part.bytes << "};\n";
    }
  }

  void write_run() {
    out_ << "int " << kPublic << "run(char* state";
    for (std::size_t i = 0; i < model_.inputs.size(); ++i) out_ << ", void* in" << i;
    for (std::size_t i = 0; i < model_.outputs.size(); ++i) out_ << ", void* out" << i;
    out_ << ") {\nstatic const void* const constants[] = {";
    for (const ir::Array* constant : plan_.constants) out_ << add_data(*constant) << ", ";
    out_ << "nullptr};\n";
    const std::string epilogue = write_tensors();
    write_slots_and_stacks();
    out_ << "if (!graphlift_entry(tensors, constants, " << address(layout_.add(plan_.arena_bytes))
         << ", slots, &run)) return run.status;\n"
         << epilogue << "return kSuccess;\n}\n";
  }

  void write_error() {
    out_ << "const char* " << kPublic << "error(int status) {\nswitch (status) {\n";
    for (const auto [status, text] : llvm::enumerate(texts_)) out_ << "case " << status << ": return " << text << ";\n";
    out_ << "default: return \"unknown status\";\n}\n}\n";
  }

  void write_allocate() {
    out_ << "[[gnu::always_inline]] unsigned char graphlift_allocate(Run* run, Slot* slot, Size dtype, Size rank) {\n"
         << "constexpr Size kBytes[] = {";
    for (const DType dtype : detail::kAllDTypes) out_ << dtype_size(dtype) << ", ";
    out_ << "};\nreturn claim(run, *slot, kBytes[dtype], rank);\n}\n";
  }

  const saved::Model& model_;
  const std::vector<Variable>& variables_;
  const backends::jit::Generated& generated_;
  const plan::Plan& plan_;
  const Bounds bounds_;
  Glue glue_;
  std::ostringstream out_;
  StateLayout layout_;
  std::vector<Part> homes_;  ///< Of the variables.
  std::map<std::string, std::size_t> functions_;
  std::map<std::string, int> statuses_;
  std::vector<std::string> texts_;  ///< The symbol of each status's.
  double scratch_bytes_ = 0;
  std::size_t data_bytes_ = 0;
};

}  // namespace

Glue write_glue(const saved::Model& model, const std::vector<Variable>& variables,
                const backends::jit::Generated& generated) {
  return Writer(model, variables, generated).write();
}

}  // namespace graphlift::aot
