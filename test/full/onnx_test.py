import numpy
import onnx
import onnxruntime
from harness import BUILD, ScratchTest


class Onnx(ScratchTest):
    def test_each_workload_gives_its_results_in_onnx_runtime(self):
        self.execute(BUILD / "test/workloads/workloads", "save", "saved")
        folders = sorted((self.folder / "saved").iterdir())
        self.assertEqual(len(folders), 12)
        for folder in folders:
            with self.subTest(folder.name):
                self.compare(folder)

    def compare(self, folder):
        model = str(folder / "f.onnx")
        self.graphlift("export", folder / "f.graph", "-o", model)
        onnx.checker.check_model(model, full_check=True)
        session = onnxruntime.InferenceSession(model)
        inputs = zip(session.get_inputs(), sorted(folder.glob("in*.npy")), strict=True)
        results = session.run(None, {port.name: numpy.load(path) for port, path in inputs})
        for got, path in zip(results, sorted(folder.glob("out*.npy")), strict=True):
            expected = numpy.load(path)
            tolerance = 1e-4 * numpy.abs(expected).max() if expected.dtype.kind == "f" else 0
            numpy.testing.assert_allclose(got, expected, rtol=0, atol=tolerance, strict=True)
