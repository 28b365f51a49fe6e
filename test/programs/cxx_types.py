"""The types that generated programs use."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

# Arithmetic stays defined and exact because a variable of a signed or floating type is assigned at most STORED, and
# grows by steps of at most STEP, which never add up to STORED again. Floating values are multiples of a quarter.
STORED = 2**20
STEP = 16
LENGTH = 4
# Of an inexact tensor: too long to live in registers, and no multiple of a vector's lanes.
LONG_LENGTH = 19


@dataclass(frozen=True, eq=False)
class Type:
    name: str
    kind: Literal["signed", "unsigned", "floating", "tensor", "real", "mixed", "inexact", "list", "aggregate", "void"]
    bits: int = 0
    # How a literal of a number's type is spelt.
    spelling: str = "{}"
    rank: int = 0
    # Of a mixed or inexact tensor.
    dtype: str = ""
    # How each member of an aggregate is reached, and its type.
    members: tuple[tuple[str, "Type"], ...] = ()
    # What a list holds.
    element: "Type | None" = None

    @property
    def is_integer(self) -> bool:
        return self.kind in ("signed", "unsigned")

    @property
    def is_number(self) -> bool:
        return self.is_integer or self.kind == "floating"

    @property
    def is_on_heap(self) -> bool:
        """Whether moving to it would leave references to its members dangling."""
        return self.name.startswith("std::vector")

    @property
    def wraps(self) -> bool:
        """Whether a variable may hold any value of the type."""
        return self.kind == "unsigned" or (self.kind == "signed" and self.bits < 32)

    @property
    def largest(self) -> int:
        return 1 << self.bits

    @property
    def stored(self) -> int:
        return self.largest if self.wraps else STORED

    @property
    def safe(self) -> int:
        """The greatest magnitude that a result may have."""
        return 2 * STORED if self.kind == "floating" else self.largest // 8


def _narrow(name: str, kind: Literal["signed", "unsigned"], bits: int) -> Type:
    return Type(name, kind, bits, f"static_cast<{name}>({{}})")


VOID = Type("void", "void")
BOOL = _narrow("bool", "unsigned", 1)
INT = Type("int", "signed", 32)
UNSIGNED = Type("unsigned", "unsigned", 32, "{}u")
LONG = Type("long", "signed", 64, "{}l")
SIZE = Type("std::size_t", "unsigned", 64, "{}ul")
FLOAT = Type("float", "floating", 32, "{:.2f}f")
DOUBLE = Type("double", "floating", 64, "{:.2f}")
BYTE = _narrow("std::uint8_t", "unsigned", 8)
SHORT = _narrow("short", "signed", 16)
NARROW = [BYTE, SHORT, _narrow("signed char", "signed", 8), _narrow("std::uint16_t", "unsigned", 16)]
INTEGERS = [INT, INT, INT, INT, BOOL, UNSIGNED, LONG, SIZE, *NARROW]
FLOATS = [FLOAT, DOUBLE]
NUMBERS = [*INTEGERS, *FLOATS, DOUBLE]

# Every tensor is an ordinary `i32` with LENGTH elements on each axis, so paths that join always agree.
SCALAR, VECTOR, MATRIX = (Type("Tensor", "tensor", rank=rank) for rank in range(3))
# A differentiated function also has `f64` tensors, which hold whole numbers so that rounding plays no part.
REAL, REALS = (Type("Tensor", "real", rank=rank) for rank in range(2))
SCALAR_LIST, VECTOR_LIST, REAL_LIST = (Type("TensorList", "list", element=each) for each in (SCALAR, VECTOR, REAL))
LISTS = [SCALAR_LIST, VECTOR_LIST]
# As mixed.py and inexact.py describe them.
MIXED = [Type("Tensor", "mixed", dtype=dtype) for dtype in ("u8", "i32", "u32", "i64", "f32", "f64")]
ACCUMULATORS = [Type("Tensor", "mixed", rank=1, dtype=dtype) for dtype in ("i32", "f64")]
MIXED_KINDS = [*MIXED, *ACCUMULATORS]
INEXACT_TENSORS = [Type("Tensor", "inexact", rank=1, dtype=dtype) for dtype in ("f32", "f64")]
INEXACT_NUMBERS = [Type(each.name, "inexact", spelling=each.spelling) for each in FLOATS]
INEXACT = [*INEXACT_TENSORS, *INEXACT_NUMBERS]


def _aggregate(name: str, members: dict[str, Type]) -> Type:
    return Type(name, "aggregate", members=tuple(members.items()))


def _sequence(name: str, element: Type) -> Type:
    return _aggregate(name, {f"{{}}[{index}]": element for index in range(LENGTH)})


# As in classes.h.
RECORD = _aggregate("Record", {"{}.count": INT, "{}.value": SCALAR})
NEST = _aggregate("Nest", {"{}.inner": RECORD, "{}.weight": DOUBLE, "{}.tag": BYTE})
PAIR = _aggregate("std::pair<Tensor, short>", {"{}.first": VECTOR, "{}.second": SHORT})
TUPLE = _aggregate(
    "std::tuple<long, Tensor, bool>", {"std::get<0>({})": LONG, "std::get<1>({})": SCALAR, "std::get<2>({})": BOOL}
)
PRODUCTS = [RECORD, NEST, PAIR, TUPLE]
RANK = _aggregate("Rank", {})
METER = _aggregate("Meter", {"{}.count": INT})
DUAL = _aggregate("Dual", {"{}.value": SCALAR})
METERS = _sequence(f"std::array<Meter, {LENGTH}>", METER)
OVERLOADED = [RANK, METER, DUAL]
INTS = _sequence("std::vector<int>", INT)
UNSIGNEDS = _sequence(f"std::array<unsigned, {LENGTH}>", UNSIGNED)
SEQUENCES = [_sequence("std::vector<Tensor>", SCALAR), INTS, UNSIGNEDS]
VALUES = [*NUMBERS, *[SCALAR] * 5, VECTOR, VECTOR, MATRIX, *PRODUCTS, *SEQUENCES, SCALAR_LIST, *LISTS]


def promoted(type_: Type) -> Type:
    return INT if type_.is_integer and type_.bits < 32 else type_


def common(left: Type, right: Type) -> Type:
    """C++'s usual arithmetic conversions."""
    return max(promoted(left), promoted(right), key=[INT, UNSIGNED, LONG, SIZE, FLOAT, DOUBLE].index)


def parts_of(code: str, type_: Type) -> Iterator[tuple[str, Type]]:
    """An object and everything inside it."""
    yield code, type_
    for access, member in type_.members:
        yield from parts_of(access.format(code), member)


def constant(type_: Type, value: float) -> str:
    """A value of the type in which every number is about `value`."""
    if type_.members:
        return f"{type_.name}{{{', '.join(constant(member, value) for _, member in type_.members)}}}"
    if type_.element:
        return f"{type_.name}{{{constant(type_.element, value)}}}"
    if type_.kind in ("tensor", "real"):
        return f"graph::full({{{', '.join([str(LENGTH)] * type_.rank)}}}, {int(value)}{'.0' * (type_.kind == 'real')})"
    if type_ in MIXED_KINDS or type_ in INEXACT_TENSORS:
        length = (LONG_LENGTH if type_.kind == "inexact" else LENGTH) if type_.rank else ""
        return f"graph::full({{{length}}}, {int(value)}, graph::{type_.dtype})"
    if type_ == RANK:
        return f"static_cast<Rank>({int(value) & 3})"
    if type_ == BOOL:
        return "true" if int(value) % 2 else "false"
    spelt = type_.spelling.format(int(value) if type_.is_integer else value)
    return f"({spelt})" if spelt.startswith("-") else spelt
