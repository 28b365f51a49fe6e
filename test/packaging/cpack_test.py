import shutil

from harness import BUILD, LLVM, ScratchTest


class Packages(ScratchTest):
    def pack(self, generator, suffix):
        self.execute("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", self.folder / "made")
        [package] = (self.folder / "made").glob(f"graphlift*{suffix}")
        return package

    def check_sample(self, prefix):
        shutil.copytree(prefix / "share/doc/graphlift/samples/greedy_decoder", self.folder / "src")
        self.execute("cmake", "-S", "src", "-B", "build", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.execute("cmake", "--build", "build")
        self.assertEqual(self.run_as_graph("build/greedy_decoder"), "a graph holds the whole loop and its branches.\n")
        self.assertIn("clangd version", self.execute(prefix / "bin/graphlift-clangd", "--version"))

    def test_archive(self):
        shutil.unpack_archive(self.pack("TGZ", ".tar.gz"), self.folder / "opt")
        [prefix] = (self.folder / "opt").iterdir()
        self.check_sample(prefix)

    def test_debian_package(self):
        package = self.pack("DEB", ".deb")
        needed = [each.split()[0] for each in self.execute("dpkg-deb", "--field", package, "Depends").split(",")]
        self.assertIn(f"libclang-common-{LLVM}-dev", needed)
        self.execute("dpkg-query", "--status", *needed)
        self.execute("dpkg-deb", "--extract", package, "root")
        scripts = [name for name in self.names("root") if name.endswith("-gdb.py")]
        self.assertEqual(scripts, ["usr/share/gdb/auto-load/usr/lib/libgraphlift.so-gdb.py"])
        self.check_sample(self.folder / "root/usr")
