"""Prints GraphLift's tensors in gdb, which loads this file along with libgraphlift.so.

It reads memory by the layout of `graph::detail::Array`, since a program's debug information may lack those classes.
"""

import math
import struct
from collections.abc import Callable

import gdb  # type: ignore[import-not-found, import-untyped, unused-ignore]

# In the order of `graph::DType`, with the codes of `struct`. A bf16 is read as its bits.
NAMES = ["boolean", "u8", "i32", "u32", "i64", "u64", "f32", "f64", "bf16", "i8", "i16", "u16", "f16", "c64", "c128"]
CODES = ["?", "B", "i", "I", "q", "Q", "f", "d", "H", "b", "h", "H", "e", "2f", "2d"]
MAX_RANK = 8
HAS_ARRAY = 1 << 16
EDGE = 3


def read(address: int, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, gdb.selected_inferior().read_memory(address, struct.calcsize(layout)))


def read_shape(address: int) -> list[int]:
    rank, *sizes = read(address, f"Q{MAX_RANK}q")
    if rank > MAX_RANK:
        raise ValueError
    return sizes[:rank]


def shortest(number: float, code: str) -> str:
    """The fewest digits that give the same element."""
    for digits in range(1, 18):
        rounded = float(f"{number:.{digits}g}")
        if fits(rounded, code) and struct.pack(code, rounded) == struct.pack(code, number):
            return repr(rounded).removesuffix(".0")
    return repr(number)


def fits(number: float, code: str) -> bool:
    return math.isinf(number) or abs(number) < {"e": 65520, "f": 2.0**128 - 2.0**103, "d": math.inf}[code]


def element_text(address: int, dtype: int) -> str:
    code = CODES[dtype]
    parts = read(address, code)
    if NAMES[dtype] == "bf16":
        return shortest(struct.unpack("f", struct.pack("I", parts[0] << 16))[0], "f")
    texts = [shortest(part, code[-1]) if code[-1] in "efd" else str(part).lower() for part in parts]
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"


def elements_text(address: int, dtype: int, shape: list[int], abbreviates: bool) -> str:
    if not shape:
        return element_text(address, dtype)
    stride = math.prod(shape[1:]) * struct.calcsize(CODES[dtype])
    is_cut = abbreviates and shape[0] > 2 * EDGE
    positions = [*range(EDGE), *range(shape[0] - EDGE, shape[0])] if is_cut else range(shape[0])
    rows = [elements_text(address + i * stride, dtype, shape[1:], abbreviates) for i in positions]
    if is_cut:
        rows.insert(EDGE, "...")
    return f"[{', '.join(rows)}]"


def tensor_text(address: int) -> str:
    block, data, kind = read(address, "3Q")
    if kind == 0:
        return "<empty tensor>"
    dtype, device = kind & 0xFF, kind >> 8 & 0xFF
    shape = read_shape(block) if block else []
    if kind & ~0xFFFF != HAS_ARRAY or dtype >= len(NAMES) or min(shape, default=0) < 0:
        raise ValueError
    if device != 0:
        return f"{NAMES[dtype]}{shape} on cuda"
    if 0 in shape:
        return f"{NAMES[dtype]}{shape} []"
    limit = gdb.parameter("print elements")
    abbreviates = bool(limit) and math.prod(shape) > limit
    return f"{NAMES[dtype]}{shape} {elements_text(data if block else address + 8, dtype, shape, abbreviates)}"


TEXTS: dict[str, Callable[[int], str]] = {
    "graph::Tensor": tensor_text,
    "graph::Element": tensor_text,
    "graph::Variable": lambda address: tensor_text(read(address, "Q")[0]),
    "graph::Shape": lambda address: str(read_shape(address)),
}


class Printer:
    def __init__(self, text: Callable[[int], str], address: int) -> None:
        self.text, self.address = text, address

    def to_string(self) -> str:
        try:
            return self.text(self.address)
        except (ValueError, gdb.MemoryError):
            return "<not constructed>"


def printer_for(value: gdb.Value) -> Printer | None:
    is_reference = value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)
    target = value.type.strip_typedefs().target() if is_reference else value.type
    text = TEXTS.get(target.strip_typedefs().unqualified().tag)
    address = text and (value.referenced_value() if is_reference else value).address
    return Printer(text, int(address)) if text and address else None


(gdb.current_objfile() or gdb).pretty_printers.append(printer_for)
