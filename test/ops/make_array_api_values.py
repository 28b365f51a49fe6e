#!/usr/bin/env python3
"""Writes array_api_values.txt, in the format of case_text.py, and array_api_calls.def. Needs NumPy 2.1 and SciPy.

A call is a C++ expression of the tensors `a`, `b` and `c`. Without its spaces, it is the name of its cases.
"""

import functools
import random
import warnings
from collections.abc import Sequence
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
    NAN,
    Function,
    Rule,
    Tensor,
    arithmetic,
    case,
    column,
    counting,
    edges,
    explicit,
    floating,
    made,
    pattern,
    promote,
    same,
)

HERE = Path(__file__).parent
HARD = [NAN, INF, -INF, 0, -0.0, 1, -1, 0.5, -0.5, 2.5, -2.5, 0.9999999, 1e-5, -1e-20, 9, -80, 80, 8388609, 1e30]
calls: list[str] = []
cases: list[str] = []


def add(
    call: str, function: Function, operands: Sequence[Sequence[Tensor]], rule: Rule = same, values: int = 1
) -> None:
    """The rule gives the dtype from the first `values` operands. A result of booleans or of `np.intp` keeps its own."""
    calls.append(call)
    for given in operands:
        dtype = rule(*promote(given[:values])) if values else rule("", False)
        arrays = [x.array.astype("f8" if dtype in FLOATS else DTYPES[dtype]) for x in given[:values]]
        found = function(*arrays, *(x.array for x in given[values:]))
        results = [np.asarray(x) for x in (found if isinstance(found, tuple | list) else [found])]
        own = {"b": "boolean"} | ({"i": "i64"} if getattr(function, "gives_positions", False) else {})
        kinds = [
            dtype if i < getattr(function, "first_position", 0) else own.get(x.dtype.kind, dtype)
            for i, x in enumerate(results)
        ]
        cases.append(case(call.replace(" ", ""), given, *map(made, results, kinds)))


def positions(function: Function, first: int = 0) -> Function:
    """Marks a function whose results, from that one on, are `i64`."""

    def marked(*arrays: Any) -> Any:
        return function(*arrays)

    marked.__dict__.update(gives_positions=True, first_position=first)
    return marked


def each(*tensors: Tensor) -> list[list[Tensor]]:
    return [[x] for x in tensors]


def of_shape(*shapes: Sequence[int]) -> list[list[Tensor]]:
    return [[pattern(dtype, shape)] for shape in shapes for dtype in ["i32", "f64"]]


def lgamma(x: Any) -> Any:
    """SciPy's loses digits near the zero at 1, so there it is the Taylor series."""
    series = np.euler_gamma * (1 - x) + sum(special.zeta(k) * (1 - x) ** k / k for k in range(2, 6))
    return np.where(np.isinf(x), INF, np.where(np.abs(x - 1) < 1e-3, series, special.gammaln(x)))


def elementwise() -> None:
    hard = [explicit(dtype, HARD) for dtype in FLOATS]
    fractions = explicit("f64", [-0.9999999999999999, -0.8, -0.51, -0.3, 1e-300, 0.1, 0.5, 0.7, 0.99, 1 - 1e-10])
    ones = each(
        *(pattern(dtype, [5]) for dtype in ALL), *hard, fractions, pattern("f32", [0, 2]), pattern("f32", [3, 67], 100)
    )
    names = "tan asin acos atan sinh cosh asinh acosh atanh expm1 log2 log10 reciprocal"
    floats = {name: getattr(np, name) for name in names.split()} | {"erfc": special.erfc, "erfinv": special.erfinv}
    for name, function in (floats | {"lgamma": lgamma}).items():
        add(f"{name}(a)", function, ones, floating)
    add("trunc(a)", lambda x: np.trunc(x) if x.dtype.kind == "f" else x, ones)
    for name in ["isinf", "signbit", "logical_not"]:
        add(f"{name}(a)", getattr(np, name), ones)

    numbers = [[column(edges(dtype)), edges(dtype)] for dtype in ALL[1:]]
    numbers += [
        [pattern("f32", [5, 1, 3]), pattern("f64", [7, 1], 100)],
        [pattern("i32", [9]), pattern("f32", [], 100)],
    ]
    numbers += [
        [pattern("i64", [0, 3]), pattern("i32", [3], 100)],
        [explicit("f64", [1, -1, 6, -6]), explicit("f64", [[0.1], [-3]])],
    ]
    for name in ["atan2", "hypot", "copysign", "logaddexp"]:
        add(f"{name}(a, b)", getattr(np, name), numbers, floating, 2)
    add(
        "nextafter(a, b) == c",
        lambda a, b, c: np.ones(c.shape, bool),
        [
            [x, y, Tensor(np.nextafter(x.array, y.array), x.dtype)]
            for x, y in [(column(explicit(dtype, HARD[1:])), explicit(dtype, [INF, 0, -1])) for dtype in FLOATS]
        ],
    )
    for name in ["mod", "floor_divide"]:
        add(f"{name}(a, b)", getattr(np, name), numbers, arithmetic, 2)
    add("signbit(mod(a, b))", lambda a, b: np.signbit(np.mod(a, b)), numbers[-1:], same, 2)
    for name in ["logical_and", "logical_or", "logical_xor"]:
        add(f"{name}(a, b)", getattr(np, name), [*numbers[-6:], [column(edges("boolean")), edges("boolean")]], same, 2)
    add("clip(a, none, b)", np.minimum, numbers[-6:], same, 2)
    add("clip(a, b)", np.maximum, numbers[-6:], same, 2)


def statistics() -> None:
    cubes = each(*(pattern(dtype, [2, 3, 4]) for dtype in ["boolean", "u8", "i64", "f32", "f64"]))
    with_nan = each(explicit("f64", [[[1, NAN], [INF, 2]], [[0, 3], [4, 5]]]))
    empty = each(pattern("f32", [2, 0, 3]))
    rules = {"sum": counting, "prod": counting, "mean": floating, "max": same, "min": same, "any": same, "all": same}
    for name, rule in rules.items():
        for text, axes, keep in [
            ("{0, 2}", (0, 2), False),
            ("{-1, 1}, true", (1, 2), True),
            ("none, true", None, True),
        ]:
            operands = cubes + with_nan + (empty if name not in ("max", "min") else [])
            add(
                f"{name}(a, {text})",
                functools.partial(getattr(np, name), axis=axes, keepdims=keep),
                operands,
                rule,
            )
    add("sum(a, {})", lambda x: x, cubes, counting)
    add("norm(a, {0, 2})", lambda x: np.sqrt(np.sum(x * x, (0, 2))), cubes, floating)
    add("logsumexp(a, {0, 1})", lambda x: special.logsumexp(x, (0, 1)), cubes, floating)
    add("argmax(a, none, true)", positions(lambda x: np.argmax(x, keepdims=True)), cubes)
    add("argmin(a, none)", positions(np.argmin), cubes)
    everything = cubes + with_nan + empty
    add("count_nonzero(a)", positions(np.count_nonzero), everything)
    add("count_nonzero(a, {0, 2}, true)", positions(lambda x: np.count_nonzero(x, (0, 2), keepdims=True)), everything)
    far = each(explicit("f32", [[[1e6, 1e6 + 1, 1e6 + 2]]]))
    for name, function in [("var", np.var), ("stddev", np.std)]:
        add(f"{name}(a)", function, everything + far, floating)
        add(f"{name}(a, 1, true, 1)", lambda x, f=function: f(x, 1, keepdims=True, ddof=1), everything + far, floating)
        add(f"{name}(a, {{0, 2}}, false, 0.5)", lambda x, f=function: f(x, (0, 2), ddof=0.5), everything, floating)
    add(
        "cumprod(a)",
        lambda x: np.cumprod(x, -1),
        everything + each(explicit("f64", [1e-200, 1e200, 1e200, 0, INF])),
        counting,
    )
    add(
        "cumprod(a, 1, f64, true)",
        lambda x: np.cumulative_prod(x, axis=1, include_initial=True),
        everything,
        lambda *_: "f64",
    )
    add("cumsum(a, 0, none, true)", lambda x: np.cumulative_sum(x, axis=0, include_initial=True), everything, counting)
    add("cumsum(a, none)", np.cumsum, everything, counting)
    add("diff(a)", np.diff, cubes[:1] + cubes[2:] + with_nan + empty)
    add("diff(a, 1, 2)", lambda x: np.diff(x, 2, 1), cubes[2:] + empty)
    add("diff(a, 0, 5)", lambda x: np.diff(x, 5, 0), cubes[2:])
    add(
        "diff(a, 0, 1, 7, b)",
        lambda x, y: np.diff(x, 1, 0, 7, y),
        [[pattern("f32", [3, 2]), pattern("f32", [2, 2], 2)]],
        same,
        2,
    )


def making() -> None:
    bounds = [[0, 5, 1], [5, 0, -2], [3, 3, 1], [3, 1, 1], [-7, 8, 5]]
    add("arange(a, b, c)", np.arange, [[explicit("i64", x) for x in three] for three in bounds], same, 3)
    steps: list[list[float]] = [[0, 1, 0.1], [2, -1, -0.7], [1, 0, 1]]
    add(
        "arange(a, b, c, f64)",
        np.arange,
        [[explicit("f64", x) for x in three] for three in steps],
        same,
        3,
    )
    add("arange(2, 7)", lambda: np.arange(2, 7), [[]], lambda *_: "i32", 0)
    add("arange(0, 1, 0.25)", lambda: np.arange(0, 1, 0.25), [[]], lambda *_: "f32", 0)
    add("linspace(0, 2, 5, f64, false)", lambda: np.linspace(0, 2, 5, endpoint=False), [[]], lambda *_: "f64", 0)
    add("eye(2, 4, 1)", lambda: np.eye(2, 4, 1), [[]], lambda *_: "f32", 0)
    add("eye(3, none, -1, i32)", lambda: np.eye(3, k=-1), [[]], lambda *_: "i32", 0)
    shapes = of_shape([2, 3], [0])
    add("full_like(a, 2.5)", lambda x: np.full_like(x, 2.5), shapes)
    add("zeros_like(a, u8)", np.zeros_like, shapes, lambda *_: "u8")
    add("ones_like(a, f32)", np.ones_like, shapes, lambda *_: "f32")
    vectors = [[pattern("f32", [n], n) for n in sizes] for sizes in [[2, 3, 4], [1, 0, 2]]]
    add("meshgrid(a, b)", lambda a, b, _: np.meshgrid(a, b), vectors, same, 3)
    add("meshgrid({a, b, c})", np.meshgrid, vectors, same, 3)
    add('meshgrid(a, b, c, "ij")', lambda *x: np.meshgrid(*x, indexing="ij"), vectors, same, 3)
    add("broadcast_arrays(a, b, c)", np.broadcast_arrays, [[pattern("i32", s) for s in [[2, 1], [3], []]]], same, 3)


def arranging() -> None:
    cubes = of_shape([2, 3, 4], [2, 0, 4]) + each(pattern("boolean", [2, 3, 4]))
    table: dict[str, Function] = {
        "moveaxis(a, 0, -1)": lambda x: np.moveaxis(x, 0, -1),
        "moveaxis(a, {0, 1}, {-1, 0})": lambda x: np.moveaxis(x, (0, 1), (-1, 0)),
        "swapaxes(a, 0, -1)": lambda x: np.swapaxes(x, 0, -1),
        "expand_dims(a, {-1, 1})": lambda x: np.expand_dims(x, (-1, 1)),
        "squeeze(expand_dims(a, {0, 2}), {2, 0})": lambda x: x,
        "flip(a, {0, 2})": lambda x: np.flip(x, (0, 2)),
        "flip(a, none)": np.flip,
        "concat({a, a[0]}, none)": lambda x: np.concatenate([x, x[0]], None),
        "split(a, 2, -1)": lambda x: np.split(x, 2, -1),
        "split(a, {1, 3, 9}, 2)": lambda x: np.split(x, [1, 3, 9], 2),
        "pad(a, {{1, 0}, {0, 2}, {1, 1}})": lambda x: np.pad(x, [(1, 0), (0, 2), (1, 1)]),
        "pad(a, {{0, 1}}, 7)": lambda x: np.pad(x, (0, 1), constant_values=7),
        "roll(a, 5)": lambda x: np.roll(x, 5),
        "roll(a, -7, {1, 2})": lambda x: np.roll(x, -7, (1, 2)),
        "roll(a, {1, -1}, {0, 2})": lambda x: np.roll(x, (1, -1), (0, 2)),
        "repeat(a, 2)": lambda x: np.repeat(x, 2),
        "repeat(a, 3, 1)": lambda x: np.repeat(x, 3, 1),
        "tile(a, {2, 1, 1, 3})": lambda x: np.tile(x, (2, 1, 1, 3)),
        "tile(a, {0, 2})": lambda x: np.tile(x, (0, 2)),
        "unstack(reshape(a, {2, -1}))": lambda x: list(x.reshape(2, -1)),
    }
    for call, function in table.items():
        add(call, function, cubes)
    x = pattern("f64", [3, 4])
    add("roll(a, b, 1)", lambda a, b: np.roll(a, b, 1), [[x, explicit("i32", n)] for n in [0, 1, -1, 4, -9]])
    add(
        "repeat(a, b, 0)",
        lambda a, b: np.repeat(a, b, 0),
        [[x, explicit("i32", n)] for n in [[2, 0, 1], [0, 0, 0], 2, 0, [3]]],
    )

    def put(a: Any, b: Any, c: Any, axis: int) -> Any:
        np.put_along_axis(a, b, c, axis)
        return a

    add(
        "put_along_axis(a, b, c, 1)",
        lambda a, b, c: put(a, b, c, 1),
        [[x, explicit("i32", [[0, -1], [2, 2], [1, 3]]), pattern("f64", s, 3)] for s in [[3, 2], [], [2]]],
    )
    add(
        "put_along_axis(a, b, c, 0)",
        lambda a, b, c: put(a, b, c, 0),
        [[x, explicit("i64", [[1]]), pattern("f64", [4], 3)]],
    )


def searching() -> None:
    ties = [
        explicit("f32", [[2, NAN, -1], [2, NAN, INF]]),
        explicit("u8", [[3, 0, 3], [255, 0, 0]]),
        pattern("boolean", [2, 5]),
    ]
    some = each(*ties, pattern("i64", [4, 20]), pattern("f64", [0, 3]))

    def descending(x: Any) -> Any:
        return x.shape[-1] - 1 - np.flip(np.argsort(np.flip(x, -1), stable=True), -1)

    add("argsort(a, -1, true)", positions(descending), some)
    add("sort(a, 0, true)", lambda x: np.flip(np.sort(x, 0), 0), some)
    add("nonzero(a)", positions(np.nonzero), some + of_shape([7], [2, 2, 3]))

    def unique_all(x: Any) -> Any:
        values, first, inverse, counts = np.unique(x, True, True, True, equal_nan=False)
        return values, first, inverse.reshape(x.shape), counts

    add("unique_values(a)", lambda x: unique_all(x)[0], some)
    add("unique_counts(a)", positions(lambda x: unique_all(x)[::3], 1), some)
    add("unique_inverse(a)", positions(lambda x: unique_all(x)[::2], 1), some)
    add("unique_all(a)", positions(unique_all, 1), some + each(explicit("i32", 4)))
    lines = [explicit("f64", x) for x in [[-INF, -2.5, 1, 1, 1, 3, INF, NAN], [], [1], list(range(-8, 9))]]
    pairs = [[line, column(edges("f64"))] for line in lines] + [[explicit("u8", [1, 7, 7]), edges("i32")]]
    add("searchsorted(a, b)", positions(np.searchsorted), pairs, same, 2)
    add('searchsorted(a, b, "right")', positions(lambda a, b: np.searchsorted(a, b, "right")), pairs, same, 2)
    add(
        'searchsorted(a, b, "left", argsort(a))',
        positions(lambda a, b: np.searchsorted(np.sort(a), b)),
        [[pattern("i32", [9]), pattern("i32", [5], 2)]],
        same,
        2,
    )
    add("isin(b, a)", lambda a, b: np.isin(b, a), pairs, same, 2)
    add("isin(a, b, true)", lambda a, b: np.isin(a, b, invert=True), pairs, same, 2)
    add(
        "bincount(a, 45)",
        positions(lambda x: np.bincount(x.astype("i8"), minlength=45)),
        each(*(pattern(d, [30], 100) for d in INTEGERS), pattern("i32", [0])),
    )
    places = explicit("f64", [[NAN, -INF, INF, -3, 0], [0.25, 1, 1.5, 2, 4]])
    knots = [([0, 1, 2, 4], [1, -1, 5, 2]), ([0, 1, 1, 4], [0, 1, 3, 4]), ([0, 1, 2], [INF, INF, 1])]
    add("interp(a, b, c)", np.interp, [[places, explicit("f64", x), explicit("f64", y)] for x, y in knots], floating, 3)
    add(
        "interp(a, b[0], c[0])",
        lambda a, b, c: np.interp(a, b[0], c[0]),
        [[pattern("i32", [4]), explicit("f32", [[1]]), explicit("f32", [[6]])]],
        floating,
        3,
    )


def random_index(rng: random.Random, shape: Sequence[int]) -> tuple[list[str], list[str]]:
    """As C++ and as Python. `b` is a vector of two indices, and `c` a column of them."""
    cpp, python = [], []
    axes = list(shape[: rng.randint(0, len(shape))])
    for i in range(len(axes) + 1):
        if rng.random() < 0.15:
            cpp.append("new_axis")
            python.append("None")
        if i == len(axes):
            break
        kind = rng.choice(["slice", "slice", "slice", "number", "b", "c"])
        if kind == "slice":
            bounds = [rng.choice([None, rng.randint(-7, 7)]) for _ in "12"] + [rng.choice([1, 1, 2, 3, -1, -2])]
            cpp.append(f"Slice({', '.join(str(x).lower() for x in bounds)})")
            python.append(f"slice{tuple(bounds)}")
        else:
            cpp.append(str(rng.randint(-3, 2)) if kind == "number" else kind)
            python.append(cpp[-1])
    if rng.random() < 0.4:
        at = rng.randint(0, len(cpp))
        cpp.insert(at, "ellipsis")
        python.insert(at, "...")
    return cpp, python


def add_indexing(cpp: str, python: str, operands: Sequence[Sequence[Tensor]]) -> None:
    def read_and_written(a: Any, b: Any, c: Any) -> Any:
        index = eval(f"np.s_[{python}]", {"np": np, "a": a, "b": b, "c": c})
        counted, filled = a.copy(), a.copy()
        counted[index] += np.arange(a[index].size).reshape(a[index].shape).astype(a.dtype)
        filled[index] = 7
        return a[index], counted, filled

    add(f"read_and_written(a, [&](auto& x) {{ return x{cpp}; }})", read_and_written, operands)


def indexing() -> None:
    rng, shape = random.Random(1), [4, 3, 5, 6]
    operands = [[pattern("f32", shape), explicit("i32", [2, -3]), explicit("i64", [[1], [0], [-1]])]]
    seen: set[tuple[str, ...]] = set()
    while len(seen) < 120:
        ours, numpys = random_index(rng, shape)
        if tuple(ours) not in seen:
            seen.add(tuple(ours))
            add_indexing(f"({', '.join(ours)})", ", ".join(numpys) + "," if numpys else "()", operands)
    masks = [
        [pattern(dtype, [3, 4, 2]), pattern("boolean", [3, 4]), explicit("boolean", row)]
        for dtype, row in [("i32", [1, 0, 1, 1]), ("f64", [0, 0, 0, 0])]
    ]
    for cpp, python in [
        ("[a > 0]", "a > 0"),
        ("[b]", "b"),
        ("(b, 1)", "b, 1"),
        ("(Slice(), c)", ":, c"),
        (".at(1, c)", ":, c"),
        ("(Slice(none, none, -2), c, new_axis)", "::-2, c, None"),
        ("(1, c, ellipsis)", "1, c, ..."),
        ("(ellipsis, a[0] > 0)", "..., a[0] > 0"),
        ("[any(c)]", "np.any(c)"),
    ]:
        add_indexing(cpp, python, masks)
    for cpp, python in [
        ("(Slice(b, c))", "b:c"),
        ("(Slice(c, b, -2), b)", "c:b:-2, b"),
        ("(b, Slice(none, c, 3))", "b, :c:3"),
    ]:
        bounds = [(1, 4), (-1, -9), (3, 2), (-4, 99), (0, -1)]
        add_indexing(cpp, python, [[pattern("f64", [6, 7]), explicit("i32", b), explicit("i64", c)] for b, c in bounds])


def main() -> None:
    warnings.simplefilter("ignore")
    for family in [elementwise, statistics, making, arranging, searching, indexing]:
        family()
    (HERE / "array_api_values.txt").write_text("".join(f"{line}\n" for line in cases))
    lines = ["// Written by make_array_api_values.py.", *(f"CALL({call})" for call in calls)]
    (HERE / "array_api_calls.def").write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    main()
