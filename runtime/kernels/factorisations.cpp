// One file and one matrix type, so that Eigen's products and reflections are compiled once.
#include "kernels/factorisations.h"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>
#include <Eigen/SVD>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/block_allocator.h"
#include "core/parallel_for.h"

namespace graph::kernels {
namespace {

using Eigen::Index;
using Matrix = Eigen::MatrixXd;
using View = Eigen::Map<Matrix>;
using Matrices = std::span<View>;

/// Divides elements by the power of two that brings the largest near 1, and returns its exponent.
int normalise(std::span<double> elements) {
  double largest = 0;
  for (const double element : elements) largest = std::max(largest, std::abs(element));
  int exponent = 0;
  if (std::isfinite(largest)) std::frexp(largest, &exponent);
  for (double& element : elements) element = std::ldexp(element, -exponent);
  return exponent;
}

/// Multiplies `basis` from the left by the Q of `parts`.
void reflect(const Eigen::HouseholderQR<Matrix>& parts, View& basis) { basis.applyOnTheLeft(parts.householderQ()); }

bool qr(Matrices in, Matrices out) {
  View &a = in[0], &q = out[0], &r = out[1];
  // Scaling a column changes only that column of R, and keeps its squares in range.
  std::vector<int> exponents;
  for (Index j = 0; j < a.cols(); ++j)
    exponents.push_back(normalise({a.col(j).data(), static_cast<std::size_t>(a.rows())}));
  const Eigen::HouseholderQR<Matrix> parts(a);
  reflect(parts, q.setIdentity());
  for (Index j = 0; j < r.cols(); ++j) {
    for (Index i = 0; i < r.rows(); ++i) r(i, j) = j < i ? 0 : std::ldexp(parts.matrixQR()(i, j), exponents[j]);
  }
  return true;
}

bool complement(Matrices in, Matrices out) {
  View& rest = out[0].setZero();
  for (Index j = 0; j < rest.cols(); ++j) rest(in[0].cols() + j, j) = 1;
  // A reflection turns a column against its first element. Turning it back gives the same reflection where that is 0.
  for (double& element : std::span(in[0].data(), static_cast<std::size_t>(in[0].size()))) element = -element;
  if (in[0].cols() > 0) reflect(Eigen::HouseholderQR<Matrix>(in[0]), rest);
  return true;
}

/// Factorises in place, and returns the row that each was exchanged with. `PartialPivLU` would allocate those.
detail::BlockVector<int> eliminate(View& a) {
  detail::BlockVector<int> pivots(static_cast<std::size_t>(a.rows()));
  int exchanges = 0;
  if (a.size() > 0) {
    Eigen::internal::partial_lu_impl<double, Eigen::ColMajor, int>::blocked_lu(a.rows(), a.cols(), a.data(), a.rows(),
                                                                               pivots.data(), exchanges);
  }
  return pivots;
}

bool lu(Matrices in, Matrices out) {
  std::ranges::copy(eliminate(out[0] = in[0]), out[1].data());
  return true;
}

/// The exponents are summed apart, so that only the whole product can leave the range.
bool det(Matrices in, Matrices out) {
  const detail::BlockVector<int> pivots = eliminate(in[0]);
  double mantissa = 1;
  int exponent = 0;
  for (Index i = 0; i < in[0].rows(); ++i) {
    double pivot = pivots[i] == i ? in[0](i, i) : -in[0](i, i);
    exponent += normalise({&pivot, 1});
    mantissa *= pivot;
    exponent += normalise({&mantissa, 1});
  }
  out[0](0) = mantissa == 0 ? 0 : std::ldexp(mantissa, exponent);
  return true;
}

template <Eigen::UpLoType kTriangle>
bool solve_triangular(Matrices in, Matrices out) {
  out[0] = in[1];
  // As in `Dense::solve`, a pivot's reciprocal may overflow.
  if (in[0].diagonal().cwiseInverse().allFinite()) {
    in[0].triangularView<kTriangle>().solveInPlace(out[0]);
  } else {
    for (const auto& column : out[0].colwise()) in[0].triangularView<kTriangle>().solveInPlace(column);
  }
  return true;
}

/// Whether the largest element of a column is negative. The first of those that are nearly as large counts, so that
/// rounding does not choose between equals.
bool points_down(const Matrix& vectors, Index j) {
  const std::span column(vectors.col(j).data(), static_cast<std::size_t>(vectors.rows()));
  const double largest = std::abs(std::ranges::max(column, {}, [](double x) { return std::abs(x); }));
  const auto leader = std::ranges::find_if(column, [&](double x) { return std::abs(x) >= 0.99 * largest; });
  return leader != column.end() && *leader < 0;
}

/// Unlike a negation, it leaves no -0.
void turn(Matrix& vectors, Index j) {
  for (double& element : vectors.col(j)) element = 0 - element;
}

bool eigh(Matrices in, Matrices out) {
  View& a = in[0];
  for (Index j = 0; j < a.cols(); ++j) std::fill_n(a.col(j).data(), j, 0.0);
  if (!a.allFinite()) return false;
  const Eigen::SelfAdjointEigenSolver<Matrix> parts(
      a, out.size() > 1 ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  if (parts.info() != Eigen::Success) return false;
  std::ranges::copy(parts.eigenvalues(), out[0].data());
  if (out.size() == 1) return true;
  Matrix vectors = parts.eigenvectors();
  for (Index j = 0; j < a.cols(); ++j) {
    if (points_down(vectors, j)) turn(vectors, j);
  }
  out[1] = vectors;
  return true;
}

/// Eigen's divide and conquer is far quicker than Jacobi's method, but in version 3.4.0 it is wrong for some matrices
/// with equal singular values. So its result is checked, which needs the vectors. Another order of the columns mostly
/// helps.
class Svd {
 public:
  bool compute(Matrix a, bool with_vectors) {
    if (!a.allFinite()) return false;
    const int exponent = normalise({a.data(), static_cast<std::size_t>(a.size())});
    bool is_done = false;
    for (Index tries = 0; tries < kTries && !is_done && a.cols() >= kFewestToDivide; ++tries)
      is_done = attempt(a, tries * a.cols() / kTries, true, kFewestToDivide) && fits(a);
    if (!is_done && !attempt(a, 0, with_vectors, std::numeric_limits<int>::max())) return false;
    for (double& value : values) value = std::ldexp(value, exponent);
    return true;
  }

  Matrix u, v;
  Eigen::VectorXd values;

 private:
  static constexpr int kFewestToDivide = 16, kTries = 8;

  bool attempt(Matrix a, Index first_column, bool with_vectors, int fewest_to_divide) {
    std::rotate(a.data(), a.col(first_column).data(), a.data() + a.size());
    Eigen::BDCSVD<Matrix> parts;
    parts.setSwitchSize(fewest_to_divide);
    if (parts.compute(a, with_vectors ? Eigen::ComputeThinU | Eigen::ComputeThinV : 0).info() != Eigen::Success)
      return false;
    values = parts.singularValues();
    if (!with_vectors) return true;
    u = parts.matrixU();
    v = parts.matrixV();
    for (Index j = 0; j < v.cols(); ++j) {
      double* const end = v.col(j).data() + v.rows();
      std::rotate(end - v.rows(), end - first_column, end);
    }
    return true;
  }

  /// Tries the factors on one vector without structure, which costs little beside them.
  bool fits(const Matrix& a) const {
    const double tolerance = 8 * static_cast<double>(a.rows() + a.cols()) * std::numeric_limits<double>::epsilon();
    Eigen::VectorXd probe(values.size());
    for (Index i = 0; i < probe.size(); ++i) probe[i] = 2 + std::sin(static_cast<double>(i * i));
    const Eigen::VectorXd left = u * probe, right = v * probe, scaled = probe.cwiseProduct(values);
    const auto are_close = [&](const Eigen::VectorXd& x, const Eigen::VectorXd& y, double scale) {
      return (x - y).norm() <= tolerance * scale * probe.norm();
    };
    return are_close(u.transpose() * left, probe, 1) && are_close(v.transpose() * right, probe, 1) &&
           (a.rows() >= a.cols() ? are_close(a * right, u * scaled, values[0])
                                 : are_close(a.transpose() * left, v * scaled, values[0]));
  }
};

bool svd(Matrices in, Matrices out) {
  Svd parts;
  if (!parts.compute(in[0], out.size() > 1)) return false;
  std::ranges::copy(parts.values, out[out.size() / 2].data());
  if (out.size() == 1) return true;
  for (Index j = 0; j < parts.u.cols(); ++j) {
    if (!points_down(parts.u, j)) continue;
    turn(parts.u, j);
    turn(parts.v, j);
  }
  out[0] = parts.u;
  out[2] = parts.v.transpose();
  return true;
}

bool pinv(Matrices in, Matrices out) {
  Svd parts;
  if (!parts.compute(in[0], true)) return false;
  const double least = std::max(in[1](0) * parts.values[0], 0.0);
  for (Index j = 0; j < parts.values.size(); ++j) {
    for (double& element : parts.v.col(j)) element = parts.values[j] > least ? element / parts.values[j] : 0;
  }
  const Matrix right = parts.u.transpose();
  out[0].noalias() = parts.v * right;
  return true;
}

/// Room for what one matrix of the batch has of each array. A vector is a column.
struct Room {
  Room(std::span<const ir::Array> arrays, std::size_t batch_rank) {
    for (const ir::Array& each : arrays) {
      const Shape& shape = each.shape();
      const Index rows = shape.size() > batch_rank ? shape[batch_rank] : 1;
      const Index columns = shape.size() > batch_rank + 1 ? shape.back() : 1;
      matrices.emplace_back(memory.emplace_back(f64, Shape{rows, columns}).as_mutable<double>(), rows, columns);
    }
  }

  detail::BlockVector<ir::Array> memory;
  detail::BlockVector<View> matrices;
};

template <class T>
void load(const T* from, View& to) {
  for (Index i = 0; i < to.rows(); ++i) {
    for (Index j = 0; j < to.cols(); ++j) to(i, j) = *from++;
  }
}

template <class T>
void store(const View& from, void* all, std::int64_t index) {
  T* to = static_cast<T*>(all) + index * from.size();
  for (Index i = 0; i < from.rows(); ++i) {
    for (Index j = 0; j < from.cols(); ++j) *to++ = static_cast<T>(from(i, j));
  }
}

/// In the order of `Factorisation`.
constexpr std::array kRoutines{
    qr, complement, lu, det, solve_triangular<Eigen::Lower>, solve_triangular<Eigen::Upper>, eigh, svd, pinv};

}  // namespace

std::vector<ir::Array> factorise(Factorisation which, std::span<const ir::Array> operands,
                                 std::span<const ir::Type> results) {
  std::vector<ir::Array> arrays;
  for (const ir::Type& type : results) arrays.emplace_back(type.dtype, type.shape);
  factorise_into(which, operands, arrays);
  return arrays;
}

ir::Array factorise(Factorisation which, std::span<const ir::Array> operands, const ir::Type& result) {
  ir::Array array(result.dtype, result.shape);
  factorise_into(which, operands, {&array, 1});
  return array;
}

void factorise_into(Factorisation which, std::span<const ir::Array> operands, std::span<ir::Array> results) {
  if (std::ranges::all_of(results, [](const ir::Array& each) { return each.size() == 0; })) return;
  detail::BlockVector<void*> targets;
  for (ir::Array& each : results) targets.push_back(each.mutable_data());

  const Shape& shape = operands[0].shape();
  const std::size_t batch_rank = shape.size() - 2;
  constexpr std::int64_t kElementsPerPiece = 256;
  const std::int64_t grain = kElementsPerPiece / (shape[batch_rank] * shape.back() + 1) + 1;
  parallel::parallel_for(detail::dimensions(shape, 0, batch_rank).elements(), grain, [&](Index begin, Index end) {
    Room for_operands(operands, batch_rank), for_results(results, batch_rank);
    const Matrices in = for_operands.matrices, out = for_results.matrices;
    for (Index index = begin; index < end; ++index) {
      for (std::size_t i = 0; i < in.size(); ++i) {
        const Index first = index * in[i].size();
        operands[i].dtype() == f32 ? load(operands[i].as<float>() + first, in[i])
                                   : load(operands[i].as<double>() + first, in[i]);
      }
      const bool succeeded = kRoutines[static_cast<std::size_t>(which)](in, out);
      for (std::size_t i = 0; i < out.size(); ++i) {
        if (!succeeded) out[i].setConstant(std::numeric_limits<double>::quiet_NaN());
        const DType dtype = results[i].dtype();
        (dtype == f32 ? store<float> : dtype == f64 ? store<double> : store<std::int64_t>)(out[i], targets[i], index);
      }
    }
  });
}

}  // namespace graph::kernels
