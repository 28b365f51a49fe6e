"""Compiles saved graphs, links them into one C program, and compares its results with those in .npy files."""

import ast
import math
import platform
import re
import struct
from dataclasses import dataclass
from pathlib import Path

from harness import ScratchTest

CODES = {"b1": "?", "u1": "B", "i1": "b", "u2": "H", "i2": "h", "u4": "I", "i4": "i", "u8": "Q", "i8": "q"}
CODES |= {"f2": "e", "f4": "f", "f8": "d", "c8": "f", "c16": "d"}
TOLERANCES = {"e": 2e-3, "f": 2e-4, "d": 1e-10}
BYTES = {"boolean": 1, "c64": 8, "c128": 16}


@dataclass
class Machine:
    options: list[str]
    compiler: str
    emulator: list[str]


HOST = Machine([], "gcc", [])
NATIVE = Machine(["--cpu", "native"], "gcc", [])
OTHER = "x86_64" if platform.machine() == "aarch64" else "aarch64"
EMULATED = Machine(
    ["--target", f"{OTHER}-linux-gnu"], f"{OTHER}-linux-gnu-gcc", [f"qemu-{OTHER}", "-L", f"/usr/{OTHER}-linux-gnu"]
)


def read_npy(path: Path) -> tuple[str, bytes]:
    """The code of its elements for `struct`, and their bytes."""
    data = path.read_bytes()
    end = 10 + int.from_bytes(data[8:10], "little")
    return CODES[ast.literal_eval(data[10:end].decode())["descr"][1:]], data[end:]


def arrays(folder: Path, stem: str) -> list[tuple[str, bytes]]:
    return [read_npy(folder / f"{stem}{i}.npy") for i in range(len(list(folder.glob(f"{stem}*.npy"))))]


def numbers(code: str, data: bytes) -> tuple[float, ...]:
    return struct.unpack(f"<{len(data) // struct.calcsize(code)}{code}", data)


class ObjectTest(ScratchTest):
    def link(self, folders: list[Path], machine: Machine) -> None:
        """Each folder has an f.graph, and names it. The link has no library of the compiler's."""
        names = [f"g_{folder.name}" for folder in folders]
        for folder, name in zip(folders, names, strict=True):
            self.graphlift("compile", folder / "f.graph", "-o", f"out/{name}", *machine.options)
        includes = "".join(f'#include "{name}.h"\n' for name in names)
        self.write("out/graphs.h", f"{includes}#define GRAPHS(X) {' '.join(f'X({name})' for name in names)}\n")
        flags = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Iout", "-nodefaultlibs", "-o", "driver"]
        objects = [f"out/{name}.o" for name in names]
        self.execute(machine.compiler, *flags, Path(__file__).parent / "programs/driver.c", *objects, "-lm", "-lc")

    def check(self, name: str, calls: list[Path], machine: Machine, **settings: str) -> None:
        """Makes the calls on one state. Each folder has the inputs, and the outputs or error.txt."""
        ports = re.findall(r"/\* (\w+)\[(.*)\] \*/", self.read(f"out/g_{name}.h"))
        sizes = [
            math.prod(map(int, re.findall(r"\d+", shape))) * (BYTES.get(dtype) or int(re.sub(r"\D", "", dtype)) // 8)
            for dtype, shape in ports
        ]
        for call in calls:
            inputs = [data for _, data in arrays(call, "in")]
            (call / "inputs").write_bytes(b"".join(inputs))
            (call / "sizes").write_text(" ".join(map(str, [len(inputs), *sizes])))
        self.execute(*machine.emulator, "./driver", f"g_{name}", *calls, status=0, **settings)
        for call in calls:
            status, outputs = (call / "status").read_text(), (call / "outputs").read_bytes()
            if (call / "error.txt").exists():
                self.assertRegex(status, r"\.cpp:\d+: ", call)
                continue
            self.assertEqual(status, "success", call)
            for position, (code, expected) in enumerate(arrays(call, "out")):
                self.assert_close(code, outputs[: len(expected)], expected, f"{call}, result {position}")
                outputs = outputs[len(expected) :]
            self.assertEqual(outputs, b"")

    def assert_close(self, code: str, got: bytes, expected: bytes, subject: str) -> None:
        if got == expected:
            return
        wanted = numbers(code, expected)
        limit = TOLERANCES.get(code, 0) * max((abs(x) for x in wanted if math.isfinite(x)), default=0)
        for a, b in zip(numbers(code, got), wanted, strict=True):
            if not (a == b or abs(a - b) <= limit or (math.isnan(a) and math.isnan(b))):
                self.fail(f"{subject}: {a} is not {b}")
