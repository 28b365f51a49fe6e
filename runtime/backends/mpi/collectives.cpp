#include "backends/mpi/collectives.h"

#include <algorithm>
#include <cstring>

namespace graph::backends::mpi {
namespace {

using Kind = Collective::Kind;

std::size_t units_for(std::size_t bytes) { return (bytes + Packing::kUnit - 1) / Packing::kUnit; }

/// MPI gives a function of ours no context. Only one collective runs at a time.
Kind reducing_kind;
DType reducing_dtype;

/// MPI's own operations let NaN lose, and some saturate small integers.
MPI_Op own_operation() {
  static MPI_Op operation = [] {
    MPI_Op made{};
    const auto apply = [](void* in, void* in_out, int* count, MPI_Datatype* /*type*/) {
      reduce(reducing_kind, reducing_dtype, in_out, in, *count);
    };
    MPI_Op_create(apply, /*commute=*/1, &made);
    return made;
  }();
  return operation;
}

MPI_Datatype type_for(DType dtype) {
  if (dtype == f32 || dtype == f64) return dtype == f32 ? MPI_FLOAT : MPI_DOUBLE;
  if (dtype_size(dtype) <= 2) return dtype_size(dtype) == 1 ? MPI_UINT8_T : MPI_UINT16_T;
  return dtype_size(dtype) == 4 ? MPI_UINT32_T : MPI_UINT64_T;
}

void all_reduce(Kind kind, const Run& run, std::byte* buffer, MPI_Comm communicator) {
  constexpr std::size_t kMostAtOnce = std::size_t{1} << 27U;
  reducing_kind = kind;
  reducing_dtype = run.dtype;
  const bool sums_floats = kind != Kind::all_max && kind != Kind::all_min && is_floating(run.dtype);
  for (std::size_t done = 0; done < run.count; done += kMostAtOnce) {
    MPI_Allreduce(MPI_IN_PLACE, buffer + run.offset + done * dtype_size(run.dtype),
                  static_cast<int>(std::min(run.count - done, kMostAtOnce)), type_for(run.dtype),
                  sums_floats ? MPI_SUM : own_operation(), communicator);
  }
}

}  // namespace

void Collectives::perform(const Collective& collective, std::span<const Array> operands, std::span<Array> results) {
  Call call{collective, operands.first(results.size()), {}};
  for (std::size_t i = 0; i < collective.peers(); ++i)
    call.peers[i] = static_cast<int>(*operands[results.size() + i].as<std::int64_t>());
  for (std::size_t i = 0; i < results.size(); ++i)
    results[i] = {operands[i].dtype(), collective.result_shape(operands[i].shape())};
  packing_.lay_out(call);
  if (collective.kind == Kind::send_receive) return channel_.exchange(call, packing_, results);
  if (collective.kind == Kind::all_gather) return gather(call, results);
  collective.kind == Kind::broadcast ? broadcast(call, results) : reduce(call, results);
}

void Collectives::gather(const Call& call, std::span<Array> results) {
  const auto ranks = static_cast<std::size_t>(call.collective.ranks);
  const bool rides = packing_.bytes() * ranks <= Channel::kMostRidingBytes;
  const std::size_t units = units_for(packing_.bytes()), stride = rides ? packing_.bytes() : units * Packing::kUnit;
  Array large = rides ? Array() : Array(u8, {stride * ranks});
  if (rides) std::memset(channel_.riders(), 0, stride * ranks);
  packing_.pack(call.tensors, (rides ? channel_.riders() : large.as_mutable<std::byte>()) + stride * rank_);
  channel_.agree(call, rides ? stride * ranks : 0, {});
  if (!rides) {
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, large.mutable_data(), static_cast<int>(units), channel_.unit(),
                  channel_.communicator());
  }
  for (std::size_t rank = 0; rank < ranks; ++rank)
    packing_.unpack((rides ? channel_.riders() : large.as<std::byte>()) + stride * rank, {}, results, {rank, ranks});
}

void Collectives::broadcast(const Call& call, std::span<Array> results) {
  const bool rides = packing_.bytes() <= Channel::kMostRidingBytes;
  const std::size_t units = units_for(packing_.bytes());
  Array large = rides ? Array() : Array(u8, {units * Packing::kUnit});
  if (rides) std::memset(channel_.riders(), 0, packing_.bytes());
  if (rank_ == call.peers[0]) packing_.pack(call.tensors, rides ? channel_.riders() : large.as_mutable<std::byte>());
  channel_.agree(call, rides ? packing_.bytes() : 0, {});
  if (!rides)
    MPI_Bcast(large.mutable_data(), static_cast<int>(units), channel_.unit(), call.peers[0], channel_.communicator());
  packing_.unpack(rides ? channel_.riders() : large.as<std::byte>(), {}, results, {});
}

void Collectives::reduce(const Call& call, std::span<Array> results) {
  const Kind kind = call.collective.kind;
  const bool rides = packing_.bytes() <= Channel::kMostRidingBytes;
  const DType dtype = packing_.runs().empty() ? u8 : packing_.runs().front().dtype;
  Array large = rides ? Array() : Array(dtype, {packing_.bytes() / dtype_size(dtype)});
  packing_.pack(call.tensors, rides ? channel_.riders() : large.as_mutable<std::byte>());
  if (rides) {
    channel_.agree(call, packing_.bytes(), packing_.runs());
  } else {
    channel_.agree(call, 0, {});
    for (const Run& run : packing_.runs())
      all_reduce(kind, run, large.as_mutable<std::byte>(), channel_.communicator());
  }
  if (kind == Kind::sum_to_root && rank_ != call.peers[0]) {
    for (Array& result : results) std::fill_n(result.as_mutable<std::byte>(), result.bytes(), std::byte{0});
    return;
  }
  const auto travels_unchanged = [&](const Array& result) { return result.dtype() == dtype; };
  if (!rides && kind != Kind::sum_scatter && std::ranges::all_of(results, travels_unchanged)) {
    for (std::int64_t start = 0; Array & result : results) {
      result = large.view(result.shape(), start);
      start += result.size();
    }
    return;
  }
  const Packing::Part own{static_cast<std::size_t>(rank_), static_cast<std::size_t>(call.collective.ranks)};
  packing_.unpack(rides ? channel_.riders() : large.as<std::byte>(), kind == Kind::sum_scatter ? own : Packing::Part(),
                  results, {});
}

}  // namespace graph::backends::mpi
