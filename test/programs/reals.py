"""Random code on the `f64` tensors of a differentiated function. Values and slopes stay small whole numbers."""

import cxx_types as cxx
import expressions
import lists
from arithmetic import expression, literal
from cxx_types import Type
from scope import Scope
from tree import Node, text

KINDS = [cxx.REAL, cxx.REALS]


def converted(scope: Scope, type_: Type) -> Node:
    whole = expressions.tensor(scope, cxx.VECTOR if type_.rank else cxx.SCALAR, 0)
    return expression(type_, 0, "astype($ % 4, graph::f64)", whole)


def value(scope: Scope, type_: Type, depth: int) -> Node:
    def make(template: str, *holes: Node) -> Node:
        return expression(type_, 0, template, *holes)

    def same() -> Node:
        return value(scope, type_, depth - 1)

    def of_vector(template: str, *holes: Node) -> Node | None:
        return None if type_.rank else make(template, value(scope, cxx.REALS, depth - 1), *holes)

    if depth <= 0 or scope.chance(0.2):
        return expressions.read(scope, [type_]) or literal(type_, 1)
    return scope.first_of(
        [
            (4, lambda: make(f"($ {scope.pick('+-')} $)", same(), value(scope, cxx.REAL, depth - 1))),
            (3, lambda: make("($ * $ % 3)", same(), same())),
            (1, lambda: make("($ * $)", same(), converted(scope, type_))),
            (1, lambda: make(scope.pick(["(-$)", "abs($)", "relu($)", "stop_gradient($)"]), same())),
            (1, lambda: make(scope.pick(["maximum($, $)", "minimum($, $)"]), same(), same())),
            (1, lambda: make("($ ? $ : $)", expressions.condition(scope, 1), same(), same())),
            (3, lambda: of_vector("Tensor($[$])", expressions.index(scope))),
            (1, lambda: of_vector("sum($)")),
            (3, lambda: lists.tensor(scope, type_, depth)),
        ]
    )


def change(scope: Scope) -> Node | None:
    if (place := scope.find(KINDS, writable=True)) is None:
        return None
    operator = scope.pick(["=", "+=", "-="])
    return scope.first_of(
        [
            (3, lambda: text(f"$ {operator} $", place.code, value(scope, place.type, 2))),
            (
                2 * place.type.rank,
                lambda: text(f"$[$] {operator} $", place.code, expressions.index(scope), value(scope, cxx.REAL, 2)),
            ),
            (4, lambda: lists.change(scope, [cxx.REAL_LIST])),
        ]
    )
