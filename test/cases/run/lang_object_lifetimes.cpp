// Members and temporaries with destructors, and classes that write their own copy operations.
// traces: members <= 1
// traces: geometry <= 1
#include <algorithm>
#include <cstring>
#include <graph/graph.hpp>
#include <stdexcept>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

struct Note {
  ~Note() { print("note", id); }
  int id;
};

class Lock {
 public:
  Lock(int& depth, int id) : depth_(depth), id_(id) { print("lock", id_, ++depth_); }
  Lock(const Lock&) = delete;
  ~Lock() { print("unlock", id_, depth_--); }
  int id() const { return id_; }
  explicit operator bool() const { return id_ > 2; }

 private:
  int& depth_;
  int id_;
};

struct Session : Note {
  Session(int& depth, const Tensor& x) : Note{1}, lock(depth, x.item<int>()), last{lock.id() + 10} {
    last.id += 100;
    if (x > 8) throw std::runtime_error("too large");
  }
  ~Session() { print("session ends"); }
  Lock lock;
  Note last;
};

struct Pair {
  Lock first;
  Note second{7};
};

[[graph::function]] int members(int& depth, const Tensor& x) {
  const Session session(depth, x);
  if (x > 4) return session.last.id;
  Pair pair{Lock(depth, 5)};
  const Note copy = pair.second, other{copy.id + 1};
  pair.second.id = x.item<int>();
  return pair.first.id() + other.id;
}

int element(const Lock& lock, const Tensor& table) { return table[graph::full({}, lock.id(), graph::i32)].item<int>(); }

[[graph::function]] int temporaries(int& depth, const Tensor& x) {
  Lock{depth, x.item<int>()};
  int total = Lock(depth, 2).id() + element(Lock(depth, x.item<int>()), tensor({5, 6, 7, 8, 9, 10}));
  if (const Lock lock(depth, total); lock.id() > 9) return depth;
  if (const Lock lock{depth, x.item<int>()}) total += 100;
  for (Lock lock(depth, 3); total % 4 != 0; ++total) {
    if (total == 7) break;
  }
  return total + depth;
}

struct Unique {
  Unique() = default;
  Unique(const Unique&) = delete;
};

struct Ticket : Unique {
  explicit Ticket(int given) : number(given) {}
  int number;
};

Lock locked(int& depth, const Tensor& x) {
  if (x > 8) throw std::runtime_error("too large");
  return Lock(depth, x.item<int>() * 2);
}
Lock relocked(int& depth, const Tensor& x) { return locked(depth, x + 1); }
int spent(Note note) { return note.id += 5; }
int held(Lock lock) { return lock.id(); }

[[graph::function]] int handed_on(int& depth, const Tensor& x) {
  const Ticket ticket(x.item<int>());
  const Note& note = Note{ticket.number};
  const auto lock = relocked(depth, x);
  const Lock outer(depth, Note{spent(note)}.id);
  const int total = held(locked(depth, x));
  return total + relocked(depth, x * 2).id() + lock.id() + note.id;
}

struct Counted {
  explicit Counted(double first) : value(first) {}
  Counted(const Counted& other) : value(other.value), copies(other.copies + 1) {}
  double value;
  int copies = 0;
};

Counted doubled(Counted given) { return Counted(given.value * 2 + given.copies); }

template <class T>
struct Vector {
  Vector() : x(0), y(0) {}
  template <class A, class B>
  Vector(A first, B second) : u(static_cast<T>(first)), v(static_cast<T>(second)) {}
  Vector(const Vector& other) : x(other.x), y(other.y) {}
  Vector& operator=(const Vector& other) {
    if (this == &other) return *this;
    set(other.u, other.v);
    return *this;
  }
  void set(T first, T second) {
    x = first;
    y = second;
  }
  Vector operator+(Vector other) const { return {x + other.u, v + other.y}; }

  union {
    T x, u;
  };
  union {
    T y, v;
  };
};

struct Matrix {
  Matrix(const Vector<double>& a, const Vector<double>& b) : rows{a, b} {}
  Matrix(const Matrix& other) {
    for (int i = 0; i < 2; ++i) rows[i] = other.rows[i];
  }
  Vector<double> rows[2];
};

struct Colour {
  union {
    float red, hue;
  };
  int alpha;
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
union Triple {
  struct {
    float x, y, z;
  };
  float all[3];
};
#pragma GCC diagnostic pop

[[graph::function]] float by_index(Triple& given, const Tensor& x) {
  given.y += x.item<float>();
  Triple own = given;
  own.z = own.all[1] * 2;
  float total = 0;
  for (int i = 0; i < 3; ++i) total = total * 10 + (given.all[i] += own.all[i]);
  return total + given.z;
}

[[graph::function]] Vector<double> geometry(Vector<double>& position, Colour& colour, const Tensor& x) {
  Vector<double> speed(x.item<double>(), 1);
  while (position.x < 20) position = position + speed;
  if (x > 2) std::swap(position, speed);
  const Matrix both(position, speed);
  const Matrix copy = both;
  const Counted first(speed.u);
  const Counted second = first;
  colour.hue += 1;
  if (x > 4) colour = Colour{{colour.red * 2}, second.copies};
  std::vector<Vector<double>> all{copy.rows[1], copy.rows[0]};
  all.push_back({doubled(second).value, 0});
  return all[0] + all[2];
}

/// Reads what it was given only when it ends.
class Recorder {
 public:
  Recorder(const Tensor& value, Tensor& log) : value_(value), log_(log) {}
  ~Recorder() { log_ = log_ * 10 + value_; }
  int one() const { return 1; }

 private:
  const Tensor& value_;
  Tensor& log_;
};

[[graph::function]] Tensor around_host(Tensor& log, const Tensor& x) {
  const int one = Recorder(x % 4, log).one();
  const Recorder outer(x, log);
  graph::host_call(
      [](const Tensor& n) {
        if (n == 3) throw std::domain_error("three");
      },
      x);
  return one + graph::host_value(x, [](const Tensor& n) { return n == 5 ? graph::zeros({2}) : n; }, x);
}

int main() {
  for (const int n : {1, 3, 5}) {
    Tensor log = graph::zeros({}, graph::i32);
    try {
      print(around_host(log, graph::full({}, n, graph::i32)));
    } catch (const std::exception&) {
      print("failed");
    }
    print(log);
  }
  int depth = 0;
  Vector<double> position;
  Colour colour{{1}, 0};
  Triple triple{{1, 2, 3}};
  for (const int n : {1, 3, 5, 9}) {
    const Tensor x = graph::full({}, n, graph::i32);
    for (const auto function : {members, temporaries, handed_on}) {
      try {
        print(function(depth, x));
      } catch (const std::exception&) {
        print("failed at depth", depth);
      }
    }
    print(by_index(triple, x));
    const Vector<double> result = geometry(position, colour, x);
    print(result.x, result.y, position.u, position.v, colour.red, colour.alpha);
  }
}
