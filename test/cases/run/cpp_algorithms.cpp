// The standard algorithms on staged numbers give what the library's give, the order of equivalent elements included.
// traces: searched <= 2
// traces: ordered <= 2
// traces: arranged <= 3
// traces: edited <= 2
// traces: summed <= 2
// traces: combined <= 2
// traces: viewed <= 2
// traces: median <= 1
#include <algorithm>
#include <array>
#include <functional>
#include <graph/graph.hpp>
#include <iterator>
#include <numeric>
#include <ranges>
#include <span>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;
using Ints = std::vector<int>;

[[graph::function]] void searched(const Ints& v, const Tensor& wanted) {
  const int x = wanted.item<int>();
  const auto is_odd = [](int n) { return n % 2 != 0; };
  const int pair[2] = {x, 3};
  const auto at = [&](Ints::const_iterator found) { return found - v.begin(); };
  print(at(std::find(v.begin(), v.end(), x)), at(std::ranges::find_if_not(v, is_odd)), std::ranges::count(v, x),
        std::all_of(v.begin(), v.end(), is_odd), std::ranges::any_of(v, is_odd, std::negate<>()),
        at(std::adjacent_find(v.begin(), v.end())), at(std::search(v.begin(), v.end(), pair, pair + 2)),
        at(std::find_end(v.begin(), v.end(), pair, pair + 1)), at(std::search_n(v.begin(), v.end(), 2, x)),
        at(std::find_first_of(v.begin(), v.end(), pair, pair + 2)), std::is_partitioned(v.begin(), v.end(), is_odd));
  const auto [least, greatest] = std::minmax_element(v.begin(), v.end());
  print(at(least), at(greatest), at(std::ranges::max_element(v)),
        at(std::min_element(v.begin(), v.end(), std::greater<>())), at(std::is_sorted_until(v.begin(), v.end())),
        std::ranges::is_heap(v), std::equal(v.begin(), v.end(), v.rbegin()),
        at(std::mismatch(v.begin(), v.end(), v.rbegin(), v.rend()).first),
        std::lexicographical_compare(v.begin(), v.end(), pair, pair + 2), v == Ints{3, 3, 5},
        std::is_permutation(v.begin(), v.end(), v.rbegin()));
}

[[graph::function]] void ordered(std::span<const int> v, const Tensor& wanted) {
  const double x = wanted.item<double>();
  const auto [first, last] = std::equal_range(v.begin(), v.end(), x);
  print(std::lower_bound(v.begin(), v.end(), x) - v.begin(), std::ranges::upper_bound(v, x) - v.begin(),
        std::ranges::binary_search(v, x), first - v.begin(), last - v.begin(),
        std::partition_point(v.begin(), v.end(), [&](int n) { return n * n < x; }) - v.begin());
}

struct Entry {
  int key, order;

  bool operator<(const Entry& other) const { return key < other.key; }
};

unsigned digest(const std::vector<Entry>& entries) {
  unsigned hash = 0;
  for (const Entry& each : entries) hash = hash * 31 + static_cast<unsigned>(each.order);
  return hash;
}

[[graph::function]] void arranged(const std::vector<Entry>& given) {
  std::vector<Entry> v = given;
  int comparisons = 0;
  std::sort(v.begin(), v.end(), [&](const Entry& a, const Entry& b) { return ++comparisons, a < b; });
  print("sort", digest(v), comparisons);
  v = given;
  std::ranges::nth_element(v, v.begin() + std::ssize(v) / 3, {}, &Entry::key);
  print("nth_element", digest(v));
  v = given;
  std::partial_sort(v.begin(), v.begin() + std::ssize(v) / 2, v.end());
  const unsigned partly = digest(v);
  std::make_heap(v.begin(), v.end());
  v.push_back({4, -1});
  std::push_heap(v.begin(), v.end());
  std::pop_heap(v.begin(), v.end());
  const unsigned heaped = digest(v);
  std::sort_heap(v.begin(), v.end() - 1);
  const auto middle = std::partition(v.begin(), v.end(), [](const Entry& each) { return each.key % 3 == 0; });
  const bool has_next = std::next_permutation(v.begin(), v.end());
  print(partly, heaped, middle - v.begin(), has_next, digest(v));
}

[[graph::function]] Ints edited(Ints v, const Tensor& turn) {
  std::rotate(v.begin(), v.begin() + turn.item<int>() % std::ssize(v), v.end());
  std::replace(v.begin(), v.end(), v[0], 9);
  v.erase(std::unique(v.begin(), v.end()), v.end());
  Ints more(v.rbegin(), v.rend());
  std::iota(more.begin(), more.begin() + 1, 40);
  std::copy_if(v.begin(), v.end(), std::back_inserter(more), [](int n) { return n > 3; });
  more.erase(std::remove(more.begin(), more.end(), 5), more.end());
  more.insert(more.begin() + 1, {70, 71});
  more.insert(more.end(), v.begin(), v.end());
  more.erase(more.begin());
  std::fill_n(more.rbegin(), 1, -1);
  std::ranges::reverse(more);
  std::shift_right(more.begin(), more.end(), 1);
  std::ranges::transform(more, more.begin(), [step = 0](int n) mutable { return n + 100 * step++; });
  return more;
}

[[graph::function]] void summed(const std::vector<float>& v) {
  std::vector<double> out(v.size());
  std::partial_sum(v.begin(), v.end(), out.begin());
  std::adjacent_difference(out.begin(), out.end(), out.begin(), std::plus<>());
  std::exclusive_scan(out.begin(), out.end(), out.begin(), 1);
  print(std::accumulate(v.begin(), v.end(), 0), (std::reduce(v.begin(), v.end()) - 1e8F), out.back(),
        std::inner_product(v.begin(), v.end(), out.begin(), 0.0, std::plus<>(), std::minus<>()),
        std::transform_reduce(v.begin(), v.end(), 0.0, std::plus<>(), [](float x) { return x / 4; }));
}

[[graph::function]] void combined(const Ints& a, const Ints& b) {
  Ints merged(a.size() + b.size()), all, common, only;
  std::merge(a.begin(), a.end(), b.begin(), b.end(), merged.begin());
  std::ranges::set_union(a, b, std::back_inserter(all));
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(common));
  std::ranges::set_symmetric_difference(a, b, std::back_inserter(only));
  print(tensor(merged), tensor(all), common.size(), only.size(), std::ranges::includes(a, b));
}

[[graph::function]] Tensor viewed(Ints& v, const std::vector<Tensor>& parts, const Tensor& count) {
  long sum = 0;
  for (const auto i : std::views::iota(1, count.item<int>()) | std::views::reverse) sum = sum * 3 + i;
  for (int& each : v | std::views::drop(1) | std::views::take(2)) each += static_cast<int>(sum);
  for (const double half : std::views::transform(v, [](int n) { return n / 2.0; })) {
    if (half > 40) break;
    sum += static_cast<long>(half * 10);
  }
  Tensor total = sum + std::ranges::max(v | std::views::transform([](int n) { return n % 7; }));
  for (const Tensor& part : parts | std::views::reverse) total = total * 2 + part;
  return total;
}

[[graph::function]] double median(const Tensor& x) {
  std::array<double, 5> values{};
  std::generate(values.begin(), values.end(), [&, i = 0]() mutable { return x[i++].item<double>(); });
  const auto [low, high] = std::ranges::minmax(values);
  std::nth_element(values.begin(), values.begin() + 2, values.end());
  return values[2] + 100 * (high - low) + 10000 * values[0];
}

/// Keys that make each split as uneven as it can be, so that sorting goes on by heaps.
std::vector<Entry> worst_case(int count) {
  Ints keys(count, count), order(count);
  std::iota(order.begin(), order.end(), 0);
  int fixed = 0, candidate = 0;
  std::sort(order.begin(), order.end(), [&](int a, int b) {
    if (keys[a] == count && keys[b] == count) keys[a == candidate ? a : b] = fixed++;
    if (keys[a] == count || keys[b] == count) candidate = keys[a] == count ? a : b;
    return keys[a] < keys[b];
  });
  std::vector<Entry> entries;
  for (int i = 0; i < count; ++i) entries.push_back({keys[i], i});
  return entries;
}

int main() {
  for (const Ints& v : {Ints{3, 3, 5}, Ints{7, 4, 3, 4, 4, 1, 7}, Ints{}, Ints{9, 1, 9, 2}}) searched(v, 4);
  const Ints sorted{1, 2, 2, 2, 5, 8, 8};
  for (const double x : {0.0, 2.0, 4.5, 8.0, 70.0}) ordered(sorted, x);
  for (const int count : {1, 2, 5, 17, 40, 300}) {
    std::vector<Entry> entries;
    for (int i = 0; i < count; ++i) entries.push_back({(i * i * 7 + 3) % 11, i});
    arranged(entries);
  }
  arranged(worst_case(200));
  for (const int turn : {0, 2}) print(tensor(edited({5, 5, 1, 4, 4, 6, 1}, turn)));
  summed({1e8F, 1, 1, 1, 3, 3, 3, 3, 0.5F});
  summed({2.5F});
  combined({1, 2, 2, 4, 7}, {2, 4});
  combined({1, 3}, {1, 1, 2, 9});
  Ints v{1, 2, 3, 4};
  for (const int count : {3, 1, 5}) print(viewed(v, {tensor({1, 2}), tensor({3, 4})}, count));
  print(median(tensor({4., 1., 5., 2., 3.})), median(tensor({0., 9., 8., 8., 7.})));
}
