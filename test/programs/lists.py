"""Random uses of a `TensorList`. Most are guarded against an empty list, and a few are left to throw."""

from collections.abc import Sequence

import cxx_types as cxx
import expressions
from arithmetic import expression
from cxx_types import Type
from scope import Place, Scope
from tree import Node, listed, text

KINDS = [*cxx.LISTS, cxx.REAL_LIST]
OF_STACK = ["sum($, 0)", "sum($ * 2 + 1, 0)", "$[-1]", "cumsum(flip($, 0), 0)[0]", "sum(slice($, 0, 1, 3), 0)"]
OF_STACK += ["sort($, 0)[0]", "take($, graph::tensor({-1, 0}))[0]"]


def element_of(type_: Type) -> Type:
    assert type_.element is not None
    return type_.element


def built(scope: Scope, type_: Type) -> Node:
    tensors = [expressions.value(scope, element_of(type_), 1) for _ in range(scope.pick([0, 0, 1, 2]))]
    return expression(type_, 0, "TensorList{$}", listed(tensors))


def size(scope: Scope) -> Node | None:
    if (place := scope.find(KINDS)) is None:
        return None
    if scope.chance(0.3):
        return expression(cxx.BOOL, 2, "$.empty()", place.code)
    return expression(cxx.LONG, cxx.STORED, "$.size()", place.code)


def _index(scope: Scope, place: Place) -> Node:
    return text("static_cast<long>($) % $.size()", expressions.integer(scope, 0), place.code)


def tensor(scope: Scope, type_: Type, depth: int) -> Node | None:
    """One of a list's tensors, or what an op makes of its stack."""
    if (place := scope.find([kind for kind in KINDS if kind.element == type_])) is None:
        return None
    stacked = text("stack($)", place.code)
    if scope.chance(0.2) and (other := scope.find([place.type])):
        # Their sizes may fit, broadcast or clash.
        stacked = text("($ + stack($))", stacked, other.code)
    taken = scope.first_of(
        [
            (2, lambda: text(f"$.{scope.pick(['front', 'back'])}()", place.code)),
            (2, lambda: text("$[$]", place.code, _index(scope, place))),
            (3, lambda: text(scope.pick(OF_STACK), stacked)),
        ]
    )
    fallback = expressions.value(scope, type_, depth - 1)
    return expression(type_, 0, "($.empty() ? Tensor($) : Tensor($))", place.code, fallback, taken)


def change(scope: Scope, kinds: Sequence[Type] = KINDS) -> Node | None:
    if (place := scope.find(kinds, writable=True)) is None:
        return None

    def new() -> Node:
        return expressions.value(scope, element_of(place.type), 2)

    def guarded(action: Node) -> Node:
        return text("($.empty() ? void() : void($))", place.code, action)

    return scope.first_of(
        [
            (8, lambda: text("$.push_back($)", place.code, new())),
            (3, lambda: guarded(text("$.pop_back()", place.code))),
            (0.3, lambda: text("$.pop_back()", place.code)),
            (0.7, lambda: text("$.clear()", place.code)),
            (2, lambda: guarded(text(f"$[$] {scope.pick(['=', '+='])} $", place.code, _index(scope, place), new()))),
        ]
    )
