import re
import subprocess

import numpy
import onnx
import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as MissingKernel

from harness import BUILD, GRAPHLIFT, ScratchTest

onnxruntime.set_default_logger_severity(3)
LACKING = (
    r":\d+: export_onnx: ONNX cannot express (solve|cholesky|bitcast|complex|real|imag|std::)"
    r"|export_onnx: a graph with (bf16|c64|c128) cannot be exported"
)


def arrays(folder, stem):
    return [numpy.load(folder / f"{stem}{i}.npy") for i in range(len(list(folder.glob(f"{stem}*.npy"))))]


def compare(folder, tolerance=1e-4):
    model = str(folder / "f.onnx")
    onnx.checker.check_model(model, full_check=True)
    session = onnxruntime.InferenceSession(model)
    inputs = {port.name: array for port, array in zip(session.get_inputs(), arrays(folder, "in"), strict=True)}
    for got, expected in zip(session.run(None, inputs), arrays(folder, "out"), strict=True):
        if expected.dtype.kind == "f":
            largest = numpy.abs(expected[numpy.isfinite(expected)]).max(initial=0)
            numpy.testing.assert_allclose(got, expected, rtol=0, atol=tolerance * largest, strict=True)
        else:
            numpy.testing.assert_array_equal(got, expected, strict=True)


class Onnx(ScratchTest):
    def test_each_workload_gives_its_results_in_onnx_runtime(self):
        self.execute(BUILD / "test/workloads/workloads", "save", "saved")
        folders = sorted((self.folder / "saved").iterdir())
        self.assertEqual(len(folders), 12)
        for folder in folders:
            with self.subTest(folder.name):
                self.graphlift("export", folder / "f.graph", "-o", folder / "f.onnx")
                compare(folder)

    def test_products_of_integers_are_exact_and_wrap(self):
        self.execute(BUILD / "test/saved/saved_test", "[write]")
        compare(self.folder)

    def test_long_sums_of_f32_stay_accurate(self):
        self.execute(BUILD / "test/saved/saved_test", "[write_sums]")
        compare(self.folder, tolerance=1e-5)

    def test_random_graphs_give_their_results_or_are_refused(self):
        self.execute(BUILD / "test/differential/differential_test", "[write]")
        compared = 0
        for folder in self.folder.glob("[0-9]*"):
            with self.subTest(seed=folder.name):
                command = [GRAPHLIFT, "export", "f.graph", "-o", "f.onnx"]
                if refusal := subprocess.run(command, cwd=folder, capture_output=True, text=True).stderr:
                    self.assertRegex(refusal, LACKING)
                    continue
                try:
                    compare(folder)
                    compared += 1
                except MissingKernel as error:
                    self.assertTrue(re.search(r"for (Erf|Tan|A(sin|cos|tan)h?|(Sin|Cos)h)\(", str(error)), error)
        self.assertGreater(compared, 200)

    def test_layers_contractions_and_writes_give_their_results(self):
        self.execute(BUILD / "test/saved/saved_test", "[write_models]")
        folders = [model.parent for model in self.folder.glob("*/f.onnx")]
        self.assertEqual(len(folders), 7)
        for folder in folders:
            with self.subTest(folder.name):
                compare(folder)
        nodes = [node.op_type for node in onnx.load(self.folder / "network/f.onnx").graph.node]
        self.assertEqual([nodes.count(op) for op in ("Conv", "Einsum", "Pad", "MatMul")], [2, 1, 0, 0])
