// Results of the ranges algorithms, searches among objects, and what arrays do at their limits.
// traces: pruned <= 2
// traces: copied <= 1
// traces: with_values <= 1
// traces: kept_views <= 3
// traces: in_union <= 1
#include <algorithm>
#include <cstdint>
#include <functional>
#include <graph/graph.hpp>
#include <numeric>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;
using Ints = std::vector<int>;

[[graph::function]] Ints pruned(Ints v, int limit) {
  const auto [first, last] = std::ranges::unique(v);
  v.erase(first, last);
  const auto large = std::ranges::remove_if(v, [limit](int n) { return n > limit; });
  for (int& each : large) each = limit;
  print(large.size(), large.empty(), std::ranges::count(large, limit));
  v.erase(large.begin(), large.end());
  for (int& odd : std::ranges::partition(v, [](int n) { return n % 2 == 0; })) odd += 10;
  print(std::erase(v, 0), std::erase_if(v, [](int n) { return n == 13; }));
  std::ranges::sort(v);
  print(std::ranges::distance(v.begin(), std::ranges::equal_range(v, 4).end()));
  return v;
}

struct Entry {
  int key, id;
};

[[graph::function]] void copied(std::span<Entry> entries, std::span<Entry> least, Ints& a, Ints& b) {
  std::partial_sort_copy(entries.begin(), entries.end(), least.begin(), least.end(),
                         [](Entry x, Entry y) { return x.key < y.key; });
  std::ranges::partial_sort(entries, std::ranges::next(entries.begin(), 3), {}, &Entry::key);
  std::iter_swap(a.begin(), std::make_reverse_iterator(a.end()));
  std::replace_copy(a.begin(), a.end(), b.begin(), 1, -1);
  std::transform_inclusive_scan(b.begin(), b.end(), b.begin(), std::plus<>(), [](int n) { return n * n; }, 1);
  std::transform_exclusive_scan(b.begin(), b.end(), b.begin(), 0, std::plus<>(), std::negate<>());
  Ints even;
  std::partition_copy(b.begin(), b.end(), a.begin(), std::back_inserter(even), [](int n) { return n % 2 != 0; });
  print(even.size());
}

struct Point {
  double x, y;
  Point operator+(const Point& other) const { return {x + other.x, y + other.y}; }
  bool operator==(const Point&) const = default;
};

[[graph::function]] double with_values(std::vector<Point>& points, Point wanted) {
  std::replace(points.begin(), points.end(), wanted, Point{9, 9});
  const auto is_left = [](const Point& a, const Point& b) { return a.x < b.x; };
  std::ranges::sort(points, is_left);
  print(std::lower_bound(points.begin(), points.end(), wanted, is_left) - points.begin());
  return std::accumulate(points.begin(), points.end(), Point{0, 0}).y;
}

[[graph::function]] int kept_views(Ints v, const Ints& other, int scale) {
  const auto scaled = v | std::views::transform([scale](int n) { return n * scale; });
  auto backwards = scaled | std::views::reverse;
  const auto indices = std::views::iota(std::size_t{1}, std::ranges::size(v));
  std::ranges::swap(v[0], v[2]);
  std::ranges::iter_swap(std::ranges::begin(v), std::ranges::end(v) - 1);
  int total = std::ranges::max(scaled);
  for (const int n : backwards) total = (total * 3 + n) % 1000;
  for (const std::size_t i : indices) total += std::ranges::clamp(v[i], 1, scale);
  for (const int i : std::views::iota(1)) {
    if (i * i > total) break;
    total -= std::ranges::min(i, scale);
  }
  v.emplace(v.begin(), other[0]);
  const auto [low, high] = std::minmax({total, scale, v[1]});
  print(v < other, v >= other, low, high);
  return total;
}

struct Place {
  std::string name;
  double height;
};

[[graph::function]] double searched(std::vector<Place>& places, std::span<const Tensor> signs, const Tensor& level) {
  const auto is_high = [&](const Place& each) { return each.height > level.item<double>(); };
  print(std::ranges::any_of(places, is_high), std::ranges::count_if(places, is_high),
        std::ranges::all_of(signs, [](const Tensor& each) { return static_cast<bool>(each > 0); }));
  std::ranges::for_each(places, [](double& height) { height += 1; }, &Place::height);
  const auto found = std::ranges::find(places, "hill", &Place::name);
  return found != places.end() ? found->height : -1;
}

// The library gives a copy of the predicate to its first step, so the third call comes twice.
[[graph::function]] long counted_twice() {
  Ints v{1, 2, 3, 4, 5, 6, 7, 8};
  return std::remove_if(v.begin(), v.end(), [calls = 0](int) mutable { return ++calls == 3; }) - v.begin();
}

[[graph::function]] std::size_t endless(std::size_t first) {
  std::size_t total = 0;
  for (const std::size_t i : std::views::iota(first, SIZE_MAX)) {
    if (i > 5) break;
    total += i;
  }
  return total;
}

[[graph::function]] std::size_t grown(int how, int count) {
  Ints v(how == 0 ? count : 1);
  if (how == 1) v.resize(count, 1);
  if (how == 2) v.assign(count, 1);
  if (how == 3) v.insert(v.begin(), count, 1);
  if (how == 4) v.reserve(count);
  if (how == 5) v.resize(count);
  return v.size();
}

[[graph::function]] int negated(float* values, int count, const unsigned char& byte) {
  int total = 0;
  for (int i = 0; i < count; ++i) {
    values[i] = -values[i];
    total += byte;
  }
  return total;
}

[[graph::function]] void add_to(int* __restrict to, const int* const __restrict from, int count) {
  for (int i = 0; i < count; ++i) *to++ += from[i];
}

struct Colour {
  union {
    __extension__ struct {
      float red, green, blue;
    };
    float channels[3];
  };
};

[[graph::function]] float in_union(Colour& colour, const Tensor& channel) {
  colour.channels[channel.item<int>()] += 1;
  return colour.red + 10 * colour.green + 100 * colour.blue;
}

int main() {
  for (const int size : {5, 12, 40, 17, 9}) {
    Ints v(size), w(size);
    std::vector<Entry> entries(size), least(4);
    for (int i = 0; i < size; ++i) entries[i] = {v[i] = i * i / 3 % 7, i};
    print(tensor(pruned(v, size % 3 + 4)));
    print(kept_views(v, Ints(size, size % 3), size));
    std::vector<Point> points;
    for (const int n : v) points.push_back({n * 1.0, n * 0.5});
    print(with_values(points, {1, 0.5}));
    copied(entries, least, v, w);
    add_to(w.data(), v.data(), size);
    print(entries[2].id, entries[4].id, least[1].id, least[3].id, v[0], v[size / 2], w.back());
  }
  std::vector<Place> places{{"lake", 1}, {"hill", 5}};
  for (const double level : {0.0, 4.0, 9.0}) print(searched(places, std::vector<Tensor>{level - 1, 1.0}, level));
  print(counted_twice(), endless(0), endless(4));
  for (int how = 0; how < 6; ++how) {
    try {
      print(grown(how, 3));
      print(grown(how, -1));
    } catch (const std::length_error& error) {
      print(error.what());
    }
  }
  float values[3] = {1, 2, 3};
  print(negated(values, 3, 1));
  print(negated(values, 3, reinterpret_cast<const unsigned char*>(values)[7]));
  Colour colour{{{1, 2, 3}}};
  for (const int channel : {0, 2, 1}) print(in_union(colour, channel));
}
