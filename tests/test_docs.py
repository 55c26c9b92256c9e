"""The manual's Python examples run, and its links and option table are true."""

import re
import subprocess
import sys
from dataclasses import fields

import pytest

from graph_crawler import CrawlerConfig
from tests.conftest import ROOT
from tests.support.site import html, links

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = {
    f"{page.stem}-{number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs(name, serve, tmp_path):
    site = serve({"*": links("/a", "/b", "/admin/", "/drafts/1"), "/sitemap.xml": html("<urlset><url><loc>/c</loc>")})
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "example.py").write_text(EXAMPLES[name].replace("https://example.com", site.origin))
    done = subprocess.run([sys.executable, "-W", "error", "example.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\(([\w/.-]+\.md)(?:#([\w-]+))?\)", page.read_text()):
        titles = re.findall(r"^#+ (.*)", (page.parent / path).read_text(), re.MULTILINE)
        assert not heading or heading in [title.lower().replace(" ", "-") for title in titles]


def test_every_option_is_documented():
    table = (ROOT / "docs/crawling.md").read_text().partition("## Options")[2].partition("`CrawlerConfig")[0]
    assert {option.name for option in fields(CrawlerConfig)} <= set(re.findall(r"`(\w+)`", table))
