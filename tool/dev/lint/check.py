"""One run of one linter, and the cache that remembers which runs passed."""

import functools
import hashlib
import os
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graphlift-lint"


def execute(command: Sequence[str | Path]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )


@functools.cache
def version(program: str) -> str:
    return "".join(line for line in execute([program, "--version"]).stdout.splitlines() if "Host CPU" not in line)


@functools.cache
def digest(file: Path) -> str:
    return hashlib.sha256((ROOT / file).read_bytes()).hexdigest()


def configuration(file: Path, *names: str) -> list[Path]:
    """The files of these names in the folders above `file`, which is relative to the root."""
    return [folder / name for folder in file.parents for name in names if (ROOT / folder / name).exists()]


@dataclass
class Check:
    title: str
    command: list[str]
    inputs: list[Path]  # Every file that the verdict depends on.
    prepare: Callable[[], list[str]] = list  # Work that only a real run needs; gives flags that speed it up.
    source: Path | None = None  # Set if it may be checked in one run with others of its kind.

    def kind(self) -> tuple[Path | None, list[str]]:
        return self.source and self.source.parent, [word for word in self.command if word != str(self.source)]

    @functools.cached_property
    def record(self) -> Path:
        """Exists once this check has passed. It does not depend on where the checkout is, so clones share it."""
        facts = [version(self.command[0]), *self.command, *(f"{file} {digest(file)}" for file in self.inputs)]
        return CACHE / hashlib.sha256("\0".join(facts).replace(f"{ROOT}/", "").encode()).hexdigest()

    def faults(self) -> str:
        """What is wrong, if anything."""
        done = execute([*self.command, *self.prepare()])
        return (done.stdout or f"exit status {done.returncode}\n") if done.returncode else ""

    def remember(self) -> None:
        CACHE.mkdir(parents=True, exist_ok=True)
        self.record.touch()

    def run(self) -> str:
        if not (faults := self.faults()):
            self.remember()
        return faults
