"""Puts many programs into one source file, since starting a compiler costs more than one of them does."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Prelude:
    """The headers of this folder that a kind of program needs. They are copied in, so that a source stands alone."""

    headers: Sequence[str]
    flags: Sequence[str] = ()
    # Each program writes one line to standard error, which may differ between back ends but not with the threads.
    shows_bits: bool = False

    @property
    def text(self) -> str:
        return "\n".join(Path(__file__).with_name(name).read_text() for name in self.headers)


def source_file(prelude: Prelude, programs: Sequence[str]) -> tuple[str, list[range]]:
    """A file that calls each program's `run`, and the lines that each takes."""
    parts, lines = [prelude.text], []
    first = parts[0].count("\n") + 1
    for number, program in enumerate(programs):
        parts.append(f"\nnamespace program{number} {{\n{program}}}\n")
        lines.append(range(first, first := first + parts[-1].count("\n")))
    runs = ", ".join(f"program{number}::run" for number in range(len(programs)))
    parts.append(f"\nint main(int argc, char** argv) {{ driver::run({{{runs}}}, argc, argv); }}\n")
    return "".join(parts), lines
