// Joining an MPI job, and leaving it.
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <mutex>
#include <optional>

#include "backends/mpi/collectives.h"
#include "backends/mpi/watchdog.h"
#include "backends/world.h"
#include "core/launcher.h"
#include "core/raise.h"
#include "graph/error.hpp"

namespace graph::backends::mpi {
namespace {

/// The process that initialised MPI here, and so must finalise it. A child of `fork` must not.
pid_t owner = 0;
int exit_status = EXIT_SUCCESS;

/// It runs after the destructors of the program's statics, which may communicate. A process that failed does not wait
/// for the others: its status has the launcher end them.
[[gnu::destructor]] void finalise() {
  int is_finalised = 0;
  if (owner == getpid() && exit_status == EXIT_SUCCESS && (MPI_Finalized(&is_finalised), is_finalised == 0))
    MPI_Finalize();
}

Watchdog& watchdog() {
  static auto* const kWatchdog = new Watchdog;
  return *kWatchdog;
}

/// Returns whether the program had left that to us.
bool initialise() {
  int answer = 0;
  if (MPI_Finalized(&answer), answer != 0) throw Error("graph::distributed is used after MPI_Finalize");
  if (MPI_Initialized(&answer), answer != 0) return false;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &answer);
  owner = getpid();
  on_exit([](int status, void* /*none*/) { exit_status = status; }, nullptr);
  return true;
}

/// Another MPI's launcher leaves each process in a world of its own.
void require_whole_job() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const std::optional<detail::Launch> launch = detail::launch();
  if (!launch || launch->size.value_or(size) == size) return;
  throw Error(detail::concatenate("the launcher started ", *launch->size, " processes, but MPI sees ", size,
                                  "; use the mpirun of the MPI that GraphLift was built with, or srun --mpi=pmix"));
}

class Job final : public World {
 public:
  /// A program that runs MPI itself may ask only some ranks for their numbers, so then nothing is sent until needed.
  Job(MPI_Comm members, bool connects_now) {
    MPI_Comm_rank(members, &rank);
    MPI_Comm_size(members, &size);
    if (connects_now) {
      MPI_Comm own{};
      MPI_Comm_dup(members, &own);
      collectives_.emplace(own, rank);
    }
    // MPI_Finalize deletes this attribute before it does anything else.
    const auto leave = [](MPI_Comm /*self*/, int /*key*/, void* job, void* /*extra*/) {
      static_cast<Job*>(job)->leave();
      return static_cast<int>(MPI_SUCCESS);
    };
    int key = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, this);
  }

  void perform(const Collective& collective, std::span<const Array> operands, std::span<Array> results) override {
    const std::scoped_lock lock(mutex_);
    if (has_left_) throw Error(heading(collective) + "it is called after MPI_Finalize");
    const Watchdog::Watch watch(watchdog(), &collective);
    if (!collectives_) connect();
    collectives_->perform(collective, operands, results);
  }

 private:
  /// Unlike `MPI_Comm_dup`, this needs no place in the order of the program's own collectives.
  void connect() {
    MPI_Group all{};
    MPI_Comm own{};
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    MPI_Comm_create_group(MPI_COMM_WORLD, all, 0, &own);
    MPI_Group_free(&all);
    collectives_.emplace(own, rank);
  }

  /// It has no time limit, since one rank may go on to work alone for hours.
  void leave() {
    const std::scoped_lock lock(mutex_);
    has_left_ = true;
    if (collectives_) collectives_->end();
  }

  std::mutex mutex_;
  std::optional<Collectives> collectives_;
  bool has_left_ = false;
};

MPI_Comm communicator_in(std::span<const std::byte> bytes) {
  int is_initialised = 0;
  if (MPI_Initialized(&is_initialised), is_initialised == 0) throw Error("use_communicator: call MPI_Init first");
  MPI_Comm given = MPI_COMM_NULL;
  if (bytes.size() == sizeof(MPI_Comm)) std::memcpy(static_cast<void*>(&given), bytes.data(), bytes.size());
  if (given == MPI_COMM_NULL)
    throw Error("use_communicator: needs an MPI_Comm of the MPI that GraphLift was built with, and not MPI_COMM_NULL");
  return given;
}

}  // namespace
}  // namespace graph::backends::mpi

extern "C" [[gnu::visibility("default")]] graph::backends::World* graphlift_world(
    std::span<const std::byte> communicator) {
  using namespace graph::backends::mpi;
  MPI_Comm members = communicator.empty() ? MPI_COMM_WORLD : communicator_in(communicator);
  const Watchdog::Watch watch(watchdog());
  const bool is_ours = initialise();
  require_whole_job();
  return new Job(members, is_ours || !communicator.empty());
}
