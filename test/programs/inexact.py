"""Random floating arithmetic that rounds. It is all elementwise, so a graph must give the bits that eager code does."""

import cxx_types as cxx
import expressions
from arithmetic import expression
from cxx_types import Type
from scope import Scope
from tree import Node, text

FACTORS = ["0.1", "0.7", "3.0", "1.1", "0.3", "10.0", "1.0", "0.0"]
OF_TENSOR = ["sqrt(abs($))", "square($)", "(-$)", "pow($, 2)", "pow($, 3)", "relu($)", "floor($ * 7)", "($ % 1.3)"]
OF_NUMBER = ["std::sqrt(std::abs($))", "(-$)", "std::floor($ * 7)"]


def _factor(scope: Scope, type_: Type) -> Node:
    return text(scope.pick(FACTORS) + "f" * (type_.name == "float"))


def value(scope: Scope, type_: Type, depth: int) -> Node:
    def make(template: str, *holes: Node) -> Node:
        return expression(type_, 0, template, *holes)

    def same() -> Node:
        return value(scope, type_, depth - 1)

    def converted() -> Node | None:
        other = expressions.read(scope, cxx.INEXACT_TENSORS if type_.rank else cxx.INEXACT)
        if other is None or type_.rank:
            return other and make(f"astype($, graph::{type_.dtype})", other)
        is_tensor = other.type in cxx.INEXACT_TENSORS
        return make(f"$[5].{scope.item(type_)}" if is_tensor else f"static_cast<{type_.name}>($)", other)

    def fresh() -> Node:
        if type_.rank:
            seed = expressions.tensor(scope, cxx.SCALAR, 0)
            return make(f"(graph::arange({cxx.LONG_LENGTH}, graph::{type_.dtype}) * 0.37 + $)", seed)
        return make(f"(static_cast<{type_.name}>($) / 7)", expressions.number(scope, 0))

    def operand() -> Node:
        weak = expressions.read(scope, cxx.INEXACT_NUMBERS) if type_.rank and scope.chance(0.5) else None
        return weak or _factor(scope, type_)

    def of_two() -> Node:
        if type_.rank:
            return make(scope.pick(["maximum($, $)", "minimum($, $)", "where($ > 1, $, 0.1)"]), same(), same())
        return make(scope.pick(["std::max($, $)", "std::fmod($, $)"]), same(), same())

    if depth <= 0:
        return scope.first_of([(8, lambda: expressions.read(scope, [type_])), (1, converted), (1, fresh)])
    return scope.first_of(
        [
            (3, lambda: make(f"($ {scope.pick('+-*/')} $)", same(), same())),
            (3, lambda: make(f"($ {scope.pick('+-*/')} $)", *scope.random.sample([same(), operand()], 2))),
            (3, lambda: make(f"(($ * $) {scope.pick('+-')} $)", same(), scope.pick([same, operand])(), same())),
            (2, lambda: make(scope.pick(OF_TENSOR if type_.rank else OF_NUMBER), same())),
            (1, of_two),
            (1, lambda: make("($ ? $ : $)", expressions.condition(scope, 0), same(), same())),
        ]
    )


def change(scope: Scope) -> Node | None:
    place = scope.find(cxx.INEXACT, writable=True)
    operator = scope.pick(["=", "=", "+=", "-=", "*=", "/="])
    return text(f"$ {operator} $", place.code, value(scope, place.type, 2)) if place else None


def condition(scope: Scope) -> Node | None:
    if (place := scope.find(cxx.INEXACT)) is None:
        return None
    template = f"{'any' * place.type.rank}($ {scope.pick(expressions.COMPARISONS)} $)"
    return text(template, place.code, value(scope, place.type, 1))
