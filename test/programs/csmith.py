"""Programs from Csmith, a generator of C that was written with no knowledge of GraphLift."""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from random import Random

from compare import Failure
from sources import Prelude

PRELUDE = Prelude(["driver.h", "csmith_driver.h"], ["-I/usr/include/csmith"])

# These leave out what docs/language.md lists as not staged, and keep the programs short.
OPTIONS = ["--lang-cpp", "--cpp11", "--concise", "--no-argc", "--no-jumps", "--no-unions", "--no-bitfields"]
OPTIONS += ["--no-volatiles", "--no-volatile-pointers", "--no-packed-struct", "--no-pointers", "--no-hash-value-printf"]
OPTIONS += ["--max-funcs", "5", "--max-block-depth", "4", "--max-array-dim", "2", "--max-array-len-per-dim", "4"]
# Half of what Csmith writes is shorter, and does next to nothing.
CHARACTERS = range(5_000, 25_000)

FUNCTION = re.compile(r"^(?=static [^=;\n]*\bfunc_\d+\()", re.MULTILINE)
NUMBER = re.compile(r"^static (u?int\d+_t) (g_\d+) =", re.MULTILINE)


def _source(random: Random, options: Sequence[str]) -> str:
    # Csmith leaves a file in its working folder.
    with tempfile.TemporaryDirectory() as folder:
        while True:
            command = ["csmith", "--seed", str(random.randrange(2**32)), *options]
            source = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
            if len(source) in CHARACTERS:
                return source


def generate(seed: int) -> str:
    """With an even seed every global number comes from a tensor, so that nearly all control flow is staged.

    With an odd one the host decides it, and so may index arrays.
    """
    is_staged = seed % 2 == 0
    source = _source(Random(seed), [*OPTIONS, *["--no-arrays"] * is_staged])
    functions, _, main = source.replace('#include "csmith.h"', "").partition("int main (void)")
    staging = [f"  {name} += zero.item<{type_}>();\n" for type_, name in NUMBER.findall(functions) if is_staged]
    subject = f"[[graph::function]] auto subject(Tensor zero) {{\n{''.join(staging)}  return func_1();\n}}\n"
    # Csmith drops the result, which is a number or a struct.
    shown = (
        "[](auto result) { if constexpr (std::is_integral_v<decltype(result)>) graph::print(+result); }(subject(0));"
    )
    main = main.replace("func_1();", shown).replace("print_hash_value = 0", "print_hash_value = 1")
    run = "void run() { driver::run_csmith(check); }\n"
    return f"{FUNCTION.sub('[[graph::function]] ', functions)}{subject}int check(){main}{run}"


def excuse(failure: Failure) -> str | None:
    """Why a program does not count, if it does not."""
    if failure.stage == "eager" and failure.message == "crashed: out of time":
        return "endless"
    return "refused" if failure.is_refusal else None
