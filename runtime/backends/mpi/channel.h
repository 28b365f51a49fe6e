// The messages that carry signatures. Each collective but `send_receive` starts with an *agreement*: log2(ranks) rounds
// in which pairs of ranks swap and compare hashes. Small tensors ride along, so they need no further message.
//
// These waits are polled, and not left to MPI, so that a rank which has waited long can tell its peer what for. A peer
// that waits too then knows whether the wait can ever end.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "backends/mpi/packing.h"

namespace graph::backends::mpi {

class Channel {
 public:
  static constexpr std::size_t kMostRidingBytes = 2048;

  /// Takes a communicator that nothing else uses.
  explicit Channel(MPI_Comm communicator);

  /// Where the bytes that ride along are put, and found afterwards.
  std::byte* riders() { return own_->riders.data(); }
  /// Throws `Error` on every rank unless all make the same call. The riders of all ranks are reduced by these runs, or
  /// without any are or-ed.
  void agree(const Call& call, std::size_t riding_bytes, std::span<const Run> runs);
  /// Returns once all ranks have got here. Each collective that another calls meanwhile fails.
  void end();

  /// Performs a `send_receive`.
  void exchange(const Call& call, const Packing& packing, std::span<Array> results);

  MPI_Comm communicator() const { return communicator_; }
  /// `Packing::kUnit` bytes.
  MPI_Datatype unit() const { return unit_; }

 private:
  struct Round {
    std::uint64_t hash;  ///< 0 once two have differed.
    std::array<std::byte, kMostRidingBytes> riders;
  };
  /// The `send_receive` messages between this rank and one peer so far, with those under way.
  struct Traffic {
    std::uint64_t sent = 0, expected = 0;
  };
  /// What a rank that waits in `send_receive` tells its peers.
  struct Note {
    Signature signature;
    std::uint64_t agreements;
    Traffic traffic;
  };

  bool compare(const Call* call, std::size_t riding_bytes, std::span<const Run> runs);
  std::vector<Signature> all_signatures(const Call* call) const;
  void wait(std::span<MPI_Request> requests, const Call* call, bool may_sleep = true);
  void send_notes(const Call& call);
  void read_notes(const Call* call);

  MPI_Comm communicator_;
  MPI_Datatype unit_{};
  int rank_ = 0, size_ = 0;
  std::uint64_t agreements_ = 0;
  std::array<Round, 2> rounds_{};
  Round *own_ = rounds_.data(), *other_ = own_ + 1;
  std::map<int, Traffic> traffic_;
  std::map<int, Note> notes_;
};

}  // namespace graph::backends::mpi
