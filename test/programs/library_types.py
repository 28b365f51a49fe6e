"""Locals of the standard library's types, written under random conditions and printed at the end of their block."""

import arithmetic
import cxx_types as cxx
import expressions
from scope import Scope
from tree import Node, optional, text

# A declaration, the statements that change it, and what shows it. `@` is its name, and each `$` is an `int`.
KINDS = [
    (
        "std::optional<int> @;",
        ["@ = $;", "@.reset();", "@.emplace($);", "@ = @.value_or($) % 97 + 1;", "if (@ > $) @ = std::nullopt;"],
        "@.has_value(), @.value_or(-1)",
    ),
    (
        "std::optional<Record> @ = Record{$, Tensor(1)};",
        ["@ = std::nullopt;", "@ = Record{$, Tensor(2)};", "if (@) @->count = $;"],
        "@ ? @->count : -1",
    ),
    (
        "std::complex<double> @($, 0.5);",
        [
            "@ *= std::complex<double>($, 1);",
            "@ /= std::complex<double>($, 3);",
            "@ = conj(@) + 0.5 * $;",
            "@.imag($);",
        ],
        "@.real(), @.imag()",
    ),
    (
        "std::chrono::milliseconds @($);",
        [
            "@ += std::chrono::seconds($);",
            "@ = std::chrono::round<std::chrono::milliseconds>(@ / 3 + std::chrono::microseconds($));",
            "@ = std::min(@, std::chrono::milliseconds($));",
            "--@;",
        ],
        "@.count(), @ > std::chrono::seconds(1)",
    ),
    (
        "std::variant<double, int> @ = $;",
        ["@ = $;", "std::get<int>(@) = $;", "std::visit([](auto& each) { each /= 2; }, @);"],
        "@.index(), std::visit([](auto each) { return each + 0.5; }, @)",
    ),
    (
        "std::bitset<5> @($);",
        ["@ = std::bitset<5>($);", "if (@[$ & 3]) @ = std::bitset<5>(@.to_ulong() + $);"],
        "@.to_ulong(), @.count(), @.any(), @.all(), @.none(), @.test($ & 3)",
    ),
    ("const auto @ = std::make_unique<int>($);", ["*@ = $;", "*@ /= 2;"], "*@"),
    ("std::list<int> @{$, $};", ["@.front() = $;", "for (int& each : @) each /= 3;"], "@.front(), @.back()"),
]


def block(scope: Scope) -> Node:
    declaration, changes, shown = scope.pick(KINDS)
    name = scope.name("v")

    def filled(template: str) -> Node:
        numbers = [arithmetic.exactly(expressions.integer(scope, 0), cxx.INT) for _ in range(template.count("$"))]
        return text(template.replace("@", name), *numbers)

    def change() -> Node:
        step = filled(scope.pick(changes))
        if scope.chance(0.7):
            step = text("if ($) { $ }", expressions.condition(scope, 0), step)
        if scope.chance(0.3):
            step = text("for (int trip = 0; trip < 3; ++trip) { $ }", step)
        return optional("$\n", step)

    steps = [change() for _ in range(scope.random.randint(1, 4))]
    shows = filled(f'graph::print("types", {shown});\n')
    return Node(["{\n", filled(declaration + "\n"), *steps, shows, "}\n"], removable=True, declares=[name])
