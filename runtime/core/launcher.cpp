#include "core/launcher.h"

#include <charconv>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <string>
#include <system_error>

namespace graph::detail {
namespace {

/// The number that the first of these variables starts with. Slurm writes 4 tasks on each of 2 machines as `4(x2)`.
std::optional<int> number_in(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    const char* text = std::getenv(variable);
    int number = 0;
    if (text != nullptr && std::from_chars(text, text + std::strlen(text), number).ec == std::errc()) return number;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Launch> launch() {
  const std::optional<int> size = number_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
  std::optional<int> rank = number_in({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"});
  // An interactive shell is a step of one task.
  if (!rank && size > 1) rank = number_in({"SLURM_PROCID"}).value_or(0);
  if (!rank) return std::nullopt;
  return Launch{*rank, size,
                number_in({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE"}).value_or(1)};
}

std::filesystem::path for_this_rank(const std::filesystem::path& file) {
  const std::optional<Launch> job = launch();
  std::error_code ignored;
  if (!job || job->size == 1 || std::filesystem::is_other(file, ignored)) return file;
  return file.parent_path() / (file.stem().string() + ".rank" + std::to_string(job->rank) + file.extension().string());
}

}  // namespace graph::detail
