"""What code at one point of a generated program may use and do."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from random import Random
from typing import TypeVar

from cxx_types import VALUES, VOID, Type, parts_of

T = TypeVar("T")

# How often a statement may run in one call, which bounds both the time and what steps add up to.
MAX_RUNS = 128

# What a program may have beyond the core. Each has a module of its name, but for `statics`, which is in `overloads`.
FEATURES = ["grammar", "folds", "strings", "mixed", "inexact", "containers", "overloads", "statics", "order"]
FEATURES += ["lifetimes", "types", "windows", "arrays", "matrices"]


@dataclass(frozen=True)
class Place:
    """An lvalue whose evaluation has no effect."""

    code: str
    type: Type
    writable: bool = True
    is_global: bool = False


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Type
    form: str

    @property
    def is_output(self) -> bool:
        return self.form in ("{}&", "{}*")

    @property
    def is_pointer(self) -> bool:
        return self.form == "{}*"

    @property
    def is_pack(self) -> bool:
        return self.form.endswith("...")


@dataclass(frozen=True)
class Function:
    callee: str
    parameters: Sequence[Parameter]
    result: Type
    runs: int
    writes_globals: bool = False
    is_mutable: bool = False


@dataclass
class Scope:
    random: Random
    features: Sequence[str] = ()
    # The types that a variable may have, each as often as it should be drawn.
    types: Sequence[Type] = tuple(VALUES)
    serials: Iterator[int] = field(default_factory=count)
    places: list[Place] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    packs: Sequence[Parameter] = ()
    # Each `graph::Variable` with the type of its value, and each `graph::Generator`. They live beside the globals.
    variables: list[tuple[str, Type]] = field(default_factory=list)
    generators: list[str] = field(default_factory=list)
    # Counters that run from 0 to a constant, and so may index a host container.
    counters: list[str] = field(default_factory=list)
    exits: frozenset[str] = frozenset()
    result: Type = VOID
    runs: int = 1
    # The greatest `runs` within the current function so far; its scopes share the list.
    peak_runs: list[int] = field(default_factory=lambda: [1])
    depth: int = 0

    def nested(self, *exits: str, runs: int = 1) -> "Scope":
        self.note_runs(runs)
        return replace(
            self,
            places=[*self.places],
            functions=[*self.functions],
            counters=[*self.counters],
            exits=self.exits.union(exits),
            runs=self.runs * runs,
            depth=self.depth + 1,
        )

    def inside_function(self, result: Type) -> "Scope":
        return replace(self.nested(), exits=frozenset(), result=result, runs=1, peak_runs=[1])

    def weight(self, feature: str, weight: float) -> float:
        return weight if feature in self.features else 0

    def item(self, type_: Type) -> str:
        """The call of `Tensor::item`, whose object may depend on a pack's types."""
        return f"{'template ' * bool(self.packs)}item<{type_.name}>()"

    def affords(self, runs: int) -> bool:
        return self.runs * runs <= MAX_RUNS

    @property
    def may_write_globals(self) -> bool:
        return any(place.is_global and place.writable for place in self.places)

    def note_runs(self, runs: int) -> None:
        self.peak_runs[0] = max(self.peak_runs[0], self.runs * runs)

    def name(self, stem: str) -> str:
        return f"{stem}_{next(self.serials)}"

    def add(self, code: str, type_: Type, *, writable: bool = True, is_global: bool = False) -> None:
        self.places += [Place(part, inner, writable, is_global) for part, inner in parts_of(code, type_)]

    def freeze(self, chosen: Callable[[Place], bool]) -> None:
        self.places = [replace(place, writable=False) if chosen(place) else place for place in self.places]

    def find(self, types: Sequence[Type], *, writable: bool = False) -> Place | None:
        """Prefers the latest places, so that what was just declared gets used."""
        found = [place for place in self.places if place.type in types and (place.writable or not writable)]
        return self.pick(found[-4:] if self.chance(0.4) else found) if found else None

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def first_of(self, makers: Sequence[tuple[float, Callable[[], T | None]]]) -> T:
        """Draws makers by weight until one applies here."""
        weights = [weight for weight, _ in makers]
        while (made := self.random.choices(makers, weights)[0][1]()) is None:
            pass
        return made
