// The row-major array of plain.cpp, and its little-endian, version 1.0 .npy files.
#pragma once

#include <cstddef>
#include <fstream>
#include <functional>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

template <class T>
struct Array {
  std::vector<long> shape;
  std::vector<T> data;

  explicit Array(std::vector<long> dims)
      : shape(std::move(dims)), data(std::accumulate(shape.begin(), shape.end(), 1L, std::multiplies<>())) {}

  long size() const { return static_cast<long>(data.size()); }
  T& operator()(auto... index) { return data[offset(index...)]; }
  const T& operator()(auto... index) const { return data[offset(index...)]; }

 private:
  long offset(auto... index) const {
    long at = 0;
    std::size_t axis = 0;
    ((at = at * shape[axis++] + index), ...);
    return at;
  }
};

// Numbers are arrays with no axes.
class ArrayFiles {
 public:
  template <class T>
  static T load(const std::string& path) {
    if constexpr (std::is_arithmetic_v<T>) {
      return read<T>(path).data.at(0);
    } else {
      return read<typename decltype(T::data)::value_type>(path);
    }
  }

  template <class T>
    requires std::is_arithmetic_v<T>
  static void save(const std::string& path, T number) {
    Array<T> array(std::vector<long>{});
    array.data[0] = number;
    save(path, array);
  }

  template <class T>
  static void save(const std::string& path, const Array<T>& array) {
    std::string header = prefix<T>();
    for (long dim : array.shape) header += std::to_string(dim) + ",";
    header += "), }";
    header.resize(117, ' ');  // The data starts at byte 128.
    std::ofstream file(path, std::ios::binary);
    file << std::string("\x93NUMPY\x01\x00\x76\x00", kPreamble) << header << '\n';
    if (!file.write(reinterpret_cast<const char*>(array.data.data()), array.size() * sizeof(T)).flush())
      throw std::runtime_error("cannot write " + path);
  }

 private:
  static constexpr int kPreamble = 10;

  template <class T>
  static std::string prefix() {
    return std::string("{'descr': '<") + (std::is_integral_v<T> ? "i" : "f") + std::to_string(sizeof(T)) +
           "', 'fortran_order': False, 'shape': (";
  }

  template <class T>
  static Array<T> read(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::string header;
    std::getline(file.seekg(kPreamble), header);
    if (!header.starts_with(prefix<T>())) throw std::runtime_error(path + " does not start " + prefix<T>());
    std::istringstream dims(header.substr(prefix<T>().size()));
    std::vector<long> shape;
    for (long dim = 0; dims >> dim; dims.ignore()) shape.push_back(dim);
    Array<T> array(shape);
    if (!file.read(reinterpret_cast<char*>(array.data.data()), array.size() * sizeof(T)))
      throw std::runtime_error(path + " is truncated");
    return array;
  }
};
