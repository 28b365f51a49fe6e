#include "backends/cuda/codegen/indexing.h"

#include <algorithm>
#include <utility>

#include "backends/cuda/codegen/text.h"
#include "backends/cuda/driver/program.h"

namespace graph::backends::gpu {
namespace {

Point each_point(Work& work, const Shape& shape) {
  return work.elements.statements.reshaped(Point::at("i", shape.elements()), shape);
}

void store(Work& work, const ir::Value* result, const Point& point, const std::string& element) {
  Statements& statements = work.elements.statements;
  statements.add(text(work.target(result), '[', statements.offset_of(point), "] = ", element, ";\n"));
}

/// Returns a pointer to the sorted entries, for the next pass.
std::string add_sort(Work& work, const Cut& lines, DType dtype, const std::string& load_key) {
  const std::string entry = text("Entry<", type_name(dtype), '>');
  const Index count = point_count(lines);
  const std::size_t bytes = static_cast<std::size_t>(count) * kPartialBytes;
  Range runs = work.places.scratch(0, bytes), spare = work.places.scratch(bytes, lines.length > kFirstRun ? bytes : 0);
  work.pass(text("sort_runs(team, ", cut_text(lines), ", ", load_key, ", ", work.writing(runs, entry), ");\n"), count);
  for (Index width = kFirstRun; width < lines.length; width *= 2) {
    std::swap(runs, spare);
    work.pass(text("merge_runs(team, ", cut_text(lines), ", ", width, ", ", work.reading(spare, entry), ", ",
                   work.writing(runs, entry), ");\n"),
              count);
  }
  return work.reading(runs, entry);
}

}  // namespace

void add_update(Work& work, const ir::Node& node) {
  const ir::Value* window = node.operands[1];
  if (plan::elements(window) == 0) return;
  const Point point = each_point(work, window->type.shape);
  const Point target = work.elements.in_whole(node, node.result()->type.shape, point);
  store(work, node.result(), target, work.elements.read(window, point));
  work.pass_over(plan::elements(window));
}

void add_scatter(Work& work, const ir::Node& node) {
  const ir::Value *positions = node.operands[1], *updates = node.operands[2];
  if (plan::elements(updates) == 0) return;
  Cut cut = lines_along(node.result()->type.shape, node.attributes.axis);
  const Index size = std::exchange(cut.length, plan::elements(positions));
  const std::string position = work.elements.read_position(positions, Point::at("i", cut.length), size - 1);
  std::string picks = work.elements.take_function("(i64)" + position);
  const bool sorts = should_sort_indices(cut);
  if (sorts) picks = add_sort(work, {1, cut.length, 1, 1, 1}, i64, picks);
  work.pass(text(sorts ? "scatter_sorted<" : "scatter_in_turn<", node.op == ir::Op::scatter_add ? "true" : "false",
                 ">(", work.team(), ", ", cut_text(cut), ", ", size, ", ", picks, ", ", work.elements.loader(updates),
                 ", ", work.target(node.result()), ");\n"),
            sorts ? point_count(cut) : chunk_count(cut), point_count(cut));
}

// The parts do not overlap, so one pass writes them all.
void add_concat(Work& work, const ir::Node& node) {
  std::string loops;
  Index start = 0, largest = 0;
  for (const ir::Value* part : node.operands) {
    if (plan::elements(part) == 0) continue;
    const Point point = each_point(work, part->type.shape);
    Point target{node.result()->type.shape, point.coordinates};
    std::string& along = target.coordinates[node.attributes.axis];
    along = work.elements.statements.scaled_sum(along, 1, text(start));
    store(work, node.result(), target, work.elements.read(part, point));
    loops += work.loop(plan::elements(part));
    start += part->type.shape[node.attributes.axis];
    largest = std::max(largest, plan::elements(part));
  }
  work.pass(loops, largest);
}

void add_resize(Work& work, const ir::Node& node) {
  const ir::Value* source = node.operands[0];
  const Point point = each_point(work, node.result()->type.shape);
  Point from{source->type.shape, point.coordinates};
  std::string inside = "true";
  for (std::size_t axis = 0; axis < from.shape.size(); ++axis) {
    from.coordinates[axis] = text("least(", point.coordinates[axis], ", ", from.shape[axis] - 1, ')');
    inside += text(" && ", point.coordinates[axis], " < ", from.shape[axis]);
  }
  store(work, node.result(), point,
        text(inside, " ? ", work.elements.read(source, from), " : ", type_name(source->type.dtype), "(0)"));
  work.pass_over(plan::elements(node.result()));
}

void add_argsort(Work& work, const ir::Node& node) {
  const ir::Value* keys = node.operands[0];
  const Cut lines = lines_along(keys->type.shape, node.attributes.axis);
  const std::string sorted = add_sort(work, lines, keys->type.dtype, work.elements.loader(keys));
  work.pass(text("write_order(team, ", cut_text(lines), ", ", sorted, ", ", work.target(node.result()), ");\n"),
            point_count(lines));
}

}  // namespace graph::backends::gpu
