"""Builds many programs as one file, and finds those that do not behave the same eagerly and on each back end."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from sources import source_file
from toolchain import Toolchain

BACKENDS = ["interpreter", "jit"]
# As driver.h prints them.
START = "\n#program\n"
REMARK = " // "
REFUSAL_ID = re.compile(r"\[graph-[a-z-]+\]$")
NAMES_LINE = re.compile(r".*programs\.cpp:(\d+)")


@dataclass(frozen=True)
class Failure:
    stage: str
    message: str
    details: str = ""
    # GraphLift declined the program and named a line, which keeps its promise.
    is_refusal: bool = False

    @property
    def kind(self) -> str:
        """What stays the same while a program shrinks, and is likely the same for one fault in two programs."""
        return f"{self.stage}: " + re.sub(r"\S+:\d+|'[^']*'|-?\d+", "_", self.message)


def failures(toolchain: Toolchain, programs: Sequence[str]) -> list[Failure | None]:
    """How each program fails, if it does."""
    if not programs:
        return []
    source, lines = source_file(toolchain.prelude, programs)
    stage, outcome = "transpiling", toolchain.transpile(source)
    if outcome.succeeded:
        stage, outcome = "compiling", toolchain.compile()
    if outcome.succeeded:
        return _compare_runs(toolchain, len(programs), source.split("\n"))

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
    for diagnostic in re.split(r"^(?=.*:\d+:\d+: (?:fatal )?error: )", errors, flags=re.MULTILINE)[1:]:
        named = map(int, re.findall(rf"^.*{re.escape(file)}:(\d+):\d+: (?:error|note)", diagnostic, re.MULTILINE))
        owners = [number for line in named for number, span in enumerate(lines) if line in span]
        if owners:
            message = diagnostic.partition("error: ")[2].partition("\n")[0]
            blamed.setdefault(owners[0], Failure(stage, message, diagnostic, bool(REFUSAL_ID.search(message))))
    return blamed


def _names_of_subject(number: int) -> set[str]:
    return {f"program{number}::subject", f"program{number}::Model::subject"}


@dataclass(frozen=True)
class Run:
    output: str
    made_graph: bool


def _runs(toolchain: Toolchain, mode: str, numbers: Sequence[int]) -> dict[int, Run | Failure]:
    """What each of these programs prints. After a crash the others still run."""
    if not numbers:
        return {}
    outcome, staged = toolchain.run(mode, numbers)
    printed = outcome.output.split(START)[1:]
    if outcome.succeeded and len(printed) == len(numbers):
        return {n: Run(out, bool(staged & _names_of_subject(n))) for n, out in zip(numbers, printed, strict=True)}
    last = max(len(printed) - 1, 0)
    last_words = outcome.errors.strip().rpartition("\n")[2]
    crash: dict[int, Run | Failure] = {numbers[last]: Failure(mode, f"crashed: {last_words}", outcome.errors)}
    # Those before it run again, since the crash lost the report.
    return _runs(toolchain, mode, numbers[:last]) | crash | _runs(toolchain, mode, numbers[last + 1 :])


def _compared(line: str) -> str:
    """The sign of a NaN is not part of any result: it depends on the order of a machine instruction's operands."""
    return line.partition(REMARK)[0].replace("-nan", "nan")


def _difference(backend: str, expected: Run | Failure, actual: Run | Failure, source: Sequence[str]) -> Failure | None:
    if isinstance(expected, Failure):
        return expected
    if isinstance(actual, Failure):
        return actual
    for wanted, got in zip_longest(expected.output.split("\n"), actual.output.split("\n"), fillvalue=""):
        if _compared(wanted) != _compared(got):
            error = got.partition(REMARK)[2]
            details = f"eager: {wanted!r}\n{backend}: {got!r}"
            if named := NAMES_LINE.match(error):
                details += f"\nthe line: {source[int(named[1]) - 1].strip()}"
            return Failure(backend, error or "differs", details, is_refusal=bool(named) and not actual.made_graph)
    # A call that fails while it is traced is not in the report.
    ran = actual.output.strip() and REMARK not in actual.output
    return Failure(backend, "no graph ran", actual.output) if ran and not actual.made_graph else None


def _compare_runs(toolchain: Toolchain, count: int, source: Sequence[str]) -> list[Failure | None]:
    eager = _runs(toolchain, "eager", range(count))
    found = [run if isinstance(run := eager[number], Failure) else None for number in range(count)]
    for backend in BACKENDS:
        sound = [number for number in range(count) if found[number] is None]
        for number, run in _runs(toolchain, backend, sound).items():
            found[number] = _difference(backend, eager[number], run, source)
    if toolchain.prelude.shows_bits:
        sound = [number for number in range(count) if found[number] is None]
        one, three = (toolchain.run("jit", sound, threads)[0].errors.split("\n") for threads in (1, 3))
        for number, alone, shared in zip_longest(sound, one[:-1], three[:-1]):
            if number is not None and (alone != shared or alone is None):
                found[number] = Failure("jit", "depends on the number of threads", f"{alone}\n{shared}")
    return found
