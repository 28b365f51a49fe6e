#include <algorithm>
#include <bit>
#include <memory>
#include <vector>

#include "graph/io.hpp"
#include "io/file.h"
#include "io/safetensors_header.h"
#include "ops/operand.h"

namespace graph {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

std::map<std::string, Tensor> load_safetensors(const std::string& path) {
  using Mapping = std::shared_ptr<const char>;
  io::InputFile file("load_safetensors", path);
  const std::vector<io::SafetensorsEntry> entries = io::read_safetensors_header(file);
  const Mapping mapping = file.map_rest();
  std::map<std::string, Tensor> tensors;
  for (const io::SafetensorsEntry& entry : entries) {
    const detail::Foreign elements{entry.encoding, entry.shape, mapping.get() + entry.begin};
    const detail::Owner owner{new Mapping(mapping), [](void* share) { delete static_cast<Mapping*>(share); }};
    Tensor tensor = detail::import_elements("load_safetensors", elements, owner);
    tensors.emplace(entry.name, std::move(tensor));
  }
  return tensors;
}

void save_safetensors(const std::string& path, const std::map<std::string, Tensor>& tensors) {
  std::vector<std::pair<std::string, detail::Array>> arrays;
  for (const auto& [name, tensor] : tensors) {
    const std::string op = "save_safetensors: tensor '" + io::printable(name) + "'";
    arrays.emplace_back(name, ops::on_host(op.c_str(), detail::read(tensor, op.c_str())));
  }
  // With the widest elements first, every tensor is aligned, and a reader can use it where it lies.
  std::ranges::sort(arrays, {}, [](const auto& each) {
    return std::pair(8 - dtype_size(each.second.dtype()), std::string_view(each.first));
  });

  std::vector<io::SafetensorsEntry> entries;
  std::vector<std::string_view> pieces(1);
  for (const auto& [name, array] : arrays) {
    const std::int64_t begin = entries.empty() ? 0 : entries.back().end;
    entries.push_back({name, static_cast<detail::Encoding>(array.dtype()), array.shape(), begin,
                       begin + static_cast<std::int64_t>(array.bytes())});
    pieces.emplace_back(array.as<char>(), array.bytes());
  }
  const std::string header = io::safetensors_header(entries);
  pieces.front() = header;
  io::replace_file("save_safetensors", path, pieces);
}

}  // namespace graph
