"""Random expressions whose operands have effects. Where C++ leaves their order open, a graph follows the compiler."""

import arithmetic
import cxx_types as cxx
import expressions
from arithmetic import expression
from scope import Scope
from tree import Node, text

LIMIT = 97
# Of operands below LIMIT, each gives a number below its square.
OF_NUMBERS = [f"($ {operator} $)" for operator in ("+", "-", "*", "^", "&")]
OF_NUMBERS += ["(+($ < $))", "(+($ == $))", "($ << ($ & 3))", "($ / ($ % 4 + 5))", "weigh($, $, $)", "std::max($, $)"]
OF_NUMBERS += ["std::min({$, $, $})", "std::pair<int, int>($, $).first", "std::get<1>(std::make_tuple($, $))"]
OF_NUMBERS += ["Record{$, $}.count", "Meter($).scaled($)", "(+(Meter($) < Meter($)))", "Meter(1)($, $)"]
OF_TENSORS = ["($ - $)", "($ * $)", "maximum($, $)", "where($ > 1, $, $)", "(Dual($) + Dual($)).value"]
OF_TENSORS += ["graph::stack({$, $})[1]", "weigh($, $, $)"]


def _noted(scope: Scope, type_: cxx.Type) -> Node:
    """Prints as it is evaluated. It cannot throw."""
    inner = expressions.read(scope, [type_]) or arithmetic.literal(type_, 2)
    inner = arithmetic.within(inner, LIMIT) if type_.is_number else inner
    return expression(type_, LIMIT, f"noted({next(scope.serials)}, $)", inner)


def number(scope: Scope, depth: int) -> Node:
    if depth <= 0:
        place = scope.find([cxx.INT], writable=True) if scope.chance(0.4) else None
        return expression(cxx.INT, LIMIT, "stepped($)", place.code) if place else _noted(scope, cxx.INT)
    template = scope.pick(OF_NUMBERS)
    operands = [
        arithmetic.within(number(scope, scope.pick([0, 0, depth - 1])), LIMIT) for _ in range(template.count("$"))
    ]
    return expression(cxx.INT, LIMIT**2, template, *operands)


def tensor(scope: Scope, depth: int) -> Node:
    if depth <= 0:
        return _noted(scope, cxx.SCALAR)
    if scope.chance(0.25):
        operands = scope.random.sample([tensor(scope, depth - 1), number(scope, 0)], 2)
        return expression(cxx.SCALAR, 0, "($ - $)", *operands)
    template = scope.pick(OF_TENSORS)
    operands = [tensor(scope, scope.pick([0, 0, depth - 1])) for _ in range(template.count("$"))]
    return expression(cxx.SCALAR, 0, template, *operands)


def effect(scope: Scope) -> Node:
    def into_element() -> Node | None:
        place = scope.find([cxx.VECTOR], writable=True)
        template = f"$[$ & 3] {scope.pick(['=', '+=', '-='])} $"
        return text(template, place.code, number(scope, 0), scope.pick([number, tensor])(scope, 0)) if place else None

    return scope.first_of(
        [
            (1, into_element),
            (1, lambda: text("graph::print($, $)", number(scope, 1), tensor(scope, 0))),
            (1, lambda: text("graph::print($)", scope.pick([number, tensor])(scope, 2))),
        ]
    )
