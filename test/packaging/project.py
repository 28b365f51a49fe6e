"""Builds outside projects against the installed package."""

import shutil

from harness import BUILD, ScratchTest

HEAD = "cmake_minimum_required(VERSION 3.20)\nproject(user CXX)\n"
FIND = "find_package(GraphLift 0.1 REQUIRED)\n"
APP = """add_executable(app main.cpp)
target_link_libraries(app PRIVATE GraphLift::runtime)
graphlift_transpile(app)
"""
STRICT = "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror"


class ProjectTest(ScratchTest):
    def setUp(self) -> None:
        super().setUp()
        self.prefix = shutil.copytree(BUILD / "test/packaging/moved", self.folder / "the prefix", symlinks=True)

    def configure(self, *options: str, compiler: str = "g++", generator: str = "Ninja", status: int = 0) -> str:
        """Configures the project in `src` to be built in `build`."""
        options += (f"-DCMAKE_CXX_COMPILER={compiler}", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        return self.execute("cmake", "-S", "src", "-B", "build", "-G", generator, *options, status=status)

    def build(self, *options: str, status: int = 0, **settings: str) -> str:
        return self.execute("cmake", "--build", "build", *options, status=status, **settings)
