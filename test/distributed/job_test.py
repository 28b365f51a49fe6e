"""Jobs of several processes, on this machine."""

import json
import os
import re
import shutil

from harness import BUILD, ROOT, ScratchTest
from launcher import LOOPBACK, mpirun

PROGRAMS = BUILD / "test/distributed"
RESULTS, FAULTS, OWN_MPI = PROGRAMS / "job_results", PROGRAMS / "job_faults", PROGRAMS / "job_own_mpi"
CHECKED = 195


def place(mark):
    lines = (ROOT / "test/distributed/faults.cpp").read_text().splitlines()
    return f"faults.cpp:{next(number for number, line in enumerate(lines, 1) if line.endswith(f'// {mark}'))}"


class Results(ScratchTest):
    def check(self, ranks, launcher, **settings):
        printed = self.execute(*launcher, RESULTS, **settings)
        self.assertEqual(printed.splitlines(), [f"checked {CHECKED} on {ranks}"] * ranks)

    def test_without_a_launcher(self):
        self.check(1, [], GRAPH_BACKEND="interpreter")

    def test_eagerly(self):
        for ranks in (1, 2, 3):
            self.check(ranks, mpirun(ranks), GRAPH_EAGER="1")

    def test_interpreter_over_tcp(self):
        self.check(4, mpirun(4, LOOPBACK), GRAPH_BACKEND="interpreter")

    def test_jit_with_one_cache_and_a_report_for_each_rank(self):
        self.check(2, mpirun(2), GRAPH_REPORT="report.json")
        for rank in (0, 1):
            functions = {each["name"]: each for each in json.loads(self.read(f"report.rank{rank}.json"))["functions"]}
            self.assertEqual({each["backend"] for each in functions.values()}, {"jit"})
            self.assertEqual(functions["scaled"]["traces"], 2 - rank)
            self.assertEqual(functions["from_each_root"]["traces"], 1)
        self.assertEqual([name for name in self.names("cache") if "draft" in name], [])


class Faults(ScratchTest):
    def test_disagreement_throws_on_every_rank(self):
        for settings in ({"GRAPH_EAGER": "1"}, {"GRAPH_BACKEND": "interpreter"}, {}):
            printed = self.execute(*mpirun(3), FAULTS, "disagrees", **settings)
            total, root = place("total"), place("from_root")
            ours = (
                f"{total}: all_sum: the ranks disagree: rank 0 calls all_sum of f32[2, 3] at {total}, but rank 2 calls"
            )
            for count, words in [
                (1, f"{ours} all_sum of f32[3, 2] at {total}"),
                (1, f"{ours} all_sum of i32[2, 3] at {total}"),
                (1, f"{ours} all_sum of f32[100000] at {total}"),
                (1, f"{ours} all_max of f32[2, 3]"),
                (3, f"{root}: broadcast: the ranks disagree"),
                (3, f"{place('keys')}; their trees differ"),
                (3, f"{place('passed_on')}: send_receive: the ranks disagree"),
                (3, "broadcast: there is no rank 3 in a job of 3"),
                (3, f"{total}: all_sum: a graph with a collective cannot be saved"),
                (2, "then 18 after 4 calls"),
                (0, "no error"),
            ]:
                self.assertEqual(printed.count(words), count, f"{words}\n{printed}")

    def ends(self, fault, status, *words, **settings):
        printed = self.execute(*mpirun(2), FAULTS, fault, status=status, GRAPH_BACKEND="interpreter", **settings)
        for each in words:
            self.assertIn(each, printed)
        self.assertNotIn("survived", printed)

    def test_rank_that_throws(self):
        self.ends("throws", 134, "rank 1 gives up")
        self.ends("catches", 3, "rank 1 gives up")

    def test_rank_that_is_killed(self):
        self.ends("is_killed", 137, "rank 1", "Killed")

    def test_rank_that_returns_early(self):
        self.ends("returns", 134, f"{place('total')}: all_sum: the ranks disagree", "rank 1 has ended")

    def test_message_that_cannot_come(self):
        self.ends("waits_for_message", 1, f"{place('passed_on')}: send_receive:", "but rank 1 calls all_sum")

    def test_derivative_that_one_rank_takes(self):
        self.ends("differentiates", 1, f"all_sum of f32[2] for the derivative of {place('total')}")

    def test_wait_past_the_limit(self):
        self.ends("hangs", 1, f"{place('total')}: all_sum: rank 0 has waited", GRAPH_COLLECTIVE_TIMEOUT="5")

    def test_bad_limit(self):
        self.ends("none", 134, "GRAPH_COLLECTIVE_TIMEOUT is 'soon'", GRAPH_COLLECTIVE_TIMEOUT="soon")


class Setup(ScratchTest):
    def test_without_the_module(self):
        shutil.copy(BUILD / "lib/libgraphlift.so", self.folder)
        bare = ["env", "LD_PRELOAD=./libgraphlift.so", FAULTS, "none"]
        self.assertEqual(self.execute(*bare), "survived\n")
        printed = self.execute(*mpirun(2), *bare, status=134)
        self.assertIn("MPI module cannot be loaded", printed)
        self.assertNotIn("survived", printed)

    def test_launcher_of_another_mpi(self):
        printed = self.execute(*mpirun(1), "env", "OMPI_COMM_WORLD_SIZE=4", FAULTS, "none", status=134)
        self.assertIn("the launcher started 4 processes, but MPI sees 1", printed)

    def test_program_that_runs_mpi_itself(self):
        printed = self.execute(*mpirun(2), OWN_MPI)
        self.assertEqual(
            sorted(re.findall(r"\d is .*", printed)), ["0 is 0 of 2, sum 1 in 1", "1 is 1 of 2, sum 1 in 1"]
        )
        self.assertIn("all_sum: it is called after MPI_Finalize", printed)
        printed = self.execute(*mpirun(4), OWN_MPI, "split")
        expected = [f"{rank} is {rank // 2} of 2, sum {2 + rank % 2 * 2} in 1" for rank in range(4)]
        self.assertEqual(sorted(re.findall(r"\d is .*", printed)), expected)

    def test_ranks_divide_the_cores(self):
        alone = int(self.execute(FAULTS, "counts_threads").split()[0])
        self.assertLessEqual(alone, len(os.sched_getaffinity(0)))
        self.assertEqual(self.execute(*mpirun(2), FAULTS, "counts_threads"), f"{max(alone // 2, 1)} threads\n" * 2)

    def test_ranks_write_their_own_profiles(self):
        self.execute(*mpirun(2), FAULTS, "none", GRAPH_PROFILE="run.profile", GRAPH_BACKEND="interpreter")
        self.assertEqual(self.names(), ["run.rank0.profile", "run.rank1.profile"])
