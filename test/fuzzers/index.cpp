// Any bytes are either an index of the shards in its own folder, or an `Error`.
#include <cstdint>
#include <cstdlib>
#include <graph/graph.hpp>

#include "../support/scratch_folder.h"

namespace {

struct Model {
  Model() {
    folder.write("model/model.index.json", "");
    graph::save_safetensors(folder.path() / "model/1", {{"a", 1}, {"b", 2}});
    graph::save_safetensors(folder.path() / "model/2", {{"c", 3}});
    graph::save_safetensors(folder.path() / "3", {{"outside", 4}});
  }

  graph::test::ScratchFolder folder;
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const Model kModel;
  kModel.folder.write("model/model.index.json", std::string(bytes, bytes + size));
  try {
    if (graph::load_safetensors(kModel.folder.path() / "model/model.index.json").contains("outside")) std::abort();
  } catch (const graph::Error&) {
    return 0;
  }
  return 0;
}
