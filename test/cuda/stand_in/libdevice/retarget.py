"""Usage: retarget.py CLANG LIBDEVICE OUTPUT

Compiles the inexact functions of the toolkit's libdevice for the host, as `libdevice_NAME`. Clang links them into
LLVM text for a GPU, in which each GPU instruction then becomes a call of its model in `instructions.cpp`.
"""

import re
import subprocess
import sys

OF_ONE = "acos acosh asin asinh atan atanh cbrt cosh erf erfc exp exp2 exp10 expm1 log log10 log1p log2 sinh tanh"
OF_TWO = "atan2 hypot pow"
# Their reduction of large angles is long inline assembly, so sin, cos, tan and the gamma functions stay the host's.
INLINE_ASSEMBLY = {
    "rcp.approx.ftz.f32": "float @ptx_rcp_approx_ftz_f(float)",
    "rsqrt.approx.ftz.f64": "double @ptx_rsqrt_approx_ftz_d(double)",
    "sub.rn.f32": "float @ptx_sub_rn_f(float, float)",
    "setp.equ.f64": "double @ptx_select_if_equal_d(double, double, double, double)",
}


def wrappers() -> str:
    lines = []
    for names, arguments in ((OF_ONE, ["x"]), (OF_TWO, ["x", "y"])):
        for real, suffix in (("double", ""), ("float", "f")):
            parameters = ", ".join(f"{real} {argument}" for argument in arguments)
            for name in (name + suffix for name in names.split()):
                lines.append(f"{real} __nv_{name}({parameters});")
                lines.append(f"{real} libdevice_{name}({parameters}) {{ return __nv_{name}({', '.join(arguments)}); }}")
    return "\n".join(lines)


def for_host(text: str) -> str:
    text = re.sub(r"^(target|attributes) .*$| #\d+", "", text, flags=re.MULTILINE)
    text = re.sub(r"@llvm\.nvvm\.([\w.]+)", lambda found: "@ptx_" + found[1].replace(".", "_"), text)
    for instruction, declaration in INLINE_ASSEMBLY.items():
        model = declaration.split()[1].partition("(")[0]
        text = re.sub(rf'asm "[^"]*{re.escape(instruction)}[^"]*", "[^"]*"', model, text)
        if f"declare {declaration}" not in text:
            text += f"declare {declaration}\n"
    return text


def main() -> None:
    clang, libdevice, output = sys.argv[1:]
    gpu = ["--target=nvptx64-nvidia-cuda", "-march=sm_80", "-Xclang", "-mlink-builtin-bitcode", "-Xclang", libdevice]
    link = [clang, *gpu, "-w", "-O1", "-S", "-emit-llvm", "-x", "c", "-", "-o", "-"]
    text = subprocess.run(link, input=wrappers(), stdout=subprocess.PIPE, text=True, check=True).stdout
    # Without optimisation, nothing fuses a product with a sum.
    build = [clang, "-w", "-O0", "-fPIC", "-c", "-x", "ir", "-", "-o", output]
    subprocess.run(build, input=for_host(text), text=True, check=True)


if __name__ == "__main__":
    main()
