// A pointer to an element follows that element when its container is moved through a function that resizes it.
#include <deque>
#include <graph/graph.hpp>
#include <list>
#include <map>
#include <utility>
#include <vector>
using graph::print, graph::Tensor;

[[graph::function]] std::vector<Tensor> shortened(std::vector<Tensor> rows) {
  rows.pop_back();
  rows[0] += 10;
  return rows;
}

[[graph::function]] std::map<int, Tensor> rekeyed(std::map<int, Tensor>& from) {
  std::map<int, Tensor> own = std::move(from);
  own.erase(1);
  own[7] = own.at(2) * 2;
  own.emplace(0, 5);
  return own;
}

template <class Window>
[[graph::function]] Window slid(Window window, const Tensor& x) {
  window.pop_front();
  window.push_back(x);
  return window;
}

template <class Window>
[[graph::function]] Window led(Window& from, const Tensor& x) {
  Window own = std::move(from);
  own.push_front(x);
  own.pop_back();
  own.push_front(x * 2);
  return own;
}

[[graph::function]] std::list<Tensor> turned(std::list<Tensor> rows) {
  rows.reverse();
  return rows;
}

template <class Window>
void slide() {
  Window window{1, 2, 3, 4};
  const Tensor* third = &*std::next(window.begin(), 2);
  for (int i = 0; i < 2; ++i) {
    window = slid(std::move(window), 5 + i);
    print(*third, third == &window.front());
  }
  const Window longer = led(window, 9);
  print(*third, third == &*std::next(longer.begin(), 2), longer.size());
}

int main() {
  std::vector<Tensor> rows{1, 2, 3};
  const Tensor* first = rows.data();
  rows = shortened(std::move(rows));
  print(*first, first == rows.data(), rows.size());

  std::map<int, Tensor> table{{1, 1}, {2, 2}};
  const Tensor* second = &table.at(2);
  const std::map<int, Tensor> other = rekeyed(table);
  print(*second, second == &other.at(2), other.at(7));

  slide<std::deque<Tensor>>();
  slide<std::list<Tensor>>();
  std::list<Tensor> list{1, 2, 3};
  first = &list.front();
  list = turned(std::move(list));
  print(*first, first == &list.back());
}
