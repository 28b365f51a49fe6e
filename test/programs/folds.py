"""Random fold expressions and pack expansions. A pack has one to three values of one type."""

import arithmetic
import cxx_types as cxx
import expressions
from arithmetic import expression
from cxx_types import Type
from scope import Parameter, Scope
from tree import Node, listed, text

NUMBERS = [cxx.INT, cxx.INT, cxx.UNSIGNED, cxx.LONG]


def parameter(scope: Scope, type_: Type | None = None) -> Parameter:
    form = scope.pick(["const auto&...", "auto..."])
    return Parameter(scope.name("xs"), type_ or scope.pick([*NUMBERS, cxx.SCALAR, cxx.SCALAR]), form)


def arguments(scope: Scope, type_: Type) -> Node:
    count = scope.pick([1, 2, 3, 3])
    return listed([arithmetic.exactly(expressions.value(scope, type_, 0), type_) for _ in range(count)])


def _fold(scope: Scope, pattern: str, operator: str, first: Node) -> Node:
    """One of the four forms. Those with two operators start from `first`, which must be a cast-expression."""
    if scope.chance(0.6):
        return text(scope.pick([f"({pattern} {operator} ...)", f"(... {operator} {pattern})"]))
    return text(
        scope.pick([f"({pattern} {operator} ... {operator} $)", f"($ {operator} ... {operator} {pattern})"]), first
    )


def number(scope: Scope) -> Node | None:
    if not (packs := [pack for pack in scope.packs if pack.type.is_number]):
        return None
    pack = scope.pick(packs)
    name, type_ = pack.name, pack.type

    def make(magnitude: int, pattern: str, operator: str) -> Node:
        first = arithmetic.cast(arithmetic.within(expressions.integer(scope, 0), 97), type_)
        return expression(
            type_, type_.largest if type_.wraps else magnitude, "$", _fold(scope, pattern, operator, first)
        )

    def logical() -> Node:
        first = expressions.boolean(scope, 0)
        return expression(cxx.BOOL, 2, "$", _fold(scope, f"({name} > 1)", scope.pick(["&&", "||"]), first))

    return scope.first_of(
        [
            (5, lambda: make(4 * cxx.STORED, scope.pick([name, f"({name} / 2)"]), scope.pick("++--&|^"))),
            (1, lambda: make(97 * 9**3, f"({name} % 9)", "*")),
            (1, logical),
            (1, lambda: expression(cxx.SIZE, 4, f"sizeof...({name})")),
            (1, lambda: expression(type_, type_.stored, f"std::max({{{name}...}})")),
        ]
    )


def tensor(scope: Scope, type_: Type) -> Node | None:
    if not (names := [pack.name for pack in scope.packs if pack.type == type_]):
        return None
    name = scope.pick(names)
    if scope.chance(0.15):
        return expression(type_, 0, f"sum(graph::stack({{Tensor({name} * 2)...}}), 0)")
    first = expressions.tensor(scope, type_, 0)
    return expression(
        type_, 0, "Tensor($)" if scope.chance(0.1) else "$", _fold(scope, name, scope.pick("++--*^|"), first)
    )


def called(scope: Scope, type_: Type) -> Node:
    """A variadic lambda that is called on the spot, and has a fold as an operand."""
    pack, inner = parameter(scope, type_), scope.nested()
    inner.packs = [pack]
    if fold := number(inner):
        other = expressions.integer(inner, 0)
        body = arithmetic.additive(scope.pick("-*"), *scope.random.sample([fold, other], 2))
    else:
        operands = scope.random.sample([tensor(inner, type_) or text(""), expressions.tensor(inner, type_, 0)], 2)
        body = expression(type_, 0, f"($ {scope.pick('-*&')} $)", *operands)
    result = arithmetic.type_of(body)
    head = text(f"[&]({pack.form} {pack.name}) -> {result.name}")
    declared = Node([head], declares=[pack.name])
    return expression(result, body.magnitude, "($ { return $; }($))", declared, body, arguments(scope, type_))


def effect(scope: Scope) -> Node | None:
    if not scope.packs:
        return None
    pack = scope.pick(scope.packs)
    place = scope.find([cxx.SCALAR], writable=True)
    if place is None or scope.chance(0.3):
        return text(scope.pick(["graph::print($...)", "(graph::print($), ...)"]), pack.name)
    forms = ["(void($ -= $), ...)", "(..., void($ ^= $))", "($ += ... += $)"]
    return text(scope.pick(forms), place.code, pack.name)
