"""The rarer forms of C++'s expressions, around numbers that write nothing."""

import arithmetic
import cxx_types as cxx
import expressions
from arithmetic import cast, expression, type_of
from scope import Scope
from tree import Node

# Each gives its operand's value, in its type.
IDENTITIES = ["([&] { return $; }())", "std::get<0>(std::make_tuple($, 1))", "std::make_pair(1, $).second"]
IDENTITIES += ["([](auto own) { return own; }($))", "SAME($)", "first_of($)", "first_of($, 3)"]
READS = ["(*&$)", "std::as_const($)", "std::move($)", "static_cast<const {}&>($)"]


def number(scope: Scope, depth: int) -> Node:
    def operand() -> Node:
        return expressions.number(scope, depth - 1)

    def whole() -> Node:
        return arithmetic.exactly(expressions.integer(scope, depth - 1), cxx.INT)

    def like(inner: Node, template: str, *before: Node) -> Node:
        return expression(type_of(inner), inner.magnitude, template, *before, inner)

    def through_reference() -> Node | None:
        place = expressions.read(scope, cxx.NUMBERS)
        return place and like(place, scope.pick(READS).format(type_of(place).name))

    def member_of_temporary() -> Node:
        count, value = whole(), expressions.tensor(scope, cxx.SCALAR, 0)
        template = scope.pick(["Record{$, $}.count", "Record{.count = $, .value = $}.count"])
        return expression(cxx.INT, count.magnitude, template, count, value)

    def through_arrow() -> Node | None:
        place = scope.find([cxx.RECORD])
        return expression(cxx.INT, cxx.STORED, "(&$)->count", place.code) if place else None

    def unevaluated() -> Node | None:
        place = scope.find(cxx.NUMBERS, writable=True)
        return expression(cxx.SIZE, 9, scope.pick(["sizeof($)", "sizeof($ = 1)"]), place.code) if place else None

    def same_address() -> Node | None:
        one = scope.find([cxx.INT, cxx.SCALAR, cxx.VECTOR, scope.pick(scope.types)])
        other = scope.find([one.type]) if one else None
        template = f"(&$ {scope.pick(['==', '!='])} &$)"
        return expression(cxx.BOOL, 2, template, one.code, other.code) if one and other else None

    def braced() -> Node:
        type_ = scope.pick([cxx.INT, cxx.LONG, cxx.DOUBLE])
        return like(arithmetic.exactly(operand(), type_), f"{type_.name}{{$}}")

    return scope.first_of(
        [
            (5, lambda: like(operand(), scope.pick(IDENTITIES))),
            (2, lambda: like(operand(), "(static_cast<void>($), $)", operand())),
            (2, through_reference),
            (1, member_of_temporary),
            (1, through_arrow),
            (1, unevaluated),
            (2, same_address),
            (1, braced),
            (1, lambda: cast(operand(), scope.pick([cxx.INT, cxx.LONG, cxx.DOUBLE, cxx.SHORT]), "{}($)")),
            (1, lambda: expression(cxx.BOOL, 2, "(not $)", expressions.condition(scope, depth - 1))),
            (
                1,
                lambda: expression(
                    cxx.INT, 128, scope.pick(["('a' + 0)", "0x1F", "0b101", "(1'0 - 010)", "(+kSeven)"])
                ),
            ),
        ]
    )
