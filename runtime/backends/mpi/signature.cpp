#include "backends/mpi/signature.h"

#include <string_view>

#include "core/raise.h"

namespace graph::backends::mpi {

using detail::concatenate;

std::uint64_t Call::hash() const {
  std::uint64_t hash = collective.tag;
  const auto add = [&](std::uint64_t value) {
    hash = (hash + value + 1) * 0x9e3779b97f4a7c15U;
    hash ^= hash >> 29U;
  };
  add(static_cast<std::uint64_t>(collective.kind));
  if (collective.peers() == 1) add(peers[0]);
  for (const Array& tensor : tensors) {
    add(static_cast<std::uint64_t>(tensor.dtype()) << 8U | tensor.shape().size());
    for (const std::int64_t size : tensor.shape()) add(size);
  }
  return hash | 2U;
}

Signature Signature::of(const Call& call) {
  Signature made{.hash = call.hash(),
                 .kind = call.collective.kind,
                 .is_derivative = call.collective.is_derivative,
                 .peers = call.peers,
                 .tensors = static_cast<int>(call.tensors.size()),
                 .line = call.collective.location.line};
  for (const Array& tensor : call.tensors) made.bytes += tensor.bytes();
  if (!call.tensors.empty()) made.first = ir::type_of(call.tensors.front());
  const std::string_view path = call.collective.location.file;
  path.substr(path.rfind('/') + 1).copy(made.file.data(), made.file.size() - 1);
  return made;
}

std::string Signature::text(int rank) const {
  if (hash == kEnded) return concatenate("rank ", rank, " has ended");
  std::string what = tensors == 1 ? concatenate(first) : concatenate(tensors, " tensors of ", bytes, " bytes in all");
  if (kind == Collective::Kind::broadcast) what += concatenate(" from rank ", peers[0]);
  if (kind == Collective::Kind::send_receive) what += concatenate(" to rank ", peers[0], " and from rank ", peers[1]);
  return concatenate("rank ", rank, " calls ", name_of(kind), " of ", what,
                     is_derivative ? " for the derivative of " : " at ", file.data(), ':', line);
}

std::string heading(const Collective& collective) {
  return concatenate(collective.location.file, ':', collective.location.line, ": ", name_of(collective.kind), ": ");
}

std::string disagreement(const Collective& own, const Signature& first, int first_rank, const Signature& second,
                         int second_rank) {
  const bool look_alike = first.hash != Signature::kEnded && second.hash != Signature::kEnded &&
                          first.kind == second.kind && first.is_derivative == second.is_derivative &&
                          first.tensors == second.tensors && first.bytes == second.bytes &&
                          (first.tensors != 1 || first.first == second.first) &&
                          (first.kind != Collective::Kind::broadcast || first.peers == second.peers);
  return concatenate(heading(own), "the ranks disagree: ", first.text(first_rank), ", but ", second.text(second_rank),
                     look_alike ? "; their trees differ in structure, or in some dtype or shape" : "");
}

}  // namespace graph::backends::mpi
