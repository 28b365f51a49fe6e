"""Random statements and function bodies. Every loop counts its trips with a variable that nothing else writes."""

import re
from collections.abc import Sequence

import arithmetic
import containers
import cxx_types as cxx
import effects
import expressions
import folds
import library_types
import lists
import mixed
import overloads
import reals
from cxx_types import Type
from scope import Function, Parameter, Scope
from tree import Node, fill, listed, optional, text

MAX_DEPTH = 4
EXCEPTIONS = ['std::runtime_error("stop")', 'std::out_of_range("far")', "7"]


def parameters(scope: Scope, types: Sequence[Type]) -> list[Parameter]:
    forms = ["{}", "{}", "{}", "const {}&", "const {}&", "{}&", "{}&", "{}*"]
    return [Parameter(scope.name("p"), type_, scope.pick(forms)) for type_ in types]


def helper_signature(scope: Scope) -> tuple[list[Parameter], Type]:
    common = [cxx.INT, cxx.SCALAR, cxx.VECTOR, scope.pick(scope.types)]
    types = [scope.pick(common) for _ in range(scope.random.randint(1, 3))]
    pack = [folds.parameter(scope)] if scope.chance(scope.weight("folds", 0.7)) else []
    return parameters(scope, types) + pack, scope.pick([cxx.VOID, cxx.BOOL, *common])


def function_body(
    inner: Scope, taken: Sequence[Parameter], length: int, opening: Sequence[Node] = ()
) -> tuple[Node, Node]:
    """The parameter list and the body of the function whose scope is `inner`."""
    inner.packs = [*inner.packs, *(each for each in taken if each.is_pack)]
    for each in (each for each in taken if not each.is_pack):
        inner.add(f"(*{each.name})" if each.is_pointer else each.name, each.type, writable="const" not in each.form)
    declared = listed([f"{each.form.format(each.type.name)} {each.name}" for each in taken])
    # Without this, most programs would have no variable of a feature's types.
    if inner.depth < MAX_DEPTH - 1 and (special := [type_ for type_ in inner.types if type_ not in cxx.VALUES]):
        opening = [*opening, _variable(inner, special)]
    body = [*opening, *(statement(inner) for _ in range(length))]
    if inner.chance(0.7):
        body.append(_print(inner, 8))
    if inner.result != cxx.VOID:
        body.append(_return(inner))
    return Node([declared], declares=[each.name for each in taken]), Node(["{\n", *body, "}"])


def statement(scope: Scope) -> Node:
    nesting = max(MAX_DEPTH - scope.depth, 0) / MAX_DEPTH
    return scope.first_of(
        [
            (10, lambda: optional("$;\n", effects.effect(scope))),
            (4, lambda: _variable(scope)),
            (2, lambda: None if scope.find(cxx.LISTS) else _variable(scope, cxx.LISTS)),
            (scope.weight("mixed", 1), lambda: _variable(scope, cxx.ACCUMULATORS)),
            (scope.weight("mixed", 8), lambda: mixed.joined(scope)),
            (scope.weight("containers", 3), lambda: containers.Script(scope).block()),
            (scope.weight("containers", 2), lambda: containers.moved(scope)),
            (scope.weight("overloads", 1.5), lambda: overloads.held_in_optional(scope)),
            (scope.weight("types", 2), lambda: library_types.block(scope)),
            (1, lambda: _alias(scope)),
            (0.5, lambda: _bindings(scope)),
            (0.7, lambda: _tally(scope)),
            (1.5, lambda: _print(scope, 2)),
            (0.3, lambda: optional('graph::check(!$ || $, "held");\n', *(expressions.condition(scope) for _ in "ab"))),
            (1 + 2 * len(scope.exits), lambda: optional("if ($) $", effects.test(scope), _exit(scope))),
            (7 * nesting, lambda: _if(scope)),
            (2 * nesting, lambda: _switch(scope)),
            (10 * nesting, lambda: _loop(scope) if scope.affords(cxx.LENGTH) else None),
            (2 * nesting, lambda: _lambda(scope)),
            (2 * nesting, lambda: _gradient(scope)),
        ]
    )


def _block(inner: Scope, exit_chance: float = 0.05) -> Node:
    body = [statement(inner) for _ in range(inner.pick([1, 1, 2, 2, 3]))]
    if inner.chance(exit_chance):
        body.append(optional("$", _exit(inner)))
    return Node(["{\n", *body, "}\n"], is_block=True)


def _return(scope: Scope) -> Node:
    return text("return;\n") if scope.result == cxx.VOID else text("return $;\n", effects.source(scope, scope.result))


def _exit(scope: Scope) -> Node:
    return scope.first_of(
        [
            (8, lambda: text(f"{scope.pick(sorted(scope.exits))};\n") if scope.exits else None),
            (3, lambda: _return(scope)),
            (0.6, lambda: text(f"throw {scope.pick(EXCEPTIONS)};\n")),
        ]
    )


def _print(scope: Scope, count: int) -> Node:
    codes = [
        each.code for each in scope.places if each.type.is_number or each.type.kind in ("tensor", "mixed", "inexact")
    ]
    shown = [optional(", $", code) for code in scope.random.sample(codes, min(count, len(codes)))]
    computed = optional(", $", expressions.number(scope, 2))
    if revealed := mixed.revealed(scope):
        shown.append(optional(", $", revealed))
    digits = ", std::setprecision(17)" * bool(scope.find([*cxx.INEXACT, *cxx.MIXED_KINDS]))
    return optional(f'graph::print("at {next(scope.serials)}"{digits}$$);\n', Node(shown), computed)


def _variable(scope: Scope, types: Sequence[Type] = ()) -> Node:
    name, type_, is_const = scope.name("v"), scope.pick(types or scope.types), scope.chance(0.15)
    initial, spelt = effects.source(scope, type_), type_.name
    if scope.chance(0.2):
        initial, spelt = arithmetic.exactly(initial, type_), spelt if spelt == "Tensor" else "auto"
    scope.add(name, type_, writable=not is_const)
    return optional(f"{'const ' * is_const}{spelt} {name} = $;\n", initial, declares=[name])


def _alias(scope: Scope) -> Node | None:
    if (place := scope.find(scope.types)) is None:
        return None
    name, is_pointer = scope.name("r"), scope.chance(0.4)
    spelt = "const " * (not place.writable) + scope.pick([place.type.name, "auto"])
    scope.add(f"(*{name})" if is_pointer else name, place.type, writable=place.writable)
    return optional(
        f"{spelt}* {name} = &$;\n" if is_pointer else f"{spelt}& {name} = $;\n", place.code, declares=[name]
    )


def _tally(scope: Scope) -> Node | None:
    """An object whose destructor writes a whole variable. A member might by then be part of the function's result."""
    place = scope.find([cxx.INT, cxx.UNSIGNED, cxx.LONG], writable=True)
    if place is None or not re.fullmatch(r"[pv]_\d+", place.code):
        return None
    name = scope.name("tally")
    return optional(f"const Tally<{place.type.name}> {name}{{{place.code}}};\n", declares=[name])


def _bindings(scope: Scope) -> Node:
    type_ = scope.pick(cxx.PRODUCTS)
    place = scope.find([type_], writable=True) if scope.chance(0.5) else None
    initial = place.code if place else effects.source(scope, type_)
    names = [scope.name("b") for _ in type_.members]
    for name, (_, member) in zip(names, type_.members, strict=True):
        scope.add(name, member)
    return optional(f"auto{'&' * bool(place)} [{', '.join(names)}] = $;\n", initial, declares=names)


def _if(scope: Scope) -> Node:
    scope = scope.nested()
    scope.depth -= 1
    start = _variable(scope) if scope.chance(0.1) else ""
    first = fill("if ($$) $", start, effects.test(scope), _block(scope.nested(), 0.3))
    arms = [
        optional("else if ($) $", effects.test(scope), _block(scope.nested(), 0.3))
        for _ in range(scope.pick([0, 0, 0, 1, 2]))
    ]
    if scope.chance(0.5):
        arms.append(optional("else $", _block(scope.nested(), 0.2)))
    return Node([*first, *arms], removable=True)


def _switch(scope: Scope) -> Node:
    subject = arithmetic.cast(expressions.integer(scope, 1), scope.pick([cxx.INT, cxx.LONG, cxx.SHORT]))
    labels = [f"case {label}:\n" for label in range(-1, 4)] + ["default:\n"]
    cases = []
    for label in scope.random.sample(labels, scope.random.randint(2, 4)):
        body = text("$", _block(scope.nested("break"), 0.2)) if scope.chance(0.8) else ";\n"
        cases.append(optional("$$$", label, body, optional("break;\n") if scope.chance(0.6) else ""))
    return Node(fill("switch ($ % 4) {\n$}\n", subject, Node(cases)), removable=True, takes_exits=True)


def _loop(scope: Scope) -> Node:
    inner, name, trips = scope.nested("break", "continue", runs=cxx.LENGTH), scope.name("i"), scope.random.randint(1, 4)

    def make(template: str, *holes: str | Node, type_: Type = cxx.INT, writable: bool = False) -> Node:
        """The template has `@` for the loop's variable and `#` for the body."""
        inner.add(name, type_, writable=writable)
        head, tail = template.replace("@", name).split("#")
        split = head.count("$")
        parts = [*fill(head, *holes[:split]), _block(inner), *fill(tail, *holes[split:])]
        return Node(parts, removable=True, takes_exits=True, declares=[name])

    def test() -> Node:
        return effects.test(scope.nested(runs=cxx.LENGTH))

    def counted() -> Node:
        type_ = scope.pick([cxx.INT, cxx.INT, cxx.SIZE, cxx.BYTE])
        inner.counters.append(name)
        return make(f"for ({type_.name} @ = 0; @ < {trips}; {scope.pick(['++@', '@++', '@ += 1'])}) #", type_=type_)

    def over_container() -> Node | None:
        if (place := scope.find([*cxx.SEQUENCES, cxx.METERS])) is None:
            return None
        form = scope.pick(["auto", "const auto&", "auto&"])
        writable = form == "auto" or (form == "auto&" and place.writable)
        return make(f"for ({form} @ : $) #", place.code, type_=place.type.members[0][1], writable=writable)

    def over_tensor() -> Node | None:
        if (place := scope.find([cxx.VECTOR, cxx.MATRIX])) is None:
            return None
        row = cxx.SCALAR if place.type == cxx.VECTOR else cxx.VECTOR
        return make("for (Tensor @ : $) #", place.code, type_=row, writable=True)

    def over_list() -> Node | None:
        if (place := scope.find(lists.KINDS)) is None:
            return None
        template = f"for (int @n = 0; const Tensor& @ : $) {{\nif (++@n > {cxx.LENGTH}) break;\n#}}\n"
        return make(template, place.code, type_=lists.element_of(place.type))

    def over_range() -> Node:
        stop = expressions.tensor(scope, cxx.SCALAR, 1)
        return make("for (Tensor @ : graph::range($ % 5)) #", stop, type_=cxx.SCALAR, writable=True)

    return scope.first_of(
        [
            (4, counted),
            (2, lambda: make("for (int @ = 0; @ < ($ & 3); ++@) #", expressions.integer(scope, 1))),
            (1, lambda: make("for (int @ = $ & 7; @ > 0; @ -= 2) #", expressions.integer(scope, 1))),
            (1, lambda: make(f"for (int @ = 0; @ < {trips} && $; ++@, void($)) #", test(), effects.effect(inner))),
            (2, lambda: make(f"int @ = 0;\nwhile (@++ < {trips} && $) #", test())),
            (2, lambda: make(f"int @ = 0;\ndo #while ($ && ++@ < {trips});\n", test())),
            (1, lambda: make(f"int @ = 0;\nwhile (true) {{\nif (++@ > {trips}) break;\n#}}\n")),
            (2, over_container),
            (1, over_tensor),
            (3, over_list),
            (1, over_range),
        ]
    )


def _lambda(scope: Scope) -> Node:
    name, capture = scope.name("lambda"), scope.pick(["&", "&", "="])
    is_mutable = capture == "=" and scope.chance(0.4)
    taken, result = helper_signature(scope)
    inner = scope.inside_function(result)
    inner.depth = max(inner.depth, MAX_DEPTH - 1)
    if capture == "=" and not is_mutable:
        inner.freeze(lambda place: not place.is_global)
        inner.functions = [function for function in inner.functions if not function.is_mutable]
    declared, body = function_body(inner, taken, scope.random.randint(1, 3))
    scope.functions.append(Function(name, taken, result, inner.peak_runs[0], is_mutable=is_mutable))
    template = f"auto {name} = [{capture}]($){' mutable' * is_mutable} -> {result.name} $;\n"
    return optional(template, declared, body, declares=[name])


def _gradient(scope: Scope) -> Node | None:
    """Inside another one, it is by that one's values, and so gives a second derivative."""
    if scope.runs > cxx.LENGTH:
        return None
    name, point, total, kept = (scope.name(stem) for stem in "vxtl")
    is_nested = scope.find([cxx.REALS]) is not None
    start = reals.value(scope, cxx.REALS, 1) if is_nested else reals.converted(scope, cxx.REALS)
    # Claiming more runs than there are keeps its loops shallow, and so the slopes small.
    inner = scope.inside_function(cxx.REAL)
    inner.runs = scope.runs * 8
    inner.depth = max(inner.depth, MAX_DEPTH - 2)
    # The loss may read what is outside, but a gradient must not escape through it.
    inner.freeze(lambda place: place.type in (*reals.KINDS, cxx.REAL_LIST))
    for code, type_ in ((point, cxx.REALS), (total, cxx.REAL), (kept, cxx.REAL_LIST)):
        inner.add(code, type_)
    body = Node([statement(inner) for _ in range(scope.random.randint(2, 4))])
    ending = text(
        f"return $ + sum({point} * {total}) + ({kept}.empty() ? {total} : sum(square(stack({kept}))));\n",
        reals.value(inner, cxx.REAL, 1),
    )
    scope.note_runs(max(inner.peak_runs[0] // inner.runs, 1))
    head = f"grad([&](Tensor {point}) -> Tensor {{\nTensor {total} = {point}[0];\nTensorList {kept};\n"
    slopes = text(head + "$$}, $)", body, ending, start)
    scope.add(name, cxx.REALS if is_nested else cxx.VECTOR)
    declared = (
        f"Tensor {name} = $;\n"
        if is_nested
        else f'Tensor {name} = astype($, graph::i32);\ngraph::print("slopes", {name});\n'
    )
    return optional(declared, slopes, declares=[name, point, total, kept])
