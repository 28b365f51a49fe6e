#!/usr/bin/env python3
"""Writes numpy_values.txt, in the format of ../ops/case_text.py. Needs NumPy 2.3, SciPy and PyTorch."""

import itertools
import sys
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import scipy.special
import torch
from torch.nn import functional

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "ops"))
from case_text import INF, NAN, Function, Tensor, explicit, floating, made, pattern, promote, spell  # noqa: E402

Cases = Iterator[str]
la = np.linalg


def case(op: str, function: Function, *arguments: Tensor | int, gives: Sequence[str] = ()) -> str:
    """Computes in double precision. The results are floats, unless `gives` has their dtypes."""
    dtype = floating(*promote([x for x in arguments if isinstance(x, Tensor)]))
    found = function(*(x.array.astype("f8") if isinstance(x, Tensor) else x for x in arguments))
    results = found if isinstance(found, tuple) else (found,)
    typed = [made(x, kind) for x, kind in zip(results, gives or [dtype] * len(results), strict=True)]
    return " ".join([op, *map(spell, arguments), "->", *map(spell, typed)])


def signs(vectors: Any) -> Any:
    """For each column, the sign of the first element that is nearly its largest."""
    if vectors.size == 0:
        return 1
    leaders = (abs(vectors) >= 0.99 * abs(vectors).max(-2, keepdims=True)).argmax(-2, keepdims=True)
    return np.sign(np.take_along_axis(vectors, leaders, -2))


def eigh(a: Any) -> Any:
    values, vectors = la.eigh(a)
    return values, vectors * signs(vectors)


def svd(a: Any) -> Any:
    u, s, vh = la.svd(a, full_matrices=False)
    return u * signs(u), s, (vh.mT * signs(u)).mT


def lu_factor(a: Any) -> Any:
    packed, pivots = torch.linalg.lu_factor(torch.from_numpy(a))
    return packed.numpy(), pivots.numpy() - 1


def pinv(a: Any, rtol: Any = 1e-6) -> Any:
    return la.pinv(a, rtol=rtol)


def lstsq(a: Any, b: Any) -> Any:
    return la.lstsq(a, b, rcond=1e-6)[0] if a.ndim == 2 and b.ndim <= 2 else pinv(a) @ b


def triangular(a: Any, b: Any, lower: int) -> Any:
    return la.solve(np.tril(a) if lower else np.triu(a), b)


def cholesky_solve(factor: Any, b: Any) -> Any:
    lower, columns = np.tril(factor), b if b.ndim > 1 else b[:, None]
    x = la.solve(lower.mT, la.solve(lower, columns))
    return x if b.ndim > 1 else x[..., 0]


def dense(dtype: str, shape: Sequence[int], seed: int = 1) -> Tensor:
    """Without equal pivots, and far from singular."""
    values = np.random.default_rng(seed).uniform(-1, 1, shape) + 2 * np.eye(shape[-2], shape[-1])[::-1]
    return made(np.round(values * (2 if dtype in ("f32", "f64") else 9), 2), dtype)


def factorisations() -> Cases:
    squares = [dense("f64", (3, 3)), dense("f32", (2, 1, 3, 3)), dense("i32", (4, 4)), dense("f64", (1, 1))]
    squares += [dense("f64", (0, 2, 2)), dense("f32", (2, 0, 0))]
    oblongs = [dense("f64", (2, 4, 2)), dense("f32", (2, 5)), dense("i64", (3, 1)), dense("f64", (3, 0))]
    singular = [explicit("f64", [[1, 2, 3], [2, 4, 6], [1, 0, 1]]), explicit("f32", [[0, 0], [0, 0]])]
    for a in squares:
        dtype = floating(a.dtype, False)
        yield case("eigh", eigh, a)
        yield case("eigvalsh", la.eigvalsh, a)
        yield case("inv", la.inv, a)
        yield case("lu_factor", lu_factor, a, gives=[dtype, "i64"])
    for a in squares + singular + [explicit("f64", [[NAN, 1], [2, 3]]), explicit("f64", [[INF, 0], [0, -2]])]:
        yield case("det", la.det, a)
        if not np.isnan(a.array).any():
            yield case("slogdet", lambda x: tuple(la.slogdet(x)), a)
    yield case("det", lambda _: 1e100, explicit("f64", np.diag([1e200, 1e200, 1e-300])))
    for a in squares + oblongs:
        yield case("svd", svd, a)
        yield case("complete_qr", lambda x: tuple(la.qr(x, "complete")), a)
    for a in squares + oblongs + singular:
        yield case("svdvals", la.svdvals, a)
        yield case("pinv", pinv, a)
        yield case("matrix_rank", lambda x: (la.svdvals(x) > 1e-6).sum(-1), a, gives=["i64"])
    spread, limits = explicit("f64", [np.diag([4, 2, 1])] * 2), explicit("f64", [0.3, 0.6])
    yield case("pinv", pinv, spread, limits)
    yield case("matrix_rank", lambda x, rtol: la.matrix_rank(x, rtol=rtol), spread, limits, gives=["i64"])
    pair = explicit("f64", [[[4, 9], [2, 10]], [[1, 2], [2, 1]]])
    yield case("try_cholesky", lambda _: ([[[2, 0], [1, 3]], [[NAN] * 2] * 2], [1, 0]), pair, gives=["f64", "boolean"])
    yield case("upper_cholesky", lambda x: la.cholesky(x, upper=True), explicit("f32", [[4, 2], [2, 10]]))


def systems() -> Cases:
    shapes = [((3, 3), (3,)), ((2, 3, 3), (3, 2)), ((2, 1, 2, 2), (3, 2, 1)), ((2, 3, 3), (3,)), ((2, 2), (2, 0))]
    for (first, second), dtype in zip(shapes, itertools.cycle(["f64", "f32", "i32"])):
        a, b = dense(dtype, first, 5), pattern(dtype, second, 2)
        yield case("lu_solve", la.solve, a, b)
        yield case("cholesky_solve", cholesky_solve, a, b)
        for lower in (0, 1):
            yield case("solve_triangular", triangular, a, b, lower)
    yield case("solve_triangular", triangular, explicit("f64", [[2, NAN], [1, 4]]), explicit("f64", [2, 9]), 1)
    for first, second in [((5, 2), (5,)), ((2, 4), (2, 3)), ((2, 4, 3), (4, 2)), ((0, 2), (0,))]:
        yield case("lstsq", lstsq, dense("f64", first), pattern("f32", second))
    yield case("lstsq", lstsq, explicit("f32", [[1, 2], [2, 4], [3, 6]]), explicit("i32", [1, 0, 2]))
    for n in (0, 1, 2, 5, -1, -3):
        yield case("matrix_power", la.matrix_power, dense("f64", (2, 2, 2)), n)
    yield case("matrix_power", la.matrix_power, explicit("i32", [[1, 1], [1, 0]]), 30, gives=["i32"])


def measures() -> Cases:
    x, edges = pattern("f64", (2, 3, 4)), explicit("f32", [[0, 0], [NAN, 1], [-INF, 1], [0, -3], [3e30, 4e30]])
    for order in (2, 1, 0, 3, 0.5, -1, -2.5, INF, -INF):
        op = f"vector_norm:{order}"
        for a, keepdims, axes in [(x, 0, (0, 2)), (pattern("i32", (2, 3)), 1, ()), (edges, 1, (-1,))]:
            yield case(
                op,
                lambda a, k, *axes, p=order: la.vector_norm(a, axis=axes or None, keepdims=k, ord=p),
                a,
                keepdims,
                *axes,
            )
    for order in (2, 1, 3, INF):
        yield case(f"vector_norm:{order}", lambda *_: [0, 0], pattern("f32", (2, 0)), 0, 1)
    for named in ("fro", "nuc", 1, -1, 2, -2, INF, -INF):
        for a, keepdims in [(x, 0), (pattern("i32", (3, 2)), 1)]:
            yield case(f"matrix_norm:{named}", lambda a, k, p=named: la.matrix_norm(a, keepdims=k, ord=p), a, keepdims)
    for a, offset in itertools.product([x, pattern("i32", (4, 2)), pattern("f32", (0, 3))], (0, 1, -1, 3, -5)):
        yield case("diagonal", lambda a, k: la.diagonal(a, offset=k), a, offset, gives=[a.dtype])
        yield case("trace", lambda a, k: la.trace(a, offset=k), a, offset, gives=[a.dtype])
    for first, second, axis in [((3,), (3,), -1), ((2, 1, 3), (4, 3), -1), ((3, 2), (3, 1), 0), ((0, 3), (3,), -1)]:
        for dtype in ("f32", "i64"):
            a, b = pattern(dtype, first), pattern(dtype, second, 2)
            yield case("cross", lambda a, b, k: np.cross(a, b, axis=k), a, b, axis, gives=[dtype])
            yield case(
                "vecdot",
                lambda a, b, k: np.vecdot(np.moveaxis(a, k, -1), np.moveaxis(b, k, -1)),
                a,
                b,
                axis,
                gives=[dtype],
            )
    yield case("matrix_transpose", np.matrix_transpose, pattern("boolean", (2, 1, 3)), gives=["boolean"])


EQUATIONS = """
    ij,jk->ik 2,3 3,4 | ij,kj 2,3 4,3 | ba 2,3 | aB 2,3 | ii 3,3 | ii->i 3,3 | iji->j 2,3,2 | iii->i 2,2,2 | ij-> 2,3
    | i,i 4 4 | i,j->ji 2 3 | ij,ij->ij 2,3 2,3 | ,i->i . 3 | ij,jk->ik 2,0 0,3 | ij,jk->ik 0,2 2,3 | ij,jk->k 2,3 3,2
    | bhqd,bhkd->bhqk 2,2,2,3 2,2,1,3 | abc,cbd->da 2,3,2 2,3,2 | w,pwhd->phd 3 2,3,2,2 | hd,thd,t->ht 2,3 4,2,3 4
    | ...ij,...jk 2,1,2,3 3,3,1 | i...,i...->... 3,2 3,2,1 | a...a->... 2,3,2 | ij,ij->i 2,1 2,3 | ij,jk->ik 1,3 1,2
    | ij,jk,kl,lm,mi 2,3 3,4 4,2 2,3 3,2 | i,j,ij,k->k 2 3 2,3 2 | iij,jkk->ik 2,2,3 3,2,2 | ij,ij,ij->j 2,3 2,3 2,3
    | abcdefgh,abcdefgh->abcdefg 2,1,1,2,1,1,2,3 2,1,1,2,1,1,2,3
"""


def contractions() -> Cases:
    for text, dtype in zip(EQUATIONS.split("|"), itertools.cycle(["f64", "f32", "i32", "i64"])):
        equation, *shapes = text.split()
        operands = [
            pattern(dtype, [int(n) for n in each.strip(".").split(",") if n], seed) for seed, each in enumerate(shapes)
        ]
        yield case(f"einsum:{equation}", lambda *x, e=equation: np.einsum(e, *x), *operands, gives=[dtype])
    edges = explicit("f32", [[NAN, 1], [INF, 2], [1, 2]])
    yield case("einsum:ij,j", lambda *x: np.einsum("ij,j", *x), edges, explicit("i32", [-1, 3]))
    a, b = pattern("f32", (2, 3, 2)), pattern("f64", (3, 2, 2), 2)
    yield case("tensordot", np.tensordot, a, b)
    yield case("tensordot", np.tensordot, pattern("i32", (2,)), pattern("u8", (3,)), 0, gives=["i32"])
    yield case("tensordot", np.tensordot, a, pattern("f32", (2, 0)), 1)
    yield case("tensordot", lambda a, b, *k: np.tensordot(a, b, (k[:2], k[2:])), a, b, 1, 0, 0, -1)


def in_torch(name: str, axes: int, *settings: str) -> Function:
    """The integers are a list for each setting, and then the groups if there are any."""

    def call(*arguments: Any) -> Any:
        tensors = [torch.from_numpy(x) for x in arguments if not isinstance(x, int)]
        numbers = arguments[len(tensors) :]
        options = {each: numbers[i * axes : (i + 1) * axes] for i, each in enumerate(settings)}
        groups = {"groups": numbers[-1]} if len(numbers) > len(settings) * axes else {}
        return getattr(functional, f"{name}{axes}d")(*tensors, **options, **groups).numpy()

    return call


def layers() -> Cases:
    # The input, the weights, and the strides, paddings, dilations and groups.
    filters = [
        ((2, 2, 5), (3, 2, 2), [1, 0, 1, 1]),
        ((4, 7), (2, 2, 3), [3, 2, 2, 2]),
        ((1, 2, 5, 4), (2, 2, 3, 2), [2, 1, 1, 0, 1, 2, 1]),
        ((2, 3, 3, 3), (3, 1, 3, 3), [2, 2, 1, 1, 1, 1, 3]),
        ((1, 1, 3, 4, 3), (2, 1, 2, 2, 1), [1, 2, 2, 0, 1, 0, 2, 1, 1, 1]),
        ((0, 2, 4), (1, 2, 2), [1, 0, 1, 1]),
    ]
    for (first, second, numbers), dtype in zip(filters, itertools.cycle(["f32", "f64", "i32"])):
        axes, w = len(second) - 2, pattern(dtype, second, 2)
        steps = ("stride", "padding", "dilation")
        yield case("conv", in_torch("conv", axes, *steps), pattern(dtype, first), w, *numbers)
        y = pattern(dtype, [*first[: -axes - 1], second[0], *[2] * axes], 3)
        added = [max(numbers[i], numbers[2 * axes + i]) - 1 for i in range(axes)]
        transposed = in_torch("conv_transpose", axes, *steps, "output_padding")
        yield case("conv_transpose", transposed, y, w, *numbers[:-1], *added, numbers[-1])
    edges = explicit("f32", [[[1, NAN, 2, 3, -INF, -INF, INF, 0]]])
    yield case("conv", in_torch("conv", 1, *steps), edges, explicit("f32", [[[1, 2]]]), 2, 0, 1, 1)
    # The windows, strides and paddings.
    pools = [
        (pattern("f32", (2, 2, 7)), [3, 2, 1]),
        (pattern("f64", (2, 5, 4)), [2, 3, 2, 1, 1, 1]),
        (pattern("i32", (1, 2, 4, 4)), [2, 2, 2, 2, 0, 0]),
        (pattern("f64", (1, 1, 3, 4, 5)), [2, 2, 2, 1, 2, 3, 0, 1, 0]),
        (pattern("f32", (0, 1, 4)), [2, 2, 0]),
        (edges, [2, 2, 0]),
    ]
    for x, numbers in pools:
        for name, gives in [("max_pool", [x.dtype]), ("avg_pool", [])]:
            yield case(
                name, in_torch(name, len(numbers) // 3, "kernel_size", "stride", "padding"), x, *numbers, gives=gives
            )
    activations: dict[str, Function] = {
        "softplus": lambda x: np.logaddexp(x, 0),
        "log_sigmoid": scipy.special.log_expit,
        "gelu": lambda x: x * scipy.special.ndtr(x),
        "silu": lambda x: x * scipy.special.expit(x),
    }
    for name, function in activations.items():
        yield case(name, function, explicit("f32", [-80, -6, -0.5, 0, 1e-3, 2, 30, 1e30, NAN, INF, -INF]))
        yield case(name, function, explicit("f64", [-700, -30, -1e-9, 0.7, 25, 800]))
        yield case(name, function, pattern("i32", (2, 2)))
        yield case(name, function, pattern("f32", (0, 2)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    lines = itertools.chain(factorisations(), systems(), measures(), contractions(), layers())
    (HERE / "numpy_values.txt").write_text("\n".join(lines) + "\n")
