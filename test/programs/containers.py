"""Random moves, swaps and growth of local containers, with references into them that C++ keeps valid."""

from dataclasses import dataclass, field

import arithmetic
import cxx_types as cxx
import effects
import expressions
from cxx_types import Type
from scope import Scope
from tree import Node, listed, optional, text


@dataclass
class Buffer:
    """The elements that a container owns now. They go to another in a move or a swap."""

    size: int = 0
    capacity: int = 0
    # The lvalue that each reference, pointer or iterator gives, and the index of its element.
    references: dict[str, int] = field(default_factory=dict)

    def invalidate_from(self, index: int) -> None:
        self.references = {code: at for code, at in self.references.items() if at < index}


class Script:
    """Straight-line code, so that it knows every size. No step can be removed alone."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._element: Type = scope.pick([cxx.INT, cxx.SCALAR, cxx.SCALAR, cxx.RECORD])
        self._is_deque = scope.chance(0.2)
        self._spelt = f"std::{'deque' if self._is_deque else 'vector'}<{self._element.name}>"
        self._buffers: dict[str, Buffer] = {}
        self._names: list[str] = []
        self._referred = 0

    def block(self) -> Node:
        scope = self._scope
        steps = [self._declare(), self._declare(), self._refer() if scope.chance(0.7) else None]
        makers = [(3, self._refer), (2, self._reserve), (4, self._push), (1, self._shorten), (3, self._swap)]
        makers += [(2, self._move), (3, self._write), (1, self._effect), (4, self._guarded_swap)]
        steps += [scope.first_of(makers) for _ in range(scope.random.randint(3, 7))]
        return Node(["{\n", *filter(None, steps), self._print(), "}\n"], removable=True, declares=self._names)

    def _name(self, stem: str) -> str:
        self._names.append(self._scope.name(stem))
        return self._names[-1]

    def _any(self) -> tuple[str, Buffer]:
        return self._scope.pick(list(self._buffers.items()))

    def _lvalues(self) -> list[str]:
        elements = [f"{name}[{index}]" for name, buffer in self._buffers.items() for index in range(buffer.size)]
        return elements + [code for buffer in self._buffers.values() for code in buffer.references]

    def _inner(self) -> Scope:
        inner = self._scope.nested()
        for code in self._lvalues():
            inner.add(code, self._element)
        return inner

    def _value(self) -> Node:
        return arithmetic.exactly(expressions.value(self._inner(), self._element, 0), self._element)

    def _declare(self) -> Node:
        name, values = self._name("c"), [self._value() for _ in range(self._scope.random.randint(1, 3))]
        self._buffers[name] = Buffer(len(values), len(values))
        spare = self._reserve(name) if self._scope.chance(0.5) else None
        return text(f"{self._spelt} {name}{{$}};\n$", listed(values), spare or "")

    def _refer(self) -> Node | None:
        owner, buffer = self._any()
        if not buffer.size:
            return None
        index = self._scope.random.randrange(buffer.size)
        forms = [f"auto& @ = {owner}[{index}]", f"auto* @ = &{owner}.at({index})"]
        # A deque's iterators do not survive a push.
        forms += [f"auto @ = {owner}.begin() + {index}"] * (not self._is_deque)
        name, form = self._name("e"), self._scope.pick(forms)
        self._referred += 1
        buffer.references[name if form.startswith("auto&") else f"(*{name})"] = index
        return text(form.replace("@", name) + ";\n")

    def _reserve(self, name: str = "") -> Node | None:
        if self._is_deque:
            return None
        name = name or self._any()[0]
        buffer = self._buffers[name]
        wanted = buffer.size + self._scope.random.randint(1, 6)
        if wanted > buffer.capacity:
            buffer.invalidate_from(0)
            buffer.capacity = wanted
        return text(f"{name}.reserve({wanted});\n")

    def _push(self) -> Node:
        (name, buffer), pushed = self._any(), self._value()
        if buffer.size >= buffer.capacity and not self._is_deque:
            buffer.invalidate_from(0)
        buffer.size += 1
        return text(f"{name}.{self._scope.pick(['push_back', 'push_back', 'emplace_back'])}($);\n", pushed)

    def _shorten(self) -> Node | None:
        name, buffer = self._any()
        if not buffer.size:
            return None
        call, buffer.size = self._scope.pick([("pop_back()", buffer.size - 1)] * 3 + [("clear()", 0)])
        buffer.invalidate_from(buffer.size)
        return text(f"{name}.{call};\n")

    def _swap(self) -> Node:
        one, other = self._scope.random.sample(list(self._buffers), 2)
        self._buffers[one], self._buffers[other] = self._buffers[other], self._buffers[one]
        return text(self._scope.pick(["std::swap($, $);\n", "$.swap($);\n"]), one, other)

    def _guarded_swap(self) -> Node | None:
        """A tensor may decide this when the sizes agree, nothing refers to an element, and nothing dangles."""
        (one, first), (other, second) = self._scope.random.sample(list(self._buffers.items()), 2)
        dangles = self._referred > sum(len(buffer.references) for buffer in self._buffers.values())
        if first.size != second.size or first.references or second.references or dangles:
            return None
        first.capacity = second.capacity = min(first.capacity, second.capacity)
        return optional("if ($) std::swap($, $);\n", expressions.condition(self._scope, 0), one, other)

    def _move(self) -> Node:
        source, target = self._scope.random.sample(list(self._buffers), 2)
        form = self._scope.pick(["@ = std::move($)", "auto @ = std::move($)", "auto @ = std::exchange($, {})"])
        if form.startswith("auto"):
            target = self._name("c")
        self._buffers[target], self._buffers[source] = self._buffers[source], Buffer()
        return text(form.replace("@", target) + ";\n", source)

    def _write(self) -> Node | None:
        references = [code for buffer in self._buffers.values() for code in buffer.references]
        if not references:
            return None
        guard = optional("if ($) ", expressions.condition(self._scope, 0)) if self._scope.chance(0.4) else ""
        return optional("$$ = $;\n", guard, self._scope.pick(references), self._value())

    def _effect(self) -> Node:
        return optional("$;\n", effects.effect(self._inner()))

    def _print(self) -> Node:
        leaves = [
            part for code in self._lvalues() for part, inner in cxx.parts_of(code, self._element) if not inner.members
        ]
        shown = [optional(", $", code) for code in [*(f"{name}.size()" for name in self._buffers), *leaves]]
        return text('graph::print("containers"$);\n', Node(shown))


def moved(scope: Scope) -> Node | None:
    """A variable that takes another's value. That one gets a new value, unless it is a list, which is left empty."""
    place = scope.find([type_ for type_ in scope.types if not type_.is_on_heap], writable=True)
    if place is None:
        return None
    name, type_ = scope.name("v"), place.type
    refill = "" if type_.element else f"{place.code} = {scope.pick([name, cxx.constant(type_, 2)])};\n"
    scope.add(name, type_)
    return optional(f"{type_.name} {name} = std::move($);\n$", place.code, refill, declares=[name])
