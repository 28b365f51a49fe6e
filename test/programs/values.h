// How generated programs draw their arguments and show their results.

namespace driver {

inline std::uint64_t state = 0;

/// A multiple of a quarter, from -3 to 7.
inline double small() {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return static_cast<double>((state >> 33U) % 41) / 4 - 3;
}

template <class T, class Visit>
void for_each_leaf(T& object, const Visit& visit) {
  using Plain = std::remove_const_t<T>;
  const auto each = [&](auto&... members) { (for_each_leaf(members, visit), ...); };
  if constexpr (std::is_scalar_v<T> || std::is_same_v<Plain, Tensor> || std::is_same_v<Plain, TensorList>) {
    visit(object);
  } else if constexpr (std::is_same_v<Plain, Record>) {
    each(object.count, object.value);
  } else if constexpr (std::is_same_v<Plain, Meter>) {
    each(object.count);
  } else if constexpr (std::is_same_v<Plain, Dual>) {
    each(object.value);
  } else if constexpr (std::is_same_v<Plain, Nest>) {
    each(object.inner, object.weight, object.tag);
  } else if constexpr (requires { object.begin(); }) {
    for (auto& element : object) each(element);
  } else {
    std::apply(each, object);
  }
}

struct Redraw {
  void operator()(bool& flag) const { flag = small() > 2; }
  void operator()(float& number) const { number = static_cast<float>(small()); }
  void operator()(double& number) const { number = small(); }
  void operator()(Rank& rank) const { rank = static_cast<Rank>(static_cast<int>(small()) & 3); }
  template <class Integer>
  void operator()(Integer& number) const {
    number = static_cast<Integer>(static_cast<int>(small()));
  }
  void operator()(Tensor& tensor) const {
    std::vector<int> elements(tensor.size());
    std::ranges::for_each(elements, *this);
    const Tensor whole = astype(graph::tensor(elements, tensor.shape()), tensor.dtype());
    tensor = tensor.dtype() == graph::f32 || tensor.dtype() == graph::f64 ? whole / 7 : whole;
  }
  void operator()(TensorList& list) const {
    if (list.empty()) return;
    Tensor next = list.front();
    list.clear();
    for (int left = static_cast<int>(small()); left > 0; left -= 2) {
      (*this)(next);
      list.push_back(next);
    }
  }
};

struct Show {
  void operator()(const Tensor& tensor) const { std::cout << ' ' << tensor.dtype() << ' ' << tensor; }
  void operator()(const TensorList& list) const {
    std::cout << " list of " << list.size();
    for (const Tensor& tensor : list) (*this)(tensor);
  }
  void operator()(Rank rank) const { (*this)(static_cast<int>(rank)); }
  template <class Number>
    requires std::is_arithmetic_v<Number>
  void operator()(Number number) const {
    std::cout << ' ' << +number;
  }
};

/// An object of the same structure and shapes, with other values.
template <class T>
T drawn(T object) {
  for_each_leaf(object, Redraw{});
  return object;
}

template <class T>
void show(const char* name, const T& object) {
  const auto usual = std::cout.precision(17);
  std::cout << name;
  for_each_leaf(object, Show{});
  std::cout << '\n';
  std::cout.precision(usual);
}

}  // namespace driver
