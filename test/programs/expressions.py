"""Random expressions that write nothing. All that can fail throw `graph::Error`, so their order does not matter."""

from collections.abc import Sequence

import arithmetic
import cxx_types as cxx
import folds
import grammar
import inexact
import lists
import matrices
import mixed
import overloads
import reals
import windows
from arithmetic import cast, expression, literal, type_of
from cxx_types import Type
from scope import Scope
from tree import Node, listed, text

COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]


def value(scope: Scope, type_: Type, depth: int = 2) -> Node:
    """What may initialise a variable of the type."""
    if type_ == cxx.BOOL and scope.chance(0.7):
        return boolean(scope, depth)
    if type_.is_number:
        return arithmetic.storable(number(scope, depth), type_)
    if type_.kind == "real":
        return reals.value(scope, type_, depth)
    if type_.kind == "mixed":
        return mixed.value(scope, type_, depth)
    if type_.kind == "inexact":
        return inexact.value(scope, type_, depth)
    if type_ in cxx.OVERLOADED:
        return overloads.value(scope, type_, depth)
    return tensor(scope, type_, depth) if type_.kind == "tensor" else _aggregate(scope, type_, depth)


def read(scope: Scope, types: Sequence[Type]) -> Node | None:
    place = scope.find(types)
    return expression(place.type, place.type.stored, "$", place.code) if place else None


def condition(scope: Scope, depth: int = 2) -> Node:
    """What converts to `bool` in a condition."""
    return scope.first_of(
        [
            (6, lambda: boolean(scope, depth)),
            (5, lambda: text(f"($ {scope.pick(COMPARISONS)} $)", tensor(scope, cxx.SCALAR, 1), _operand(scope, 0))),
            (1, lambda: text(f"{scope.pick(['any', 'all'])}($ > $)", tensor(scope, cxx.VECTOR, 1), _operand(scope, 0))),
            (1, lambda: text("($ % 2)", tensor(scope, cxx.SCALAR, 1))),
            (1, lambda: number(scope, depth - 1)),
            (5, lambda: text("($ > 0)", reals.value(scope, cxx.REAL, 1)) if scope.find([cxx.REAL]) else None),
            (scope.weight("mixed", 2), lambda: mixed.condition(scope)),
            (scope.weight("inexact", 2), lambda: inexact.condition(scope)),
        ]
    )


def boolean(scope: Scope, depth: int) -> Node:
    def make(template: str, *operands: Node) -> Node:
        return expression(cxx.BOOL, 2, template, *operands)

    def logical(template: str) -> Node | None:
        return make(template, *(condition(scope, depth - 1) for _ in range(template.count("$")))) if depth > 0 else None

    return scope.first_of(
        [
            (4, lambda: make(f"($ {scope.pick(COMPARISONS)} $)", number(scope, depth - 1), number(scope, 0))),
            (1, lambda: read(scope, [cxx.BOOL])),
            (3, lambda: logical(scope.pick(["($ && $)", "($ || $)", "!$"]))),
        ]
    )


def integer(scope: Scope, depth: int) -> Node:
    made = number(scope, depth)
    return made if type_of(made).is_integer else cast(made, cxx.INT)


def number(scope: Scope, depth: int) -> Node:
    def item() -> Node:
        type_ = scope.pick(cxx.NUMBERS)
        return expression(type_, type_.largest, f"$.{scope.item(type_)}", tensor(scope, cxx.SCALAR, depth - 1))

    def plain_literal() -> Node:
        return literal(scope.pick([cxx.INT] * 6 + [cxx.UNSIGNED, cxx.LONG, *cxx.FLOATS]), small(scope))

    if depth <= 0 or scope.chance(0.2):
        return scope.first_of(
            [
                (6, lambda: read(scope, cxx.NUMBERS)),
                (2, plain_literal),
                (2, item),
                (2, lambda: lists.size(scope)),
                (2, lambda: _host_element(scope, cxx.NUMBERS)),
                (4 * bool(scope.packs), lambda: folds.number(scope)),
                (scope.weight("matrices", 20) * (depth > 0), lambda: matrices.number(scope)),
            ]
        )

    def operand() -> Node:
        return number(scope, depth - 1)

    def whole() -> Node:
        return integer(scope, depth - 1)

    def quotient() -> Node:
        return arithmetic.on_bits(scope.pick("/%"), whole(), arithmetic.divisor(whole(), scope.pick("+-")))

    def unary() -> Node:
        inner = operand()
        type_ = cxx.promoted(type_of(inner))
        inner = inner if type_.wraps else arithmetic.within(inner, type_.safe)
        operator = scope.pick("-+~" if type_.is_integer else "-+")
        return expression(type_, type_.largest if type_.wraps else inner.magnitude + 1, f"({operator}$)", inner)

    return scope.first_of(
        [
            (5, lambda: arithmetic.additive(scope.pick("+-"), operand(), operand())),
            (2, lambda: arithmetic.additive("*", operand(), whole())),
            (2, quotient),
            (2, lambda: arithmetic.on_bits(scope.pick(["&", "|", "^", "<<", ">>"]), whole(), whole())),
            (1, unary),
            (2, lambda: cast(operand(), scope.pick(cxx.NUMBERS), scope.pick(["static_cast<{}>($)", "(({})$)"]))),
            (2, lambda: arithmetic.choice(condition(scope, depth - 1), operand(), operand())),
            (1, lambda: boolean(scope, depth - 1)),
            (2, item),
            (3, lambda: _library_call(scope, operand(), operand())),
            (scope.weight("grammar", 10), lambda: grammar.number(scope, depth)),
            (scope.weight("folds", 2), lambda: folds.called(scope, scope.pick(folds.NUMBERS))),
            (scope.weight("overloads", 8), lambda: overloads.number(scope, depth)),
        ]
    )


def small(scope: Scope) -> float:
    return scope.random.randint(-12, 28) / 4


def _library_call(scope: Scope, first: Node, second: Node) -> Node:
    type_ = type_of(first)
    if type_.kind == "floating" and scope.chance(0.7):
        one = cxx.constant(type_, 1)
        unary = [f"std::{name}($)" for name in ("floor", "ceil", "trunc", "round", "fabs", "abs")]
        call = scope.pick([*unary, f"std::fmax($, {one})", f"std::copysign({one}, $)"])
        return expression(type_, first.magnitude + 1, call, first)
    if type_.kind == "signed" and scope.chance(0.3):
        first = arithmetic.within(first, cxx.STORED)
        return expression(cxx.promoted(type_), first.magnitude, "std::abs($)", first)
    if type_ != cxx.BOOL and scope.chance(0.25):
        return expression(type_, 6, f"std::clamp<{type_.name}>($, 1, 5)", first)
    second = cast(second, type_)
    call = scope.pick(["min", "max"]) + scope.pick(["($, $)", "($, $)", "({$, $})"])
    return expression(type_, max(first.magnitude, second.magnitude), f"std::{call}", first, second)


def host_element(scope: Scope, types: Sequence[Type], *, writable: bool) -> tuple[str, Type] | None:
    """`container[counter]`, which makes the counter's loop unroll."""
    place = scope.find([each for each in cxx.SEQUENCES if each.members[0][1] in types], writable=writable)
    if place is None or not scope.counters:
        return None
    return f"{place.code}[{scope.pick(scope.counters)}]", place.type.members[0][1]


def _host_element(scope: Scope, types: Sequence[Type]) -> Node | None:
    found = host_element(scope, types, writable=False)
    return None if found is None else expression(found[1], found[1].stored, "$", found[0])


def index(scope: Scope) -> Node:
    """An index of a tensor, now and then out of range."""
    if scope.chance(0.3):
        return text(str(scope.random.randrange(-cxx.LENGTH, cxx.LENGTH)))
    return text(f"$ % {cxx.LENGTH + 2 * scope.chance(0.1)}", _operand(scope, 0))


def _operand(scope: Scope, depth: int) -> Node:
    """What leaves an `i32` tensor's dtype as it is."""
    return tensor(scope, cxx.SCALAR, depth) if scope.chance(0.4) else integer(scope, depth)


def tensor(scope: Scope, type_: Type, depth: int) -> Node:
    def make(template: str, *holes: Node) -> Node:
        return expression(type_, 0, template, *holes)

    def same() -> Node:
        return tensor(scope, type_, depth - 1)

    def of_higher_rank(template: str, *holes: Node) -> Node | None:
        higher = {cxx.SCALAR: cxx.VECTOR, cxx.VECTOR: cxx.MATRIX}.get(type_)
        if higher is None:
            return None
        source = read(scope, [higher]) if depth <= 0 else tensor(scope, higher, depth - 1)
        return source and make(template, source, *holes)

    def of_variable() -> Node | None:
        names = [name for name, its_type in scope.variables if its_type == type_]
        return make(f"{scope.pick(names)}.value()") if names else None

    def filled() -> Node:
        return make("($ + $)", literal(type_, 0), integer(scope, depth - 1))

    if depth <= 0 or scope.chance(0.25):
        return scope.first_of(
            [
                (8, lambda: read(scope, [type_])),
                (2, of_variable),
                (3, lambda: _host_element(scope, [type_])),
                (1, lambda: of_higher_rank("$[$]", text(str(scope.random.randrange(cxx.LENGTH))))),
                (0.3, lambda: literal(type_, small(scope))),
                (5 * bool(scope.packs), lambda: folds.tensor(scope, type_)),
            ]
        )
    return scope.first_of(
        [
            (6, lambda: make(f"($ {scope.pick('++--*^&|')} $)", same(), _operand(scope, depth - 1))),
            (2, lambda: make(f"($ {scope.pick('+-*')} $)", scope.pick([same(), _operand(scope, depth - 1)]), same())),
            (1, lambda: make(f"($ {scope.pick('/%')} {scope.pick([2, 3, 7, -2])})", same())),
            (0.2, lambda: make("($ / $)", same(), _operand(scope, 0))),
            (1, lambda: make(scope.pick(["(-$)", "abs($)", "sign($)"]), same())),
            (1, lambda: make("maximum($, $)", same(), same())),
            (1, lambda: None if type_.rank else make("std::min<Tensor>($, $)", same(), same())),
            (1, lambda: make("where($ > 1, $, $)", same(), same(), same())),
            (2, lambda: make("($ ? $ : $)", condition(scope, depth - 1), same(), same())),
            (3, lambda: of_higher_rank("$[$]", index(scope))),
            (1, lambda: of_higher_rank(scope.pick(["sum($, 0)", "max($, -1)"]))),
            (1, filled),
            (6, lambda: lists.tensor(scope, type_, depth)),
            (scope.weight("windows", 20), lambda: windows.scalar(scope, depth) if type_ == cxx.SCALAR else None),
            (scope.weight("folds", 2), lambda: None if type_.rank else folds.called(scope, type_)),
            (scope.weight("overloads", 3), lambda: None if type_.rank else overloads.tensor(scope, depth - 1)),
        ]
    )


def _aggregate(scope: Scope, type_: Type, depth: int) -> Node:
    def built() -> Node:
        if type_.element:
            return lists.built(scope, type_)
        members = [arithmetic.exactly(value(scope, member, min(depth, 1)), member) for _, member in type_.members]
        return expression(type_, 0, f"{type_.name}{{$}}", listed(members))

    def chosen() -> Node | None:
        if depth <= 1:
            return None
        return arithmetic.choice(condition(scope, 1), _aggregate(scope, type_, 0), _aggregate(scope, type_, 0))

    return scope.first_of([(3, lambda: read(scope, [type_])), (2, built), (1, chosen)])
