from harness import CLEAN, FLAGS, GRAPHLIFT, LINK, REFUSED, ScratchTest


class LaunchParses(ScratchTest):
    """`echo` stands in for a further launcher, and shows what would be compiled."""

    def launch(self, *flags, status=0):
        return self.graphlift("launch", "echo", "--", "g++", *FLAGS, *flags, "-o", "a.o", "-c", "a.cpp", status=status)

    def assert_rewritten(self, *flags):
        self.assertIn("-c a.o.graphlift/a.cpp", self.launch(*flags))

    def test_source_without_graph_functions_need_not_suit_clang(self):
        self.write("a.cpp", "int copied = __builtin_has_attribute(int, aligned);\n")
        self.assertEqual(self.launch(), f"g++ {' '.join(FLAGS)} -o a.o -c a.cpp\n")

    def test_eager_code_rounds_products_as_a_graph_does_unless_the_build_says_otherwise(self):
        self.write("a.cpp", CLEAN)
        self.assertRegex(self.launch("-ffp-contract=fast"), "-ffp-contract=off .*-ffp-contract=fast")

    def test_source_that_only_gcc_parses_is_not_compiled_as_eager(self):
        self.write("a.cpp", CLEAN + "int copied = __builtin_has_attribute(int, aligned);\n")
        self.assertIn("compiles with g++, but Clang must be able to parse", self.launch(status=1))

    def test_errors_are_in_the_words_of_the_users_compiler(self):
        self.write("a.cpp", CLEAN + "int broken = missing;\n")
        self.assertRegex(self.launch(status=1), "a.cpp:8:14: error: .missing. was not declared")

    def test_refusal_compiles_nothing(self):
        self.write("a.cpp", REFUSED)
        printed = self.launch("-Wall", "-Werror", status=1)
        self.assertRegex(printed, r"a.cpp:4:3: error: .*\[graph-missing-return\]")
        self.assertNotIn("g++", printed)

    def test_attribute_behind_a_macro_or_spelled_otherwise(self):
        for attribute in ["[[graph :: function]]", "[[using graph: function]]"]:
            self.write("mark.h", f"#define MARK {attribute}\n")
            self.write("a.cpp", '#include "mark.h"\n' + CLEAN.replace("[[graph::function]]", "MARK"))
            self.assert_rewritten()

    def test_misspelt_attribute_is_not_left_eager(self):
        for attribute in ["graph::funtion", "grpah::function", "function"]:
            self.write("a.cpp", CLEAN.replace("graph::function", attribute))
            self.assertIn(f"unknown attribute [[{attribute}]]", self.launch(status=1))

    def test_user_code_sees_the_macros_of_the_users_compiler(self):
        self.write("config.h", "#if __GNUC__ >= 12 && !defined(__clang__)\n#define IS_GCC\n#endif\n")
        self.write("a.cpp", f'#include "config.h"\n#if defined(IS_GCC) && __SANITIZE_ADDRESS__\n{CLEAN}#endif\n')
        self.assert_rewritten("-fsanitize=address")

    def test_library_that_uses_gcc_extensions_when_it_sees_gcc(self):
        self.write("lib.h", "#ifndef __clang__\nint copied = __builtin_has_attribute(int, aligned);\n#endif\n")
        self.write("a.cpp", f'#include "lib.h"\n#ifndef __clang__\n{CLEAN}#endif\n')
        self.assert_rewritten()

    def test_flags_that_matter_outlast_those_that_clang_rejects(self):
        self.write("forced.h", "#define FORCED 1\n")
        self.write("forced.h.gch", "made by another compiler")
        self.write("flags.rsp", '"-DTEXT=\\"a b\\"" -include forced.h -funsigned-char -O2')
        conditions = "FORCED && sizeof TEXT == 4 && char(-1) > 0 && __OPTIMIZE__ && __cplusplus > 202002L"
        self.write("a.cpp", f"#include <omp.h>\n{CLEAN}static_assert({conditions});\n")
        self.assert_rewritten("-fsanitize=bounds-strict", "@flags.rsp", "-fipa-pta", "-fopenmp", "-std=c++23")

    def test_commands_without_a_source_pass_through(self):
        self.assertEqual(self.graphlift("launch", "echo", "--", "g++", "a.o", "-o", "a"), "g++ a.o -o a\n")
        self.graphlift("launch", "sh", "-c", "exit 7", "--", "g++", "a.o", status=7)


class LaunchCompiles(ScratchTest):
    def test_includes_file_names_and_dependencies_are_those_of_the_source(self):
        self.write("my $rc/config.h", "#define BESIDE 1\n")
        self.write("above.h", "#define ABOVE 2\n")
        # The library's own config.h must not be hidden by the one beside the source.
        self.write("lib/lib.h", '#include "config.h"\n')
        self.write("settings/config.h", "#define LIBRARY 3\n")
        includes = '#include "config.h"\n#include "../above.h"\n#include "lib.h"\n'
        shown = "halve(12.0), BESIDE, ABOVE, LIBRARY, __FILE__, __LINE__"
        self.write("my $rc/a.cpp", includes + CLEAN.replace("halve(12.0)", shown))
        flags = [*FLAGS, "-Ilib", "-Isettings", "-MMD", "-MP", "-MF", "a.d"]
        self.graphlift("launch", "--", "g++", *flags, "-o", "a", "my $rc/a.cpp", *LINK)
        self.assertEqual(self.run_as_graph("a"), "0.75 1 2 3 my $rc/a.cpp 10\n")

        rule = self.read("a.d").replace("\\\n", "").splitlines()[0]
        self.assertRegex(rule, r"^a: +my\\ \$\$rc/a.cpp ")
        self.assertIn("rc/config.h", rule)
        self.assertIn(str(GRAPHLIFT).replace(" ", "\\ "), rule)
        self.assertNotIn("a.graphlift", self.read("a.d"))

    def test_header_with_a_graph_function_is_a_dependency(self):
        function, main = CLEAN.split("int main")
        self.write("lib/halve.h", '#pragma once\n#include "start.h"\n' + function)
        self.write("lib/start.h", "#define START 12.0\n")
        self.write("src/a.cpp", '#include "halve.h"\nint main' + main.replace("12.0", "START"))
        self.graphlift("launch", "--", "g++", *FLAGS, "-Ilib", "-MD", "-MP", "-o", "a", "src/a.cpp", *LINK)
        self.assertEqual(self.run_as_graph("a"), "0.75\n")
        self.assertRegex(self.read("a.d"), r"(?s)lib/halve.h\s.*lib/halve.h:\n")

    def test_settings_of_the_standard_library_still_come_first(self):
        self.write(
            "config.h",
            "#ifndef _CONFIG_H\n#define _CONFIG_H\n#define _GLIBCXX_ASSERTIONS 1\n#define START 12.0\n#endif\n",
        )
        main = "int main(int count, char**) { graph::print(halve(START + std::vector<int>(2)[count])); }\n"
        self.write("a.cpp", '#include "config.h"\n' + CLEAN.split("int main")[0] + main)
        self.graphlift("launch", "--", "g++", *FLAGS, "-Werror", "-o", "a", "a.cpp", *LINK)
        self.assertEqual(self.run_as_graph("a"), "0.75\n")
        self.assertIn("Assertion", self.execute("./a", "past the end", status=-6))

    def test_graph_function_deep_in_a_system_library(self):
        function, main = CLEAN.split("int main")
        self.write("lib/all.h", '#pragma once\n#include "parts/halve.h"\n')
        self.write("lib/parts/halve.h", "#pragma once\n#pragma GCC system_header\n" + function)
        self.write("a.cpp", "#include <all.h>\nint main" + main)
        self.graphlift("launch", "--", "g++", *FLAGS, "-Werror", "-isystem", "lib", "-o", "a", "a.cpp", *LINK)
        self.assertEqual(self.run_as_graph("a"), "0.75\n")

    def test_include_that_a_macro_names(self):
        self.write("src/config.h", "#define START 12.0\n")
        self.write("src/a.cpp", '#define NAME "config.h"\n#include NAME\n' + CLEAN.replace("12.0", "START"))
        self.graphlift("launch", "--", "clang++-19", *FLAGS, "-o", "a", "src/a.cpp", *LINK)
        self.assertEqual(self.run_as_graph("a"), "0.75\n")
