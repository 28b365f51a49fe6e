"""Graph functions that are large in one way each. All have the form `Tensor subject(Tensor x, int n)`."""

from collections.abc import Callable


def long_function(lines: int) -> str:
    """Tensors, staged numbers and branches, each of which uses what came before it."""
    body = []
    for i in range(lines // 10):
        body += [
            f"Tensor t{i} = x * 3 + {i};",
            f"x = t{i} % 1009;",
            f"int k{i} = n + x.item<int>();",
            f"n = k{i} % 101;",
            f"x += t{i} / 7;",
            f"if (x % 3 == {i % 3}) {{",
            "  x -= n;",
            "  ++n;",
            "}",
            "x = abs(x) + 1;",
        ]
    return _subject([*body, "return x + n;"])


def else_if_chain(arms: int) -> str:
    chain = [f"{'else ' * (i > 0)}if (x == {i}) x = x * {i % 7 + 2} + n;" for i in range(arms)]
    return _subject([*chain, "else x = -x;", "return x;"])


def early_returns(count: int) -> str:
    return _subject(
        [*(f"if (x == {i}) return x * {i % 7 + 2} + n++;\n  n += 2;" for i in range(count)), "return x - n;"]
    )


def nested_loops(depth: int) -> str:
    """Each level writes a tensor and a number, and a tensor can end it."""
    opening = [f"for (int i{i} = 0; i{i} < 2; ++i{i}) {{ x += i{i}; ++n;" for i in range(depth)]
    closing = [f"if (x % 3 == {i % 3}) break; }}" for i in range(depth)]
    return _subject([*opening, "x = (x * 3 + n) % 1009;", *closing, "return x + n;"])


def call_chain(depth: int) -> str:
    helpers = ["Tensor link0(Tensor x, int& n) { return x + n; }"]
    helpers += [
        f"Tensor link{i}(Tensor x, int& n) {{ if (x == {depth + i}) return -x; ++n; "
        f"return link{i - 1}(x + 1, n) + 1; }}"
        for i in range(1, depth)
    ]
    return "\n".join([*helpers, _subject([f"x = link{depth - 1}(x, n);", "return x + n;"])])


KINDS: dict[str, tuple[Callable[[int], str], int]] = {
    make.__name__: (make, size)
    for make, size in [
        (long_function, 5000),
        (else_if_chain, 500),
        (early_returns, 500),
        (nested_loops, 10),
        (call_chain, 200),
    ]
}


def program(kind: str, size: int) -> str:
    """The function, and a `main` that prints its results for inputs that take its first, middle and last paths."""
    inputs = ", ".join(map(str, [-size, 0, 1, size // 2, size - 1, size, 2 * size - 1]))
    return f"""#include <graph/graph.hpp>
using graph::Tensor;
{KINDS[kind][0](size)}
int main() {{
  for (const int input : {{{inputs}}}) graph::print(subject(graph::full({{}}, input), input % 5));
}}
"""


def _subject(lines: list[str]) -> str:
    return "\n  ".join(["[[graph::function]] Tensor subject(Tensor x, int n) {", *lines]) + "\n}"
