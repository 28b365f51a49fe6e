// What generated programs call. Each operator and conversion differs from the built-in one, and most read `bias`, so a
// graph that skips one, or runs it only while tracing, gives another result.

/// Changes between calls.
inline int bias = 0;

enum class Rank { lowest, low, middle, high };

inline bool operator<(Rank a, Rank b) { return (static_cast<int>(a) + bias & 3) < (static_cast<int>(b) + bias & 3); }

struct Meter {
  static constexpr int kLimit = 40;
  enum { step = 3 };

  Meter(int start) : count(start % 100 + bias) {}
  operator int() const { return count % 100 - 2 * bias; }
  Meter& operator=(int next) {
    count = next % kLimit + 3 * bias;
    return *this;
  }
  Meter& operator+=(int more) { return *this = count % 100 + more; }
  Meter& operator++() { return *this += step; }
  Meter operator++(int) {
    const Meter before = *this;
    ++*this;
    return before;
  }
  int operator[](int index) const { return count % 100 + index * bias; }
  int operator()(int first, int second) const { return count % 100 + 3 * first - second; }
  int scaled(int factor) const { return count % 50 * factor; }
  static int twice(int number) { return 2 * number + bias; }
  friend bool operator<(const Meter& a, const Meter& b) { return (a.count + bias) % 5 < (b.count + bias) % 5; }
  friend void swap(Meter& a, Meter& b) {
    const int kept = a.count % 100;
    a.count = b.count % 100 + 1;
    b.count = kept + bias;
  }

  int count;
};

struct Dual {
  Dual(const Tensor& start) : value(start + bias) {}
  explicit operator bool() const { return static_cast<bool>(value > bias); }
  Tensor operator()() const { return value - bias; }
  Dual operator-() const { return Dual(1 - value); }
  Dual operator*(int factor) const { return Dual(value * factor); }
  friend Dual operator+(const Dual& a, const Dual& b) { return Dual(a.value * 2 + b.value); }
  friend bool operator==(const Dual& a, const Dual& b) {
    return static_cast<bool>((a.value - b.value + bias) % 2 == 0);
  }
  friend bool operator<(const Dual& a, const Dual& b) { return static_cast<bool>(a.value % 3 < b.value % 3); }
  friend bool operator>=(const Dual& a, const Dual& b) { return !(a < b); }

  Tensor value;
};

struct Record {
  int count;
  Tensor value;
};

struct Nest {
  Record inner;
  double weight;
  std::uint8_t tag;
};

template <class Integer>
struct Tally {
  ~Tally() {
    total = total % 100 * 2 + 1;
    graph::print("tally", total);
  }
  Integer& total;
};

template <class T>
T noted(int tag, T value) {
  graph::print("noted", tag);
  return value;
}

inline int stepped(int& counter) { return counter = (counter % 97 * 5 + 1) % 97; }

template <class T>
T weigh(T first, T second, T third) {
  return first - 2 * second + 3 * third;
}

template <class T>
T first_of(T first, int = bias) {
  return first;
}

inline constexpr int kSeven = 7;

#define SAME(...) (__VA_ARGS__)
