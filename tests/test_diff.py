import json
import random
from collections import Counter

import pytest

from graph_crawler import crawl, diff
from graph_crawler.application.use_cases.diff.text_edits import DATE, Edit, edits
from tests.support.folders import HOME, crawled, linked, page, paths
from tests.support.site import html, redirect, robots

LINKS = {
    "index": ["hub", "news", "about"],
    "hub": ["x", "y"],
    "x": ["z"],
    "y": [],
    "z": [],
    "news": ["about"],
    "about": [],
}


@pytest.fixture
def served(serve):
    """Each crawl is of a server of its own, as staging and production are."""

    def crawl_of(files, **options):
        routes = {f"/{name}": html(each) if isinstance(each, str) else each for name, each in files.items()}
        return crawl(serve(routes | {"/": routes["/index.html"]}).url, retries=0, **options)

    return crawl_of


def names(urls):
    return [url.rpartition("/")[2].removesuffix(".html") for url in urls]


def without(files, *gone):
    return {name: each for name, each in files.items() if name.removesuffix(".html") not in gone}


def test_the_same_site_on_another_host_has_no_changes(served):
    result = diff(served(linked(LINKS)), served(linked(LINKS)))
    assert (result.kinds(), result.depths, result.ranks, result.unknown) == (set(), [], [], [])


def test_a_deleted_hub_is_the_one_cause_of_all_that_follows(served):
    result = diff(served(linked(LINKS)), served(without(linked(LINKS), "hub")))
    assert result.kinds() == {"removed", "broken", "cut-off"}
    assert names(note.url for note in result.removed) == ["hub"]
    assert [(*names([note.url]), note.why) for note in result.cut_off] == [
        (name, "/hub.html was removed") for name in "xyz"
    ]
    assert [(each.cause, names(each.linked_from)) for each in result.broken] == [("/hub.html was removed", [""])]


def test_a_removed_link_cuts_off_what_lay_behind_it(tmp_path):
    result = diff(crawled(tmp_path / "1", linked(LINKS)), crawled(tmp_path / "2", linked(LINKS | {"hub": ["y"]})))
    why = "the link from /hub.html to /x.html was removed"
    assert [(note.url, note.why) for note in result.cut_off] == [(f"{HOME}/x.html", why), (f"{HOME}/z.html", why)]
    assert (result.removed, paths(each.target_url for each in result.links_removed)) == ([], ["/x.html"])


@pytest.mark.parametrize(("relinked", "redirects"), [(True, False), (False, True), (True, True)])
def test_a_rename_is_one_move_even_when_every_footer_changes(served, relinked, redirects):
    new = linked(LINKS, footer="Built Tue, 3 February 2027 09:15")
    new["team.html"] = new.pop("about.html")
    if relinked:
        new = {name: each.replace('href="/about', 'href="/team') for name, each in new.items()}
        new["y.html"] += "<link rel=next href=/about.html>" * redirects
    new |= {"about.html": redirect("/team.html", 301)} if redirects else {}
    result = diff(served(linked(LINKS, footer="Built Sun, 31 January 2027 23:59")), served(new))
    assert result.kinds() == {"moved"}
    assert [(*names([move.old_url, move.new_url]), move.redirects) for move in result.moved] == [
        ("about", "team", redirects)
    ]
    assert [edit.is_date for edit in result.shared_edits] == [True]


def test_a_move_with_no_redirect_breaks_the_links_that_stayed(tmp_path):
    new = linked(LINKS)
    new["team.html"] = new.pop("about.html")
    result = diff(crawled(tmp_path / "1", linked(LINKS)), crawled(tmp_path / "2", new))
    assert [each.cause for each in result.broken] == ["/about.html moved to /team.html with no redirect"]
    assert (result.links_added, result.links_removed, result.removed, result.added) == ([], [], [], [])


def test_a_real_edit_stands_out_from_the_templates(tmp_path):
    new = linked(LINKS, footer="Version 2.1 of the docs")
    new["y.html"] = page(
        "y", text="Now 12 euros", head="<meta name=robots content=noindex>", footer="Version 2.1 of the docs"
    )
    old = linked(LINKS, footer="Version 2.0 of the docs") | {
        "y.html": page("y", text="Now 10 euros", footer="Version 2.0 of the docs")
    }
    graphs = crawled(tmp_path / "1", old), crawled(tmp_path / "2", new)
    result = diff(*graphs)
    assert [each.diff for each in result.changed] == [["+ robots: noindex", "- Now 10 euros", "+ Now 12 euros"]]
    assert [(edit.after, len(edit.urls)) for edit in result.shared_edits] == [("Version 2.1 of the docs", 7)]
    assert diff(*graphs, strategy=lambda old, new: False).kinds() == set()
    assert diff(*graphs, within="/z").changed == []


def test_only_what_is_newly_broken_is_reported(served):
    old, new = (
        LINKS | {"y": ["old-fault"]},
        LINKS | {"y": ["old-fault", "typo"], "news": ["about", "fresh"], "fresh": []},
    )
    result = diff(served(linked(old)), served(linked(new) | {"z.html": html(status=500)}))
    assert [each.cause for each in result.broken] == [
        "a link to it was added",
        "/z.html now fails (500 Internal Server Error)",
    ]
    assert (names(result.added), result.removed) == (["fresh"], [])


def test_what_a_crawl_did_not_get_to_is_unknown(served):
    whole, part = served(linked(LINKS)), served(linked(LINKS), max_pages=3)
    blocked = served(linked(LINKS) | {"robots.txt": robots("User-agent: *\nDisallow: /hub")})
    for result in (diff(whole, part), diff(part, whole), diff(whole, blocked)):
        assert (result.kinds(), len(result.unknown), result.is_complete) == (set(), 4, False)


def test_the_command_leads_with_causes(cli, tmp_path):
    crawled(tmp_path / "1", linked(LINKS)).save(tmp_path / "old.db")
    new = without(linked(LINKS | {"index": ["hub", "news", "about", "z"]}), "hub")
    crawled(tmp_path / "2", new).save(tmp_path / "new.db")
    assert cli("diff", "old.db", "new.db").out.splitlines()[:10] == [
        "Causes",
        "  removed   /hub.html (404 Not Found)",
        "  linked    / -> /z.html",
        "  changed   /",
        "              + * to /z.html",
        "",
        "Effects",
        "  broken    /hub.html, linked from /: /hub.html was removed",
        "  cut off   /x.html and 1 more: /hub.html was removed",
        "  depth     3 -> 1  /z.html",
    ]
    codes = [
        cli("diff", "old.db", "2", "--fail-on", kind).returncode for kind in ("broken,added", "moved", "any", "typo")
    ]
    assert codes == [1, 0, 1, 2]
    assert len(json.loads(cli("diff", "old.db", "new.db", "--json").out)["cut_off"]) == 2


@pytest.mark.parametrize("seed", range(200))
def test_edits_are_exactly_the_lines_that_differ(seed):
    chance = random.Random(seed)
    old = "".join(chance.choices("ab\nя", k=chance.randint(0, 30)))
    at = chance.randint(0, len(old))
    new = old[:at] + "".join(chance.choices("ab\n", k=chance.randint(0, 4))) + old[at + chance.randint(0, 4) :]
    found, (was, now) = edits(old.encode(), new.encode()), (Counter(text.split()) for text in (old, new))
    assert Counter(filter(None, (edit.before for edit in found))) == was - now
    assert Counter(filter(None, (edit.after for edit in found))) == now - was


@pytest.mark.parametrize(
    ("before", "after", "is_date"),
    [
        ("Last updated 2026-01-09", "Last updated 2026-02-02", True),
        ("Generated 2026/01/09", "Generated 2026/11/19", True),
        ("更新 2026年1月9日", "更新 2027年10月19日", True),
        ("On March 3rd, 2026 at 9:15 PM", "On May 21st, 2027 at 10:05 AM", True),
        ("Fri Jan 9 10:00:00 UTC 2026", "Sat Feb 14 11:30:00 UTC 2027", True),
        ("Stand: 9. März 2026", "Stand: 1. Mai 2026", True),
        ("© 2001-2026 Acme", "© 2001-2027 Acme", True),
        ("Requires Office 2016", "Requires Server 2022", False),
        ("Plan 1999 USD", "Plan 2099 USD", False),
        ("Version 3.11.20", "Version 3.12.10", False),
    ],
)
def test_what_counts_as_a_date(before, after, is_date):
    assert (Edit(before, after).gist() == DATE) is is_date


def test_a_folder_is_crawled_as_the_saved_side_was(cli, tmp_path):
    files = {
        "index.html": '<a href="https://docs.test/v2/a.html#x">a</a><img src=/v2/i.png>',
        "a.html": "<p id=x>a",
        "i.png": "",
    }
    crawled(tmp_path / "site", files, base_url="https://docs.test/v2/", check_assets=True, check_fragments=True).save(
        tmp_path / "s.db"
    )
    assert cli("diff", "s.db", "site", "--fail-on", "any").out == "No changes\n"
    (tmp_path / "site/i.png").unlink()
    (tmp_path / "site/a.html").write_text("<p id=y>a")
    broken = json.loads(cli("diff", "s.db", "site", "--json").out)["broken"]
    assert [(each["url"][20:], each["cause"]) for each in broken] == [
        ("/i.png", "it was removed"),
        ("/a.html#x", "the page has no such id"),
    ]


def test_what_is_no_move(served, tmp_path):
    gated = linked(LINKS | {"login": []}) | dict.fromkeys(["y.html", "about.html"], redirect("/login.html"))
    result = diff(served(linked(LINKS)), served(gated))
    assert (result.moved, [note.why for note in result.removed]) == ([], ["redirects to /login.html"] * 2)
    respelt = {name: each.replace('href="/z.html', 'href="/z') for name, each in linked(LINKS).items()}
    assert diff(crawled(tmp_path / "1", linked(LINKS)), crawled(tmp_path / "2", respelt)).kinds() == set()
    result = diff(crawled(tmp_path / "3", linked(LINKS | {"404": []})), served(linked(LINKS)))
    assert (result.kinds(), result.is_complete, len(result.unknown)) == (set(), True, 1)
