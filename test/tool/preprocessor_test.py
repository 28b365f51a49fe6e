"""The rewritten text means what the source does, and a build knows what it read."""

from harness import CLEAN, FLAGS, LINK, ScratchTest

HEADER = """#include <graph/graph.hpp>
#include "size.h"
#if __has_include("beside_header.h") && !__has_include("beside_main.h")
#define FACTOR 100
#else
#define FACTOR 1
#endif
[[graph::function]] inline int scaled(int x) { return x * FACTOR; }
"""


class Preprocessor(ScratchTest):
    def setUp(self):
        super().setUp()
        self.write("src/sub/scaled.h", HEADER)
        self.write("src/sub/beside_header.h", "")
        self.write("src/beside_main.h", "")
        self.write("src/size.h", "#define SIZE 0\n")
        self.write("include/size.h", "#define SIZE 7\n")
        self.write("src/a.cpp", '#include "sub/scaled.h"\nint main() { graph::print(scaled(1), FACTOR, SIZE); }\n')

    def test_quoted_names_in_a_rewritten_header_find_what_they_did(self):
        self.graphlift("launch", "--", "g++", *FLAGS, "-Iinclude", "-Wp,-MD,a.dep", "src/a.cpp", "-o", "a", *LINK)
        self.assertEqual(self.run_as_graph("a"), "100 100 7\n")
        self.assertIn("scaled.h", self.read("a.dep"))
        self.assertNotIn(".graphlift", self.read("a.dep"))

    def test_listing_dependencies_is_left_to_the_compiler(self):
        command = ["g++", *FLAGS, "-Iinclude", "-MM", "src/a.cpp"]
        self.assertEqual(self.graphlift("launch", "--", *command), self.execute(*command))

    def test_feature_test_is_refused(self):
        self.write("mark.h", "#if __has_cpp_attribute(graph::function)\n#define MARK [[graph::function]]\n#endif\n")
        self.write("b.cpp", '#include "mark.h"\n' + CLEAN.replace("[[graph::function]]", ""))
        for command in [["check", "b.cpp"], ["launch", "--", "g++", *FLAGS, "-c", "b.cpp"]]:
            self.assertIn("mark.h:1:5: error: no compiler knows", self.graphlift(*command, status=1))
