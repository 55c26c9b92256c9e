"""How right the Markdown is, against trafilatura, and how fast, against Crawl4AI."""

import gzip
import json
import os
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean
from urllib.parse import urlsplit
from zlib import crc32

import turbohtml

from benchmarks.race import peer
from benchmarks.real_sites import served, site_folder
from benchmarks.timing import ROOT, compare
from graph_crawler import NodePluginContext, crawl
from graph_crawler.application.services.markdown_exports import to_markdown
from graph_crawler.extensions.plugins.markdown import MarkdownPlugin

MAIN = "main, [role=main]"
# What holds a page's own content. Four of the sites have no landmark for it.
TUNED_ON = dict.fromkeys(("python", "java", "mkdocs", "cargo", "attrs", "scrapy"), MAIN) | {
    "postgres": "body > div:not(.navheader, .navfooter)"
}
HELD_OUT = dict.fromkeys(("flask", "markdown", "pandas", "pytest"), MAIN) | {
    "django": "#yui-main",
    "node": "#apicontent",
    "eigen": "div.contents",
}
SAMPLE = 150  # pages of a site


def markdown(rounds, site="python"):
    """[SITE]: a crawl that ends with every page's Markdown in hand."""
    script = (
        "import sys, graph_crawler as g; graph = g.crawl(sys.argv[1], plugins=['markdown'], per_host=32);"
        "pages = {}; print(len(pages), 'pages,', sum(map(len, pages)), 'characters')"
    )
    readings = {
        "graph_crawler": "list(g.to_markdown(graph).values())",
        "  repeats left in": "[node.user_data['markdown'] for node in graph if node.user_data]",
    }
    with served(site) as url:
        commands = {name: [sys.executable, "-c", script.format(reading), url] for name, reading in readings.items()}
        compare(commands | {"crawl4ai": peer("crawl4ai", url)}, rounds)


def main_content(rounds, *sites):
    """[SITE ...]: F1 of the main content. It needs trafilatura. Nothing in it varies, so there is one round."""
    import trafilatura

    def theirs(pages):
        return f1((truth, trafilatura.extract(html, include_comments=False) or "") for _, html, truth in pages)

    print(f"{'':34}{'pages':>6}{'alone':>8}{'site':>8}{'trafilatura':>13}")
    for name, half in () if sites else (("articles, tuned on", 0), ("articles, held out", 1)):
        pages = list(articles(half))
        print(f"{name:34}{len(pages):6}{alone(pages):8.3f}{'':8}{theirs(pages):13.3f}", flush=True)
    for site in sites or TUNED_ON | HELD_OUT:
        for nameless in (False, True):
            pages = list(manual(site, nameless))
            name = f"{site}, {'tuned on' if site in TUNED_ON else 'held out'}{', no names' * nameless}"
            print(f"{name:34}{len(pages):6}{alone(pages):8.3f}{together(pages):8.3f}{theirs(pages):13.3f}", flush=True)


def articles(half, data=None):
    """The URL, HTML and true text of half of scrapinghub/article-extraction-benchmark. No host is in both halves."""
    folder = Path(data or os.environ.get("GRAPH_CRAWLER_TEST_DATA", ROOT.parent / "shared/data"), "real-pages")
    for name, page in json.loads((folder / "ground-truth.json").read_bytes()).items():
        if crc32(urlsplit(page["url"]).hostname.encode()) % 2 == half:
            html = gzip.decompress((folder / f"html/{name}.html.gz").read_bytes()).decode()
            yield page["url"], html, page["articleBody"]


def manual(site, nameless):
    """A sample of a site with its landmarks made plain divs. `nameless` takes every class and id too."""
    folder, found = site_folder(site), 0
    paths = [file.relative_to(folder).as_posix() for file in folder.rglob("*.html")]
    for path in sorted(paths, key=lambda path: crc32(path.encode())):
        page = turbohtml.parse((folder / path).read_bytes())
        if main := page.select_one((TUNED_ON | HELD_OUT)[site]):
            found, truth = found + 1, text_of(main.html)
            for landmark in page.select("main, nav, header, footer, aside" if nameless else "main, nav"):
                landmark.tag = "div"
            for element in page.select("*"):
                for name in ("role", "aria-label", *(("class", "id") if nameless else ())):
                    element.attrs.pop(name, None)
            yield f"http://localhost/{path}", page.html, truth
        if found == SAMPLE:
            return


def alone(pages):
    def convert(url, html):
        return MarkdownPlugin().execute(NodePluginContext(url=url, html=html)).user_data["markdown"]

    return f1((truth, rendered(convert(url, html))) for url, html, truth in pages)


def together(pages):
    """Crawled as one site. Aliases are left out, since the site has one page for them."""
    with tempfile.TemporaryDirectory() as folder:
        for url, html, _ in pages:
            file = Path(folder, urlsplit(url).path[1:])
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(html, encoding="utf-8-sig")
        Path(folder, "index.html").touch()
        cleaned = to_markdown(crawl(folder, plugins=["markdown"]))
    found = ((truth, cleaned.get(url, cleaned.get(url.removesuffix("index.html")))) for url, _, truth in pages)
    return f1((truth, rendered(text)) for truth, text in found if text is not None)


def rendered(markdown):
    from markdown_it import MarkdownIt

    return text_of(MarkdownIt().enable(["table", "strikethrough"]).render(markdown))


def text_of(html):
    """Its words in the order of the source, apart wherever a block ends."""
    page = turbohtml.parse(html).remove("script, style")
    for block in page.select("p, div, li, dt, dd, td, th, pre, br, h1, h2, h3, h4, h5, h6, summary, button"):
        block.insert_before(turbohtml.Text(" "))
        block.insert_after(turbohtml.Text(" "))
    return page.root.text


def f1(pairs):
    """The article benchmark's measure: precision and recall of four-word runs, each averaged over pages."""
    precisions, recalls = [], []
    for truth, found in (map(runs_of_words, pair) for pair in pairs):
        right = (truth & found).total()
        precisions += [right / found.total()] if found else []
        recalls += [right / truth.total()] if truth else []
    precision, recall = fmean(precisions), fmean(recalls)
    return 2 * precision * recall / (precision + recall)


def runs_of_words(text):
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[at : at + 4]) for at in range(max(1, len(words) - 3)) if words)
