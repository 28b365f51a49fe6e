// What a profile says, and its file. Times are in nanoseconds.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/drawing/drawing.h"

namespace graph::profile {

inline constexpr std::int64_t kProfileVersion = 1;
inline constexpr std::uint64_t kMostProfileBytes = std::uint64_t{64} << 20;
inline constexpr std::size_t kMostSamples = 200, kMostCauses = 50, kMostLines = 8, kMostRows = 300;

/// The calls that went one way, without the time to trace and compile.
struct Timing {
  std::int64_t calls = 0, time = 0;
  std::vector<std::int64_t> samples{};  ///< The first few.
};

struct Cause {
  std::string argument, reason;  ///< The first is empty where none is to blame.
};

struct LineCost {
  std::string place;
  std::int64_t time = 0, ops = 0;
};

/// The first call's graph, run op by op without its effects. That is about what eager code costs.
struct Rehearsal {
  std::int64_t time = 0, ops = 0;
  bool is_whole = false;          ///< Else it was stopped, for its time.
  std::vector<LineCost> lines{};  ///< The dearest.
};

struct Record {
  std::string name, place;
  Timing graph{}, eager{};
  std::int64_t traces = 0, compile_time = 0;
  std::vector<Cause> causes{};  ///< Of the first few traces.
  Rehearsal rehearsal{};
  show::Drawing drawing{};
};

std::string to_json(const std::vector<Record>& records);
/// Throws `Error` for anything but a profile within the limits.
std::vector<Record> load_profile(const std::string& path);

}  // namespace graph::profile
