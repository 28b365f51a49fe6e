#!/usr/bin/env python3
"""Writes numpy_values.txt and npy/, which the op tests compare against. Needs NumPy 2 and SciPy."""

import itertools
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import special

from case_text import (
    ALL,
    DTYPES,
    FLOATS,
    INF,
    INTEGERS,
    LONGEST_IN_FULL,
    NAN,
    Function,
    Rule,
    Shape,
    Tensor,
    arithmetic,
    case,
    column,
    compute,
    counting,
    edges,
    explicit,
    floating,
    made,
    pattern,
    same,
)

HERE = Path(__file__).parent


def divide(a: Any, b: Any) -> Any:
    return a / b if a.dtype.kind == "f" else (a - np.fmod(a, b)) // b


def power(a: Any, b: Any) -> Any:
    if a.dtype.kind == "f":
        return np.power(a, b)
    return np.where((b < 0) & (a != 1) & (a + 1 != 0), np.zeros_like(a), np.power(a, np.where(b < 0, b % 2, b)))


def on_floats(function: Function) -> Function:
    return lambda x: function(x) if x.dtype.kind == "f" else x


def round_away(x: Any) -> Any:
    return np.where(np.abs(x - np.trunc(x)) >= 0.5, np.trunc(x) + np.sign(x), np.trunc(x))


UNARY: dict[str, tuple[Function, Rule]] = {
    "operator+": (np.positive, arithmetic),
    "operator-": (np.negative, arithmetic),
    "operator~": (np.invert, same),
    "abs": (np.abs, same),
    "sign": (lambda x: x if x.dtype == bool else np.sign(x), same),
    "floor": (on_floats(np.floor), same),
    "ceil": (on_floats(np.ceil), same),
    "round": (on_floats(round_away), same),
    "square": (np.square, arithmetic),
    "relu": (lambda x: np.maximum(x, np.zeros_like(x)), same),
    "isnan": (np.isnan, same),
    "isfinite": (np.isfinite, same),
    "rsqrt": (lambda x: 1 / np.sqrt(x), floating),
    "erf": (special.erf, floating),
    "sigmoid": (special.expit, floating),
} | {name: (getattr(np, name), floating) for name in ["sqrt", "exp", "log", "log1p", "sin", "cos", "tanh"]}

BINARY: dict[str, tuple[Function, Rule]] = {
    "operator+": (np.add, arithmetic),
    "operator-": (np.subtract, arithmetic),
    "operator*": (np.multiply, arithmetic),
    "operator/": (divide, arithmetic),
    "operator%": (np.fmod, arithmetic),
    "pow": (power, arithmetic),
    "maximum": (np.maximum, same),
    "minimum": (np.minimum, same),
}
BITWISE: dict[str, tuple[Function, Rule]] = {
    "operator&": (np.bitwise_and, same),
    "operator|": (np.bitwise_or, same),
    "operator^": (np.bitwise_xor, same),
    "operator<<": (np.left_shift, arithmetic),
    "operator>>": (np.right_shift, arithmetic),
}
COMPARISONS: dict[str, tuple[Function, Rule]] = {
    "operator==": (np.equal, same),
    "operator!=": (np.not_equal, same),
    "operator<": (np.less, same),
    "operator<=": (np.less_equal, same),
    "operator>": (np.greater, same),
    "operator>=": (np.greater_equal, same),
}
BROADCASTS: list[tuple[Shape, Shape]] = [
    ([], []),
    ([2, 3], [3]),
    ([5, 1, 3], [7, 1]),
    ([], [67]),
    ([9, 33], [9, 1]),
    ([0, 3], [3]),
    ([1031], [1031]),
]
HARD_FLOATS = [NAN, INF, -INF, 0, 1, -1, 0.5, -0.5, 2.5, 0.49999997, 1e-5, -1e-20, 9, -80, 80, 1e3, -1e3, 8388609, 1e30]


def unary_cases() -> Iterator[str]:
    for op, (function, rule) in UNARY.items():
        dtypes = ALL[:6] if op == "operator~" else ALL
        operands = [pattern(dtype, [5]) for dtype in dtypes]
        operands += [edges(dtype) for dtype in ["i32", "u64"] if rule is not floating]
        operands += [explicit(dtype, HARD_FLOATS) for dtype in FLOATS if dtype in dtypes]
        operands += [pattern(dtype, [3, 67], 100) for dtype in dtypes[-2:]]
        operands += [pattern(dtypes[-2], [0, 2]), explicit("i32", 3, weak=True)]
        for x in operands:
            yield case(op, [x], compute(function, rule, [x], "boolean" if op.startswith("is") else None))


def binary_cases() -> Iterator[str]:
    for op, (function, rule) in (BINARY | BITWISE | COMPARISONS).items():
        dtypes = ALL[:6] if op in BITWISE else ALL
        pairs = [(column(edges(d)), edges(d) if d != "boolean" else pattern(d, [2], 100)) for d in dtypes]
        if rule is same:
            pairs[0] = (column(edges("boolean")), edges("boolean"))
        for dtype, (left, right) in zip(itertools.cycle(dtypes[:0:-1]), BROADCASTS):
            pairs.append((pattern(dtype, left, 101 if op == "pow" else 2), pattern(dtype, right, 100)))
        pairs.append((pattern("i32", [37]), pattern(dtypes[-2], [37], 100)))
        pairs.append((pattern("u8", [3]), explicit("i64", 3, weak=True)))
        pairs.append((explicit(dtypes[-1], 2, weak=True), pattern("i32", [3], 100)))
        for a, b in pairs:
            if op == "pow" and a.array.size > LONGEST_IN_FULL:
                b = explicit(b.dtype, 3)
            result = compute(function, rule, [a, b], "boolean" if op in COMPARISONS else None)
            result.weak = a.weak and b.weak if op in COMPARISONS else result.weak
            yield case(op, [a, b], result)
    for op, (function, _) in COMPARISONS.items():
        for dtype, weak_dtype, value in [("u8", "i32", 263), ("u64", "i32", -1), ("i32", "u64", 2**64 - 1)]:
            x, number = edges(dtype), explicit(weak_dtype, value, weak=True)
            yield case(op, [x, number], made(function(x.array.astype(object), value), "boolean"))
    for a_dtype, b_dtype in itertools.combinations(ALL, 2):
        a, b = pattern(a_dtype, [3]), pattern(b_dtype, [3], 2)
        yield case("operator-", [a, b], compute(np.subtract, arithmetic, [a, b]))


def ternary_cases() -> Iterator[str]:
    for dtype in ALL:
        mask, x, y = pattern("boolean", [7, 1]), pattern(dtype, [19]), pattern(dtype, [], 2)
        yield case("where", [mask, x, y], made(np.where(mask.array, x.array, y.array), dtype))
        low, high = explicit("u8", 2, weak=True), pattern(dtype, [2, 1], 100)
        yield case("clip", [x, low, high], compute(np.clip, same, [x, low, high]))
    one, tenth = explicit("i32", 1, weak=True), explicit("f64", 0.1, weak=True)
    for mask in [edges("f32"), pattern("boolean", [0]), pattern("boolean", [1031])]:
        yield case("where", [mask, one, tenth], made(np.where(mask.array, 1, 0.1), "f64", weak=True))
    yield case("clip", [edges("f32"), tenth, one], compute(np.clip, same, [edges("f32"), tenth, one]))


def saturate(x: Any, dtype: str) -> Any:
    if x.dtype.kind != "f" or dtype not in INTEGERS:
        return x
    limits = np.iinfo(DTYPES[dtype])
    values = [0 if v != v else int(max(limits.min, min(limits.max, v))) for v in x.tolist()]
    return np.array(values, DTYPES[dtype])


def making_cases() -> Iterator[str]:
    for source, target in itertools.product(ALL, ALL):
        x = (
            explicit(source, [NAN, INF, -INF, 0, -0.9, 2.9, -2.9, 300, 3e9, 1e19])
            if source in FLOATS
            else edges(source)
        )
        yield case("astype", [x, target], made(saturate(x.array, target), target))
    for dtype, shape in zip(ALL, [[3], [2, 0], [], [67], [2, 3, 2], [1], [9, 33], [5]], strict=True):
        x, value = pattern(dtype, shape), explicit("f64", 2.5, weak=True)
        yield case("zeros", [dtype, *shape], made(np.zeros(shape), dtype))
        yield case("ones", [dtype, *shape], made(np.ones(shape), dtype))
        yield case("full", [value, dtype, *shape], made(np.full(shape, 2.5), dtype))
        yield case("full", [pattern(dtype, []), *shape], made(np.full(shape, pattern(dtype, []).array), dtype))
        yield case("zeros_like", [x], made(np.zeros(shape), dtype))
        yield case("ones_like", [x], made(np.ones(shape), dtype))
        yield case("tensor", [x, x], made([x.array, x.array], dtype))
    for dtype, n in zip(ALL, [2, 9, 0, 1, 67, 3, 19, 5], strict=True):
        yield case("arange", [n, dtype], made(np.arange(n), dtype))
        yield case("eye", [n, dtype], made(np.eye(n), dtype))
    for dtype, n in [("f32", 0), ("f32", 1), ("f32", 67), ("f64", 2), ("f64", 12), ("i32", 5)]:
        ends = [explicit("i32", -2, weak=True), explicit("f64", 7.3)]
        yield case("linspace", [*ends, n, dtype], made(np.linspace(-2, 7.3, n, dtype=DTYPES[dtype]), dtype))


def norm(x: Any, axis: int | None = None, keepdims: bool = False) -> Any:
    return np.sqrt(np.sum(np.square(x.astype(np.longdouble)), axis, keepdims=keepdims))


REDUCTIONS: dict[str, tuple[Function, Rule, str | None]] = {
    "sum": (np.sum, counting, None),
    "prod": (np.prod, counting, None),
    "mean": (np.mean, floating, None),
    "max": (np.max, same, None),
    "min": (np.min, same, None),
    "any": (np.any, same, "boolean"),
    "all": (np.all, same, "boolean"),
    "norm": (norm, floating, None),
    "logsumexp": (special.logsumexp, floating, None),
    "argmax": (np.argmax, same, "i64"),
    "argmin": (np.argmin, same, "i64"),
}
ALONG_AXIS: dict[str, tuple[Function, Rule, str | None]] = {
    "softmax": (special.softmax, floating, None),
    "log_softmax": (special.log_softmax, floating, None),
    "cumsum": (np.cumsum, counting, None),
    "flip": (np.flip, same, None),
    "sort": (np.sort, same, None),
    "argsort": (lambda x, axis: np.argsort(x, axis, kind="stable"), same, "i64"),
}
HARD_ROWS = [[1, NAN, 3, NAN], [INF, 1, 2, INF], [-INF, 0, -0.0, -1], [-INF] * 4, [INF, -INF, 0, 0], [1e3, 999, 1e3, 2]]
AXES: list[tuple[Shape, int]] = [
    ([3, 67], 1),
    ([67, 3], 0),
    ([19, 37], 0),
    ([37, 2], -1),
    ([4, 5, 19], 1),
    ([2, 1, 2], -2),
    ([0, 3], 1),
    ([2, 1031], 1),
]


def bind(function: Function, **keywords: Any) -> Function:
    return lambda *arrays: function(*arrays, **keywords)


def axis_operands(op: str) -> Iterator[tuple[Tensor, int]]:
    for dtype in ALL:
        yield pattern(dtype, [2, 5]), -1
    for dtype in FLOATS:
        yield explicit(dtype, HARD_ROWS), 1
    yield explicit("f32", np.tile(np.transpose(HARD_ROWS), (5, 1))), 0
    yield explicit("f32", [1] * 33 + [NAN] + [-1] * 3), 0
    for dtype, (shape, axis) in zip(itertools.cycle(["f32", "i32", "f64"]), AXES):
        overflows = op == "prod" and shape[axis] > 30
        yield pattern("i32" if overflows else dtype, shape, 100 if op == "prod" else 1), axis
    if not op.endswith(("max", "min")):
        yield pattern("f32", [2, 0]), 1


def reduction_cases() -> Iterator[str]:
    for op, (function, rule, gives) in REDUCTIONS.items():
        for index, (x, axis) in enumerate(axis_operands(op)):
            keepdims = index % 3 == 0
            yield case(op, [x, axis, keepdims], compute(bind(function, axis=axis, keepdims=keepdims), rule, [x], gives))
        wholes = [pattern("f64", []), pattern("i32", [2, 3]), pattern("u8", [33, 31]), explicit("f64", 2, weak=True)]
        wholes += [pattern("f32", [3_000_001], 100), pattern("boolean", [1031])] if op != "prod" else []
        for x in wholes:
            yield case(op, [x], compute(function, rule, [x], gives))
    for x in [explicit("f32", [3e30, 4e30]), explicit("f32", [3e-30, 4e-30]), explicit("f64", [3e200, 4e200])]:
        yield case("norm", [x], compute(norm, floating, [x]))
    yield case("norm", [explicit("f64", [3e-200, 4e-200])], made(5e-200, "f64"))
    tenths = explicit("f32", 0.1)
    yield case("sum_of_copies", [tenths, 4_000_000], made(4_000_000 * float(tenths.array), "f32"))


def along_axis_cases() -> Iterator[str]:
    for op, (function, rule, gives) in ALONG_AXIS.items():
        for x, axis in axis_operands(op):
            yield case(op, [x, axis], compute(bind(function, axis=axis), rule, [x], gives))
    for x, axis in axis_operands("top_k"):
        k = min(3, x.array.shape[axis])
        values = x.array.astype("f8")
        order = np.lexsort((-np.nan_to_num(values, posinf=INF, neginf=-INF), ~np.isnan(values)), axis)
        order = order.take(range(k), axis)
        yield case("top_k", [x, k, axis], made(np.take_along_axis(x.array, order, axis), x.dtype), made(order, "i64"))


def moved(op: str, arguments: Sequence[Any], function: Function) -> str:
    """A case whose result holds elements of its first argument. The function gets the arguments with plain arrays."""
    values = function(*(x.array if isinstance(x, Tensor) else x for x in arguments))
    return case(op, arguments, made(values, arguments[0].dtype))


def samples() -> Iterator[Tensor]:
    """Tensors of three axes, the second of which has at least three positions."""
    shapes = [[2, 3, 2], [2, 5, 19], [1, 3, 1], [0, 4, 2], [3, 3, 3], [2, 4, 1], [9, 33, 7], [3, 67, 2]]
    yield from (pattern(dtype, shape) for dtype, shape in zip(ALL, shapes, strict=True))
    yield explicit("f32", [[[NAN, 1], [INF, 2], [3, -INF]]])


def shape_cases() -> Iterator[str]:
    for x in samples():
        a, b, c = x.array.shape
        yield moved("reshape", [x, -1, b], lambda x, *shape: x.reshape(shape))
        yield moved("transpose", [x], np.transpose)
        yield moved("transpose", [x, 1, -1, 0], lambda x, *axes: x.transpose(axes))
        yield moved("expand_dims", [x, -2], np.expand_dims)
        yield moved("squeeze", [pattern(x.dtype, [a, 1, c]), 1], np.squeeze)
        yield moved("broadcast_to", [pattern(x.dtype, [b, 1]), a, b, c], lambda x, *shape: np.broadcast_to(x, shape))
        yield moved("pad", [x, 1 + b % 2], np.pad)
        for begin, end in [(1, -1), (-2, 99), (2, 1)]:
            yield moved("slice", [x, 1, begin, end], lambda x, _, begin, end: x[:, begin:end])
        parts = [x, pattern("u8", [a, 2, c], 2), pattern(x.dtype, [a, 0, c])]
        yield case("concat", [*parts, 1], compute(lambda *arrays: np.concatenate(arrays, 1), same, parts))
        parts = [x, pattern(x.dtype, x.array.shape, 2)]
        for axis in [0, -1]:
            yield case("stack", [*parts, axis], made(np.stack([part.array for part in parts], axis), x.dtype))


def assigned(x: Any, where: Any, values: Any) -> Any:
    x = x.copy()
    x[where] = values
    return x


def added_at(x: Any, indices: Any, updates: Any) -> Any:
    x = x.astype(np.result_type(x, "i4") if x.dtype == bool else x.dtype)
    np.add.at(x.swapaxes(0, 1), indices, updates[:, :, None])
    return x


def index_cases() -> Iterator[str]:
    indices = [explicit("i32", -1), explicit("u8", [2, 0, 2]), explicit("i64", [[0, -3], [1, 1]]), explicit("u64", [])]
    for x in samples():
        a, _, c = x.array.shape
        start, row = explicit("i64", -3), pattern(x.dtype, [c], 2)
        yield moved("narrow", [x, 1, start, 2], lambda x, *_: x[:, -3:-1])
        yield moved("write_window", [x, start, row, 1, 2], lambda x, _, v, *__: assigned(x, np.s_[:, -3:-1], v))
        for i in indices:
            yield moved("take", [x, i, 1], lambda x, i, axis: np.take(x, i.astype("i8"), axis))
            yield moved("write", [x, i, row, 1], lambda x, i, v, _: assigned(x, np.s_[:, i.astype("i8")], v))
        updates = pattern(x.dtype, [2, 2, c], 3)
        total = made(added_at(x.array, indices[2].array, updates.array), arithmetic(x.dtype, False))
        yield case("scatter_add", [x, indices[2], updates, 1], total)
        for shape in [[1, 2, 1], [min(a, 1), 1, c]] if a < 2 else [[a, 2, 1]]:
            along = made(pattern("i32", shape).array % 6 - 3, "i32")
            yield moved("take_along_axis", [x, along, 1], np.take_along_axis)
    for i, (depth, dtype) in itertools.product(indices, [(3, "f32"), (37, "boolean"), (4, "i64")]):
        yield case("one_hot", [i, depth, dtype], made(np.eye(depth)[i.array.astype("i8")], dtype))


PRODUCTS: list[tuple[Shape, Shape]] = [
    ([5], [5]),
    ([1031], [1031]),
    ([3], [3, 2]),
    ([2, 3], [3]),
    ([67], [67, 37]),
    ([37, 67], [67]),
    ([19, 7], [7, 33]),
    ([70, 131], [131, 97]),
    ([2, 3, 4], [4, 2]),
    ([4], [2, 4, 3]),
    ([2, 1, 2, 3], [3, 3, 2]),
    ([3, 9, 17], [3, 17, 19]),
    ([2, 0], [0, 3]),
    ([0, 2], [2, 3]),
]


def product_cases() -> Iterator[str]:
    pairs = [(pattern(d, [2, 3]), pattern(d, [3, 2], 2)) for d in ALL]
    pairs += [(column(edges(d)), Tensor(edges(d).array[None], d)) for d in ["i32", "f32"]]
    pairs += [(pattern(d, a), pattern("f32" if d == "f64" else d, b, 2)) for a, b in PRODUCTS for d in [*FLOATS, "i32"]]
    for a, b in pairs:
        yield case("matmul", [a, b], compute(np.matmul, arithmetic, [a, b]))
    for left, right in [*PRODUCTS[:4], *PRODUCTS[8:11], ([], [3]), ([0], [0])]:
        a, b = pattern("f32", left), pattern("i32", right, 2)
        yield case("dot", [a, b], compute(np.dot, arithmetic, [a, b]))
        yield case("outer", [a, pattern("u8", [2, 2])], compute(np.outer, arithmetic, [a, pattern("u8", [2, 2])]))


def matrix_cases() -> Iterator[str]:
    for x, offset in zip(samples(), itertools.cycle([0, 1, -2])):
        yield moved("tril", [x, offset], np.tril)
        yield moved("triu", [x, offset], np.triu)
        yield moved("diag", [pattern(x.dtype, x.array.shape[:2])], np.diag)
        yield moved("diag", [pattern(x.dtype, x.array.shape[:1])], np.diag)
    yield moved("diag", [edges("f32")], np.diag)
    systems = [([1, 1], [1]), ([3, 3], [3]), ([3, 3], [3, 2]), ([2, 2, 2], [2]), ([2, 2], [3, 2, 1]), ([9, 9], [9, 5])]
    for dtype, (left, right) in itertools.product([*FLOATS, "i32"], [*systems, ([0, 0], [0])]):
        noise = pattern("i32", left).array
        dominant = made(noise + noise.swapaxes(-1, -2) + 400 * np.eye(left[-1]), dtype)
        yield case("cholesky", [dominant], compute(np.linalg.cholesky, floating, [dominant]))
        a, b = Tensor(dominant.array[..., ::-1, :], dtype), pattern(dtype, right, 2)
        yield case("solve", [a, b], compute(np.linalg.solve, floating, [a, b]))
    for matrix, side in [([[2, 1], [1, NAN]], [1, 2]), ([[2, 1], [1, 2]], [NAN, 2])]:
        a, b = explicit("f64", matrix), explicit("f64", side)
        yield case("solve", [a, b], compute(np.linalg.solve, floating, [a, b]))


def write_npy_files(folder: Path) -> None:
    """Unless its name says otherwise, each holds 0, 1, ..., 23 in the shape (2, 3, 4)."""
    counts = np.arange(24).reshape(2, 3, 4)
    arrays = {name: counts.astype("<" + code) for name, code in DTYPES.items()} | {
        "big_endian": counts.astype(">f8"),
        "fortran": np.asfortranarray(counts.astype("<f4")),
        "fortran_big_endian": np.asfortranarray(counts.astype(">i4")),
        "scalar": np.array(2.5),
        "empty": np.zeros((0, 3), "<f4"),
        "longdouble": np.ones(1, np.longdouble),
        "structured": np.zeros(1, [("age", "<i4")]),
    }
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)
    for version in [2, 3]:
        with (folder / f"version_{version}.npy").open("wb") as file:
            np.lib.format.write_array(file, counts.astype("<i4"), version=(version, 0))


def main() -> None:
    families = [unary_cases, binary_cases, ternary_cases, making_cases, reduction_cases, along_axis_cases]
    families += [shape_cases, index_cases, product_cases, matrix_cases]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        lines = [line for family in families for line in family()]
    (HERE / "numpy_values.txt").write_text("".join(f"{line}\n" for line in dict.fromkeys(lines)))
    write_npy_files(HERE / "npy")


if __name__ == "__main__":
    main()
