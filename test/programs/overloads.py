"""Random uses of the classes in `classes.h`: directly, and by way of the standard library's algorithms and wrappers."""

import arithmetic
import cxx_types as cxx
import effects
import expressions
from arithmetic import expression
from cxx_types import DUAL, INT, METER, METERS, RANK, SCALAR, Type
from scope import Scope
from tree import Node, optional, text

Forms = list[tuple[str, list[Type]]]

# Each template with the types of its operands. `@` stands for both ends of a range of meters.
NUMBERS: Forms = [
    ("static_cast<int>($)", [METER]),
    ("($ + $)", [METER, INT]),
    ("static_cast<int>($)", [RANK]),
    ("$[$]", [METER, INT]),
    ("$($, $)", [METER, INT, INT]),
    ("$.twice($)", [METER, INT]),
    ("std::accumulate(@, $)", [INT]),
    ("static_cast<int>(std::count_if(@, [&](int each) { return each > 3; }))", []),
    ("std::optional<Meter>($)->count", [INT]),
    ("std::optional<int>($).value()", [METER]),
    ("std::pair<Meter, int>($, $).first.count", [INT, METER]),
    ("std::apply([](int each) { return each; }, std::make_tuple($))", [METER]),
    ("std::invoke([](Meter each) { return each.count; }, $)", [INT]),
]
BOOLEANS: Forms = [
    ("($ < $)", [RANK, RANK]),
    ("($ < $)", [METER, METER]),
    ("($ == $)", [DUAL, DUAL]),
    ("($ != $)", [DUAL, DUAL]),
    ("($ >= $)", [DUAL, DUAL]),
    ("static_cast<bool>($)", [DUAL]),
    ("std::any_of(@, [](int each) { return each % 3 == 0; })", []),
]
VALUES: dict[Type, Forms] = {
    RANK: [
        ("static_cast<Rank>($ & 3)", [INT]),
        ("std::min($, $)", [RANK, RANK]),
        ("std::max($, $)", [RANK, RANK]),
        ("std::max({$, $, Rank::middle})", [RANK, RANK]),
    ],
    METER: [
        ("Meter($)", [INT]),
        ("std::optional<Meter>($).value()", [INT]),
    ],
    DUAL: [
        ("Dual($)", [SCALAR]),
        ("($ + $)", [DUAL, DUAL]),
        ("($ * $)", [DUAL, INT]),
        ("(-$)", [DUAL]),
        ("std::optional<Dual>($).value()", [SCALAR]),
        ("std::accumulate(@, $, [](const Dual& total, int each) { return total * each; })", [DUAL]),
    ],
}
# `#` stands for a meter that may be written, and `@` for a range of such.
EFFECTS: Forms = [
    ("# = $", [INT]),
    ("# += $", [INT]),
    ("++#", []),
    ("#++", []),
    ("swap(#, #)", []),
    ("std::exchange(#, $)", [INT]),
    ("std::tie(#, #) = std::make_tuple($, $)", [INT, METER]),
    *[("std::fill(@, $)", [INT])] * 3,
    ("std::reverse(@)", []),
    ("std::for_each(@, [](Meter& each) { ++each; })", []),
    ("std::for_each(@, [](int each) { graph::print(each); })", []),
]


def _operand(scope: Scope, type_: Type, depth: int) -> Node:
    if type_ == INT:
        return arithmetic.cast(arithmetic.within(expressions.integer(scope, min(depth, 1)), 97), INT)
    return expressions.value(scope, type_, depth)


def _drawn(scope: Scope, forms: Forms, depth: int, *, writable: bool = False) -> Node | None:
    template, types = scope.pick(forms)
    while "#" in template and (meter := scope.find([METER], writable=True)):
        template = template.replace("#", meter.code, 1)
    if "@" in template and (meters := scope.find([METERS], writable=writable)):
        template = template.replace("@", f"{meters.code}.begin(), {meters.code}.end()")
    if "#" in template or "@" in template:
        return None
    return text(template, *(_operand(scope, type_, depth - 1) for type_ in types))


def number(scope: Scope, depth: int) -> Node | None:
    is_boolean = scope.chance(0.3)
    made = _drawn(scope, BOOLEANS if is_boolean else NUMBERS, depth)
    return made and expression(cxx.BOOL if is_boolean else INT, 2 if is_boolean else 2**14, "$", made)


def tensor(scope: Scope, depth: int) -> Node:
    return expression(SCALAR, 0, scope.pick(["$()", "$.value"]), value(scope, DUAL, depth))


def value(scope: Scope, type_: Type, depth: int) -> Node:
    def made() -> Node | None:
        # The first form makes one from another type, which ends the recursion.
        inner = _drawn(scope, VALUES[type_][: None if depth > 0 else 1], depth)
        return inner and expression(type_, 0, "$", inner)

    return scope.first_of([(3 if depth <= 0 else 1, lambda: expressions.read(scope, [type_])), (2, made)])


def effect(scope: Scope) -> Node | None:
    def between_ranges() -> Node | None:
        target, source = scope.find([METERS], writable=True), scope.find([cxx.INTS, cxx.UNSIGNEDS])
        if target is None or source is None:
            return None
        calls = ["copy($.begin(), $.end(), $.begin())"] * (source.type == cxx.INTS)
        calls.append("transform($.begin(), $.end(), $.begin(), [](auto each) -> int { return each % 9; })")
        return text(f"std::{scope.pick(calls)}", source.code, source.code, target.code)

    made = between_ranges() if scope.chance(0.2) else _drawn(scope, EFFECTS, 2, writable=True)
    return made and text("static_cast<void>($)", made)


def static_use(scope: Scope) -> Node:
    """A static member that is named through an object, whose expression has an effect."""
    meter = scope.find([METER], writable=True) if scope.chance(0.5) else None
    if meter:
        owner = text(scope.pick(["(++$)", "($ = 3)", "($++)"]), meter.code)
    elif scope.chance(0.5):
        owner = text(f"noted({next(scope.serials)}, Meter(1))")
    else:
        owner = text("(static_cast<void>($), Meter(1))", effects.effect(scope))
    if scope.chance(0.3):
        return expression(INT, 97, scope.pick(["(+$.kLimit)", "(+$.step)"]), owner)
    return expression(INT, 2**14, "$.twice($)", owner, _operand(scope, INT, 1))


def held_in_optional(scope: Scope) -> Node:
    """An `optional` that is filled from another type, and then stays engaged."""
    name, (type_, source) = scope.name("o"), scope.pick([(METER, INT), (DUAL, SCALAR), (INT, METER)])
    operands = [_operand(scope, source, 1) for _ in range(2)]
    steps = scope.pick([" = $;\n@ = $", ";\n@ = $;\n@ = $", "(($));\n@.emplace($)"]).replace("@", name)
    scope.add(f"(*{name})", type_)
    return optional(f"std::optional<{type_.name}> {name}{steps};\n", *operands, declares=[name])
