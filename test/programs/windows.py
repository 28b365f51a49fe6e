"""Windows with staged bounds, tensors that grow, and what the host makes of them. Each comes down to one number."""

import cxx_types as cxx
import expressions
from arithmetic import expression
from scope import Scope
from tree import Node, text

# The weights tell the positions in a window apart.
DIGESTS = ["sum($)", "sum(cumsum($, 0))", "sum(flip(cumsum($ + 1, 0), 0))", "Tensor(static_cast<int>($.size()))"]
GROWN = "[](Tensor all, const Tensor& more) {{ {} all = graph::concat({{all, all * 2 + more[0]}}); return all; }}($, $)"
LOOPS = ["for (int trip = 0; trip < 3; ++trip)", "while (all.size() < 7 + more[1] % 4)"]
LOOPS += ["for (const Tensor& each : more) if (each % 2 == 0)"]
HOSTED = "[](const Tensor& in) { return graph::host_value(in, [](Tensor t) { return flip(t, 0) + 1; }, in); }($)"
# The promise lets a wrong size that is known while tracing throw before the call's effects.
UNKNOWN = "[](const Tensor& in) { return graph::host_value(in, [](Tensor t) { return t; }, in); }($)"


def _bound(scope: Scope, count: int) -> Node:
    """A number or a tensor between `-count` and `count`."""
    source = expressions.integer(scope, 1) if scope.chance(0.6) else expressions.tensor(scope, cxx.SCALAR, 0)
    return text(f"($ % {count})", source)


def _length(scope: Scope) -> Node:
    """It seldom fails to fit behind a start of 0 or 1."""
    if scope.chance(0.05):
        return text(UNKNOWN, _bound(scope, cxx.LENGTH + 1))
    return text(f"(static_cast<unsigned>($) % {cxx.LENGTH})", expressions.integer(scope, 1))


def scalar(scope: Scope, depth: int) -> Node:
    def vector() -> Node:
        return expressions.tensor(scope, cxx.VECTOR, depth - 1)

    def sliced(stop: str = "$") -> Node:
        return text(
            "slice($, 0, $, " + stop + ")", vector(), _bound(scope, cxx.LENGTH + 2), _bound(scope, cxx.LENGTH + 2)
        )

    def narrowed() -> Node:
        return text(f"narrow($, 0, {scope.random.randrange(2)}, $)", vector(), _length(scope))

    window = scope.first_of(
        [
            (4, sliced),
            (3, narrowed),
            # Their lengths may fit, broadcast or clash.
            (0.5, lambda: text("($ + $)", sliced(UNKNOWN), narrowed())),
            (2, lambda: text(GROWN.format(scope.pick(LOOPS)), vector(), vector())),
        ]
    )
    if scope.chance(0.2):
        window = text(HOSTED, window)
    return expression(cxx.SCALAR, 0, f"astype({scope.pick(DIGESTS)}, graph::i32)", window)


def change(scope: Scope) -> Node | None:
    if (place := scope.find([cxx.VECTOR, cxx.MATRIX], writable=True)) is None:
        return None
    template = f"$.at({scope.pick([0, -1])}, {scope.random.randrange(2)}, $) {scope.pick(['=', '+=', '^='])} $"
    return text(template, place.code, _length(scope), expressions.tensor(scope, cxx.SCALAR, 1))
