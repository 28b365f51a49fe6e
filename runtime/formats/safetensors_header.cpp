#include "formats/safetensors_header.h"

#include <algorithm>
#include <array>
#include <limits>
#include <nlohmann/json.hpp>
#include <string_view>

#include "core/shapes.h"
#include "formats/json.h"

namespace graph::io {
namespace {

/// The limit of the format's own library.
constexpr std::uint64_t kLongestHeader = 100'000'000;
constexpr std::size_t kLengthBytes = 8;
constexpr std::string_view kMetadata = "__metadata__";

/// In the order of `Encoding`. The format lacks the last.
constexpr std::array<std::string_view, 14> kCodes{"BOOL", "U8", "I32", "U32", "I64", "U64",  "F32",
                                                  "F64",  "I8", "I16", "U16", "F16", "BF16", "C64"};

std::string_view code_of(detail::Encoding encoding) { return kCodes.at(static_cast<std::size_t>(encoding)); }
std::string title_of(const SafetensorsEntry& entry) { return "tensor '" + printable(entry.name) + "'"; }

std::uint64_t read_length(InputFile& file) {
  const std::string bytes = file.read_text(kLengthBytes);
  std::uint64_t length = 0;
  for (std::size_t i = 0; i < kLengthBytes; ++i)
    length |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
  if (length <= kLongestHeader) return length;
  if (bytes == "version ") file.reject("a Git LFS pointer, not a safetensors file; fetch the file with 'git lfs pull'");
  if (bytes.starts_with("PK\3\4")) file.reject("a zip archive such as a PyTorch checkpoint, not a safetensors file");
  file.reject("not a safetensors file: the header claims ", length, " bytes, but the limit is ", kLongestHeader);
}

SafetensorsEntry read_entry(const InputFile& file, const std::string& name, const Json& fields) {
  SafetensorsEntry entry{name};
  const auto field = [&](const char* key) { return fields.contains(key) ? &fields[key] : nullptr; };
  const Json *dtype = field("dtype"), *shape = field("shape"), *offsets = field("data_offsets");
  if (dtype == nullptr || !dtype->is_string() || shape == nullptr || !shape->is_array() || offsets == nullptr ||
      !offsets->is_array() || offsets->size() != 2) {
    file.reject(title_of(entry), " must have one 'dtype', one 'shape' and two 'data_offsets'");
  }
  const auto& code = dtype->get_ref<const std::string&>();
  const auto* found = std::ranges::find(kCodes, code);
  if (found == kCodes.end()) file.reject(title_of(entry), ": dtype '", printable(code), "' is not supported");
  entry.encoding = static_cast<detail::Encoding>(found - kCodes.begin());

  const auto size = [&](const Json& number) {
    if (!number.is_number_unsigned() || number.get<std::uint64_t>() > std::numeric_limits<std::int64_t>::max()) {
      file.reject(title_of(entry), ": expected a size, not ", printable(number.dump()));
    }
    return number.get<std::int64_t>();
  };
  if (shape->size() > Shape::kMaxRank) file.reject(title_of(entry), " has more than ", Shape::kMaxRank, " dimensions");
  for (const Json& dimension : *shape) entry.shape.push_back(size(dimension));
  entry.begin = size(offsets->front());
  entry.end = size(offsets->back());
  detail::require_valid_shape(file.prefix() + title_of(entry), entry.shape);
  const std::int64_t bytes = entry.shape.elements() * static_cast<std::int64_t>(detail::encoded_size(entry.encoding));
  if (entry.end - entry.begin != bytes) {
    file.reject(title_of(entry), ": ", code_of(entry.encoding), entry.shape, " needs ", bytes,
                " bytes, but its offsets are ", entry.begin, " and ", entry.end);
  }
  return entry;
}

/// With no overlap, a small file cannot ask for many large copies.
void require_tiling(const InputFile& file, std::vector<SafetensorsEntry>& entries) {
  std::ranges::sort(entries, {}, [](const SafetensorsEntry& entry) { return std::pair(entry.begin, entry.end); });
  std::int64_t covered = 0;
  for (const SafetensorsEntry& entry : entries) {
    if (entry.begin != covered) {
      file.reject(title_of(entry), entry.begin < covered ? " overlaps another" : " follows a gap", ", at offset ",
                  entry.begin);
    }
    covered = entry.end;
  }
  if (static_cast<std::uint64_t>(covered) != file.remaining()) {
    file.reject("the file is ", static_cast<std::uint64_t>(covered) > file.remaining() ? "truncated" : "too long",
                ": its tensors need ", covered, " bytes, but ", file.remaining(), " follow the header");
  }
}

}  // namespace

std::vector<SafetensorsEntry> read_safetensors_header(InputFile& file) {
  const Json header = parse_json(file, file.read_text(read_length(file)), "header");
  if (!header.is_object()) file.reject("the header is malformed: it is not an object");
  std::vector<SafetensorsEntry> entries;
  for (const auto& [name, fields] : header.get_ref<const Json::object_t&>()) {
    if (name != kMetadata) entries.push_back(read_entry(file, name, fields));
  }
  require_tiling(file, entries);
  return entries;
}

std::string safetensors_header(std::span<const SafetensorsEntry> entries) {
  constexpr std::size_t kAlignment = 64;
  std::string members;
  for (const SafetensorsEntry& entry : entries) {
    if (entry.name == kMetadata) detail::raise("save_safetensors: the format reserves the name '", kMetadata, "'");
    if (as_utf8(entry.name) != entry.name)
      detail::raise("save_safetensors: the name '", printable(entry.name), "' is not UTF-8");
    if (entry.encoding == detail::Encoding::c128) {
      detail::raise("save_safetensors: ", title_of(entry),
                    ": the format has no c128; convert it with astype, or use save_npz");
    }
    std::string sizes;
    for (const std::int64_t size : entry.shape) sizes += (sizes.empty() ? "" : ",") + std::to_string(size);
    // Not streamed as numbers, since the program's locale may group digits.
    members += detail::concatenate(members.empty() ? "" : ",", json_string(entry.name), R"(:{"dtype":")",
                                   code_of(entry.encoding), R"(","shape":[)", sizes, R"(],"data_offsets":[)",
                                   std::to_string(entry.begin), ',', std::to_string(entry.end), "]}");
  }
  std::string header = std::string(kLengthBytes, '\0') + '{' + members + '}';
  header.resize((header.size() + kAlignment - 1) / kAlignment * kAlignment, ' ');
  const std::uint64_t length = header.size() - kLengthBytes;
  if (length > kLongestHeader) {
    detail::raise("save_safetensors: the header needs ", length, " bytes, but the limit is ", kLongestHeader);
  }
  for (std::size_t i = 0; i < kLengthBytes; ++i) header[i] = static_cast<char>(length >> (8 * i));
  return header;
}

}  // namespace graph::io
