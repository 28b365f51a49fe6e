#include "profile/record.h"

#include <functional>
#include <map>
#include <utility>

#include "formats/json.h"

namespace graph::profile {
namespace {

constexpr std::size_t kMostFunctions = 10'000;
/// Sums of a few times cannot overflow.
constexpr std::int64_t kMostCount = std::int64_t{1} << 60;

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

class Writer {
 public:
  template <class T>
  void operator()(const char* key, T& value, std::size_t /*most*/ = 0) {
    text += (text.back() == '{' ? "" : ", ") + io::json_string(key) + ": ";
    write(value);
  }

  template <class T>
  void write(T& value) {
    if constexpr (std::is_integral_v<T>) {
      text += std::to_string(+value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      text += io::json_string(io::as_utf8(value));
    } else if constexpr (requires { value.begin(); }) {
      text += '[';
      for (auto& item : value) {
        if (text.back() != '[') text += ", ";
        write(item);
      }
      text += ']';
    } else {
      text += '{';
      describe(value, *this);
      text += '}';
    }
  }

  std::string text;
};

struct Reader {
  /// Reads the value of the field that has the key.
  struct Field {
    template <class T>
    void operator()(const char* name, T& value, std::size_t most = 0) {
      ++count;
      if (key == name && !std::exchange(is_found, true)) reader.read(value, most);
    }

    const Reader& reader;
    std::string_view key;
    bool is_found = false;
    std::size_t count = 0;
  };

  template <class T>
  void read(T& value, std::size_t most = 0) const {
    if constexpr (std::is_integral_v<T>) {
      const std::int64_t count = json.read_count();
      if (count > kMostCount) file.reject("the profile is malformed: a number is too large");
      value = static_cast<T>(count);
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = json.read_string();
    } else if constexpr (requires { value.begin(); }) {
      json.read_array([&] {
        if (value.size() == most) file.reject("the profile is malformed: a list has more than ", most, " items");
        read(value.emplace_back());
      });
    } else {
      read_object(value);
    }
  }

  template <class T>
  void read_object(T& value) const {
    std::size_t found = 0, wanted = 1;
    json.read_object([&](const std::string& key) {
      Field field{*this, key};
      describe(value, field);
      wanted = field.count;
      field.is_found ? void(++found) : json.skip_value();
    });
    if (found != wanted) file.reject("the profile is malformed: an object lacks a field");
  }

  const io::InputFile& file;
  io::JsonReader& json;
};

void require_sound(const io::InputFile& file, const show::Drawing& drawing) {
  for (std::size_t i = 0; i < drawing.size(); ++i) {
    for (const std::size_t source : drawing[i].sources) {
      if (source >= i) file.reject("the profile is malformed: a node reads a later one");
    }
  }
}

}  // namespace

std::string to_json(const std::vector<Record>& records) {
  Writer writer{R"({"graphlift_profile": )" + std::to_string(kProfileVersion) + R"(, "functions": [)"};
  for (Record record : records) {
    writer.text += writer.text.back() == '[' ? "\n" : ",\n";
    writer.write(record);
  }
  return writer.text + "\n]}\n";
}

std::vector<Record> load_profile(const std::string& path) {
  io::InputFile file("advise", path);
  if (file.remaining() > kMostProfileBytes)
    file.reject("it has ", file.remaining(), " bytes, but the limit for a profile is 64 MB");
  const std::string text = file.read_text(file.remaining());
  if (text.find("\"graphlift_profile\"") == std::string::npos)
    file.reject("not a profile; make one with GRAPH_PROFILE=FILE");
  io::JsonReader json(file, text, "profile");
  std::vector<Record> records;
  json.read_object([&](const std::string& key) {
    if (key == "functions") return Reader{file, json}.read(records, kMostFunctions);
    if (key != "graphlift_profile") return json.skip_value();
    if (const std::int64_t version = json.read_count(); version != kProfileVersion) {
      file.reject("its format is version ", version, ", and this GraphLift reads version ", kProfileVersion);
    }
  });
  json.expect_end();
  for (const Record& record : records) require_sound(file, record.drawing);
  return records;
}

}  // namespace graph::profile
