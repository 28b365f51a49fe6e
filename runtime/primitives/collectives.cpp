#include "primitives/collectives.h"

#include <algorithm>
#include <utility>

#include "operands/interceptor.h"

namespace graph::ops {

std::vector<Operand> communicate(const ir::Collective& collective, std::vector<Operand> operands) {
  std::vector<Operand> models(operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i) models[i] = beside({}, operands[i]);
  const Op op = ir::collective_op();
  std::vector<Operand> results = interceptor != nullptr
                                     ? interceptor->apply_several(op, operands, collective.attributes())
                                     : compute_several(op, operands, collective.attributes());
  for (std::size_t i = 0; i < results.size(); ++i) results[i].placement = models[i].placement;
  return results;
}

}  // namespace graph::ops

namespace graph::autodiff {
namespace {

using namespace ops;
using Kind = ir::Collective::Kind;
using Operands = std::vector<Operand>;

enum class Mode : std::uint8_t { reverse = 1, forward };

/// Its tag keeps it from meeting the same collective of a rank that is elsewhere in the program.
ir::Collective derivative(ir::Collective collective, Mode mode, Kind kind) {
  collective.tag = collective.tag * 31 + static_cast<std::uint64_t>(collective.kind) * 3 + static_cast<unsigned>(mode);
  collective.kind = kind;
  collective.is_derivative = true;
  return collective;
}

Kind transposed(Kind kind) {
  if (kind == Kind::all_gather) return Kind::sum_scatter;
  if (kind == Kind::sum_scatter) return Kind::all_gather;
  if (kind == Kind::broadcast) return Kind::sum_to_root;
  return kind == Kind::sum_to_root ? Kind::broadcast : kind;
}

bool takes_extreme(Kind kind) { return kind == Kind::all_max || kind == Kind::all_min; }

/// The sums of `parts` over the ranks, each divided by the number of ranks that have the extreme there.
Operands shared_evenly(const ir::Collective& sum, Operands parts, const Operands& wins) {
  for (std::size_t i = 0; i < wins.size(); ++i) parts.push_back(cast(wins[i], dtype(parts[i])));
  Operands shares = communicate(sum, std::move(parts));
  for (std::size_t i = 0; i < wins.size(); ++i) shares[i] = over(shares[i], shares[wins.size() + i]);
  shares.resize(wins.size());
  return shares;
}

}  // namespace

void collective_vjp(VjpContext& context, Operands cotangents) {
  const auto collective = ir::Collective::of(context.attributes);
  const std::size_t tensors = context.count() - collective.peers();
  std::vector<std::size_t> floating;
  Operands sent, wins;
  for (std::size_t i = 0; i < tensors; ++i) {
    const ir::NamedType type = context.type(i);
    if (!is_floating(type.dtype)) continue;
    floating.push_back(i);
    sent.push_back(is_absent(cotangents[i]) ? zeros({type.dtype, collective.result_shape(type.shape)})
                                            : std::move(cotangents[i]));
    if (takes_extreme(collective.kind)) wins.push_back(map(Op::equal, context.operand(i), context.result_at(i)));
  }
  if (floating.empty()) return;
  // Cotangents travel the other way.
  for (std::size_t peer = context.count(); peer-- > tensors;) sent.push_back(context.operand(peer));
  const Operands parts =
      wins.empty() ? communicate(derivative(collective, Mode::reverse, transposed(collective.kind)), std::move(sent))
                   : shared_evenly(derivative(collective, Mode::reverse, Kind::all_sum), std::move(sent), wins);
  for (std::size_t i = 0; i < floating.size(); ++i)
    context.add(floating[i], [&] { return wins.empty() ? parts[i] : select(wins[i], parts[i], like(parts[i], 0)); });
}

Operands collective_jvp(const JvpContext& context) {
  const auto collective = ir::Collective::of(context.attributes);
  const std::size_t tensors = context.operands.size() - collective.peers();
  std::vector<std::size_t> floating;
  Operands sent, wins;
  for (std::size_t i = 0; i < tensors; ++i) {
    if (!is_floating(dtype(context.operands[i]))) continue;
    floating.push_back(i);
    Operand& tangent = sent.emplace_back(context.tangent_or_zeros(i));
    if (!takes_extreme(collective.kind)) continue;
    tangent =
        select(wins.emplace_back(map(Op::equal, context.operands[i], context.results[i])), tangent, like(tangent, 0));
  }
  if (floating.empty()) return {};
  for (std::size_t peer = tensors; peer < context.operands.size(); ++peer) sent.push_back(context.operands[peer]);
  const Operands found = wins.empty()
                             ? communicate(derivative(collective, Mode::forward, collective.kind), std::move(sent))
                             : shared_evenly(derivative(collective, Mode::forward, Kind::all_sum), sent, wins);
  Operands tangents(tensors);
  for (std::size_t i = 0; i < floating.size(); ++i) tangents[floating[i]] = found[i];
  return tangents;
}

}  // namespace graph::autodiff

namespace graph::batching {

std::vector<Operand> batched_collective(const BatchContext& context) {
  using Kind = ir::Collective::Kind;
  const auto collective = ir::Collective::of(context.attributes);
  std::vector<Operand> operands = context.operands;
  for (std::size_t i = 0; i < operands.size() - collective.peers(); ++i)
    operands[i] = collective.kind == Kind::sum_scatter ? move_axis(context.batched(i), 1, 0) : context.batched(i);
  std::vector<Operand> results = ops::communicate(collective, std::move(operands));
  for (Operand& result : results) {
    if (collective.kind == Kind::all_gather) result = move_axis(result, 1, 0);
  }
  return results;
}

}  // namespace graph::batching
