// The `.index.json` of a model in several safetensors files.
#pragma once

#include <map>
#include <set>
#include <string>

#include "formats/file.h"

namespace graph::io {

/// For each shard, by its path from the index's folder, the names of its tensors.
std::map<std::string, std::set<std::string>> read_safetensors_index(InputFile& file);

}  // namespace graph::io
