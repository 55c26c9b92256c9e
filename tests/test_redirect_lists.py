import csv
import io

import pytest

from graph_crawler import ConfigError, check_redirects
from graph_crawler.infrastructure.url_tables import read_redirect_table
from tests.support.site import links, redirect


def test_each_row_gets_its_verdict_and_no_link_is_followed(serve):
    new = serve({"/caf%C3%A9": links("/never")})
    site = serve({
        "/new": links("/never"), "/right": redirect("/new", 301), "/temp": redirect("/new", 302), "/chain": redirect("/right", 308),
        "/loop": redirect("/loop", 301), "/dead": redirect("/gone", 301), "/away": redirect(new / "/caf%c3%a9", 301),
    })  # fmt: skip
    new.routes["/caf%c3%a9"] = new.routes["/caf%C3%A9"]
    rows = [
        ("/right", "/new", "right"), ("/right", None, "right"), ("/right", "/other", "wrong target"), ("/new", None, "right"),
        ("/new", "/other", "wrong target"), ("/temp", "/new#part", "temporary"), ("/chain", site / "/new", "chain"),
        ("/loop", None, "loop"), ("/dead", "/gone", "broken"), ("/gone", None, "broken"), ("/away", new / "/café", "right"),
        ("n/a", None, "unchecked"), ("/right", "tbd", "unchecked"),
    ]  # fmt: skip
    verdicts = check_redirects([row[:2] for row in rows], site=site.url)
    assert [row.verdict for row in verdicts] == [row[2] for row in rows]
    assert "/never" not in site.paths + new.paths


@pytest.mark.parametrize(
    "text",
    [
        "/a,/b\n/c,/d",
        "\ufeffOld URL;New URL\r\n\r\n/a;/b\r\n;\r\n/c;/d\r\n",
        "Redirect map 2027\n\nnew_url\tStatus\toldUrl\n/b\t301\t/a\n/d\t301\t/c\n",
        "# made by hand\n/a   /b\n/c /d 301",
        'sep=,\nid,From,To,note,checked at\n1,"/a", /b ,"one,\ntwo",https://t.test/1\n2,/c,/d',
        "Адреса,Куди\n/a,/b\n/c,/d",
        "old,new\n/a,/b\nold,new\n/c,/d",
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    (tmp_path / "map.csv").write_bytes(text.encode())
    assert [row[1:] for row in read_redirect_table(tmp_path / "map.csv")] == [("/a", "/b"), ("/c", "/d")]


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("/a,b\n/c", [("/a,b", ""), ("/c", "")]),
        ("/a;x=1,/b\n/c,", [("/a;x=1", "/b"), ("/c", "")]),
        ("/a b,/c\n/d,/e", [("/a b", "/c"), ("/d", "/e")]),
        ("old,new\n#N/A,/b\n/c,/d\n,/e", [("#N/A", "/b"), ("/c", "/d"), ("", "/e")]),
        ("about.html\n/a", [("about.html", ""), ("/a", "")]),
        ("url,status\n/a,301\n/c,301", [("/a", ""), ("/c", "")]),
        ("old,new\n/a,page-b\n/c,page-d", [("/a", "page-b"), ("/c", "page-d")]),
    ],
)
def test_no_row_is_lost_or_cut(tmp_path, text, cells):
    (tmp_path / "map.csv").write_text(text)
    assert [row[1:] for row in read_redirect_table(tmp_path / "map.csv")] == cells


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no URL"),
        ("/a,/b".encode("utf-16"), "not UTF-8"),
        (b"/a,/b,/c", "3 columns"),
        (b"/a,/b", "--site"),
        (b'/a,/n\n"/b,/n\n/c,/n', "line 2 .* quote"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(tmp_path, content, message):
    (tmp_path / "map.csv").write_bytes(content)
    with pytest.raises(ConfigError, match=message):
        check_redirects(tmp_path / "map.csv")


def test_the_command(cli, serve, tmp_path):
    site = serve({"/a": redirect("/b", 302), "/b": links()})
    (tmp_path / "map.csv").write_text(f"old,new\n{site / '/a'},/b\n")
    done = cli("redirects", "map.csv")
    assert (done.returncode, done.out.splitlines()[-1]) == (1, "1 temporary")
    assert cli("redirects", "map.csv", "--fail-on", "broken,loop").returncode == 0
    (tmp_path / "map.csv").write_text(f"old\n{site / '/b'}\n=1+1\n")
    done = cli("redirects", "map.csv", "--csv")
    rows = list(csv.DictReader(io.StringIO(done.out)))
    assert (done.returncode, rows[1]["line"], rows[1]["url"]) == (3, "3", "'=1+1")
