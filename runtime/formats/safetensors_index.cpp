#include "formats/safetensors_index.h"

#include <nlohmann/json.hpp>

#include "formats/json.h"

namespace graph::io {

std::map<std::string, std::set<std::string>> read_safetensors_index(InputFile& file) {
  constexpr std::uint64_t kLongest = 100'000'000;
  if (file.remaining() > kLongest)
    file.reject("the index has ", file.remaining(), " bytes, but the limit is ", kLongest);
  const Json index = parse_json(file, file.read_text(file.remaining()), "index");
  if (!index.contains("weight_map") || !index["weight_map"].is_object())
    file.reject("the index has no object 'weight_map'");
  std::map<std::string, std::set<std::string>> shards;
  for (const auto& [name, shard] : index["weight_map"].get_ref<const Json::object_t&>()) {
    if (!shard.is_string() || !stays_in_folder(shard.get_ref<const std::string&>())) {
      file.reject("tensor '", printable(name), "': ", printable(shard.dump()),
                  " is not a plain path inside the index's folder");
    }
    shards[shard.get<std::string>()].insert(name);
  }
  return shards;
}

}  // namespace graph::io
