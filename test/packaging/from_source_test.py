"""Projects that build GraphLift along with themselves."""

import os
import shutil

from harness import CLANG, CLEAN, LLVM, ROOT, ScratchTest
from project import HEAD

FETCH = """include(FetchContent)
FetchContent_Declare(GraphLift GIT_REPOSITORY "{url}" GIT_TAG main)
FetchContent_MakeAvailable(GraphLift)"""
FIND = "find_package(GraphLift REQUIRED)"


class FromSource(ScratchTest):
    def make_repository(self):
        """Of the files as they are now, committed or not."""
        parts = shutil.ignore_patterns("build", ".git", "test")
        repository = shutil.copytree(ROOT, self.folder / "upstream", ignore=parts)
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
        for command in [["init", "--initial-branch=main"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]]:
            self.execute(*git, *command)
        return repository.as_uri()

    def build(self, *options):
        # GCC takes several times as long over Clang's headers.
        settings = [f"-DGRAPHLIFT_LLVM_MAJOR={LLVM}", f"-DCMAKE_CXX_COMPILER={CLANG}", *options]
        self.execute("cmake", "-S", "src", "-B", "build", "-GNinja", *settings)
        return self.execute("cmake", "--build", "build", "--parallel", str(len(os.sched_getaffinity(0))))

    def test_fetch_content_then_add_subdirectory_then_the_runtime_alone(self):
        """One test, so that each step reuses what the one before has compiled."""
        shutil.copytree(ROOT / "samples/greedy_decoder", self.folder / "src")
        project = self.read("src/CMakeLists.txt")
        self.write("src/CMakeLists.txt", project.replace(FIND, FETCH.format(url=self.make_repository())))
        self.build()
        self.assertEqual(self.run_as_graph("build/greedy_decoder"), "a graph holds the whole loop and its branches.\n")

        add = "add_subdirectory(../build/_deps/graphlift-src _deps/graphlift-build)\n"
        forgetful = "add_executable(app app.cpp)\ntarget_link_libraries(app PRIVATE GraphLift::runtime)\n"
        self.write("src/CMakeLists.txt", project.replace(FIND, add) + forgetful)
        self.write("src/app.cpp", CLEAN)
        (self.folder / "src/main.cpp").touch()
        self.assertIn("add graphlift_transpile(app)", self.build())
        self.assertIn("the loop stops", self.run_as_graph("build/greedy_decoder", "the loop st"))

        self.write("src/CMakeLists.txt", HEAD + add + forgetful)
        shutil.rmtree(self.folder / "build/_deps/graphlift-build/lib/graphlift")
        self.build("-DGRAPHLIFT_JIT=OFF", "-DGRAPHLIFT_TOOL=OFF", "-DCMAKE_DISABLE_FIND_PACKAGE_LLVM=ON")
        self.assertEqual(self.execute("build/app"), "0.75\n")
