"""Eigen's matrices, with small whole coefficients so that no sum rounds. Each use comes down to one number."""

import cxx_types as cxx
import expressions
from arithmetic import expression
from scope import Scope
from tree import Node, text

MATRICES = ["ByColumns", "ByRows", "AnySize", "AnySizeByRows"]
COLUMNS = ["Column", "AnyColumn"]
STARTS = ["{}::Zero(3, 3)", "{}::Identity(3, 3)", "{}::Constant(3, 3, value)"]
STEPS = ["m(row, column) += value;", "m(column, 1) = v[row] - m(0, row);", "v(row) = value;", "v = m * v;"]
STEPS += ["m += v * v.transpose();", "m = m.transpose().eval();", "v << value, 1, v(0);", "m *= 2;", "other = m;"]
STEPS += ["m = other - m;", "v.setConstant(m.trace());", "v -= other * v;", "m.setIdentity();", "v = -v.cwiseAbs();"]
CONTROLS = ["{}", "{}", "if (value > 1) {}", "if (m(row, 0) > v[column]) {}"]
ENDS = ["m.sum()", "v.dot(m * Column(1, 2, 3))", "m(row, column) + other(column, row) + v.size()"]


def _below(scope: Scope, limit: int) -> Node:
    return text(f"(static_cast<unsigned>($) % {limit})", expressions.integer(scope, 0))


def number(scope: Scope) -> Node:
    matrix, other, column = scope.pick(MATRICES), scope.pick(MATRICES), scope.pick(COLUMNS)
    body = [f"{matrix} m = {scope.pick(STARTS).format(matrix)};", f"{column} v = {column}::Ones(3);"]
    body += [f"{other} other = {scope.pick(STARTS).format(matrix)};"]
    body += [scope.pick(CONTROLS).format(scope.pick(STEPS)) for _ in range(scope.random.randint(1, 3))]
    if scope.chance(0.4):
        body += ["for (int trip = 0; trip <= row; ++trip) m(trip, column) += v[trip];"]
    body += [f"return static_cast<int>(std::fmod({scope.pick(ENDS)}, 100.0));"]
    template = f"[](int row, int column, double value) {{ {' '.join(body)} }}($, $, $)"
    return expression(cxx.INT, 100, template, _below(scope, 3), _below(scope, 3), _below(scope, 4))
