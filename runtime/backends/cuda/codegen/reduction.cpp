#include "backends/cuda/codegen/reduction.h"

#include <algorithm>
#include <vector>

#include "backends/cuda/codegen/text.h"
#include "backends/cuda/driver/program.h"

namespace graph::backends::gpu {
namespace {

using ir::Op;

std::string partial_type(Op op, DType dtype) {
  const std::string_view type = type_name(dtype);
  if (op == Op::argmax || op == Op::argmin) return text("Search<", op == Op::argmax ? "true, " : "false, ", type, '>');
  const Op combine = op == Op::reduce_sum ? Op::add : op == Op::reduce_prod ? Op::multiply : op;
  return text("Fold<", camel_name(combine), ", ", type, '>');
}

std::string partial_type(std::span<const Reduction> reductions) {
  const std::string first = partial_type(reductions[0].op, reductions[0].dtype);
  return reductions.size() == 1 ? first : text("Both<", first, ", ", partial_type(reductions.subspan(1)), '>');
}

std::string part_of(std::size_t which, std::size_t count) {
  std::string path = "partial";
  for (std::size_t i = 0; i < which; ++i) path += ".rest";
  return which + 1 < count ? path + ".first" : path;
}

std::string finishing(const std::string& body) { return text("[&](const Partial& partial, Index at) {\n", body, '}'); }

std::string storing_results(Work& work, std::span<const Reduction> reductions) {
  std::string body;
  for (std::size_t i = 0; i < reductions.size(); ++i) {
    body += text(work.target(reductions[i].result), "[at] = ", part_of(i, reductions.size()), ".result();\n");
  }
  return body;
}

/// Shuffles need whole warps.
Index threads_for(const Cut& cut) {
  return cut.lanes > 1 ? std::max<Index>(thread_count(cut), kWarp) : thread_count(cut);
}

std::string taking(Work& work, std::span<const Reduction> reductions) {
  std::string body = work.elements.take();
  for (std::size_t i = 0; i < reductions.size(); ++i) {
    body += text(part_of(i, reductions.size()), ".take(", reductions[i].element, ", position);\n");
  }
  return body;
}

/// Of a tiny tensor, without a loop.
void add_private_pass(Work& work, const Cut& lines, std::span<const Reduction> reductions) {
  const std::string take = taking(work, reductions), finish = storing_results(work, reductions);
  std::string source = text("using Partial = ", partial_type(reductions), ";\n");
  for (Index at = 0; at < lines.outer * lines.inner; ++at) {
    source += text("{\nconst Index at = ", at, ", outer = ", at / lines.inner, ", inner = ", at % lines.inner,
                   ";\nPartial partial = Partial::start();\n");
    for (Index position = 0; position < lines.length; ++position)
      source += text("{\nconst Index position = ", position, ";\n", take, "}\n");
    source += finish + "}\n";
  }
  work.pass(source, 1);
}

/// Room for the partial results of a cut, if it has several chunks, after those of the pass before.
Range room_for(Work& work, const Cut& cut, std::size_t reductions, const Range& before) {
  if (cut.chunks == 1) return {};
  return work.places.scratch(before.end, static_cast<std::size_t>(chunk_count(cut)) * reductions * kPartialBytes);
}

std::string finishing(Work& work, const Cut& cut, std::span<const Reduction> reductions, const Range& partials) {
  return finishing(cut.chunks > 1 ? work.writing(partials, "Partial") + "[at] = partial;\n"
                                  : storing_results(work, reductions));
}

/// These two return where they leave the partial results.
Range add_first_pass(Work& work, const Cut& cut, std::span<const Reduction> reductions) {
  const std::string take =
      "[&](Partial& partial, Index outer, Index position, Index inner) {\n" + taking(work, reductions);
  const Range partials = room_for(work, cut, reductions.size(), {});
  work.pass(text("using Partial = ", partial_type(reductions), ";\nreduce<Partial>(team, ", cut_text(cut), ", ", take,
                 "}, ", finishing(work, cut, reductions, partials), ");\n"),
            threads_for(cut), point_count(cut));
  return partials;
}

Range add_later_pass(Work& work, const Cut& cut, std::span<const Reduction> reductions, const Range& given) {
  const Range partials = room_for(work, cut, reductions.size(), given);
  work.later_pass(text("using Partial = ", partial_type(reductions), ";\nreduce_chunks(team, ", cut_text(cut), ", ",
                       work.reading(given, "Partial"), ", ", finishing(work, cut, reductions, partials), ");\n"),
                  threads_for(cut));
  return partials;
}

/// Turns the sums of a cut's chunks into running sums, and returns a pointer to them for the next pass.
std::string add_totals(Work& work, const Cut& summed, const Reduction& sum, const Range& sums) {
  const std::string type = partial_type(sum.op, sum.dtype);
  const Cut cut = over_chunks(summed);
  const std::string totals =
      cut.chunks > 1 ? add_totals(work, cut, sum, add_later_pass(work, cut, {&sum, 1}, sums)) : "nullptr";
  work.later_pass(
      text("cumulate_chunks<", type, ">(team, ", cut_text(cut), ", ", totals, ", ", work.writing(sums, type), ");\n"),
      threads_for(cut));
  return work.reading(sums, type);
}

}  // namespace

Point reduced_point(const Cut& lines) {
  Point point{{lines.outer, lines.length, lines.inner}, {"outer", "position", "inner"}};
  for (std::size_t axis = 0; axis < point.shape.size(); ++axis) {
    if (point.shape[axis] == 1) point.coordinates[axis] = "0";
  }
  return point;
}

void add_reductions(Work& work, const Cut& lines, std::span<const Reduction> reductions) {
  if (work.is_private()) return add_private_pass(work, lines, reductions);
  Cut cut = for_reduction(lines, work.threads());
  for (Range partials = add_first_pass(work, cut, reductions); cut.chunks > 1;) {
    cut = over_chunks(cut);
    partials = add_later_pass(work, cut, reductions, partials);
  }
}

void add_kernel(Work& work, const plan::Step& step) {
  const Cut lines{step.space.outer.fixed(), step.space.axis.fixed(), step.space.inner.fixed(), 1, 1};
  const Point point = step.space.reduces ? reduced_point(lines) : Point::at("i", step.space.size().fixed());
  Elements& elements = work.elements;
  std::vector<Reduction> reductions;
  for (const ir::Node* member : step.members) {
    if (ir::is_reduction(member->op)) {
      const ir::Value* operand = member->operands[0];
      reductions.push_back({member->op, operand->type.dtype, elements.read(operand, point), member->result()});
    } else {
      elements.bind(*member, point);
    }
  }
  for (const ir::Value* value : step.writes) {
    if (ir::is_reduction(value->node->op)) continue;
    const std::string offset = elements.statements.offset_of(point);
    elements.statements.add(text(work.target(value), '[', offset, "] = ", elements.read(value, point), ";\n"));
  }
  step.space.reduces ? add_reductions(work, lines, reductions) : work.pass_over(step.space.size().fixed());
}

void add_cumsum(Work& work, const ir::Node& node) {
  const ir::Value* operand = node.operands[0];
  const DType dtype = operand->type.dtype;
  const Cut cut = for_reduction(lines_along(operand->type.shape, node.attributes.axis), work.threads());
  std::string totals = "nullptr";
  if (cut.chunks > 1) {
    const Reduction sum{Op::reduce_sum, dtype, work.elements.read(operand, reduced_point(cut)), nullptr};
    totals = add_totals(work, cut, sum, add_first_pass(work, cut, {&sum, 1}));
  }
  work.pass(text("cumulate<", type_name(dtype), ">(", work.team(), ", ", cut_text(cut), ", ", totals, ", ",
                 work.elements.loader(operand), ", ", work.target(node.result()), ");\n"),
            threads_for(cut), point_count(cut));
}

}  // namespace graph::backends::gpu
