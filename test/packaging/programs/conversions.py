# mypy: ignore-errors
"""Run with the Python sample on the path, to which `echo` and `add` have been added."""

import sys
import threading
import unittest

import numpy as np
import solvers


class Producer:
    """Speaks only DLPack, as a tensor of PyTorch's does."""

    def __init__(self, array: np.ndarray) -> None:
        self.__dlpack__ = array.__dlpack__


class Conversions(unittest.TestCase):
    def assert_same(self, got: np.ndarray, expected: np.ndarray) -> None:
        self.assertIs(type(got), np.ndarray)
        self.assertEqual((got.dtype, got.shape, got.tolist()), (expected.dtype, expected.shape, expected.tolist()))

    def test_every_dtype_and_layout(self) -> None:
        for code in "?BbHhIiLlefdFD":
            whole = np.arange(24).reshape(2, 3, 4).astype(code)
            for array in (whole, whole.T, whole[::-1, 1:, ::2], whole[:0], whole[1, 2, 3, ...]):
                self.assert_same(solvers.echo(array), array)
                if code != "?":
                    self.assert_same(solvers.echo(Producer(array)), array)
            self.assert_same(solvers.echo(whole.astype(whole.dtype.newbyteorder())), whole)
            self.assert_same(solvers.echo(np.broadcast_to(whole[0], (2, 3, 4))), whole[[0, 0]])

    def test_a_pending_negation_is_applied(self) -> None:
        negated = Producer(np.ones(2))
        negated.resolve_neg = lambda: Producer(-np.ones(2))
        self.assert_same(solvers.echo(negated), -np.ones(2))

    def test_python_numbers_are_weak(self) -> None:
        x = np.ones(2, np.float32)
        for number in (True, 2, 2**40, 0.5, 1j):
            self.assert_same(solvers.add(x, number), x + np.array(number, "c8" if number == 1j else "f4"))
        self.assertEqual(solvers.add(x, np.float64(1)).dtype, np.float64)
        self.assertEqual(solvers.echo(2**63), 2**63)

    def test_nothing_is_shared(self) -> None:
        mean, x = solvers.RunningMean(2), np.ones(2)
        references = sys.getrefcount(x)
        mean.add(x)[:] = 7
        self.assertEqual(mean.add(x).tolist(), [1, 1])
        solvers.echo(Producer(x))[:] = 7
        self.assertEqual((x.tolist(), sys.getrefcount(x)), ([1, 1], references))

    def test_errors(self) -> None:
        for wrong in ("text", None, np.array(["a"]), np.array([object()]), 2**64, np.zeros(2, np.longdouble)):
            self.assertRaises(TypeError, solvers.echo, wrong)
        self.assertRaises(solvers.Error, solvers.echo, np.zeros([1] * 9))
        self.assertRaisesRegex(solvers.Error, r"solvers.cpp:\d+", solvers.conjugate_gradient, np.eye(2), np.ones(3))

    def test_other_threads_run_meanwhile(self) -> None:
        # Python then switches threads only where one gives up the GIL.
        sys.setswitchinterval(1000)
        a, b, done = np.diag(np.geomspace(1, 1e12, 300)), np.ones(300), []
        thread = threading.Thread(target=lambda: done.append(solvers.conjugate_gradient(a, b, 0, 2000)))
        thread.start()
        self.assertEqual(done, [])
        thread.join()
        self.assertEqual(done[0][1], 2000)


unittest.main()
