// Strings, vectors of vectors, bits, queues and heaps take few traces, whatever they hold.
// traces: edit_distance <= 3
// traces: count_of <= 3
// traces: reverse_text <= 1
// traces: product <= 3
// traces: scale_rows <= 3
// traces: triangle <= 1
// traces: count_primes <= 1
// traces: toggle <= 1
// traces: distances <= 3
// traces: cheapest <= 3
// traces: rises <= 1
// traces: window_peaks <= 1
// traces: parities <= 1
// traces: is_symmetric <= 3
// traces: chosen <= 1
// traces: reshaped <= 1
// traces: reversed_edges <= 3
// traces: eliminated <= 3
// traces: blur <= 3
// traces: count_even <= 1
// traces: pascal <= 1
// traces: raised <= 3
// traces: shouted_digits <= 3
// traces: in_base <= 1
// traces: squeezed <= 3
// traces: edited <= 3
// traces: spliced <= 3
// traces: ranked <= 3
// traces: occurrences <= 3
// traces: cut_at <= 1
// traces: sign_of <= 3
// traces: subsequences <= 3
// traces: mirror <= 1
// traces: gray_codes <= 1
// traces: flags_in <= 1
#include <algorithm>
#include <bitset>
#include <cctype>
#include <cstring>
#include <deque>
#include <functional>
#include <graph/graph.hpp>
#include <map>
#include <numeric>
#include <queue>
#include <stack>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;
using Table = std::vector<std::vector<int>>;

[[graph::function]] int edit_distance(std::string a, const std::string& b) {
  Table cost(a.size() + 1, std::vector<int>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      cost[i][j] =
          i == 0 || j == 0
              ? static_cast<int>(i + j)
              : std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
    }
  }
  return cost.back().back();
}

[[graph::function]] int count_of(const std::string& text, char wanted) {
  int count = text[text.size()] + (text.empty() ? 0 : text.back());
  for (const char each : text) count += each == wanted ? 1000 : 0;
  return count;
}

[[graph::function]] void reverse_text(std::string& text) {
  for (std::size_t i = 0; i < text.length() / 2; ++i) std::swap(text[i], text[text.length() - 1 - i]);
}

[[graph::function]] Table product(const Table& a, Table b) {
  Table result(a.size(), std::vector<int>(b[0].size(), 0));
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::vector<int>& row = result[i];
    for (std::size_t j = 0; j < row.size(); ++j) {
      for (std::size_t k = 0; k < b.size(); ++k) row[j] += a[i][k] * b[k][j];
    }
  }
  return result;
}

// The rows differ in length, and `factor` is one of the elements.
[[graph::function]] int scale_rows(Table& rows, const int& factor) {
  int sum = 0;
  for (std::vector<int>& row : rows) {
    std::sort(row.begin(), row.end());
    for (int& each : row) each = each * factor % 101;
    sum += std::accumulate(row.begin(), row.end(), 0);
  }
  return sum;
}

[[graph::function]] Table triangle(int size) {
  Table binomials(size, std::vector<int>(size, 0));
  for (int n = 0; n < size; ++n) {
    for (int k = 0; k <= n; ++k) binomials[n][k] = k == 0 ? 1 : binomials[n - 1][k - 1] + binomials[n - 1][k];
  }
  Table copy = binomials;
  if (size > 2) copy[0][2] = -binomials[2][1];
  return copy;
}

[[graph::function]] int count_primes(int limit) {
  std::vector<bool> is_prime(limit, true);
  int count = 0;
  for (int n = 2; n < limit; ++n) {
    if (!is_prime[n]) continue;
    ++count;
    for (int multiple = 2 * n; multiple < limit; multiple += n) is_prime[multiple] = false;
  }
  return count;
}

[[graph::function]] void toggle(std::vector<bool>& bits, std::size_t step) {
  bits[0] = true;
  for (std::size_t i = step; i < bits.size(); i += step) bits[i] = !bits[i - 1];
}

[[graph::function]] std::vector<int> distances(const Table& neighbours, int start) {
  std::vector<int> steps(neighbours.size(), -1);
  std::queue<int> waiting;
  waiting.push(start);
  steps[start] = 0;
  while (!waiting.empty()) {
    const int here = waiting.front();
    waiting.pop();
    for (const int next : neighbours[here]) {
      if (steps[next] >= 0) continue;
      steps[next] = steps[here] + 1;
      waiting.push(next);
    }
  }
  return steps;
}

[[graph::function]] int cheapest(const Table& neighbours, int goal) {
  std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> open;
  std::vector<bool> is_done(neighbours.size());
  for (open.emplace(0, 0); !open.empty();) {
    const auto [cost, here] = open.top();
    open.pop();
    if (here == goal) return cost;
    if (is_done[here]) continue;
    is_done[here] = true;
    for (const int next : neighbours[here]) open.push({cost + 1 + next % 3, next});
  }
  return -1;
}

[[graph::function]] std::size_t rises(const std::vector<int>& values) {
  std::stack<int> kept;
  for (const int each : values) {
    while (!kept.empty() && kept.top() >= each) kept.pop();
    kept.push(each);
  }
  return kept.size();
}

[[graph::function]] std::deque<int> window_peaks(const std::vector<int>& values, int width) {
  std::deque<int> best;
  for (int i = 0; i < static_cast<int>(values.size()); ++i) {
    while (!best.empty() && values[best.back()] <= values[i]) best.pop_back();
    best.push_back(i);
    if (best[0] <= i - width) best.pop_front();
  }
  return best;
}

[[graph::function]] std::vector<std::vector<bool>> parities(int size) {
  std::vector<std::vector<bool>> odd(size, std::vector<bool>(size + 1, true));
  for (int i = 1; i < size; ++i) {
    for (int j = 1; j <= size; ++j) odd[i][j] = odd[i - 1][j] != static_cast<bool>(odd[i][j - 1]);
  }
  return odd;
}

[[graph::function]] bool is_symmetric(const std::vector<std::vector<bool>>& bits) {
  for (std::size_t i = 0; i < bits.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (bits[i][j] != bits[j][i]) return false;
    }
  }
  return true;
}

[[graph::function]] int chosen(const Table& rows, const Tensor& where) {
  return rows[where[0].item<int>()][where[1].item<int>()];
}

[[graph::function]] Table reshaped(int size) {
  Table rows(size, std::vector<int>(2, 7));
  for (int i = 0; i < size; ++i) rows[i][1] = i;
  int& followed = rows[0][0];
  std::swap(rows[0], rows[size - 1]);
  followed = 9;
  rows[size / 2].push_back(size);
  rows.front().resize(size + 1, 4);
  rows.resize(size + 2);
  rows[size] = rows[size / 2];
  rows[size].pop_back();
  return rows;
}

[[graph::function]] Table reversed_edges(const Table& neighbours) {
  Table reversed(neighbours.size());
  for (std::size_t from = 0; from < neighbours.size(); ++from) {
    for (const int to : neighbours[from]) reversed[to].push_back(static_cast<int>(from));
  }
  return reversed;
}

// It changes its own copy.
[[graph::function]] Table eliminated(Table rows) {
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (rows[i][0] > rows[0][0]) std::swap(rows[0], rows[i]);
    const std::vector<int> pivot = rows[0];
    for (std::size_t j = 0; j < pivot.size(); ++j) rows[i][j] -= pivot[j];
  }
  return rows;
}

[[graph::function]] void blur(Table& cells) {
  Table next = cells;
  for (std::size_t i = 1; i < cells.size(); ++i) next.at(i).at(0) += cells[i - 1][0];
  cells = next;
}

std::vector<bool> evens(int size) {
  std::vector<bool> bits(size);
  for (int i = 0; i < size; i += 2) bits[i] = true;
  return bits;
}

[[graph::function]] int count_even(int size) {
  const std::vector<bool> bits = evens(size);
  int count = 0;
  for (std::size_t i = 0; i < bits.size(); ++i) count += bits[i] ? 1 : 0;
  return count;
}

[[graph::function]] Table pascal(int count) {
  Table rows;
  for (int n = 0; n < count; ++n) {
    std::vector<int> row(n + 1, 1);
    for (int k = 1; k < n; ++k) row[k] = rows.back()[k - 1] + rows.back()[k];
    rows.push_back(row);
  }
  return rows;
}

[[graph::function]] Table raised(const Table& base, int exponent) {
  if (exponent == 0) return {{1, 0}, {0, 1}};
  const Table half = raised(base, exponent / 2);
  Table whole = product(half, half);
  return exponent % 2 == 0 ? whole : product(whole, base);
}

[[graph::function]] int shouted_digits(const std::string& text) {
  int sum = 0;
  for (const char each : text) sum += std::isalpha(static_cast<unsigned char>(each)) != 0 ? std::toupper(each) : 1;
  return sum;
}

// These go on to use the object itself, which the host must then have.
[[graph::function]] Table moved_row(int size) {
  Table rows(size, std::vector<int>(2, size));
  const std::vector<int> taken = std::move(rows[size - 1]);
  rows.insert(rows.begin(), taken);
  return rows;
}

// The references follow their elements, also once the sizes keep changing.
[[graph::function]] void follow_swap(Table& a, Table& b) {
  int& element = a[0][0];
  std::vector<int>& row = a[1];
  std::swap(a, b);
  element += 100;
  row[0] += 1000;
}

[[graph::function]] std::size_t tail_length(const std::string& text, std::size_t from) {
  return std::strlen(&text[from]);
}

[[graph::function]] long set_bits(int size) {
  std::vector<bool> bits(size);
  for (int i = 0; i < size; i += 3) bits[i] = true;
  return std::count(bits.begin(), bits.end(), true);
}

[[graph::function]] int pointed(const Table& rows, int row) {
  const std::vector<int>* first = &rows[row];
  return static_cast<int>(first[1].size());
}

template <class Range>
void show(const Range& range) {
  std::string line;
  for (const auto& each : range) {
    if constexpr (requires { each.size(); }) {
      for (const int number : each) line += std::to_string(number) + ' ';
    } else {
      line += std::to_string(each);
    }
    line += ';';
  }
  print(line);
}

Table table(int rows, int width, int limit) {
  Table made(rows);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < (width > 0 ? width : (i + 1) % 4); ++j) made[i].push_back((i * 5 + j * 3 + rows) % limit);
  }
  return made;
}

[[graph::function]] std::string in_base(long number, int base) {
  std::string digits;
  for (long rest = std::abs(number); rest > 0; rest /= base) digits = static_cast<char>('0' + rest % base) + digits;
  return (digits.empty() ? "0" : digits) + '=' + std::to_string(number);
}

std::string run_of(char letter, std::size_t count) { return std::string(1, letter) + std::to_string(count); }

[[graph::function]] std::string squeezed(const std::string& text) {
  std::string runs;
  runs.reserve(text.size());
  for (std::size_t first = 0, last = 0; first < text.size(); first = last) {
    while (last < text.size() && text[last] == text[first]) ++last;
    runs += run_of(text[first], last - first);
  }
  return runs;
}

[[graph::function]] std::string edited(std::string text, std::size_t width) {
  while (!text.empty() && text.front() == 's') text.erase(text.begin());
  std::string back(text.rbegin(), text.rend());
  if (back.size() > 2) back.pop_back();
  text.resize(width, '.');
  text.insert(1, back);
  return text;
}

[[graph::function]] std::string spliced(std::string text, std::size_t width) {
  std::string other = text;
  text.resize(width + 2, '.');
  text.insert(1, other);
  text.insert(text.end() - 1, 2, '!');
  text.replace(2, width, text);
  text.erase(0, 1);
  for (char& each : other) each = static_cast<char>(std::toupper(static_cast<unsigned char>(each)));
  if (other.size() > width) std::swap(text, other);
  std::reverse(text.begin(), text.end());
  text += text;
  other.append(text);
  text = std::move(other);
  return text;
}

[[graph::function]] int ranked(const std::string& a, const std::string& b) {
  return (a < b ? 1 : 0) + (a == b ? 2 : 0) + (a.substr(0, 3) >= "sit" ? 4 : 0) + (a + "ting" != b ? 8 : 0);
}

[[graph::function]] std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = text.find('t') == std::string::npos ? 100 : 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

[[graph::function]] std::string cut_at(const std::string& text, std::size_t position) {
  std::string rest = text.substr(position);
  rest.push_back(text.at(position));
  return rest;
}

[[graph::function]] std::string sign_of(const std::vector<int>& values, std::size_t count) {
  std::string last = "none";
  for (std::size_t i = 0; i < count; ++i) {
    if (values[i] == 9) return "nine after " + last;
    last = values[i] % 2 == 0 ? "even" : "odd";
  }
  return last;
}

[[graph::function]] int subsequences(const std::string& rest, std::string chosen) {
  if (rest.empty() || chosen.size() == 2) return chosen == "it" ? 1 : 0;
  return subsequences(rest.substr(1), chosen) + subsequences(rest.substr(1), chosen + rest[0]);
}

// The copy is made before the caller's characters are written.
[[graph::function]] void mirror(std::string& text) {
  const std::string before = text;
  for (std::size_t i = 0; i < text.size(); ++i) text[i] = before[before.size() - 1 - i];
}

struct Label {
  std::string text;
};

// The host needs each of these texts: as a key, an element, a member, for the library, and to print it.
[[graph::function]] std::size_t on_host(int count, int use) {
  std::string stars;
  for (int i = 0; i < count; ++i) stars += i % 2 == 0 ? '1' : '2';
  if (use == 0) return std::map<std::string, std::size_t>{{"1", 7}, {"121", 8}}.count(stars);
  if (use == 1) return std::vector<std::string>{stars, "x"}.front().size();
  if (use == 2) return Label{stars}.text.rfind('1');
  if (use == 3) return std::strlen(stars.c_str());
  print(stars, stars + "!");
  return 0;
}

[[graph::function]] std::vector<std::bitset<6>> gray_codes(int count, std::size_t& ones) {
  std::vector<std::bitset<6>> codes;
  for (int i = 0; i < count; ++i) {
    std::bitset<6> code(i ^ (i >> 1));
    ones += code.count() + (code[i % 6] ? 100 : 0) + (code.test(5) && !code.all() ? 1000 : 0);
    codes.push_back(code);
  }
  return codes;
}

[[graph::function]] std::size_t flags_in(const graph::Tensor& x) {
  std::bitset<4> flags(x.item<int>());
  if (flags[x.item<int>() % 4]) flags = std::bitset<4>(flags.to_ulong() + 1);
  return flags.to_ulong() + (flags.test(x.item<int>() / 4) ? 100 : 0);
}

int main() {
  const std::vector<std::string> words{"kitten", "sitting", "", "a rather longer text \xe9", "mitten", "sit"};
  for (int n = 0; n < 6; ++n) {
    std::string word = words[n];
    print(edit_distance(word, words[(n + 1) % 6]), count_of(word, 't'), tail_length(word, word.size() / 2));
    if (!word.empty()) reverse_text(word);
    show(word);

    show(product(table(n + 1, 3, 7), table(3, n + 2, 5)));
    Table jagged = table(n + 3, 0, 50);
    print(scale_rows(jagged, jagged[1][0]), pointed(jagged, n));
    show(jagged);
    show(triangle(n));
    show(reshaped(n + 1));
    show(moved_row(n + 1));
    show(eliminated(table(n + 1, n + 2, 13)));
    show(pascal(n));
    Table cells = table(n + 1, n + 1, 9);
    blur(cells);
    show(cells);
    print(count_even(n * 3));
    Table one = table(n + 2, 2, 9), other = table(n + 2, 2, 7);
    follow_swap(one, other);
    show(one);
    show(other);
    show(raised(table(2, 2, 3), n * 2 + 1));
    print(shouted_digits(word));

    std::vector<bool> bits(30 * n + 5);
    toggle(bits, n + 2);
    show(bits);
    std::vector<std::vector<bool>> odd = parities(n + 1);
    show(odd);
    if (n % 3 == 2) odd[1][0] = false;
    print(count_primes(n * 40), set_bits(n * 4), is_symmetric(odd));

    const Table graph = table(n + 4, 0, n + 4);
    const std::vector<int> values = table(1, n + 4, 11).front();
    print(tensor(distances(graph, n % 2)), cheapest(graph, n + 1), rises(values));
    show(reversed_edges(graph));
    show(window_peaks(values, n + 1));
  }
  const Table jagged = table(3, 0, 50);
  print(chosen(jagged, tensor({2, 2})), chosen(table(5, 4, 9), tensor({4, 1})));

  for (int n = 0; n < 6; ++n) {
    const std::string word = n == 3 ? "a rather longer text, with a tail" : words[n];
    print(in_base(n * n * (n % 2 == 0 ? -37 : 1001), n + 2), squeezed(word), edited(word, n + 1), spliced(word, n));
    print(ranked(word, words[(n + 2) % 4]), ranked(words[5], word), occurrences(word, std::string(n % 3, 't')));
    print(sign_of({4, 7, 2, 9, 1}, n), subsequences(word, n == 4 ? "i" : ""), on_host(n + 2, n), on_host(n, 5 - n));
    for (const std::size_t position : {1, 6, 7}) {
      try {
        print(cut_at(word, position));
      } catch (const std::out_of_range& error) {
        print(error.what());
      }
    }
    std::string mirrored = word + "!";
    mirror(mirrored);
    print(mirrored);
    std::size_t ones = 0;
    const std::vector<std::bitset<6>> codes = gray_codes(n * 17 + 1, ones);
    print(codes.size(), codes.back().to_string(), ones);
  }
  print(flags_in(2), flags_in(6), flags_in(9), flags_in(15));
}
