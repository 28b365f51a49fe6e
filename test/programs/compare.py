"""Builds many programs as one file, and finds those that do not behave the same eagerly and on each back end."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from programs import source_file
from toolchain import Toolchain

BACKENDS = ["interpreter", "jit"]
# As driver.h prints them.
START = "\n#program\n"
REMARK = " // "


@dataclass(frozen=True)
class Failure:
    stage: str
    message: str
    details: str = ""

    @property
    def kind(self) -> str:
        """What stays the same while a program shrinks, and is likely the same for one fault in two programs."""
        return f"{self.stage}: " + re.sub(r"\S+:\d+|'[^']*'|-?\d+", "_", self.message)


def failures(toolchain: Toolchain, programs: Sequence[str]) -> list[Failure | None]:
    """How each program fails, if it does."""
    if not programs:
        return []
    source, lines = source_file(programs)
    stage, outcome = "transpiling", toolchain.transpile(source)
    if outcome.succeeded:
        stage, outcome = "compiling", toolchain.compile()
    if outcome.succeeded:
        return _compare_runs(toolchain, len(programs))

    blamed = _blame(stage, outcome.errors, toolchain.source.name, lines)
    if blamed:
        others = iter(failures(toolchain, [each for number, each in enumerate(programs) if number not in blamed]))
        return [blamed.get(number) or next(others) for number in range(len(programs))]
    if len(programs) == 1:
        return [Failure(stage, outcome.errors.partition("\n")[0], outcome.errors)]
    half = len(programs) // 2
    return failures(toolchain, programs[:half]) + failures(toolchain, programs[half:])


def _blame(stage: str, errors: str, file: str, lines: Sequence[range]) -> dict[int, Failure]:
    """Gives each error to the program that it, or else the first of its notes, names a line of."""
    blamed: dict[int, Failure] = {}
    for diagnostic in re.split(r"^(?=\S+ (?:fatal )?error: )", errors, flags=re.MULTILINE)[1:]:
        named = map(int, re.findall(rf"^\S*{re.escape(file)}:(\d+):\d+: (?:error|note)", diagnostic, re.MULTILINE))
        owners = [number for line in named for number, span in enumerate(lines) if line in span]
        if owners:
            message = diagnostic.partition("error: ")[2].partition("\n")[0]
            blamed.setdefault(owners[0], Failure(stage, message, diagnostic))
    return blamed


def _names_of_subject(number: int) -> set[str]:
    return {f"program{number}::subject", f"program{number}::Model::subject"}


def _outputs(toolchain: Toolchain, mode: str, count: int) -> list[str | Failure]:
    """What each program prints. After a crash the others still run."""
    outputs: list[str | Failure] = []
    while len(outputs) < count:
        outcome, staged = toolchain.run(mode, len(outputs))
        printed = outcome.output.split(START)[1:]
        if outcome.succeeded and len(outputs) + len(printed) == count:
            for output in printed:
                # A call that fails while it is traced is not in the report.
                ran = output.strip() and REMARK not in output
                left_eager = ran and mode != "eager" and not staged & _names_of_subject(len(outputs))
                outputs.append(Failure(mode, "no graph ran", output) if left_eager else output)
        else:
            last_words = outcome.errors.strip().rpartition("\n")[2]
            outputs += [*printed[:-1], Failure(mode, f"crashed: {last_words}", outcome.errors)]
    return outputs


def _difference(backend: str, expected: str | Failure, actual: str | Failure) -> Failure | None:
    if isinstance(expected, Failure):
        return expected
    if isinstance(actual, Failure):
        return actual
    for wanted, got in zip_longest(expected.split("\n"), actual.split("\n"), fillvalue=""):
        if wanted.partition(REMARK)[0] != got.partition(REMARK)[0]:
            return Failure(backend, got.partition(REMARK)[2] or "differs", f"eager: {wanted!r}\n{backend}: {got!r}")
    return None


def _compare_runs(toolchain: Toolchain, count: int) -> list[Failure | None]:
    eager = _outputs(toolchain, "eager", count)
    found: list[Failure | None] = [None] * count
    for backend in BACKENDS:
        for number, output in enumerate(_outputs(toolchain, backend, count)):
            found[number] = found[number] or _difference(backend, eager[number], output)
    return found
