"""A random program: globals, helpers, the graph function `subject`, and a `run` that prints what each call does."""

import re
from collections import Counter
from collections.abc import Sequence
from random import Random

import cxx_types as cxx
import statements
from cxx_types import Type
from parentheses import minimal
from scope import FEATURES, Function, Parameter, Scope
from sources import Prelude
from tree import NOTHING, Edits, Node, edited, fill, indent, listed, optional, render, text, walk

CALLS = 6
# A longer program costs more to compile than it finds.
MAX_CHARACTERS = 4000
FUNCTION = re.compile(r"\b(?:helper|lambda)_\d+")
PRELUDE = Prelude(["driver.h", "classes.h", "lifetimes.h", "values.h", "matrices.h"])

Object = tuple[str, Type]


def generate(seed: int, features: Sequence[str] = FEATURES) -> Node:
    """Each program has only a few of the features, so that it uses them often and one fault does not hide another."""
    random = Random(seed)
    chosen = random.sample(features, min(random.choice([0, 1, 1, 2, 2, 3]), len(features)))
    types = [*cxx.VALUES]
    types += [random.choice(cxx.MIXED)] * 12 * ("mixed" in chosen)
    types += [*cxx.INEXACT, *cxx.INEXACT_TENSORS] * 3 * ("inexact" in chosen)
    types += [*cxx.OVERLOADED, cxx.METERS, cxx.METERS] * 5 * ("overloads" in chosen)
    types += [cxx.METER] * 3 * ("statics" in chosen)
    while len(render(program := _program(Scope(random, chosen, types)), {})) > MAX_CHARACTERS:
        pass
    program = _without_uncalled(program)
    if random.random() < 0.25:
        # In a class, the globals are members and the functions are methods.
        program = Node(fill("struct Model {\n$};\nvoid run() { Model().run(); }\n", program), core=program)
    return Node([f"// Features: {' '.join(chosen) or 'none'}\n", program])


def spell(program: Node, edits: Edits) -> str:
    source = indent(minimal(render(program, edits)))
    # In a template, whatever comes from a lambda has a dependent type.
    return source.replace(".item<", ".template item<") if "template <class = void>" in source else source


def _program(scope: Scope) -> Node:
    globals_ = [(scope.name("g"), scope.pick(scope.types)) for _ in range(scope.random.randint(1, 3))]
    parts = []
    for name, type_ in globals_:
        scope.add(name, type_, is_global=True)
        parts.append(optional(f"{type_.name} {name} = {cxx.constant(type_, 0)};\n", declares=[name]))
    if scope.chance(0.3):
        name, type_ = scope.name("w"), scope.pick([cxx.SCALAR, cxx.VECTOR])
        scope.variables.append((name, type_))
        parts.append(optional(f"graph::Variable {name}{{{cxx.constant(type_, 1)}}};\n", declares=[name]))
    if scope.chance(0.25):
        scope.generators.append(name := scope.name("rng"))
        parts.append(optional(f"graph::Generator {name}{{{scope.random.randrange(100)}}};\n", declares=[name]))
    parts += [_helper(scope) for _ in range(scope.random.randint(0, 2))]

    types = [cxx.SCALAR, cxx.VECTOR, cxx.INT, *(scope.pick(scope.types) for _ in range(scope.random.randint(0, 2)))]
    taken, result = statements.parameters(scope, types), scope.pick([cxx.VOID, *scope.types])
    inner = scope.inside_function(result)
    inner.depth = scope.pick([0, 1, 1, 2])
    tensors = [each for each in taken if each.type in (cxx.VECTOR, cxx.MATRIX) and scope.chance(0.3)]
    opening = [optional(f"graph::open_size({'*' * each.is_pointer}{each.name});\n") for each in tensors]
    body = statements.function_body(inner, taken, scope.random.randint(3, 6), opening)
    parts.append(text(f"$[[graph::function]] {result.name} subject($) $\n", _template_head(scope), *body))
    return Node([*parts, _run(scope, taken, result, globals_)])


def _without_uncalled(program: Node) -> Node:
    """Helpers and lambdas that nothing calls would take a fifth of the compiler's time, and never run."""
    while uncalled := {name for name, uses in Counter(FUNCTION.findall(render(program, {}))).items() if uses == 1}:
        program = edited(program, {node: NOTHING for node in walk(program, {}) if uncalled.intersection(node.declares)})
    return program


def _template_head(scope: Scope) -> Node:
    return optional("template <class = void>\n" * scope.chance(0.1))


def _helper(scope: Scope) -> Node:
    name, annotated = scope.name("helper"), scope.chance(0.25)
    taken, result = statements.helper_signature(scope)
    inner = scope.inside_function(result)
    inner.depth = statements.MAX_DEPTH - 2
    if not annotated:
        # Such a write would be refused as a hidden side effect.
        inner.freeze(lambda place: place.is_global)
    body = statements.function_body(inner, taken, scope.random.randint(1, 3))
    scope.functions.append(Function(name, taken, result, inner.peak_runs[0], writes_globals=annotated))
    template = f"${'[[graph::function]] ' * annotated}{result.name} {name}($) $\n"
    return optional(template, _template_head(scope), *body, declares=[name])


def _run(scope: Scope, taken: Sequence[Parameter], result: Type, globals_: Sequence[Object]) -> Node:
    """Each call gets new values. In the last two, some references are to a global or to another argument."""
    objects, shown, arguments, setup = [*globals_], [*globals_], [], []
    for parameter in taken:
        name, type_ = scope.name("a"), parameter.type
        setup.append(f"{type_.name} {name} = driver::drawn({cxx.constant(type_, 0)});\n")
        argument = text(name)
        aliases = [other for other, its_type in objects if its_type == type_]
        if parameter.form != "{}" and aliases and scope.chance(0.6):
            argument = text(f"($ {name})", optional(f"call >= {CALLS - 2} ? {scope.pick(aliases)} :"))
        arguments.append(text("&" * parameter.is_pointer + "$", argument))
        objects.append((name, type_))
        shown += objects[-1:] * parameter.is_output
    shown += [(f"{name}.value()", type_) for name, type_ in scope.variables]
    call = "subject($);\n" if result == cxx.VOID else 'driver::show("result", subject($));\n'
    return text(
        f"void run() {{\ndriver::state = {scope.random.randrange(10**9)};\n"
        f"for (int call = 0; call < {CALLS}; ++call) {{\nbias = driver::drawn(bias);\n"
        f"$$try {{\n{call}}} catch (...) {{\n"
        "driver::show_exception();\n}\n$}\n}\n",
        # A new value would be ordinary, though its dtype might come from a weak one.
        Node([optional(f"{name} = driver::drawn({name});\n") for name, type_ in globals_ if type_.kind != "mixed"]),
        Node(setup, declares=[name for name, _ in objects[len(globals_) :]]),
        listed(arguments),
        Node([optional(f'driver::show("{name}", {name});\n') for name, _ in shown]),
    )
