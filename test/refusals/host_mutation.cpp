// The structure of a local object changes under staged control that it outlives.
#include <graph/graph.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>
using graph::Tensor;

#define KEEP(list, x) (list).push_back(x)

template <class Container>
void append(Container& to, const Tensor& x) {
  to.push_back(x);  // noted: the change
}
void append_positive(std::vector<Tensor>& to, const Tensor& x) {
  if (x < 0) return;  // noted: the tensor condition
  to.push_back(x);
}

[[graph::function]] void refused(const Tensor& x) {
  std::vector<Tensor> kept;
  if (x > 0) KEEP(kept, x);  // refused: graph-host-mutation
  // says: whether the size, target or text of 'kept' changes would depend on a tensor
  if (x > 0) append(kept, x);  // refused: graph-host-mutation
  append_positive(kept, x);    // refused: graph-host-mutation
  std::string text;
  if (x > 0) text = "positive";  // refused: graph-host-mutation
  std::vector<Tensor> found;
  x > 0 && (found.push_back(x), true);  // refused: graph-host-mutation
  for (const Tensor& row : x) {
    kept.push_back(row);  // refused: graph-host-mutation
    if (row > 0) break;   // noted: the tensor condition
  }
  for (const Tensor& row : x) {
    if (row > 0) continue;
    kept.push_back(row);  // refused: graph-host-mutation
  }
  for (const Tensor& i : graph::range(x)) kept.push_back(i);  // refused: graph-host-mutation
}

[[graph::function]] Tensor accepted(const Tensor& x, bool more) {
  std::vector<Tensor> kept;
  if (more) append(kept, x);
  for (const Tensor& i : graph::range(3)) kept.push_back(i);
  for (const Tensor& row : x) {
    kept.push_back(row);
    if (row > 0) continue;
    kept[0] = row;
  }
  for (auto each = kept.begin(); each != kept.end(); ++each) {
    if (*each > 0) break;
  }
  while (kept[0] > 0) {
    std::vector<Tensor> inner;
    append(inner, x);
    kept[0] -= sum(stack(inner));
  }
  if (x > 0) return x;
  kept.push_back(x);
  return stack(kept);
}

[[graph::function]] void engages(const Tensor& x, bool given) {
  std::optional<Tensor> found, full = x, maybe, first;
  if (x > 0) found = x;
  if (x > 0) full = -x;
  if (x > 0) full = std::nullopt;
  if (given) maybe = x;
  if (given && x > 0) maybe = -x;
  for (const Tensor& row : x) {
    if (!first || row > *first) first = row;
  }
}

[[graph::function]] void inserts(const Tensor& x, bool given) {
  std::map<int, Tensor> counts, filled, later;
  if (x > 0) counts[1] = x;  // refused: graph-host-mutation
  filled[1] = x;
  if (x > 0) filled[1] = -x;
  for (int i = 0; i < 2; ++i) {
    if (i == 0) {
      later[1] = x;
    } else if (x > 0) {
      later[1] += x;
    }
  }
  if (x > 0) {
    std::map<int, Tensor> inner;
    inner[given] = x;
  }
}
