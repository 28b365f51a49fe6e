// What `mpirun` or `srun` tells a process through its environment. It is known without loading MPI.
#pragma once

#include <filesystem>
#include <optional>

namespace graph::detail {

struct Launch {
  int rank;
  std::optional<int> size;
  int size_on_machine;
};

/// Nothing for a process that no launcher started.
std::optional<Launch> launch();

/// `report.json` becomes `report.rank3.json` in a job of several processes. A device or a pipe keeps its name.
std::filesystem::path for_this_rank(const std::filesystem::path& file);

}  // namespace graph::detail
