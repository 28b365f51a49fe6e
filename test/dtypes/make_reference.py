"""Writes reference.npz, which reference_test.cpp reads. It needs NumPy 2.

A member whose name has no space is an input. Any other is named `FUNCTION INPUT...`, and holds NumPy's result.
"""

import warnings
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

NAN, INF = np.nan, np.inf
SMALL = {"i8": "i1", "i16": "i2", "u16": "u2"}
COMPLEX = {"c64": "c8", "c128": "c16"}
ELEMENTARY = ["sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "reciprocal"]
ELEMENTARY += [f"{inverse}{name}{h}" for inverse, name, h in product(("", "a"), ("sin", "cos", "tan"), ("", "h"))]
members: dict[str, Any] = {}


def case(name: str, function: Callable[..., Any], *inputs: str) -> None:
    members[" ".join([name, *inputs])] = np.asarray(function(*(members[each] for each in inputs)))


def pattern(*shape: int, seed: float = 1) -> Any:
    return np.round(2 * np.sin(seed + 0.7 * np.arange(np.prod(shape)) ** 2), 2).reshape(shape)


def saturated(code: str) -> Callable[[Any], Any]:
    return lambda x: np.clip(np.nan_to_num(x.astype("f8")), np.iinfo(code).min, np.iinfo(code).max).astype(code)


def small_integers() -> None:
    for name, code in SMALL.items():
        limits = np.iinfo(code)
        members[name] = np.array([limits.max, limits.min or 200, 1, 2, 7, 9, 100, limits.max - 2, -1, -7]).astype(code)
        members[f"{name}_column"] = members[name][:, None]
        members[f"{name}_empty"] = np.zeros((0, 3), code)
        for op in "add", "subtract", "multiply", "maximum", "less", "bitwise_xor", "left_shift", "right_shift", "fmod":
            case(op, getattr(np, op), name, f"{name}_column")
        case("divide", lambda a, b: np.trunc(a / b).astype("i8").astype(a.dtype), name, f"{name}_column")
        for op in "negative", "abs", "invert", "sign", "sort", "argmax", "min":
            case(op, getattr(np, op), name)
        for op, x in product(("sum", "prod", "cumsum"), (name, f"{name}_empty")):
            case(op, lambda x, op=op: getattr(np, op)(x, 0, x.dtype), x)
        case("matmul", np.matmul, name, f"{name}_column")
        case("to_f16", lambda x: x.astype("f2"), name)
        for source in "f16", "f64_edges":
            case(f"to_{name}", saturated(code), source)
    for name, code in {"u8": "u1", "i32": "i4", "u32": "u4", "i64": "i8", "u64": "u8"}.items():
        members[name] = np.array([[np.iinfo(code).max // 2 + 1]], code)
    for a, b in product(SMALL, [*SMALL, "u8", "i32", "u32", "i64", "u64"]):
        case("add", np.add, a, b)


def halves() -> None:
    members["f16"] = np.array([NAN, INF, -INF, 0, 6e-8, 5e-5, 0.1, -2.5, 300, 2049, 65504], "f2")
    members["f16_column"] = members["f16"][:, None]
    members["f64_edges"] = np.array([NAN, INF, -INF, -0.9, 127.5, -128.5, 32767.5, 65519.9, 65520, 1e300, 2.9e-8, 3e-8])
    # Each tie between two neighbours, and the doubles beside it, which a detour through f32 would round wrongly.
    lower = np.arange(0, 0x7BFF, 173, dtype=np.uint16)
    ties = (lower.view("f2").astype("f8") + (lower + 1).view("f2")) / 2
    members["f64_ties"] = np.stack([ties, -np.nextafter(ties, 0), np.nextafter(ties, INF)])
    members["f32_ties"] = members["f64_ties"].astype("f4")
    for source in "f64_edges", "f64_ties", "f32_ties":
        case("to_f16", lambda x: x.astype("f2"), source)
    for op in "add", "multiply", "divide", "less":
        case(op, getattr(np, op), "f16", "f16_column")
    case("to_f64", lambda x: x.astype("f8"), "f16")
    case("sqrt", np.sqrt, "f16")
    case("sort", np.sort, "f16")
    case("bitcast_to_u16", lambda x: x.view("u2"), "f16")


def in_double(function: Callable[..., Any]) -> Callable[..., Any]:
    def rounded(*arrays: Any) -> Any:
        result = function(*(x.astype("c16" if x.dtype.kind == "c" else "f8") for x in arrays))
        single = all(x.dtype in ("c8", "f4") for x in arrays) and result.dtype.kind in "cf"
        return result.astype("c8" if result.dtype.kind == "c" else "f4") if single else result

    return rounded


def complex_numbers() -> None:
    # Both sides of each branch cut, and points near 0 and near the unit circle.
    cuts = [complex(*z) for x, zero in product((-3, -0.5, 0.5, 3), (0.0, -0.0)) for z in ((x, zero), (zero, x))]
    points = [*cuts, 1e-9 + 2e-9j, 0.6 + 0.8001j, 30 - 2j, -30 + 1j, *(pattern(9) + 1j * pattern(9, seed=2))]
    edges = [
        0,
        complex(INF, 0),
        complex(-INF, 1),
        complex(1, INF),
        complex(NAN, 1),
        complex(NAN, INF),
        1e30 + 1e30j,
        1e-30 - 1e-30j,
    ]
    for name, code in COMPLEX.items():
        members[name] = np.array(points, code)
        members[f"{name}_edges"] = np.array(edges, code)
        members[f"{name}_column"] = np.array([[0], [1], [2], [3], [-1], [0.5], [1.5 - 0.25j], [-0.1 + 2j]], code)
        members[f"{name}_matrix"] = (pattern(2, 3, 3) + 1j * pattern(2, 3, 3, seed=5)).astype(code)
        members[f"{name}_empty"] = np.zeros((0, 3), code)
        for op in ["negative", "real", "imag", "conj", "abs", "sign", "square", *ELEMENTARY]:
            case(op, in_double(getattr(np, op) if op != "log1p" else log1p), name)
        for op in ["real", "conj", "abs", "sqrt", "log", "isnan", "isinf", "isfinite"]:
            case(op, in_double(getattr(np, op)), f"{name}_edges")
        for op in ["add", "subtract", "multiply", "pow", "equal", "not_equal"]:
            case(op, in_double(getattr(np, op)), name, f"{name}_column")
        case("divide", in_double(np.divide), f"{name}_column", name)
        for op, x in product(("sum", "prod", "cumsum", "cumprod"), (f"{name}_matrix", f"{name}_empty")):
            case(op, in_double(lambda x, op=op: getattr(np, op)(x, 0)), x)
        case("var", in_double(np.var), name)
        case("stddev", in_double(np.std), name)
        case("unique_values", np.unique, name)
        case("isin", np.isin, name, f"{name}_column")
        case("mean", in_double(np.mean), name)
        case("norm", in_double(np.linalg.norm), name)
        case("dot", in_double(np.dot), name, name)
        case("matmul", in_double(np.matmul), f"{name}_matrix", f"{name}_matrix")
        case("solve", in_double(np.linalg.solve), f"{name}_matrix", f"{name}_matrix")
    members["f64_column"] = np.array([[0.25], [2], [4.5]])
    for op in ["add", "subtract", "multiply", "divide", "pow"]:
        case(op, in_double(getattr(np, op)), "f64_column", "c64")
        case(op, in_double(getattr(np, op)), "c128", "f64_column")
    members["c128_large"] = np.array([710 + 0.8j, complex(-INF, INF), complex(INF, 0), complex(NAN, 0)])
    case("exp", np.exp, "c128_large")


def log1p(z: Any) -> Any:
    """NumPy's own adds 1 first."""
    return np.where(abs(z) < 1e-6, z - z * z / 2, np.log1p(z))


def transforms() -> None:
    # Of each kind of length: tiny, of small factors, a multiple of 4, and with a large prime factor.
    for n in 1, 2, 7, 12, 45, 53, 188:
        members[f"real_{n}"] = pattern(n)
        members[f"complex_{n}"] = pattern(n) + 1j * pattern(n, seed=3)
        case("fft", np.fft.fft, f"complex_{n}")
        case("ifft", np.fft.ifft, f"complex_{n}")
        case("rfft", np.fft.rfft, f"real_{n}")
        case(f"fftfreq_{n}", lambda x: np.fft.fftfreq(len(x), x[0]), f"real_{n}")
        case(f"rfftfreq_{n}", lambda x: np.fft.rfftfreq(len(x), x[0]), f"real_{n}")
        case(f"irfft_to_{n}", lambda x: np.fft.irfft(x, len(x)), f"complex_{n}")
    members["real_box"] = pattern(3, 4, 5)
    members["f32_box"] = pattern(3, 4, 5).astype("f4")
    members["empty_box"] = np.zeros((0, 4, 5))
    members["complex_box"] = pattern(3, 4, 5) + 1j * pattern(3, 4, 5, seed=4)
    for op in ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]:
        box = "real_box" if op in ("rfft", "ihfft") else "complex_box"
        for x in box, "f32_box", "empty_box":
            case(op, in_double(getattr(np.fft, op)), x)
        case(f"{op}_padded_ortho", lambda x, op=op: getattr(np.fft, op)(x, 9, 1, "ortho"), box)
        case(f"{op}_cut_forward", lambda x, op=op: getattr(np.fft, op)(x, 2, 0, "forward"), box)
    for op in ["fftn", "ifftn", "rfftn", "irfftn"]:
        box = "real_box" if op == "rfftn" else "complex_box"
        case(op, getattr(np.fft, op), box)
        case(f"{op}_of_two_axes", lambda x, op=op: getattr(np.fft, op)(x, (6, -1), (-1, 0), "ortho"), box)
    for op in "fftshift", "ifftshift":
        case(op, getattr(np.fft, op), "complex_box")
        case(op, getattr(np.fft, op), "empty_box")
        case(f"{op}_of_last_axis", lambda x, op=op: getattr(np.fft, op)(x, -1), "real_box")


if __name__ == "__main__":
    warnings.simplefilter("ignore", RuntimeWarning)
    halves()
    small_integers()
    complex_numbers()
    transforms()
    np.savez_compressed(Path(__file__).with_name("reference.npz"), **members)
