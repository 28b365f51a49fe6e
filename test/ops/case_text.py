"""Tensors, their result types and their spelling in numpy_values.txt.

A line of numpy_values.txt is `OP ARGUMENT... -> RESULT...`. An argument is an integer, a dtype or a tensor:

    f32[2,2]=1,2,3,4   these elements
    f32[1000]@3        the elements of `pattern` with seed 3, which are positive for seeds from 100 up
    f32[1000]#1,2,...  (results only) the weighted sums of `digest`

A leading `~` makes a tensor weak. NumPy supplies the values; the dtypes follow docs/api.md.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

DTYPES = {"boolean": "?", "u8": "u1", "i32": "i4", "u32": "u4", "i64": "i8", "u64": "u8", "f32": "f4", "f64": "f8"}
ALL = list(DTYPES)
INTEGERS, FLOATS = ALL[1:6], ALL[6:]
NAN, INF = float("nan"), float("inf")
LONGEST_IN_FULL = 40

Shape = Sequence[int]
Function = Callable[..., Any]


@dataclass
class Tensor:
    array: Any
    dtype: str
    weak: bool = False
    seed: int | None = None


def explicit(dtype: str, values: Any, weak: bool = False) -> Tensor:
    return Tensor(np.array(values, DTYPES[dtype]), dtype, weak)


def pattern(dtype: str, shape: Shape, seed: int = 1) -> Tensor:
    i = np.arange(int(np.prod(shape)))
    k = ((i * i % 1009) * 7 + i * 13 + seed * 29) % 41
    if dtype == "boolean":
        k = (k % 3 == 0) | (seed >= 100)
    elif seed >= 100:
        k = k + 1
    elif dtype[0] != "u":
        k = k - 20
    return Tensor((k / 4 if dtype in FLOATS else k).astype(DTYPES[dtype]).reshape(shape), dtype, seed=seed)


def digest(array: Any) -> Any:
    i = np.arange(array.size)
    return np.bincount(i % 5, array.ravel().astype("f8") * (1 + i % 7))


def edges(dtype: str) -> Tensor:
    if dtype in FLOATS:
        return explicit(dtype, [NAN, INF, -INF, 0, 1, -2.5])
    if dtype == "boolean":
        return explicit(dtype, [False, True])
    limits = np.iinfo(DTYPES[dtype])
    return explicit(dtype, [limits.max, 1, 7] + ([limits.min, -1] if limits.min else [limits.max // 2 + 1]))


def column(x: Tensor) -> Tensor:
    return Tensor(x.array[:, None], x.dtype)


def number_text(value: Any) -> str:
    if isinstance(value, np.floating):
        return str(value).removesuffix(".0")
    return str(int(value))


def spell(x: Tensor | int | str, is_result: bool = False) -> str:
    if not isinstance(x, Tensor):
        return str(int(x)) if isinstance(x, int) else x
    head = f"{'~' * x.weak}{x.dtype}[{','.join(map(str, x.array.shape))}]"
    if x.seed is not None:
        return f"{head}@{x.seed}"
    summable = np.isfinite(x.array).all() and np.abs(x.array.astype("f8")).max(initial=0) < 1e9
    if is_result and x.array.size > LONGEST_IN_FULL and summable:
        return f"{head}#{','.join(map(number_text, digest(x.array)))}"
    return f"{head}={','.join(map(number_text, x.array.ravel()))}"


def case(op: str, arguments: Sequence[Tensor | int | str], *results: Tensor) -> str:
    return " ".join([op, *map(spell, arguments), "->", *(spell(x, is_result=True) for x in results)])


# Result types. A rule maps the operands' promoted dtype and weakness to the dtype that the op computes in.

Rule = Callable[[str, bool], str]


def kind(dtype: str) -> int:
    return (dtype != "boolean") + (dtype in FLOATS)


def promote(operands: Sequence[Tensor]) -> tuple[str, bool]:
    best = max(operands, key=lambda x: (kind(x.dtype), not x.weak, ALL.index(x.dtype)))
    return best.dtype, best.weak


def same(dtype: str, _: bool) -> str:
    return dtype


def arithmetic(dtype: str, _: bool) -> str:
    return "i32" if dtype == "boolean" else dtype


def counting(dtype: str, _: bool) -> str:
    return "i64" if dtype == "boolean" else dtype


def floating(dtype: str, weak: bool) -> str:
    if dtype in FLOATS:
        return dtype
    return "f64" if weak or dtype.endswith("64") else "f32"


def made(values: Any, dtype: str, weak: bool = False) -> Tensor:
    return Tensor(np.asarray(values).astype(DTYPES[dtype]), dtype, weak)


def compute(function: Function, rule: Rule, operands: Sequence[Tensor], gives: str | None = None) -> Tensor:
    """Floats are computed in double precision and rounded once."""
    dtype, weak = promote(operands)
    dtype = rule(dtype, weak)
    arrays = [x.array.astype(DTYPES[dtype]) for x in operands]
    values = function(*(x.astype("f8") if dtype in FLOATS else x for x in arrays))
    return made(values, gives or dtype, weak and gives != "i64")
