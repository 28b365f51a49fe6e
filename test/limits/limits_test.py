"""Large functions build with both compilers and do what they do eagerly. CTest runs each class apart."""

import unittest

from harness import BUILD
from large_sources import KINDS
from measure import build_and_compare


def check(test, kind):
    stages = build_and_compare(BUILD, kind, KINDS[kind][1])
    # Several times what each takes, and far below what a cost that is quadratic or worse comes to.
    for stage in ["transpile", "interpreter", "jit"]:
        test.assertLess(stages[stage].seconds, 15, stage)
        test.assertLess(stages[stage].megabytes, 300, stage)


class LongFunction(unittest.TestCase):
    def test_5000_lines(self):
        check(self, "long_function")


class ElseIfChain(unittest.TestCase):
    def test_500_arms(self):
        check(self, "else_if_chain")


class EarlyReturns(unittest.TestCase):
    def test_500_in_a_row(self):
        check(self, "early_returns")


class NestedLoops(unittest.TestCase):
    def test_10_deep(self):
        check(self, "nested_loops")


class CallChain(unittest.TestCase):
    def test_200_deep(self):
        check(self, "call_chain")
