#include <algorithm>
#include <bit>
#include <cstring>
#include <filesystem>
#include <vector>

#include "formats/file.h"
#include "formats/foreign.h"
#include "formats/safetensors_header.h"
#include "formats/safetensors_index.h"
#include "graph/io.hpp"
#include "graph/ops.hpp"
#include "operands/operand.h"

namespace graph {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

namespace {

/// What must be converted is read in pieces, so that no tensor is in memory twice.
detail::Array read_elements(io::InputFile& file, const io::SafetensorsEntry& entry, bool widens) {
  constexpr std::int64_t kPieceElements = std::int64_t{1} << 16;
  const DType stored_dtype = detail::stored_dtype(entry.encoding);
  detail::Array array(widens ? detail::computed_as(stored_dtype) : stored_dtype, entry.shape);
  const std::size_t width = dtype_size(array.dtype()), stored_width = detail::encoded_size(entry.encoding);
  if (stored_width == width && array.dtype() != boolean) {
    file.read(array.mutable_data(), array.bytes());
    return array;
  }
  for (std::int64_t first = 0; first < array.size(); first += kPieceElements) {
    const std::int64_t count = std::min(kPieceElements, array.size() - first);
    const std::string stored = file.read_text(count * stored_width);
    const detail::Array piece = detail::copy_of_elements({entry.encoding, {count}, stored.data()});
    std::memcpy(array.as_mutable<char>() + first * width, piece.data(), piece.bytes());
  }
  return array;
}

constexpr const char* kLoad = "load_safetensors";

/// The paths of the shards, whose headers agree with the index.
std::vector<std::string> shards_of(const std::string& path) {
  io::InputFile index(kLoad, path);
  std::vector<std::string> paths;
  for (auto& [shard, names] : io::read_safetensors_index(index)) {
    io::InputFile file(kLoad, paths.emplace_back(std::filesystem::path(path).parent_path() / shard));
    for (const io::SafetensorsEntry& entry : io::read_safetensors_header(file)) {
      if (names.erase(entry.name) == 0)
        file.reject("the index does not put tensor '", io::printable(entry.name), "' here");
    }
    if (!names.empty())
      file.reject("there is no tensor '", io::printable(*names.begin()), "', which the index puts here");
  }
  return paths;
}

std::map<std::string, Tensor> load_all(const std::string& path, bool widens) {
  detail::require_no_trace(kLoad);
  std::map<std::string, Tensor> tensors;
  for (const std::string& each : path.ends_with(".index.json") ? shards_of(path) : std::vector{path}) {
    io::InputFile file(kLoad, each);
    for (const io::SafetensorsEntry& entry : io::read_safetensors_header(file)) {
      tensors.emplace(entry.name, detail::tensor_of(read_elements(file, entry, widens)));
    }
  }
  return tensors;
}

}  // namespace

std::map<std::string, Tensor> load_safetensors(const std::string& path) { return load_all(path, /*widens=*/true); }

std::map<std::string, Tensor> load_safetensors(const std::string& path, AsStored /*as_stored*/) {
  return load_all(path, /*widens=*/false);
}

void save_safetensors(const std::string& path, const std::map<std::string, Tensor>& tensors) {
  std::vector<std::pair<std::string, detail::Array>> arrays;
  for (const auto& [name, tensor] : tensors) {
    const std::string op = "save_safetensors: tensor '" + io::printable(name) + "'";
    arrays.emplace_back(name, ops::on_host(op.c_str(), detail::read(tensor, op.c_str())));
  }
  // With the widest elements first, every tensor is aligned, and a reader can use it where it lies.
  std::ranges::sort(arrays, {}, [](const auto& each) {
    return std::pair(16 - dtype_size(each.second.dtype()), std::string_view(each.first));
  });

  std::vector<io::SafetensorsEntry> entries;
  std::vector<std::string_view> pieces(1);
  for (const auto& [name, array] : arrays) {
    const std::int64_t begin = entries.empty() ? 0 : entries.back().end;
    entries.push_back({name, detail::definition_of(array.dtype()).encoding, array.shape(), begin,
                       begin + static_cast<std::int64_t>(array.bytes())});
    pieces.emplace_back(array.as<char>(), array.bytes());
  }
  const std::string header = io::safetensors_header(entries);
  pieces.front() = header;
  io::replace_file("save_safetensors", path, pieces);
}

}  // namespace graph
