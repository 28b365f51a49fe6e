#include "backends/cuda/compiled.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <utility>

#include "backends/cuda/codegen/kernel_text.h"
#include "backends/cuda/codegen/text.h"
#include "core/raise.h"

namespace graph::backends::gpu {
namespace {

constexpr std::array<std::string_view, 3> kWays{"kernel", "graph", "host"};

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
  if (wanted && (wanted != Way::kernel || is_one_kernel)) return {*wanted, "GRAPH_CUDA_ROUTE asks for it"};
  if (is_one_kernel) return {Way::kernel, "all of its work fits one block"};
  const bool is_wide = std::ranges::any_of(compiled.listing.instructions, &Instruction::is_launched);
  return {Way::graph, is_wide ? "some of its work is too large for one block" : "it is too long for one kernel"};
}

}  // namespace

Compiled::Compiled(std::unique_ptr<ir::Graph> graph, std::optional<Way> wanted)
    : plan(plan::make_plan(std::move(graph))),
      places(plan),
      listing(linearise(places, limits_for(wanted))),
      launches(cut_into_launches(listing, wanted && wanted != Way::kernel)),
      constants(places.constant_bytes()) {
  std::tie(way, route.reason) = choose_way(*this, wanted);
  route.name = name_of(way);
  const KernelText written = write_kernels(launches, places, way == Way::host);
  arena_bytes = written.arena_bytes;
  program = std::make_unique<Program>(index_type(plan), written.source);
  for_each_launch(launches, [&](const Launch& launch) {
    if (launch.kind != Launch::Kind::block && launch.kind != Launch::Kind::wide) return;
    kernels[launch.kernel] = program->kernel(kernel_name(launch.kernel));
  });
  for (std::size_t i = 0; i < plan.constants.size(); ++i) {
    upload(constants.address() + places.constant_offset(i), plan.constants[i]->data(), plan.constants[i]->bytes());
  }
}

std::optional<Way> wanted_way() {
  const char* setting = std::getenv("GRAPH_CUDA_ROUTE");
  if (setting == nullptr || *setting == '\0') return std::nullopt;
  const auto found = std::ranges::find(kWays, setting);
  if (found == kWays.end()) detail::raise("GRAPH_CUDA_ROUTE must be kernel, graph or host, not '", setting, "'");
  return static_cast<Way>(found - kWays.begin());
}

std::string_view name_of(Way way) { return kWays[static_cast<std::size_t>(way)]; }

}  // namespace graph::backends::gpu
