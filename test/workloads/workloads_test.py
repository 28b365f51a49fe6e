from harness import BUILD, ScratchTest

PROGRAM = BUILD / "test/workloads/workloads"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("out*.npy")}


class Threads(ScratchTest):
    def results(self, threads, *names, **settings):
        self.execute(PROGRAM, "results", threads, *names, GRAPH_THREADS=threads, **settings)
        return contents(self.folder / threads)

    def test_graphs_give_the_same_bits_on_any_number(self):
        alone = self.results("1")
        self.assertEqual(len({name.split("/")[0] for name in alone}), 12)
        for threads in ("2", "5"):
            self.assertTrue(self.results(threads) == alone, threads)

    def test_eager_ops_give_the_same_bits_on_any_number(self):
        names = ("kmeans", "sinkhorn", "train", "dense")
        self.assertTrue(self.results("1", *names, GRAPH_EAGER="1") == self.results("3", *names, GRAPH_EAGER="1"))


class Allocations(ScratchTest):
    def counts(self, trips, **settings):
        printed = self.execute(PROGRAM, "allocations", str(trips), **settings)
        return {name: int(count) for name, count in map(str.split, printed.splitlines())}

    def test_a_trip_of_a_loop_allocates_nothing(self):
        few = self.counts(2)
        self.assertEqual(len(few), 12)
        self.assertGreater(min(few.values()), 0, "the vector of results is not counted")
        self.assertEqual(self.counts(20), few)

    def test_a_steady_call_allocates_nothing(self):
        counts = dict(map(str.split, self.execute(BUILD / "test/workloads/steady").splitlines()))
        self.assertEqual(counts.pop("vector"), "10", "the count works")
        self.assertEqual(counts, dict.fromkeys(["kalman", "small", "large", "planning", "recording"], "0"))


class DiskCache(ScratchTest):
    def results(self, folder, **settings):
        self.execute(PROGRAM, "results", folder, "cg", "viterbi", **settings)
        return contents(self.folder / folder)

    def entries(self):
        return {path: path.stat().st_ino for path in (self.folder / "cache").iterdir()}

    def test_a_second_process_compiles_nothing(self):
        cold, stored = self.results("cold"), self.entries()
        self.assertEqual(len(stored), 2)
        self.assertTrue(self.results("warm") == cold)
        self.assertEqual(self.entries(), stored)

    def test_damaged_entries_are_compiled_again(self):
        cold = self.results("cold")
        first, second = self.entries()
        whole = first.read_bytes()
        first.write_bytes(whole[:-200] + bytes(byte ^ 1 for byte in whole[-200:]))
        second.write_bytes(whole)
        before = self.entries()
        self.assertTrue(self.results("again") == cold)
        self.assertFalse(self.entries().items() & before.items())

    def test_a_cache_that_cannot_be_written_is_done_without(self):
        self.assertTrue(self.results("none", GRAPH_CACHE_DIR=str(self.write("file", "") / "x")) == self.results("cold"))


class Saved(ScratchTest):
    def test_graphlift_run_gives_each_workload_its_results(self):
        self.execute(PROGRAM, "save", "saved")
        folders = sorted((self.folder / "saved").iterdir())
        self.assertEqual(len(folders), 12)
        for folder in folders:
            with self.subTest(folder.name):
                self.graphlift("run", folder / "f.graph", *sorted(folder.glob("in*.npy")), "-o", folder.name)
                self.assertTrue(contents(self.folder / folder.name) == contents(folder))
