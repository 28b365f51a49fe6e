"""Writes the cells of the matrix as one program: a graph function for each row and type, on a line of its own."""

import re
from dataclasses import dataclass

from rows import ROWS, Row

NUMBERS = {"a": 3, "b": 1, "c": 2}
VECTORS = {"v": [3, 1, 2, 2], "w": [1, 2, 3, 4], "room": [0] * 8}
OTHERS = {"n": "std::vector<int> n{5, 6, 7, 8};", "s": 'std::string s = "text";'}
FIRST_LINE = 2

DRIVER = """
template <class Call>
void drive(int cell, Call call) {
  std::cout << "cell " << cell << '\\n';
  for (const int each : {0, 1}) {
    bias = each;
    try {
      call(graph::tensor({-3, 4}));
    } catch (const graph::Error& error) {
      std::cout << "error " << error.what() << '\\n';
    }
  }
}
"""


@dataclass(frozen=True)
class Cell:
    number: int
    row: Row
    column: str

    def __str__(self) -> str:
        return f"{self.column}: {self.row.code}"

    def uses(self, name: str) -> bool:
        return re.search(rf"(?<![\w:\"'%]){name}\b(?![\"'])", self.row.code) is not None

    def text(self) -> str:
        """A graph function cannot make a vector of owners, so those are the caller's."""
        vectors = [name for name in VECTORS if self.uses(name)]
        numbers = [name for name in NUMBERS if self.uses(name)]
        made = " ".join(
            f"std::vector<T> {name}{{{', '.join(f'T({value})' for value in VECTORS[name])}}};" for name in vectors
        )
        passed = vectors if self.column == "Owner" else []
        before = [f"T {name} = T({NUMBERS[name]});" for name in numbers]
        before += [text for name, text in OTHERS.items() if self.uses(name)]
        after = [f"SHOW({name});" for name in numbers] + [
            f"dump({name});" for name in [*VECTORS, "n"] if self.uses(name)
        ]
        parameters = "".join(f", std::vector<T>& {name}" for name in passed)
        return (
            f"namespace cell{self.number} {{ using T = {self.column}; "
            f"[[graph::function]] void run(const graph::Tensor& x{parameters}) {{ "
            f"{'' if passed else made} {' '.join(before)} {self.row.code} {' '.join(after)} }} "
            f"void call(const graph::Tensor& x) {{ {made if passed else ''} run({', '.join(['x', *passed])}); }} }}"
        )


def all_cells() -> list[Cell]:
    pairs = [(row, column) for row in ROWS for column in row.columns]
    return [Cell(number, row, column) for number, (row, column) in enumerate(pairs)]


def program(cells: list[Cell]) -> str:
    """Cell `i` of the list is on line `FIRST_LINE + i`."""
    calls = "".join(f"  drive({cell.number}, cell{cell.number}::call);\n" for cell in cells)
    return (
        '#include "spies.h"\n' + "".join(f"{cell.text()}\n" for cell in cells) + f"{DRIVER}int main() {{\n{calls}}}\n"
    )


def outputs(printed: str) -> dict[int, str]:
    parts = re.split(r"(?m)^cell (\d+)\n", printed)
    return {int(number): text for number, text in zip(parts[1::2], parts[2::2], strict=True)}
