from harness import BUILD, CLANG, CLEAN, FIXABLE, FIXED, FLAGS, LINK, LLVM, REFUSED, ScratchTest

PLUGINS = BUILD / "lib/graphlift"


class CompilerPlugin(ScratchTest):
    def compile(self, text, *flags, status=0):
        self.write("a.cpp", text)
        return self.execute(CLANG, f"-fplugin={PLUGINS}/graphlift-clang.so", *FLAGS, "a.cpp", *flags, status=status)

    def test_refusal_fails_the_compilation(self):
        printed = self.compile(FIXABLE, "-c", status=1)
        self.assertRegex(printed, r"(?s)a.cpp:6:3: error: .*\[graph-host-side-effect\].*a.cpp:4:\d+: note: ")
        self.assertEqual(self.names(), ["a.cpp"])

    def test_clean_source_compiles_as_it_stands(self):
        self.assertEqual(self.compile(CLEAN, "-Wall", "-Wextra", "-Werror", "-o", "a", *LINK), "")
        self.assertEqual(self.execute("./a"), "0.75\n")


class TidyPlugin(ScratchTest):
    def tidy(self, *arguments, status=0):
        load = f"--load={PLUGINS}/graphlift-tidy.so"
        return self.execute(f"clang-tidy-{LLVM}", load, "--quiet", *arguments, "--", *FLAGS, status=status)

    def test_each_id_is_a_check(self):
        self.assertEqual(self.tidy("--checks=-*,graph-*", "--list-checks").count("graph-"), 11)
        self.write("a.cpp", REFUSED)
        self.write("b.cpp", FIXABLE)
        self.write("c.cpp", CLEAN)
        printed = self.tidy("--checks=-*,graph-*", "a.cpp", "b.cpp", "c.cpp", status=1)
        self.assertRegex(printed, r"a.cpp:4:3: error: [^\[]* \[graph-missing-return\]\n")
        self.assertRegex(printed, r"(?s)b.cpp:6:3: error: [^\[]* \[graph-host-side-effect\]\n.*b.cpp:4:\d+: note: ")
        self.assertEqual(printed.count(": error: "), 2)
        self.assertNotIn("error", self.tidy("--checks=-*,graph-host-use", "a.cpp"))

    def test_fix(self):
        self.write("a.cpp", FIXABLE)
        self.tidy("--checks=-*,graph-*", "--fix-errors", "--fix-notes", "a.cpp")
        self.assertEqual(self.read("a.cpp"), FIXED)
