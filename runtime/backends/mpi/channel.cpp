#include "backends/mpi/channel.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>
#include <thread>
#include <utility>

#include "backends/mpi/watchdog.h"
#include "core/raise.h"
#include "graph/error.hpp"

namespace graph::backends::mpi {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

enum Tag : std::uint8_t { kRound, kHead, kTail, kNote };

constexpr int kTestsPerLook = 64;
constexpr Clock::duration kSpinTime = 50us, kAwakeTime = 20ms, kNap = 200us, kPatience = 1s;

/// What a `send_receive` sends before its tensors.
struct alignas(Packing::kUnit) Header {
  Signature signature;
  std::uint64_t agreements;
  std::size_t units;  ///< Of the whole message.
};
/// The receiver has room for a first message of this size whatever it expects, so MPI never truncates one.
constexpr std::size_t kHeadUnits = 1024;

Array buffer_of(std::size_t units) { return {u8, {units * Packing::kUnit}}; }

Signature signature_of(const Call* call) { return call != nullptr ? Signature::of(*call) : Signature(); }

bool is_exchange(const Call* call) {
  return call != nullptr && call->collective.kind == Collective::Kind::send_receive;
}

/// A derivative stands on no line that a program could guard, and a run cannot unwind from it.
[[noreturn]] void fail(const Collective& collective, const std::string& message) {
  if (collective.is_derivative) end_job(message);
  throw Error(message);
}

}  // namespace

Channel::Channel(MPI_Comm communicator) : communicator_(communicator) {
  MPI_Comm_set_errhandler(communicator, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(communicator, &rank_);
  MPI_Comm_size(communicator, &size_);
  MPI_Type_contiguous(Packing::kUnit, MPI_BYTE, &unit_);
  MPI_Type_commit(&unit_);
}

void Channel::agree(const Call& call, std::size_t riding_bytes, std::span<const Run> runs) {
  if (compare(&call, riding_bytes, runs)) return;
  const std::vector<Signature> all = all_signatures(&call);
  const auto other = std::ranges::find_if(all, [&](const Signature& each) { return each.hash != all[rank_].hash; });
  fail(call.collective,
       disagreement(call.collective, all[rank_], rank_, *other, static_cast<int>(other - all.begin())));
}

void Channel::end() {
  while (!compare(nullptr, 0, {})) all_signatures(nullptr);
}

/// Recursive doubling. Both ranks of a pair put the lower one's riders first, so all ranks end with the same bits.
bool Channel::compare(const Call* call, std::size_t riding_bytes, std::span<const Run> runs) {
  own_->hash = call != nullptr ? call->hash() : Signature::kEnded;
  const auto swap_with = [&](int to, int from) {
    std::array<MPI_Request, 2> requests{};
    MPI_Isend(own_, static_cast<int>(sizeof own_->hash + riding_bytes), MPI_BYTE, to, kRound, communicator_,
              requests.data());
    MPI_Irecv(other_, sizeof(Round), MPI_BYTE, from, kRound, communicator_, &requests[1]);
    wait(requests, call);
  };
  const auto merge = [&](int peer) {
    if (peer < rank_) std::swap(own_, other_);
    if (own_->hash != other_->hash) own_->hash = 0;
    if (own_->hash == 0) return;
    for (const Run& run : runs)
      reduce(call->collective.kind, run.dtype, &own_->riders[run.offset], &other_->riders[run.offset], run.count);
    for (std::size_t i = 0; runs.empty() && i < riding_bytes; ++i) own_->riders[i] |= other_->riders[i];
  };
  // Each rank past the last power of two has a partner act for it.
  const int paired = static_cast<int>(std::bit_floor(static_cast<unsigned>(size_)));
  if (rank_ >= paired) {
    swap_with(rank_ - paired, rank_ - paired);
    std::swap(own_, other_);
  } else {
    const int extra = rank_ + paired;
    if (extra < size_) {
      swap_with(MPI_PROC_NULL, extra);
      merge(extra);
    }
    for (int bit = 1; bit < paired; bit *= 2) {
      swap_with(rank_ ^ bit, rank_ ^ bit);
      merge(rank_ ^ bit);
    }
    if (extra < size_) swap_with(extra, MPI_PROC_NULL);
  }
  ++agreements_;
  return own_->hash != 0;
}

std::vector<Signature> Channel::all_signatures(const Call* call) const {
  const Signature own = signature_of(call);
  std::vector<Signature> all(size_);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, communicator_);
  return all;
}

void Channel::exchange(const Call& call, const Packing& packing, std::span<Array> results) {
  const auto [to, from] = call.peers;
  const Header own{Signature::of(call), agreements_,
                   (sizeof(Header) + packing.bytes() + Packing::kUnit - 1) / Packing::kUnit};
  constexpr std::size_t kHeadBytes = kHeadUnits * Packing::kUnit;
  std::array requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  Array sent = buffer_of(to >= 0 ? own.units : 0), received = buffer_of(std::max(own.units, kHeadUnits));
  if (to >= 0) {
    auto* bytes = sent.as_mutable<std::byte>();
    std::memcpy(bytes, &own, sizeof own);
    packing.pack(call.tensors, bytes + sizeof own);
    ++traffic_[to].sent;
    MPI_Isend(bytes, static_cast<int>(std::min(own.units, kHeadUnits)), unit_, to, kHead, communicator_, &requests[1]);
    if (own.units > kHeadUnits)
      MPI_Isend(bytes + kHeadBytes, static_cast<int>(own.units - kHeadUnits), unit_, to, kTail, communicator_,
                &requests[2]);
  }
  Header theirs = own;
  if (from >= 0) {
    ++traffic_[from].expected;
    MPI_Irecv(received.mutable_data(), kHeadUnits, unit_, from, kHead, communicator_, requests.data());
    wait({requests.data(), 1}, &call, own.units <= kHeadUnits);
    std::memcpy(&theirs, received.data(), sizeof theirs);
    if (theirs.units > std::max(own.units, kHeadUnits)) received = buffer_of(theirs.units);
    if (theirs.units > kHeadUnits)
      MPI_Irecv(received.as_mutable<std::byte>() + kHeadBytes, static_cast<int>(theirs.units - kHeadUnits), unit_, from,
                kTail, communicator_, requests.data());
  }
  wait(requests, &call, own.units <= kHeadUnits);
  if (theirs.signature.hash != own.signature.hash)
    fail(call.collective, disagreement(call.collective, own.signature, rank_, theirs.signature, from));
  if (theirs.agreements != own.agreements) {
    fail(call.collective,
         detail::concatenate(heading(call.collective), "the ranks disagree: ", theirs.signature.text(from),
                             " before a collective that rank ", rank_, " calls first"));
  }
  if (from >= 0) return packing.unpack(received.as<std::byte>() + sizeof own, {}, results, {});
  for (Array& result : results) std::fill_n(result.as_mutable<std::byte>(), result.bytes(), std::byte{0});
}

void Channel::wait(std::span<MPI_Request> requests, const Call* call, bool may_sleep) {
  bool has_sent_notes = false;
  for (Clock::time_point start;;) {
    for (int test = 0, are_done = 0; test < kTestsPerLook; ++test) {
      MPI_Testall(static_cast<int>(requests.size()), requests.data(), &are_done, MPI_STATUSES_IGNORE);
      if (are_done != 0) return;
    }
    const Clock::time_point now = Clock::now();
    if (start == Clock::time_point()) start = now;
    if (now - start > kSpinTime) std::this_thread::yield();
    if (now - start > kAwakeTime && may_sleep) std::this_thread::sleep_for(kNap);
    if (now - start < kPatience) continue;
    if (is_exchange(call) && !std::exchange(has_sent_notes, true)) send_notes(*call);
    read_notes(call);
  }
}

void Channel::send_notes(const Call& call) {
  for (const int peer : call.peers) {
    if (peer < 0 || peer == rank_) continue;
    const Note note{Signature::of(call), agreements_, traffic_[peer]};
    MPI_Send(&note, sizeof note, MPI_BYTE, peer, kNote, communicator_);
  }
}

void Channel::read_notes(const Call* call) {
  MPI_Status status;
  for (int has_note = 0; MPI_Iprobe(MPI_ANY_SOURCE, kNote, communicator_, &has_note, &status), has_note != 0;)
    MPI_Recv(&notes_[status.MPI_SOURCE], sizeof(Note), MPI_BYTE, status.MPI_SOURCE, kNote, communicator_, &status);
  // A note that is out of date shows no message missing.
  for (const auto& [peer, note] : notes_) {
    const Traffic& own = traffic_[peer];
    const bool lacks_ours = note.traffic.expected > own.sent;
    const bool is_stuck = is_exchange(call) ? lacks_ours && own.expected > note.traffic.sent
                                            : lacks_ours || note.traffic.sent > own.expected;
    if (!is_stuck || note.agreements != agreements_) continue;
    end_job(detail::concatenate(note.signature.file.data(), ':', note.signature.line,
                                ": send_receive: the ranks disagree, so the job ends: ", note.signature.text(peer),
                                ", but ", signature_of(call).text(rank_)));
  }
}

}  // namespace graph::backends::mpi
