"""What one page's bytes give."""

import time

import pytest

from graph_crawler import FetchResponse, PageRejected
from graph_crawler.domain.value_objects.links import tag_names
from graph_crawler.infrastructure.adapters.html_document import HtmlDocument

URL = "http://s.test/d/page.html"


def read(markup, **headers):
    body = markup.encode() if isinstance(markup, str) else markup
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return HtmlDocument(URL, FetchResponse(URL, None, 200, named, body=body))


def found(markup, **headers):
    return [url.removeprefix("http://s.test") for url in read(markup, **headers).links().anchors]


def tags(markup, **headers):
    links = read(markup, **headers).links()
    return {
        url.removeprefix("http://s.test"): tag_names(links.tags.get(url, 0), True) - {"internal"}
        for url in links.anchors
    }


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("Next.html#top", "/d/Next.html"),
        ("../../../up/", "/up/"),
        ("a//b", "/d/a//b"),
        ("..\\x\\y", "/x/y"),
        ("\n /y\nz\t", "/yz"),
        ("/a%2Fb?b=2&amp;a=1&copy=3", "/a%2Fb?b=2&a=1&copy=3"),
        ("?page=2", "/d/page.html?page=2"),
        ("/p;jsessionid=AB12?x=1", "/p?x=1"),
        ("/p?PHPSESSID=ab12", "/p"),
        ("/p?a=1&phpsessid=ab12&b=", "/p?a=1&b="),
        ("/p?sid=7&s=tea&session=3", "/p?sid=7&s=tea&session=3"),
        ("http://user:pw@s.test:80/p?to=a@b", "/p?to=a@b"),
        ("http://Bücher.test/é", "http://xn--bcher-kva.test/%C3%A9"),
    ],
)
def test_an_href_resolves(href, expected):
    assert found(f'<a href="{href}">x</a>') == [expected]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<a href="http://[x">a</a><a href="javascript:go()">b</a><a name=n>c</a><a href="/ok">d</a>', ["/ok"]),
        ('<a href="p">a</a><base target=_top><base href="/one/"><base href="/two/">', ["/one/p"]),
        ('<template><base href="/t/"><a href="/t">t</a></template><a href="p">a</a>', ["/d/p"]),
        ('<base href="/app/"><a href="#x">a</a>', ["/app/"]),
        ('<base href="http://[x"><a href="p">a</a>', ["/d/p"]),
        ('<div><template shadowrootmode=open><a href="/shown">a</a></template></div>', ["/shown"]),
        ('<!-- <a href="/c"> --><script>"<a href=/s>"</script><textarea><a href="/t"></textarea>', []),
        ('<map><area href="/m"></map><iframe src="/i"></iframe><iframe src=""></iframe>', ["/m", "/i"]),
        ('<frameset><frame src="/f"></frameset>', ["/f"]),
        ("<meta content=\"5; URL='n?a=1'\" HTTP-EQUIV=Refresh>", ["/d/n?a=1"]),
        ('<meta http-equiv=refresh content="30">', []),
        ('<noscript><meta http-equiv=refresh content="0;url=/no-js"><a href="/plain">a</a></noscript>', ["/plain"]),
        ("<link rel=stylesheet href=/s.css><link rel=alternate href=/feed><img src=/i.png>", []),
    ],
)
def test_which_markup_is_a_link(markup, expected):
    assert found(markup) == expected


def test_anchor_text_is_the_first_that_is_not_empty():
    links = read(
        '<a href="/a"> </a><a href="/a#x"> Two\n words </a><a href="/a">later</a>'
        '<a href="/b"><img alt="A logo"></a><a href="/c"><h3>Card</h3><p>text</p></a>'
        '<a href="/d"><b>Py</b>thon</a><a href="/e"><svg><style>.a{fill:red}</style></svg>Menu</a>'
    ).links()
    assert list(links.anchors.values()) == ["Two words", "A logo", "Card text", "Python", "Menu"]


def test_an_edge_is_nofollow_only_if_every_link_is():
    markup = (
        '<a rel="noopener NoFollow" href=/a>a</a><a rel=nofollow href=/b>b</a><a href=/b#x>b</a>'
        "<a href=/c>c</a><a rel=nofollow href=/c>c</a><link rel=next href=/e><a rel=nofollow href=/e>e</a>"
        "<link rel=canonical href=/f><link rel=alternate hreflang=uk href=/g>"
    )
    assert tags(markup) == {
        "/a": {"nofollow"},
        "/b": set(),
        "/c": set(),
        "/e": {"nofollow", "pagination"},
        "/f": {"canonical", "unclickable"},
        "/g": {"alternate", "unclickable"},
    }


@pytest.mark.parametrize(
    ("meta", "header", "is_nofollow"),
    [
        ('<meta name=ROBOTS content="NONE">', "", True),
        ('<meta name=robots content="noindex,nofollow">', "", True),
        ('<meta name=robots content="max-image-preview: none">', "", False),
        ('<meta name=googlebot content="nofollow">', "", False),
        ("", "noarchive\nnofollow", True),
        ("", "googlebot: nofollow", False),
        ("", "graph-crawler: none", True),
    ],
)
def test_a_page_can_make_all_its_links_nofollow(meta, header, is_nofollow):
    assert tags(meta + "<a href=/a>a</a>", x_robots_tag=header) == {"/a": {"nofollow"} if is_nofollow else set()}


def test_a_refresh_header_is_a_link():
    assert tags("", refresh="0; url=/next") == {"/next": {"refresh"}}


def test_metadata_and_text():
    document = read(
        '<html lang=en><meta name=Description content=" A  page "><meta name=keywords content="a, b">'
        "<link rel=canonical href=c><body><svg><title>Icon</title></svg><title> The\ntitle </title>"
        "<h1>One<br>line</h1><h1>Second</h1><script>hidden()</script><p>First</p><p>second</p>",
        x_robots_tag="noindex",
    )
    assert document.metadata() == {
        "title": "The title",
        "h1": "One line",
        "description": "A page",
        "keywords": "a, b",
        "canonical": "http://s.test/d/c",
        "robots": "noindex",
        "lang": "en",
    }
    assert document.text().split()[-2:] == ["First", "second"] and "hidden" not in document.text()
    assert read("").metadata() == {}


TITLE = "<title>Київ</title>"


@pytest.mark.parametrize("padding", [b"", b"<p>x" * 80_000], ids=["small", "parsed in steps"])
@pytest.mark.parametrize(
    ("body", "content_type", "title"),
    [
        (b"\xef\xbb\xbf" + TITLE.encode(), "text/html; charset=windows-1251", "Київ"),
        (b"<meta charset=utf-8>" + TITLE.encode("cp1251"), 'text/html;Charset="CP1251"', "Київ"),
        (b"<meta charset=koi8-u>" + TITLE.encode("koi8-u"), "text/html; charset=utf8mb4", "Київ"),
        (TITLE.encode(), "text/html", "Київ"),
        (b"<title>\x80\x93</title>", "text/html; charset=iso-8859-1", "€“"),
        (b"<title>a\xffb</title>", "text/html; charset=utf-8", "a\ufffdb"),
        (b'<?xml version="1.0" encoding="windows-1251"?>' + TITLE.encode("cp1251"), "application/xhtml+xml", "Київ"),
    ],
)
def test_decoding(body, content_type, title, padding):
    assert read(body + padding, content_type=content_type).metadata()["title"] == title
    html = FetchResponse(URL, None, 200, {"Content-Type": content_type}, body=body + padding).html
    assert title in html and html.startswith("<")


def test_undeclared_utf8_far_into_a_large_page():
    assert read(b"<p>x" * 80_000 + TITLE.encode()).metadata()["title"] == "Київ"


@pytest.mark.parametrize(
    ("charset", "href", "expected"),
    [
        ("windows-1251", "/к?q=київ", "/%D0%BA?q=%EA%E8%BF%E2"),
        ("shift_jis", "?q=表", "/d/page.html?q=%95\\"),
        ("windows-1252", "/s?q=&#x4E2D;é", "/s?q=%26%2320013%3B%E9"),
        ("utf-16", "/s?q=é", "/s?q=%C3%A9"),
    ],
)
def test_a_legacy_pages_query_is_in_its_charset(charset, href, expected):
    assert found(f'<a href="{href}">x</a>'.encode(charset), content_type=f"text/html; charset={charset}") == [expected]


def test_self_closed_xhtml_elements_swallow_nothing():
    markup = '<title/><script src="/a/b.js"/><style /><iframe src="/i"/><a id="x"/>text<a href="/ok">k</a>'
    assert found(markup, content_type="application/xhtml+xml") == ["/ok", "/i"]


@pytest.mark.parametrize(
    ("make_markup", "complaint"),
    [
        (lambda: b"<b><i></b>" * 400_000, "1,000,000 tags"),
        (lambda: b"".join(b"<a href=/%d>" % number for number in range(250_001)), "250,000 links"),
        (lambda: b"<base href=/%s/>" % (b"d" * 9000) + b"".join(b"<a href=%d>" % n for n in range(9000)), "characters"),
        (lambda: b"<ul><li>a" * 400 + b"<li>b" * 100_000, "misnested"),
    ],
    ids=["tags", "links", "characters", "time"],
)
def test_a_page_past_a_limit_is_rejected_quickly(make_markup, complaint):
    markup, began = make_markup(), time.thread_time()
    with pytest.raises(PageRejected, match=complaint):
        read(markup).links()
    assert time.thread_time() - began < 10


def test_nested_markup_keeps_its_words_apart():
    document = read(
        "<h1><span>Big<br>Sale</span></h1>"
        "<a href=/a><div><h3>Tea</h3><p>Green</div></a><a href=/b><svg><style>.c{fill:red}</style></svg></a>"
    )
    assert (document.metadata()["h1"], list(document.links().anchors.values())) == ("Big Sale", ["Tea Green", ""])


@pytest.mark.parametrize(("header", "expected"), [("0;url=/it's", ["/it's"]), ("1; URL=/Ã©", ["/%C3%A9"]), ("5", [])])
def test_refresh_headers(header, expected):
    assert found("", refresh=header) == expected
