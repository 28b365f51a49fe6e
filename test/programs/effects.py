"""Random expressions that write or call. Only order.py combines them where the order of evaluation is open."""

from collections.abc import Sequence

import arithmetic
import arrays
import cxx_types as cxx
import expressions
import folds
import inexact
import lifetimes
import lists
import mixed
import order
import overloads
import reals
import strings
import windows
from arithmetic import expression
from cxx_types import Type
from expressions import condition, integer, number, tensor, value
from scope import Parameter, Scope
from tree import Node, listed, text

TENSORS = [cxx.SCALAR, cxx.VECTOR, cxx.MATRIX]
HOST_CALL = 'graph::host_call([](const Tensor& shown) { driver::show("host", shown); }, $)'


def effect(scope: Scope) -> Node:
    """An expression to evaluate for its effect alone."""
    return scope.first_of(
        [
            (6, lambda: _assignment(scope, scope.types)),
            (6, lambda: _number_update(scope)),
            (3, lambda: _tensor_update(scope)),
            (3, lambda: _element_update(scope)),
            (15, lambda: lists.change(scope, cxx.LISTS)),
            (60, lambda: reals.change(scope)),
            (scope.weight("mixed", 25), lambda: mixed.change(scope)),
            (scope.weight("inexact", 25), lambda: inexact.change(scope)),
            (scope.weight("overloads", 30), lambda: overloads.effect(scope)),
            (scope.weight("statics", 4), lambda: text("graph::print($)", overloads.static_use(scope))),
            (scope.weight("lifetimes", 10), lambda: lifetimes.effect(scope)),
            (scope.weight("order", 8), lambda: order.effect(scope)),
            (scope.weight("arrays", 6), lambda: arrays.effect(scope)),
            (scope.weight("strings", 12), lambda: strings.effect(scope)),
            (scope.weight("windows", 12), lambda: windows.change(scope)),
            (10 * bool(scope.packs), lambda: folds.effect(scope)),
            (1, lambda: _swap(scope)),
            (1, lambda: _tie(scope)),
            (7, lambda: call(scope, [cxx.VOID, *scope.types])),
            (3, lambda: _variable_update(scope)),
            (2, lambda: _draw(scope)),
            (0.5, lambda: text(HOST_CALL, tensor(scope, scope.pick(TENSORS), 1))),
            # Always possible, which ends the recursion below where nothing may be written.
            (2, lambda: text("graph::print($)", number(scope, 1))),
            (0.5, lambda: text("static_cast<void>($)", test(scope))),
            (0.5, lambda: text("$ ? void($) : void($)", condition(scope), effect(scope), effect(scope))),
        ]
    )


def test(scope: Scope) -> Node:
    """A condition, which may have effects."""

    def compared() -> Node | None:
        left = _with_effect(scope, [*cxx.NUMBERS, cxx.SCALAR])
        return left and text(f"($ {scope.pick(expressions.COMPARISONS)} {scope.random.randrange(4)})", left)

    return scope.first_of(
        [
            (10, lambda: condition(scope)),
            (2, compared),
            (2, lambda: text(f"($ {scope.pick(['&&', '||'])} $)", test(scope), test(scope))),
            (0.3, lambda: text("(void($), $)", effect(scope), condition(scope))),
        ]
    )


def source(scope: Scope, type_: Type) -> Node:
    """As `expressions.value`, but it may have effects."""
    made = _with_effect(scope, cxx.NUMBERS if type_.is_number else [type_]) if scope.chance(0.25) else None
    if made is None:
        return value(scope, type_)
    if scope.chance(0.3):
        made = arithmetic.choice(test(scope), made, value(scope, type_, 1))
    return arithmetic.storable(made, type_)


def call(scope: Scope, results: Sequence[Type]) -> Node | None:
    functions = [
        function
        for function in scope.functions
        if function.result in results
        and scope.affords(function.runs)
        and (scope.may_write_globals or not function.writes_globals)
    ]
    if not functions:
        return None
    function = scope.pick(functions)
    arguments = [argument for each in function.parameters if (argument := _argument(scope, each))]
    if len(arguments) < len(function.parameters):
        return None
    scope.note_runs(function.runs)
    return expression(function.result, function.result.stored, f"{function.callee}($)", listed(arguments))


def _argument(scope: Scope, parameter: Parameter) -> Node | None:
    if parameter.is_pack:
        return folds.arguments(scope, parameter.type)
    if not parameter.is_output:
        return value(scope, parameter.type, 1)
    place = scope.find([parameter.type], writable=True)
    return text("&$" if parameter.is_pointer else "$", place.code) if place else None


def _with_effect(scope: Scope, types: Sequence[Type]) -> Node | None:
    def exchange() -> Node | None:
        place = scope.find(types, writable=True)
        if place is None or place.type.is_on_heap:
            return None
        # The new value is copied first, since it may be the old one, which is moved from.
        template = "std::exchange($, $)" if place.type.is_number else f"std::exchange($, {place.type.name}($))"
        return expression(place.type, place.type.stored, template, place.code, value(scope, place.type, 1))

    def update() -> Node | None:
        return _number_update(scope) if cxx.INT in types else None

    def calling() -> Node | None:
        return call(scope, types)

    def assigning() -> Node | None:
        return _assignment(scope, types, is_used=True)

    def ordered() -> Node | None:
        return order.number(scope, 2) if cxx.INT in types else order.tensor(scope, 2) if cxx.SCALAR in types else None

    def static() -> Node | None:
        return overloads.static_use(scope) if cxx.INT in types else None

    makers = [exchange, update, update, calling, calling, assigning]
    makers += [ordered] * 4 * ("order" in scope.features) + [static] * 2 * ("statics" in scope.features)
    return scope.pick(makers)()


def _target(scope: Scope, types: Sequence[Type], is_used: bool = False) -> tuple[Node, Type] | None:
    if scope.chance(0.5) and (element := expressions.host_element(scope, types, writable=True)):
        return text("$", element[0]), element[1]
    place = scope.find(types, writable=True)
    if place is None:
        return None
    if scope.chance(0.12) and (other := scope.find([place.type], writable=True)):
        chosen = text("($ ? $ : $)", condition(scope, 1), place.code, other.code)
        # The docs allow a chosen object of a class to be assigned only in a statement.
        if not is_used or place.type.is_number or place.type.name == "Tensor":
            return chosen, place.type
    return text("$", place.code), place.type


def _assignment(scope: Scope, types: Sequence[Type], is_used: bool = False) -> Node | None:
    if (found := _target(scope, types, is_used)) is None:
        return None
    target, type_ = found
    if type_.is_on_heap:
        return expression(type_, 0, "($ = static_cast<const $&>($))", target, type_.name, source(scope, type_))
    return expression(type_, type_.stored, "($ = $)", target, source(scope, type_))


def _number_update(scope: Scope) -> Node | None:
    if (found := _target(scope, cxx.NUMBERS)) is None:
        return None
    target, type_ = found

    def make(template: str, *operands: Node) -> Node:
        return expression(type_, type_.stored, template, target, *operands)

    def step() -> Node:
        if not type_.wraps:
            return arithmetic.within(source(scope, type_), cxx.STEP)
        operand = integer(scope, 2)
        return operand if type_.bits >= arithmetic.type_of(operand).bits >= 32 else arithmetic.within(operand, 2**16)

    def on_bits() -> Node | None:
        if not type_.is_integer:
            return None
        if not type_.wraps:
            divisor = arithmetic.divisor(arithmetic.cast(integer(scope, 1), cxx.INT), scope.pick("+-"))
            return scope.pick([make(f"($ {scope.pick('/%')}= $)", divisor), make("($ >>= $ & 3)", integer(scope, 1))])
        return scope.pick(
            [
                make(f"($ {scope.pick('&|^')}= $)", integer(scope, 2)),
                make("($ *= $)", arithmetic.within(integer(scope, 1), 97)),
                make(f"($ {scope.pick('/%')}= $)", arithmetic.divisor(integer(scope, 1), scope.pick("+-"))),
                make(f"($ {scope.pick(['<<', '>>'])}= $ & 7)", integer(scope, 1)),
            ]
        )

    return scope.first_of(
        [
            (4, lambda: make(f"($ {scope.pick('+-')}= $)", step())),
            (2, lambda: None if type_ == cxx.BOOL else make(scope.pick(["(++$)", "(--$)", "($++)", "($--)"]))),
            (2, on_bits),
            (0.5, lambda: None if type_.wraps else make("($ *= $)", _sign(scope))),
        ]
    )


def _sign(scope: Scope) -> Node:
    return expression(cxx.INT, 1, "($ < 1 ? -1 : 1)", number(scope, 1))


def _change(scope: Scope, target: Node, type_: Type, operators: Sequence[str]) -> Node:
    if scope.chance(0.15):
        return text(scope.pick(["++$", "--$"]), target)
    operand = integer(scope, 2) if scope.chance(0.4) else tensor(scope, scope.pick([type_, cxx.SCALAR]), 2)
    return text(f"$ {scope.pick(operators)} $", target, operand)


def _tensor_update(scope: Scope) -> Node | None:
    found = _target(scope, TENSORS)
    return None if found is None else _change(scope, *found, ["+=", "+=", "-=", "*=", "^="])


def _variable_update(scope: Scope) -> Node | None:
    if not scope.variables:
        return None
    name, type_ = scope.pick(scope.variables)
    return text(scope.pick(["$.assign($)", "$ += $", "$ -= $", "$ *= $"]), name, tensor(scope, type_, 2))


def _draw(scope: Scope) -> Node | None:
    place = scope.find([cxx.SCALAR], writable=True)
    if place is None or not scope.generators or not scope.may_write_globals:
        return None
    return text("$ = astype(uniform($, {}) * 8, graph::i32)", place.code, scope.pick(scope.generators))


def _element(scope: Scope) -> tuple[Node, Type] | None:
    place = scope.find([cxx.VECTOR, cxx.MATRIX], writable=True)
    if place is None:
        return None
    if place.type == cxx.VECTOR:
        return text("$[$]", place.code, expressions.index(scope)), cxx.SCALAR
    if scope.chance(0.5):
        return text("$[$][$]", place.code, expressions.index(scope), expressions.index(scope)), cxx.SCALAR
    return text(scope.pick(["$[$]", "$.at(1, $)"]), place.code, expressions.index(scope)), cxx.VECTOR


def _element_update(scope: Scope) -> Node | None:
    found = _element(scope)
    return None if found is None else _change(scope, *found, ["=", "=", "+=", "-="])


def _swap(scope: Scope) -> Node | None:
    if scope.chance(0.3) and (one := _element(scope)) and (other := _element(scope)) and one[1] == other[1]:
        return text("swap($, $)", one[0], other[0])
    first = scope.find([type_ for type_ in scope.types if not type_.is_on_heap], writable=True)
    second = first and scope.find([first.type], writable=True)
    return text("std::swap($, $)", first.code, second.code) if first and second else None


def _tie(scope: Scope) -> Node | None:
    first, second = (scope.find([*cxx.NUMBERS, *TENSORS], writable=True) for _ in range(2))
    if first is None or second is None:
        return None
    values = [text("Tensor($)" if p.type in TENSORS else "$", value(scope, p.type, 1)) for p in (first, second)]
    maker = scope.pick(["make_tuple", "make_pair"])
    return text(f"std::tie($, $) = std::{maker}($, $)", first.code, second.code, *values)
