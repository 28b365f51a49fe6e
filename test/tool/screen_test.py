"""The launcher that CMake runs, which spares a source without graph functions the start of Clang."""

import shutil

from harness import BUILD, CLEAN, FLAGS, REFUSED, ScratchTest

LAUNCHER = "lib/graphlift/graphlift-launch"


class Screen(ScratchTest):
    def setUp(self):
        super().setUp()
        shutil.copy2(BUILD / LAUNCHER, self.write(LAUNCHER, ""))
        self.write("bin/graphlift", "#!/bin/sh\necho handed on\n").chmod(0o755)

    def is_handed_on(self, *flags):
        """With -E in place of -c, since the depfile is all that matters here."""
        only_preprocess = ["sh", "-c", 'exec "$@" -E', "sh"]
        command = ["g++", *FLAGS, *flags, "-MD", "-MF", "a.d", "-o", "a.o", "-c", "a.cpp"]
        return self.execute(self.folder / LAUNCHER, *only_preprocess, "--", *command) == "handed on\n"

    def test_plain_sources_are_just_compiled(self):
        for text in [
            "#include <bits/stdc++.h>\n#include <graph/staging.hpp>\n",
            "// [[graph::function]]\n/* [[graph::function]]\n*/ // \\\n[[graph::function]]\n",
            'auto a = "\\"[[graph::function]]", b = R"x()" [[graph::function]])x";\n',
            "[[graph::pure, nodiscard]] int f(std::function<int()>, my::function<int> graph);\n",
        ]:
            with self.subTest(text):
                self.write("a.cpp", text)
                self.assertFalse(self.is_handed_on())
                self.assertTrue((self.folder / "a.o").exists())

    def test_every_spelling_is_handed_on(self):
        for text in [
            "[[graph::function]]",
            "[ [ nodiscard, graph /* c */ :: function ] ]",
            "[[using graph: function]]",
            "[[gra\\\r\nph::func\\\ntion]]",
            "[[graph::funtion]]",
            "[[grpah::Function]]",
            "#define NAME graph::function\n",
            "#define SCOPE graph\n[[SCOPE::function]]",
            "int n = 1'000; char c = '\"'; [[graph::function]]",
            "#if 0\nit's\n#endif\n[[graph::function]]",
        ]:
            with self.subTest(text):
                self.write("a.cpp", text)
                self.assertTrue(self.is_handed_on())
        self.write("a.cpp", "MARK void f() {}\n")
        self.assertTrue(self.is_handed_on("-DMARK=[[graph::function]]"))

    def test_headers_are_foreseen(self):
        self.write("a.cpp", '#include "b.h"\n')
        self.write("b.h", "#include <c.h>\n")
        self.write("lib/c.h", CLEAN)
        self.assertTrue(self.is_handed_on("-Ilib"))
        self.assertFalse((self.folder / "a.d").exists())

    def test_what_the_forecast_misses_is_caught_and_leaves_no_object(self):
        self.write("a.cpp", "#define NAME <c.h>\n#include NAME\n")
        self.write("my lib/c.h", REFUSED)
        self.assertTrue(self.is_handed_on("-isystem", "my lib"))
        self.assertFalse((self.folder / "a.o").exists())

    def test_header_inside_a_precompiled_one_is_caught(self):
        self.write("a.cpp", "")
        self.write("all.h", "#include <c.h>\n")
        self.write("lib/c.h", "[[graph::function]] inline int one() { return 1; }\n")
        flags = ["g++", "-w", "-isystem", "lib", "-MD"]
        self.execute(*flags, "-x", "c++-header", "all.h", "-o", "all.h.gch")
        command = [*flags, "-include", "all.h", "-MF", "a.d", "-o", "a.o", "-c", "a.cpp"]
        self.assertEqual(self.execute(self.folder / LAUNCHER, "--", *command), "handed on\n")
