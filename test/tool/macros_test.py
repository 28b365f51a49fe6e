"""Transpiled text is right under the flags that it is compiled with, or does not compile."""

from harness import CLANG, CLEAN, FLAGS, LINK, ScratchTest

SOURCE = """#include <cassert>
#include <graph/graph.hpp>
#include "settings.h"
[[graph::function]] float scaled(float x) {
  assert(x > 0);
#if defined(FAST) && LEVEL > 1
  x += 1;
#endif
  return SQUARE(x) * kScale * OFFSET;
}
int main() {
#ifdef VERBOSE
  graph::print("start");
#endif
  graph::print(scaled(2));
}
"""
SETTINGS = """#pragma once
#ifdef __clang__
#pragma clang diagnostic ignored "-Wconversion"
#endif
#if __cplusplus >= 202002L
#define LEVEL 2
#endif
#ifndef SCALE
#define SCALE 3
#endif
constexpr int kScale = SCALE;
"""
GIVEN = ["-DOFFSET=5", "-DSQUARE(v)=((v) * (v))"]


class Macros(ScratchTest):
    def preprocess(self, *flags, status=0):
        return self.execute("g++", *FLAGS, "-E", "-o", "out.ii", *flags, "out.cpp", status=status)

    def test_output_compiles_only_where_its_macros_mean_the_same(self):
        self.write("a.cpp", SOURCE)
        self.write("settings.h", SETTINGS)
        self.graphlift("transpile", "a.cpp", "-o", "out.cpp", "--", *GIVEN)
        self.execute("g++", *FLAGS, *GIVEN, "-std=c++23", "-DVERBOSE", "-DUNRELATED", "out.cpp", "-o", "a", *LINK)
        self.assertEqual(self.run_as_graph("a"), "start\n60\n")
        for flag, place in [("-DNDEBUG", "a.cpp:5"), ("-DFAST", "a.cpp:6"), ("-DSCALE=4", "settings.h:8")]:
            self.assertIn(f"{place} was transpiled with", self.preprocess(*GIVEN, flag, status=1))
        self.assertIn("was no macro", self.preprocess(*GIVEN, "-Dfloat=double", status=1))
        printed = self.execute(CLANG, *FLAGS, "-fsyntax-only", "-DOFFSET=6", "-DSQUARE(w)=w", "out.cpp", status=1)
        self.assertIn("a.cpp:9 was transpiled with OFFSET=5", printed)
        self.assertIn("a.cpp:9 was transpiled with SQUARE(v)=", printed)

    def test_setting_of_a_system_header_whose_function_is_converted(self):
        self.write("lib/setup.h", "#ifdef LIB_DOUBLE\n#define LIB_FACTOR 2\n#else\n#define LIB_FACTOR 1\n#endif\n")
        self.write("lib/scale.h", "#include <setup.h>\ninline int scale(int n) { return n * LIB_FACTOR; }\n")
        self.write(
            "a.cpp",
            "#include <scale.h>\n#include <graph/graph.hpp>\n[[graph::function]] int f(int n) { return scale(n); }\n",
        )
        self.graphlift("transpile", "a.cpp", "-o", "out.cpp", "--", "-isystem", "lib")
        self.preprocess("-isystem", "lib")
        self.assertIn("setup.h:1 was transpiled with", self.preprocess("-isystem", "lib", "-DLIB_DOUBLE", status=1))

    def test_no_graph_function_stays_eager_for_another_compiler(self):
        self.write("b.h", "[[graph::function]] inline int one() { return 1; }\n")
        for hidden in [self.read("b.h"), '#include "b.h"\n', "STAGED int one() { return 1; }\n"]:
            self.write("a.cpp", f"#define STAGED [[graph::function]]\n#ifndef __clang__\n{hidden}#endif\n")
            self.graphlift("transpile", "a.cpp", "-o", "out.cpp")
            self.assertIn("a.cpp:2 was transpiled with defined(__clang__)", self.preprocess(status=1))
            self.execute(CLANG, *FLAGS, "-fsyntax-only", "out.cpp")

    def test_header_that_is_read_with_clangs_macros(self):
        self.write("lib/b.h", "#ifndef __clang__\n[[graph::function]]\n#endif\ninline int one() { return 1; }\n")
        self.write("a.cpp", "#include <b.h>\n" + CLEAN)
        printed = self.graphlift("launch", "--", "g++", *FLAGS, "-isystem", "lib", "-E", "a.cpp", "-o", "a", status=1)
        self.assertIn("b.h:1 was transpiled with defined(__clang__)", printed)

    def test_cxx17_gets_one_error(self):
        self.write("a.cpp", CLEAN)
        for compiler in ["g++", CLANG]:
            printed = self.graphlift("launch", "--", compiler, *FLAGS, "-std=c++17", "-c", "a.cpp", status=1)
            self.assertEqual(printed.count("error:"), 1)
            self.assertIn("needs C++20", printed)


class Charsets(ScratchTest):
    TEXT = '#include <graph/graph.hpp>\n[[graph::function]] void f(int größe) { graph::print("café", größe); }\n'

    def test_input_charset_is_followed(self):
        self.write("a.cpp", "").write_bytes((self.TEXT + "int main() { f(1); }\n").encode("latin-1"))
        self.graphlift("launch", "--", "g++", *FLAGS, "-finput-charset=latin1", "a.cpp", "-o", "a", *LINK)
        self.assertEqual(self.run_as_graph("a"), "café 1\n")
        self.assertIn("unknown charset", self.graphlift("check", "a.cpp", "--", "-finput-charset=none", status=2))
