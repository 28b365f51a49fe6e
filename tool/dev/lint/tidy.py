"""Plans the runs of clang-tidy: each file's flags, the headers it reads, and precompiled headers to save time."""

import functools
import json
import os
import shlex
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

from check import ROOT, Check, configuration, execute

VERSION = 22
COMPILER = f"clang++-{VERSION}"
# Compiler warnings are the build's to give, in the version that builds.
COMMON_FLAGS = ("-std=c++20", "-w")
PYTHON_FLAGS = [f"-isystem{header.parent}" for header in Path("/usr/include").glob("python3*/Python.h")]
# For programs that are built against an install, and so are not in the build's database.
USER_FLAGS = (*COMMON_FLAGS, f"-I{ROOT}/runtime/include", "-isystem", "/usr/include/eigen3", *PYTHON_FLAGS)


def force(header: str) -> list[str]:
    """Past the driver, which would take the build's precompiled header, of another version of Clang, in its place."""
    return ["-Xclang", "-include", "-Xclang", header]


@dataclass(frozen=True)
class Flags:
    words: tuple[str, ...]
    precompiled: str | None = None  # The header that the build precompiles for this file.


def read_flags(command: str) -> Flags:
    words = [word for word in shlex.split(command) if word != "-Xclang"]
    kept, precompiled = list(COMMON_FLAGS), None
    for word, following in zip(words, words[1:], strict=False):
        if word == "-include":
            precompiled = following
        elif word == "-isystem":
            kept += [word, following]
        elif word.startswith(("-I", "-D", "-m")):
            kept.append(word)
    return Flags(tuple(kept), precompiled)


def find_includes(files: dict[Path, Flags], folder: Path) -> dict[Path, list[Path]]:
    """What each file reads, itself included. A file that does not preprocess is left out."""
    entries = []
    for file, flags in files.items():
        forced = force(flags.precompiled) if flags.precompiled else []
        arguments = [f"/usr/bin/{COMPILER}", *flags.words, *forced, "-x", "c++", "-c", str(ROOT / file)]
        entries.append({"directory": str(ROOT), "file": str(ROOT / file), "arguments": arguments})
    database = folder / "compile_commands.json"
    database.write_text(json.dumps(entries))
    scan = [f"clang-scan-deps-{VERSION}", "-format=experimental-full", f"-compilation-database={database}"]
    found = json.loads(subprocess.run(scan, capture_output=True, text=True).stdout or "{}")
    commands = [command for unit in found.get("translation-units", []) for command in unit["commands"]]
    return {
        Path(command["input-file"]).relative_to(ROOT): sorted({Path(os.path.normpath(p)) for p in command["file-deps"]})
        for command in commands
    }


class Planner:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.scratch = scratch
        entries = json.loads((build / "compile_commands.json").read_text())
        self.built = {
            file.relative_to(ROOT): read_flags(entry["command"])
            for entry in entries
            if (file := Path(entry["file"])).is_relative_to(ROOT) and not file.is_relative_to(build)
        }
        self.precompiled: dict[Flags, list[str]] = {}
        self.lock = threading.Lock()

    def flags(self, file: Path) -> Flags:
        if file in self.built:
            return self.built[file]
        if file.suffix == ".cpp":
            return Flags(USER_FLAGS)
        nearest = max(self.built, key=lambda source: len(os.path.commonpath([source, file])))
        return Flags(self.built[nearest].words)

    def precompile(self, flags: Flags) -> list[str]:
        """The build's own precompiled header is of another version of Clang, so this makes it again."""
        if not flags.precompiled:
            return []
        with self.lock:
            if flags not in self.precompiled:
                output = str(self.scratch / f"{len(self.precompiled)}.pch")
                options = ["-fpch-instantiate-templates", "-x", "c++-header", flags.precompiled, "-o", output]
                failed = execute([COMPILER, *flags.words, *options]).returncode
                self.precompiled[flags] = force(flags.precompiled) if failed else ["-include-pch", output]
            return self.precompiled[flags]

    def checks(self, files: list[Path]) -> list[Check]:
        """A header is checked through the sources that include it, or else on its own."""
        includes = find_includes({file: self.flags(file) for file in files}, self.scratch)
        covered = {header for file in files if file.suffix == ".cpp" for header in includes.get(file, [])}
        checks = []
        for file in files:
            if file.suffix != ".cpp" and ROOT / file in covered:
                continue
            flags = self.flags(file)
            command = [f"clang-tidy-{VERSION}", "--quiet", str(file), "--", "-x", "c++", *flags.words]
            # The generated header holds this checkout's path; the headers that it names stand in for it.
            inputs = [path for path in includes.get(file, [file]) if str(path) != flags.precompiled]
            inputs += configuration(file, ".clang-tidy")
            prepare = functools.partial(self.precompile, flags)
            checks.append(Check(f"clang-tidy {file}", command, inputs, prepare, file if file in self.built else None))
        return checks
