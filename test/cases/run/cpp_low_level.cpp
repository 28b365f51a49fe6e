// What small libraries are written with: `constexpr` functions, `memset` and its kin, unions of integers, and
// records that share an object.
// traces: square <= 1
// traces: cleared <= 1
// traces: shifted <= 1
// traces: swapped_halves <= 1
// traces: brightest <= 1
// traces: weighted <= 1
// traces: entry <= 1
// traces: Wall::hit <= 1
#include <array>
#include <cstdint>
#include <cstring>
#include <graph/graph.hpp>
#include <memory>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

[[graph::function]] constexpr int square(int n) { return n * n; }
static_assert(square(4) == 16);

template <class T>
struct Span {
  [[graph::function]] constexpr T middle() const { return low + (high - low) / 2; }
  T low, high;
};
static_assert(Span<int>{2, 8}.middle() == 5);

// Its copy constructor, which a trace runs as it is, calls graph functions.
class Point {
 public:
  Point(double x, double y) : x_(x), y_(y) {}
  Point(const Point& other) : x_(other.x()), y_(other.y()) {}

  [[graph::function]] double x() const { return x_; }
  [[graph::function]] double y() const { return y_; }
  [[graph::function]] Point turned() const {
    Point result(-y_, x_);
    return result;
  }

 private:
  double x_, y_;
};

// The compiler's copy constructor is deprecated here, and only twins use it.
struct Level {
  Level& operator=(const Level& other) {
    height = other.height;
    return *this;
  }
  double height = 0;
};

[[graph::function]] double raised(double by) {
  Level low, high;
  low.height = by;
  high = low;
  return high.height + 1;
}

[[graph::function]] double cleared(int byte, int row, std::vector<double>& values) {
  int table[6][7];
  std::memset(table, byte, sizeof table);
  std::memset(table[row], 0, 3 * sizeof(int));
  std::memset(values.data() + 1, 0, (values.size() - 2) * sizeof(double));
  return table[2][1] + table[5][6];
}

[[graph::function]] int shifted(int* values, int from, int to, int count) {
  int saved[4] = {};
  std::memcpy(saved, values + to, count * sizeof(int));
  std::memmove(values + to, values + from, count * sizeof(int));
  std::memmove(saved + 1, saved, 3 * sizeof(int));
  return saved[0] + 10 * saved[1] + 100 * saved[2] + 1000 * saved[3];
}

union Packed {
  struct {
    signed char a, b, c, d;
  } bytes;
  std::uint32_t word;
  std::int16_t low;
};

[[graph::function]] std::uint32_t swapped_halves(Packed& packed, int add) {
  packed.bytes.a = static_cast<signed char>(packed.bytes.a + add);
  packed.word = packed.word << 16U | packed.word >> 16U;
  Packed copy = packed;
  if (copy.low < 0) copy.low = 7;
  return copy.word + packed.bytes.d;
}

struct Colour {
  union {
    float x, red;
  };
  float green;
  char tag;
};

[[graph::function]] char brightest(const std::vector<Colour>& colours) {
  std::size_t best = 0;
  for (std::size_t i = 1; i < colours.size(); ++i) {
    if (colours[i].red + colours[i].green > colours[best].x + colours[best].green) best = i;
  }
  return colours[best].tag;
}

struct Samples {
  int counts[20];
  std::array<float, 3> weights;
};

// The arrays lie behind a pointer parameter.
[[graph::function]] float weighted(Samples* samples, int i) {
  ++samples->counts[i + 1];
  return static_cast<float>(samples->counts[i]) * samples->weights.data()[i % 3];
}

[[graph::function]] int entry(const std::array<int, 12>* table, int i) { return (*table)[i]; }

struct Hit {
  double distance = 0;
  std::shared_ptr<Colour> colour;
};

struct Wall {
  [[graph::function]] bool hit(double from, Hit& nearest) const {
    if (from > x) return false;
    nearest.distance = x - from;
    nearest.colour = colour;
    return true;
  }

  double x;
  std::shared_ptr<Colour> colour;
};

int main() {
  Hit nearest;
  std::vector<Colour> colours{{{0.5F}, 0.25F, 'a'}};
  for (int n = 0; n < 4; ++n) {
    const Point turned = Point(n, 2).turned();
    print(square(n), Span<double>{1, 2.0 + n}.middle(), turned.x(), turned.y());

    std::vector<double> reals(n + 3, 1.5);
    print(cleared(n - 1, n, reals));
    print(tensor(reals));

    std::vector<int> values{1, 2, 3, 4, 5, 6, 7, 8};
    print(shifted(values.data(), n, 3 - n, n + 1));
    print(tensor(values));

    Packed packed{};
    packed.word = 0x7ff3'21feU + 0x3000'0000U * n;
    print(swapped_halves(packed, n));
    print(packed.word);

    colours.push_back({{0.3F * static_cast<float>(n)}, 0.25F, static_cast<char>('b' + n)});
    print(brightest(colours));

    Samples samples{{n, 2 * n, 3 * n, 4 * n}, {1, 0.5F, static_cast<float>(n)}};
    const std::array<int, 12> table{n, -n};
    print(weighted(&samples, n), entry(&table, 1));
    print(samples.counts[n + 1]);

    const Wall wall{2.0 - n % 2 * 2, std::make_shared<Colour>(colours.back())};
    print(wall.hit(n, nearest));
    print(nearest.distance, nearest.colour->tag, wall.colour.use_count());
  }
  print(raised(2), raised(0.5));
}
