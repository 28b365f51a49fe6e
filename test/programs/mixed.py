"""Random code on tensors whose dtype depends on the path taken.

Each holds a weak value of any dtype, or an ordinary one of the dtype that its type names. Every op here keeps that
true, so two ordinary tensors of different dtypes never meet at a join.
"""

import cxx_types as cxx
import expressions
from arithmetic import expression
from cxx_types import Type
from scope import Scope
from tree import Node, optional, text

WEAK = [
    "7",
    "7",
    "0",
    "-1",
    "300",
    "5000000000l",
    "5000000000l",
    "16777217",
    "4000000000u",
    "0.5",
    "0.1",
    "2.5f",
    "true",
]
STEPS = ["2", "3", "-2", "0.5", "1.5f", "7l"]


def _ordinary(scope: Scope, type_: Type) -> Node:
    whole = expressions.tensor(scope, cxx.VECTOR if type_.rank else cxx.SCALAR, 0)
    return expression(type_, 0, f"astype($, graph::{type_.dtype})", whole)


def value(scope: Scope, type_: Type, depth: int) -> Node:
    def make(template: str, *holes: Node) -> Node:
        return expression(type_, 0, template, *holes)

    def same() -> Node:
        return value(scope, type_, depth - 1)

    if type_.rank:
        # An accumulator starts as a scalar, and takes the shape of what is added to it.
        return make(f"Tensor({scope.pick([0, 0, 1])})")
    if depth <= 0 or scope.chance(0.3):
        return scope.first_of(
            [
                (5, lambda: expressions.read(scope, [type_])),
                (3, lambda: make(f"Tensor({scope.pick(WEAK)})")),
                (1, lambda: make("Tensor($)", expressions.number(scope, 0))),
                (3, lambda: _ordinary(scope, type_)),
            ]
        )
    return scope.first_of(
        [
            (3, lambda: make(f"($ {scope.pick('+-*/')} {scope.pick(STEPS)})", same())),
            (2, lambda: make(f"($ {scope.pick('+-*')} $)", same(), same())),
            (3, lambda: make("($ ? $ : $)", expressions.condition(scope, 1), same(), same())),
        ]
    )


def change(scope: Scope) -> Node | None:
    if (place := scope.find(cxx.MIXED_KINDS, writable=True)) is None:
        return None
    if place.type.rank:
        return text(f"$ {scope.pick('++-')}= $", place.code, _ordinary(scope, place.type))
    return scope.first_of(
        [
            (3, lambda: text("$ = $", place.code, value(scope, place.type, 2))),
            (2, lambda: text(f"$ {scope.pick('+-*')}= $", place.code, value(scope, place.type, 1))),
            (1, lambda: text(f"$ {scope.pick('*/')}= {scope.pick(STEPS)}", place.code)),
        ]
    )


def joined(scope: Scope) -> Node | None:
    """A change under a tensor's condition, and a look at what the paths left."""
    if (changed := change(scope)) is None or (shown := revealed(scope)) is None:
        return None
    test = text(f"$ {scope.pick('<>')} 2", expressions.tensor(scope, cxx.SCALAR, 1))
    return optional("if ($) $;\ngraph::print(std::setprecision(17), $);\n", test, changed, shown)


def revealed(scope: Scope) -> Node | None:
    """A tensor whose value shows the dtype of one, and whether that is weak."""
    place = scope.find(cxx.MIXED_KINDS)
    forms = ["($ / 2)", "($ / 2)", "($ - 8)", "($ * graph::full({}, 3, graph::u8))"]
    return text(scope.pick(forms), place.code) if place else None


def condition(scope: Scope) -> Node | None:
    shown = revealed(scope)
    return shown and text(f"any($ {scope.pick(expressions.COMPARISONS)} {scope.pick([0, 1, 3, -1])})", shown)
