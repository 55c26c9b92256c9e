"""A whole site's Markdown: what repeats goes, and the rest is exported."""

import json
import random
import re
import unicodedata

import pytest
import yaml
from markdown_it import MarkdownIt

from graph_crawler import ConfigError, Graph, Node, crawl
from graph_crawler.application.services.markdown_exports import (
    to_markdown,
    write_chunks,
    write_llms_txt,
    write_markdown,
)
from graph_crawler.application.use_cases.content.blocks import split_blocks
from graph_crawler.application.use_cases.content.chunks import split_chunks
from graph_crawler.extensions.plugins.markdown import MarkdownPlugin
from tests.support.site import html

SITE = "https://example.com/"
BANNER = "Our winter sale is on, and every tin of tea is a fifth off until March."
FOOTER = "All rights are reserved by the Tea Company, wherever it trades."
MENU = "- [Home](https://example.com/)\n- [Shop](https://example.com/shop)\n- [Help](https://example.com/help)"


def graph_of(pages, **metadata):
    graph = Graph()
    for path, markdown in pages.items():
        node = Node(url=SITE + path, user_data={"markdown": markdown}, metadata=metadata.get(path, {}))
        node.outcome, node.status_code, node.text, node.content_hash = "fetched", 200, path, path
        graph.add_node(node)
    return graph


def cleaned(pages):
    return {url.removeprefix(SITE): text for url, text in to_markdown(graph_of(pages)).items()}


def own(number):
    return f"# Tea {number}\n\nThis is what there is to say of tea number {number}."


def written(write, graph, path, **options):
    return write(graph, path, range(len(graph)), **options)


@pytest.fixture
def shop(serve):
    """No markup names its menu, banner or footer."""

    def page(at):
        menu = "".join(f"<li>Tea {n}" if n == at else f'<li><a href="/{n}">Tea {n}</a>' for n in range(6))
        return html(
            f"<title>Tea {at}</title><ul>{menu}</ul><h1>Tea {at}</h1><div class=x>{BANNER}</div>"
            f"<h2>Synopsis</h2><pre>brew</pre><p>Only {at}.</p><h2>Notes</h2><p>None for {at}.</p>"
            f'<h3>About us</h3><p>{FOOTER}</p><a href="/{(at + 1) % 6}">Next</a><p>Made by us</p>'
        )

    return serve({f"/{at}": page(at) for at in range(6)})


def test_what_repeats_goes_and_recurring_headings_stay(shop):
    graph = crawl(shop.url + "0", plugins=["markdown"])
    expected = "# Tea {0}\n\n## Synopsis\n\n```\nbrew\n```\n\nOnly {0}.\n\n## Notes\n\nNone for {0}."
    assert dict(to_markdown(graph)) == {f"{shop.url}{at}": expected.format(at) for at in range(6)}
    assert dict(to_markdown(graph, within="/3$")) == {f"{shop.url}3": expected.format(3)}


def test_from_the_command_line(shop, cli, tmp_path):
    assert cli("crawl", shop.url + "0", "--drop", "pre", "-o", "site.db").returncode == 0
    assert cli("export", "site.db", "pages", "--format", "markdown").returncode == 0
    (file,) = tmp_path.glob("pages/*/2.md")
    assert file.read_text().endswith("# Tea 2\n\n## Synopsis\n\nOnly 2.\n\n## Notes\n\nNone for 2.\n")


def test_what_is_kept_by_a_selector_may_repeat(shop):
    graph = crawl(shop.url + "0", plugins=[MarkdownPlugin(keep="h1, .x")])
    assert to_markdown(graph)[shop.url + "2"] == f"# Tea 2\n\n{BANNER}"


@pytest.mark.parametrize(
    "page",
    [
        "{own}\n\nReturns:\n\nA cup of {at}.",
        "{own}\n\nTo make a pot of it, run the following command:\n\n```\nbrew\n```",
        "{own}\n\n[Download](https://example.com/{at}.zip)",
        "{own}\n\n| Origin | Grown in the hills of Japan |\n| --- | --- |\n| Price | {at} |",
        "{own}\n\n## Safety\n\n" + BANNER + "\n\n## Price\n\n{at}",
        "## Synopsis\n\n{own}\n\n## Index",
        "{own}\n\n{stock}",
    ],
)
def test_content_that_recurs_stays(page):
    pages = {str(at): page.format(own=own(at), at=at, stock="In stock" if at % 3 else "Sold out") for at in range(9)}
    assert cleaned(pages) == pages


def test_versions_of_a_page_are_not_a_template():
    pages = {f"tea?sort={at}": f"{own(0)}\n\n{BANNER}\n\nSorted by {at}" for at in range(9)} | {"other": own(1)}
    assert cleaned(pages) == pages


def test_a_menu_that_unfolds_and_the_name_of_the_site_go():
    pages = {str(at): f"# Teas\n\n{MENU}\n  - [Part {at}]({SITE}{at}#a)\n\n#{own(at)}" for at in range(5)}
    assert cleaned(pages) == {str(at): f"#{own(at)}" for at in range(5)}


def test_a_pager_goes_though_it_names_the_pages_beside_it():
    pager = "| [Prev]({0}{1}) | [Up]({0}) | [Next]({0}{2}) |\n| --- | --- | --- |\n| Sencha {1} |  | Sencha {2} |"
    pages = {str(at): f"{own(at)}\n\n{pager.format(SITE, at - 1, at + 1)}" for at in range(5)}
    assert cleaned(pages) == {str(at): own(at) for at in range(5)}


def test_a_section_or_a_minority_has_its_own_template():
    plain = {str(at): own(at) for at in range(40)}
    blog = {f"blog/{at}": own(at) for at in range(40, 50)}
    framed = {str(at): own(at) for at in range(50, 54)}
    pages = plain | {path: f"{text}\n\n{BANNER}" for path, text in blog.items()}
    pages |= {path: f"{MENU}\n\n{text}\n\n{FOOTER}" for path, text in framed.items()}
    assert cleaned(pages) == plain | blog | framed


def test_the_order_of_the_crawl_does_not_matter(tmp_path):
    rng = random.Random(1)
    pages = [(str(at), own(at % 250) + f"\n\n{FOOTER}" * rng.randrange(2)) for at in range(300)]
    outputs = set()
    for attempt in range(4):
        written(write_chunks, graph_of(dict(rng.sample(pages, len(pages)))), tmp_path / str(attempt))
        outputs.add((tmp_path / str(attempt)).read_text())
    assert len(outputs) == 1


@pytest.mark.parametrize("write", [write_markdown, write_llms_txt, write_chunks])
def test_a_crawl_without_markdown_is_refused(serve, write, tmp_path):
    with pytest.raises(ConfigError, match="--markdown"):
        written(write, crawl(serve({"/": html("Tea")}).url), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_folder_mirrors_the_site(tmp_path):
    title = 'Tea: "hot"\n---\x85\x7f \U0001f375'
    graph = graph_of({"": "A", "docs/": "B", "docs/a.html": "C", "%D1%87%D0%B0%D0%B9": "D"}, **{"": {"title": title}})
    assert written(write_markdown, graph, tmp_path / "out") == 4
    folder = tmp_path / "out/example.com"
    names = {file.relative_to(folder).as_posix() for file in folder.rglob("*.md")}
    assert names == {"index.md", "docs/index.md", "docs/a.md", "чай.md"}
    _, front, text = (folder / "index.md").read_text().split("---\n")
    assert (yaml.safe_load(front), text) == ({"url": SITE, "title": title}, "\nA\n")


def test_no_url_writes_outside_the_folder_or_over_another_page(tmp_path):
    parts = [
        "a",
        "A",
        "a.md",
        "a.MD",
        "a.html",
        "index",
        "index.html",
        "..%2F",
        "..%5C",
        "%2e%2e%2f",
        "...",
        "%00",
        "con",
        "NUL.txt",
        "C:",
        "%C3%A9",
        "e%CC%81",
    ]
    parts += ["", "a.", "a%20", "?a", "?A", "x" * 300, "x" * 301, "%D1%8F" * 200, "%FF", "d/" * 300, "x" * 97 + ".mdx"]
    rng = random.Random(2)
    graph = graph_of({"/".join(rng.choices(parts, k=rng.randint(1, 3))): "Tea" for _ in range(1500)})
    assert written(write_markdown, graph, tmp_path / "out") == len(graph) > 700
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {re.search('url: "(.*)"', file.read_text())[1] for file in files} == {node.url for node in graph}
    names = {
        unicodedata.normalize("NFD", str(file.relative_to(tmp_path / "out/example.com"))).lower() for file in files
    }
    assert len(names) == len(graph)
    assert not any(re.search(r'[\0<>:"\\|?*]|[. ]/|\.md/|(^|/)(con|nul)[./]', name) for name in names)


def test_llms_txt(tmp_path):
    shared = {"description": "We sell tea."}
    graph = graph_of(
        {"": "Hello", "green/a(1)": f"# A\n\n[**Sale**]({SITE}x): {BANNER}", "green/b": "B", "lone/c": "# *C*"},
        **{
            "": {"title": "Tea\n# Shop", **shared},
            "green/a(1)": {"title": "A](x) <b>", **shared},
            "green/b": {"title": "B", "description": "Of B. " + "word " * 99},
        },
    )
    assert written(write_llms_txt, graph, tmp_path / "llms.txt") == 4
    assert (tmp_path / "llms.txt").read_text() == (
        "# Tea # Shop\n\n> We sell tea.\n\n"
        f"## Pages\n\n- [Tea # Shop]({SITE})\n- [C]({SITE}lone/c)\n\n"
        f"## green\n\n- [A)(x) \\<b>]({SITE}green/a%281%29): Sale: {BANNER}\n"
        f"- [B]({SITE}green/b): Of B.{' word' * 38}…\n"
    )
    assert write_llms_txt(graph, tmp_path / "none.txt", []) == 0


def test_chunks_have_their_heading_path_and_no_duplicates(tmp_path):
    page = "Before\n\n# `Tea`\n\n## Green\n\nA\u2028a\n\n### Sencha\n\n```\n# no heading\n\nB\n```\n\n## Black\n\n"
    graph = graph_of({"a": f"{page}[C]({SITE}a#c)", "b": f"{page}[C]({SITE}b#c)\n\n## White"})
    assert written(write_chunks, graph, tmp_path / "out") == 5
    rows = list(map(json.loads, (tmp_path / "out").read_text().splitlines()))
    assert [(row["url"][-1], row["headings"], row["text"]) for row in rows] == [
        ("a", [], "Before"),
        ("a", ["Tea", "Green"], "# `Tea`\n\n## Green\n\nA\u2028a"),
        ("a", ["Tea", "Green", "Sencha"], "### Sencha\n\n```\n# no heading\n\nB\n```"),
        ("a", ["Tea", "Black"], f"## Black\n\n[C]({SITE}a#c)"),
        ("b", ["Tea", "White"], "## White"),
    ]


@pytest.mark.parametrize("size", [0, 5, "100", 100.0, True])
def test_a_wrong_chunk_size_is_refused(size, tmp_path):
    with pytest.raises(ConfigError, match="chunk_size"):
        written(write_chunks, graph_of({"": "Tea"}), tmp_path / "out", chunk_size=size)


def test_long_code_and_tables_are_cut_into_whole_ones():
    code = "```python\n" + "".join(f"    line({at})\n" for at in range(50)) + "```"
    table = "| A | B |\n| --- | --- |\n" + "\n".join(f"| {at} | x |" for at in range(50))
    for block, opening in ((code, '<pre><code class="language-python">    line('), (table, "<table>")):
        chunks = [MarkdownIt().enable("table").render(chunk.text) for chunk in split_chunks(block, 100)]
        assert len(chunks) > 4 and all(chunk.startswith(opening) and "<p>" not in chunk for chunk in chunks)


def test_chunks_fit_and_lose_nothing():
    for seed in range(200):
        rng = random.Random(seed)
        shapes = ["{}", "# {}", "### {}", "```\n{0}\n\n# {0}\n```", "```\n\n{}\n\n```", "- {0}\n\n  {0}", "{0}. {0}"]
        words = [" ".join("я" * rng.choice([1, 5, 150]) for _ in range(rng.randint(1, 20))) for _ in range(12)]
        blocks = [rng.choice(shapes).format(text) for text in words]
        markdown, size = "\n\n".join(blocks), rng.choice([20, 100, 700])
        assert split_blocks(markdown) == blocks
        texts = [chunk.text for chunk in split_chunks(markdown, size)]
        assert all(0 < len(text) <= size for text in texts) and "".join(texts).count("я") == markdown.count("я")
