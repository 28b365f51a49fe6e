"""A random function with branches and loops that depend on its argument, inside a random nest of transforms."""

from random import Random

from sources import Prelude

PRELUDE = Prelude(["driver.h", "transforms.h"], shows_bits=True)
TRANSFORMS = ["vmap"] * 4 + ["jvp", "grad"] * 2 + ["loop", "jacobian", "checkpoint"]
# Every one keeps moderate values moderate, so that differences stay accurate.
SCALARS = ["sin({s})", "tanh({s} * {s})", "({s} + {s}) * 0.5", "{s} / (1 + square({s}))", "exp(-square({s}))"]
SCALARS += ["sqrt(1 + square({s}))", "maximum({s}, {s})", "where({c}, {s}, {s})", "atan2({s}, 2 + cos({s}))"]
SCALARS += ["Tensor(({v})[{i}])", "mean({v})", "tanh(dot({v}, {v}))", "max({v})", "log(1 + norm({v} + 3))"]
VECTORS = ["cos({v})", "tanh({v} * {s})", "({v} - {v}) * 0.5", "graph::stack({{{s}, {s}, {s}}})", "softmax({v})"]
VECTORS += ["flip({v}, 0)", "roll({v}, 1)", "cumsum({v}, 0) / 2", "sin(matmul(outer({v}, {v}), {v}) / 4)"]
VECTORS += ["solve(graph::eye(3, graph::f64) * 4 + sin(outer({v}, {v})), {v})", "sort({v})"]


class Body:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.loops = 0

    def __getitem__(self, hole: str) -> str:
        return {"s": self.scalar, "v": self.vector, "c": self.condition, "i": self.index}[hole]()

    def expression(self, leaves: list[str], forms: list[str]) -> str:
        if self.random.random() < 0.6:
            return self.random.choice(leaves)
        return f"({self.random.choice(forms).format_map(self)})"

    def scalar(self) -> str:
        return self.expression(["a", "b"], SCALARS)

    def vector(self) -> str:
        return self.expression(["u", "x"], VECTORS)

    def index(self) -> str:
        return self.random.choice(["0", "1", "-1", "argmax(x)", "argmin(u + x)"])

    def condition(self) -> str:
        return f"sin({self.scalar()} * 5.3) < {self.random.uniform(-0.7, 0.7):.3f}"

    def block(self, depth: int, exits: list[str]) -> str:
        return "{\n" + "".join(self.statement(depth, exits) for _ in range(self.random.randint(1, 3))) + "}"

    def loop(self, depth: int) -> str:
        self.loops += 1
        name, body = f"k{self.loops}", self.block(depth - 1, ["break", "continue", "return u"])
        if self.random.random() < 0.4:
            return f"for (int {name} = 0; {name} < {self.random.randint(1, 4)}; ++{name}) {body}\n"
        return f"for (Tensor {name} = sin(({self.scalar()}) * 7.1) * 3; {name} < 1.9; {name} += 1.3) {body}\n"

    def statement(self, depth: int, exits: list[str]) -> str:
        draw = self.random.random()
        if depth > 0 and draw < 0.3 and self.loops < 3:
            return self.loop(depth)
        if depth > 0 and draw < 0.45:
            return f"if ({self.condition()}) {self.block(depth - 1, exits)} else {self.block(depth - 1, exits)}\n"
        if draw > 0.88:
            return f"if ({self.condition()}) {self.random.choice(exits)};\n"
        scalar, vector = self.random.choice(SCALARS), self.random.choice(VECTORS)
        forms = [f"a = {scalar}", f"b = (b + {scalar}) / 2", f"u = {vector}", f"u[{{i}}] = {scalar}"]
        return self.random.choice(forms).format_map(self) + ";\n"


def generate(seed: int) -> str:
    random = Random(seed)
    body = Body(random)
    text = "Tensor helper(const Tensor& x) {\nTensor u = x, a = x[0], b = x[2];\n"
    text += "".join(body.statement(2, ["return u * a"]) for _ in range(random.randint(2, 3)))
    text += "return u + a * b;\n}\n"
    text += "template <driver::Way kWay>\nTensor level0(const Tensor& x) { return helper(x); }\n"
    nest = [random.choice(TRANSFORMS) for _ in range(random.choice([1, 2, 2, 3]))]
    # Only one batch is large, and only with few derivatives around it, since eager code is the reference.
    counts = [random.choice([20, 70, 150] if len(nest) < 3 else [3, 20]), 3, 2]
    counts = random.sample(counts[: len(nest)], len(nest))
    for level, (name, count) in enumerate(zip(nest, counts, strict=True), 1):
        inner = f"[](const Tensor& at) {{ return level{level - 1}<kWay>(at); }}"
        rest = f", {count}" * (name in ("vmap", "loop"))
        text += f"template <driver::Way kWay>\nTensor level{level}(const Tensor& x) {{\n"
        text += f"return driver::in_{name}<kWay>({inner}, x{rest});\n}}\n"
    top = len(nest)
    text += (
        f"[[graph::function]] Tensor subject(const Tensor& x) {{ return level{top}<driver::Way::transforms>(x); }}\n"
    )
    inner = f"level{top - 1}<driver::Way::plain>" if nest[-1] in ("jvp", "grad", "jacobian") else "nullptr"
    is_forward = "true" if nest[-1] == "jvp" else "false"
    text += f"void run() {{ driver::compare(subject, level{top}<driver::Way::plain>, {inner}, {is_forward}); }}\n"
    return f"// From the inside: {' '.join(nest)}\n{text}"
