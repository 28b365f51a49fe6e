import re

from harness import BUILD, ScratchTest


class AdvicePage(ScratchTest):
    def test_a_browser_shows_the_four_verdicts(self):
        self.execute(BUILD / "test/saved/profiled", GRAPH_PROFILE="profile.json")
        self.graphlift("advise", "profile.json", "--html", "page.html")
        # Chromium's sandbox does not start for root, as in a container.
        browser = ["chromium", "--headless", "--no-sandbox", "--disable-background-networking", "--user-data-dir=data"]
        page = self.execute(*browser, "--dump-dom", (self.folder / "page.html").as_uri())
        text = re.sub(r"<[^>]*>", " ", page)
        self.assertRegex(
            text,
            r"(?s)hot_solver.*keep it.*called_once.*too rarely.*large_product.*large ops.*retraces.*mend the retracing",
        )
        self.assertGreaterEqual(page.count("<svg"), 8)
        self.assertIn("&lt;/script&gt;&lt;b&gt;0", page)
        self.assertNotRegex(page, r"<b>0|\bsrc=|<link")
