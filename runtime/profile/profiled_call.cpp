#include "profile/profiled_call.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <map>
#include <mutex>
#include <utility>

#include "backends/interpreter/interpreter.h"
#include "core/launcher.h"
#include "formats/file.h"
#include "ir/copy.h"
#include "ir/text.h"
#include "passes/optimise.h"
#include "profile/record.h"

namespace graph::profile {

struct Tally {
  Record record;
  std::uint64_t turns = 0;
  bool is_rehearsed = false;
};

namespace {

constexpr std::chrono::seconds kLongestRehearsal{2};

std::int64_t nanoseconds(Clock::duration time) { return std::chrono::nanoseconds(time).count(); }

struct Profile {
  Profile() noexcept {
    const char* setting = std::getenv("GRAPH_PROFILE");
    std::error_code ignored;
    if (setting != nullptr && *setting != '\0')
      path = std::filesystem::absolute(detail::for_this_rank(setting), ignored);
  }

  Tally& tally_of(const staging::Definition& function) {
    const std::scoped_lock lock(mutex);
    Tally*& tally = known[&function];
    if (tally == nullptr)
      tally = &tallies.emplace_back(Tally{{function.name, ir::place_text({function.file, function.line})}});
    return *tally;
  }

  void write() noexcept try {
    const std::scoped_lock lock(mutex);
    std::vector<Record> records;
    for (const Tally& tally : tallies) records.push_back(tally.record);
    io::replace_file("GRAPH_PROFILE", path, {to_json(records)});
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "%s\n", error.what());
  }

  std::filesystem::path path;
  std::mutex mutex;
  std::deque<Tally> tallies;
  std::map<const staging::Definition*, Tally*> known;
};

/// Never destroyed, since the destructor of any static may call a graph function.
Profile& the_profile() {
  static auto* const kProfile = new Profile;
  return *kProfile;
}

/// Made when the library is loaded, and so destroyed after the program's own statics have made their last calls.
const struct AtExit {
  AtExit() noexcept { the_profile(); }
  ~AtExit() {
    if (is_profiling()) the_profile().write();
  }
} kAtExit;

Rehearsal run_timed(std::unique_ptr<ir::Graph> graph, std::span<const ir::Array> inputs) {
  Rehearsal rehearsal;
  std::map<std::pair<const char*, int>, LineCost> lines;
  const Clock::time_point deadline = Clock::now() + kLongestRehearsal;
  rehearsal.is_whole =
      backends::interpreter::run_timed(*graph, inputs, [&](const ir::Node& node, Clock::duration time) {
        LineCost& line = lines[{node.location.file, node.location.line}];
        line.time += nanoseconds(time);
        rehearsal.time += nanoseconds(time);
        ++line.ops;
        return ++rehearsal.ops % 16 != 0 || Clock::now() < deadline;
      });
  for (auto& [place, line] : lines) {
    line.place = ir::place_text({place.first, place.second});
    rehearsal.lines.push_back(line);
  }
  std::ranges::sort(rehearsal.lines, std::greater{}, &LineCost::time);
  rehearsal.lines.resize(std::min(rehearsal.lines.size(), kMostLines));
  return rehearsal;
}

show::Drawing picture_of(std::unique_ptr<ir::Graph> graph) {
  passes::optimise(*graph);
  show::Drawing drawing = show::draw(*graph);
  if (const std::size_t rows = drawing.size(); rows > kMostRows) {
    drawing.resize(kMostRows);
    drawing.push_back({1, "and " + std::to_string(rows - kMostRows) + " more nodes", "", {}});
  }
  return drawing;
}

}  // namespace

bool is_profiling() { return !the_profile().path.empty(); }

}  // namespace graph::profile

namespace graph::staging {

using namespace profile;

constinit thread_local Visit::ProfiledCall* Visit::ProfiledCall::current = nullptr;

Visit::ProfiledCall::ProfiledCall(const Function& timed)
    : function(timed.definition), tally(the_profile().tally_of(timed.definition)) {
  const std::scoped_lock lock(the_profile().mutex);
  // The Thue-Morse order, so that calls which themselves alternate between two sizes are shared out evenly.
  runs_graph = std::popcount(tally.turns++) % 2 == 0;
  current = this;
}

Visit::ProfiledCall::~ProfiledCall() {
  const std::int64_t time = nanoseconds(Clock::now() - start - excluded - rehearsing);
  current = nullptr;
  const std::scoped_lock lock(the_profile().mutex);
  Timing& timing = runs_graph ? tally.record.graph : tally.record.eager;
  ++timing.calls;
  timing.time += time;
  if (timing.samples.size() < kMostSamples) timing.samples.push_back(time);
}

Visit::ProfiledCall* Visit::ProfiledCall::of(const Definition& function) {
  // A cache has a copy of the definition.
  return current != nullptr && current->function.name == function.name && current->function.line == function.line
             ? current
             : nullptr;
}

void Visit::ProfiledCall::note_trace(const std::string& argument, const std::string& reason, Clock::time_point began) {
  const Clock::duration time = Clock::now() - began;
  const std::scoped_lock lock(the_profile().mutex);
  ++tally.record.traces;
  tally.record.compile_time += nanoseconds(time - std::exchange(rehearsing, {}));
  excluded += time;
  if (tally.record.causes.size() < kMostCauses) tally.record.causes.push_back({argument, reason});
}

bool Visit::ProfiledCall::wants_rehearsal() {
  const std::scoped_lock lock(the_profile().mutex);
  return !std::exchange(tally.is_rehearsed, true);
}

void Visit::ProfiledCall::rehearse(const ir::Graph& graph, std::span<const ir::Array> inputs) {
  const Clock::time_point began = Clock::now();
  Rehearsal rehearsal = run_timed(ir::copy_without_effects(graph), inputs);
  show::Drawing drawing = picture_of(ir::copy_without_effects(graph));
  rehearsing += Clock::now() - began;
  const std::scoped_lock lock(the_profile().mutex);
  tally.record.rehearsal = std::move(rehearsal);
  tally.record.drawing = std::move(drawing);
}

}  // namespace graph::staging
