#include "backends/cuda/work.h"

#include <algorithm>
#include <utility>

#include "backends/cuda/program.h"
#include "backends/cuda/text.h"

namespace graph::backends::gpu {

Index Work::threads() const {
  if (crew_ == Crew::each_thread) return 1;
  return crew_ == Crew::block ? kBlockThreads : kGridThreads;
}

std::string Work::target(const ir::Value* value) {
  const std::optional<std::size_t> variable = places.variable_of(value);
  if (!variable) return writing(places.range_of(value), type_name(value->type.dtype));
  if (crew_ == Crew::each_thread) return Places::assign(*variable, elements.footprint);
  left_at_home_.insert(*variable);
  return writing(places.home(*variable), type_name(value->type.dtype));
}

void Work::pass(const std::string& source, Grid grid) {
  using Kind = Instruction::Kind;
  Instruction made{crew_ == Crew::grid ? Kind::wide : Kind::narrow, source, std::exchange(elements.footprint, {})};
  made.grid = grid;
  if (crew_ == Crew::each_thread) {
    made.kind = Kind::uniform;
    made.text = "const Team team = alone();\n" + source;
  }
  out_.push_back(std::move(made));
}

void Work::pass(const std::string& source, Index items) {
  if (crew_ == Crew::grid) return pass(source, grid_for(items));
  // A graph of only tiny tensors runs best on one thread.
  const Index wanted =
      items <= plan::kRegisterElements ? 1 : std::min((items + kWarp - 1) / kWarp * kWarp, kBlockThreads);
  pass(source, Grid{1, static_cast<unsigned>(wanted)});
}

void Work::pass_over(Index count) {
  if (crew_ != Crew::each_thread || count > 1) return pass(shared_loop(count, elements.take()), count);
  out_.push_back(
      {Instruction::Kind::uniform, "const Index i = 0;\n" + elements.take(), std::exchange(elements.footprint, {})});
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
