// A number that depends on a tensor gets to the host through a field, a reference or a capture.
#include <graph/graph.hpp>
#include <utility>
using graph::Tensor, graph::eye;

struct Found {
  int position, capacity;
  Tensor blank() const { return eye(position); }  // noted: the use
  Tensor full_size() const { return eye(capacity); }
  void seek(const Tensor& x) { position = argmax(x).item<int>(); }
  void rewind() { position = 0; }
};
Found find(const Tensor& x) { return {argmax(x).item<int>(), 4}; }
std::pair<int, int> find_pair(const Tensor& x) { return {4, x.item<int>()}; }
struct Window {
  Window(int start, int length) : start(start), length(length) {}
  int start, length;
};
Tensor blank_of(const Found& found) { return eye(found.position); }  // noted: the use
void count(const Tensor& x, int& into) { into = sum(x).item<int>(); }
void count_positive(const Tensor& x, int& into) {
  if (x > 0) ++into;
}

[[graph::function]] void through_fields(const Tensor& x) {
  const Found braced{x.item<int>(), 4};
  eye(braced.position);  // refused: graph-host-use
  const Found returned = find(x), copy = returned;
  eye(copy.position);     // refused: graph-host-use
  eye(find(x).position);  // refused: graph-host-use
  copy.blank();           // refused: graph-host-use
  blank_of(copy);         // refused: graph-host-use
  const auto [position, capacity] = find(x);
  eye(position);  // refused: graph-host-use
  const auto [first, second] = find_pair(x);
  eye(second);  // refused: graph-host-use
  const Window window(second, first);
  eye(window.start);  // refused: graph-host-use
  Found changed{0, 4};
  changed.seek(x);
  eye(changed.position);  // refused: graph-host-use

  eye(braced.capacity + copy.capacity + find(x).capacity + capacity + changed.capacity + window.length);
  copy.full_size();
  changed.rewind();
  changed.blank();
  changed.seek(x);
  changed = {1, 2};
  changed.blank();
}

[[graph::function]] void through_references(const Tensor& x) {
  int a = 0, b = 0, c = 0, d = 0;
  count(x, a);
  eye(a);  // refused: graph-host-use
  count_positive(x, b);
  eye(b);  // refused: graph-host-use
  [&] { c = x.item<int>(); }();
  eye(c);  // refused: graph-host-use
  std::swap(c, d);
  eye(d);  // refused: graph-host-use
  eye(c);
}
