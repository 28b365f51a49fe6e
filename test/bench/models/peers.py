"""The models of product.cpp on ONNX Runtime and PyTorch. Each function makes seeded weights and an input."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from torch.nn import functional

WIDTH, HEADS, TOKENS, BATCH, LENGTH = 128, 4, 256, 8, 64


@dataclass(frozen=True)
class Model:
    weights: dict[str, Any]
    input: Any
    start: Callable[[], Callable[[], Any]]  # Gives a new call of the peer's, at the initial weights.


def resnet() -> Model:
    """ResNet-18 with timm's names. ONNX Runtime folds each normalisation into its convolution."""
    random = np.random.default_rng(0)
    weights: dict[str, Any] = {}
    nodes: list[Any] = []

    def op(kind: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(kind, inputs, [f"y{len(nodes)}"], **attributes))
        return f"y{len(nodes) - 1}"

    def add(name: str, values: Any) -> str:
        weights[name] = values.astype(np.float32)
        return name

    def filtered(x: str, conv: str, norm: str, inputs: int, outputs: int, size: int, stride: int) -> str:
        w = add(f"{conv}.weight", random.normal(0, (inputs * size**2) ** -0.5, (outputs, inputs, size, size)))
        parts = ["weight", "bias", "running_mean", "running_var"]
        statistics = [add(f"{norm}.{part}", random.uniform(0.5, 1.5, outputs)) for part in parts]
        return op("BatchNormalization", op("Conv", x, w, strides=[stride] * 2, pads=[size // 2] * 4), *statistics)

    x = op("Relu", filtered("x", "conv1", "bn1", 3, 64, 7, 2))
    x, inputs = op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4), 64
    for block in range(8):
        name, outputs = f"layer{block // 2 + 1}.{block % 2}", 64 << block // 2
        y = op("Relu", filtered(x, f"{name}.conv1", f"{name}.bn1", inputs, outputs, 3, outputs // inputs))
        y = filtered(y, f"{name}.conv2", f"{name}.bn2", outputs, outputs, 3, 1)
        if outputs != inputs:
            x = filtered(x, f"{name}.downsample.0", f"{name}.downsample.1", inputs, outputs, 1, 2)
        x, inputs = op("Relu", op("Add", y, x)), outputs
    head = add("fc.weight", random.normal(0, 0.05, (1000, 512))), add("fc.bias", np.zeros(1000))
    x = op("Gemm", op("Flatten", op("GlobalAveragePool", x)), *head, transB=1)

    image = random.normal(size=(1, 3, 224, 224)).astype(np.float32)
    ends = [[helper.make_tensor_value_info(*end)] for end in [("x", TensorProto.FLOAT, image.shape), (x, 1, None)]]
    graph = helper.make_graph(nodes, "resnet", *ends, [numpy_helper.from_array(v, k) for k, v in weights.items()])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8).SerializeToString()

    def start() -> Callable[[], Any]:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        session = onnxruntime.InferenceSession(model, options)
        return lambda: session.run(None, {"x": image})[0]

    return Model(weights, image, start)


def transformer() -> Model:
    """A step of Adam on four layers, with PyTorch's own kernels for attention, normalisation and the loss."""
    random = np.random.default_rng(0)
    row, square = (WIDTH,), (WIDTH, WIDTH)
    layer = [row, row, *[square] * 4, row, row, (WIDTH, 4 * WIDTH), (4 * WIDTH,), (4 * WIDTH, WIDTH), row]
    shapes = [(TOKENS, WIDTH), (LENGTH, WIDTH), (WIDTH, TOKENS), *layer * 4]
    weights = {f"{i:02}": random.normal(0, 0.1, shape).astype(np.float32) for i, shape in enumerate(shapes)}
    text = random.integers(0, TOKENS, (2, BATCH, LENGTH))
    tokens, targets = torch.from_numpy(text)

    def start() -> Callable[[], Any]:
        p = [torch.tensor(values, requires_grad=True) for values in weights.values()]
        adam = torch.optim.Adam(p)

        def step() -> Any:
            x = p[0][tokens] + p[1]
            for w in (p[first:] for first in range(3, len(p), len(layer))):
                h = functional.layer_norm(x, row, w[0], w[1])
                heads = [(h @ each).view(BATCH, LENGTH, HEADS, -1).transpose(1, 2) for each in w[2:5]]
                mixed = functional.scaled_dot_product_attention(*heads, is_causal=True)
                x = x + mixed.transpose(1, 2).reshape(x.shape) @ w[5]
                x = x + functional.gelu(functional.layer_norm(x, row, w[6], w[7]) @ w[8] + w[9]) @ w[10] + w[11]
            loss = functional.cross_entropy((x @ p[2]).view(-1, TOKENS), targets.view(-1))
            adam.zero_grad()
            loss.backward()
            adam.step()
            return loss.item()

        return step

    return Model(weights, text, start)
