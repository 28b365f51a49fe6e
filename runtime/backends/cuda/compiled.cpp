#include "backends/cuda/compiled.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <utility>

#include "backends/cuda/codegen/kernel_text.h"
#include "backends/cuda/codegen/text.h"
#include "core/raise.h"

namespace graph::backends::gpu {
namespace {

constexpr std::array<std::string_view, 4> kWays{"kernel", "grid", "graph", "host"};

Limits limits_for(std::optional<Way> wanted) {
  if (!wanted) return {};
  const std::int64_t limit = wanted == Way::kernel ? std::numeric_limits<std::int64_t>::max() : plan::kRegisterElements;
  return {limit, limit};
}

/// A pass may have a warp for each element, and its threads stride past the end.
std::string_view index_type(const plan::Plan& plan) {
  std::int64_t most = 0;
  const auto note = [&](const std::vector<ir::Value*>& values) {
    for (const ir::Value* value : values) most = std::max(most, plan::elements(value));
  };
  note(plan.graph->body.arguments);
  ir::for_each_node(plan.graph->body, [&](const ir::Node& node) { note(node.results); });
  return most < std::numeric_limits<int>::max() / (2 * kWarp) ? "int" : "long";
}

std::pair<Way, std::string> choose_way(const Compiled& compiled, std::optional<Way> wanted) {
  const auto& effects = compiled.listing.effects;
  if (const auto call = std::ranges::find_if(effects, [](const ir::Node* node) { return needs_host(*node); });
      call != effects.end()) {
    return {Way::host, text("host_call on line ", (*call)->location.line)};
  }
  bool has_conditions = false;
  for_each_launch(compiled.launches,
                  [&](const Launch& launch) { has_conditions = has_conditions || launch.is_conditional(); });
  if (has_conditions && !the_gpu().has_conditional_nodes) return {Way::host, "the driver has no conditional nodes"};
  const bool is_one_kernel = compiled.launches.size() == 1;
  const Way alone = compiled.launches.front().grid.is_cooperative ? Way::grid : Way::kernel;
  if (wanted >= Way::graph || (is_one_kernel && wanted == alone)) return {*wanted, "GRAPH_CUDA_ROUTE asks for it"};
  const auto has = [&](Instruction::Kind kind) {
    return std::ranges::count(compiled.listing.instructions, kind, &Instruction::kind) > 0;
  };
  const char* const size =
      has(Instruction::Kind::wide) ? "some of its work is too large for one block" : "all of its work fits one block";
  if (is_one_kernel) return {alone, size};
  if (has(Instruction::Kind::product)) return {Way::graph, "it has a product for cuBLAS"};
  return {Way::graph, has(Instruction::Kind::wide) ? size : "it is too long for one kernel"};
}

Cutting cutting_for(std::optional<Way> wanted) {
  return {wanted >= Way::graph, the_gpu().cooperates && wanted.value_or(Way::grid) == Way::grid};
}

bool dumps_launches() {
  const char* setting = std::getenv("GRAPH_CUDA_DUMP");
  return setting != nullptr && std::string_view(setting) == "1";
}

}  // namespace

Compiled::Compiled(std::unique_ptr<ir::Graph> graph, std::optional<Way> wanted, SharedPrograms* shared)
    : plan(plan::make_plan(std::move(graph))),
      places(plan),
      listing(linearise(places, limits_for(wanted))),
      launches(cut_into_launches(listing, cutting_for(wanted))),
      constants(places.constant_bytes()) {
  std::tie(way, route.reason) = choose_way(*this, wanted);
  route.name = name_of(way);
  const KernelText written = write_kernels(launches, places, way == Way::host, shared != nullptr);
  arena_bytes = written.arena_bytes;
  program = shared != nullptr ? shared->find(index_type(plan), written.source)
                              : SharedPrograms::Use{std::make_shared<Program>(index_type(plan), written.source), {}};
  for_each_launch(launches, [&](Launch& launch) {
    if (launch.kind == Launch::Kind::product) {
      for (const Range& factor : {launch.code[0].product.left, launch.code[0].product.right}) {
        if (factor.space == Space::input) factors.insert(factor.which);
      }
    }
    if (launch.kind != Launch::Kind::block && launch.kind != Launch::Kind::wide) return;
    CUfunction kernel = kernels[launch.kernel] = program.code->kernel(kernel_name(launch.kernel));
    if (launch.grid.is_cooperative) launch.grid = resident(kernel, launch.grid);
  });
  if (dumps_launches()) std::cerr << text("launches of ", plan.graph->name, ":\n", to_text(launches));
  for (std::size_t i = 0; i < plan.constants.size(); ++i) {
    upload(constants.address() + places.constant_offset(i), plan.constants[i]->data(), plan.constants[i]->bytes());
  }
}

std::optional<Way> wanted_way() {
  const char* setting = std::getenv("GRAPH_CUDA_ROUTE");
  if (setting == nullptr || *setting == '\0') return std::nullopt;
  const auto found = std::ranges::find(kWays, setting);
  if (found == kWays.end()) detail::raise("GRAPH_CUDA_ROUTE must be kernel, grid, graph or host, not '", setting, "'");
  return static_cast<Way>(found - kWays.begin());
}

std::string_view name_of(Way way) { return kWays[static_cast<std::size_t>(way)]; }

}  // namespace graph::backends::gpu
