"""The bundle's script, with programs that play its tests and its benchmark."""

import shutil
import tarfile

from harness import ROOT, ScratchTest

BENCHMARK = """#!/bin/sh
error=0
[ "$1 $5" = "$SPOILT eager" ] && error=$ERROR
echo "{\\"first_s\\": 1, \\"median_s\\": 2e-05, \\"error\\": $error}"
"""


class Bundle(ScratchTest):
    def setUp(self):
        super().setUp()
        shutil.copy(ROOT / "test/cuda/bundle/run", self.folder)
        (self.folder / "test/ops").mkdir(parents=True)
        self.write("benchmark", BENCHMARK).chmod(0o755)
        for name in ("cuda_test", "differential_test", "ops_test"):
            self.write(name, '#!/bin/sh\necho "the last line of $0"\n[ "$BROKEN" != "${0##*/}" ]\n').chmod(0o755)

    def bundle(self, *parts, status=0, **settings):
        usual = {"PYTHON": "false", "WORKLOADS": "cg call", "CUDA_HOME": str(self.folder), "PATH": "/usr/bin:/bin"}
        return self.execute("./run", "out", *parts, status=status, **usual | settings)

    def test_it_leaves_a_table_and_an_archive(self):
        self.bundle("checklist", "tests", "usual", "large")
        self.assertEqual(self.names("out"), ["logs.tar.gz", "summary.txt"])
        self.assertRegex(self.read("out/summary.txt"), r"cg x8 +20 +- +20 +20 +20 +20 +- +-\n")
        with tarfile.open(self.folder / "out/logs.tar.gz") as logs:
            self.assertIn("logs/random-graphs-grid.log", logs.getnames())

    def test_scaled_down_it_has_narrower_workloads(self):
        self.assertRegex(self.bundle("usual", "large", SCALED_DOWN="1"), r"cg x0.25( +20){6}.*\n.*\ncg x0.5 +20 +- ")

    def test_a_failure_shows_its_last_lines(self):
        self.assertIn(
            "== ops: FAILED\nthe last line of ../../ops_test", self.bundle("tests", status=1, BROKEN="ops_test")
        )
        self.assertIn("== sweeps: FAILED", self.bundle("sweeps", status=1, BROKEN="ops_test"))

    def test_a_wrong_result_fails(self):
        for error in ("0.01", "nan", "-nan", "inf"):
            self.assertIn("== cg-x1-eager: WRONG", self.bundle("usual", status=1, SPOILT="cg", ERROR=error))

    def test_a_skipped_check_fails(self):
        self.assertIn("== checklist: NOT_RUN", self.bundle("checklist", status=1, PATIENCE="0"))
        self.assertIn("Nothing ran", self.bundle("large", status=1, WORKLOADS="call"))
        self.assertIn("Usage:", self.bundle("everything", status=2))
