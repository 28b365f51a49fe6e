#include "backends/jit/kernels/small_matrices.h"

#include <limits>
#include <utility>
#include <vector>

#include "passes/patterns.h"

namespace graph::backends::jit {
namespace {

using ir::Op;
using ir::Value;
/// Each entry has that element of every matrix of the batch, as `[batch..., 1, 1]`.
using Rows = std::vector<std::vector<Value*>>;

class Speller {
 public:
  Speller(passes::Rewriter& rewriter, const Value* matrices)
      : rewriter_(rewriter), dtype_(matrices->type.dtype), entry_shape_(matrices->type.shape) {
    entry_shape_[rank() - 2] = entry_shape_[rank() - 1] = 1;
    fails_ = rewriter.constant(ir::Array::scalar(false));
  }

  Value* solve(Value* a, Value* b) {
    Rows rows = entries_of(a);
    const Rows sides = entries_of(b);
    const std::size_t n = rows.size();
    for (std::size_t i = 0; i < n; ++i) rows[i].insert(rows[i].end(), sides[i].begin(), sides[i].end());
    for (std::size_t k = 0; k < n; ++k) {
      for (std::size_t i = k + 1; i < n; ++i) keep_larger_above(rows[k], rows[i], k);
      fail_if(op(Op::equal, {rows[k][k], number(0)}));
      for (std::size_t i = k + 1; i < n; ++i) {
        Value* factor = op(Op::divide, {rows[i][k], rows[k][k]});
        for (std::size_t j = k + 1; j < rows[i].size(); ++j) rows[i][j] = less_product(rows[i][j], factor, rows[k][j]);
      }
    }
    Rows solution(n);
    for (std::size_t i = n; i-- > 0;) {
      for (std::size_t side = 0; side < sides[i].size(); ++side) {
        Value* rest = rows[i][n + side];
        for (std::size_t j = n; --j > i;) rest = less_product(rest, rows[i][j], solution[j][side]);
        solution[i].push_back(i + 1 == n ? op(Op::divide, {rest, rows[i][i]}) : by_reciprocal(rest, rows[i][i]));
      }
    }
    return joined(solution);
  }

  Value* cholesky(Value* a) {
    Rows rows = entries_of(a);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        Value* rest = rows[i][j];
        if (j > 0) rest = op(Op::subtract, {rest, dot(rows[i], rows[j], j)});
        if (j == i) fail_if(op(Op::less_equal, {rest, number(0)}));
        rows[i][j] = j == i ? op(Op::sqrt, {rest}) : op(Op::divide, {rest, rows[j][j]});
      }
      for (std::size_t j = i + 1; j < rows.size(); ++j) rows[i][j] = rewriter_.broadcast(number(0), entry_shape_);
    }
    return joined(rows);
  }

 private:
  std::size_t rank() const { return entry_shape_.size(); }
  Value* op(Op which, std::vector<Value*> operands) { return rewriter_.primitive(which, std::move(operands)); }
  Value* number(double value) { return rewriter_.constant(passes::number_of(dtype_, value)); }
  Value* less_product(Value* rest, Value* a, Value* b) { return op(Op::subtract, {rest, op(Op::multiply, {a, b})}); }
  void fail_if(Value* condition) { fails_ = op(Op::bit_or, {fails_, condition}); }

  /// The reciprocal is ready long before the dividend, but it overflows for a tiny pivot.
  Value* by_reciprocal(Value* dividend, Value* pivot) {
    Value* reciprocal = op(Op::divide, {number(1), pivot});
    Value* is_finite = op(Op::less, {op(Op::abs, {reciprocal}), number(std::numeric_limits<double>::infinity())});
    return op(Op::select, {is_finite, op(Op::multiply, {dividend, reciprocal}), op(Op::divide, {dividend, pivot})});
  }

  Value* dot(const std::vector<Value*>& a, const std::vector<Value*>& b, std::size_t count) {
    Value* sum = op(Op::multiply, {a[0], b[0]});
    for (std::size_t i = 1; i < count; ++i) sum = op(Op::add, {sum, op(Op::multiply, {a[i], b[i]})});
    return sum;
  }

  void keep_larger_above(std::vector<Value*>& above, std::vector<Value*>& below, std::size_t column) {
    Value* swaps = op(Op::less, {op(Op::abs, {above[column]}), op(Op::abs, {below[column]})});
    for (std::size_t j = column; j < above.size(); ++j) {
      Value* upper = op(Op::select, {swaps, below[j], above[j]});
      below[j] = op(Op::select, {swaps, above[j], below[j]});
      above[j] = upper;
    }
  }

  Rows entries_of(Value* matrices) {
    const auto start = [&](std::int64_t at) { return rewriter_.constant(ir::Array::scalar(at)); };
    const Shape& shape = matrices->type.shape;
    Rows rows(shape[rank() - 2]);
    for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
      for (std::int64_t j = 0; j < shape.back(); ++j) {
        std::vector<Value*> operands(rank() - 1, start(0));
        operands.front() = matrices;
        operands.insert(operands.end(), {start(i), start(j)});
        rows[i].push_back(rewriter_.primitive(Op::slice, std::move(operands), {.shape = entry_shape_}));
      }
    }
    return rows;
  }

  /// With NaN throughout a matrix that has failed.
  Value* joined(Rows rows) {
    Value* nan = number(std::numeric_limits<double>::quiet_NaN());
    const auto last = static_cast<int>(rank()) - 1;
    std::vector<Value*> parts;
    for (std::vector<Value*>& row : rows) {
      for (Value*& entry : row) entry = op(Op::select, {fails_, nan, entry});
      parts.push_back(rewriter_.primitive(Op::concat, row, {.axis = last}));
    }
    return rewriter_.primitive(Op::concat, parts, {.axis = last - 1});
  }

  passes::Rewriter& rewriter_;
  DType dtype_;
  Shape entry_shape_;
  Value* fails_ = nullptr;
};

}  // namespace

Value* spell_out_solve(Value* a, Value* b, passes::Rewriter& rewriter) { return Speller(rewriter, a).solve(a, b); }

Value* spell_out_cholesky(Value* a, passes::Rewriter& rewriter) { return Speller(rewriter, a).cholesky(a); }

}  // namespace graph::backends::jit
