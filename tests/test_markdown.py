"""One page as Markdown."""

import random

import pytest
from markdown_it import MarkdownIt

from benchmarks import content
from graph_crawler import ConfigError, NodePluginContext, crawl, load
from graph_crawler.extensions.plugins.markdown import MarkdownPlugin
from tests.support.site import html

URL = "https://example.com/docs/page.html"
PROSE = "Green tea is steeped at a lower heat than black tea, and for a shorter time."
STORY = '<meta property="og:type" content="article"><title>On tea | Daily</title>'
PARAGRAPHS = "".join(f"<p>{number}: {PROSE}</p>" for number in range(9))
TEXT = "\n\n".join(f"{number}: {PROSE}" for number in range(9))


def convert(markup, **settings):
    return MarkdownPlugin(**settings).execute(NodePluginContext(url=URL, html=markup)).user_data["markdown"]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<h2>Use<a class="x" href="#use">¶</a></h2>', "## Use"),
        ('<h2><a href="#use">Use</a> <a href="#use">permalink</a></h2>', "## Use"),
        ('<h2><a href="#link">Link</a></h2>', "## Link"),
        ('<dl><dt>f()<a href="page.html#f">#</a><dd>Does it.</dl>', "f()\n\nDoes it."),
        ('<a href="../a b(1).html#x y" title="t">A</a>', "[A](https://example.com/a%20b%281%29.html#x%20y)"),
        ('<a href="#top">A</a> <a href="?q=1">B</a>', f"[A]({URL}#top) [B]({URL}?q=1)"),
        ('<base href="/v2/"><a href="a">A</a>', "[A](https://example.com/v2/a)"),
        ('<a href="//me:secret@other.example/">A</a>', "[A](https://other.example/)"),
        ('<a href=" javascript:go()">A</a> <a href="mailto:a@b.example">B</a>', "A [B](mailto:a@b.example)"),
        ('A<a href="/x"> </a>B<a href="/y"><svg></svg></a>', "A B"),
        ('<img src="data:,x" data-src="a.png" alt="Pot">', "![Pot](https://example.com/docs/a.png)"),
        ('A<img src="data:,x" alt="Pot"><img src="a.png" alt=""><img src="b.gif" width="1">', "A"),
        ('<pre><code class="hljs language-c++">a</code></pre>', "```c++\na\n```"),
        ('<div class="highlight-python"><div class="highlight"><pre>a</pre></div></div>', "```python\na\n```"),
        ('<pre class="brush: js">a</pre><pre data-lang="go">b</pre>', "```js\na\n```\n\n```go\nb\n```"),
        ('<div class="highlight-default"><pre>a</pre></div>', "```\na\n```"),
        ('<pre><span class="linenos">1</span>a <span class="comments">b</span></pre>', "```\na b\n```"),
        ('<pre><span class="code-line line-number">a = 1</span></pre>', "```\na = 1\n```"),
        ("<table><tr><td><pre>1\n2</pre><td><pre>a\nb</pre></table>", "```\na\nb\n```"),
        ("<pre>1\n2</pre><pre>a\nb</pre>", "```\n1\n2\n```\n\n```\na\nb\n```"),
        ("<pre>a\\_b <em>&lt;em></em> &amp;#160;\n\n\n\n```\\\n</pre>", "````\na\\_b <em> &#160;\n\n\n\n```\\\n````"),
        ("snake_case _x_ <code>a\\_b</code> &lt;em>", "snake_case \\_x\\_ `a\\_b` \\<em>"),
        ("<p>&nbsp;</p><h2></h2><p>&nbsp; <b>a:</b>b&nbsp;c<br><br><br>d</p><ul><li></ul>", "a:b c  \n\nd"),
        ("2<sup>31</sup>", "2^31^"),
        ('<math><mi>x</mi><annotation encoding="application/x-tex">x_1</annotation></math>', "`$x_1$`"),
        ("<ul><li><section><h2>A</h2>b</section></ul>", "## A\n\nb"),
        (
            "<table><caption>Teas</caption><tr><th colspan=2>A<th>B<tr><td rowspan=2>1<td>2|<td>3<tr><td>4<td>5",
            "Teas\n\n| A |  | B |\n| --- | --- | --- |\n| 1 | 2\\| | 3 |\n|  | 4 | 5 |",
        ),
        ("<table><tr><td><h1>A</h1><p>b<td>c<tr><td>d<td>e</table>", "# A\n\nb\n\nc\n\nd\n\ne"),
        ("<table><tr><th>A<th>B<tr><td>1<tr><td colspan=99>2", "| A | B |\n| --- | --- |\n| 1 |  |\n| 2 |  |"),
        ("<blockquote><pre>a</pre></blockquote><code><pre>b\nc</pre></code>", "```\na\n```\n\n```\nb\nc\n```"),
        ("<p>&nbsp; # a<p><b># b:</b>c<h2><code>d</code>&nbsp;e</h2>", "\\# a\n\n\\# b:c\n\n## `d` e"),
        ("", ""),
        ("<frameset><frame src=a></frameset>", ""),
    ],
)
def test_markup_becomes_markdown(markup, expected):
    assert convert(markup) == expected


@pytest.mark.parametrize(
    "furniture",
    [
        "<nav>Menu</nav>",
        "<footer>Ours</footer>",
        "<header>Daily</header>",
        '<header><h1><a href="/">Daily</a></h1></header>',
        '<div role="search">Search</div>',
        '<div class="siteSidebar">More</div>',
        '<div id="cookie-banner">We use them</div>',
        '<ul class="main-menu"><li><a href="/">Home</a></ul>',
        '<p style="display: none">Secret</p>',
        "<button>Copy</button><script>x</script><noscript>Turn it on</noscript>",
    ],
)
def test_furniture_goes(furniture):
    assert convert(f"{furniture}<h1>Tea</h1><p>Hot.</p>{furniture}") == "# Tea\n\nHot."


@pytest.mark.parametrize(
    "markup",
    [
        '<div class="menu">Sencha</div>',
        '<p class="share-price">Sencha</p>',
        '<section id="comments"><h2>Sencha</h2></section>',
        '<div class="has-sidebar lg:pl-sidebar">Sencha</div>',
        '<aside class="footnote">Sencha</aside>',
        '<div role="tabpanel" hidden>Sencha</div>',
        "<h3><button>Sencha</button></h3>",
        "<button>Which tea?</button><div hidden>Sencha</div>",
        "<blockquote>Drink.<footer>Sencha</footer></blockquote>",
    ],
)
def test_content_that_looks_like_furniture_stays(markup):
    assert "Sencha" in convert(f"<h1>Tea</h1><p>{PROSE}</p>{markup}")


@pytest.mark.parametrize("head", ["", STORY])
@pytest.mark.parametrize("wrapper", ['div class="sidebar-layout"', "div hidden", "form", "noscript"])
def test_a_misnamed_wrapper_does_not_take_the_page_with_it(head, wrapper):
    assert convert(f"{head}<body><nav>Menu</nav><{wrapper}>{PARAGRAPHS}") == TEXT


def test_main_is_believed():
    assert convert(f"<div>{PARAGRAPHS}</div><h1>Tea</h1><main>Hot.</main>") == "# Tea\n\nHot."


def test_a_story_is_cut_out_with_its_headline():
    page = f"""{STORY}<div><a href="/">Home</a></div><div><h1>On tea</h1><p class="byline">By us</p></div>
    <div><div>{PARAGRAPHS}<p>Read: <a href="/coffee">All about coffee</a></p></div><div>Filed today</div></div>
    <div><h3><a href="/cocoa">Cocoa</a></h3><p>{PROSE}</p></div><div id="comments">{PARAGRAPHS * 2}</div>"""
    assert convert(page) == f"# On tea\n\n{TEXT}"


def test_a_listing_and_a_price_are_content():
    items = "".join(f'<li><a href="/{number}">Tea number {number}</a>' for number in range(30))
    assert convert(f"<div><h1>Teas</h1><p>{PROSE}</p></div><ul>{items}</ul>").count("Tea number") == 30
    assert "$12" in convert(f"<div><h1>Sencha</h1><p>{PROSE}</p></div><div>$12</div>")


def test_selectors_overrule_the_guess():
    page = "<body class=a><nav>Menu <b>now</b></nav><main><h1>Tea</h1><p class=x>Hot.</p></main><i>1</i><i>2</i>"
    assert convert(page, drop="body.a .x") == "# Tea"
    assert convert(page, keep=["i", "nav, b"], drop=["b"]) == "Menu\n\n*1*\n\n*2*"
    assert convert(page, keep=".x", drop="main") == "Hot."
    assert convert(page, keep=".absent") == convert(page) == "# Tea\n\nHot."
    assert convert(page, keep="html", drop="main, i") == "Menu **now**"
    assert convert(page, drop="html") == convert(page, drop="body") == convert(page, keep="b", drop="b") == ""


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"keep": "p >"}, "'p >' is not a CSS selector"),
        ({"drop": ["p", ""]}, "'' is not a CSS selector"),
        ({"drop": 3}, "drop takes a CSS selector"),
        ({"kep": "p"}, "unknown markdown setting 'kep'"),
    ],
)
def test_a_wrong_setting_is_refused_before_the_crawl(serve, settings, message):
    site = serve({"*": html("Tea")})
    with pytest.raises(ConfigError, match=message):
        crawl(site.url, plugins=[{"name": "markdown", **settings}])
    assert not site.paths


def test_random_markup_leaves_the_shared_tree_alone_and_its_text_stays_text():
    tags = [
        "div",
        "p",
        "h1",
        "h2",
        "ul",
        "li",
        "table",
        "tr",
        "td",
        "pre",
        "code",
        "a",
        "b",
        "nav",
        "main",
        "span",
        "aside",
        "blockquote",
        "caption",
        "img",
        "br",
        "math",
    ]
    names = ["", " class=sidebar", " href=#x", " href=/a", " colspan=3", " rowspan=0", " hidden", " src=a"]
    texts = [PROSE, "<script>", "`", "``` ", "[a](b)", "\n\n", "a_b", "\xa0", "\\", "1", "<em>", "&lt;"]
    for seed in range(400):
        rng = random.Random(seed)
        pieces = [
            rng.choice([f"<{rng.choice(tags)}{rng.choice(names)}>", f"</{rng.choice(tags)}>"])
            + rng.choice(texts).replace("&", "&amp;").replace("<", "&lt;")
            for _ in range(40)
        ]
        context = NodePluginContext(url=URL, html=STORY * (seed % 2) + "".join(pieces))
        before = context.document.tree.html
        markdown = MarkdownPlugin(drop="b > b", keep="td a").execute(context).user_data["markdown"]
        assert context.document.tree.html == before
        shown = MarkdownIt().enable("table").render(markdown)
        assert "<table" not in markdown and "<script>" not in shown and 'href="b"' not in shown, seed


@pytest.mark.parametrize("mode", ["multiprocessing", "celery"])
def test_every_mode_and_a_saved_crawl_give_the_same(serve, mode, request, tmp_path):
    site = serve({"*": html("<h1>Tea</h1><p>Hot.</p><p class=x>Not this.</p>")})
    how = {"broker": request.getfixturevalue("cluster").url} if mode == "celery" else {"start_method": "spawn"}
    crawl(site.url, plugins=[MarkdownPlugin(drop=".x")], mode=mode, mode_config=how).save(tmp_path / "site.db")
    assert load(tmp_path / "site.db")[site.url].user_data == {"markdown": "# Tea\n\nHot."}


def test_a_recrawl_reuses_markdown_only_under_the_same_settings(serve):
    page = html("<h1>Tea</h1><p>Hot.</p>", ETag='"1"')
    site = serve({"/": lambda asked: html(status=304) if "if-none-match" in asked.headers else page})
    first = crawl(site.url, plugins=["markdown"])
    changed = crawl(site.url, plugins=[MarkdownPlugin(drop="p")], since=first)
    page = html("Changed, but the server says not")
    same = crawl(site.url, plugins=["markdown"], since=first)
    assert [graph[site.url].user_data["markdown"] for graph in (same, changed)] == ["# Tea\n\nHot.", "# Tea"]


def test_real_articles(public_data):
    assert content.alone(list(content.articles(0, public_data))) > 0.95


def test_a_short_page_that_calls_itself_an_article_is_kept_whole():
    page = f'{STORY}<div class="nav-content"><h1>Tea</h1><p>It has moved to <a href="/t">a page of its own</a>'
    assert convert(page) == "# Tea\n\nIt has moved to [a page of its own](https://example.com/t)"
