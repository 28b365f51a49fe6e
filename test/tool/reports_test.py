import json
import os
import re
from urllib.parse import unquote

from harness import FIXABLE, FIXED, PLAIN, REFUSED, ScratchTest

ODD_NAME = 'src/a "q" \\ 100% é.cpp'


class Fixes(ScratchTest):
    def test_shared_header_is_mended_once_and_keeps_its_other_bytes(self):
        def as_saved(text):
            return b"\xef\xbb\xbf// caf\xe9\r\n" + text.replace("\n", "\r\n").encode().rstrip()

        header = self.write("src/shared.h", "")
        header.write_bytes(as_saved(FIXABLE))
        header.chmod(0o640)
        for name in "ab":
            self.write(f"src/{name}.cpp", '#include "shared.h"\n')
        self.assertIn("1 fix-it applied to src/shared.h\n", self.graphlift("check", "src", "--fix"))
        self.assertEqual(header.read_bytes(), as_saved(FIXED))
        self.assertEqual(header.stat().st_mode & 0o777, 0o640)

    def test_no_fix_loses_text_or_breaks_a_file(self):
        for old, new in [("<< x <<", "<< x  // metres\n <<"), ("<< x", "<< x\n#ifdef MORE\n << x\n#endif\n")]:
            self.write("a.cpp", FIXABLE.replace(old, new))
            self.assertNotIn("applied", self.graphlift("check", "--fix", "a.cpp", status=1))
        self.write("log.h", '#include <cstdio>\ninline void show() { std::puts("hi"); }\n')
        self.write("a.cpp", re.sub("inline void show.*", '#include "log.h"', FIXABLE).replace("show(x)", "show()"))
        self.assertNotIn("applied", self.graphlift("check", "--fix", "a.cpp", status=1))

    def test_excluded_files_are_not_mended(self):
        self.write("src/vendor/log.h", FIXABLE)
        self.write("src/a.cpp", '#include "vendor/log.h"\n')
        self.graphlift("check", "src", "--fix", "--exclude", "vendor", status=1)
        self.write("src/.graphliftignore", "vendor\n")
        self.graphlift("check", "src/a.cpp", "--fix", status=1)
        self.assertEqual(self.read("src/vendor/log.h"), FIXABLE)

    def test_what_has_no_fix_is_still_reported(self):
        more = (
            "[[graph::function]] Tensor count(Tensor x) {\n  %sgraph::Variable n(x);\n  if (x > 0) return n += 1;\n}\n"
        )
        self.write("a.cpp", FIXABLE + more % "")
        printed = self.graphlift("check", "--fix", "a.cpp", status=1)
        self.assertEqual(self.read("a.cpp"), FIXED + more % "static ")
        self.assertEqual(re.findall(r"\[(graph-.*)\]", printed), ["graph-missing-return"])

    def test_the_compilers_guesses_are_not_applied(self):
        self.write("a.cpp", "int count = 1\nint other = cuont;\n")
        self.graphlift("check", "--fix", "a.cpp", status=1)
        self.assertEqual(self.read("a.cpp"), "int count = 1\nint other = cuont;\n")


class Formats(ScratchTest):
    def report(self, form):
        self.write(ODD_NAME, FIXABLE)
        self.write("src/b.cpp", "").write_bytes(b"#error caf\xe9\n")
        self.write(os.fsdecode(b"src/c\xe9.cpp"), "#error\n")
        return json.loads(self.graphlift("check", "src", "--format", form, status=1))

    def test_json(self):
        report = self.report("json")
        refusal, error, in_odd_file = report["diagnostics"]
        self.assertEqual((report["version"], report["files"]), (1, 3))
        self.assertEqual(
            [refusal[key] for key in ["id", "file", "line", "column"]], ["graph-host-side-effect", ODD_NAME, 6, 3]
        )
        self.assertTrue(refusal["message"].startswith("in 'show', ") and refusal["message"].endswith("what you mean"))
        [fix] = refusal["notes"][0]["fixes"]
        text = FIXABLE.encode()
        self.assertEqual(
            text[: fix["offset"]] + fix["text"].encode() + text[fix["offset"] + fix["length"] :], FIXED.encode()
        )
        self.assertEqual((error["id"], error["file"], error["line"]), ("compiler-error", "src/b.cpp", 1))
        self.assertEqual(in_odd_file["file"], "src/c\ufffd.cpp")

    def test_sarif(self):
        [run] = self.report("sarif")["runs"]
        refusal = run["results"][0]
        place = refusal["locations"][0]["physicalLocation"]
        self.assertRegex(place["artifactLocation"]["uri"], r"^[\w/.%]+$")
        self.assertEqual(unquote(place["artifactLocation"]["uri"]), ODD_NAME)
        self.assertEqual(run["originalUriBaseIds"]["SRCROOT"]["uri"], f"{self.folder.as_uri()}/")
        self.assertEqual(place["region"], {"startLine": 6, "startColumn": 3})
        self.assertEqual(refusal["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 4)
        rules = {rule["id"] for rule in run["tool"]["driver"]["rules"]}
        self.assertEqual(
            {each["ruleId"] for each in run["results"]} & rules, {"graph-host-side-effect", "compiler-error"}
        )

        [change] = refusal["fixes"][0]["artifactChanges"][0]["replacements"]
        line, span = FIXABLE.splitlines()[3], change["deletedRegion"]
        mended = line[: span["startColumn"] - 1] + change["insertedContent"]["text"] + line[span["endColumn"] - 1 :]
        self.assertEqual(mended, FIXED.splitlines()[3])

    def test_clean_tree(self):
        self.write("a.cpp", PLAIN)
        self.assertEqual(json.loads(self.graphlift("check", ".", "--format=json"))["diagnostics"], [])
        self.assertEqual(json.loads(self.graphlift("check", ".", "--format=sarif"))["runs"][0]["results"], [])


class Explain(ScratchTest):
    def test_every_id_has_its_rule_and_both_examples(self):
        listed = re.findall(r"^  (graph-[\w-]+) +(\S.*)$", self.graphlift("explain"), re.MULTILINE)
        self.assertEqual(len(listed), 11)
        for rule, summary in listed:
            page = self.graphlift("explain", rule)
            self.assertTrue(page.startswith(f"{rule}: {summary}\n"))
            self.assertEqual(re.findall(r"// refused: (.*)", page), [rule])
            self.assertIn(" accepted(", page)
            self.assertNotIn("```", page)

    def test_id_as_it_stands_in_an_error(self):
        self.write("a.cpp", REFUSED)
        copied = self.graphlift("check", "a.cpp", status=1).splitlines()[0].split()[-1]
        self.assertEqual(self.graphlift("explain", copied), self.graphlift("explain", "missing-return"))
