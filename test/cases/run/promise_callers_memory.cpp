// A call reads only what its eager run would, and never freezes an address or a number behind a constant.
// traces: one_entry <= 1
// traces: unread_size <= 1
// traces: move_one <= 1
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <deque>
#include <graph/graph.hpp>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "promise_callers_memory.hpp"
using graph::print, graph::Tensor;

// An object on pages of its own, which fault once it is gone.
template <class T>
struct Paged {
  explicit Paged(T value) { new (object) T(std::move(value)); }
  void free() const {
    object->~T();
    mprotect(object, sizeof(T), PROT_NONE);
  }
  T* object = static_cast<T*>(mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

struct Teacher {
  std::vector<Tensor> rows;
  double weight = 1;
};
struct Layer {
  virtual ~Layer() = default;
  virtual Tensor apply(const Tensor& x) const { return x + bias; }
  Tensor bias = 1;
};
struct Student {
  Teacher* teacher;
  const Teacher& mentor;
  std::vector<Layer*> layers;
  std::string_view name;
  std::optional<int> mode{};
  bool distils = true;
  int depth = 2;

  [[graph::function]] Tensor by_flag(const Tensor& x) const { return distils ? x + teacher->rows[0] : x; }
  [[graph::function]] Tensor by_structure(const Tensor& x) const { return mode ? x * mentor.weight : x; }
  [[graph::function]] Tensor by_count(Tensor x) const {
    for (int i = 0; i < depth; ++i) x = layers[i]->apply(x);
    return x;
  }
  [[graph::function]] Tensor in_loop(Tensor x) const {
    while (x < 10) {
      x += 1;
      if (distils) x += teacher->weight + name[0];
    }
    return x;
  }
};
struct Options {
  const Teacher* teacher;
  double rate;
  const char* label = nullptr;
  std::string_view unit{};
};
[[graph::function]] Tensor copied(Options options, const Tensor& x) {
  const Options again = options;
  return again.teacher != nullptr && again.label != nullptr ? x * again.rate : x;
}

void stale_pointers() {
  const Paged<Teacher> teacher({{Tensor(5)}, 2});
  const Paged<Layer> second({});
  const Paged<std::array<char, 2>> name({'a', 'b'});
  Layer first;
  Student student{teacher.object, *teacher.object, {&first, second.object}, {name.object->data(), 2}, 1};
  const auto run = [&] {
    print(student.by_flag(1), student.by_structure(1), student.by_count(1), student.in_loop(1.0),
          copied({student.teacher, 3, student.name.data(), student.name}, 2));
  };
  run();
  teacher.free();
  second.free();
  name.free();
  student.distils = false;
  student.mode.reset();
  student.depth = 1;
  run();
  run();
}

struct Logged {
  std::vector<double> table = std::vector<double>(1'000'000, 2);
  std::vector<std::vector<Tensor>> batches{{Tensor(1)}, {}};
  std::array<Options, 40> all{};
  [[graph::function]] Tensor one_entry(const Tensor& x) const { return x * table[7] + batches[0][0]; }
  [[graph::function]] Tensor unread_size(const Tensor& x, bool counts) const {
    return counts ? x + batches[1].size() : x;
  }
  [[graph::function]] void move_one(Options& one) const { one.rate += table[0]; }
};

void unread_structure() {
  Logged logged;
  for (int i = 0; i < 3; ++i) {
    logged.table[7] = i;
    logged.batches[1].emplace_back(i);
    print(logged.one_entry(3), logged.unread_size(3, false));
  }
  for (Options& each : logged.all) logged.move_one(each);
  print(logged.all.front().rate, logged.all.back().rate);
}

struct Nested {
  std::vector<std::vector<int>> lists{{1}, {2, 3}};
  std::map<int, std::string> names{{1, "a"}};
  std::deque<std::optional<Tensor>> queue{std::nullopt};
  std::pair<std::string, std::vector<Tensor>> tagged{"x", {}};
  std::vector<std::string> words{"one"};
  std::vector<graph::Variable> weights{graph::Variable(1)};
};
struct Row : std::vector<int> {
  int count() const { return static_cast<int>(size()); }
};
[[graph::function]] Tensor every_way_in(const Nested* nested, const Row& row, Tensor x) {
  for (const auto& list : nested->lists) x += static_cast<int>(list.size());
  for (const auto& [key, name] : nested->names) x += key * 10 + static_cast<int>(name.size()) * 100;
  for (std::string word : nested->words) x += static_cast<int>((word += "s").size()) * 100000;
  if (nested->queue.front()) x += *nested->queue.front();
  const auto& [tag, tensors] = nested->tagged;
  const auto copy = tensors;
  return x + (tag == "x" ? 0 : 1000) + static_cast<int>(copy.size()) * 10000 + nested->weights[0].value() + row.count();
}

void changing_structure() {
  Nested nested;
  Row row;
  const auto run = [&] { print(every_way_in(&nested, row, 0)); };
  run();
  nested.lists[1].pop_back(), run();
  nested.names = {{2, "a"}}, run();
  nested.names[2] = "abc", run();
  nested.queue[0] = 7, run();
  nested.tagged.first = "y", run();
  nested.tagged.second.emplace_back(1), run();
  nested.weights[0] = graph::Variable(4), run();
  row.push_back(1), run();
  nested.words[0] = "three", run();
}

struct Body {};
const Body kNobody{};
[[graph::function]] int position(const std::vector<Body>& all, const Body& me) {
  int i = 0;
  for (const Body& each : all) {
    if (&each == &me) return i;
    ++i;
  }
  return &me != &kNobody ? -1 : -2;
}
[[graph::function]] bool same(const std::shared_ptr<Body>& a, const std::shared_ptr<Body>& b) { return a == b; }
[[graph::function]] bool same_text(const char* a, const char* b) { return a == b; }

[[graph::function]] int lower(int* a, int* b) { return *std::min(a, b); }

void addresses() {
  std::array numbers{1, 2};
  print(lower(&numbers.front(), &numbers.back()), lower(&numbers.back(), &numbers.front()));
  const std::vector<Body> all(2);
  const Body stranger;
  for (int i = 0; i < 2; ++i) {
    print(position(all, stranger), position(all, all[1]), position(all, kNobody), position(all, all[0]));
  }
  const auto one = std::make_shared<Body>(), other = std::make_shared<Body>();
  print(same(one, other), same(one, one), same(other, one));
  const std::string a = "text", b = a;
  print(same_text(a.c_str(), a.c_str()), same_text(a.c_str(), b.c_str()));
}

struct Pair {
  Tensor first = 1, second = 2;
};
[[graph::function]] Tensor write_then_read(Tensor& written, const Pair& pair) {
  written = 10;
  return pair.first + pair.second;
}
[[graph::function]] int through_element(int& element, const std::vector<int>& all) {
  element += 1;
  return all[0] * 10 + all[1];
}

void aliases() {
  for (int i = 0; i < 2; ++i) {
    Pair a, b, c;
    Tensor apart = 0;
    print(write_then_read(apart, a), write_then_read(b.first, b), write_then_read(c.second, c));
    std::vector<int> all{1, 2};
    int other = 0;
    print(through_element(other, all));
    print(through_element(all[0], all));
    print(through_element(all[1], all));
  }
}

std::string method = "adam, at a length that needs the heap";
struct Settings {
  const char* method;
  std::string_view view;
};
const Settings kSettings{method.c_str(), method};
const std::vector<int> kSteps{1, 2, 3};
[[graph::function]] Tensor behind_constants(const Tensor& x) {
  const int text = (std::string(kSettings.method).starts_with("adam") ? 1 : 0) + (kSettings.view[0] == 'a' ? 10 : 0);
  return x * *vendor::gain_pointer + text + kSteps[2] + vendor::settings.offset + "abc"[1];
}
[[graph::function]] int last_byte(const char* text, int size) {
  return std::string_view(text, size).back() + std::string(text, size)[2];
}

[[graph::function]] int copied_text(Options options) {
  const std::vector<Options> all{options};
  print(all[0].label, options.unit);
  return *options.label + (all[0].unit == "ms" ? 1000 : 0);
}

void constants() {
  for (const char* label : {"first", "second", "sec"}) print(copied_text({nullptr, 0, label, label[3] ? "ms" : "kg"}));
  print(behind_constants(1.F));
  method[0] = 'X';
  print(behind_constants(1.F));
  vendor::gain = 5;
  print(behind_constants(1.F));
  print(last_byte("a\0b", 3), last_byte("a\0c", 3));
}

[[graph::function]] Tensor shares_static(const Tensor& x) {
  static int calls = 0;
  graph::host_call([] { print(calls); });
  print(x);
  return x + ++calls;
}

void statics_and_streams() {
  print(shares_static(10));
  std::cout << std::setfill('.') << std::setw(5);
  print(shares_static(10));
  std::cout << "x\n";
}

// Paths that give it different shapes store it where they meet, and not at the end of the call.
[[graph::function]] void reshapes(Tensor& t, const Tensor& adds, const Tensor& grows) {
  if (adds) t = t + 1;
  if (grows) t = graph::zeros({2});
}

void early_stores() {
  const Paged<Tensor> page(graph::tensor({1.F}));
  reshapes(*page.object, true, false);
  mprotect(page.object, sizeof(Tensor), PROT_READ);
  reshapes(*page.object, false, false);
  print(*page.object);
}

int main() {
  stale_pointers();
  unread_structure();
  changing_structure();
  addresses();
  aliases();
  constants();
  statics_and_streams();
  early_stores();
}
