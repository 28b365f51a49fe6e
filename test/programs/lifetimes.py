"""Random uses of `lifetimes.h`: destructors, hand-written copies, orderings, and functions that are made outside."""

import arithmetic
import cxx_types as cxx
import expressions
from scope import Scope
from tree import Node, text

LIMIT = 97
# Each prints, and takes small numbers. A lambda ends its temporaries, since `?:` must not skip one with a destructor.
EFFECTS = [
    "[&] { graph::print(Noted($).id + $); }()",
    "[&] { graph::print(Nested($, $).inner.id); }()",
    "[&] { graph::print(Inheriting($, $).outer); }()",
    "[&] { if (const Noted noted($); noted.id > $) graph::print(1); }()",
    "[&] { for (Noted noted($); const int rest = noted.id % 3; noted.id -= rest) graph::print(rest, $); }()",
    "graph::print((Point($, 1) + Point(2, $)).across)",
    "graph::print(Ranked{$, 1} < Ranked{$, 2}, std::is_eq($ <=> 3))",
    "graph::print(adding($)($))",
    "graph::print(kSteps[0]($), kSteps[1]($))",
    "graph::print(Ranked{$, $}.later())",
]


def effect(scope: Scope) -> Node:
    template = scope.pick(EFFECTS)
    operands = [
        arithmetic.within(arithmetic.exactly(expressions.integer(scope, 0), cxx.INT), LIMIT)
        for _ in range(template.count("$"))
    ]
    return text(template, *operands)
