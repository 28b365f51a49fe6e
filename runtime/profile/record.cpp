#include "profile/record.h"

#include <nlohmann/json.hpp>

#include "formats/json.h"

namespace graph::profile {
namespace {

constexpr std::size_t kMostFunctions = 10'000;
/// Sums of a few times cannot overflow.
constexpr std::uint64_t kMostCount = std::uint64_t{1} << 60;

// One description of each kind of object serves both the writer and the reader.
template <class Fields>
void describe(Timing& timing, Fields& fields) {
  fields("calls", timing.calls), fields("ns", timing.time), fields("samples_ns", timing.samples, kMostSamples);
}

template <class Fields>
void describe(Cause& cause, Fields& fields) {
  fields("argument", cause.argument), fields("reason", cause.reason);
}

template <class Fields>
void describe(LineCost& line, Fields& fields) {
  fields("place", line.place), fields("ns", line.time), fields("ops", line.ops);
}

template <class Fields>
void describe(Rehearsal& rehearsal, Fields& fields) {
  fields("ns", rehearsal.time), fields("ops", rehearsal.ops), fields("whole", rehearsal.is_whole);
  fields("lines", rehearsal.lines, kMostLines);
}

template <class Fields>
void describe(show::Row& row, Fields& fields) {
  fields("depth", row.depth), fields("text", row.text), fields("place", row.place),
      fields("sources", row.sources, kMostRows);
}

template <class Fields>
void describe(Record& record, Fields& fields) {
  fields("name", record.name), fields("place", record.place), fields("graph", record.graph),
      fields("eager", record.eager);
  fields("traces", record.traces), fields("compile_ns", record.compile_time),
      fields("causes", record.causes, kMostCauses);
  fields("rehearsal", record.rehearsal), fields("drawing", record.drawing, kMostRows + 1);
}

template <class T>
io::Json written(T& value) {
  if constexpr (std::is_integral_v<T>) {
    return +value;
  } else if constexpr (std::is_same_v<T, std::string>) {
    return io::as_utf8(value);
  } else if constexpr (requires { value.begin(); }) {
    io::Json items = io::Json::array();
    for (auto& item : value) items.push_back(written(item));
    return items;
  } else {
    io::Json object;
    const auto add = [&](const char* key, auto& field, std::size_t /*most*/ = 0) { object[key] = written(field); };
    describe(value, add);
    return object;
  }
}

template <class T>
void read(const io::InputFile& file, const io::Json& json, T& value, std::size_t most) {
  const auto require = [&](bool holds, const auto&... fault) {
    if (!holds) file.reject("the profile is malformed: ", fault...);
  };
  if constexpr (std::is_integral_v<T>) {
    require(json.is_number_unsigned(), "expected a size");
    require(json.get<std::uint64_t>() <= kMostCount, "a number is too large");
    value = static_cast<T>(json.get<std::uint64_t>());
  } else if constexpr (std::is_same_v<T, std::string>) {
    require(json.is_string(), "expected a string");
    value = json.get<std::string>();
  } else if constexpr (requires { value.begin(); }) {
    require(json.is_array(), "expected a list");
    require(json.size() <= most, "a list has more than ", most, " items");
    for (const io::Json& item : json) read(file, item, value.emplace_back(), 0);
  } else {
    const auto take = [&](const char* key, auto& field, std::size_t longest = 0) {
      require(json.contains(key), "an object lacks a field");
      read(file, json[key], field, longest);
    };
    describe(value, take);
  }
}

void require_sound(const io::InputFile& file, const show::Drawing& drawing) {
  for (std::size_t i = 0; i < drawing.size(); ++i) {
    for (const std::size_t source : drawing[i].sources) {
      if (source >= i) file.reject("the profile is malformed: a node reads a later one");
    }
  }
}

}  // namespace

std::string to_json(const std::vector<Record>& records) {
  io::Json functions = io::Json::array();
  for (Record record : records) functions.push_back(written(record));
  return io::Json{{"graphlift_profile", kProfileVersion}, {"functions", std::move(functions)}}.dump() + '\n';
}

std::vector<Record> load_profile(const std::string& path) {
  io::InputFile file("advise", path);
  if (file.remaining() > kMostProfileBytes)
    file.reject("it has ", file.remaining(), " bytes, but the limit for a profile is 64 MB");
  const std::string text = file.read_text(file.remaining());
  if (text.find("\"graphlift_profile\"") == std::string::npos)
    file.reject("not a profile; make one with GRAPH_PROFILE=FILE");
  const io::Json profile = io::parse_json(file, text, "profile");
  if (!profile.contains("graphlift_profile")) file.reject("not a profile; make one with GRAPH_PROFILE=FILE");
  if (const io::Json& version = profile["graphlift_profile"]; version != kProfileVersion) {
    file.reject("its format is version ", io::printable(version.dump()), ", and this GraphLift reads version ",
                kProfileVersion);
  }
  std::vector<Record> records;
  if (profile.contains("functions")) read(file, profile["functions"], records, kMostFunctions);
  for (const Record& record : records) require_sound(file, record.drawing);
  return records;
}

}  // namespace graph::profile
