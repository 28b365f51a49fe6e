"""Large functions build with both compilers and do what they do eagerly. CTest runs each class apart."""

import unittest

from harness import BUILD
from large_sources import KINDS
from measure import build_and_compare


def check(test, kind, scale=1):
    stages = build_and_compare(BUILD, kind, scale * KINDS[kind][1])
    # Several times what each takes, so that only a cost that has begun to grow faster than the source fails.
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
    def test_20_deep(self):
        check(self, "nested_loops", scale=2)


class CallChain(unittest.TestCase):
    def test_200_deep(self):
        check(self, "call_chain")
