#include "backends/cuda/codegen/work.h"

#include <algorithm>
#include <utility>

#include "backends/cuda/codegen/text.h"
#include "backends/cuda/driver/program.h"

namespace graph::backends::gpu {

Index Work::threads() const {
  if (is_private()) return 1;
  return launch_scope_ == LaunchScope::block ? kBlockThreads : kGridThreads;
}

std::string Work::target(const ir::Value* value) {
  const std::optional<std::size_t> variable = places.variable_of(value);
  return variable ? target(*variable, value->type.dtype)
                  : writing(places.range_of(value), type_name(value->type.dtype));
}

std::string Work::target(std::size_t variable, DType dtype) {
  if (is_private()) return Places::assign(variable, elements.footprint);
  left_at_home_.insert(variable);
  return writing(places.home(variable), type_name(dtype));
}

void Work::pass(const std::string& source, Grid grid) {
  using Kind = Instruction::Kind;
  Instruction made{launch_scope_ == LaunchScope::grid ? Kind::wide : Kind::narrow, source,
                   std::exchange(elements.footprint, {})};
  made.grid = grid;
  if (is_private()) made.kind = Kind::uniform;
  out_.push_back(std::move(made));
}

void Work::pass(const std::string& source, Index items) { pass(source, items, items); }

void Work::later_pass(const std::string& source, Index items) {
  const LaunchScope usual = std::exchange(launch_scope_, items <= kBlockThreads ? LaunchScope::block : launch_scope_);
  pass(source, items);
  launch_scope_ = usual;
}

void Work::pass(const std::string& source, Index items, Index points) {
  if (launch_scope_ == LaunchScope::grid) {
    pass(source, grid_for(items));
    out_.back().points = points;
    return;
  }
  // A graph of only tiny tensors runs best on one thread.
  const Index wanted =
      items <= plan::kRegisterElements ? 1 : std::min((items + kWarp - 1) / kWarp * kWarp, kBlockThreads);
  pass(source, Grid{1, static_cast<unsigned>(wanted)});
}

std::string Work::loop(Index count) {
  const std::string body = elements.take();
  if (count > plan::kRegisterElements) {
    return text("#pragma unroll 1\nfor (Index i = team.first; i < ", count, "; i += team.stride) {\n", body, "}\n");
  }
  // Spelt out, since a variable stays in registers only if its indices are constants, and loops are slow to compile.
  std::string source;
  for (Index i = 0; i < count; ++i) source += text("{\nconst Index i = ", i, ";\n", body, "}\n");
  return is_private() ? source : text("if (team.first == 0) {\n", source, "}\n");
}

void Work::copy(const ir::Value* value, const std::string& to) {
  elements.statements.add(text(to, "[i] = ", elements.read(value, "i"), ";\n"));
  pass_over(plan::elements(value));
}

void Work::finish() {
  for (const std::size_t variable : std::exchange(left_at_home_, {})) {
    Footprint footprint;
    Places::assign(variable, footprint);
    footprint.reads.insert(places.home(variable));
    out_.push_back({Instruction::Kind::uniform, places.load_from_home(variable), std::move(footprint)});
  }
}

std::string cut_text(const Cut& cut) {
  return text("Cut{", cut.outer, ", ", cut.length, ", ", cut.inner, ", ", cut.chunks, ", ", cut.lanes, '}');
}

}  // namespace graph::backends::gpu
