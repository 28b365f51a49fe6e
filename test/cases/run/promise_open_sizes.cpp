// Leaving a size open neither fails a call nor changes a result, also where that size meets fixed ones.
#include <graph/graph.hpp>
#include <string>
using namespace graph;

constexpr int kUses = 44;

/// `x` has an open number of rows, and `table` is fixed. Both have two columns.
Tensor use(int which, Tensor table, Tensor x) {
  const int n = static_cast<int>(x.shape(0));
  switch (which) {
    case 0:
      return narrow(table, 0, 0, x.shape(0)) * x;
    case 1:
      return narrow(table, 0, 2, n);
    case 2:
      return narrow(table, 0, -3, n);
    case 3:
      return narrow(table, 0, astype(sum(table[0]), i32), n);
    case 4:
      return narrow(table, 1, 0, n);
    case 5:
      return narrow(table, 0, n, n);
    case 6:
      return narrow(table, 0, 1, n / 2);
    case 7:
      return narrow(x, 0, n / 2, n / 2) - narrow(x, 0, 0, n / 2);
    case 8:
      return narrow(x, 0, -2, 2) + narrow(x, 0, 0, 1);
    case 9:
      return narrow(x, 0, n, 0);
    case 10:
      return slice(table, 0, 0, n);
    case 11:
      return slice(table, 0, n, 2 * n) * 2;
    case 12:
      return concat({slice(table, 0, n, -1), slice(table, 0, -n, 5)}) + 1;
    case 13:
      return slice(x, 0, 1, 3) + 1;
    case 14:
      return slice(x, 0, -2, n + 4) * slice(table, 0, 0, 1);
    case 15:
      return slice(table, 1, 1, n) + 1;
    case 16:
      return sum(narrow(reshape(table, {-1}), 0, 1, n)) + max(slice(table, 0, 0, n));
    case 17:
      return reshape(table, {n, -1}) * 2;
    case 18:
      return reshape(x, {6, 2}) + table;
    case 19:
      return reshape(x, {2, n}) + reshape(x, {-1})[-1];
    case 20:
      return broadcast_to(table, {n, 2}) + 1;
    case 21:
      return broadcast_to(x, {6, 2}) * table;
    case 22:
      return broadcast_to(table[1], {n, n, 2}) * x;
    case 23:
      return table * x;
    case 24:
      return where(x > 2, table, x);
    case 25:
      return take(table, arange(n)) + x;
    case 26:
      return take(x, tensor({0, -1, 2})) + table[n];
    case 27:
      return take_along_axis(table, zeros({n, 1}, i32), 0) + take_along_axis(x, zeros({1, 2}, i32), 0);
    case 28:
      return scatter_add(table, arange(n), x);
    case 29:
      return scatter_add(x, tensor({0, 1}), table[0]);
    case 30:
      return concat({table, x, zeros({n / 2, 2})}) * 2;
    case 31:
      return stack({table, x}) + concat({table, x}, 1)[0][3];
    case 32:
      return matmul(transpose(table), x);
    case 33:
      return matmul(transpose(narrow(table, 0, 0, n)), x) + matmul(x, table[0])[0];
    case 34:
      return matmul(expand_dims(x, 1), expand_dims(table, 2));
    case 35:
      return cumsum(flip(narrow(table, 0, 0, n), 0), 0) + pad(x, 1)[1][1];
    case 36:
      return top_k(x, 2, 0).first + sort(narrow(table, 0, 0, n), 0)[0];
    case 37:
      return tril(outer(x, x)) + sum(diag(x)) + mean(full({n + 1}, table[0][1]));
    case 38:
      return one_hot(arange(n) / (n - 1), 2) * x;
    case 39:
      table.at(0, 1, 2) = x;
      return table;
    case 40:
      table[arange(n)] = x;
      return table;
    case 41:
      x.at(0, 0, 2) += table[1];
      x[-1] = table[2];
      return x;
    case 42:
      x.at(1, 0) = table.at(1, 1);
      return x;
    default:
      return squeeze(narrow(table, 0, 1, n), 0) + softmax(x, 0);
  }
}

[[graph::function]] Tensor opened(int which, const Tensor& table, const Tensor& x) {
  open_size(x);
  const Tensor result = use(which, table, x);
  const auto loss = [&](const Tensor& a, const Tensor& b) { return sum(square(use(which, a, b))); };
  const auto [value, by_table, by_x] = value_and_grad(loss, table, x);
  print(result, value, by_table, by_x);
  return result;
}

[[graph::function]] Tensor embed(const Tensor& table, const Tensor& x) {
  return sum(narrow(table, 0, 0, x.shape(0)) * x);
}

int main() {
  for (const int n : {2, 3, 5, 6, 16}) print(embed(ones({16, 4}), ones({n, 4})));
  const Tensor table = reshape(arange(12, f64), {6, 2});
  for (int which = 0; which < kUses; ++which) {
    for (const int n : {3, 0, 1, 2, 6, 7}) {
      try {
        print(which, n, opened(which, table, reshape(arange(2 * n, f64) + 1, {n, 2})).shape());
      } catch (const Error& error) {
        const std::string text = error.what();
        const std::size_t place = text.find(".cpp:"), start = place == text.npos ? 0 : text.find(": ", place) + 2;
        print(which, n, text.substr(start, text.find('\n') - start));
      }
    }
  }
}
